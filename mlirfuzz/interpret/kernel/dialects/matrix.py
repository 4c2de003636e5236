"""AMD's matrix instructions, on fragments that the lanes of a subgroup hold.

Which lane holds which element is taken from the emulator's tables, and never from IREE.
"""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.amdgpu.matrix_layouts import Layout, MatrixProduct, layout
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import raw_bits
from mlirfuzz.interpret.kernel.dialects.gpu import ABSENT, Subgroups
from mlirfuzz.interpret.kernel.dialects.reductions import reduced
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    for_each_lane,
    marked,
    reshaped,
    shape_of,
    stored_as,
    undefined_in,
)
from mlirfuzz.interpret.types import IrType
from mlirfuzz.oracle.arithmetic.rule import unsigned
from mlirfuzz.oracle.bounded import Bounded, exactly, together, undefined_where, where
from mlirfuzz.program.dtypes import Array, DType

_ARCHITECTURES = {"gfx11": "RDNA3", "gfx120": "RDNA4", "gfx9": "CDNA3"}
_ELEMENT_NAMES = {4: "i4", 8: "i8", 16: "f16", 32: "f32", 64: "f64"}
_SIGNED_LIMITS = (-(2**31), 2**31 - 1)


def layout_for(
    lanes: Lanes,
    types: Sequence[IrType],
    size: int,
    k: int,
    blocks: int = 1,
    *,
    sparse: bool = False,
) -> Layout:
    """Only the widths of the types matter to a layout."""
    chip = lanes.launch.geometry.chip
    architecture = next((y for x, y in _ARCHITECTURES.items() if chip.startswith(x)), None)
    if architecture is None:
        raise CannotInterpret(f"the matrix instructions of {chip or 'this target'} are unknown")
    a, b, result = (_ELEMENT_NAMES[type_.dtype.bits] for type_ in types)
    return layout(
        architecture,
        MatrixProduct(size, k, a, b, result, blocks, sparse),
        lanes.launch.subgroup_size,
    )


def _whole_tiles(subgroups: Subgroups, fragments: Bounded, places: Array, copies: int) -> Bounded:
    """From (lanes, *outer, element) to (subgroups * copies, *outer, place in the matrix)."""
    if shape_of(fragments)[-1] != places.shape[1]:
        raise CannotInterpret(f"a lane holds {shape_of(fragments)[-1]} elements of an operand")
    members = subgroups.members.reshape(-1, len(places) // copies)
    order = np.argsort(places[: members.shape[1]].ravel())

    def assembled(array: Array) -> Array:
        held = np.moveaxis(array[members], 1, -2)
        return np.asarray(held.reshape(*held.shape[:-2], -1)[..., order])

    tiles = for_each_lane(fragments, len(subgroups.lane)).map(assembled)
    idle = (members == ABSENT).any(axis=1)
    return undefined_where(idle.reshape(-1, *(1,) * (tiles.value.ndim - 1)), tiles)


def _across_subgroups(
    lanes: Lanes,
    held: Layout,
    dims: tuple[int, int, int],
    operands: Sequence[Bounded],
    loops: Sequence[Sequence[int]],
) -> Bounded:
    """A B + C, not yet rounded. Each operand has its outer `loops` and then one axis of elements.

    `dims` are the number of blocks, M (which is also N), and K.
    """
    subgroups = Subgroups(lanes)
    left, right = (
        reshaped(_whole_tiles(subgroups, x, places, held.copies), (*shape_of(x)[:-1], *dims))
        for x, places in zip(operands, (held.a, held.b), strict=False)
    )
    tiles = multiplied(left, right, loops)
    rows = subgroups.subgroup * held.copies + subgroups.lane * held.copies // len(held.d)

    def dealt(array: Array) -> Array:
        flat = array.reshape(*array.shape[:-3], -1)
        return np.moveaxis(flat[rows[:, None], ..., held.d[subgroups.lane]], 1, -1)

    return plus(tiles.map(dealt), operands[2])


def multiplied(left: Bounded, right: Bounded, loops: Sequence[Sequence[int]]) -> Bounded:
    """From (*outer, blocks, M, K) and (*outer, blocks, N, K) to (*outer, blocks, M, N)."""
    lane, block, m, n, k = range(47, 52)
    axes = [lane, *loops[0], block, m, k], [lane, *loops[1], block, n, k]

    def summed(a: Array, b: Array) -> Array:
        result = [lane, *loops[2], block, m, n]
        return np.asarray(np.einsum(a, axes[0], b, axes[1], result, optimize=True))

    total = summed(left.value, right.value)
    if left.exact and right.exact:
        return exactly(total)
    # An integer 0 times anything is 0.
    a, b = ((x.value != 0) | (x.value.dtype != np.int64) for x in (left, right))
    known = [a & ~unset_mask(left), b & ~unset_mask(right)]
    live = summed(*((x | unset_mask(y)) * 1.0 for x, y in ((a, left), (b, right))))
    return marked(total, live > summed(*(x * 1.0 for x in known)))


def unset_mask(value: Bounded) -> Array:
    mask = undefined_in(value)
    return np.zeros(value.value.shape, bool) if mask is None else mask


def plus(product: Bounded, addend: Bounded) -> Bounded:
    return marked(product.value + addend.value, undefined_in(product, addend))


def rounded_to(value: Bounded, dtype: DType) -> Bounded:
    return marked(stored_as(value.value, dtype), undefined_in(value))


def multiply_fragments(
    lanes: Lanes,
    held: Layout,
    dims: tuple[int, int, int],
    operands: Sequence[Bounded],
    loops: Sequence[Sequence[int]],
    half: int = 0,
) -> Bounded:
    """As `_across_subgroups`. On RDNA3, a 16-bit accumulator fills only half of each word."""
    left, right, accumulator = operands
    step = shape_of(accumulator)[-1] // held.d.shape[1]
    used = accumulator.map(lambda array: array[..., half::step])
    result = _across_subgroups(lanes, held, dims, (left, right, used), loops)

    def interleaved(old: Array, new: Array) -> Array:
        whole = np.array(np.broadcast_to(old, (len(new), *old.shape[1:])))
        whole[..., half::step] = new
        return whole

    return together(interleaved, accumulator, result)


def _instruction(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    """`amdgpu.wmma` and `amdgpu.mfma`. Older releases state no shape for the former."""
    if any(op.attr(name, 0) for name in ("cbsz", "abid", "negateA", "negateB", "negateC")):
        raise CannotInterpret("it broadcasts or negates its operands")
    if op.keyword("blgp", "none") != "none":
        raise CannotInterpret("it permutes the lanes of an operand")
    flat = [reshaped(x, (prod(shape_of(x)),)) for x in operands]
    for position, name in enumerate("AB"):
        if op.attr(f"unsigned{name}", False) or op.operand_types[position].element[0] == "u":
            bits = unsigned(flat[position].value, op.operand_types[position].dtype)
            flat[position] = marked(bits.astype(np.int64), undefined_in(flat[position]))
    dims = op.attr("blocks", 1), op.attr("m", 16), op.attr("k", 16)
    held = layout_for(lanes, op.operand_types, *dims[1:], dims[0])
    result = multiply_fragments(lanes, held, dims, flat, [()] * 3, op.attr("subwordOffset", 0))
    if op.attr("clamp", False):
        result = marked(np.clip(result.value, *_SIGNED_LIMITS), undefined_in(result))
    return rounded_to(reshaped(result, shape_of(operands[2])), op.type.dtype)


def _sparse_instruction(lanes: Lanes, op: Op, kept: Bounded, *operands: Bounded) -> Bounded:
    """A holds two of every four elements along K. Two bits of the indices place each."""
    right, accumulator, indices = operands
    if op.attr("cbsz", 0):
        raise CannotInterpret("it broadcasts its operands")
    (count,), index_type = shape_of(kept), op.operand_types[3].dtype
    word = (
        np.ascontiguousarray(raw_bits(indices.value, index_type))
        .reshape(len(indices.value), -1)
        .view("u4")
    )
    places = word >> 2 * (count * op.attr("abid", 0) + np.arange(count)) & 3
    zero = exactly(np.zeros((1, 1, 1), kept.value.dtype))
    spread_out = where(places[..., None] == np.arange(4), reshaped(kept, (count, 1)), zero)
    left = reduced("add", op.operand_types[0].dtype, reshaped(spread_out, (count // 2, 2, 4)), (2,))
    size, k = op.attr("m"), op.attr("k")
    held = layout_for(lanes, op.operand_types[:3], size, k, sparse=True)
    fragments = reshaped(left, (2 * count,)), right, accumulator
    return rounded_to(
        _across_subgroups(lanes, held, (1, size, k), fragments, [()] * 3), op.type.dtype
    )


RULES: dict[str, Rule] = {
    "amdgpu.wmma": _instruction,
    "amdgpu.mfma": _instruction,
    "amdgpu.sparse_mfma": _sparse_instruction,
}
