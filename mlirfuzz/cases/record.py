"""`case.json`: what is on record about a case folder."""

from pathlib import Path

import msgspec

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.flags import Flags

RECORD_FILE = "case.json"
FORMAT = 1


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`verdicts` has what each release is known to do with the case.

    `cures` and `guilty_pass` are the evidence by which a sweep recognizes the bug: the flag sets
    under which the case passes, and the pass that first makes it wrong. `cures` is `None` until
    they have been looked for. `front_end` names a front end in which the failure shows.

    A corpus's keeper may add `source`, a public report; `same_as`, the entry that stands for the
    same cause; and `deliberate`, if IREE means to do this.
    """

    format: int
    target: str
    flags: Flags
    verdict: Verdict
    summary: str
    signature: str = ""
    emulated: bool = False
    source: str = ""
    cures: tuple[str, ...] | None = None
    guilty_pass: str = msgspec.field(default="", name="pass")
    front_end: str = ""
    needs_front_end: bool = False
    same_as: str = ""
    deliberate: bool = False
    verdicts: dict[str, Verdict] = {}


class _Versioned(msgspec.Struct):
    format: int


def read_record(folder: Path) -> Record:
    path = folder / RECORD_FILE
    text = path.read_text("utf-8-sig", errors="replace")
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise UserError(f"{path} has format {version}, which needs a newer mlirfuzz")
        return msgspec.json.decode(text, type=Record)
    except msgspec.DecodeError as error:
        raise UserError(f"{path}: {error}") from error


def record_text(record: Record) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"


def write_record(folder: Path, record: Record) -> None:
    with staged(folder / RECORD_FILE) as path:
        path.write_bytes(record_text(record))
