"""Input values that show a fault, and whose results can be checked exactly."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from math import ceil, inf, isqrt, log2, prod
from random import Random

import numpy as np

from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.expected import Expected, is_conclusive, judged_share
from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import substitute
from mlirfuzz.program.composite import Between, Indices, Role
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import inline
from mlirfuzz.program.model import Extents, Program, Structured
from mlirfuzz.program.roles import input_roles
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
    scaled for a size that was chosen on `DENSE` inputs. `products` counts the terms of the
    longest contraction that it feeds. A value that is `ordered` is searched or sorted, which leaves
    the place of a NaN open.
    """

    precision: float = inf
    terms: int = 0
    greatest: float = inf
    quantized: bool = False
    products: int = 0
    ordered: bool = False

    def __and__(self, other: "_Limits") -> "_Limits":
        return _Limits(
            min(self.precision, other.precision),
            max(self.terms, other.terms),
            min(self.greatest, other.greatest),
            self.quantized or other.quantized,
            max(self.products, other.products),
            self.ordered or other.ordered,
        )


# Bits held back on each try, for graphs in which one inexact step feeds another.
_MARGINS = (0, 3, 7, 12, 17)
# The terms of a sum that are not zero when one operand is wide. An edge survives only few.
_SPARSE_TERMS = {Style.WIDE: 3.0, Style.EDGES: 2.0}
_NON_FINITE_SHARE = 0.15
_APPROXIMATE = re.compile(
    r"arith\.divf|math\.(?!abs|round|floor|ceil|trunc|fma|copysign|ct|ipow).*"
)


def is_approximate(program: Program) -> bool:
    """Whether it uses a function that no inputs make exact, such as `exp` or a division."""
    steps = program.scalar_steps()
    return any(isinstance(step, Apply) and _APPROXIMATE.fullmatch(step.op) for step in steps)


def draw_inputs(
    rng: Random, program: Program, extents: Extents, style: Style
) -> tuple[list[Array], list[Expected]]:
    """Inputs and their reference, which is exact wherever some small inputs make it so."""
    numbers = np.random.default_rng(rng.getrandbits(64))
    core, types, roles = inline(program), program.input_types, input_roles(program)
    limits = _limits_of_nodes(core, extents)
    tensors = [n for n, type_ in enumerate(types) if type_.shape and n not in roles] or [0]
    widest = tensors[(style is Style.EDGES) % len(tensors)]
    non_finite = style is Style.EDGES and rng.random() < _NON_FINITE_SHARE
    approximate = is_approximate(core)

    def array_of(number: int, index: int, margin: int) -> Array:
        shape, dtype = types[number].sized(extents), types[number].dtype
        draw = _Draw(numbers, shape, dtype, limits[index], margin)
        if number in roles:
            values = draw.in_role(roles[number], extents)
        elif approximate:
            values = draw.moderate(style)
        else:
            values = draw.values(style, widest=number == widest)
        array = np.asarray(values, order="C").astype(dtype.numpy)
        may_be_non_finite = not (margin or approximate or limits[index].ordered)
        if non_finite and may_be_non_finite and dtype.is_float and dtype.bits > 8 < array.size:
            array.flat[rng.randrange(array.size)] = rng.choice([inf, -inf, np.nan])
        return array

    tries: list[tuple[float, list[Array], list[Expected]]] = []
    for margin in _MARGINS[:2] if approximate else _MARGINS:
        inputs = [array_of(number, index, margin) for number, index in enumerate(core.inputs)]
        expected = evaluate(program, inputs)
        if approximate:
            shortfall = 0 if is_conclusive(expected) else 2 - judged_share(expected)
        else:
            shortfall = sum(
                int(np.count_nonzero(x.radius)) for x in expected if x.radius is not None
            )
        tries.append((shortfall, inputs, expected))
        if not shortfall:
            break
    return min(tries, key=lambda attempt: attempt[0])[1:]


def _limits_of_nodes(program: Program, extents: Extents) -> list[_Limits]:
    limits = [_Limits()] * len(program.nodes)
    for index, node in reversed(list(enumerate(program.nodes))):
        if isinstance(node, Structured):
            limits[index] &= _limits_within(node, program, extents)
        elif isinstance(node, model.Sort | model.TopK):
            limits[index] &= _Limits(ordered=True)
        elif isinstance(node, model.Scan | model.Scatter) and node.type.dtype.is_float:
            shapes = [program.nodes[operand].type.sized(extents) for operand in node.operands]
            terms = shapes[0][node.axis] if isinstance(node, model.Scan) else prod(shapes[1])
            limits[index] &= _Limits(node.type.dtype.precision, terms, node.type.dtype.limits[1])
        for operand in node.operands:
            limits[operand] &= limits[index]
    return limits


def _limits_within(op: Structured, program: Program, extents: Extents) -> _Limits:
    sizes = zip(op.loop_sizes(program.operand_shapes(op)), op.reductions, strict=True)
    terms = prod(substitute(size, extents) for size, reduces in sizes if reduces)
    limits = _Limits()
    for step in (x for x in scalar.walk(*op.yields) if isinstance(x, Apply)):
        if step.op == "arith.addf" and any(op.reductions):
            limits &= _Limits(
                step.dtype.precision, terms, products=terms if op.input_count > 1 else 0
            )
        limits &= _Limits(ordered=step.op == "arith.cmpf" and any(op.reductions))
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

    def moderate(self, style: Style) -> Array:
        """Values near 1, on which functions such as `tanh` neither saturate nor overflow.

        `WIDE` fills the mantissa, and `EDGES` is large, so that a softmax must subtract its peak.
        With a margin they are plain and positive, so that sums do not cancel.
        """
        if not self.dtype.is_float:
            least, greatest = map(int, self.dtype.limits)
            return self.numbers.integers(
                max(least, -7), min(greatest, 7), self.shape, endpoint=True
            )
        size = 2.0 ** -(max(self.limits.products.bit_length() - 3, 0) // 4)
        if self.margin:
            return self.numbers.integers(1, 9, self.shape) / 8 * size
        if style is Style.WIDE:
            return self.numbers.standard_normal(self.shape) * size
        is_large = style is Style.EDGES and self.limits.greatest > 2**16 and self.dtype.bits > 16
        return self.signed(15, 1) / 8 * size * (self.numbers.choice([2, 8, 64]) if is_large else 1)

    def in_role(self, role: Role, extents: Extents) -> Array:
        if isinstance(role, Between):
            return self.numbers.integers(role.least, role.greatest, self.shape, endpoint=True)
        if isinstance(role, Indices):
            bound = min(substitute(role.bound, extents), int(self.dtype.limits[1]))
            if role.unique:
                return np.resize(self.numbers.permutation(bound), self.shape)
            # Half of the time a few positions come again and again.
            choices = self.numbers.integers(0, bound, self.numbers.choice([3, 4096]))
            return np.asarray(self.numbers.choice([0, bound - 1, *choices], self.shape))
        rows, length = prod(self.shape[:-1]), prod(self.shape[-1:])
        # Padding hides a row's first or last keys, and so whole tiles of scores.
        cut = self.numbers.integers(0, length, (rows, 1))
        patterns = [
            self.numbers.random((rows, length)) < 0.6,
            np.arange(length) < cut,
            np.arange(length) > cut,
        ]
        visible = patterns[self.numbers.integers(len(patterns))] | (np.arange(length) == cut)
        if role.empty_rows and rows > 1 and not self.margin:
            visible[self.numbers.integers(0, rows, rows // 8 + 1)] = False
        visible = visible.reshape(self.shape)
        return np.where(visible, self.signed(8, 0.5) / 4, -inf) if self.dtype.is_float else visible

    def integers(self, style: Style) -> Array:
        least, greatest = map(int, self.dtype.limits)
        if self.limits.greatest < inf:  # It ends up in a float, as a quantized value does.
            most = 2 ** max(2, 7 - self.margin // 2)
            least, greatest = max(least, -most), min(greatest, most - 1)
        if self.limits.ordered and self.dtype.bits > 1:  # A search starts from one of the limits.
            least, greatest = least + 1, greatest - 1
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
