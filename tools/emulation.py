"""Measures the AMDGPU emulator: how much of what compiles it executes, and what it costs.

python tools/emulation.py coverage gfx1100 --checks 2000 [--iree 3.8.0] [--out DIR]
python tools/emulation.py cost gfx1100 --time 5m
"""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import typer

from mlirfuzz.campaign.plan import Plan, choose_flag_sets
from mlirfuzz.check.checker import DEFAULT_TIMEOUT, Checker
from mlirfuzz.check.folder import write_folder
from mlirfuzz.check.outcome import Verdict
from mlirfuzz.generate.menu import select
from mlirfuzz.targets.rocm import EMULATOR, Rocm
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree

_SAMPLE_SECONDS = 0.1

app = typer.Typer(add_completion=False)


@app.command()
def coverage(
    chip: str, checks: int = 2000, seed: int = 0, iree: str | None = None, out: Path | None = None
) -> None:
    """Give each flag set in turn a new case. A new folder `out` gets those that go wrong.

    After Ctrl-C it reports what it has.
    """
    if out:
        out.mkdir(parents=True)
    verdicts: Counter[Verdict] = Counter()
    reasons: Counter[str] = Counter()
    compiled = 0
    checker = Checker(find_iree(iree), Rocm(chip, EMULATOR))
    with checker, suppress(KeyboardInterrupt):
        menu = select(lacking=lacking_spellings(checker.iree))
        sets, _ = choose_flag_sets(checker, ["all"], [], ())
        plan = Plan(checker.iree, checker.target, DEFAULT_TIMEOUT, seed, menu, sets, True)
        indices = itertools.count()
        for flag_set in itertools.islice(itertools.cycle(sets), checks):
            index = next(x for x in indices if flag_set.affects(plan.program(x)))
            case = plan.case(index)
            [outcome] = checker.check([case], flag_set.flags)
            verdicts[outcome.verdict] += 1
            ran = outcome.emulated
            compiled += ran
            if ran and outcome.verdict is Verdict.UNSUPPORTED:
                reasons[outcome.message] += 1
            if ran and out and outcome.verdict is not Verdict.PASS:
                folder = out / f"{outcome.verdict}-{index}-{flag_set.name}"
                write_folder(folder, checker, case, flag_set.flags, outcome)
    executed = compiled - reasons.total()
    print(f"{chip} on IREE {checker.iree.name}: {verdicts.total()} checks, {len(sets)} flag sets")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    print(f"executed {executed} of the {compiled} that compiled: {executed / compiled:.2%}")
    for reason, count in reasons.most_common():
        print(f"  {count} {reason}")


@app.command()
def cost(chip: str, duration: str = typer.Option("5m", "--time"), seed: int = 0) -> None:
    """Run a default sweep, and count all that its runner processes use as emulation."""
    runners: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mlirfuzz", "sweep", "--target", chip, "--jobs", "1"]
        command += ["--device", EMULATOR, "--time", duration, "--seed", str(seed), "--out", folder]
        with subprocess.Popen(command) as sweep:
            while sweep.poll() is None:
                runners |= _runner_seconds(sweep.pid)
                time.sleep(_SAMPLE_SECONDS)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    total, emulation = usage.ru_utime + usage.ru_stime, sum(runners.values())
    print(f"emulation took {emulation:.0f} of {total:.0f} CPU seconds: {emulation / total:.1%}")


def _runner_seconds(pid: int) -> dict[int, float]:
    """The CPU time so far of each runner that descends from a process."""
    found: dict[int, float] = {}
    with suppress(OSError):  # It has just ended.
        process = Path(f"/proc/{pid}")
        if b"mlirfuzz.targets.child" in (process / "cmdline").read_bytes():
            user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
            return {pid: (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")}
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                found |= _runner_seconds(int(child))
    return found


if __name__ == "__main__":
    app()
