"""The run store: a journal of what a sweep's workers have handed in.

Each entry is one transaction, so however the sweep ends, the store has an entry whole or not at
all. Everything else in the run folder can be made again from it. A failing case is stored as the
files of its case folder, so nothing that was found depends on the generator.
"""

import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from mlirfuzz.campaign.migrate import CASES_TABLE, from_format_1
from mlirfuzz.campaign.results import BlockResult, ShrinkResult
from mlirfuzz.campaign.schema import FilesEntry, KnownEntry, check_key, pack, unpack
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.cases.folder import CaseFiles
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.triage.known import Known
from mlirfuzz.triage.sighting import CheckId

T = TypeVar("T")

FILE_NAME = "run.sqlite"
FORMAT = 2

_TABLES = f"""
    PRAGMA user_version = {FORMAT};
    CREATE TABLE run (header TEXT NOT NULL, seconds REAL NOT NULL, known BLOB NOT NULL);
    CREATE TABLE pieces (start INTEGER PRIMARY KEY, whole INTEGER NOT NULL, entry BLOB NOT NULL);
    CREATE TABLE shrunk (place TEXT PRIMARY KEY, entry BLOB NOT NULL);
    CREATE TABLE folders (path TEXT PRIMARY KEY);
    {CASES_TABLE};
"""
# How long a reader, such as `mlirfuzz report`, and the sweep wait for one another.
_BUSY_SECONDS = 120


class RunInfo(msgspec.Struct, frozen=True):
    """What a run was started with. It can go on while `compiler` and `sources` stay the same.

    The other fields are as in its `Campaign`. A store of format 1 has no `sources`.
    """

    settings: Settings
    iree: str
    compiler: str
    fingerprint: str
    skipped: dict[str, str]
    offered: list[tuple[str, str, str]]
    sources: str | None = None


class Store:
    """A store of format 1 is migrated: in place if it is opened `for_writing`, else in a copy."""

    def __init__(self, folder: Path, *, for_writing: bool = False) -> None:
        self.folder = folder
        self._path = folder / FILE_NAME
        if not self._path.is_file():
            raise UserError(f"{folder} is not the folder of a sweep: it has no {FILE_NAME}")
        with self._transaction() as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version not in (1, FORMAT):
                raise UserError(f"{self._path} has format {version}; this mlirfuzz reads {FORMAT}")
            if version == 1 and not for_writing:
                self._scratch = tempfile.TemporaryDirectory(prefix="mlirfuzz-")
                self._path = Path(self._scratch.name) / FILE_NAME
                with _connected(self._path) as copy:
                    db.backup(copy)
        with self._transaction() as db:
            if version == 1:
                from_format_1(db, folder)
            info, self.seconds = db.execute("SELECT header, seconds FROM run").fetchone()
            self.info = msgspec.json.decode(info, type=RunInfo)

    @classmethod
    def create(cls, folder: Path, info: RunInfo, known: Known) -> Self:
        with staged(folder / FILE_NAME) as path, _connected(path) as db:
            db.executescript(_TABLES)
            db.execute("INSERT INTO run VALUES (?, 0, ?)", _run_row(info, known))
        return cls(folder, for_writing=True)

    def resume(self, settings: Settings, known: Known, redone: Iterable[BlockResult]) -> None:
        """Go on under `settings`, and forget the blocks that are to be `redone`."""
        self.info = msgspec.structs.replace(self.info, settings=settings)
        with self._transaction() as db:
            db.execute("UPDATE run SET header = ?, known = ?", _run_row(self.info, known))
            db.executemany("DELETE FROM pieces WHERE start = ?", [[x.start] for x in redone])

    def add(self, result: BlockResult | ShrinkResult, seconds: float) -> None:
        """Record a job's result, and how long the sweep has run."""
        with self._transaction() as db:
            if isinstance(result, BlockResult):
                row = result.start, result.whole, pack(BlockResult, result)
                db.execute("INSERT INTO pieces VALUES (?, ?, ?)", row)
                cases = [(check_key(x), pack(FilesEntry, dict(y))) for x, y in result.cases.items()]
                db.executemany("REPLACE INTO cases VALUES (?, ?)", cases)
            else:
                entry = check_key(result.check), pack(ShrinkResult, result)
                db.execute("INSERT INTO shrunk VALUES (?, ?)", entry)
            db.execute("UPDATE run SET seconds = ?", [seconds])

    def known(self) -> Known:
        """The known bugs as the sweep had them, so that a report of it needs no other folder."""
        [known] = self._entries(KnownEntry, "SELECT known FROM run")
        return known

    def blocks(self) -> Iterator[BlockResult]:
        """They come without their `cases`."""
        return self._entries(BlockResult, "SELECT entry FROM pieces ORDER BY start")

    def shrinks(self) -> Iterator[ShrinkResult]:
        return self._entries(ShrinkResult, "SELECT entry FROM shrunk")

    def case(self, check: CheckId) -> CaseFiles:
        """The case that failed in `check`, as it was found. It is empty if it was not stored."""
        query = "SELECT entry FROM cases WHERE place = ?"
        return next(iter(list(self._entries(FilesEntry, query, check_key(check)))), {})

    def shrunk_case(self, check: CheckId) -> CaseFiles:
        query = "SELECT entry FROM shrunk WHERE place = ?"
        [result] = self._entries(ShrinkResult, query, check_key(check))
        return result.files

    def folders(self) -> set[str]:
        """The case folders that the sweep has made, and so may remove."""
        with self._transaction() as db:
            return {path for (path,) in db.execute("SELECT path FROM folders")}

    def set_folders(self, paths: set[str]) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM folders")
            db.executemany("INSERT INTO folders VALUES (?)", [[path] for path in paths])

    def _entries(self, type_: type[T], query: str, *values: object) -> Iterator[T]:
        with self._transaction() as db:
            for (entry,) in db.execute(query, values):
                yield unpack(type_, entry)

    def _transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return _connected(self._path)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, _BUSY_SECONDS)) as db, db:
            yield db
    except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
        raise UserError(f"{path}: {error}") from error


def _run_row(info: RunInfo, known: Known) -> tuple[str, bytes]:
    listed = {source: list(diagnoses) for source, diagnoses in known.items()}
    return msgspec.json.encode(info).decode(), pack(KnownEntry, listed)
