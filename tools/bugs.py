"""Distinct bugs that a default sweep finds in old releases, against a simple script.

    python tools/bugs.py [--time 1m] [--seeds 3] [--jobs N] [TARGET@RELEASE ...]

The script is what an engineer would write in an afternoon: a uniformly random named op on uniformly
random sizes and one of the usual types, with one compile and one run a check, under the default
flags. It is lent our oracle and our runners, and gets as many CPU seconds as the sweep took.

A failure counts once it has been confirmed alone. The script has no shrinker, so one rule that
needs none tells the bugs of both sides apart: see `identity`.
"""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, product
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Annotated, NamedTuple

import typer
from metered_sweep import metered, sweep_here

from mlirfuzz.campaign.campaign import prepare
from mlirfuzz.campaign.results import BlockResult
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.cases.case import GeneratedCase, draw_case
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.cli.options import duration
from mlirfuzz.generate.options import GeneratorOptions
from mlirfuzz.generate.sizes import fit
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import WINDOWS, Family
from mlirfuzz.program.terms import accumulator_of
from mlirfuzz.program.traits import KINDS, Traits, traits

_SUBJECTS = [
    *(f"llvm-cpu@{release}" for release in ("3.0.0", "3.5.0", "3.8.0", "3.10.0")),
    *(f"gfx1100@{release}" for release in ("20241104.1068", "3.8.0")),
]
_USUAL_TYPES = DType.I8, DType.I32, DType.F16, DType.BF16, DType.F32


class Bug(NamedTuple):
    wrong_result: bool
    name: str


@dataclass(frozen=True)
class Trial:
    """`found` has the CPU second in which each bug was first confirmed."""

    seconds: float
    checks: int
    found: dict[Bug, float]


def identity(outcome: Outcome, needs_flag: bool, program: Traits) -> Bug:
    """A failure to compile goes by its pass or its crash site, whatever the message and the flags.

    Any other goes by its verdict, the kind of its op, and whether the default flags show it.
    """
    if outcome.failed_to_compile:
        return Bug(False, outcome.failing_pass or outcome.signature)
    wrong = outcome.verdict.is_wrong_result
    kind = min(program & KINDS, default="other")
    return Bug(
        wrong, f"{'wrong' if wrong else outcome.verdict} {kind}{' under flags' * needs_flag}"
    )


def by_sweep(settings: Settings) -> Trial:
    found: dict[Bug, float] = {}

    def note(result: object) -> None:
        for x in result.sightings if isinstance(result, BlockResult) else ():
            found.setdefault(identity(x.outcome, bool(x.suspects), x.traits), meter.total)

    given = {name: getattr(settings, name) for name in ("targets", "iree", "seed", "seconds")}
    with metered() as meter, tempfile.TemporaryDirectory() as folder:
        tally = sweep_here(given, Path(folder), note)
        return Trial(meter.total, tally.checks, found)


def by_script(settings: Settings, seconds: float) -> Trial:
    found: dict[Bug, float] = {}
    [plan], checks = prepare(settings).plans, 0
    with metered() as meter, plan.checker() as checker:
        for case in _plain_cases(Random(settings.seed), plan.generator_options):
            if meter.total > seconds:
                break
            checks += 1
            outcome = checker.check([case], ()).outcomes[case]
            if outcome.verdict.is_bug and not outcome.failed_to_compile:
                outcome = checker.confirm(case, ())
            if outcome.verdict.is_bug:
                found.setdefault(identity(outcome, False, traits(case.program)), meter.total)
        return Trial(meter.total, checks, found)


def _plain_cases(rng: Random, generator_options: GeneratorOptions) -> Iterator[GeneratedCase]:
    while True:
        op = rng.choice(generator_options.ops)
        dtype = rng.choice([x for x in generator_options.operand_types(op) if x in _USUAL_TYPES])
        kernels = [WINDOWS[window][1] for window in op.windows]
        sizes = {x: rng.randint(1, 5 if x in kernels else 64) for x in op.loops}
        fit(rng, sizes, [term.lower() for term in op.terms])
        strides, dilations = ([rng.randint(1, 1 + op.strided) for _ in op.windows] for _ in "sd")
        for window, stride, dilation in zip(op.windows, strides, dilations, strict=True):
            output, kernel = WINDOWS[window]
            sizes[window] = (sizes[output] - 1) * stride + (sizes[kernel] - 1) * dilation + 1
        left, right, *_, result = ([sizes[x] for x in term] for term in op.terms)
        build, pooling = Builder(), op.family is Family.POOLING
        operands = [
            build.input(left, dtype),
            (build.empty if pooling else build.input)(right, dtype),
        ]
        operands += [build.scalar(rng.randint(-9, 9), DType.I32) for _ in range(2 * op.quantized)]
        operands.append(build.fill(result, 0, dtype if pooling else accumulator_of(dtype)))
        program = build.finish(build.named(op, operands, op.maps(strides, dilations)))
        yield draw_case(rng, program, [{}])


def _describe(trials: Sequence[Trial]) -> str:
    counts = "+".join(str(len(x.found)) for x in trials)
    bugs = {bug for x in trials for bug in x.found}
    wrong = sum(bug.wrong_result for bug in bugs)
    seconds, checks = sum(x.seconds for x in trials), sum(x.checks for x in trials)
    return f"{counts} found, {len(bugs)} distinct, {wrong} wrong; {checks} checks, {seconds:.0f} s"


def _print_subject(subject: str, ours: Sequence[Trial], theirs: Sequence[Trial]) -> None:
    print(f"{subject}\n  sweep   {_describe(ours)}\n  script  {_describe(theirs)}")
    for bug in sorted({bug for x in (*ours, *theirs) for bug in x.found}, reverse=True):
        firsts = (
            " ".join(f"{x.found[bug]:3.0f}" if bug in x.found else "  -" for x in side)
            for side in (ours, theirs)
        )
        print(f"    {' | '.join(firsts)}  {bug.name[:80]}", flush=True)


def _both(settings: Settings) -> tuple[Trial, Trial]:
    """Each side has a process of its own, whose start-up it pays for."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        ours = pool.submit(by_sweep, settings).result()
        return ours, pool.submit(by_script, settings, ours.seconds).result()


def main(
    subjects: Annotated[list[str] | None, typer.Argument()] = None,
    time: str = "1m",
    seeds: int = 3,
    jobs: int = 1,
) -> None:
    runs = [
        Settings(targets=(target,), iree=release, seed=seed, seconds=duration(time))
        for subject, seed in product(subjects or _SUBJECTS, range(1, seeds + 1))
        for target, _, release in [subject.partition("@")]
    ]
    for settings in runs[::seeds]:
        prepare(settings)  # Installs the release and learns its flags, at nobody's expense.
    print("Under each subject: the CPU second of a bug's first sighting, by seed, sweep | script")
    totals = [0, 0]
    with ThreadPoolExecutor(jobs) as pool:
        results = zip(runs, pool.map(_both, runs), strict=True)
        for subject, group in groupby(results, lambda x: f"{x[0].targets[0]}@{x[0].iree}"):
            sides = list(zip(*(trials for _, trials in group), strict=True))
            _print_subject(subject, *sides)
            for number, side in enumerate(sides):
                totals[number] += len({bug for trial in side for bug in trial.found})
    print(f"distinct bugs, summed over the subjects: sweep {totals[0]}, script {totals[1]}")


if __name__ == "__main__":
    typer.run(main)
