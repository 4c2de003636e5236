"""Running a kernel's ops on many lanes in lock step.

Lanes that branch differently are run one set after the other, and meet again where their paths
join. Barriers therefore need not suspend anything: they only order the accesses that `Buffer`
checks for races.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeAlias, TypeVar
from weakref import WeakSet

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret, Stopped, Violation
from mlirfuzz.interpret.ir import Block, Op, Region
from mlirfuzz.interpret.kernel.buffers import Buffer, Span
from mlirfuzz.interpret.kernel.values import Diverged, Ragged, Rows, merge, take
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.program.dtypes import Array

Rule: TypeAlias = Callable[..., Any]
"""Takes the lanes, the op and its operands' values. Returns a value, or a `list` of the results."""
R = TypeVar("R", bound=Rule)

MOST_LANES = 4096
"""Workgroups and parallel loops run in batches of about this many lanes, to bound memory."""

_STEPS_BETWEEN_CLOCK_READINGS = 32
_takes_rows: dict[Rule, int] = {}
_takes_ragged: set[Rule] = set()


def reads_in_place(rule: R, position: int = 0) -> R:
    """Mark a rule that takes `Rows` for one of its operands."""
    _takes_rows[rule] = position
    return rule


def passes_values_on(rule: R) -> R:
    """Mark a rule that does not look into tensors and memrefs, which may then be `Ragged`."""
    _takes_ragged.add(rule)
    return rule


@dataclass(frozen=True)
class Grid:
    """How a kernel is launched. `workgroups` is `None` if the compiler never settled on a count."""

    workgroups: Shape | None = None
    workgroup_size: Shape | None = None
    subgroup_size: int | None = None
    vscale: int | None = None
    chip: str = ""
    has_threads: bool = False
    """Whether each thread runs the kernel, even if it no longer asks which thread it is."""


@dataclass(frozen=True)
class Hazard:
    """Something without a defined result. The run goes on, since the result may go unused."""

    violation: Violation
    detail: str
    op: str
    line: int
    corrupts_memory: bool = False

    def __str__(self) -> str:
        return f"{self.op}: {self.violation}: {self.detail}"


@dataclass(eq=False)
class LaneLaunch:
    """What all the lanes of one dispatch share."""

    machine: Machine
    rules: Mapping[str, Rule]
    fallback: Rule
    """Runs the ops that have no rule."""
    geometry: Grid
    bindings: Sequence[Span]
    constants: Sequence[Value]
    hazards: dict[object, Hazard] = field(default_factory=dict)
    epoch: int = 0
    """The barriers passed so far."""
    is_parallel: bool = False
    """Whether there has been more than one lane, so that accesses may race."""
    workgroup_slots: int = 1
    """How many workgroups are running together."""
    local_buffers: WeakSet[Buffer] = field(default_factory=WeakSet)
    allocations: dict[object, Buffer] = field(default_factory=dict)
    """Workgroup memory and globals, which are allocated once however often their op runs."""

    @property
    def subgroup_size(self) -> int:
        if self.geometry.subgroup_size is None:
            raise CannotInterpret("the size of a subgroup is unknown")
        return self.geometry.subgroup_size

    def report(self, op: Op, violation: Violation, detail: str, *, corrupts: bool = False) -> None:
        hazard = Hazard(violation, detail, op.name, op.line, corrupts)
        self.hazards.setdefault((op.name, violation, corrupts), hazard)

    @contextmanager
    def ignoring_races(self) -> Iterator[None]:
        was_parallel, self.is_parallel = self.is_parallel, False
        yield
        self.is_parallel = was_parallel

    def forget_accesses(self) -> None:
        for buffer in (*self.local_buffers, *(span.buffer for span in self.bindings)):
            buffer.forget_accesses()


class Id(IntEnum):
    """The rows of `Lanes.ids`. From `OWNERS` on, there is a row for each level of nesting."""

    GRID = 0
    """The workgroup's position in the launch, with x fastest."""
    WORKGROUP = 1
    """Tells workgroups apart, including those that are still the iterations of a loop."""
    THREAD = 2
    """The thread's position in its workgroup, with x fastest."""
    AGENT = 3
    """Tells apart the threads and parallel iterations within a workgroup."""
    OWNERS = 4


class Lanes:
    """Some lanes and their SSA values. They see the values of the lanes that they came from."""

    __slots__ = ("count", "ids", "launch", "parent", "rows", "values")

    def __init__(
        self, launch: LaneLaunch, ids: Array, parent: Lanes | None = None, rows: Array | None = None
    ) -> None:
        self.launch, self.ids, self.parent, self.rows = launch, ids, parent, rows
        self.count: int = ids.shape[1]
        self.values: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self.values:
            assert self.parent is not None and self.rows is not None
            self.values[name] = take(self.parent[name], self.rows)
        return self.values[name]

    def whole(self, name: str) -> Value:
        """A value that is never `Rows`."""
        value = self[name]
        return value.gathered() if type(value) is Rows else value

    @property
    def owners(self) -> Array:
        """A row for each level at which memory is local: workgroup, thread, then parallel loops."""
        return self.ids[Id.OWNERS :]

    def select(self, rows: Array) -> Lanes:
        """The lanes at `rows`, which may repeat."""
        return Lanes(self.launch, self.ids[:, rows], self, rows)

    def vector_shape(self, type_: IrType) -> Shape:
        shape = [size or 0 for size in type_.shape]
        for axis in type_.scalable:
            shape[axis] *= self.vscale()
        return tuple(shape)

    def vscale(self) -> int:
        if self.launch.geometry.vscale is None:
            raise CannotInterpret("the length of the target's vectors is unknown")
        return self.launch.geometry.vscale

    def run(self, region: Region, arguments: Sequence[Value] = ()) -> list[Value]:
        """Run a region of one block, and return the operands of its terminator."""
        if len(region.blocks) != 1:
            raise CannotInterpret("it has a region of several blocks")
        self.run_until_terminator(region.entry, arguments)
        return [self.whole(name) for name in region.entry.ops[-1].operands]

    def run_until_terminator(self, block: Block, arguments: Sequence[Value]) -> None:
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops[:-1]:
            self.step(op)

    def step(self, op: Op) -> None:
        machine = self.launch.machine
        try:
            machine.steps += 1
            if not machine.steps % _STEPS_BETWEEN_CLOCK_READINGS:
                machine.check_clock()
            self.values.update(zip(op.results, self._results(op), strict=True))
        except Stopped as stopped:
            if not stopped.op:
                stopped.op, stopped.line = op.name, op.line
            raise

    def _results(self, op: Op) -> list[Value]:
        rule = self.launch.rules.get(op.name, self.launch.fallback)
        operands = [self[name] for name in op.operands]
        try:
            for position, operand in enumerate(operands):
                kind = type(operand)
                if kind is Ragged and rule not in _takes_ragged:
                    raise Diverged(operand.part)
                if kind is Rows and _takes_rows.get(rule) != position:
                    operands[position] = operand.gathered()
            result = rule(self, op, *operands)
        except Diverged as diverged:
            parts = [(rows, self.select(rows)._results(op)) for rows in partition(diverged.keys)]
            return self.merged(parts)
        return result if type(result) is list else [result] if op.results else []

    def merged(self, parts: Sequence[tuple[Array, Sequence[Value]]]) -> list[Value]:
        """Lists of values for sets of lanes that cover these lanes, as one list for all."""
        positions = range(len(parts[0][1]))
        return [merge(self.count, [(rows, x[n]) for rows, x in parts]) for n in positions]


def partition(keys: Array) -> Iterator[Array]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(keys[order])) + 1))


def identity(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    """The rule of an op whose results are its first operands."""
    return list(operands[: len(op.results)])


def ignore(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    """The rule of an op that changes no number, and whose results, if any, are mere handles."""
    return [None] * len(op.results)
