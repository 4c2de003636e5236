"""Instructions that move data between lanes, or between registers chosen at run time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.bitwise import count_ones, low_ones
from mlirfuzz.amdgpu.isa.operands import Reader, reader, register_index, writer
from mlirfuzz.amdgpu.isa.operation import assignment
from mlirfuzz.amdgpu.values import I64, POISON, U32, Value, join
from mlirfuzz.amdgpu.waves import M0, Step, Waves

_ZERO = np.uint32(0)


def _from_lanes(waves: Waves, value: Value, lanes: Value) -> Value:
    """For each element of `lanes`, what that lane of the same wave holds."""
    value = waves.by_lane(value)
    if np.ndim(lanes) < 2 or len(lanes) == 1:
        moved = value.take(np.ravel(lanes), axis=1)
        return moved[0, 0] if moved.size == 1 else moved
    return np.take_along_axis(waves.spread(value), lanes, axis=1)


def _from_active_lanes(waves: Waves, value: Value, lanes: Value, otherwise: Value) -> Value:
    moved = _from_lanes(waves, value, lanes)
    if waves.active is None:
        return moved
    return np.where(_from_lanes(waves, waves.active, lanes), moved, otherwise)


def _sources(instruction: Instruction) -> list[Reader]:
    return [reader(text, U32) for text in instruction.operands[1:]]


def _result(instruction: Instruction, evaluate: Reader, *modifiers: str) -> Step:
    instruction.allow(*modifiers)
    return assignment([writer(instruction.operands[0], U32)], evaluate)


def _read_first_lane(instruction: Instruction) -> Step:
    (value,) = _sources(instruction)

    def evaluate(waves: Waves) -> Value:
        first = 0 if waves.active is None else waves.active.argmax(axis=1, keepdims=True)
        return _from_lanes(waves, value(waves), first)

    return _result(instruction, evaluate)


def _read_lane(instruction: Instruction) -> Step:
    value, lane = _sources(instruction)
    return _result(
        instruction, lambda waves: _from_lanes(waves, value(waves), lane(waves) % waves.size)
    )


def _write_lane(instruction: Instruction) -> Step:
    instruction.allow()
    index = register_index(instruction.operands[0])
    value, lane = _sources(instruction)

    def step(waves: Waves) -> None:
        chosen = waves.lane_ids == lane(waves) % waves.size
        waves.vgprs[index] = np.where(chosen, value(waves), waves.vgprs[index])

    return step


def _count_lower_lanes(instruction: Instruction) -> Step:
    mask, addend = _sources(instruction)
    first = 32 if "_hi_" in instruction.name else 0
    lower = low_ones(np.clip(np.arange(instruction.machine.wave_size) - first, 0, 32).astype(U32))
    return _result(instruction, lambda waves: count_ones(mask(waves) & lower) + addend(waves))


def _permute_rows(instruction: Instruction) -> Step:
    """Each lane reads any lane of its row of 16 or, with an `x`, of the neighbouring row."""
    value, low, high = _sources(instruction)
    old = reader(instruction.operands[0], U32)
    reads_inactive, reads_zero = instruction.flags("op_sel", 2)[:2]
    lane = np.arange(instruction.machine.wave_size, dtype=U32)
    row = lane // 16 * 16 ^ (16 if "permlanex" in instruction.name else 0)

    def evaluate(waves: Waves) -> Value:
        lanes = (row | join(low(waves), high(waves)) >> lane % 16 * 4 & 15).astype(I64)
        if reads_inactive:
            return _from_lanes(waves, value(waves), lanes)
        return _from_active_lanes(waves, value(waves), lanes, _ZERO if reads_zero else old(waves))

    return _result(instruction, evaluate, "op_sel")


def _swap_halves(instruction: Instruction) -> Step:
    if instruction.machine.wave_size == 32:
        return lambda waves: None
    (value,) = _sources(instruction)
    return _result(instruction, lambda waves: _from_lanes(waves, value(waves), waves.lane_ids ^ 32))


def _swap_rows(span: int, instruction: Instruction) -> Step:
    """Swaps the odd rows of `span` lanes in one register with the even rows of another."""
    instruction.allow()
    first, second = (reader(text, U32) for text in instruction.operands)
    is_odd = np.arange(instruction.machine.wave_size) & span != 0

    def evaluate(waves: Waves) -> tuple[Value, Value]:
        if waves.active is not None:
            raise unsupported(f"{instruction.mnemonic} with inactive lanes")
        a, b, across = first(waves), second(waves), waves.lane_ids ^ span
        return (
            np.where(is_odd, _from_lanes(waves, b, across), a),
            np.where(is_odd, b, _from_lanes(waves, a, across)),
        )

    return assignment([writer(text, U32) for text in instruction.operands], evaluate)


def _backward_permute(instruction: Instruction) -> Step:
    address, value = _sources(instruction)
    offset = instruction.number("offset")
    span = min(instruction.machine.architecture.permute_span, instruction.machine.wave_size)

    def evaluate(waves: Waves) -> Value:
        lanes = waves.lane_ids // span * span + (address(waves) + offset) // 4 % span
        return _from_active_lanes(waves, value(waves), lanes, _ZERO)

    return _result(instruction, evaluate, "offset")


def _swizzled(lane: Value, pattern: str) -> Value:
    """The lane that each lane reads, given LLVM's spelling of the pattern."""
    mode, *arguments = pattern.removeprefix("swizzle(").removesuffix(")").split(",")
    match mode, arguments:
        case "QUAD_PERM", order:
            return lane & ~3 | np.array([int(source) for source in order])[lane & 3]
        case "SWAP", [size]:
            return lane ^ int(size)
        case "REVERSE", [size]:
            return lane ^ int(size) - 1
        case "BROADCAST", [size, source]:
            return lane & -int(size) | int(source)
        case "BITMASK_PERM", [rules]:
            # Each of the five low bits is cleared, set, preserved or inverted.
            keep, flip = (
                int("".join("01"[rule in chosen] for rule in rules.strip('"')), 2)
                for chosen in ("pi", "1i")
            )
            return lane & (keep | 32) ^ flip
    raise unsupported(f"ds_swizzle_b32 in mode {mode}")


def _swizzle(instruction: Instruction) -> Step:
    (value,) = _sources(instruction)
    pattern = instruction.modifiers.get("offset", "swizzle(BROADCAST,32,0)")
    lanes = _swizzled(np.arange(instruction.machine.wave_size), pattern)
    return _result(
        instruction, lambda waves: _from_active_lanes(waves, value(waves), lanes, _ZERO), "offset"
    )


def _relative_registers(waves: Waves, first: int) -> Iterator[tuple[int, Value]]:
    """Each register that M0 makes of `first` in some wave, and the waves in which it does."""
    distances = waves.sgprs[M0]
    for distance in np.unique(distances):
        yield first + int(distance), distances == distance


def _move_from_relative(instruction: Instruction) -> Step:
    first = register_index(instruction.operands[1])

    def evaluate(waves: Waves) -> Value:
        value: Value = POISON
        for index, chosen in _relative_registers(waves, first):
            value = np.where(chosen, waves.vgprs[index], value)
        return value

    return _result(instruction, evaluate)


def _move_to_relative(instruction: Instruction) -> Step:
    instruction.allow()
    first = register_index(instruction.operands[0])
    (read,) = _sources(instruction)

    def step(waves: Waves) -> None:
        value = read(waves)
        for index, chosen in _relative_registers(waves, first):
            waves.set_vgpr(index, np.where(chosen, value, waves.vgprs[index]))

    return step


TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    "v_readfirstlane_b32": _read_first_lane,
    "v_readlane_b32": _read_lane,
    "v_writelane_b32": _write_lane,
    "v_mbcnt_lo_u32_b32": _count_lower_lanes,
    "v_mbcnt_hi_u32_b32": _count_lower_lanes,
    "v_permlane16_b32": _permute_rows,
    "v_permlanex16_b32": _permute_rows,
    "v_permlane64_b32": _swap_halves,
    "v_permlane16_swap_b32": partial(_swap_rows, 16),
    "v_permlane32_swap_b32": partial(_swap_rows, 32),
    "ds_bpermute_b32": _backward_permute,
    "ds_swizzle_b32": _swizzle,
    "v_movrels_b32": _move_from_relative,
    "v_movreld_b32": _move_to_relative,
}
