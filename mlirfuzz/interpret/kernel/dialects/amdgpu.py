"""The ops of `amdgpu` and `rocdl` that come before the conversion to LLVM."""

from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.amdgpu.isa import dpp
from mlirfuzz.interpret.errors import UnknownOp
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.kernel.access import load, store
from mlirfuzz.interpret.kernel.dialects.gpu import ABSENT, Subgroups, subgroup_broadcast
from mlirfuzz.interpret.kernel.dialects.memref import extent_in_elements
from mlirfuzz.interpret.kernel.dialects.transfers import contiguous
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, identity, ignore, reads_in_place
from mlirfuzz.interpret.kernel.values import (
    Memref,
    shape_of,
    spread,
    uniform,
)
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded, exactly, where


def _dpp(lanes: Lanes, op: Op, old: Bounded, value: Bounded) -> Bounded:
    """A lane that is masked off keeps `old`. So does one with no source, unless it reads 0."""
    subgroups, kind = Subgroups(lanes), op.keyword("kind")
    lane, argument = subgroups.lane, op.attr("permArgument", 0)
    if kind.startswith("row_bcast_"):
        kind, argument = "row_bcast", int(kind.rpartition("_")[2])
    source = dpp.PATTERNS[kind](lane, np.array(argument))
    has_source = (source != dpp.NOWHERE) & (source < lanes.launch.subgroup_size)
    has_source &= subgroups.members[subgroups.subgroup, source * has_source] != ABSENT
    zero = exactly(np.zeros_like(old.value[:1]))
    rank, missing = len(shape_of(value)), zero if op.attr("bound_ctrl", False) else old
    found = where(
        spread(has_source, rank), subgroups.from_lanes(value, source * has_source), missing
    )
    rows, banks = op.attr("row_mask", 0xF) >> lane // 16, op.attr("bank_mask", 0xF) >> lane // 4 % 4
    return where(spread(rows & banks & 1 == 1, rank), found, old)


def _permute_across_rows(
    lanes: Lanes, op: Op, _old: Bounded, value: Bounded, *halves: Bounded
) -> Bounded:
    """`permlanex16`. Two words have four bits for each lane, which pick a lane of the other row."""
    subgroups = Subgroups(lanes)
    lane = subgroups.lane
    picks = np.where(lane & 8, halves[1].value, halves[0].value) >> lane % 8 * 4 & 15
    return subgroups.from_lanes(value, (lane & ~15) ^ 16 | picks)


def _swizzle(lanes: Lanes, op: Op, value: Bounded) -> Bounded:
    subgroups = Subgroups(lanes)
    picks = (subgroups.lane & op.attr("and_mask") | op.attr("or_mask")) ^ op.attr("xor_mask")
    return subgroups.from_lanes(value, subgroups.lane & 32 | picks)


def _swap_rows(lanes: Lanes, op: Op, value: Bounded) -> Bounded:
    subgroups = Subgroups(lanes)
    return subgroups.from_lanes(value, subgroups.lane ^ op.attr("row_length"))


def _transpose_load(lanes: Lanes, op: Op, source: Memref, *starts: Bounded) -> Bounded:
    """What 16 lanes read makes up the rows of a matrix with 16 columns, and each gets a column."""
    if op.type.dtype.bits < 8:
        raise UnknownOp("its elements are narrower than a byte")
    subgroups, (count,) = Subgroups(lanes), lanes.vector_shape(op.type)
    own = load(lanes, op, *contiguous(source, starts, (count,)), (count,))
    lane = subgroups.lane[:, None]
    holder, element = np.divmod(16 * np.arange(count) + lane % 16, count)
    held = subgroups.from_lanes(own, lane // 16 * 16 + holder)
    return held.map(lambda array: np.take_along_axis(array, element[..., None], 2)[..., 0])


@once_per_op
def _has_swizzle_hints(op: Op) -> bool:
    while op.parent and op.name != "func.func":
        op = op.parent
    return any(
        inner.name == "iree_codegen.swizzle_hint" or "iree_codegen.swizzle" in inner.attributes
        for inner in op.walk()
    )


def _gather_to_lds(lanes: Lanes, op: Op, *operands: Value) -> None:
    """Each lane names its own source. The lanes' elements land one after the other."""
    if _has_swizzle_hints(op):
        raise UnknownOp("its source is swizzled already, and its readers are not yet")
    (source,), source_starts, (target,), target_starts = op.segments(operands)
    moved = op.attr("transferType")
    shape = (prod(moved.shape) * moved.dtype.bits // source.dtype.bits,)
    elements = load(lanes, op, *contiguous(source, source_starts, shape), shape)
    memref, (*indices, along) = contiguous(target, target_starts, shape)
    slot = spread(Subgroups(lanes).lane, 1) * shape[0]
    store(lanes, op, memref, [*indices, along + slot], elements)


def _fat_raw_buffer_cast(lanes: Lanes, op: Op, *operands: Value) -> Memref:
    (source,), valid_bytes, _ = op.segments(operands)
    memref: Memref = source
    if op.attr("resetOffset", False):
        base = memref.base + memref.offset * memref.element_bits
        memref = replace(memref, base=base, offset=np.zeros(1, np.int64))
    if not op.attr("boundsCheck", True):
        return memref
    whole_bytes = -(-extent_in_elements(memref) * memref.element_bits // 8)
    return replace(memref, guard=8 * (uniform(valid_bytes[0]) if valid_bytes else whole_bytes))


RULES: dict[str, Rule] = {
    "rocdl.readlane": subgroup_broadcast,
    "rocdl.readfirstlane": subgroup_broadcast,
    "rocdl.permlanex16": _permute_across_rows,
    "amdgpu.transpose_load": _transpose_load,
    "amdgpu.gather_to_lds": _gather_to_lds,
    # An access is complete when its op has run, so there is never anything to wait for.
    **dict.fromkeys(
        ("amdgpu.memory_counter_wait", "rocdl.asyncmark", "rocdl.wait.asyncmark"), ignore
    ),
    "amdgpu.dpp": _dpp,
    "amdgpu.swizzle_bitmode": _swizzle,
    "amdgpu.permlane_swap": _swap_rows,
    "amdgpu.fat_raw_buffer_cast": _fat_raw_buffer_cast,
    "iree_gpu.buffer_resource_cast": reads_in_place(identity),
    # These only steer the scheduler.
    **dict.fromkeys(("amdgpu.sched_barrier", "rocdl.sched.barrier", "rocdl.s.setprio"), ignore),
    "rocdl.sched.group.barrier": ignore,
}
