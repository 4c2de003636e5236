"""The program that a front end's text was written from, as a line for the header of `case.mlir`.

Reading the text back would mean trusting IREE's lowering, which is what the case tests. The line
has the dialect, a digest of the text, and the program as compressed JSON.
"""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import fields, is_dataclass
from typing import Any

from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.ops import RESTATED_OPS
from mlirfuzz.frontends.write import can_write
from mlirfuzz.program import affine, model, scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program
from mlirfuzz.program.registry import COMPOSITES

_MOST_JSON_BYTES = 1 << 26
# All that a line can make. These are plain data, and run no code of the line's choosing.
_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(model.Program, model.Type, model.Input, model.Empty, model.Constant, model.Structured),
        *(model.Composite, model.LaterResult, model.Pad, model.Slice, model.Insert, model.Concat),
        *(model.Reshape, affine.Affine, affine.Nonlinear, scalar.Element),
    )
} | {**COMPOSITES, **RESTATED_OPS}
_NAMES = {kind: name for name, kind in _CLASSES.items()}


class StaleRecord(Exception):
    """The line does not say what the text means. The message says why."""


def write_record(program: Program, dialect: Dialect, text: bytes) -> str:
    packed = zlib.compress(json.dumps(_encode(program), separators=(",", ":")).encode(), 9)
    return f"{dialect} {_digest(text)} {base64.b64encode(packed).decode()}"


def read_record(line: str, text: bytes) -> tuple[Program, Dialect]:
    try:
        name, digest, packed = line.split()
        if digest != _digest(text):
            raise StaleRecord("the IR has been edited since mlirfuzz wrote it")
        data = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_JSON_BYTES)
        program, dialect = _decode(json.loads(data)), Dialect(name)
        if isinstance(program, Program) and can_write(program, dialect):
            return program, dialect
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
        pass
    raise StaleRecord("its mlirfuzz-program line is damaged, or is from another version")


def _digest(text: bytes) -> str:
    """Comments, line ends and other white space do not count."""
    return hashlib.sha256(re.sub(rb"//[^\r\n]*|\s", b"", text)).hexdigest()[:12]


def _encode(value: object) -> object:
    if is_dataclass(value):
        own = {field.name: _encode(getattr(value, field.name)) for field in fields(value)}
        return {_NAMES[type(value)]: own}
    if isinstance(value, DType):
        return {"dtype": value}
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    return list(map(_encode, value)) if isinstance(value, tuple) else value


def _decode(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(_decode, data))
    if not isinstance(data, dict):
        return data
    [(name, contents)] = data.items()
    if name == "dtype":
        return DType(contents)
    if name == "bytes":
        return bytes.fromhex(contents)
    return _CLASSES[name](**{field: _decode(value) for field, value in contents.items()})
