"""Memory as bytes, with a record of which are undefined and of who touched them last.

Addresses count bits, so that elements narrower than a byte need no arithmetic of their own.
"""

from dataclasses import dataclass

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.machine import require_affordable
from mlirfuzz.program.dtypes import Array, DType

FILLER = 0x5A
"""What unwritten memory holds. It is finite and far from 0 in every type, so its use shows."""

_ALIGNMENT = 64
# An accessor is `workgroup << _AGENT_BITS | agent`, where an agent is a thread or an iteration.
_AGENT_BITS = 32
_SEVERAL_AGENTS = (1 << _AGENT_BITS) - 1
_NOBODY = -1


def storage_bits(dtype: DType) -> int:
    """IREE keeps each `i1` in a byte of its own, and packs other narrow types."""
    return 8 if dtype is DType.I1 else dtype.bits


def accessor(workgroup: Array, agent: Array) -> Array:
    return np.asarray(workgroup << _AGENT_BITS | agent)


@dataclass(frozen=True)
class Moment:
    """Who makes each access, and how many barriers have been passed."""

    accessors: Array
    epoch: int


class _LastAccess:
    """For each byte, who last read it (or wrote it) and when."""

    def __init__(self, size: int) -> None:
        self.accessors = np.full(size, _NOBODY, np.int64)
        self.epochs = np.zeros(size, np.int32)

    def unordered_with(self, places: Array, now: Moment) -> Array:
        """Where that access was another's, and no barrier lies between. None joins workgroups."""
        last = self.accessors[places]
        other_workgroup = last >> _AGENT_BITS != now.accessors >> _AGENT_BITS
        unordered = other_workgroup | (self.epochs[places] == now.epoch)
        return np.asarray((last != _NOBODY) & (last != now.accessors) & unordered)

    def record(self, places: Array, now: Moment, shared: Array) -> None:
        """`shared` marks the places to which an earlier access still counts as well."""
        self.accessors[places], self.epochs[places] = now.accessors, now.epoch
        shared = shared | (self.accessors[places] != now.accessors)
        self.accessors[places[shared]] |= _SEVERAL_AGENTS


class Buffer:
    """An allocation of `size` bytes. A local allocation has a copy for each of its owners.

    `level` says which row of `Lanes.owners` picks the copy. It is `None` for the host's buffers.
    """

    def __init__(self, size: int, copies: int = 1, level: int | None = None) -> None:
        self.size, self.level = size, level
        self.stride = -(-max(size, 1) // _ALIGNMENT) * _ALIGNMENT
        require_affordable((copies, self.stride // 8))
        self.data = np.full(copies * self.stride, FILLER, np.uint8)
        self.unset = np.ones(copies * self.stride, np.uint8)
        self._history: tuple[_LastAccess, _LastAccess] | None = None

    def forget_accesses(self) -> None:
        """All that has happened so far comes before all that follows."""
        self._history = None

    def repeat_copies(self, times: int) -> None:
        require_affordable((times, self.data.size // 8))
        self.data, self.unset = (
            x.reshape(-1, self.stride).repeat(times, axis=0).ravel()
            for x in (self.data, self.unset)
        )
        self.forget_accesses()

    def keep_every(self, nth: int) -> None:
        """Undo `repeat_copies`."""
        self.data, self.unset = (
            x.reshape(-1, self.stride)[::nth].flatten() for x in (self.data, self.unset)
        )
        self.forget_accesses()

    def read(self, addresses: Array, dtype: DType) -> tuple[Array, Array]:
        """The elements in their own NumPy type, and which of them are undefined.

        An element that is partly set counts as defined: narrow types are read as whole words.
        """
        bits = storage_bits(dtype)
        if bits < 8:
            raw = self.data[addresses >> 3] >> (addresses & 7).astype(np.uint8) & (2**bits - 1)
            return raw.view(dtype.numpy), self.unset[addresses >> 3] != 0
        places = _places(addresses, bits)
        all_unset = int.from_bytes(b"\1" * (bits // 8))
        undefined = self.unset.view(f"u{bits // 8}")[places] == all_unset
        if dtype is DType.I1:
            return self.data[places] & 1, undefined
        return self.data.view(dtype.numpy)[places], undefined

    def write(self, addresses: Array, dtype: DType, values: Array, undefined: Array) -> None:
        """All three arrays are flat. Where addresses repeat, the last value stays."""
        bits = storage_bits(dtype)
        raw = raw_bits(values, dtype)
        if bits < 8:
            for shift in range(0, 8, bits):
                chosen = addresses & 7 == shift
                places, field = addresses[chosen] >> 3, np.uint8(2**bits - 1 << shift)
                self.data[places] = self.data[places] & ~field | raw[chosen] << shift & field
            self.unset[addresses >> 3] &= undefined
            return
        places = _places(addresses, bits)
        self.data.view(raw.dtype)[places] = raw
        all_unset = raw.dtype.type(int.from_bytes(b"\1" * (bits // 8)))
        self.unset.view(raw.dtype)[places] = undefined * all_unset

    def racing_reads(self, addresses: Array, now: Moment) -> Array:
        """Record reads, and say which of them may come before or after another's write."""
        reads, writes = self._accesses()
        places = addresses >> 3
        reads.record(places, now, reads.unordered_with(places, now))
        # Threads that all write the same value and then read it back agree in any order.
        by_several = writes.accessors[places] & _SEVERAL_AGENTS == _SEVERAL_AGENTS
        return np.asarray(writes.unordered_with(places, now) & ~by_several)

    def racing_writes(self, addresses: Array, now: Moment, changes: Array) -> Array:
        """Record writes, and say which of those that change a value race with another access."""
        reads, writes = self._accesses()
        places = addresses >> 3
        after_write = writes.unordered_with(places, now)
        races = changes & (after_write | reads.unordered_with(places, now))
        writes.record(places, now, after_write & ~changes)
        return np.asarray(races)

    def _accesses(self) -> tuple[_LastAccess, _LastAccess]:
        if self._history is None:
            self._history = _LastAccess(self.data.size), _LastAccess(self.data.size)
        return self._history


def raw_bits(values: Array, dtype: DType) -> Array:
    """Numbers as the unsigned integers that hold their bits."""
    return np.asarray(values).astype(dtype.numpy).view(f"u{dtype.numpy.itemsize}")


def _places(addresses: Array, bits: int) -> Array:
    if bits > 8 and (addresses & bits - 1).any():
        raise CannotInterpret("an element is not aligned to its size")
    return np.asarray(addresses >> bits.bit_length() - 1)


@dataclass(frozen=True)
class Span:
    """A range of bytes in a buffer: a resource of the host, or a binding of a dispatch."""

    buffer: Buffer
    start: int
    length: int

    @property
    def contents(self) -> bytes:
        return self.buffer.data[self.start : self.start + self.length].tobytes()
