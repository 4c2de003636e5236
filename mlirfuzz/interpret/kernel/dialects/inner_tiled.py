"""`inner_tiled`: loops around a matrix intrinsic, on whole tiles or on each lane's fragments."""

import re
from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.amdgpu.matrix_layouts import Layout
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.dialects.matrix import (
    layout_for,
    multiplied,
    multiply_fragments,
    plus,
    rounded_to,
)
from mlirfuzz.interpret.kernel.dialects.reductions import loops_of
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    reshaped,
    shape_of,
)
from mlirfuzz.interpret.values import Shape
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.dtypes import Array

# The dense intrinsics, perhaps with several blocks. A virtual one joins instructions along K.
_INTRINSIC = re.compile(r"(?:V?MFMA|WMMA(?:R[34])?)_[A-Z]+\d+_(\d+)x\1x(\d+)(?:x(\d+)B)?_\w+")
_INTERLEAVING = "operands_interleaving_intrinsics_"
# The loops over the intrinsics along M, N and K, numbered past any of the op's own.
_DATA_TILED_LOOPS = (40, 42), (41, 42), (40, 41)


def _inner_tiled(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    """Each operand is gathered into the intrinsic's own order, and the result is put back."""
    kind = op.attr("kind")
    is_data_tiled = kind.name == "iree_gpu.data_tiled_mma_layout"
    intrinsic = _INTRINSIC.fullmatch(str(kind.fields["intrinsic"]) if is_data_tiled else kind.body)
    if intrinsic is None or len(operands) != 3:
        raise CannotInterpret(f"the layout of #{kind.name}<{kind.body[:40]}> is unknown")
    size, k, blocks = map(int, intrinsic.groups(1))
    loops = [loops_of(map_) for map_ in op.attr("indexing_maps")]
    tiles = [shape_of(x)[len(outer) :] for x, outer in zip(operands, loops, strict=True)]
    flat = [
        reshaped(x, (*shape_of(x)[: len(outer)], prod(tile)))
        for x, outer, tile in zip(operands, loops, tiles, strict=True)
    ]
    if is_data_tiled:
        held = layout_for(lanes, op.operand_types, size, k, blocks)
        is_whole = "distributed = false" in op.attributes.get("semantics", "")
        orders = _data_tiled_orders(op, held, size, is_whole=is_whole)
        loops = [[*outer, *more] for outer, more in zip(loops, _DATA_TILED_LOOPS, strict=True)]
    else:
        is_whole = prod(tiles[2]) == blocks * size * size
        orders = _plain_orders(op, tiles, (blocks, k, size) if is_whole else None)
    if [order.size for order in orders] != list(map(prod, tiles)):
        raise CannotInterpret("its tiles do not have the sizes that its layout gives")
    left, right, addend = map(_gathered, flat, orders)
    if is_whole:
        left, right = (reshaped(x, (*shape_of(x)[:-1], blocks, size, k)) for x in (left, right))
        result = plus(reshaped(multiplied(left, right, loops), shape_of(addend)), addend)
    else:
        held = layout_for(lanes, op.operand_types, size, k, blocks)
        result = multiply_fragments(lanes, held, (blocks, size, k), (left, right, addend), loops)
    restored = _gathered(reshaped(result, shape_of(flat[2])), np.argsort(orders[2].ravel()))
    return rounded_to(reshaped(restored, shape_of(operands[2])), op.type.dtype)


def _gathered(tiles: Bounded, order: Array) -> Bounded:
    return tiles.map(lambda array: array[..., order])


def _plain_orders(op: Op, tiles: Sequence[Shape], whole_rhs: Shape | None) -> list[Array]:
    """A permutation has the intrinsic's axis for each axis of a tile. A whole B is K by N."""
    permutations = op.attr("permutations", None) or [
        op.attr(f"{name}_permutation", None) for name in ("lhs", "rhs", "acc")
    ]
    orders = [
        np.arange(prod(tile)).reshape(tile).transpose(np.argsort(axes or range(len(tile)))).ravel()
        for tile, axes in zip(tiles, permutations, strict=True)
    ]
    if whole_rhs:
        orders[1] = orders[1].reshape(whole_rhs).swapaxes(1, 2).ravel()
    return orders


def _data_tiled_orders(op: Op, held: Layout, size: int, *, is_whole: bool) -> list[Array]:
    """A data-tiled operand is stored as the lanes will load it, for several intrinsics at once.

    Its axes are the subgroups, the intrinsics, the runs of elements that a lane holds, the lanes,
    the intrinsics that are interleaved, and the elements of a run. Each order has an axis for
    both kinds of intrinsic, and then for the elements of a whole matrix or of a lane's fragment.
    """
    fields = op.attr("kind").fields
    says_interleaving = fields.get("intrinsics_k", 1) == 1 or f"{_INTERLEAVING}k" in fields
    if "semantics" not in op.attributes or not says_interleaving or "subgroups_k" in fields:
        raise CannotInterpret("its data-tiled layout is unknown")
    orders = []
    for operand, (places, names) in enumerate(
        zip((held.a, held.b, held.d), ("mk", "nk", "mn"), strict=True)
    ):
        subgroups = [fields.get(f"subgroups_{x}", 1) if is_whole else 1 for x in names]
        counts = [fields.get(f"intrinsics_{x}", 1) for x in names]
        inner = [
            count if operand in fields.get(_INTERLEAVING + x, ()) else 1
            for x, count in zip(names, counts, strict=True)
        ]
        outer = [count // each for count, each in zip(counts, inner, strict=True)]
        places = places if operand == 2 else places[: len(places) // held.copies]
        run = _consecutive_rows(places[0], size) if operand == 2 else places.shape[1]
        shape = (
            *subgroups,
            *outer,
            places.shape[1] // run,
            len(places) if is_whole else 1,
            *inner,
            run,
        )
        stored = np.arange(prod(shape)).reshape(shape).transpose(0, 2, 6, 1, 3, 7, 5, 4, 8)
        order = stored.reshape(subgroups[0] * counts[0], subgroups[1] * counts[1], -1)
        orders.append(order[..., np.argsort(places.ravel())] if is_whole else order)
    return orders


def _consecutive_rows(places: Array, size: int) -> int:
    """How many of a lane's first elements of a result lie one below the other."""
    return int(np.argmin([*(np.diff(places) == size), False])) + 1


RULES: dict[str, Rule] = {
    "iree_codegen.inner_tiled": _inner_tiled,
    "iree_gpu.multi_mma": _inner_tiled,
}
