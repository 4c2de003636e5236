"""Inputs for a program that we did not draw, and so may divide by them or index with them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

import numpy as np

from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.oracle.compare import unjudged_share
from mlirfuzz.oracle.evaluate import Expected, evaluate
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Extents, Program, Type

# Ops for which some values are undefined behaviour, or so large that all results look alike.
_CHOOSY = re.compile(r"^math\.|div|rem|sh[lr]|fpto")
# The greatest integer, from the most telling to the least likely to be out of bounds.
_INTEGER_LIMITS = (9, 1, 0)
# Inputs that leave more of the results unjudged than this are worth another try.
_UNJUDGED = 0.1


def input_sets(program: Program, extents: Extents) -> list[tuple[list[Array], list[Expected]]]:
    """Inputs with their references: those that can be checked exactly, or else typical ones."""
    rng, found = Random(0), []
    for style in Style if _takes_any_values(program) else ():
        inputs, expected = draw_inputs(rng, program, extents, style)
        if any(result.radius is not None for result in expected):
            break
        found.append((inputs, expected))
    return found or [min(_typical_sets(program, extents), key=lambda x: unjudged_share(x[1]))]


def typical_inputs(
    types: Sequence[Type], extents: Extents, greatest: int = 1, *, positive: bool = False
) -> list[Array]:
    """Normal floats, any bytes, and wider integers up to `greatest`, since they may be indices."""
    numbers = np.random.default_rng(0)

    def draw(shape: tuple[int, ...], dtype: DType) -> Array:
        if dtype.is_float:
            return numbers.standard_normal(shape, np.float32)
        if greatest <= 1 or dtype is DType.I1:
            return numbers.integers(0, min(greatest, 1), shape, endpoint=True)
        least, most = map(int, dtype.limits) if dtype.bits <= 8 else (1, greatest)
        values = numbers.integers(least, most, shape, endpoint=True)
        return np.where(values == 0, 1, values)  # It may be a divisor.

    drawn = ((draw(type_.sized(extents), type_.dtype), type_.dtype) for type_ in types)
    return [np.asarray(abs(x) if positive else x).astype(dtype.numpy) for x, dtype in drawn]


def _takes_any_values(program: Program) -> bool:
    return bool(program.inputs) and not any(
        (isinstance(step, scalar.Gather) and step.args)
        or (isinstance(step, scalar.Apply) and _CHOOSY.search(step.op))
        for step in program.scalar_steps()
    )


def _typical_sets(
    program: Program, extents: Extents
) -> Iterator[tuple[list[Array], list[Expected]]]:
    """Signed values, and then positive ones if those gave little to judge, as roots do."""
    for positive in False, True:
        inputs, expected = _in_bounds(program, extents, positive=positive)
        yield inputs, expected
        if unjudged_share(expected) <= _UNJUDGED or not inputs:
            return


def _in_bounds(
    program: Program, extents: Extents, *, positive: bool
) -> tuple[list[Array], list[Expected]]:
    def attempt(greatest: int) -> tuple[list[Array], list[Expected]]:
        inputs = typical_inputs(program.input_types, extents, greatest, positive=positive)
        return inputs, evaluate(program, inputs)

    for greatest in _INTEGER_LIMITS[:-1]:
        with suppress(NoReference):
            return attempt(greatest)
    return attempt(_INTEGER_LIMITS[-1])
