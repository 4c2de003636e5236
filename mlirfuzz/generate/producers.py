"""The ops that frameworks put before a conv or matmul. Each is a `Producer`."""

from collections.abc import Sequence

import numpy as np

from mlirfuzz.generate import layout, quantized
from mlirfuzz.generate.options import STORAGE_TYPES
from mlirfuzz.generate.sizes import MAX_ELEMENTS
from mlirfuzz.generate.sketch import Producer, Sketch
from mlirfuzz.program import model
from mlirfuzz.program.composites.state import GlobalWeights
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Shape, Type
from mlirfuzz.program.scalar import arith, cast

# Larger constants make a finding's IR unreadable.
_CONSTANT_ELEMENTS = 2048


def extend(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    narrower = [
        x for x in sketch.options.dtypes if x.is_float == dtype.is_float and x.bits < dtype.bits
    ]
    source = _stored(sketch, shape, narrower)
    unsigned = sketch.chance(0.3)
    return (
        None
        if source is None
        else sketch.elementwise(shape, [source], lambda x: cast(x, dtype, unsigned=unsigned))
    )


def truncate(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    wider = DType.F32 if dtype.is_float else DType.I32
    if dtype.bits >= wider.bits or wider not in sketch.options.dtypes:
        return None
    return sketch.elementwise(shape, [sketch.operand(shape, wider)], lambda x: cast(x, dtype))


def dequantize(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    choices = [x for x in sketch.options.dtypes if x in (DType.I4, DType.I8) and dtype.is_float]
    source = _stored(sketch, shape, choices)
    return None if source is None else quantized.dequantize(sketch, source, dtype)


def quantize(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if dtype is not DType.I8 or DType.F32 not in sketch.options.dtypes:
        return None
    return quantized.quantize(sketch, sketch.input(shape, DType.F32))


def add(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    """The sum or difference of two tensors, of which one may be read transposed."""
    rank, stem = len(shape), sketch.rng.choice(["add", "sub"])
    axes = layout.permutation(sketch.rng, rank) if rank > 1 and sketch.chance(0.4) else range(rank)
    other = sketch.input([shape[axis] for axis in axes], dtype), axes
    operands = sketch.operand(shape, dtype), other
    return sketch.elementwise(shape, operands, lambda x, y: arith(stem, x, y))


def constant(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    sizes = list(layout.static_axes(shape).values())
    if len(sizes) < len(shape) or sketch.elements(shape) > _CONSTANT_ELEMENTS:
        return None
    numbers = np.random.default_rng(sketch.rng.getrandbits(64))
    most = 2 if dtype.is_float else 100
    values = numbers.integers(1, most, sizes, endpoint=True) * numbers.choice([-1, 1], sizes)
    return sketch.constant(values, dtype)


def global_weights(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    selected = sketch.options.has(GlobalWeights.name)
    return GlobalWeights.draw_tensor(sketch, shape, dtype) if selected else None


def reuse(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    """An argument that is already in use, as it is or transposed, as in a Gram matrix."""
    for index, node in enumerate(sketch.nodes):
        if isinstance(node, model.Input) and node.type.dtype is dtype and shape:
            if node.type.shape == shape:
                return index
            if node.type.shape == shape[::-1]:
                return layout.copied(sketch, "transpose", index, range(len(shape))[::-1], shape)
    return None


def transpose(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if len(shape) < 2:
        return None
    axes = layout.permutation(sketch.rng, len(shape))
    source = sketch.operand([shape[axis] for axis in axes], dtype)
    return layout.copied(sketch, "transpose", source, axes, shape)


def broadcast(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if len(shape) < 2:
        return None
    added = 0 if sketch.chance(0.5) else sketch.rng.randrange(len(shape))
    axes = [axis for axis in range(len(shape)) if axis != added]
    source = sketch.operand([shape[axis] for axis in axes], dtype)
    return layout.copied(sketch, "broadcast", source, axes, shape)


def slice_(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    whole, placing = layout.surrounding(sketch.rng, shape)
    if sketch.elements(whole) > 4 * MAX_ELEMENTS:
        return None
    return sketch.add(model.Slice(Type(shape, dtype), (sketch.operand(whole, dtype),), *placing))


def pad(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if not (axes := layout.static_axes(shape, least=4)):
        return None
    axis = sketch.rng.choice(list(axes))
    before, after = sketch.rng.choice([(0, 1), (1, 0), (1, 1), (0, 2)])
    source = sketch.operand(layout.with_dim(shape, axis, axes[axis] - before - after), dtype)
    low, high = ([x * (n == axis) for n in range(len(shape))] for x in (before, after))
    return sketch.pad(source, low, high, sketch.scalar(sketch.rng.choice([0, 0, 1]), dtype))


def concat(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if not (axes := layout.static_axes(shape, least=2)):
        return None
    axis = sketch.rng.choice(list(axes))
    cut = sketch.rng.randrange(1, axes[axis])
    parts = (
        sketch.operand(layout.with_dim(shape, axis, x), dtype) for x in (cut, axes[axis] - cut)
    )
    return sketch.add(model.Concat(Type(shape, dtype), tuple(parts), axis))


def reshape(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if not (other := layout.split_or_merged(sketch.rng, shape)):
        return None
    return sketch.reshape(sketch.operand(other[0], dtype), shape, other[1])


def unpack(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    if not shape:
        return None
    packed, *tiles = layout.tiling(sketch.rng, shape)
    if sketch.elements(packed) > 4 * MAX_ELEMENTS:
        return None
    return sketch.add(model.Unpack(Type(shape, dtype), (sketch.operand(packed, dtype),), *tiles))


def gather(sketch: Sketch, shape: Shape, dtype: DType) -> int | None:
    """Rows looked up in a table, as an embedding is."""
    if not shape:
        return None
    axis = 0 if sketch.chance(0.5) else sketch.rng.randrange(len(shape))
    rows = sketch.rng.randint(2, max(sketch.sizes(shape[axis])) + 1)
    table = sketch.operand(layout.with_dim(shape, axis, rows), dtype)
    return layout.gathered(sketch, table, axis, shape[axis])


PRODUCERS: dict[Producer, float] = {
    extend: 3,
    truncate: 1,
    dequantize: 2,
    quantize: 0.5,
    add: 1.5,
    constant: 2,
    global_weights: 0.8,
    reuse: 1,
    transpose: 3,
    broadcast: 1.5,
    slice_: 1.5,
    pad: 0.7,
    concat: 0.7,
    reshape: 1.5,
    unpack: 0.7,
    gather: 0.7,
}


def _stored(sketch: Sketch, shape: Shape, choices: Sequence[DType]) -> int | None:
    """A tensor in one of these types. IREE packs i4 by pairs, and needs rows of whole bytes."""
    whole_bytes = bool(shape) and isinstance(shape[-1], int) and shape[-1] % 2 == 0
    if not (choices := [x for x in choices if x is not DType.I4 or whole_bytes]):
        return None
    weights = [0.3 if x.is_float and x.bits == 8 else 1 for x in choices]
    [dtype] = sketch.rng.choices(choices, weights)
    return (sketch.input if dtype in STORAGE_TYPES else sketch.operand)(shape, dtype)
