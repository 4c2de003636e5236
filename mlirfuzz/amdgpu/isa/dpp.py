"""Data-parallel primitives: modifiers that take an instruction's first source from another lane."""

from collections.abc import Callable, Sequence

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import Reader, Writer
from mlirfuzz.amdgpu.isa.operation import Function, assignment, evaluator
from mlirfuzz.amdgpu.values import Value
from mlirfuzz.amdgpu.waves import Step, Waves

NOWHERE = -1


def _within_row(lane: Value, position: Value) -> Value:
    """The lane at `position` in the same row of 16."""
    return np.where((position >= 0) & (position < 16), lane & ~15 | position, NOWHERE)


def _broadcast_across_rows(lane: Value, last: Value) -> Value:
    if last == 15:
        return (lane & ~15) - 1
    return np.where(lane >= 32, 31, NOWHERE)


# The lane that each lane reads, given the modifier's argument.
PATTERNS: dict[str, Callable[[Value, Value], Value]] = {
    "quad_perm": lambda lane, order: lane & ~3 | order[lane & 3],
    "dpp8": lambda lane, order: lane & ~7 | order[lane & 7],
    "row_shl": lambda lane, n: _within_row(lane, lane % 16 + n),
    "row_shr": lambda lane, n: _within_row(lane, lane % 16 - n),
    "row_ror": lambda lane, n: _within_row(lane, (lane - n) % 16),
    "row_share": _within_row,
    "row_newbcast": _within_row,
    "row_xmask": lambda lane, n: lane ^ n,
    "row_mirror": lambda lane, _: lane ^ 15,
    "row_half_mirror": lambda lane, _: lane ^ 7,
    "row_bcast": _broadcast_across_rows,
    "wave_shl": lambda lane, _: np.where(lane < 63, lane + 1, NOWHERE),
    "wave_shr": lambda lane, _: lane - 1,
    "wave_rol": lambda lane, _: (lane + 1) % 64,
    "wave_ror": lambda lane, _: (lane - 1) % 64,
}
MODIFIERS = (*PATTERNS, "row_mask", "bank_mask", "bound_ctrl", "fi")


def is_used(instruction: Instruction) -> bool:
    return instruction.encoding.endswith("_dpp")


def _source_lanes(instruction: Instruction) -> Value:
    for name, text in instruction.modifiers.items():
        if name in PATTERNS:
            argument = instruction.flags(name, 0) if "[" in text else int(text or 0)
            return PATTERNS[name](np.arange(instruction.machine.wave_size), np.array(argument))
    raise unsupported(f"the DPP pattern of {instruction.mnemonic}")


def step(
    instruction: Instruction,
    compute: Function,
    readers: Sequence[Reader],
    writers: Sequence[Writer],
) -> Step:
    sources = _source_lanes(instruction)
    lane = np.arange(len(sources))
    rows = instruction.number("row_mask", 0xF) >> lane // 16
    banks = instruction.number("bank_mask", 0xF) >> lane // 4 % 4
    unmasked = rows & banks & 1 == 1
    reads_inactive = "fi" in instruction.modifiers
    # A lane with no source either reads 0 or sits the instruction out.
    reads_zero = "bound_ctrl" in instruction.modifiers or "dpp8" in instruction.modifiers

    def has_source(waves: Waves) -> Value:
        if reads_inactive or waves.active is None:
            return sources != NOWHERE
        return (sources != NOWHERE) & waves.active.take(sources, axis=1)

    def read_first(waves: Waves) -> Value:
        moved = waves.by_lane(readers[0](waves)).take(sources, axis=1)
        found = has_source(waves)
        return moved if found.all() else np.where(found, moved, moved.dtype.type(0))

    evaluate = evaluator(compute, [read_first, *readers[1:]])

    def narrowed(write: Writer) -> Writer:
        def write_enabled(waves: Waves, value: Value) -> None:
            active = waves.active
            enabled = unmasked if reads_zero else unmasked & has_source(waves)
            if not enabled.all():
                waves.active = enabled if active is None else enabled & active
            write(waves, value)
            waves.active = active

        return write_enabled

    return assignment([narrowed(write) for write in writers], evaluate)
