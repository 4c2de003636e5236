"""Checking, shrinking and sweeping from Python. Bad requests raise `UserError`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from mlirfuzz.campaign import sweep as sweeping
from mlirfuzz.campaign.checkers import kept_checker
from mlirfuzz.campaign.cluster import workers_for
from mlirfuzz.campaign.run_folder import new_folder, open_run
from mlirfuzz.campaign.settings import Words, settings_given, words
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.load import Given, load_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import DEFAULT_TIMEOUT, Checker
from mlirfuzz.errors import UserError
from mlirfuzz.reduce import shrink as shrinking
from mlirfuzz.reduce.shrink import Failing
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.findings import Finding

__all__ = [
    "Case",
    "Failing",
    "Finding",
    "Outcome",
    "Tally",
    "UserError",
    "Verdict",
    "check",
    "shrink",
    "sweep",
]

AnyPath: TypeAlias = str | PathLike[str]


def check(
    case: Case | AnyPath,
    *,
    target: str | None = None,
    flags: Sequence[str] = (),
    iree: AnyPath | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Outcome:
    """Compile, run and judge a case, a `.mlir` file or a case folder."""
    checker, opened, all_flags = _open(case, target, flags, iree, timeout)
    return checker.confirm(opened, all_flags)


def shrink(
    case: Case | AnyPath,
    *,
    out: AnyPath | None = None,
    seconds: float = shrinking.DEFAULT_SECONDS,
    target: str | None = None,
    flags: Sequence[str] = (),
    iree: AnyPath | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Failing | None:
    """A small case that fails in the same way, also saved in `out`. `None` if it does not fail."""
    checker, opened, all_flags = _open(case, target, flags, iree, timeout)
    outcome = checker.confirm(opened, all_flags)
    if not outcome.verdict.is_bug:
        return None
    folder = new_folder(Path(out), "") if out else None
    shrunk = shrinking.shrink(checker, Failing(opened, all_flags, outcome), seconds)
    if folder:
        write_folder(folder, checker, shrunk.case, shrunk.flags, shrunk.outcome)
    return shrunk


def sweep(
    *,
    out: AnyPath | None = None,
    resume: bool = False,
    cases: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    targets: Words = (),
    ops: Words = (),
    dtypes: Words = (),
    shapes: AnyPath | None = None,
    templates: AnyPath | None = None,
    flag_sets: Words = (),
    flags: Sequence[str] = (),
    known: Sequence[AnyPath] = (),
    iree: AnyPath | None = None,
    baseline_iree: AnyPath | None = None,
    shard: str | None = None,
    shrink: bool = True,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Tally:
    """As `mlirfuzz sweep`. It starts processes, so a script needs `if __name__ == "__main__"`."""
    given = settings_given(
        cases=cases,
        seconds=seconds,
        seed=seed,
        targets=words(targets),
        ops=words(ops),
        dtypes=words(dtypes),
        shapes=shapes and Path(shapes),
        templates=templates and Path(templates),
        flag_sets=words(flag_sets),
        flags=_listed(flags),
        known=list(map(Path, _listed(known))),
        iree=iree and str(iree),
        baseline_iree=baseline_iree and str(baseline_iree),
        shard=shard,
        shrink=shrink,
        timeout=timeout,
    )
    with (
        open_run(given, Path(out) if out else None, resume=resume) as run,
        workers_for(run.campaign, jobs, scheduler) as workers,
    ):
        return sweeping.sweep(run, workers)


def _listed(given: AnyPath | Sequence[AnyPath]) -> tuple[str, ...]:
    """A string is a sequence too, but is meant as one item."""
    return tuple(map(str, [given] if isinstance(given, str | PathLike) else given))


def _open(
    case: Case | AnyPath,
    target: str | None,
    flags: Sequence[str],
    iree: AnyPath | None,
    timeout: float,
) -> tuple[Checker, Case, Flags]:
    tools, wanted = find_iree(str(iree) if iree else None), _listed(flags)
    if not isinstance(case, Case):
        case, header = load_case(Path(case), Given(flags=wanted, iree=tools, timeout=timeout))
        target = target or header.target or DEFAULT_TARGET
        wanted = override(header.flags_on(target), wanted)
    checker = kept_checker(tools, find_target(target or DEFAULT_TARGET), timeout)
    return checker, case, checker.adopt(wanted)
