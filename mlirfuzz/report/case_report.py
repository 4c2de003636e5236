"""The issue text of a case that is not part of a run, from checking and bisecting it anew."""

from pathlib import Path

import msgspec

from mlirfuzz.bisect.passes.locate import bisect_passes
from mlirfuzz.bisect.trial import Trials
from mlirfuzz.cases.folder import CaseFiles, write_files
from mlirfuzz.cases.open import OpenedCase
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cases.record import Record, read_record, write_record
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.report.exhibit import read_exhibit
from mlirfuzz.report.issue import issue_text
from mlirfuzz.toolchain import process
from mlirfuzz.triage.examine import Examination


def case_issue(
    checker: Checker, opened: OpenedCase, record: Record | None
) -> tuple[str, CaseFiles]:
    """The text, and the case folder that has its attachments.

    `record` is that of the case's folder, which may know of other releases.
    """
    case, flags = opened.case, checker.adopt(opened.flags)
    outcome = checker.confirm(
        case, flags, seen_failing=bool(record and record.verdict is Verdict.FLAKY)
    )
    if not outcome.verdict.is_bug:
        verdict = f"its verdict on IREE {checker.iree.name} is {outcome.verdict}"
        raise UserError(f"there is nothing to report: {verdict}")
    flags = Trials(checker, Failing(case, flags, outcome)).fewest(flags)
    located = bisect_passes(checker, case, flags)
    if not located.outcome.verdict.is_bug:
        raise UserError("the failure did not repeat, so there is nothing to report")
    failing = Failing(case, flags, located.outcome)
    files = Examination.of(checker, failing, located).files(checker)
    with process.scratch() as scratch:
        write_files(folder := scratch / "case", files)
        _add_verdicts(folder, record)
        exhibit = read_exhibit(folder, failing.outcome.difference, checker.iree)
    release = checker.iree.release
    return issue_text(exhibit, failing.outcome, flags, fewest_flags=True, release=release), files


def _add_verdicts(folder: Path, earlier: Record | None) -> None:
    record = read_record(folder)
    if earlier and earlier.target == record.target:
        verdicts = earlier.verdicts | record.verdicts
        write_record(folder, msgspec.structs.replace(record, verdicts=verdicts))
