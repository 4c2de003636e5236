"""Which registers an instruction touches, which counter counts it, and what it waits for."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.isa.assembly import Instruction, parse
from mlirfuzz.amdgpu.isa.transfer import returns_old_value
from mlirfuzz.amdgpu.waves import FIRST_AGPR

# A set of registers is an `int` with two bits for each register, which stand for its halves. The
# scalar registers follow the vector and accumulation registers.
FIRST_SGPR = 512
_FIRST = {"v": 0, "a": FIRST_AGPR, "s": FIRST_SGPR}
_REGISTERS = re.compile(r"\b[sva](?:\d+(?:\.[lh])?|\[\d+:\d+\])")
_PARTS = re.compile(r"([sva])\[?(\d+)(?::(\d+)\]|\.([lh]))?")
_HALVES = {"l": 0b01, "h": 0b10}

_MEMORY_PREFIXES = ("buffer_", "global_", "scratch_", "flat_", "ds_", "s_load_")
# RDNA4 puts the two counts of a combined wait in the two bytes of its operand.
_COUNT_MASK = 0x3F


class Counter(IntEnum):
    """Instructions of one kind complete in order, except for scalar loads.

    Before RDNA4 the last two share `lgkmcnt`. A scalar load may finish at any time, so it does not
    help a wait to tell whether an earlier LDS instruction has finished.
    """

    MEMORY = 0
    LDS = 1
    SCALAR = 2


@dataclass(frozen=True, slots=True)
class Dependencies:
    # The registers that the instruction reads or writes as it is issued.
    uses: int = 0
    # The counters that count it, and the registers that it fills when it completes.
    counters: tuple[Counter, ...] = ()
    loads: int = 0
    writes_lds: bool = False
    # For each counter that it waits on, how many instructions may stay in flight.
    waits: tuple[tuple[Counter, int], ...] = ()


def dependencies(text: str, machine: IsaContext) -> Dependencies:
    if text.startswith("s_wait"):
        return Dependencies(waits=tuple(_waits(text).items()))
    if text.startswith(_MEMORY_PREFIXES):
        return _of_memory_instruction(parse(text, machine))
    return Dependencies(_registers_in(text))


def _registers_in(text: str) -> int:
    found = 0
    for operand in _REGISTERS.findall(text):
        found |= _register_set(operand)
    return found


@cache
def _register_set(operand: str) -> int:
    [(file, first, last, half)] = _PARTS.findall(operand)
    count = int(last or first) - int(first) + 1
    return _HALVES.get(half, (1 << 2 * count) - 1) << 2 * (_FIRST[file] + int(first))


def _of_memory_instruction(instruction: Instruction) -> Dependencies:
    name, operands = instruction.name, instruction.operands
    space = name.partition("_")[0]
    is_dma = "lds" in instruction.modifiers or "_load_lds_" in name
    is_load = "_load_" in name or "permute" in name or "swizzle" in name
    is_atomic = not is_load and "_store_" not in name and bool(operands)
    returns = (is_load and not is_dma) or (is_atomic and returns_old_value(instruction))

    counters: tuple[Counter, ...] = ()
    if space in ("s", "ds"):
        counters = (Counter.SCALAR if space == "s" else Counter.LDS,)
    elif (
        is_load
        or returns
        or name == "global_inv"
        or instruction.machine.architecture.stores_count_as_loads
    ):
        counters = (Counter.MEMORY,)
    if space == "flat":
        # Which of the two counters tells of its data depends on its addresses. Trust neither.
        counters, returns = (*counters, Counter.LDS), False

    loads = _registers_in(operands[0]) if returns else 0
    if "_d16" in name and returns:
        loads = _register_set(f"{operands[0].partition('.')[0]}.{'h' if '_hi' in name else 'l'}")
    uses = _registers_in(" ".join(operands[1:] if returns else operands))
    return Dependencies(uses, counters, loads, is_dma or name.startswith("ds_store"))


def _waits(text: str) -> dict[Counter, int]:
    mnemonic, _, operands = text.partition(" ")
    if mnemonic == "s_wait_idle":
        return dict.fromkeys(Counter, 0)
    names = mnemonic.split("_")[2:]
    if mnemonic == "s_waitcnt":
        counts = {name: int(count) for name, count in re.findall(r"(\w+)\((\d+)\)", operands)}
    elif all(name.endswith("cnt") for name in names):
        number = int(operands.rpartition(" ")[2], 0)
        counts = {name: number >> 8 * byte & _COUNT_MASK for byte, name in enumerate(names[::-1])}
    else:
        return {}
    waits = {}
    for name, count in counts.items():
        if name in ("vmcnt", "loadcnt"):
            waits[Counter.MEMORY] = count
        if name in ("lgkmcnt", "dscnt"):
            waits[Counter.LDS] = count
        if name in ("lgkmcnt", "kmcnt") and count == 0:
            waits[Counter.SCALAR] = 0
    return waits
