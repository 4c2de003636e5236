"""Opening the `CASE` that a user names: a `.mlir` file or a case folder."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar

import numpy as np

from mlirfuzz.cases.arrays import as_dtype, load_array, parse_array
from mlirfuzz.cases.case import Case, GeneratedCase, OpaqueCase, ReadableCase
from mlirfuzz.cases.flag_files import find_flag_files, with_absolute_files
from mlirfuzz.cases.header import Header, read_header, without_header
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.reference import with_reference
from mlirfuzz.cases.sizes import choose_sizes
from mlirfuzz.cases.source import Source, open_source
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Type
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.flags import Flags, override

T = TypeVar("T")

MOST_SOURCE_BYTES = 1 << 30


@dataclass(frozen=True)
class OpenedCase:
    """`flags` are the case's own and then the user's. `seen_on` is the release that it names."""

    case: Case
    target: Target
    flags: Flags
    seen_on: str | None = None


def open_case(case: Case | Path, options: CaseOptions | None = None) -> OpenedCase:
    """Every command and the Python API open a case here."""
    options = options or CaseOptions()
    user_flags = with_absolute_files(options.flags, Path.cwd())
    if isinstance(case, Case):
        if options.inputs or options.expected or options.function:
            raise UserError("inputs, expected values and a function go with a file, not a Case")
        return OpenedCase(
            case, find_target(options.target or DEFAULT_TARGET, options.device), user_flags
        )

    file = case / "case.mlir" if case.is_dir() else case
    if file.stat().st_size > MOST_SOURCE_BYTES:
        limit = f"{MOST_SOURCE_BYTES >> 30} GiB"
        raise UserError(f"{file} is larger than {limit}, the most that is read")
    text = file.read_bytes().removeprefix(BOM_UTF8)
    header = read_header(text)
    target = find_target(options.target or header.target or DEFAULT_TARGET, options.device)
    own_flags = find_flag_files(header.flags_on(target.name), file.parent, header.files)
    options = replace(options, flags=override(own_flags, user_flags))
    return OpenedCase(_read(file, text, header, options), target, options.flags, header.seen_on)


def _read(file: Path, text: bytes, header: Header, options: CaseOptions) -> Case:
    function = options.function or header.function
    source = open_source(text, function, options.iree, options.flags, options.timeout)
    folder = file.parent if file.name == "case.mlir" or header.inputs_apart else None
    inputs = _given_inputs(source, options, folder, header)
    if inputs is None and (header.inputs_apart or options.expected):
        raise UserError(f"the inputs of {file} are missing: give them with --input")
    source, shapes = choose_sizes(source, None if inputs is None else [x.shape for x in inputs])
    expected = None if inputs is None else _given_expected(source, options, folder)
    case = _of_its_kind(source, without_header(text) if header.target else None)
    return with_reference(case, source, shapes, inputs, expected, options)


def _of_its_kind(source: Source, saved_text: bytes | None) -> Case:
    """The case without its inputs. `saved_text` is the IR, if mlirfuzz wrote the file."""
    if source.program is None:
        scalars = tuple(type_.scalar for type_ in source.input_types or ())
        return OpaqueCase(source.text, scalars, source.parses, function=source.function)
    # Our own text is rendered anew, so that it suits whichever release compiles it.
    generated = GeneratedCase(source.program, function=source.function)
    if saved_text is not None and saved_text == generated.text():
        return generated
    return ReadableCase(source.program, source.text, function=source.function)


def _given_inputs(
    source: Source, options: CaseOptions, folder: Path | None, header: Header
) -> list[Array] | None:
    types = source.input_types
    if options.inputs:
        return _arrays("input", options.inputs, types, _given_array)
    if stored := _numbered(folder, "input"):
        return _arrays("input", stored, types, load_array)
    if header.inputs or types == []:
        return _arrays("input", header.inputs, types, parse_array)
    return None


def _given_expected(
    source: Source, options: CaseOptions, folder: Path | None
) -> list[Expected] | None:
    """The results that the user gave, or that the folder holds. Only the folder has radii."""
    types = source.program.result_types if source.program else None
    if options.expected:
        values = _arrays("expected value", options.expected, types, _given_array)
        return [Expected(value) for value in values]
    if options.inputs or not (files := _numbered(folder, "expected")):
        return None
    radii = [file.with_name(file.name.replace("expected", "radius")) for file in files]
    values = _arrays("expected value", files, types, load_array)
    return [
        Expected(value, load_array(radius, DType.F64) if radius.exists() else None)
        for value, radius in zip(values, radii, strict=True)
    ]


def _given_array(given: str | Array, dtype: DType | None) -> Array:
    return (
        parse_array(given, dtype)
        if isinstance(given, str)
        else as_dtype(np.asarray(given), dtype, "an array")
    )


def _numbered(folder: Path | None, stem: str) -> list[Path]:
    if folder is None:
        return []
    return list(takewhile(Path.exists, (folder / f"{stem}_{number}.npy" for number in count())))


def _arrays(
    what: str,
    sources: Sequence[T],
    types: Sequence[Type] | None,
    load: Callable[[T, DType | None], Array],
) -> list[Array]:
    if types is None:
        return [load(source, None) for source in sources]
    if len(sources) != len(types):
        wanted = f"{len(types)} {what}{'s' * (len(types) != 1)}"
        raise UserError(f"the function needs {wanted}, not {len(sources)}")
    arrays = [load(source, type_.dtype) for source, type_ in zip(sources, types, strict=True)]
    for number, (array, type_) in enumerate(zip(arrays, types, strict=True)):
        dims = zip(array.shape, type_.shape, strict=False)
        if array.ndim != len(type_.shape) or any(isinstance(b, int) and a != b for a, b in dims):
            raise UserError(f"{what} {number} has shape {list(array.shape)}, not that of {type_}")
    return arrays
