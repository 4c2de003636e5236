"""Ops that move elements without changing them, on plain arrays.

`bounded.together` applies any of them to values with bounds.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mlirfuzz.program.dtypes import Array

Ints: TypeAlias = Sequence[int]


def pad(source: Array, value: ArrayLike, low: Ints, high: Ints) -> Array:
    shape = [sum(parts) for parts in zip(low, source.shape, high, strict=True)]
    padded = np.full(shape, value, source.dtype)
    padded[_part(low, source.shape, [1] * source.ndim)] = source
    return padded


def extract_slice(source: Array, offsets: Ints, sizes: Ints, strides: Ints) -> Array:
    """The result keeps its axes of size 1."""
    return source[_part(offsets, sizes, strides)]


def insert_slice(source: Array, into: Array, offsets: Ints, sizes: Ints, strides: Ints) -> Array:
    """The source may lack axes of size 1."""
    result = np.array(into)
    result[_part(offsets, sizes, strides)] = source.reshape(sizes)
    return result


def pack(
    source: Array, value: ArrayLike, shape: Ints, tiled_axes: Ints, outer_order: Ints
) -> Array:
    """To the packed `shape`, with partial tiles filled up with `value`."""
    whole = _whole_tiles(shape, tiled_axes, outer_order)
    extra = [size - have for size, have in zip(whole, source.shape, strict=True)]
    padded = pad(source, value, [0] * source.ndim, extra)
    order = _tile_order(tiled_axes, outer_order)
    return padded.reshape([shape[axis] for axis in order]).transpose(np.argsort(order))


def unpack(source: Array, shape: Ints, tiled_axes: Ints, outer_order: Ints) -> Array:
    """To the plain `shape`."""
    ordered = source.transpose(_tile_order(tiled_axes, outer_order))
    padded = ordered.reshape(_whole_tiles(source.shape, tiled_axes, outer_order))
    return padded[tuple(map(slice, shape))]


def _part(offsets: Ints, sizes: Ints, strides: Ints) -> tuple[slice, ...]:
    bounds = zip(offsets, sizes, strides, strict=True)
    return tuple(slice(start, start + size * step, step) for start, size, step in bounds)


def _tile_order(tiled_axes: Ints, outer_order: Ints) -> list[int]:
    """The packed axes, ordered so that each axis of tiles is followed by the axis within a tile."""
    order = []
    for axis in range(rank := len(outer_order)):
        order.append(outer_order.index(axis))
        if axis in tiled_axes:
            order.append(rank + tiled_axes.index(axis))
    return order


def _whole_tiles(packed: Ints, tiled_axes: Ints, outer_order: Ints) -> list[int]:
    """The plain shape, rounded up to whole tiles."""
    rank = len(outer_order)
    tiles = dict(zip(tiled_axes, packed[rank:], strict=True))
    return [packed[outer_order.index(axis)] * tiles.get(axis, 1) for axis in range(rank)]
