"""Reading the `CASE` that a user names: a `.mlir` file or a case folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from random import Random
from typing import TypeVar

from mlirfuzz.check.arrays import load_array, parse_array
from mlirfuzz.check.case import Case, Run, draw_case
from mlirfuzz.check.header import Header, read_header, without_header
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.evaluate import Expected
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.model import Type
from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import extents_of, is_valid

T = TypeVar("T")


@dataclass(frozen=True)
class Given:
    """What the command line says of a case, in the notation of `iree-run-module`."""

    function: str | None = None
    inputs: Sequence[str] = ()
    expected: Sequence[str] = ()


def load_case(path: Path, given: Given = Given()) -> tuple[Case, Header]:
    """The case, and the target and flags that it asks for."""
    file = path / "case.mlir" if path.is_dir() else path
    source = file.read_bytes()
    header = read_header(source)
    function = given.function or header.function or "main"
    program = read(source, function)
    is_ours = without_header(source) == render(program, function=function).encode()
    case = Case(program, (), None if is_ours else source, function)

    in_folder = file.name == "case.mlir" or header.inputs_apart
    stored = _numbered(file.parent, "input") if in_folder else []
    if given.inputs:
        inputs = _arrays("input", given.inputs, program.input_types, parse_array)
    elif stored:
        inputs = _arrays("input", stored, program.input_types, load_array)
    elif header.inputs or not program.inputs:
        inputs = _arrays("input", header.inputs, program.input_types, parse_array)
    elif header.inputs_apart or given.expected:
        raise UserError(f"the inputs of {file} are missing: give them with --input")
    elif extent_names(program):
        raise UserError(f"{file} has dynamic dims: give its inputs with --input")
    else:
        return replace(case, runs=draw_case(Random(0), program, [{}] * 3).runs), header
    if not is_valid(program, extents_of(program, [x.shape for x in inputs])):
        raise UserError("the shapes of the inputs do not fit one another")

    types = program.result_types
    if given.expected:
        values = _arrays("expected value", given.expected, types, parse_array)
        run = Run(inputs, [Expected(value) for value in values], computed=False)
    elif in_folder and not given.inputs and (files := _numbered(file.parent, "expected")):
        values = _arrays("expected value", files, types, load_array)
        radii = [file.parent / f"radius_{number}.npy" for number in range(len(values))]
        expected = [
            Expected(value, load_array(radius, DType.F64) if radius.exists() else None)
            for value, radius in zip(values, radii, strict=True)
        ]
        run = Run(inputs, expected, computed=False)
    else:
        run = Run.of(program, inputs)
    return replace(case, runs=(run,)), header


def _numbered(folder: Path, stem: str) -> list[Path]:
    return list(takewhile(Path.exists, (folder / f"{stem}_{number}.npy" for number in count())))


def _arrays(
    what: str, sources: Sequence[T], types: list[Type], load: Callable[[T, DType], Array]
) -> list[Array]:
    if len(sources) != len(types):
        raise UserError(f"the function needs {len(types)} {what}s, but there are {len(sources)}")
    arrays = [load(source, type_.dtype) for source, type_ in zip(sources, types, strict=True)]
    for number, (array, type_) in enumerate(zip(arrays, types, strict=True)):
        dims = zip(array.shape, type_.shape, strict=False)
        if array.ndim != len(type_.shape) or any(isinstance(b, int) and a != b for a, b in dims):
            raise UserError(f"{what} {number} has shape {list(array.shape)}, not that of {type_}")
    return arrays
