"""The run store: a journal of what a sweep's workers have handed in.

Each entry is one transaction, so however the sweep ends, the store has an entry whole or not at
all. Everything else in the run folder can be made again from it.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import msgspec

from mlirfuzz.campaign.diagnose import Shrunk
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.campaign.work import Piece
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.triage.evidence import Diagnosis, Place, Sighting

T = TypeVar("T")
Known: TypeAlias = dict[str, list[Diagnosis]]

FILE_NAME = "run.sqlite"
FORMAT = 1

_SCHEMA = f"""
    PRAGMA user_version = {FORMAT};
    CREATE TABLE run (header TEXT NOT NULL, seconds REAL NOT NULL, known BLOB NOT NULL);
    CREATE TABLE pieces (start INTEGER PRIMARY KEY, whole INTEGER NOT NULL, entry BLOB NOT NULL);
    CREATE TABLE shrunk (place TEXT PRIMARY KEY, entry BLOB NOT NULL);
    CREATE TABLE folders (path TEXT PRIMARY KEY);
"""
# How long a reader, such as `mlirfuzz report`, and the sweep wait for one another.
_BUSY_SECONDS = 120


class Header(msgspec.Struct, frozen=True):
    """What a run was started with. `compiler` and `fingerprint` say whether it can go on.

    `skipped` and `offered` are those of its `Campaign`.
    """

    settings: Settings
    iree: str
    compiler: str
    fingerprint: str
    skipped: dict[str, str]
    offered: list[tuple[str, str, str]]


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        if not self.path.is_file():
            raise UserError(f"{folder} is not the folder of a sweep: it has no {FILE_NAME}")
        with self._transaction() as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version != FORMAT:
                raise UserError(f"{self.path} has format {version}; this mlirfuzz reads {FORMAT}")
            header, self.seconds = db.execute("SELECT header, seconds FROM run").fetchone()
            self.header = msgspec.json.decode(header, type=Header)

    @classmethod
    def create(cls, folder: Path, header: Header, known: Known) -> "Store":
        with staged(folder / FILE_NAME) as path, _connected(path) as db:
            db.executescript(_SCHEMA)
            db.execute("INSERT INTO run VALUES (?, 0, ?)", [_json(header), _pack(known)])
        return cls(folder)

    def resume(self, settings: Settings, known: Known, *, more: bool) -> None:
        """Go on under `settings`. With time for `more`, pieces that were cut short are redone."""
        self.header = msgspec.structs.replace(self.header, settings=settings)
        with self._transaction() as db:
            db.execute("UPDATE run SET header = ?, known = ?", [_json(self.header), _pack(known)])
            db.execute("DELETE FROM pieces WHERE ? AND NOT whole", [more])

    def add(self, result: Piece | Shrunk, seconds: float) -> None:
        """Record a job's result, and how long the sweep has run."""
        with self._transaction() as db:
            if isinstance(result, Piece):
                row = result.start, result.whole, _pack(_without_bulk(result))
                db.execute("INSERT INTO pieces VALUES (?, ?, ?)", row)
            else:
                db.execute("INSERT INTO shrunk VALUES (?, ?)", [_json(result.place), _pack(result)])
            db.execute("UPDATE run SET seconds = ?", [seconds])

    def known(self) -> Known:
        """The known bugs as the sweep had them, so that a report of it needs no other folder."""
        [known] = self._entries(Known, "SELECT known FROM run")
        return known

    def pieces(self) -> Iterator[Piece]:
        return self._entries(Piece, "SELECT entry FROM pieces ORDER BY start")

    def shrunk(self) -> Iterator[Shrunk]:
        return self._entries(Shrunk, "SELECT entry FROM shrunk")

    def files(self, place: Place) -> dict[str, bytes]:
        [shrunk] = self._entries(Shrunk, "SELECT entry FROM shrunk WHERE place = ?", _json(place))
        return shrunk.files

    def sighting(self, place: Place) -> Sighting:
        """A sighting with its log, which the grouping does not keep."""
        query = "SELECT entry FROM pieces WHERE start <= ? ORDER BY start DESC LIMIT 1"
        [piece] = self._entries(Piece, query, place.case)
        return next(x for x in (*piece.sightings, *piece.unconfirmed) if x.place == place)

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
                yield msgspec.msgpack.decode(zlib.decompress(entry), type=type_)

    def _transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return _connected(self.path)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, _BUSY_SECONDS)) as db, db:
            yield db
    except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
        raise UserError(f"{path}: {error}") from error


def _without_bulk(piece: Piece) -> Piece:
    """Wrong values and saved cases are files in the run folder, where they are wanted at all."""
    sightings, unconfirmed = (
        [replace(x, outcome=replace(x.outcome, got=())) for x in each]
        for each in (piece.sightings, piece.unconfirmed)
    )
    saved = [replace(x, text=b"") for x in piece.saved]
    return replace(piece, sightings=sightings, unconfirmed=unconfirmed, saved=saved)


def _pack(entry: Piece | Shrunk | Known) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(entry))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
