"""Checks per CPU second of a sweep, against a script that compiles and runs each check alone.

    python tools/throughput.py [--target T] [--time 2m] [--seed S] [--every N] [--jobs J]

The script makes the sweep's own checks, failing ones included, with one native `iree-compile` and
one `iree-run-module` each; with `--every`, only those of every Nth case. Only those two processes
are charged to it, and where only our emulator can run a module, only the compiler. The sweep is
charged for everything: its start-up, generating, the oracle, and three input sets a binary.
"""

import hashlib
import json
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import typer
from measure import measure, mlirfuzz

from mlirfuzz.cases.header import without_header
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.releases import Iree, find_iree


@dataclass(frozen=True)
class Alone:
    flag_set: str
    seconds: float
    binary: str | None


def stock_runner(checker: Checker) -> list[str]:
    """The command that runs a module without our help, if there is one."""
    devices = checker.devices(())
    if isinstance(devices, CannotRun) or (devices[0].emulated and not devices[0].tool):
        return []
    return [*(devices[0].tool or [str(checker.iree.run_module)]), f"--device={devices[0].uri}"]


def check_alone(iree: Iree, runner: list[str], check: dict[str, Any]) -> Alone:
    source = Path(check["mlir"]).read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        # A binary holds its source's name and lines, so those are made the same for every check.
        Path(folder, "case.mlir").write_bytes(without_header(source))
        command = [str(iree.compiler), "case.mlir", "-o", "case.vmfb", *check["flags"]]
        compiled = measure(command, folder, DEFAULT_TIMEOUT)
        if compiled.status:
            return Alone(check["flag_set"], compiled.seconds, None)
        inputs = [f"--input={shape}=1" for shape in check["inputs"]]
        command = [*runner, "--module=case.vmfb", "--function=main", "--output=", *inputs]
        running = measure(command, folder, DEFAULT_TIMEOUT).seconds if runner else 0
        digest = hashlib.sha256(Path(folder, "case.vmfb").read_bytes()).hexdigest()
    return Alone(check["flag_set"], compiled.seconds + running, digest)


def main(
    target: str = DEFAULT_TARGET, time: str = "2m", seed: int = 1, every: int = 1, jobs: int = 1
) -> None:
    checker = Checker(find_iree(), find_target(target))
    with tempfile.TemporaryDirectory() as folder:
        options = f"--target={target}", f"--time={time}", f"--seed={seed}", f"--jobs={jobs}"
        swept = mlirfuzz("sweep", "--no-shrink", "--save-all", "--out=run", *options, cwd=folder)
        lines = Path(folder, "run/checks.jsonl").read_text().splitlines()
        # A type that the target lacks costs the sweep nothing, and is no check worth counting.
        checks = [x for x in map(json.loads, lines) if x["verdict"] != "unsupported"]
        sample = [check for check in checks if check["case"] % every == 0]
        script = partial(check_alone, checker.iree, stock_runner(checker))
        with ThreadPoolExecutor(jobs) as pool:
            alone = list(pool.map(script, sample))

    seen: set[str | None] = {None}
    by_set: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for check in alone:
        by_set[check.flag_set].append((check.seconds, check.binary not in seen))
        seen.add(check.binary)
    print(f"{'flag set':30}{'checks':>7}{'ms alone':>10}{'new binary':>12}")
    for name, rows in sorted(by_set.items()):
        seconds, new = map(fmean, zip(*rows, strict=True))
        print(f"{name:30}{len(rows):7}{1000 * seconds:10.0f}{new:12.0%}")
    ours, theirs = len(checks) / swept.seconds, 1 / fmean(check.seconds for check in alone)
    distinct = (len(seen) - 1) / len(sample)
    for name, rate, count in ("sweep", ours, len(checks)), ("script", theirs, len(sample)):
        rates = f"{rate:.2f} checks and {rate * distinct:.2f} distinct binaries per CPU second"
        print(f"{name:8}{rates}, over {count} checks")
    print(f"ratio   {ours / theirs:.2f}, with {distinct:.0%} distinct binaries")
    print(f"largest process of the sweep: {swept.peak_bytes >> 20} MiB")


if __name__ == "__main__":
    typer.run(main)
