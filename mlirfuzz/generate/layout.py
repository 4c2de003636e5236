"""Ops that move elements without changing them, shared by producers and consumers."""

from collections.abc import Sequence
from math import prod
from random import Random

from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.program.affine import Expr, ceildiv, loop
from mlirfuzz.program.build import identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Shape
from mlirfuzz.program.scalar import Apply, Element, Gather, Literal, LoopIndex, Scalar, cast

# The offsets, strides and dropped axes of a `Strided` op.
_Placing = tuple[Shape, tuple[int, ...], tuple[int, ...]]


def permutation(rng: Random, rank: int) -> list[int]:
    """Mostly a rotation of three or more axes: a swap is its own inverse, and hides a mix-up."""
    order = list(range(rank))
    count = rng.randint(3, rank) if rank > 2 and rng.random() < 0.75 else 2
    moved = rng.sample(order, count)
    for axis, source in zip(moved, moved[1:] + moved[:1], strict=True):
        order[axis] = source
    return order


def static_axes(shape: Shape, least: int = 1) -> dict[int, int]:
    return {axis: dim for axis, dim in enumerate(shape) if isinstance(dim, int) and dim >= least}


def with_dim(shape: Shape, axis: int, *dims: Expr) -> Shape:
    return (*shape[:axis], *dims, *shape[axis + 1 :])


def copied(sketch: Sketch, name: str, source: int, axes: Sequence[int], shape: Shape) -> int:
    """A transpose or broadcast, in which the source's own axes run along `axes` of the result."""
    dtype = sketch.type(source).dtype
    operands, maps = (
        (source, sketch.empty(shape, dtype)),
        (tuple(map(loop, axes)), identity_map(len(shape))),
    )
    spelling = name if sketch.chance(0.7) else "generic"
    return sketch.structured(spelling, operands, maps, [False] * len(shape), Element(0, dtype))


def split_or_merged(rng: Random, shape: Shape) -> tuple[Shape, int] | None:
    """Another shape of the same elements, and the axis at which it differs."""
    if len(shape) > 1 and rng.random() < 0.5:
        axis = rng.randrange(len(shape) - 1)
        return (*shape[:axis], prod(shape[axis : axis + 2]), *shape[axis + 2 :]), axis
    if not shape:
        return None
    dim = shape[axis := rng.randrange(len(shape))]
    proper = [x for x in range(2, dim) if dim % x == 0] if isinstance(dim, int) else []
    factor = rng.choice(proper) if proper and rng.random() < 0.8 else 1
    return with_dim(shape, axis, *rng.sample([dim // factor, factor], 2)), axis


def dropping(part: Shape, axis: int) -> tuple[int]:
    """IR cannot say which of adjacent unit dims a part lacks. It reads back as the last."""
    return dropping(part, axis + 1) if part[axis : axis + 1] == (1,) else (axis,)


def surrounding(rng: Random, part: Shape) -> tuple[Shape, _Placing]:
    """The shape of a tensor that has a strided part of this shape, and where that part lies."""
    dropped = dropping(part, rng.randint(0, len(part))) if not part or rng.random() < 0.25 else ()
    sizes = list(part)
    for axis in dropped:
        sizes.insert(axis, 1)
    whole, offsets, strides = list(sizes), [0] * len(sizes), [1] * len(sizes)
    for axis in {*dropped, *rng.sample(range(len(sizes)), min(len(sizes), rng.randint(1, 2)))}:
        offsets[axis] = rng.choice([0, 1, 1, 2, 3])
        strides[axis] = 1 if axis in dropped else rng.choice([1, 1, 1, 2, 3])
        whole[axis] = offsets[axis] + (sizes[axis] - 1) * strides[axis] + rng.randint(1, 3)
    return tuple(whole), (tuple(offsets), tuple(strides), dropped)


def tiling(rng: Random, plain: Shape) -> tuple[Shape, tuple[int, ...], tuple[int, ...]]:
    """A packed shape for `plain`, with its tiled axes and the order of its outer ones."""
    axes = range(len(plain))
    tiles = {
        x: rng.choice([1, 2, 4, 4, 8, 8, 16])
        for x in rng.sample(axes, min(len(axes), rng.randint(1, 2)))
    }
    order = permutation(rng, len(axes)) if len(axes) > 1 and rng.random() < 0.4 else axes
    outer = (ceildiv(plain[axis], tiles.get(axis, 1)) for axis in order)
    return (*outer, *tiles.values()), tuple(tiles), tuple(order)


def gathered(sketch: Sketch, table: int, axis: int, count: Expr) -> int:
    """`count` slices of the table along a static axis, chosen by an argument."""
    type_ = sketch.type(table)
    rows = Literal(sketch.sizes(type_.shape[axis])[0], DType.I32)

    def body(choice: Scalar) -> Scalar:
        row = cast(Apply("arith.remui", (choice, rows), DType.I32), DType.INDEX)
        indices = (row if x == axis else LoopIndex(x) for x in range(len(type_.shape)))
        return Gather(2, tuple(indices), type_.dtype)

    choices = sketch.input([count], DType.I32), [axis]
    return sketch.elementwise(with_dim(type_.shape, axis, count), [choices], body, [table])
