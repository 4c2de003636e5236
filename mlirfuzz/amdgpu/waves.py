"""The registers of many waves, which execute each instruction together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from mlirfuzz.amdgpu.memory import Memory, Monitor, Segment
from mlirfuzz.amdgpu.values import BOOL, POISON, U8, U32, Value, join

# Places in the scalar file. SCC is kept there too, as a boolean.
VCC = 106
FIRST_TTMP = 108
M0 = 124
EXEC = 126
SCC = 128
# Of the MODE register, only the bits that keep subnormals are held.
MODE = 129
KEEPS_SUBNORMALS = np.uint32(0xF0)
# The accumulation registers follow the vector registers.
FIRST_AGPR = 256

_LANE_IDS = np.arange(64, dtype=U32)


@dataclass(frozen=True)
class Storage:
    """The memories that a set of waves can reach, and where in them their own parts start."""

    memory: Memory
    lds: Segment
    lds_starts: Value
    scratch: Segment
    scratch_starts: Value
    # The launch's number for each wave, as a column.
    wave_ids: Value
    monitor: Monitor

    def only(self, rows: Value) -> "Storage":
        return replace(
            self,
            lds_starts=self.lds_starts[rows],
            scratch_starts=self.scratch_starts[rows],
            wave_ids=self.wave_ids[rows],
        )


class Registers(dict[int, Value]):
    """A register file in which whatever has not been written holds poison."""

    def __missing__(self, index: int) -> Value:
        return POISON


class _Borrowed(Registers):
    """Some waves' part of another register file, copied out as it is needed."""

    def __init__(self, lender: Registers, rows: Value) -> None:
        self._lender = lender
        self._rows = rows
        self._as_lent: dict[int, Value] = {}

    def __missing__(self, index: int) -> Value:
        value = self._lender[index]
        if value.ndim == 2 and len(value) > 1:
            value = value.take(self._rows, axis=0)
        self[index] = self._as_lent[index] = value
        return value

    def give_back(self, wave_count: int) -> None:
        for index, new in self.items():
            if new is not self._as_lent.get(index):
                old = self._lender[index]
                if old.ndim == new.ndim == 0 and old == new:
                    continue
                width = max(value.shape[-1] if value.ndim else 1 for value in (old, new))
                merged = self._lender[index] = np.empty((wave_count, width), new.dtype)
                merged[...] = old
                merged[self._rows] = new


class Waves:
    def __init__(self, count: int, size: int, storage: Storage) -> None:
        self.shape = (count, size)
        self.size = size
        self.storage = storage
        self.lane_ids = _LANE_IDS[:size]
        self.sgprs = Registers({SCC: np.True_, MODE: KEEPS_SUBNORMALS})
        self.vgprs = Registers()
        # The lanes that EXEC enables. None stands for all, and spares every write a select.
        self.active: Value | None = None

    @contextmanager
    def only(self, rows: Value) -> Iterator["Waves"]:
        """Some of these waves, for as long as they go their own way."""
        part = Waves(len(rows), self.size, self.storage.only(rows))
        files = _Borrowed(self.sgprs, rows), _Borrowed(self.vgprs, rows)
        part.sgprs, part.vgprs = files
        part.update_active()
        yield part
        for file in files:
            file.give_back(self.shape[0])

    def update_active(self) -> None:
        """Call after EXEC changes."""
        mask = self.mask_at(EXEC)
        self.active = self.lanes_of(mask) if (~mask).any() else None

    def set_sgpr(self, index: int, value: Value) -> None:
        self.sgprs[index] = value

    def set_vgpr(self, index: int, value: Value) -> None:
        """Writes the active lanes."""
        if self.active is not None:
            value = np.where(self.active, value, self.vgprs[index])
        self.vgprs[index] = value

    def spread(self, value: Value) -> Value:
        """`value` with an element for each lane of each wave."""
        if value.shape == self.shape:
            return value
        spread = np.empty(self.shape, value.dtype)
        spread[...] = value
        return spread

    def by_lane(self, value: Value) -> Value:
        """`value` with an element for each lane, in a single row if all waves agree on it."""
        if value.ndim == 2 and value.shape[1] == self.size:
            return value
        rows = np.empty((len(value) if value.ndim == 2 else 1, self.size), value.dtype)
        rows[...] = value
        return rows

    def mask_at(self, index: int) -> Value:
        """The lane mask that starts at scalar register `index`."""
        low = self.sgprs[index]
        return low if self.size == 32 else join(low, self.sgprs[index + 1])

    def lanes_of(self, mask: Value) -> Value:
        """A boolean for each bit of a lane mask."""
        octets = np.ascontiguousarray(mask).view(U8)
        return np.unpackbits(octets, bitorder="little").view(BOOL).reshape(-1, self.size)

    def set_mask(self, index: int, lanes: Value) -> None:
        """Stores a boolean for each lane as the lane mask at scalar register `index`."""
        octets = np.packbits(self.by_lane(lanes), bitorder="little")
        words = octets.view(U32).reshape(-1, self.size // 32)
        for word in range(self.size // 32):
            self.sgprs[index + word] = words[0, word] if len(words) == 1 else words[:, word, None]
        if index == EXEC:
            self.update_active()


# One instruction, ready to run.
Step: TypeAlias = Callable[[Waves], None]
