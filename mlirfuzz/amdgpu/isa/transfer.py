"""Loads, stores and atomics, in every address space."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlirfuzz.amdgpu.isa import addressing
from mlirfuzz.amdgpu.isa.addressing import ALL_LANES, Locator, Transfer
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import reader, register_index, writer
from mlirfuzz.amdgpu.isa.operation import Function
from mlirfuzz.amdgpu.memory import Access
from mlirfuzz.amdgpu.values import I8, I64, TYPES, U8, U16, U32, DType, Value, field
from mlirfuzz.amdgpu.waves import M0, Step, Waves

# They steer caches, of which there are none. On an atomic, the operands show what is returned.
_CACHE_POLICIES = ("glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope")


@dataclass(frozen=True)
class Format:
    """What one lane transfers: `count` elements of type `unit`."""

    unit: DType
    count: int = 1
    # The half of the register that takes part, if only one does.
    half: int | None = None

    @property
    def size(self) -> int:
        return self.unit.itemsize * self.count


_WORDS = {f"b{32 * count}": Format(U32, count) for count in (1, 2, 3, 4)}
_LOADS = {
    **_WORDS,
    **{name: Format(TYPES[name]) for name in ("u8", "i8", "u16", "i16")},
    **{
        f"{prefix}_{name}": Format(unit, half=half)
        for half, prefix in enumerate(("d16", "d16_hi"))
        for name, unit in (("u8", U8), ("i8", I8), ("b16", U16))
    },
}
_STORES = {
    **_WORDS,
    "b8": Format(U8),
    "b16": Format(U16),
    "d16_hi_b8": Format(U8, half=1),
    "d16_hi_b16": Format(U16, half=1),
}

_UPDATES: dict[str, tuple[Function, tuple[str, ...]]] = {
    "add": (operator.add, ("u32", "u64", "f32", "f64")),
    "sub": (operator.sub, ("u32", "u64")),
    "min": (np.minimum, ("u32", "u64", "i32", "i64")),
    "max": (np.maximum, ("u32", "u64", "i32", "i64")),
    "and": (operator.and_, ("b32", "b64")),
    "or": (operator.or_, ("b32", "b64")),
    "xor": (operator.xor, ("b32", "b64")),
    "swap": (lambda old, new: new, ("b32", "b64")),
    "cmpswap": (lambda old, new, expected: np.where(old == expected, new, old), ("b32", "b64")),
}

_SPACES: dict[str, Callable[[Instruction, Sequence[str], Transfer], Locator]] = {
    "global": addressing.global_,
    "scratch": addressing.scratch,
    "flat": addressing.flat,
    "buffer": addressing.buffer,
    "ds": lambda instruction, operands, transfer: addressing.lds(
        operands[0], instruction.number("offset"), transfer
    ),
}


def _read(waves: Waves, access: Access, unit: DType, count: int) -> Value:
    waves.storage.monitor.note_load(waves.storage.wave_ids, access, unit.itemsize * count)
    return access.memory.load(access.addresses, unit, count)


def _gather(waves: Waves, accesses: list[Access], format: Format) -> Value:
    """What the lanes read, with the elements of each in the last axis."""
    if not accesses:
        return np.zeros(format.count, format.unit)
    if accesses[0].lanes is ALL_LANES:
        return _read(waves, accesses[0], format.unit, format.count)
    data = np.zeros((*waves.shape, format.count), format.unit)
    for access in accesses:
        part = data[..., access.words]
        part[access.lanes] = _read(waves, access, format.unit, part.shape[-1])
    return data


def _scatter(waves: Waves, accesses: list[Access], data: Value) -> None:
    for access in accesses:
        part = data[..., access.words][access.lanes]
        by_lane = Access(access.memory, access.lanes, _addresses_for(access, part), access.words)
        waves.storage.monitor.store(waves.storage.wave_ids, by_lane, part)


def _addresses_for(access: Access, data: Value) -> Value:
    """An address for each lane that has `data`, even where lanes share one."""
    shape = data.shape[:-1]
    addresses = access.addresses
    return addresses if addresses.shape == shape else np.broadcast_to(addresses, shape)


def _registers(waves: Waves, first: int, format: Format) -> Value:
    """What the lanes write."""
    data = np.empty((*waves.shape, format.count), format.unit)
    for word in range(format.count):
        value = waves.vgprs[first + word]
        data[..., word] = field(value, 1, U16) if format.half else value
    return data


def _load_step(destination: str, locators: Sequence[Locator], format: Format) -> Step:
    """Fills consecutive registers from each locator in turn."""
    first = register_index(destination)
    if format.half is not None:
        write_half = writer(destination, U16, bool(format.half))
        return lambda waves: write_half(
            waves, _gather(waves, locators[0](waves), format)[..., 0].astype(U16)
        )

    def step(waves: Waves) -> None:
        index = first
        for data in [_gather(waves, locate(waves), format) for locate in locators]:
            for word in range(format.count):
                waves.set_vgpr(index, data[..., word].astype(U32))
                index += 1

    return step


def _store_step(sources: Sequence[str], locators: Sequence[Locator], format: Format) -> Step:
    firsts = [register_index(text) for text in sources]

    def step(waves: Waves) -> None:
        for first, locate in zip(firsts, locators, strict=True):
            _scatter(waves, locate(waves), _registers(waves, first, format))

    return step


def _locator(instruction: Instruction, operands: Sequence[str], transfer: Transfer) -> Locator:
    instruction.allow("offset", "offen", "lds", *_CACHE_POLICIES)
    return _SPACES[instruction.name.partition("_")[0]](instruction, operands, transfer)


def _data_and_address(instruction: Instruction, operands: Sequence[str]) -> tuple[str, list[str]]:
    """Buffer instructions name their data first, and all others second."""
    address = list(operands)
    return address.pop(0 if instruction.name.startswith("buffer") else 1), address


def _load(format: Format, instruction: Instruction) -> Step:
    if "lds" in instruction.modifiers:
        return _load_to_lds(format, instruction)
    destination, *address = instruction.operands
    locate = _locator(instruction, address, Transfer(format.size, writes=False))
    return _load_step(destination, [locate], format)


def _store(format: Format, instruction: Instruction) -> Step:
    data, address = _data_and_address(instruction, instruction.operands)
    locate = _locator(instruction, address, Transfer(format.size, writes=True))
    return _store_step([data], [locate], format)


def _load_to_lds(format: Format, instruction: Instruction) -> Step:
    """Each lane's data goes to LDS, where M0 and the offset point to lane 0's.

    A lane has a word there, or four words if it loads more than one.
    """
    locate = _locator(instruction, instruction.operands, Transfer(format.size, writes=False))
    offset = instruction.number("offset") % 2**32
    stride = 4 if format.count == 1 else 16

    def step(waves: Waves) -> None:
        data = _gather(waves, locate(waves), format).astype(U32)
        places = waves.sgprs[M0] + offset + stride * waves.lane_ids
        accesses = addressing.in_lds(waves, places, Transfer(4 * format.count, writes=True))
        _scatter(waves, accesses, np.broadcast_to(data, (*waves.shape, format.count)))

    return step


def _two_addresses(format: Format, stride: int, instruction: Instruction) -> Step:
    """Two LDS accesses, at offsets that count elements."""
    instruction.allow("offset0", "offset1")
    is_store = instruction.name.startswith("ds_store")
    address = instruction.operands[0 if is_store else 1]
    transfer = Transfer(format.size, writes=is_store)
    locators = [
        addressing.lds(address, instruction.number(offset) * format.size * stride, transfer)
        for offset in ("offset0", "offset1")
    ]
    if is_store:
        return _store_step(instruction.operands[1:], locators, format)
    return _load_step(instruction.operands[0], locators, format)


def returns_old_value(atomic: Instruction) -> bool:
    modifiers = atomic.modifiers
    by_modifier = "glc" in modifiers or "sc0" in modifiers or "RETURN" in modifiers.get("th", "")
    return by_modifier or "_rtn_" in atomic.name


def _atomic(update: Function, dtype: DType, instruction: Instruction) -> Step:
    name, operands = instruction.name, instruction.operands
    returns = returns_old_value(instruction)
    # A buffer atomic returns the old value in its data registers.
    rest = operands[1:] if returns and not name.startswith("buffer") else operands
    data, address = _data_and_address(instruction, rest)
    locate = _locator(instruction, address, Transfer(dtype.itemsize, writes=True))
    words = dtype.itemsize // 4
    sources = Format(U32, words * (2 if "cmpswap" in name else 1))
    first = register_index(data)
    write = writer(operands[0] if returns else "null", dtype)

    def step(waves: Waves) -> None:
        values = _registers(waves, first, sources).view(dtype)
        old = np.zeros(waves.shape, dtype)
        for access in locate(waves):
            waves.storage.monitor.note_load(waves.storage.wave_ids, access, dtype.itemsize)
            part = values[access.lanes]
            addresses = _addresses_for(access, part)
            found = _apply_in_turn(
                access, addresses.ravel(), part.reshape(addresses.size, -1), update
            )
            old[access.lanes] = found.reshape(addresses.shape)
        write(waves, old)

    return step


def _apply_in_turn(access: Access, addresses: Value, values: Value, update: Function) -> Value:
    """Updates memory so that lanes which share an address see each other's results."""
    old = np.empty(len(addresses), values.dtype)
    waiting = np.arange(len(addresses))
    while len(waiting):
        _, firsts = np.unique(addresses[waiting], return_index=True)
        turn, waiting = waiting[firsts], np.delete(waiting, firsts)
        old[turn] = access.memory.load(addresses[turn], values.dtype, 1)[:, 0]
        access.memory.store(addresses[turn], update(old[turn], *values[turn].T)[:, None])
    return old


def _scalar_load(format: Format, instruction: Instruction) -> Step:
    instruction.allow("offset", *_CACHE_POLICIES)
    destination, base_text, offset_text = instruction.operands
    first, base = register_index(destination), reader(base_text, I64)
    # The last operand is either a register or the immediate, which is signed.
    is_immediate = offset_text.startswith(("0x", "-0x"))
    offset = reader("0" if is_immediate else offset_text, U32)
    immediate = int(offset_text, 0) if is_immediate else instruction.number("offset")

    def step(waves: Waves) -> None:
        addresses = base(waves) + offset(waves) + immediate & -format.unit.itemsize
        access = Access(waves.storage.memory, ALL_LANES, addresses, slice(None))
        data = _read(waves, access, format.unit, format.count).astype(U32)
        for word, value in enumerate(np.moveaxis(data, -1, 0)):
            waves.set_sgpr(first + word, value)

    return step


_ATOMICS = [(name, update, t) for name, (update, types) in _UPDATES.items() for t in types]

TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    **{
        f"s_load_b{32 * count}": partial(_scalar_load, Format(U32, count))
        for count in (1, 2, 3, 4, 8, 16)
    },
    **{
        f"s_load_{name}": partial(_scalar_load, _LOADS[name]) for name in ("u8", "i8", "u16", "i16")
    },
    **{
        f"{space}_load_{name}": partial(_load, format)
        for space in _SPACES
        for name, format in _LOADS.items()
    },
    **{
        f"{space}_store_{name}": partial(_store, format)
        for space in _SPACES
        for name, format in _STORES.items()
    },
    **{
        f"global_load_lds_{name}": partial(_load_to_lds, _LOADS[name])
        for name in ("u8", "i8", "u16", "i16", "b32", "b96", "b128")
    },
    **{
        f"ds_{verb}_2addr{suffix}_{name}": partial(_two_addresses, _WORDS[name], stride)
        for verb in ("load", "store")
        for suffix, stride in (("", 1), ("_stride64", 64))
        for name in ("b32", "b64")
    },
    **{
        f"{space}_atomic_{name}_{t}": partial(_atomic, update, TYPES[t])
        for space in ("global", "flat", "buffer")
        for name, update, t in _ATOMICS
    },
    **{
        f"ds_{name}{returning}_{t}": partial(_atomic, update, TYPES[t])
        for returning in ("", "_rtn")
        for name, update, t in _ATOMICS
        if "swap" not in name
    },
}
