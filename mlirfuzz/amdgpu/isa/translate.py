"""Finds the family of an instruction and has it make the step that executes it."""

from collections.abc import Callable
from functools import cache

from mlirfuzz.amdgpu.chips import Architecture, IsaContext
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa import (
    float_mode,
    lanes,
    matrix,
    packed,
    scalar,
    small_floats,
    transfer,
    transposed_loads,
    vector,
)
from mlirfuzz.amdgpu.isa.assembly import Instruction, parse
from mlirfuzz.amdgpu.isa.operands import register_index
from mlirfuzz.amdgpu.waves import Step, Waves

# The disassembler gives only the mnemonics that a chip has. These mean the same wherever they
# exist, but for what the architecture's descriptor says.
_SHARED: dict[str, Callable[[Instruction], Step]] = {
    **dict.fromkeys(scalar.OPERATIONS, scalar.translate),
    **dict.fromkeys(vector.OPERATIONS, vector.translate),
    **dict.fromkeys(vector.EXEC_COMPARISONS, vector.translate_exec_comparison),
    **float_mode.TRANSLATORS,
    **packed.TRANSLATORS,
    **lanes.TRANSLATORS,
    **dict.fromkeys(["v_bitop3_b16", "v_bitop3_b32"], vector.translate_truth_table),
    **transfer.TRANSLATORS,
    **transposed_loads.TRANSLATORS,
}


@cache
def translators(architecture: Architecture) -> dict[str, Callable[[Instruction], Step]]:
    """The architecture's table. Its matrix layouts and its 8-bit floats are its own."""
    return _SHARED | matrix.translators(architecture) | small_floats.translators(architecture)


def translate(text: str, machine: IsaContext) -> Step:
    """The step for any instruction that goes on to the next."""
    if text.startswith("v_dual_"):
        return _dual_issue(text, machine)
    instruction = parse(text, machine)
    table = translators(machine.architecture)
    if instruction.name not in table:
        raise unsupported(f"instruction {instruction.mnemonic}")
    return table[instruction.name](instruction)


def _dual_issue(text: str, machine: IsaContext) -> Step:
    """Two instructions in one, of which the second must not see the result of the first."""
    halves = [
        half.replace("v_dual_", "v_") + (", vcc_lo" if "cndmask" in half else "")
        for half in text.split(" :: ")
    ]
    first, second = (translate(half, machine) for half in halves)
    index = register_index(halves[0].split()[1].rstrip(","))

    def step(waves: Waves) -> None:
        before = waves.vgprs[index]
        first(waves)
        after, waves.vgprs[index] = waves.vgprs[index], before
        second(waves)
        waves.vgprs[index] = after

    return step
