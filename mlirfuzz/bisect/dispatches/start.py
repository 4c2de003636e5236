"""Starting the shrinking of a model from its first wrong dispatch."""

from mlirfuzz.bisect.dispatches.locate import Progress, bisect_dispatches
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.open import OpenedCase, open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.check.checker import Checker
from mlirfuzz.toolchain.process import scratch

# Below these, the shrinker is as quick by itself.
_MANY_OPS, _MANY_LINES = 30, 300


def is_large(case: Case) -> bool:
    if isinstance(case, ProgramCase):
        return len(case.program.op_names) > _MANY_OPS
    return (
        bool(case.parameters)
        or case.text().count(b"\n") > _MANY_LINES
        or len(case.text()) > 1 << 20
    )


def narrowed(checker: Checker, failing: Failing, progress: Progress = lambda _: None) -> Failing:
    """For a large case, its first wrong dispatch if that fails alone. Else the case as it is."""
    if not is_large(failing.case):
        return failing
    case = failing.case.only(failing.outcome.input_set)
    opened = OpenedCase(case, lambda: case, checker.target, failing.flags)
    found = bisect_dispatches(checker, opened, failing.flags, progress=progress)
    if (alone := found.alone) is None or not found.fails_alone:
        return failing
    # Opened like any saved case, it is read as a program where it can be.
    with scratch() as folder:
        write_folder(folder / "case", checker, alone.case, alone.flags, alone.outcome)
        reread = open_case(
            folder / "case", CaseOptions(iree=checker.iree, timeout=checker.timeout)
        ).case
    outcome = checker.confirm(reread, alone.flags)
    return Failing(reread, alone.flags, outcome) if outcome.verdict.is_bug else alone
