"""`iree_linalg_ext`: im2col, the Winograd transforms and the FFT."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlirfuzz.interpret.decompose import decomposed
from mlirfuzz.interpret.dialects.linalg_ext import padded_load
from mlirfuzz.interpret.dialects.tensor import require_inside
from mlirfuzz.interpret.elementwise import compute_all
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule, require_affordable
from mlirfuzz.interpret.structured import grid
from mlirfuzz.interpret.values import (
    Shape,
    Value,
    broadcast,
    integer,
    mixed,
    require_shape,
    reshape,
    shape_of,
)
from mlirfuzz.oracle.bounded import Bounded, exactly, together, where
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.formulas import call
from mlirfuzz.program.scalar import Element, Scalar, arith, cast
from mlirfuzz.program.terms import Term, reduction


def _digits(linear: Array, sizes: Sequence[int]) -> list[Array]:
    """An index as a digit for each size. The first digit has no limit."""
    digits = []
    for size in reversed(sizes[1:]):
        linear, digit = np.divmod(linear, size)
        digits.append(digit)
    return [linear, *reversed(digits)]


def _im2col(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], [init], *groups = op.segments(operands)
    shape, image = shape_of(init), shape_of(source)
    require_affordable(shape)
    order = op.attr("output_perm", range(len(shape)))
    positions = [grid(shape)[order.index(dim)] for dim in range(len(shape))]
    batch_axes, image_axes = op.attr("batch_pos"), op.attr("m_pos")
    inner_axes = [axis for axis in range(len(image)) if axis not in batch_axes]
    # The axes of the source along which the digits of K run, from the most significant.
    k_axes = [inner_axes[n] for n in op.attr("input_k_perm", range(len(inner_axes)))]
    if "static_output_sizes" in op.attributes:
        offsets, sizes = mixed(op.attr("static_offsets"), groups[1]), iter(groups[2])
        bases = [mixed(each, sizes) for each in op.attr("static_output_sizes")]
        each_dim = zip(positions, offsets, bases, strict=True)
        digits = [x for at, offset, basis in each_dim for x in _digits(at + offset, basis)]
        paddings = groups[3:]
    else:
        digits, paddings = _digits_by_strides(op, positions, image, k_axes, groups), []

    outer = dict(zip(batch_axes + image_axes, digits, strict=False))
    inner = dict(zip(k_axes, digits[len(outer) :], strict=True))
    index = outer | inner
    for axis, stride, dilation in zip(
        image_axes, op.attr("strides"), op.attr("dilations"), strict=True
    ):
        index[axis] = outer[axis] * stride + inner[axis] * dilation
    indices = [index[axis] for axis in range(len(image))]
    if not paddings or not paddings[-1]:
        require_inside(indices, image)
        return broadcast(source.map(lambda array: array[tuple(indices)]), shape)

    names = "input_pad_low", "input_pad_high", "output_pad_low", "output_pad_high"
    low, _, before, after = (
        mixed(op.attr(f"static_{x}", ()), y) for x, y in zip(names, paddings, strict=False)
    )
    if low:
        indices = [at - amount for at, amount in zip(indices, low, strict=True)]
    found = broadcast(padded_load(source, indices, paddings[-1][0]), shape)
    for at, first, spare, dim in zip(grid(shape), before, after, shape, strict=False):
        found = where((at >= first) & (at < dim - spare), found, broadcast(paddings[-1][0], shape))
    return found


def _digits_by_strides(
    op: Op, positions: list[Array], image: Shape, k_axes: list[int], groups: list[Sequence[Value]]
) -> list[Array]:
    """In older releases M and K are each one linear index, whose sizes follow from the source."""
    names = "kernel_size", "m_offset", "m_strides", "k_offset", "k_strides"
    kernel, *linear = (mixed(op.attr(f"static_{x}"), y) for x, y in zip(names, groups, strict=True))
    window = dict(zip(op.attr("m_pos"), kernel, strict=True))
    steps = zip(window, op.attr("strides"), op.attr("dilations"), strict=True)
    m_sizes = [(image[x] - (window[x] - 1) * apart - 1) // stride + 1 for x, stride, apart in steps]
    k_sizes = [window.get(axis, image[axis]) for axis in k_axes]
    digits = positions[: len(op.attr("batch_pos"))]
    rest = iter(positions[len(digits) :])
    for offsets, strides, sizes in (*linear[:2], m_sizes), (*linear[2:], k_sizes):
        terms = [(next(rest) + a) * b for a, b in zip(offsets, strides, strict=True)]
        digits += _digits(sum(terms, np.array(0)), sizes)
    return digits


# F(6x6, 3x3), from interpolating at these points and at infinity.
_POINTS = np.array([0, 1, -1, 2, -2, 0.5, -0.5])
_OUTPUT_TILE, _KERNEL, _INPUT_TILE = 6, 3, 8


def _powers(count: int) -> Array:
    return np.vstack([_POINTS[:, None] ** np.arange(count), np.eye(count)[-1]])


def _winograd_matrices() -> tuple[Array, Array, Array]:
    """The matrices M for which the input, filter and output transforms are M x transposed(M)."""
    others = [np.delete(_POINTS, number) for number in range(len(_POINTS))]
    to_input = np.array([[*np.poly(roots)[::-1], 0] for roots in others] + [np.poly(_POINTS)[::-1]])
    scales = [1 / np.prod(point - roots) for point, roots in zip(_POINTS, others, strict=True)]
    to_filter = _powers(_KERNEL) * np.array([*scales, 1])[:, None]
    # IREE's first rows have the opposite sign.
    to_input[0], to_filter[0] = -to_input[0], -to_filter[0]
    return to_input, to_filter, _powers(_OUTPUT_TILE).T


def _transformed(frame: Frame, op: Op, tiles: Bounded, matrix: Array) -> Bounded:
    """The matrix applied along each of the first two axes."""
    if (op.attr("output_tile_size"), op.attr("kernel_size")) != (_OUTPUT_TILE, _KERNEL):
        raise CannotInterpret("its tiles are not those of F(6x6, 3x3)")
    dtype = op.operand_types[1].dtype

    def product(left: Scalar, right: Scalar) -> Scalar:
        return arith("mul", cast(left, dtype), cast(right, dtype))

    def steps(build: Builder, nodes: Sequence[int]) -> list[int]:
        weights, rest = build.constant(matrix, DType.F32), range(tiles.value.ndim - 2)
        pair = [Term(nodes[0], ("y", "x", *rest)), Term(weights, ("w", "x"))]
        pair = [
            reduction(build, pair, ("y", "w", *rest), "add", product),
            Term(weights, ("h", "y")),
        ]
        return [reduction(build, pair, ("h", "w", *rest), "add", product).node]

    return decomposed(frame, steps, [tiles], [op.operand_types[0].dtype])[0]


def _winograd_input(frame: Frame, op: Op, image: Bounded, init: Bounded) -> Bounded:
    """From NHWC or NCHW to 8x8xNxH'xW'xC, or from a lone tile to 8x8."""
    shape = shape_of(init)
    if image.value.ndim == 2:
        indices = list(grid(shape))
    else:
        y, x, batch, row, column, channel = grid(shape)
        indices = [batch, channel]
        first = op.attr("image_dimensions")[0]
        indices[first:first] = [row * _OUTPUT_TILE + y, column * _OUTPUT_TILE + x]
    tiles = padded_load(image, indices, exactly(np.array(0.0)))
    return _transformed(frame, op, broadcast(tiles, shape), _winograd_matrices()[0])


def _winograd_filter(frame: Frame, op: Op, filter_: Bounded, init: Bounded) -> Bounded:
    """From HWCF or FCHW to 8x8xCxF."""
    if filter_.value.ndim == 4 and op.attr("kernel_dimensions")[0]:
        filter_ = filter_.map(lambda array: array.transpose(2, 3, 1, 0))
    result = _transformed(frame, op, filter_, _winograd_matrices()[1])
    require_shape(shape_of(result), shape_of(init))
    return result


def _winograd_output(frame: Frame, op: Op, tiles: Bounded, init: Bounded) -> Bounded:
    """From 8x8xNxH'xW'xC to NHWC or NCHW, or from 8x8 to a lone tile."""
    result = _transformed(frame, op, tiles, _winograd_matrices()[2])
    if tiles.value.ndim > 2:
        channels_last = op.attr("image_dimensions")[0] == 1
        order = (2, 3, 0, 4, 1, 5) if channels_last else (2, 5, 3, 0, 4, 1)
        result = result.map(partial(np.transpose, axes=order))
    return reshape(result, shape_of(init))


def _fft(frame: Frame, op: Op, stage: Value, *operands: Bounded) -> list[Bounded]:
    """One stage of butterflies along the last axis."""
    *twiddles, real, imaginary = operands
    half, shape, dtype = 2 ** (integer(stage) - 1), shape_of(real), op.operand_types[-1].dtype
    blocks = [reshape(x, (*shape[:-1], shape[-1] // half // 2, 2, half)) for x in (real, imaginary)]
    halves = [x.map(partial(np.take, indices=side, axis=-2)) for side in (0, 1) for x in blocks]
    a, b, c, d, *factors = (Element(number, dtype) for number in range(6))
    cosine: Scalar
    sine: Scalar
    if twiddles:
        cosine, sine = factors
    else:
        twiddles = [exactly(np.arange(half, dtype=np.float64))]
        angle = call("arith.mulf", factors[0], -np.pi / half)
        cosine, sine = call("math.cos", angle), call("math.sin", angle)
    turned = (
        arith("sub", arith("mul", cosine, c), arith("mul", sine, d)),
        arith("add", arith("mul", cosine, d), arith("mul", sine, c)),
    )
    formulas = tuple(
        arith(x, *pair) for pair in zip((a, b), turned, strict=True) for x in ("add", "sub")
    )
    results = compute_all(frame, formulas, [*halves, *twiddles])
    return [
        together(lambda *pair: np.stack(pair, -2).reshape(shape), *results[first : first + 2])
        for first in (0, 2)
    ]


RULES: dict[str, Rule] = {
    "iree_linalg_ext.fft": _fft,
    "iree_linalg_ext.im2col": _im2col,
    "iree_linalg_ext.winograd.filter_transform": _winograd_filter,
    "iree_linalg_ext.winograd.input_transform": _winograd_input,
    "iree_linalg_ext.winograd.output_transform": _winograd_output,
}
