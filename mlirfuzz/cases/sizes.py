"""The sizes at which a user's function with dynamic dims is run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import TypeAlias

from mlirfuzz.cases.source import Source
from mlirfuzz.errors import UserError
from mlirfuzz.generate.extents import choose_extents
from mlirfuzz.program.affine import variables
from mlirfuzz.program.model import Type
from mlirfuzz.program.read import Unreadable
from mlirfuzz.program.shapes import is_valid

Shapes: TypeAlias = list[tuple[int, ...]]

# Sizes to try for dynamic dims: a size that no tile divides, and then those that importers assert.
_LIKELY_SIZES = (13, 16, 64, 1)


def choose_sizes(source: Source, given: Shapes | None) -> tuple[Source, Shapes | None]:
    """The shapes to run at, if any are known to suit, and the source as read at those shapes."""
    types = source.input_types
    if types is None or not any(variables(dim) for type_ in types for dim in type_.shape):
        return source, given if types is None else [type_.sized({}) for type_ in types]
    for shapes in [given] if given else _likely_shapes(source, types):
        try:
            static = source.at_shapes(shapes)
            # Text that needs no more than affine sizes stays dynamic, since a fault may need that.
            program = source.program or static
            if is_valid(static, {}):
                return replace(source, program=program, problem=None), shapes
            misfit = "the shapes of the inputs do not fit one another"
        except Unreadable as problem:
            if problem.op != "cf.assert":
                return source, given
            misfit = f"the shapes of the inputs do not suit the function: {problem.reason}"
        if given and all(map(prod, given)):
            raise UserError(misfit)
    return source, given


def _likely_shapes(source: Source, types: Sequence[Type]) -> Iterator[Shapes]:
    for size in _LIKELY_SIZES:
        if source.program and (extents := choose_extents(source.program, size)):
            yield [type_.sized(extents) for type_ in source.program.input_types]
        yield [tuple(x if isinstance(x, int) else size for x in type_.shape) for type_ in types]
