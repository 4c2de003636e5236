"""The sizes at which a user's function with dynamic dims is run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import TypeAlias

from mlirfuzz.cases.interpreted import LIKELY_SIZES
from mlirfuzz.cases.source import Source
from mlirfuzz.errors import UserError
from mlirfuzz.generate.extents import choose_extents
from mlirfuzz.program.affine import variables
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.read import Unreadable
from mlirfuzz.program.read.errors import BrokenAssumption
from mlirfuzz.program.shapes import is_valid

Shapes: TypeAlias = list[tuple[int, ...]]

_MOST_REPAIRS = 12


def choose_sizes(source: Source, given: Shapes | None) -> tuple[Source, Shapes | None]:
    """The shapes to run at, if any are known to suit, and the source as read at those shapes."""
    types = source.input_types
    if types is None or not any(variables(dim) for type_ in types for dim in type_.shape):
        return source, given if types is None else [type_.sized({}) for type_ in types]
    if not source.parses:
        return source, given
    for shapes in [given] if given else _likely_shapes(source, types):
        try:
            static, shapes = _as_assumed(source, types, shapes, 0 if given else _MOST_REPAIRS)
            # Text that needs no more than affine sizes stays dynamic, since a fault may need that.
            program = source.program or static
            if is_valid(static, {}):
                return replace(source, program=program, problem=None), shapes
            misfit = "the shapes of the inputs do not fit one another"
        except Unreadable as problem:
            if problem.op != "cf.assert":
                return source, given
            misfit = f"the shapes of the inputs do not suit the function: {problem.reason}"
        except BrokenAssumption as broken:
            misfit = f"the shapes of the inputs do not suit the function: {broken}"
        if given and all(map(prod, given)):
            raise UserError(misfit)
    return source, given


def _as_assumed(
    source: Source, types: Sequence[Type], shapes: Shapes, repairs: int
) -> tuple[Program, Shapes]:
    """The program at these shapes, or at nearby shapes that its `util.assume.int` ops allow."""
    for _ in range(repairs):
        try:
            return source.at_shapes(shapes), shapes
        except BrokenAssumption as broken:
            shapes = _repaired(types, shapes, broken)
    return source.at_shapes(shapes), shapes


def _repaired(types: Sequence[Type], shapes: Shapes, broken: BrokenAssumption) -> Shapes:
    """Change the dynamic dims that have the wrong size, or all of them if it is a derived size."""
    dims = [
        list(zip(type_.shape, shape, strict=True))
        for type_, shape in zip(types, shapes, strict=True)
    ]
    dynamic = {size for pairs in dims for dim, size in pairs if variables(dim)}
    wrong = {broken.size} & dynamic or dynamic
    return [
        tuple(broken.fitting if variables(dim) and size in wrong else size for dim, size in pairs)
        for pairs in dims
    ]


def _likely_shapes(source: Source, types: Sequence[Type]) -> Iterator[Shapes]:
    for size in LIKELY_SIZES:
        if source.program and (extents := choose_extents(source.program, size)):
            yield [type_.sized(extents) for type_ in source.program.input_types]
        yield [tuple(x if isinstance(x, int) else size for x in type_.shape) for type_ in types]
