"""Device memory, in which every access is checked against the allocations."""

import ctypes
from bisect import bisect_right, insort
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.values import POISON, U8, DType, Value

# IREE promises LLVM that buffers are aligned to 64 bytes, which entitles LLVM to widen a load up
# to the next such boundary. Those bytes may be read, and hold poison.
_READ_GRANULE = 64
_ALLOCATION_ALIGNMENT = 256
# Unused space after each allocation, so that an overrun does not land in the next one.
_RED_ZONE = 4096
_WIDEST_LANE_ACCESS = 16

_start = attrgetter("start")


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def host_array(address: int, ctype: Any, count: int) -> NDArray[Any]:
    return np.ctypeslib.as_array((ctype * count).from_address(address))


def _poisoned(size: int) -> NDArray[np.uint8]:
    return np.full(round_up(size, 4) // 4, POISON).view(U8)


@cache
def _opaque(size: int) -> DType:
    return np.dtype((np.void, size))


class Bytes:
    """Storage that is read and written at many offsets at once, aligned or not.

    Data has the shape of the offsets and one more axis, of `count` elements of type `unit`.
    """

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        self._windows: dict[int, Value] = {}

    def load(self, offsets: Value, unit: DType, count: int) -> Value:
        return self._window(unit.itemsize * count)[offsets[..., None]].view(unit)

    def store(self, offsets: Value, data: Value) -> None:
        size = data.itemsize * data.shape[-1]
        self._window(size)[offsets[..., None]] = np.ascontiguousarray(data).view(_opaque(size))

    def _window(self, size: int) -> Value:
        """A view whose element `i` is the `size` bytes from offset `i` on."""
        if size not in self._windows:
            length = len(self.data) - size + 1
            self._windows[size] = np.ndarray(length, _opaque(size), self.data, strides=1)
        return self._windows[size]


class Allocation(Bytes):
    """An allocation. Its device address is its host address, as with managed memory."""

    def __init__(self, data: NDArray[np.uint8], size: int) -> None:
        super().__init__(data)
        self.start: int = data.ctypes.data
        self.size = size

    @classmethod
    def allocate(cls, size: int) -> "Allocation":
        backing = _poisoned(_ALLOCATION_ALIGNMENT + size + _RED_ZONE)
        skip = -backing.ctypes.data % _ALLOCATION_ALIGNMENT
        return cls(backing[skip : skip + round_up(size, _READ_GRANULE)], size)

    @classmethod
    def borrowing(cls, address: int, size: int) -> "Allocation":
        """Host memory that someone else owns. The rest of its last granule shares its page."""
        readable = round_up(address + size, _READ_GRANULE) - address
        return cls(host_array(address, ctypes.c_uint8, readable), size)

    @classmethod
    def holding(cls, contents: bytes | bytearray) -> "Allocation":
        region = cls.allocate(len(contents))
        region.data[: len(contents)] = np.frombuffer(contents, U8)
        return region


class Journal:
    """What each allocation held before it was first written to."""

    def __init__(self) -> None:
        self._before: dict[Allocation, bytes] = {}

    def remember(self, region: Allocation) -> None:
        if region not in self._before:
            self._before[region] = region.data[: region.size].tobytes()

    def changes(self) -> dict[Allocation, bytes]:
        """The contents of each allocation that differs from how it was."""
        now = {region: region.data[: region.size].tobytes() for region in self._before}
        return {region: data for region, data in now.items() if data != self._before[region]}

    def undo(self) -> None:
        self.redo(self._before)

    def redo(self, changes: dict[Allocation, bytes]) -> None:
        for region, data in changes.items():
            region.data[: region.size] = np.frombuffer(data, U8)


class Memory:
    """The global address space."""

    def __init__(self) -> None:
        self._regions: list[Allocation] = []
        self._journal: Journal | None = None

    @contextmanager
    def journal(self) -> Iterator[Journal]:
        """Lets the stores that are made meanwhile be undone."""
        self._journal = Journal()
        try:
            yield self._journal
        finally:
            self._journal = None

    def add(self, region: Allocation) -> int:
        insort(self._regions, region, key=_start)
        return region.start

    def remove(self, start: int) -> None:
        self._regions = [region for region in self._regions if region.start != start]

    def load(self, addresses: Value, unit: DType, count: int) -> Value:
        parts = list(self._split(addresses, unit.itemsize * count, "load"))
        if len(parts) == 1:
            return parts[0][0].load(addresses - parts[0][0].start, unit, count)
        data = np.empty((*addresses.shape, count), unit)
        for region, chosen in parts:
            data[chosen] = region.load(addresses[chosen] - region.start, unit, count)
        return data

    def store(self, addresses: Value, data: Value) -> None:
        for region, chosen in self._split(addresses, data.itemsize * data.shape[-1], "store"):
            if self._journal:
                self._journal.remember(region)
            region.store(addresses[chosen] - region.start, data[chosen])

    def _split(self, addresses: Value, size: int, verb: str) -> Iterator[tuple[Allocation, Value]]:
        """Each allocation that the accesses touch, with an index of those that touch it."""
        first, last = int(addresses.min()), int(addresses.max())
        region, limit = self._containing(first, size, verb)
        if last <= limit:
            yield region, ...
            return
        while True:
            yield region, (addresses >= first) & (addresses <= limit)
            if last <= limit:
                return
            first = int(addresses[addresses > limit].min())
            region, limit = self._containing(first, size, verb)

    def _region_before(self, address: int) -> Allocation | None:
        """The last allocation that starts at or before `address`."""
        index = bisect_right(self._regions, address, key=_start)
        return self._regions[index - 1] if index else None

    def _containing(self, address: int, size: int, verb: str) -> tuple[Allocation, int]:
        """The allocation that holds an access, and the last address at which one like it fits."""
        region = self._region_before(address)
        detail = f"{size} bytes, far from any buffer"
        if region is not None:
            limit = region.start + (len(region.data) if verb == "load" else region.size) - size
            if address <= limit:
                return region, limit
            if (offset := address - region.start) < region.size + _RED_ZONE:
                detail = f"{size} bytes at offset {offset} of a buffer of {region.size} bytes"
        raise GpuFault(GpuFaultKind.OUT_OF_BOUNDS, f"{verb} outside any buffer", detail)


class Segment(Bytes):
    """Memory of which each owner has its own copy: a workgroup's LDS, a lane's scratch."""

    def __init__(self, name: str, owners: int, size: int, *, is_shared: bool = False) -> None:
        self.is_shared = is_shared
        self.name = name
        self.size = size
        self.stride = round_up(size + _WIDEST_LANE_ACCESS, 4)
        super().__init__(_poisoned(owners * self.stride))

    def confine(self, offsets: Value, size: int, *, writing: bool) -> Value:
        """Offsets that stay within their owner's copy.

        The hardware lets a load stray, so one that does reads the poison behind the copy and
        counts only if its value is used.
        """
        if not writing:
            return np.minimum(offsets, self.size)
        if (last := int(offsets.max())) + size > self.size:
            detail = f"{size} bytes at offset {last} of {self.size}"
            raise GpuFault(GpuFaultKind.OUT_OF_BOUNDS, f"store outside {self.name}", detail)
        return offsets


@dataclass(frozen=True, slots=True)
class Access:
    """Part of what an instruction transfers. Lanes in no part read zeros and write nothing."""

    memory: Memory | Bytes
    # An index into arrays of (waves, lanes). `addresses` broadcasts to what it selects.
    lanes: Value
    addresses: Value
    # Which of a lane's words lie at its address.
    words: slice


class Monitor:
    """Sees every access that waves make. This one lets each happen, and takes no note of it.

    `wave_ids` is a column with the launch's number for each wave that executes the instruction.
    """

    # The address of the instruction that is executing.
    instruction = 0

    def note_load(self, wave_ids: Value, access: Access, size: int) -> None:
        """Called for each load of `size` bytes a lane, and for each atomic."""

    def store(self, wave_ids: Value, access: Access, data: Value) -> None:
        """Makes a store. The access has an address for each lane of `data`."""
        access.memory.store(access.addresses, data)

    def open_barrier(self) -> None:
        """Called whenever every wave has either reached a barrier or ended."""
