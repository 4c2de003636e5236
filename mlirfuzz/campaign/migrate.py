"""Bringing a run store of format 1 to format 2.

Format 1 has only the number of a failing case, from which its generator drew the case again. The
cases that it had written out as folders become the stored cases. The others are still counted, but
can no longer be shrunk.
"""

import sqlite3
from dataclasses import replace
from pathlib import Path

from mlirfuzz.campaign.paths import unconfirmed_path
from mlirfuzz.campaign.results import BlockResult
from mlirfuzz.campaign.schema import FilesEntry, check_key, pack, unpack
from mlirfuzz.cases.folder import read_files
from mlirfuzz.triage.findings import finding_name
from mlirfuzz.triage.sighting import Sighting, digest_of

CASES_TABLE = "CREATE TABLE cases (place TEXT PRIMARY KEY, entry BLOB NOT NULL)"


def from_format_1(db: sqlite3.Connection, folder: Path) -> None:
    """Migrate within one transaction, which the caller commits."""

    def migrated(sighting: Sighting, path: Path) -> Sighting:
        sighting = replace(sighting, predates_evidence=True)
        if not (path / "case.mlir").is_file():
            return sighting
        files = read_files(path)
        row = check_key(sighting.check), pack(FilesEntry, files)
        db.execute("REPLACE INTO cases VALUES (?, ?)", row)
        return replace(sighting, digest=digest_of(files))

    db.execute("BEGIN")
    db.execute(CASES_TABLE)
    for (entry,) in db.execute("SELECT entry FROM pieces").fetchall():
        block = unpack(BlockResult, entry)
        block = replace(
            block,
            # A block that was cut short cannot be finished, since its cases are gone.
            whole=True,
            sightings=[migrated(x, folder / "findings" / finding_name(x)) for x in block.sightings],
            unconfirmed=[
                migrated(x, folder / unconfirmed_path(x.check)) for x in block.unconfirmed
            ],
        )
        row = pack(BlockResult, block), block.start
        db.execute("UPDATE pieces SET whole = 1, entry = ? WHERE start = ?", row)
    db.execute("PRAGMA user_version = 2")
