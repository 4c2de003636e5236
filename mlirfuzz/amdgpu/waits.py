"""Follows each wave's counters, to find what is used before the wait that makes it safe.

A memory instruction completes at some time between its issue and the wait that covers it. The
emulator normally takes the first of these times, and `WaitChecker` can take the last instead.
"""

from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from mlirfuzz.amdgpu.decoder import Decoded
from mlirfuzz.amdgpu.isa.dependencies import FIRST_SGPR, Counter, Dependencies
from mlirfuzz.amdgpu.memory import Access, Bytes, Memory, Monitor
from mlirfuzz.amdgpu.values import POISON, Value
from mlirfuzz.amdgpu.waves import Registers, Step, Waves

# A wave stalls rather than let a counter overflow.
_COUNTER_LIMIT = 63
_HALF_MASKS = {0b01: 0xFFFF, 0b10: 0xFFFF0000, 0b11: 0xFFFFFFFF}


class EarlyUse(NamedTuple):
    """The addresses of an instruction in flight, and of the instruction that did not wait."""

    issued: int
    user: int


@dataclass(eq=False)
class _HeldWrite:
    """A write to LDS that has not happened yet. `in_flight` marks its `words` until it does."""

    access: Access
    data: Value
    in_flight: Value
    words: Value
    has_landed: bool = False

    def land(self) -> None:
        if not self.has_landed:
            self.has_landed = True
            self.access.memory.store(self.access.addresses, self.data)
            self.in_flight[self.words] = 0


class _Pending(NamedTuple):
    address: int
    loads: int
    writes_lds: bool
    held_writes: tuple[_HeldWrite, ...]


class InFlight:
    """The instructions that some waves have issued and have not waited for.

    Each counter has a queue, oldest first. Where waves come together from different paths, their
    queues are lined up at the newest end, so a place in a queue may hold several instructions.
    """

    def __init__(self, queues: list[list[frozenset[_Pending]]] | None = None) -> None:
        self.queues = queues or [[] for _ in Counter]
        # The registers that each counter's loads have yet to fill, and all those registers.
        self.loads = [_loaded(queue) for queue in self.queues]
        self.registers = self.loads[0] | self.loads[1] | self.loads[2]

    def copy(self) -> "InFlight":
        return InFlight([list(queue) for queue in self.queues])

    def merged(self, other: "InFlight") -> "InFlight":
        nothing: frozenset[_Pending] = frozenset()
        return InFlight([
            [a | b for a, b in zip_longest(ours[::-1], theirs[::-1], fillvalue=nothing)][::-1]
            for ours, theirs in zip(self.queues, other.queues, strict=True)
        ])  # fmt: skip

    def pending(self, *counters: Counter) -> list[_Pending]:
        return [each for counter in counters for place in self.queues[counter] for each in place]

    def issue(self, counter: Counter, pending: _Pending, limit: int) -> None:
        self.wait(counter, limit - 1)
        self.queues[counter].append(frozenset([pending]))
        self.loads[counter] |= pending.loads
        self.registers |= pending.loads

    def wait(self, counter: Counter, count: int) -> None:
        queue = self.queues[counter]
        if len(queue) <= count:
            return
        for place in queue[: len(queue) - count]:
            for pending in place:
                for write in pending.held_writes:
                    write.land()
        del queue[: len(queue) - count]
        self.loads[counter] = _loaded(queue)
        self.registers = self.loads[0] | self.loads[1] | self.loads[2]

    def needed_by(self, needs: Dependencies) -> int:
        """The registers that an instruction touches too early.

        A load may overwrite the registers of an earlier load that completes in order with it.
        """
        early = needs.uses & self.registers
        if needs.loads & self.registers:
            for counter in Counter:
                if counter not in needs.counters:
                    early |= needs.loads & self.loads[counter]
        return early


def _loaded(queue: list[frozenset[_Pending]]) -> int:
    registers = 0
    for place in queue:
        for pending in place:
            registers |= pending.loads
    return registers


class WaitChecker(Monitor):
    """Executes instructions while it keeps count, and says whether lateness could matter.

    If `late`, every instruction completes as late as the waits allow, and the checker must also be
    the monitor of the waves' memory. A register then holds poison until its load completes.
    """

    def __init__(self, lds_counter_limit: int, *, late: bool) -> None:
        self.late = late
        self.lateness_may_matter = False
        self.early_uses: dict[EarlyUse, None] = {}
        self._limits = {Counter.LDS: lds_counter_limit}
        self._held_writes: list[_HeldWrite] | None = None
        # For each word of the current LDS, the address of a write to it that is in flight, or 0.
        self._lds: Bytes | Memory | None = None
        self._in_flight: Value = None

    def execute(self, waves: Waves, decoded: Decoded, address: int, in_flight: InFlight) -> None:
        needs = decoded.dependencies
        for counter, count in needs.waits:
            in_flight.wait(counter, count)
        if needs.counters:
            self._issue(waves, decoded, address, in_flight)
        elif decoded.step:
            self._run(waves, decoded.step, needs.uses & in_flight.registers, address, in_flight)

    def reach_barrier(self, in_flight: InFlight) -> None:
        if any(pending.writes_lds for pending in in_flight.pending(Counter.LDS)):
            self.lateness_may_matter = True

    def _issue(self, waves: Waves, decoded: Decoded, address: int, in_flight: InFlight) -> None:
        needs = decoded.dependencies
        if needs.writes_lds and Counter.MEMORY in needs.counters:
            self.lateness_may_matter = True
        if self.late and Counter.LDS in needs.counters and not needs.writes_lds:
            # A wave's own LDS instructions stay in order.
            for pending in in_flight.pending(Counter.LDS):
                for write in pending.held_writes:
                    write.land()
        self._held_writes = [] if self.late and needs.writes_lds else None
        if decoded.step:
            self._run(waves, decoded.step, in_flight.needed_by(needs), address, in_flight)
        pending = _Pending(address, needs.loads, needs.writes_lds, tuple(self._held_writes or ()))
        self._held_writes = None
        for counter in needs.counters:
            in_flight.issue(counter, pending, self._limits.get(counter, _COUNTER_LIMIT))

    def _run(self, waves: Waves, step: Step, early: int, address: int, in_flight: InFlight) -> None:
        if early:
            self.lateness_may_matter = True
        if not (early and self.late):
            step(waves)
            return
        issued = min(each.address for each in in_flight.pending(*Counter) if each.loads & early)
        self.early_uses[EarlyUse(issued, address)] = None
        loaded = [(file, index, mask, file[index]) for file, index, mask in _halves(waves, early)]
        for file, index, mask, value in loaded:
            file[index] = value & ~mask | POISON & mask
        step(waves)
        # The load lands after the instruction, on top of whatever the instruction wrote.
        for file, index, mask, value in loaded:
            file[index] = file[index] & ~mask | value & mask

    def note_load(self, wave_ids: Value, access: Access, size: int) -> None:
        if access.memory is self._lds:
            issued = self._in_flight[_words(access.addresses, size)].max()
            if issued:
                self.early_uses[EarlyUse(int(issued), self.instruction)] = None

    def store(self, wave_ids: Value, access: Access, data: Value) -> None:
        if self._held_writes is None or not isinstance(access.memory, Bytes):
            access.memory.store(access.addresses, data)
            return
        if access.memory is not self._lds:
            self._lds = access.memory
            self._in_flight = np.zeros(len(access.memory.data) // 4, np.int64)
        words = _words(access.addresses, data.itemsize * data.shape[-1])
        self._in_flight[words] = self.instruction
        self._held_writes.append(_HeldWrite(access, data, self._in_flight, words))


def _words(addresses: Value, size: int) -> Value:
    return np.asarray(addresses // 4)[..., None] + np.arange(-(-size // 4))


def _halves(waves: Waves, registers: int) -> list[tuple[Registers, int, Value]]:
    """The file and the index of each register in a set, with a mask of its halves in the set."""
    found = []
    for number in range(-(-registers.bit_length() // 2)):
        if halves := registers >> 2 * number & 0b11:
            file = waves.vgprs if number < FIRST_SGPR else waves.sgprs
            found.append((file, number % FIRST_SGPR, np.uint32(_HALF_MASKS[halves])))
    return found
