"""Threads, barriers, and the ops with which the lanes of a subgroup exchange values."""

from math import prod

import numpy as np

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.dialects.hal import axis_of, coordinate, workgroup_size
from mlirfuzz.interpret.kernel.dialects.reductions import reduced
from mlirfuzz.interpret.kernel.lanes import Id, Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    Rows,
    for_each_lane,
    marked,
    number,
    same,
    shape_of,
    spread,
)
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined, undefined_where, where
from mlirfuzz.program.dtypes import Array

THREAD_OPS = ("gpu.thread_id", "gpu.lane_id", "gpu.subgroup_id")
"""A kernel with none of these still describes a whole workgroup's work, and is run once for it."""

ABSENT = -1


class Subgroups:
    """`members` has a row for each subgroup, with the position of each lane among the lanes."""

    def __init__(self, lanes: Lanes) -> None:
        size = lanes.launch.subgroup_size
        within_workgroup, self.lane = np.divmod(lanes.ids[Id.THREAD], size)
        keys = lanes.ids[Id.WORKGROUP] * (within_workgroup.max() + 1) + within_workgroup
        distinct, self.subgroup = np.unique(keys, return_inverse=True)
        self.members = np.full((len(distinct), size), ABSENT)
        self.members[self.subgroup, self.lane] = np.arange(lanes.count)

    def from_lanes(self, value: Bounded, sources: Array) -> Bounded:
        """For each lane, what the lanes `sources` of its subgroup hold, if they are active."""
        rows = self.members[spread(self.subgroup, sources.ndim - 1), sources]
        found = for_each_lane(value, len(self.lane)).map(lambda array: array[rows])
        return undefined_where(
            (rows == ABSENT).reshape(rows.shape + (1,) * len(shape_of(value))), found
        )


def _thread_id(lanes: Lanes, op: Op) -> Bounded:
    return coordinate(lanes.ids[Id.THREAD], workgroup_size(lanes), axis_of(op))


def _lane_id(lanes: Lanes, op: Op) -> Bounded:
    return exactly(lanes.ids[Id.THREAD] % lanes.launch.subgroup_size)


def _subgroup_id(lanes: Lanes, op: Op) -> Bounded:
    return exactly(lanes.ids[Id.THREAD] // lanes.launch.subgroup_size)


def _subgroup_count(lanes: Lanes, op: Op) -> Bounded:
    return number(-(-prod(workgroup_size(lanes)) // lanes.launch.subgroup_size))


def _barrier(lanes: Lanes, op: Op) -> None:
    lanes.launch.epoch += 1


def _shared_by_workgroup(lanes: Lanes, tensor: Bounded) -> Value:
    """Past a barrier, each thread also sees the elements that only other threads have written."""
    if tensor.exact or len(tensor.value) == 1:
        return tensor
    workgroups, rows = np.unique(lanes.ids[Id.WORKGROUP], return_inverse=True)
    is_set = ~is_undefined(tensor)
    lane, *element = np.nonzero(is_set)
    value = tensor.value[np.unique(rows, return_index=True)[1]]
    unset = np.ones((len(workgroups), *shape_of(tensor)), bool)
    places = (rows[lane], *element)
    value[places], unset[places] = tensor.value[is_set], False
    shared = Rows(marked(value, unset), rows)
    if same(value[places], tensor.value[is_set]).all():
        return shared
    return where(is_set, tensor, shared.gathered())


def _value_barrier(lanes: Lanes, op: Op, *values: Bounded) -> list[Value]:
    _barrier(lanes, op)
    return [
        _shared_by_workgroup(lanes, value) if type_.kind is Kind.TENSOR else value
        for value, type_ in zip(values, op.result_types, strict=True)
    ]


def _barrier_region(lanes: Lanes, op: Op, *values: Value) -> list[Value]:
    _barrier(lanes, op)
    return _value_barrier(lanes, op, *lanes.run(op.regions[0], values))


def _subgroup_reduce(lanes: Lanes, op: Op, value: Bounded) -> Bounded:
    subgroups, width = Subgroups(lanes), lanes.launch.subgroup_size
    stride = op.attr("cluster_stride", 1)
    size = min(op.attr("cluster_size", width), width // stride)
    members = subgroups.members.reshape(len(subgroups.members), -1, size, stride)
    terms = for_each_lane(value, lanes.count).map(lambda array: array[members])
    active = (members != ABSENT).reshape(members.shape + (1,) * len(shape_of(value)))
    totals = reduced(op.keyword("op"), op.type.dtype, terms, (2,), mask=active)
    cluster = subgroups.subgroup, subgroups.lane // (size * stride), subgroups.lane % stride
    return totals.map(lambda array: array[cluster])


def _shuffle(
    lanes: Lanes, op: Op, value: Bounded, offset: Bounded, width: Bounded
) -> list[Bounded]:
    subgroups = Subgroups(lanes)
    lane, step = subgroups.lane, offset.value
    modes = {"xor": lane ^ step, "up": lane - step, "down": lane + step, "idx": 0 * lane + step}
    source = modes[op.keyword("mode")]
    valid = (source >= 0) & (source < np.minimum(width.value, lanes.launch.subgroup_size))
    found = subgroups.from_lanes(value, np.where(valid, source, lane))
    return [found, exactly(valid.astype(np.int64))]


def subgroup_broadcast(lanes: Lanes, op: Op, value: Bounded, *lane: Bounded) -> Bounded:
    subgroups = Subgroups(lanes)
    first_active = (subgroups.members != ABSENT).argmax(axis=1)[subgroups.subgroup]
    return subgroups.from_lanes(value, 0 * first_active + lane[0].value if lane else first_active)


RULES: dict[str, Rule] = {
    "gpu.thread_id": _thread_id,
    "gpu.lane_id": _lane_id,
    "gpu.subgroup_id": _subgroup_id,
    "gpu.subgroup_size": lambda lanes, op: number(lanes.launch.subgroup_size),
    "gpu.num_subgroups": _subgroup_count,
    "gpu.barrier": _barrier,
    "amdgpu.lds_barrier": _barrier,
    "iree_gpu.value_barrier": _value_barrier,
    "iree_gpu.barrier_region": _barrier_region,
    "gpu.subgroup_reduce": _subgroup_reduce,
    "gpu.shuffle": _shuffle,
    "gpu.subgroup_broadcast": subgroup_broadcast,
}
