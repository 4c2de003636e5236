"""Where in memory each lane of an instruction reads or writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from mlirfuzz.amdgpu.chips import Architecture
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import (
    LDS_APERTURE,
    SCRATCH_APERTURE,
    reader,
    register_index,
)
from mlirfuzz.amdgpu.memory import Access, Segment
from mlirfuzz.amdgpu.values import I64, U32, Value, join
from mlirfuzz.amdgpu.waves import Waves

_WHOLE = slice(None)
ALL_LANES = (_WHOLE, _WHOLE)

# Fields of a buffer descriptor's second and fourth words.
_BASE_HIGH = 0xFFFF
_STRIDE = 0x3FFF << 16
_ADDS_LANE_ID = 1 << 23
_RANGE_CHECK_SHIFT = 28
# RDNA's range checks: below this they are for structured buffers, above it for raw ones.
_CHECK_ONLY_EMPTY = 2
_UNBOUNDED = 2**62
SCRATCH_DESCRIPTOR = (0, 1 << 31, 2**32 - 1, _ADDS_LANE_ID | 0x5C7A)
"""What CDNA2 kernels are given to reach scratch. Its last word tells it from any other."""


@dataclass(frozen=True)
class Transfer:
    size: int
    writes: bool


Locator: TypeAlias = Callable[[Waves], list[Access]]


def _index(lanes: Value | None) -> Value:
    """Where all waves have the same lanes on, picking columns beats applying a mask."""
    if lanes is None:
        return ALL_LANES
    return (_WHOLE, lanes[0].nonzero()[0]) if len(lanes) == 1 else lanes


def _pick(waves: Waves, value: Value, index: Value) -> Value:
    if index is ALL_LANES:
        return value
    return waves.by_lane(value)[index] if isinstance(index, tuple) else waves.spread(value)[index]


def _among_active(waves: Waves, chosen: Value) -> Value:
    return waves.by_lane(chosen if waves.active is None else chosen & waves.active)


def _in_memory(
    waves: Waves, addresses: Value, lanes: Value | None, words: slice = _WHOLE
) -> list[Access]:
    index = _index(lanes)
    addresses = _pick(waves, addresses, index)
    return [Access(waves.storage.memory, index, addresses, words)] if addresses.size else []


def _in_segment(
    waves: Waves, segment: Segment, offsets: Value, lanes: Value | None, transfer: Transfer
) -> list[Access]:
    storage, index = waves.storage, _index(lanes)
    offsets = _pick(waves, offsets, index)
    if not offsets.size:
        return []
    starts = storage.lds_starts if segment is storage.lds else storage.scratch_starts
    confined = segment.confine(offsets, transfer.size, writing=transfer.writes)
    return [Access(segment, index, _pick(waves, starts, index) + confined, _WHOLE)]


def in_lds(waves: Waves, offsets: Value, transfer: Transfer) -> list[Access]:
    return _in_segment(waves, waves.storage.lds, offsets, waves.active, transfer)


def lds(address: str, offset: int, transfer: Transfer) -> Locator:
    read = reader(address, U32)
    return lambda waves: in_lds(waves, read(waves) + offset, transfer)


def scratch(instruction: Instruction, operands: Sequence[str], transfer: Transfer) -> Locator:
    vector, scalar = (reader(text, U32) for text in operands)
    offset = np.uint32(instruction.number("offset") % 2**32)
    return lambda waves: _in_segment(
        waves, waves.storage.scratch, scalar(waves) + offset + vector(waves), waves.active, transfer
    )


def global_(instruction: Instruction, operands: Sequence[str], transfer: Transfer) -> Locator:
    """A 64-bit address in each lane, or a scalar base and a 32-bit offset in each lane."""
    vector_text, scalar_text = operands
    vector = reader(vector_text, I64 if scalar_text == "off" else U32)
    scalar, offset = reader(scalar_text, I64), instruction.number("offset")
    return lambda waves: _in_memory(waves, scalar(waves) + offset + vector(waves), waves.active)


def flat(instruction: Instruction, operands: Sequence[str], transfer: Transfer) -> Locator:
    """A 64-bit address whose high word tells LDS and scratch from global memory."""
    read, offset = reader(operands[0], I64), instruction.number("offset")

    def locate(waves: Waves) -> list[Access]:
        base, storage = read(waves), waves.storage
        is_lds, is_scratch = base >> 32 == LDS_APERTURE, base >> 32 == SCRATCH_APERTURE
        addresses = base + offset
        offsets = addresses.astype(U32)
        return [
            *_in_memory(waves, addresses, _among_active(waves, ~(is_lds | is_scratch))),
            *_in_segment(waves, storage.lds, offsets, _among_active(waves, is_lds), transfer),
            *_in_segment(
                waves, storage.scratch, offsets, _among_active(waves, is_scratch), transfer
            ),
        ]

    return locate


def buffer(instruction: Instruction, operands: Sequence[str], transfer: Transfer) -> Locator:
    """An offset into a raw buffer, whose descriptor gives a base and a size.

    Going past that size is no fault: compilers rely on it to mask loads and stores. Each word of
    a wide access is checked on its own.
    """
    vector_text, descriptor_text, scalar_text = operands
    vector, scalar = reader(vector_text, U32), reader(scalar_text, U32)
    first, offset = register_index(descriptor_text), instruction.number("offset")
    architecture = instruction.machine.architecture
    unit = min(transfer.size, 4)

    def locate(waves: Waves) -> list[Access]:
        descriptor = [waves.sgprs[first + i] for i in range(4)]
        if descriptor[3].ndim == 0 and descriptor[3] == SCRATCH_DESCRIPTOR[3]:
            # The base and the scalar offset count the bytes of a whole wave.
            offsets = (descriptor[0] + scalar(waves)) // waves.size + vector(waves) + offset
            return _in_segment(waves, waves.storage.scratch, offsets, waves.active, transfer)
        base, size = _describe(waves, descriptor, architecture)
        offsets = (vector(waves) + offset).astype(I64) + scalar(waves)
        addresses, room = base + offsets, size - offsets
        if room.min() >= transfer.size:
            return _in_memory(waves, addresses, waves.active)
        fits = _among_active(waves, room >= transfer.size)
        accesses = _in_memory(waves, addresses, fits)
        if transfer.size > unit and (partly := _among_active(waves, room >= unit) & ~fits).any():
            for word in range(transfer.size // unit - 1):
                lanes = partly & (room >= unit * (word + 1))
                accesses += _in_memory(waves, addresses + unit * word, lanes, slice(word, word + 1))
        return accesses

    return locate


def _describe(waves: Waves, words: list[Value], architecture: Architecture) -> tuple[Value, Value]:
    """The base and the size that a buffer descriptor gives."""
    if any(word.ndim for word in words):
        base, size, is_raw = _read_descriptor(architecture, *words)
    else:
        base, size, is_raw = _read_uniform_descriptor(architecture, *map(int, words))
    if is_raw is not np.True_ and _among_active(waves, ~is_raw).any():
        raise unsupported("a buffer descriptor with a stride or a swizzle")
    return base, size


def _read_descriptor(
    architecture: Architecture, low: Value, high: Value, records: Value, flags: Value
) -> tuple[Value, Value, Value]:
    size = records.astype(I64)
    is_raw = high & (architecture.swizzle_bits | _STRIDE) | flags & _ADDS_LANE_ID == 0
    if architecture.selects_range_check:
        check = flags >> _RANGE_CHECK_SHIFT & 3
        is_raw = is_raw & (check >= _CHECK_ONLY_EMPTY)
        size = size + ((check == _CHECK_ONLY_EMPTY) & (records != 0)) * _UNBOUNDED
    return join(low, high & _BASE_HIGH).view(I64), size, is_raw


@lru_cache(maxsize=64)
def _read_uniform_descriptor(architecture: Architecture, *words: int) -> tuple[Value, Value, Value]:
    return _read_descriptor(architecture, *map(np.uint32, words))
