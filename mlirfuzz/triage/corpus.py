"""A corpus: case folders, each with the verdicts that releases are known to give it."""

import shutil
from pathlib import Path

from mlirfuzz.cases.analysis import ANALYSIS_FILE
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.record import Record, read_record
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.releases import release_order

# A log has the paths of the machine that wrote it, and the rest is about one release.
_NOT_KEPT = "log.txt", "got_*", "issue.md", ANALYSIS_FILE, "before.*", "after.*", "changes.diff"


def entries(corpus: Path) -> dict[Path, Record]:
    """Every case folder in or under `corpus`."""
    if not corpus.is_dir():
        raise UserError(f"{corpus} is not a folder")
    folders = {path.parent for name in ("case.json", "case.mlir") for path in corpus.rglob(name)}
    found = {x: read_record(x) for x in sorted(folders) if not x.parent.name.startswith(".partial")}
    if not found:
        raise UserError(f"there is no case folder in {corpus}")
    return found


def releases_up_to(record: Record, release: str | None) -> list[str]:
    """The recorded releases no later than `release`, oldest first. A build counts as the newest."""
    releases = sorted(record.verdicts, key=release_order)
    return [x for x in releases if not release or release_order(x) <= release_order(release)]


def recorded_verdict(record: Record, release: str | None) -> Verdict:
    """The verdict of this release, else of the nearest before it, else of the oldest."""
    if not record.verdicts:
        return record.verdict
    nearest = releases_up_to(record, release) or releases_up_to(record, None)[:1]
    return record.verdicts[nearest[-1]]


def newest_failing(record: Record) -> str | None:
    """The newest release that is on record as having the bug."""
    failing = [x for x in releases_up_to(record, None) if record.verdicts[x].is_bug]
    return failing[-1] if failing else None


def add_entry(finding: Path, corpus: Path, name: str | None) -> Path:
    """Copy a case folder into the corpus."""
    read_record(finding)
    open_case(finding)
    entry = corpus / (name or finding.resolve().name.lstrip("0123456789-") or finding.name)
    if entry.exists():
        raise UserError(f"{entry} already exists; choose another --name")
    entry.parent.mkdir(parents=True, exist_ok=True)
    with staged(entry) as partial:
        shutil.copytree(finding, partial, ignore=shutil.ignore_patterns(*_NOT_KEPT))
    return entry
