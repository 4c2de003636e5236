"""Matrix instructions, from a whole tile in one lane to fragments across a subgroup.

Which lane holds which element is taken from the emulator's tables, and never from IREE.
"""

import re
from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.amdgpu.matrix_layouts import Layout, MatrixProduct, layout
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.dialects.gpu import ABSENT, Subgroups
from mlirfuzz.interpret.kernel.dialects.reductions import contracted, loops_of
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    for_each_lane,
    marked,
    reshaped,
    shape_of,
    stored_as,
    undefined_in,
)
from mlirfuzz.interpret.types import Type
from mlirfuzz.oracle.arithmetic.rule import unsigned
from mlirfuzz.oracle.bounded import Bounded, exactly, together, undefined_where
from mlirfuzz.program.dtypes import Array, DType

_ARCHITECTURES = {"gfx11": "RDNA3", "gfx120": "RDNA4", "gfx9": "CDNA3"}
# The dense intrinsics of one block. A virtual one joins instructions along K.
_INTRINSIC = re.compile(r"(?:V?MFMA|WMMA(?:R[34])?)_[A-Z]+\d+_(\d+)x\1x(\d+)_\w+")
_ELEMENT_NAMES = {4: "i4", 8: "i8", 16: "f16", 32: "f32", 64: "f64"}
_SIGNED_LIMITS = (-(2**31), 2**31 - 1)


def _layout(lanes: Lanes, types: Sequence[Type], size: int, k: int, blocks: int = 1) -> Layout:
    """Only the widths of the types matter to a layout."""
    chip = lanes.launch.geometry.chip
    architecture = next((y for x, y in _ARCHITECTURES.items() if chip.startswith(x)), None)
    if architecture is None:
        raise CannotInterpret(f"the matrix instructions of {chip or 'this target'} are unknown")
    a, b, result = (_ELEMENT_NAMES[type_.dtype.bits] for type_ in types)
    return layout(
        architecture, MatrixProduct(size, k, a, b, result, blocks), lanes.launch.subgroup_size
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
    tiles = _multiplied(left, right, loops)
    rows = subgroups.subgroup * held.copies + subgroups.lane * held.copies // len(held.d)

    def dealt(array: Array) -> Array:
        flat = array.reshape(*array.shape[:-3], -1)
        return np.moveaxis(flat[rows[:, None], ..., held.d[subgroups.lane]], 1, -1)

    return _plus(tiles.map(dealt), operands[2])


def _multiplied(left: Bounded, right: Bounded, loops: Sequence[Sequence[int]]) -> Bounded:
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
    known = [a & ~_unset(left), b & ~_unset(right)]
    live = summed(*((x | _unset(y)) * 1.0 for x, y in ((a, left), (b, right))))
    return marked(total, live > summed(*(x * 1.0 for x in known)))


def _unset(value: Bounded) -> Array:
    mask = undefined_in(value)
    return np.zeros(value.value.shape, bool) if mask is None else mask


def _plus(product: Bounded, addend: Bounded) -> Bounded:
    return marked(product.value + addend.value, undefined_in(product, addend))


def _rounded(value: Bounded, dtype: DType) -> Bounded:
    return marked(stored_as(value.value, dtype), undefined_in(value))


def _in_every_other_element(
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
    held = _layout(lanes, op.operand_types, *dims[1:], dims[0])
    result = _in_every_other_element(lanes, held, dims, flat, [()] * 3, op.attr("subwordOffset", 0))
    if op.attr("clamp", False):
        result = marked(np.clip(result.value, *_SIGNED_LIMITS), undefined_in(result))
    return _rounded(reshaped(result, shape_of(operands[2])), op.type.dtype)


def _inner_tiled(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    """Outer loops around an intrinsic. `iree_gpu.multi_mma` is its name in older releases."""
    kind = op.attr("kind")
    if not (intrinsic := _INTRINSIC.fullmatch(kind.body)) or len(operands) != 3:
        raise CannotInterpret(f"the layout of #{kind.name}<{kind.body[:40]}> is unknown")
    size, k = map(int, intrinsic.groups())
    loops = [loops_of(map_) for map_ in op.attr("indexing_maps")]
    orders = op.attr("permutations", None) or [
        op.attr(f"{name}_permutation", None) for name in ("lhs", "rhs", "acc")
    ]
    flat = [
        _inner_axes_joined(*each) for each in zip(operands, map(len, loops), orders, strict=True)
    ]
    if shape_of(flat[2])[-1] == size * size:
        left, right, addend = (
            reshaped(x, (*shape_of(x)[:-1], 1, *dims))
            for x, dims in zip(flat, ((size, k), (k, size), (size, size)), strict=True)
        )
        result = _plus(_multiplied(left, right.map(lambda x: x.swapaxes(-1, -2)), loops), addend)
    else:
        held = _layout(lanes, op.operand_types, size, k)
        result = _in_every_other_element(lanes, held, (1, size, k), flat, loops)
    return _rounded(
        _inner_axes_restored(result, operands[2], len(loops[2]), orders[2]), op.type.dtype
    )


def _inner_axes_joined(operand: Bounded, outer: int, order: Sequence[int] | None) -> Bounded:
    """`order` has the intrinsic's axis for each inner axis of the operand."""
    if order:
        axes = [*range(outer + 1), *(outer + 1 + np.argsort(order))]
        operand = operand.map(lambda array: array.transpose(axes))
    shape = shape_of(operand)
    return reshaped(operand, (*shape[:outer], prod(shape[outer:])))


def _inner_axes_restored(
    value: Bounded, like: Bounded, outer: int, order: Sequence[int] | None
) -> Bounded:
    shape = shape_of(like)
    if not order:
        return reshaped(value, shape)
    inner = [shape[outer + axis] for axis in np.argsort(order)]
    axes = [*range(outer + 1), *(outer + 1 + axis for axis in order)]
    return reshaped(value, (*shape[:outer], *inner)).map(lambda array: array.transpose(axes))


def _smmla(lanes: Lanes, op: Op, addend: Bounded, left: Bounded, right: Bounded) -> Bounded:
    """Arm's product of a 2x8 matrix and the transpose of another."""
    operands = reshaped(left, (2, 8)), reshaped(right, (2, 8)), reshaped(addend, (2, 2))
    return reshaped(contracted("add", op.type.dtype, operands, ((0, 2), (1, 2), (0, 1))), (4,))


def _signed_dot(lanes: Lanes, op: Op, left: Bounded, right: Bounded, *addend: Bounded) -> Bounded:
    """SPIR-V's dot product. The form that accumulates also saturates."""
    if not shape_of(left):
        raise CannotInterpret("its operands are packed into words")
    total = (left.value * right.value).sum(axis=1) + sum(x.value for x in addend)
    unset = _unset(left).any(axis=1) | _unset(right).any(axis=1)
    if addend:
        total, unset = np.clip(total, *op.type.dtype.limits), unset | _unset(addend[0])
    return marked(stored_as(total, op.type.dtype), np.asarray(unset))


RULES: dict[str, Rule] = {
    "iree_codegen.inner_tiled": _inner_tiled,
    "iree_gpu.multi_mma": _inner_tiled,
    "amdgpu.wmma": _instruction,
    "amdgpu.mfma": _instruction,
    "arm_neon.intr.smmla": _smmla,
    "spirv.SDot": _signed_dot,
    "spirv.SDotAccSat": _signed_dot,
}
