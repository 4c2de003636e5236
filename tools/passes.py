"""What `bisect-passes` names, and what it costs.

    python tools/passes.py corpus [--iree RELEASE] [--other-failures] [--out DIR]
    python tools/passes.py passing TARGET... [--cases 100] [--every N] [--seed S] [--iree RELEASE]

`corpus` runs the command on each entry that gives a wrong result on the release. `passing`
searches generated cases that pass as if they had failed, and interprets every Nth of their stages.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import typer

from mlirfuzz.bisect.passes.judge import StageJudge, Status
from mlirfuzz.bisect.passes.locate import dump_stages, question_of
from mlirfuzz.bisect.passes.search import find_boundary
from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.corpus import entries

_CORPUS = Path(__file__).parents[1] / "corpus/bugs"
_SECONDS_A_CASE = 12.0

app = typer.Typer(add_completion=False)


def _seconds_of_children() -> float:
    return os.times().children_user + os.times().children_system


@app.command()
def corpus(iree: str | None = None, other_failures: bool = False, out: Path | None = None) -> None:
    release, seconds, named = find_iree(iree).name, [], 0
    for path, record in entries(_CORPUS).items():
        verdict = record.verdicts.get(release, Verdict.PASS)
        if not verdict.is_bug or verdict.is_wrong_result == other_failures:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            words = [path, "--json", "--iree", release, "--out", (out or Path(scratch)) / path.name]
            command = [sys.executable, "-m", "mlirfuzz", "bisect-passes", *map(str, words)]
            started = _seconds_of_children()
            done = subprocess.run(command, capture_output=True, text=True)
            seconds.append(_seconds_of_children() - started)
        if not done.stdout:
            print(f"{path.name}: {done.stderr.strip()}", flush=True)
            continue
        found = json.loads(done.stdout)
        named += found["pass"] is not None
        rest = found["first_bad"] or " or ".join(found["suspects"]) or found["note"]
        answer = found["pass"] or f"after {found['last_good']}: {rest}"
        repeats = ", repeated by iree-opt" if found["command"] else ""
        unjudged = "".join(f"; not judged: {reason}" for reason in found["unjudged"])
        print(f"{path.name}: {answer} ({seconds[-1]:.1f} s{repeats}){unjudged}", flush=True)
    print(f"{named} of {len(seconds)} have one pass")
    print(f"CPU seconds: median {median(seconds):.1f}, longest {max(seconds):.1f}")


def _passing_cases(
    checker: Checker, seed: int, most_iterations: int
) -> Iterator[tuple[int, Failing]]:
    generator_options = select(lacking=lacking_spellings(checker.iree))
    for number in count(seed):
        rng = Random(number)
        program, extents = draw_program(rng, generator_options)
        if program.work(extents[0]) <= most_iterations:
            case = draw_case(rng, program, extents[:1])
            if (outcome := checker.confirm(case, ())).verdict is Verdict.PASS:
                yield number, Failing(case, (), outcome)


@dataclass
class _Tally:
    cases: int = 0
    blamed: int = 0
    statuses: Counter[Status] = field(default_factory=Counter)

    def __str__(self) -> str:
        share = 1 - self.statuses[Status.UNJUDGED] / self.statuses.total()
        counts = ", ".join(f"{n} {status.name.lower()}" for status, n in self.statuses.items())
        stages = f"{share:.1%} of {self.statuses.total()} stages interpreted ({counts})"
        return f"a pass is blamed in {self.blamed} of {self.cases} cases; {stages}"


def _survey(checker: Checker, subject: Failing, seed: int, every: int, tally: _Tally) -> None:
    stages = dump_stages(checker, subject)
    judge = StageJudge(stages, question_of(checker, subject), _SECONDS_A_CASE)
    label = f"{checker.target.name} seed {seed}"
    if boundary := find_boundary(judge, None):
        tally.blamed += 1
        print(f"{label}: blames {boundary.bad.name}: {judge(boundary.bad).detail}")
    judgements = [judge(stage) for stage in stages.interpretable[seed % every :: every]]
    tally.cases += 1
    tally.statuses.update(judgement.status for judgement in judgements)
    for odd in {x.status: x for x in judgements if x.status is not Status.RIGHT}.values():
        print(f"{label}: {odd.status.name.lower()}: {'; '.join([odd.detail, *odd.hazards[:1]])}")


@app.command()
def passing(
    targets: list[str],
    cases: int = 100,
    seed: int = 0,
    every: int = 1,
    most_iterations: int = 10_000,
    iree: str | None = None,
) -> None:
    tallies = {target: _Tally() for target in targets}
    with ExitStack() as stack:
        checkers = [stack.enter_context(Checker(find_iree(iree), find_target(x))) for x in targets]
        supplies = [_passing_cases(checker, seed, most_iterations) for checker in checkers]
        for done in range(1, cases + 1):
            for checker, supply, tally in zip(checkers, supplies, tallies.values(), strict=True):
                number, subject = next(supply)
                _survey(checker, subject, number, every, tally)
            if done % 10 == 0 or done == cases:
                print(*(f"{target}: {x}" for target, x in tallies.items()), sep="\n", flush=True)


if __name__ == "__main__":
    app()
