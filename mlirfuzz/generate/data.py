"""Input values that show a fault, and whose results can be checked exactly."""

from dataclasses import dataclass
from enum import Enum, auto
from math import ceil, inf, isqrt, log2, prod
from random import Random

import numpy as np

from mlirfuzz.oracle.evaluate import Expected, evaluate
from mlirfuzz.program import scalar
from mlirfuzz.program.affine import substitute
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import inline
from mlirfuzz.program.model import Extents, Program, Structured
from mlirfuzz.program.scalar import Apply


class Style(Enum):
    DENSE = auto()
    """Few zeros, so that every element counts. Integers take their whole range."""
    WIDE = auto()
    """One input fills its mantissa and the rest are tiny, so that lost precision shows."""
    EDGES = auto()
    """As `WIDE` on another input, with floats where rounding ties or carries, now and then an
    infinity or a NaN, and integers at the ends of their range."""


@dataclass(frozen=True)
class _Limits:
    """The limits that a value must keep to on its way to the results.

    `precision` and `terms` are those of the tightest float sum that it feeds. `greatest` is the
    range of the narrowest float type that it passes through. A value that is `quantized` is
    scaled for a size that was chosen on `DENSE` inputs.
    """

    precision: float = inf
    terms: int = 0
    greatest: float = inf
    quantized: bool = False

    def __and__(self, other: "_Limits") -> "_Limits":
        return _Limits(
            min(self.precision, other.precision),
            max(self.terms, other.terms),
            min(self.greatest, other.greatest),
            self.quantized or other.quantized,
        )


# Bits held back on each try, for graphs in which one inexact step feeds another.
_MARGINS = (0, 3, 7, 12, 17)
# The terms of a sum that are not zero when one operand is wide. An edge survives only few.
_SPARSE_TERMS = {Style.WIDE: 3.0, Style.EDGES: 2.0}
_NON_FINITE_SHARE = 0.15


def draw_inputs(
    rng: Random, program: Program, extents: Extents, style: Style
) -> tuple[list[Array], list[Expected]]:
    """Inputs and their reference, which is exact wherever some small inputs make it so."""
    numbers = np.random.default_rng(rng.getrandbits(64))
    core = inline(program)
    types, limits = program.input_types, _limits_of_nodes(core, extents)
    tensors = [number for number, type_ in enumerate(types) if type_.shape] or [0]
    widest = tensors[(style is Style.EDGES) % len(tensors)]
    non_finite = style is Style.EDGES and rng.random() < _NON_FINITE_SHARE
    tries = []
    for margin in _MARGINS:
        inputs = []
        for number, (type_, index) in enumerate(zip(types, core.inputs, strict=True)):
            draw = _Draw(numbers, type_.sized(extents), type_.dtype, limits[index], margin)
            array = np.asarray(draw.values(style, widest=number == widest), order="C").astype(
                type_.dtype.numpy
            )
            if (
                non_finite
                and not margin
                and type_.dtype.is_float
                and type_.dtype.bits > 8 < array.size
            ):
                array.flat[rng.randrange(array.size)] = rng.choice([inf, -inf, np.nan])
            inputs.append(array)
        expected = evaluate(program, inputs)
        inexact = sum(np.count_nonzero(x.radius) for x in expected if x.radius is not None)
        tries.append((inexact, inputs, expected))
        if not inexact:
            break
    return min(tries, key=lambda attempt: attempt[0])[1:]


def _limits_of_nodes(program: Program, extents: Extents) -> list[_Limits]:
    limits = [_Limits()] * len(program.nodes)
    for index, node in reversed(list(enumerate(program.nodes))):
        if isinstance(node, Structured):
            limits[index] &= _limits_within(node, program, extents)
        for operand in node.operands:
            limits[operand] &= limits[index]
    return limits


def _limits_within(op: Structured, program: Program, extents: Extents) -> _Limits:
    sizes = zip(op.loop_sizes(program.operand_shapes(op)), op.reductions, strict=True)
    terms = prod(substitute(size, extents) for size, reduces in sizes if reduces)
    limits = _Limits()
    for step in (x for x in scalar.walk(*op.yields) if isinstance(x, Apply)):
        if step.op == "arith.addf" and any(op.reductions):
            limits &= _Limits(step.dtype.precision, terms)
        if step.dtype.is_float:
            limits &= _Limits(greatest=step.dtype.limits[1])
        limits &= _Limits(quantized=step.op.startswith("arith.fpto"))
    return limits


class _Draw:
    """The values of one input."""

    def __init__(
        self,
        numbers: np.random.Generator,
        shape: tuple[int, ...],
        dtype: DType,
        limits: _Limits,
        margin: int,
    ) -> None:
        self.numbers, self.shape, self.dtype, self.limits = numbers, shape, dtype, limits
        self.margin = margin
        # The bits that a sum of it may take.
        self.bits = max(
            int(dtype.precision if limits.precision == inf else limits.precision) - margin, 3
        )

    def values(self, style: Style, *, widest: bool) -> Array:
        if self.limits.quantized:
            style = Style.DENSE
        if not self.dtype.is_float and self.limits.precision == inf:
            return self.integers(style)
        if style is Style.DENSE:
            return self.dense()
        if widest:
            return self.wide(edges=style is Style.EDGES)
        return self.signed(1, _SPARSE_TERMS[style] / max(self.limits.terms, 1))

    def integers(self, style: Style) -> Array:
        least, greatest = map(int, self.dtype.limits)
        if self.limits.greatest < inf:  # It ends up in a float, as a quantized value does.
            most = 2 ** max(2, 7 - self.margin // 2)
            least, greatest = max(least, -most), min(greatest, most - 1)
        if style is Style.WIDE:
            least, greatest = max(least, -9), min(greatest, 9)
        own = np.int64 if self.dtype.bits > 16 else np.int16
        values = self.numbers.integers(least, greatest, self.shape, own, endpoint=True)
        if style is Style.EDGES:
            edges = np.array([least, least, least + 1, greatest, greatest, -1], own)
            picks = self.numbers.integers(0, 9, self.shape, np.int8)
            return np.where(picks < len(edges), edges[picks % len(edges)], values)
        return np.asarray(values)

    def dense(self) -> Array:
        terms = self.limits.terms + 1
        room = 2**self.bits / terms
        # A typical sum is the square root of its length times a typical product.
        in_range = min(self.limits.greatest, 2.0**64) / terms**0.5 / 2
        most = max(2, min(isqrt(int(min(room, in_range))), 2 ** min(self.dtype.precision, 6) - 1))
        values = self.signed(most, (room / 5) ** 0.5)
        if not self.dtype.is_float or self.dtype.bits == 8 or self.limits.quantized:
            return values
        # Scales that differ between the inputs use up bits: up to three times the exponent.
        reach = min(int(min(room, in_range) / most**2).bit_length() // 4, 3)
        return np.multiply(
            values, 2.0 ** self.numbers.integers(-reach, reach + 1), dtype=np.float32
        )

    def wide(self, *, edges: bool) -> Array:
        headroom = ceil(log2(min(self.limits.terms + 1, 12)))
        bits = max(1, min(self.dtype.precision, self.bits - headroom))
        values = self.signed(2**bits - 1, 1)
        if edges and bits > 2:
            # Just under and just over a power of two, by one or three of a smaller power.
            top = self.numbers.integers(2, bits, self.shape, np.int8)
            step = np.ldexp(1.0, (self.numbers.random(self.shape) ** 2 * (top - 1)).astype(np.int8))
            offsets = self.numbers.choice(np.array([-1, -1, 1, 3], np.int8), self.shape)
            values = np.sign(values) * (np.ldexp(1.0, top) + offsets * step)
        if not self.dtype.is_float:
            return values
        # Sums stay within the narrowest type's range, but for a few that overflow to infinity.
        greatest = min(self.limits.greatest, self.dtype.limits[1])
        excess = bits + (1 if edges and greatest > 2**15.9 else headroom + 1) - int(log2(greatest))
        return values * 2.0**-excess if excess > 0 else values

    def signed(self, most: int, density: float) -> Array:
        """Whole numbers of either sign up to `most`, of which about `density` are not zero."""
        own = np.int64 if most >> 31 else np.int32
        values = np.asarray(self.numbers.integers(1, most, self.shape, own, endpoint=True))
        chance = self.numbers.random(self.shape, np.float32)
        values *= (chance < density) * np.where(
            chance < min(density, 1) / 2, np.int8(1), np.int8(-1)
        )
        return values
