"""The ops that frameworks put after a conv or matmul. Each is a `Consumer`."""

from dataclasses import replace

from mlirfuzz.generate import layout, quantized, sizes
from mlirfuzz.generate.anchors import vector
from mlirfuzz.generate.sketch import Consumer, Sketch
from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, loop
from mlirfuzz.program.build import identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import (
    Apply,
    Element,
    Literal,
    LoopIndex,
    Scalar,
    arith,
    cast,
    compare,
    select,
)
from mlirfuzz.program.terms import neutral


def bias(sketch: Sketch, value: int) -> int | None:
    type_ = sketch.type(value)
    if not type_.shape:
        return None
    last = len(type_.shape) - 1
    axis = last if sketch.chance(0.5) else sketch.rng.randint(0, last)
    operands = value, (vector(sketch, type_.shape[axis], type_.dtype), [axis])
    return sketch.elementwise(type_.shape, operands, lambda x, y: arith("add", x, y))


def residual(sketch: Sketch, value: int) -> int | None:
    """Add another tensor: an earlier value if one fits, which is then used twice."""
    type_, stem = sketch.type(value), sketch.rng.choice(["add", "add", "sub", "max"])
    earlier = [
        index
        for index, node in enumerate(sketch.nodes[:value])
        if node.type == type_
        and not isinstance(node, model.Empty)
        and getattr(node, "name", "") != "fill"
    ]
    other = sketch.rng.choice(earlier) if earlier else sketch.operand(type_.shape, type_.dtype)
    return sketch.elementwise(type_.shape, [value, other], lambda x, y: arith(stem, x, y))


def activation(sketch: Sketch, value: int) -> int | None:
    type_ = sketch.type(value)
    dtype, zero = type_.dtype, Literal(0, type_.dtype)

    def leaky(x: Scalar) -> Scalar:
        above = compare("ugt" if dtype.is_float else "sgt", x, zero)
        below = arith("mul", x, Literal(0.25 if dtype.is_float else 3, dtype))
        return select(above, x, below)

    def relu(x: Scalar) -> Scalar:
        return arith("max", x, zero)

    def absolute(x: Scalar) -> Scalar:
        return Apply("math.absf" if dtype.is_float else "math.absi", (x,), dtype)

    return sketch.elementwise(
        type_.shape, [value], sketch.rng.choice([relu, leaky, leaky, absolute])
    )


def use_index(sketch: Sketch, value: int) -> int | None:
    """Mask elements by where they are, or add their position to them."""
    type_, rng = sketch.type(value), sketch.rng
    if not (axes := [x for x, dim in enumerate(type_.shape) if dim != 1]):
        return None
    first = LoopIndex(axis := rng.choice(axes))
    others: list[Scalar] = [LoopIndex(x) for x in axes if x != axis]
    limit = Literal(max(sketch.sizes(type_.shape[axis])) * 3 // 4, DType.INDEX)
    keep = compare(rng.choice(["ule", "sle", "ult", "ne"]), first, rng.choice([*others, limit]))

    def mask(x: Scalar) -> Scalar:
        return select(keep, x, Literal(-7, type_.dtype))

    def ramp(x: Scalar) -> Scalar:
        return arith("add", x, cast(first, type_.dtype))

    return sketch.elementwise(type_.shape, [value], rng.choice([mask, mask, ramp]))


def convert(sketch: Sketch, value: int) -> int | None:
    """Truncate, or less often extend."""
    type_ = sketch.type(value)
    weights = {
        x: 0.2 if x.is_float and x.bits == 8 else 2 if x.bits < type_.dtype.bits else 0.5
        for x in sketch.options.dtypes
        if x.is_float == type_.dtype.is_float and x.bits not in (4, type_.dtype.bits)
    }
    if not weights:
        return None
    to = sizes.weighted(sketch.rng, weights)
    return sketch.elementwise(type_.shape, [value], lambda x: cast(x, to))


def dequantize(sketch: Sketch, value: int) -> int | None:
    possible = sketch.type(value).dtype is DType.I32 and DType.F32 in sketch.options.dtypes
    return quantized.dequantize(sketch, value, DType.F32) if possible else None


def requantize(sketch: Sketch, value: int) -> int | None:
    possible = sketch.type(value).dtype.bits == 32 and {DType.I8, DType.F32} <= {
        *sketch.options.dtypes
    }
    return quantized.quantize(sketch, value) if possible and sketch.is_exact(value) else None


def reduce(sketch: Sketch, value: int) -> int | None:
    """Sum or take the greatest along some axes, and perhaps subtract that, as softmax does."""
    type_, rng = sketch.type(value), sketch.rng
    axes, dtype = range(len(type_.shape)), type_.dtype
    if not axes:
        return None
    gone = {axes[-1] if sketch.chance(0.5) else rng.choice(axes) for _ in range(rng.randint(1, 2))}
    kept = [axis for axis in axes if axis not in gone]
    stem = "add" if _has_bits_to_spare(dtype) and sketch.chance(0.7) else "max"
    start = sketch.fill([type_.shape[axis] for axis in kept], neutral(stem, dtype), dtype)
    maps = identity_map(len(axes)), tuple(map(loop, kept))
    body = arith(stem, Element(0, dtype), Element(1, dtype))
    reduced = sketch.structured("generic", [value, start], maps, [x in gone for x in axes], body)
    if sketch.chance(0.6):
        return reduced
    return sketch.elementwise(
        type_.shape, [value, (reduced, kept)], lambda x, y: arith("sub", x, y)
    )


def contract(sketch: Sketch, value: int) -> int | None:
    """Multiply by a second matrix, as the next layer does."""
    type_, columns = sketch.type(value), sizes.spatial(sketch.rng)
    rank, dtype = len(type_.shape), type_.dtype
    if (
        not rank
        or not _has_bits_to_spare(dtype)
        or sketch.elements(type_.shape) * columns > sizes.MAX_ITERATIONS
    ):
        return None
    op = NAMED_OPS[{1: "vecmat", 2: "matmul"}.get(rank, "batch_matmul")]
    if rank > 3 or not sketch.options.has(op.name):
        rows = "uvabcijm"[: rank - 1]
        op = replace(op, name="generic", operands=f"{rows}k,kn->{rows}n")
    if not sketch.options.has(op.name) or len(op.terms[0]) != rank:
        return None
    dims: dict[str, Expr] = dict(zip(op.terms[0], type_.shape, strict=True)) | {"n": columns}
    weights, result = ([dims[letter] for letter in term] for term in op.terms[1:])
    operands = value, sketch.operand(weights, dtype), sketch.fill(result, 0, dtype)
    return sketch.named(op, operands, op.maps())


def transpose(sketch: Sketch, value: int) -> int | None:
    """Permute the dims, alone or in the maps of an op that also computes."""
    shape = sketch.type(value).shape
    if len(shape) < 2:
        return None
    axes = layout.permutation(sketch.rng, len(shape))
    moved = tuple(shape[axes.index(axis)] for axis in range(len(shape)))
    if sketch.chance(0.7):
        return layout.copied(sketch, "transpose", value, axes, moved)
    return sketch.elementwise(
        moved, [(value, axes)], lambda x: arith("add", x, Literal(1, x.dtype))
    )


def broadcast(sketch: Sketch, value: int) -> int | None:
    shape = sketch.type(value).shape
    added = 0 if sketch.chance(0.5) else sketch.rng.randint(0, len(shape))
    wider = (*shape[:added], sketch.rng.randint(1, 4), *shape[added:])
    axes = [axis for axis in range(len(wider)) if axis != added]
    return layout.copied(sketch, "broadcast", value, axes, wider)


def pad(sketch: Sketch, value: int) -> int | None:
    type_, rng = sketch.type(value), sketch.rng
    low, high = ([rng.choice([0, 0, 1, 2]) for _ in type_.shape] for _ in range(2))
    if not any(low + high):
        return None
    return sketch.pad(value, low, high, sketch.scalar(rng.choice([0, 0, 1]), type_.dtype))


def slice_(sketch: Sketch, value: int) -> int | None:
    type_, rng = sketch.type(value), sketch.rng
    if not (axes := layout.static_axes(type_.shape, least=2)):
        return None
    axis, stride = rng.choice(list(axes)), rng.choice([1, 1, 2])
    offset = rng.randint(0, min(3, axes[axis] - 1))
    count = max(1, (axes[axis] - offset - 1) // stride + rng.randint(0, 1))
    kept = () if sketch.chance(0.2) else (count,)
    part = Type(layout.with_dim(type_.shape, axis, *kept), type_.dtype)
    dropped = () if kept else layout.dropping(part.shape, axis)
    offsets = tuple(offset * (x == axis) for x in range(len(type_.shape)))
    strides = tuple(stride if x == axis else 1 for x in range(len(type_.shape)))
    return sketch.add(model.Slice(part, (value,), offsets, strides, dropped))


def insert(sketch: Sketch, value: int) -> int | None:
    """Write into part of a larger tensor, as a cache is updated."""
    type_ = sketch.type(value)
    whole, placing = layout.surrounding(sketch.rng, type_.shape)
    into = (
        sketch.input(whole, type_.dtype)
        if sketch.chance(0.6)
        else sketch.fill(whole, 0, type_.dtype)
    )
    return sketch.add(model.Insert(sketch.type(into), (value, into), *placing))


def concat(sketch: Sketch, value: int) -> int | None:
    type_ = sketch.type(value)
    if not type_.shape:
        return None
    axis, extra = sketch.rng.randrange(len(type_.shape)), sizes.small(sketch.rng)
    other = sketch.operand(layout.with_dim(type_.shape, axis, extra), type_.dtype)
    joined = Type(layout.with_dim(type_.shape, axis, type_.shape[axis] + extra), type_.dtype)
    return sketch.add(model.Concat(joined, tuple(sketch.rng.sample([value, other], 2)), axis))


def reshape(sketch: Sketch, value: int) -> int | None:
    other = layout.split_or_merged(sketch.rng, sketch.type(value).shape)
    return other and sketch.reshape(value, *other)


def pack(sketch: Sketch, value: int) -> int | None:
    type_ = sketch.type(value)
    if not type_.shape:
        return None
    packed, axes, order = layout.tiling(sketch.rng, type_.shape)
    tiles = zip(axes, packed[len(order) :], strict=True)
    whole = all(type_.shape[axis] % tile == 0 for axis, tile in tiles)
    padding = () if whole else (sketch.scalar(sketch.rng.choice([0, 0, 1]), type_.dtype),)
    return sketch.add(model.Pack(Type(packed, type_.dtype), (value, *padding), axes, order))


def gather(sketch: Sketch, value: int) -> int | None:
    if not (axes := layout.static_axes(sketch.type(value).shape, least=2)):
        return None
    axis = sketch.rng.choice(list(axes))
    return layout.gathered(sketch, value, axis, axes[axis] + sketch.rng.randint(0, 3))


CONSUMERS: dict[Consumer, float] = {
    bias: 3,
    residual: 2,
    activation: 2,
    use_index: 3,
    convert: 4,
    dequantize: 1,
    requantize: 1,
    reduce: 2,
    contract: 2,
    transpose: 3,
    broadcast: 2,
    pad: 0.7,
    slice_: 1.2,
    insert: 1,
    concat: 0.7,
    reshape: 1.5,
    pack: 1,
    gather: 0.5,
}


def _has_bits_to_spare(dtype: DType) -> bool:
    """Whether a second sum can still be exact on values that tell elements apart."""
    return not dtype.is_float or dtype.bits >= 32
