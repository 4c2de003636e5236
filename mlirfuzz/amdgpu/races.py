"""Finds bytes that two waves access with no barrier in between, at least one of them by writing.

Accesses are logged as they happen, which costs next to nothing, and compared at each barrier. A
conflict is only a suspicion: `reordering` finds out whether it changes a result.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlirfuzz.amdgpu.memory import Access, Memory, Monitor, Segment
from mlirfuzz.amdgpu.values import U8, Value

# A log that holds more addresses than this is searched and then emptied.
_LOG_LIMIT = 1 << 22
# Writes that are this close share one table of writers. No allocation is larger than the most.
_NEAR, _LARGEST_SPAN = 1 << 12, 1 << 31
_MOST_CONFLICTS = 8
_NOBODY = -1


@dataclass(frozen=True)
class Conflict:
    """The addresses of a write and of another access, and the workgroups that made them."""

    write: int
    other: int
    workgroups: tuple[int, int]
    in_lds: bool


@dataclass
class _Logged:
    instruction: int
    # The launch's number for each wave that ran the instruction, as a column.
    wave_ids: Value
    access: Access
    size: int
    # What was written, with the elements of each lane in the last axis.
    data: Value = None

    @cached_property
    def span(self) -> range:
        addresses = self.access.addresses
        return range(int(addresses.min()), int(addresses.max()) + self.size)

    @cached_property
    def waves(self) -> Value:
        """The wave of each address. The two broadcast against each other."""
        lanes = self.access.lanes
        return self.wave_ids if isinstance(lanes, tuple) else self.wave_ids[lanes.nonzero()[0], 0]


class _Log:
    def __init__(self) -> None:
        self.reads: list[_Logged] = []
        self.writes: list[_Logged] = []
        self.addresses = 0

    def add(self, logged: _Logged) -> None:
        (self.reads if logged.data is None else self.writes).append(logged)
        self.addresses += logged.access.addresses.size + 64  # The record has a size too.


class AccessLog(Monitor):
    """Collects the `conflicts` of one launch. Writes of equal values are not conflicts.

    Atomics count as reads, since they may race with each other but not with a plain write.
    """

    def __init__(self, waves_per_group: int, workgroups: int) -> None:
        self.conflicts: dict[tuple[int, int, bool], Conflict] = {}
        self._waves_per_group = waves_per_group
        self._workgroups = workgroups
        # Barriers order the waves of a workgroup, and nothing orders workgroups.
        self._lds, self._since_barrier, self._since_launch = _Log(), _Log(), _Log()
        self._intervals = 0

    def note_load(self, wave_ids: Value, access: Access, size: int) -> None:
        self._add(_Logged(self.instruction, wave_ids, access, size))

    def store(self, wave_ids: Value, access: Access, data: Value) -> None:
        access.memory.store(access.addresses, data)
        self._add(_Logged(self.instruction, wave_ids, access, data.itemsize * data.shape[-1], data))

    def open_barrier(self) -> None:
        self._search(self._lds, 1)
        self._search(self._since_barrier, 1)
        self._lds, self._since_barrier = _Log(), _Log()
        self._intervals += 1

    def finish(self) -> None:
        """Call once all the waves have ended."""
        if self._workgroups > 1 and self._intervals > 1:
            self._search(self._since_launch, self._waves_per_group)
        self._since_launch = _Log()

    def _add(self, logged: _Logged) -> None:
        if self._workgroups == self._waves_per_group == 1:
            return
        memory = logged.access.memory
        if isinstance(memory, Memory):
            self._since_barrier.add(logged)
            self._since_launch.add(logged)
        elif isinstance(memory, Segment) and memory.is_shared and self._waves_per_group > 1:
            self._lds.add(logged)
        if self._lds.addresses + self._since_launch.addresses > _LOG_LIMIT:
            self.open_barrier()
            self.finish()

    def _search(self, log: _Log, waves_per_party: int) -> None:
        """Looks for conflicts between parties, which are single waves or whole workgroups."""
        for span, writes in _clusters(log.writes):
            if len(self.conflicts) >= _MOST_CONFLICTS:
                return
            writers = _Writers(span, writes, waves_per_party)
            reads = (x for x in log.reads if x.span.start < span.stop and span.start < x.span.stop)
            for logged in (*writes, *reads):
                if found := writers.clash_with(logged):
                    write, writer, wave = found
                    groups = writer // self._waves_per_group, wave // self._waves_per_group
                    conflict = Conflict(write, logged.instruction, groups, log is self._lds)
                    key = write, logged.instruction, groups[0] == groups[1]
                    self.conflicts.setdefault(key, conflict)


def _clusters(writes: list[_Logged]) -> Iterator[tuple[range, list[_Logged]]]:
    """The writes in groups, each with the stretch of addresses that it covers."""
    cluster: list[_Logged] = []
    end = 0
    for write in sorted(writes, key=lambda write: write.span.start):
        # Lanes that write to separate allocations would need a table of all that lies between.
        if len(write.span) > _LARGEST_SPAN:
            continue
        if cluster and write.span.start > end + _NEAR:
            yield range(cluster[0].span.start, end), cluster
            cluster = []
        cluster.append(write)
        end = max(end, write.span.stop)
    if cluster:
        yield range(cluster[0].span.start, end), cluster


class _Writers:
    """For each piece of a stretch of memory, a wave that wrote it and the write that it used.

    Pieces are as large as the alignment of the writes allows.
    """

    def __init__(self, span: range, writes: list[_Logged], waves_per_party: int) -> None:
        self._writes = writes
        self._waves_per_party = waves_per_party
        low_bits = 0
        for write in writes:
            low_bits |= write.size | int(np.bitwise_or.reduce(write.access.addresses, axis=None))
        self._shift = (low_bits & -low_bits).bit_length() - 1
        # A piece that nobody wrote lies at each end, for the reads that reach outside.
        self._first = (span.start >> self._shift) - 1
        self._table = np.full((len(span) >> self._shift) + 2, _NOBODY)
        for number, write in enumerate(writes):
            self._table[self._pieces(write)] = write.waves * len(writes) + number

    def _pieces(self, logged: _Logged) -> Value:
        """The pieces that an access touches, along a new first axis."""
        first = (logged.access.addresses >> self._shift) - self._first
        count = -(-logged.size // (1 << self._shift))
        return first + np.arange(count).reshape(count, *[1] * logged.waves.ndim)

    def clash_with(self, logged: _Logged) -> tuple[int, int, int] | None:
        """The instruction and the wave of another party's write, and the wave that it meets."""
        entries = self._table.take(self._pieces(logged), mode="clip")
        parties = entries // (len(self._writes) * self._waves_per_party)
        clashes = (parties != logged.waves // self._waves_per_party) & (entries != _NOBODY)
        if not clashes.any():
            return None
        if logged.data is not None and not (clashes := clashes & _was_changed(logged)).any():
            return None
        entry, wave = (
            int(np.broadcast_to(x, clashes.shape)[clashes][0]) for x in (entries, logged.waves)
        )
        writer, number = divmod(entry, len(self._writes))
        return self._writes[number].instruction, writer, wave


def _was_changed(write: _Logged) -> Value:
    """For each lane, whether memory now holds something other than what the lane wrote."""
    now = write.access.memory.load(write.access.addresses, U8, write.size)
    return (now != np.ascontiguousarray(write.data).view(U8)).any(axis=-1)
