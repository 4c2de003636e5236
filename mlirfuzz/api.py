"""Checking, shrinking and sweeping from Python. Bad requests raise `UserError`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

from mlirfuzz.bisect.dispatches import locate as dispatches
from mlirfuzz.bisect.dispatches.result import DispatchBisection
from mlirfuzz.bisect.dispatches.start import narrowed
from mlirfuzz.bisect.passes import locate
from mlirfuzz.bisect.passes.result import PassBisection
from mlirfuzz.campaign import sweep as sweeping
from mlirfuzz.campaign.open_run import open_run
from mlirfuzz.campaign.settings import Words, settings_given, words
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.campaign.workers import workers_for
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.folder import new_folder, save_folder
from mlirfuzz.cases.open import OpenedCase, case_file, open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.kept import kept_checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.reduce.shrink import DEFAULT_SECONDS
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.diagnose import diagnose_alone
from mlirfuzz.triage.findings import Finding

__all__ = [
    "Case",
    "DispatchBisection",
    "Failing",
    "Finding",
    "Outcome",
    "PassBisection",
    "Tally",
    "UserError",
    "Verdict",
    "bisect_dispatches",
    "bisect_passes",
    "check",
    "shrink",
    "sweep",
]

AnyPath: TypeAlias = str | PathLike[str]


class CaseArguments(TypedDict, total=False):
    """The options of every command that takes a `CASE`.

    Inputs and expected values are arrays, or text as on the command line.
    """

    inputs: Sequence[Array | str]
    expected: Sequence[Array | str]
    parameters: Sequence[AnyPath]
    atol: float | None
    rtol: float | None
    function: str | None
    target: str | None
    device: str | None
    flags: Sequence[str]
    iree: AnyPath | None
    timeout: float


def check(case: Case | AnyPath, **options: Unpack[CaseArguments]) -> Outcome:
    """Compile, run and judge a case, a `.mlir` file or a case folder."""
    checker, opened, flags = _open(case, options)
    return checker.confirm(opened, flags)


def shrink(
    case: Case | AnyPath,
    *,
    out: AnyPath | None = None,
    seconds: float = DEFAULT_SECONDS,
    **options: Unpack[CaseArguments],
) -> Failing | None:
    """A small case that fails in the same way, also saved in `out`. `None` if it does not fail."""
    checker, opened, flags = _open(case, options)
    outcome = checker.confirm(opened, flags)
    if not outcome.verdict.is_bug:
        return None
    folder = new_folder(Path(out), "") if out else None
    found = diagnose_alone(checker, narrowed(checker, Failing(opened, flags, outcome)), seconds)
    if folder:
        save_folder(folder, found.files)
    return found.shrunk


def bisect_passes(
    case: Case | AnyPath,
    *,
    seconds: float = locate.DEFAULT_SECONDS,
    **options: Unpack[CaseArguments],
) -> PassBisection:
    """The MLIR pass that makes a case fail, as `culprit`, with the IR on both sides of it."""
    return locate.bisect_passes(*_open(case, options), seconds)


def bisect_dispatches(
    case: Case | AnyPath, *, baseline_iree: AnyPath | None = None, **options: Unpack[CaseArguments]
) -> DispatchBisection:
    """A verdict for each dispatch of a model, and the first wrong one as `culprit`."""
    checker, opened = _open_lazily(case, options, typical_inputs=True)
    baseline = None
    if baseline_iree:
        baseline = kept_checker(find_iree(str(baseline_iree)), checker.target, checker.timeout)
    name = "case.mlir" if isinstance(case, Case) else str(case_file(Path(case)))
    flags = checker.adopt(opened.flags)
    return dispatches.bisect_dispatches(checker, opened, flags, baseline=baseline, file_name=name)


def sweep(
    *,
    out: AnyPath | None = None,
    resume: bool = False,
    cases: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    targets: Words = (),
    device: str | None = None,
    ops: Words = (),
    dtypes: Words = (),
    dialects: Words = (),
    shapes: AnyPath | None = None,
    templates: AnyPath | None = None,
    model: AnyPath | None = None,
    configs: bool = False,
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
        device=device,
        ops=words(ops),
        dtypes=words(dtypes),
        dialects=words(dialects),
        shapes=shapes and Path(shapes),
        templates=templates and Path(templates),
        model=model and Path(model),
        configs=configs or None,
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


def _open(case: Case | AnyPath, arguments: CaseArguments) -> tuple[Checker, Case, Flags]:
    checker, opened = _open_lazily(case, arguments)
    return checker, opened.case, checker.adopt(opened.flags)


def _open_lazily(
    case: Case | AnyPath, arguments: CaseArguments, *, typical_inputs: bool = False
) -> tuple[Checker, OpenedCase]:
    iree = arguments.get("iree")
    converted: dict[str, Any] = {
        **arguments,
        "flags": _listed(arguments.get("flags", ())),
        "parameters": _listed(arguments.get("parameters", ())),
        "iree": find_iree(str(iree) if iree else None),
    }
    options = CaseOptions(**converted, typical_inputs=typical_inputs)
    opened = open_case(case if isinstance(case, Case) else Path(case), options)
    return kept_checker(options.iree, opened.target, options.timeout), opened
