"""The entries of a run store, as they lie on disk.

These types are a file format: users' stores must keep opening, so a field may be added with a
default, and is never renamed on disk or given another meaning. The program's own types are
converted to and from them by field name, and are free to change along with the names here.
"""

import zlib
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import field

from mlirfuzz.campaign.results import BlockResult, ShrinkResult
from mlirfuzz.triage.sighting import Diagnosis

T = TypeVar("T")

_CheckId: TypeAlias = tuple[int, str, str]
_Words: TypeAlias = tuple[str, ...]


class _Entry(msgspec.Struct, omit_defaults=True):
    pass


class _Difference(_Entry):
    result: int
    wrong: int
    total: int
    index: tuple[int, ...]
    expected: str
    got: str
    pattern: str = ""


class _Outcome(_Entry):
    verdict: str
    message: str = ""
    signature: str = ""
    failing_pass: str = ""
    refused: bool = False
    input_set: int | None = field(default=None, name="run")
    device: _Words = ()
    emulated: bool = False
    difference: _Difference | None = None
    judged: float | None = None
    rounded: bool = False
    rate: float | None = None
    guarded: bool = False
    later_call: bool = False
    hidden_from_tools: bool = False


class _Sighting(_Entry):
    check: _CheckId = field(name="place")
    flags: _Words
    outcome: _Outcome
    traits: frozenset[str]
    suspects: _Words = ()
    repeats: tuple[_CheckId, ...] = ()
    cures: frozenset[str] | None = None
    guilty_pass: str = ""
    digest: str = ""
    predates_evidence: bool = False
    deliberate: str = ""


class _Diagnosis(_Entry):
    target: str
    flags: _Words
    outcome: _Outcome
    needs: frozenset[str]
    form: str = ""
    cures: frozenset[str] | None = None
    minimal: bool = True
    guilty_pass: str = ""
    digest: str = ""
    front_end: str = ""


class _SavedCheck(_Entry):
    check: _CheckId = field(name="place")
    flags: _Words
    verdict: str
    message: str
    inputs: list[str]


class _Block(_Entry):
    start: int
    stop: int
    whole: bool
    emulated: list[str]
    coverage: list[tuple[str, str, str, str, int]]
    reasons: dict[str, int]
    sightings: list[_Sighting]
    unconfirmed: list[_Sighting]
    saved: list[_SavedCheck]


class _Shrink(_Entry):
    check: _CheckId = field(name="place")
    diagnosis: _Diagnosis
    files: dict[str, bytes]


KnownEntry: TypeAlias = dict[str, list[Diagnosis]]
FilesEntry: TypeAlias = dict[str, bytes]

_ON_DISK: dict[object, Any] = {
    BlockResult: _Block,
    ShrinkResult: _Shrink,
    KnownEntry: dict[str, list[_Diagnosis]],
    FilesEntry: dict[str, bytes],
}


def pack(type_: type[T], value: T) -> bytes:
    stored = msgspec.convert(value, _ON_DISK[type_], from_attributes=True)
    return zlib.compress(msgspec.msgpack.encode(stored))


def unpack(type_: type[T], data: bytes) -> T:
    stored = msgspec.msgpack.decode(zlib.decompress(data), type=_ON_DISK[type_])
    return msgspec.convert(stored, type_, from_attributes=True)


def check_key(check: _CheckId) -> str:
    """What the tables that have a row for a check are indexed by."""
    return msgspec.json.encode(check).decode()
