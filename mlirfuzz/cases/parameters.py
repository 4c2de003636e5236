"""A model's external parameters: that they are what its IR asks for, and their values."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from mlirfuzz.errors import UserError
from mlirfuzz.interpret.attributes import unescape
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.types import IrType, parse_type
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.read import Unreadable
from mlirfuzz.targets.parameters import ParameterFile, Parameters
from mlirfuzz.toolchain.parser import ParserCrashed, in_parser

_FORMATS = (".irpa", ".safetensors", ".gguf")
# A parameter with a dictionary of options may be only a part of what the file holds.
_NAMED = re.compile(r'parameter\.named<(?:"([^"]*)"::)?"([^"]*)"> : (tensor<[\dx]*\w+>)')
_SAFETENSORS_FLOATS = {"F16": "f16", "BF16": "bf16", "F32": "f32", "F64": "f64"}


@dataclass(frozen=True)
class _Stored:
    """Bytes of a file from `offset` on, or else `pattern` repeated. `dtype` is known if a float."""

    path: Path
    length: int
    offset: int = 0
    pattern: bytes = b""
    dtype: str | None = None


@dataclass(frozen=True)
class ParameterValues:
    """Gives the bytes of a parameter from its scope and its key, without reading the others."""

    entries: Mapping[tuple[str, str], _Stored]

    def __call__(self, scope: str, key: str) -> Array:
        if (entry := self.entries.get((scope, key))) is None:
            raise CannotInterpret(f"the parameter {key} was not given")
        if entry.pattern or not entry.length:
            return np.resize(np.frombuffer(entry.pattern, np.uint8), entry.length)
        return np.asarray(np.memmap(entry.path, np.uint8, "r", entry.offset, entry.length))


def needed_parameters(text: bytes, timeout: float) -> dict[tuple[str, str], IrType]:
    """The type of each parameter that the IR names, by its scope and its key."""
    if b"parameter.named" not in text:
        return {}
    try:
        live_text = in_parser(partial(_without_dead_code, text), timeout)
    except (Unreadable, ParserCrashed):
        live_text = text.decode(errors="replace")
    found = _NAMED.findall(live_text)
    return {(unescape(scope), unescape(key)): parse_type(type_) for scope, key, type_ in found}


def open_parameters(
    files: Parameters, needed: Mapping[tuple[str, str], IrType], timeout: float
) -> ParameterValues:
    """Raises unless the files have each parameter that is needed, in its size and its type."""
    entries: dict[tuple[str, str], _Stored] = {}
    for file in files:
        if not file.path.is_file():
            raise UserError(f"there is no parameter file {file.path}")
        if file.path.suffix.lower() not in _FORMATS:
            raise UserError(f"{file.path} must be named for its format: {', '.join(_FORMATS)}")
        try:
            listed = in_parser(partial(_index, file.path), timeout)
        except ParserCrashed as error:
            raise UserError(f"{file.path} is damaged: IREE's runtime crashes on it") from error
        # The runtime takes the first of the entries that share a key.
        entries = {(file.scope, key): entry for key, entry in reversed(listed)} | entries
    problems = list(_problems(entries, needed))
    if problems:
        others = f" ({len(problems) - 1} more are missing or do not fit)" * (len(problems) > 1)
        raise UserError(problems[0] + others)
    return ParameterValues(entries)


def gather_parameters(files: Parameters) -> dict[str, ParameterFile]:
    """The name that each file has in a case folder."""
    return {f"parameters_{number}{x.path.suffix}": x for number, x in enumerate(files)}


def _problems(
    entries: Mapping[tuple[str, str], _Stored], needed: Mapping[tuple[str, str], IrType]
) -> Iterator[str]:
    scopes = {key: scope for scope, key in entries}
    for (scope, key), type_ in needed.items():
        name = f"the parameter '{key}'"
        if (entry := entries.get((scope, key))) is None:
            if key in scopes:
                option = f"--parameters {scope}{'=' * bool(scope)}FILE"
                yield f"{name} is wanted in the scope '{scope}', not '{scopes[key]}': give {option}"
            else:
                yield f"{name}, a {type_}, is in no file of --parameters"
        elif (size := _byte_count(type_)) not in (None, entry.length):
            yield f"{name} has {entry.length} bytes in {entry.path}, but {type_} takes {size}"
        elif entry.dtype not in (None, type_.element) and not type_.is_complex:
            yield f"{name} is {entry.dtype} in {entry.path}, but the IR has {type_}"


def _byte_count(type_: IrType) -> int | None:
    """`None` for elements narrower than a byte, which files pack in several ways."""
    with suppress(CannotInterpret):
        if type_.dtype.bits >= 8:
            return prod(size or 0 for size in type_.shape) * type_.dtype.bits // 8
    return None


def _without_dead_code(text: bytes) -> str:
    from iree.compiler.passmanager import PassManager  # Only the parser's process may import this.

    from mlirfuzz.program.read.module import parse

    module = parse(text)
    PassManager.parse("builtin.module(symbol-dce)", module.context).run(module.operation)
    return str(module.operation.get_asm(large_elements_limit=1, large_resource_limit=1))


def _index(path: Path) -> list[tuple[str, _Stored]]:
    """Read by IREE's own runtime, in the parser's process, so that both see the same entries."""
    from iree import runtime

    index, size, entries = runtime.ParameterIndex(), path.stat().st_size, []
    try:
        index.load(str(path))
        dtypes = _float_types(path) if path.suffix.lower() == ".safetensors" else {}
    except (RuntimeError, ValueError, IndexError) as error:
        reason = re.sub(r"^.*?\.c:\d+: ", "", str(error).partition("\n")[0])
        raise UserError(f"cannot read the parameter file {path}: {reason}") from None
    for key, entry in index.items():
        if entry.is_splat:
            entries.append((key, _Stored(path, entry.length, pattern=entry.splat_pattern)))
            continue
        if (offset := entry.file_storage[1]) + entry.length > size:
            raise UserError(f"the parameter file {path} is cut short")
        entries.append((key, _Stored(path, entry.length, offset, dtype=dtypes.get(key))))
    return entries


def _float_types(path: Path) -> dict[str, str | None]:
    """The type of each entry of a safetensors file, which the runtime does not keep."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    return {key: _SAFETENSORS_FLOATS.get(entry.get("dtype")) for key, entry in header.items()}
