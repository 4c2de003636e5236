"""Input values that show a fault, and whose results can be checked exactly."""

from dataclasses import dataclass
from enum import Enum, auto
from math import ceil, isqrt, log2, prod
from random import Random

import numpy as np

from mlirfuzz.oracle.evaluate import Expected, evaluate
from mlirfuzz.program.affine import substitute
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Extents, Program, Structured
from mlirfuzz.program.scalar import Apply


class Style(Enum):
    DENSE = auto()
    """Few zeros, so that every element counts. Integers take their whole range."""
    WIDE = auto()
    """One input fills its mantissa and the rest are tiny, so that lost precision shows."""
    EDGES = auto()
    """As `WIDE` on another input, with integers at the ends of their range."""


@dataclass(frozen=True)
class _Sum:
    """A float sum that an input feeds: the bits that keep it exact, and its number of terms."""

    precision: int
    terms: int


# Bits held back on each try, for graphs in which sums feed sums.
_MARGINS = (0, 2, 6, 10)
# The terms of a sum that are not zero when one operand is wide.
_SPARSE_TERMS = 3


def draw_inputs(
    rng: Random, program: Program, extents: Extents, style: Style
) -> tuple[list[Array], list[Expected]]:
    """Inputs and their reference, which is exact wherever some small inputs make it so."""
    numbers = np.random.default_rng(rng.getrandbits(64))
    types = program.input_types
    sums = _sums_fed(program, extents)
    tensors = [number for number, type_ in enumerate(types) if type_.shape] or [0]
    widest = tensors[(style is Style.EDGES) % len(tensors)]
    tries = []
    for margin in _MARGINS:
        inputs = []
        for number, (type_, place) in enumerate(zip(types, program.inputs, strict=True)):
            shape, dtype = type_.sized(extents), type_.dtype
            if sums[place] is None and not dtype.is_float:
                values = _integers(numbers, shape, dtype, style)
            else:
                fed = sums[place] or _Sum(dtype.precision, 0)
                fed = _Sum(max(fed.precision - margin, 3), fed.terms)
                draw = _dense if style is Style.DENSE else _wide if number == widest else _sparse
                values = draw(numbers, shape, dtype, fed)
            inputs.append(np.asarray(values).astype(dtype.numpy))
        expected = evaluate(program, inputs)
        inexact = sum(np.count_nonzero(x.radius) for x in expected if x.radius is not None)
        tries.append((inexact, inputs, expected))
        if not inexact:
            break
    return min(tries, key=lambda attempt: attempt[0])[1:]


def _sums_fed(program: Program, extents: Extents) -> list[_Sum | None]:
    """For each node, the tightest of the float sums that its value reaches."""
    fed: list[_Sum | None] = [None] * len(program.nodes)
    for place, node in reversed(list(enumerate(program.nodes))):
        if isinstance(node, Structured) and any(node.reductions):
            sizes = node.loop_sizes(program.operand_shapes(node))
            terms = prod(
                substitute(x, extents) for x, r in zip(sizes, node.reductions, strict=True) if r
            )
            for step in node.yields:
                if isinstance(step, Apply) and step.op == "arith.addf":
                    fed[place] = _tightest(fed[place], _Sum(step.dtype.precision, terms))
        for operand in node.operands:
            fed[operand] = _tightest(fed[operand], fed[place])
    return fed


def _tightest(a: _Sum | None, b: _Sum | None) -> _Sum | None:
    return _Sum(min(a.precision, b.precision), max(a.terms, b.terms)) if a and b else a or b


def _integers(
    numbers: np.random.Generator, shape: tuple[int, ...], dtype: DType, style: Style
) -> Array:
    least, greatest = map(int, dtype.limits)
    if style is Style.WIDE:
        least, greatest = max(least, -9), min(greatest, 9)
    values = numbers.integers(least, greatest, shape, endpoint=True)
    if style is Style.EDGES:
        edges = numbers.choice([least, least, least + 1, greatest, greatest, -1], shape)
        return np.where(numbers.random(shape) < 0.7, edges, values)
    return np.asarray(values)


def _signed(
    numbers: np.random.Generator, shape: tuple[int, ...], most: int, density: float
) -> Array:
    """Whole numbers of either sign up to `most`, of which about `density` are not zero."""
    values = numbers.integers(1, most, shape, endpoint=True)
    chance = numbers.random(shape)
    return np.where(chance < density / 2, values, np.where(chance < density, -values, 0))


def _dense(numbers: np.random.Generator, shape: tuple[int, ...], dtype: DType, fed: _Sum) -> Array:
    room = 2**fed.precision // (fed.terms + 1)
    most = min(max(isqrt(room), 2), 2 ** min(dtype.precision, 6) - 1) or 1
    values = _signed(
        numbers, shape, most, min(1.0, (2**fed.precision / (fed.terms + 1) / 5) ** 0.5)
    )
    # Scales that differ between the inputs use up bits: up to three times the greatest exponent.
    reach = min((room // most**2).bit_length() // 4, 3) if dtype.is_float and dtype.bits > 8 else 0
    return np.asarray(values * 2.0 ** numbers.integers(-reach, reach, endpoint=True))


def _wide(numbers: np.random.Generator, shape: tuple[int, ...], dtype: DType, fed: _Sum) -> Array:
    headroom = ceil(log2(min(fed.terms + 1, 4 * _SPARSE_TERMS)))
    return _signed(
        numbers, shape, 2 ** max(1, min(dtype.precision, fed.precision - headroom)) - 1, 1
    )


def _sparse(numbers: np.random.Generator, shape: tuple[int, ...], dtype: DType, fed: _Sum) -> Array:
    return _signed(numbers, shape, 1, min(1.0, _SPARSE_TERMS / max(fed.terms, 1)))
