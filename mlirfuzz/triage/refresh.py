"""Rewriting what a corpus entry derives from its case: `repro.sh`, and its bug's evidence."""

from pathlib import Path

import msgspec

from mlirfuzz.cases.folder import SCRIPT, script_files, write_files
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cases.record import read_record, write_record
from mlirfuzz.cases.script import HARDWARE_RADIUS
from mlirfuzz.check.checker import Checker
from mlirfuzz.toolchain.releases import Iree, find_iree
from mlirfuzz.triage.corpus import newest_failing
from mlirfuzz.triage.examine import examine


def refresh_entry(path: Path, iree: Iree | None, timeout: float) -> str | None:
    """Check the entry on `iree`, or else on the newest release that has its bug, and rewrite it.

    Returns why the entry was left as it was, if it was.
    """
    record = read_record(path)
    release = newest_failing(record)
    if not release and not record.verdict.is_bug:
        _remove_script(path)
        return None
    options = CaseOptions(iree=iree or find_iree(release), timeout=timeout)
    opened = open_case(path, options)
    with Checker(options.iree, opened.target, timeout) as checker:
        if reason := checker.refusal(opened.flags):
            return f"IREE {checker.iree.name} rejects its flags: {reason}"
        flags = checker.extra_flags(opened.flags)
        outcome = checker.confirm(opened.case, flags, seen_failing=record.verdict is Verdict.FLAKY)
        if not outcome.verdict.is_bug:
            return f"its verdict on IREE {checker.iree.name} is {outcome.verdict}"
        found = examine(checker, Failing(opened.case, flags, outcome), pretty=False)
        files = {
            **script_files(checker, opened.case, flags, outcome),
            **found.front_end_files(checker),
        }
    write_record(
        path, found.recorded_in(msgspec.structs.replace(record, signature=outcome.signature))
    )
    _remove_script(path)
    write_files(path, files)
    return None


def _remove_script(path: Path) -> None:
    for file in [path / SCRIPT, *path.glob(f"{HARDWARE_RADIUS}_*.npy")]:
        file.unlink(missing_ok=True)
