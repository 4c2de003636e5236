"""`scf.forall`, whose iterations become lanes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from math import prod

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret, UnknownOp, Violation
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.kernel.access import EVERYWHERE, tensor_places
from mlirfuzz.interpret.kernel.dialects.slices import slice_indices
from mlirfuzz.interpret.kernel.lanes import MOST_LANES, Id, LaneLaunch, Lanes, Rule, reads_in_place
from mlirfuzz.interpret.kernel.values import (
    Rows,
    for_each_lane,
    marked,
    mixed,
    reshaped,
    same,
    spread,
    take,
    uniform,
)
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined
from mlirfuzz.program.dtypes import Array

_AGENTS = 1 << 31


class Level(Enum):
    """What a loop's iterations are mapped to."""

    NOTHING = auto()
    WORKGROUPS = auto()
    SUBGROUPS = auto()
    THREADS = auto()


_LEVELS = {
    "iree_codegen.workgroup_mapping": Level.WORKGROUPS,
    "iree_linalg_ext.split_reduction_mapping": Level.WORKGROUPS,
    "gpu.block": Level.WORKGROUPS,
    "gpu.warp": Level.SUBGROUPS,
    "gpu.thread": Level.THREADS,
    "iree_gpu.lane_id": Level.THREADS,
}


class _SharedOutput:
    """A result of the loop, for each lane that runs the loop, while iterations write to it."""

    def __init__(self, initial: Bounded) -> None:
        self.value = initial.value.copy()
        self.unset = is_undefined(initial).copy()
        self.written = np.zeros(self.value.shape, bool)

    def write(self, places: tuple[Array, ...], values: Array, unset: Array) -> bool:
        """Whether any element has now been given two different values.

        An iteration may hand back a whole tensor of which it has set only its own elements.
        """
        if unset.any():
            untouched = tuple(index[unset & ~self.written[places]] for index in places)
            self.unset[untouched] = True
            places, values = tuple(index[~unset] for index in places), values[~unset]
        clashes = self.written[places] & ~same(self.value[places], values)
        self.value[places], self.unset[places], self.written[places] = values, False, True
        clashes |= ~same(self.value[places], values)
        self.unset[tuple(index[clashes] for index in places)] = True
        return bool(clashes.any())


def _forall(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    *dynamic, initial = op.segments(operands)
    starts, stops, steps = (
        mixed(op.attr(f"static{name}"), values)
        for name, values in zip(("LowerBound", "UpperBound", "Step"), dynamic, strict=True)
    )
    bounds = zip(starts, stops, steps, strict=True)
    counts = [max(uniform(-((start - stop) // step)), 0) for start, stop, step in bounds]
    outputs = [_SharedOutput(for_each_lane(tensor, lanes.count)) for tensor in initial]
    block = op.regions[0].entry
    for inner, rows, positions in _batches(lanes, op, counts):
        indices = [
            exactly(take(exactly(start), rows).value + position * take(exactly(step), rows).value)
            for start, position, step in zip(starts, positions, steps, strict=True)
        ]
        inner.run_until_terminator(block, [*indices, *(take(x, rows) for x in initial)])
        shared = (Rows(output, rows) for output in outputs)
        inner.values.update(zip(block.arguments[len(counts) :], shared, strict=True))
        for insertion in block.ops[-1].children():
            if insertion.name not in RULES:
                raise UnknownOp(f"it ends with a {insertion.name}")
            inner.step(insertion)
    return [marked(output.value, output.unset) for output in outputs]


def _batches(
    lanes: Lanes, op: Op, counts: Sequence[int]
) -> Iterator[tuple[Lanes, Array, tuple[Array, ...]]]:
    """The iterations as lanes, with the row that each comes from and its place on each axis."""
    launch, total = lanes.launch, prod(counts)
    level, order = _mapping(op)
    threads = prod(launch.geometry.workgroup_size or ()) if level is Level.WORKGROUPS else 1
    # The threads of a workgroup meet at barriers, so they must be in one batch.
    within_workgroup = level in (Level.THREADS, Level.SUBGROUPS)
    size = max(total if within_workgroup else MOST_LANES // max(lanes.count, threads), 1)
    launch.is_parallel |= total > 1
    _synchronize(launch, level)
    for first in range(0, total, size):
        count = min(size, total - first)
        rows = np.arange(lanes.count).repeat(count)
        slot = np.tile(np.arange(count), lanes.count)
        positions = np.unravel_index(first + slot, counts)
        inner = lanes.select(rows)
        if level is Level.WORKGROUPS:
            inner.ids[Id.WORKGROUP] = inner.ids[Id.WORKGROUP] * total + first + slot
            inner.ids[Id.OWNERS :] = inner.owners * count + slot
            with _local_memory_for(launch, count):
                yield inner, rows, positions
            continue
        inner.ids[Id.AGENT] = (inner.ids[Id.AGENT] * total + first + slot) % _AGENTS
        inner.ids = np.vstack([inner.ids, np.arange(inner.count)])
        if level is not Level.NOTHING:
            linear = np.ravel_multi_index([positions[x] for x in order], [counts[x] for x in order])
            inner.ids[Id.THREAD] += linear * (
                launch.subgroup_size if level is Level.SUBGROUPS else 1
            )
        yield inner, rows, positions
    _synchronize(launch, level)


def _synchronize(launch: LaneLaunch, level: Level) -> None:
    """A parallel loop starts after what precedes it, and ends before what follows."""
    launch.epoch += 1
    if level is Level.WORKGROUPS:
        launch.forget_accesses()


@contextmanager
def _local_memory_for(launch: LaneLaunch, workgroups: int) -> Iterator[None]:
    """Each workgroup has its own copy of what was allocated outside the loop over workgroups."""
    buffers, allocations = list(launch.local_buffers), dict(launch.allocations)
    for buffer in buffers:
        buffer.repeat_copies(workgroups)
    launch.workgroup_slots *= workgroups
    yield
    launch.workgroup_slots //= workgroups
    launch.allocations = allocations
    launch.local_buffers.intersection_update(buffers)
    for buffer in buffers:
        buffer.keep_every(workgroups)


@once_per_op
def _mapping(op: Op) -> tuple[Level, list[int]]:
    """The level, and the loop's axes from the slowest to the fastest."""
    mapping = op.attr("mapping", ())
    if not mapping:
        return Level.NOTHING, []
    if mapping[0].name not in _LEVELS:
        raise CannotInterpret(f"the mapping #{mapping[0].name} is unknown")

    def rank(axis: int) -> int:
        digits = re.search(r"\d+", mapping[axis].body)
        return int(digits[0]) if digits else "xyz".find(mapping[axis].body)

    return _LEVELS[mapping[0].name], sorted(range(len(mapping)), key=rank, reverse=True)


def _parallel_insert_slice(lanes: Lanes, op: Op, source: Bounded, *operands: Value) -> None:
    target = operands[0]
    output = target.source
    indices, shape = slice_indices(op, operands)
    part = reshaped(source, shape)
    indices = [spread(target.rows, len(shape)), *indices]
    places, chosen = tensor_places(lanes, op, output.value.shape[1:], indices, shape, EVERYWHERE)
    values, unset = (
        np.broadcast_to(x, chosen.shape)[chosen] for x in (part.value, is_undefined(part))
    )
    if output.write(places, values, unset):
        detail = "iterations write different values to one element"
        lanes.launch.report(op, Violation.OVERLAPPING_WRITES, detail)


RULES: dict[str, Rule] = {
    "scf.forall": _forall,
    "tensor.parallel_insert_slice": reads_in_place(_parallel_insert_slice, position=1),
}
