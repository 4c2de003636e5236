"""Finds the family of an instruction and has it make the step that executes it."""

from collections.abc import Callable

from mlirfuzz.amdgpu.chips import Machine
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa import float_mode, lanes, matrix, packed, scalar, transfer, vector
from mlirfuzz.amdgpu.isa.assembly import Instruction, parse
from mlirfuzz.amdgpu.isa.operands import register_index
from mlirfuzz.amdgpu.waves import Step, Waves

TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    **dict.fromkeys(scalar.OPERATIONS, scalar.translate),
    **dict.fromkeys(vector.OPERATIONS, vector.translate),
    **dict.fromkeys(vector.EXEC_COMPARISONS, vector.translate_exec_comparison),
    **float_mode.TRANSLATORS,
    **packed.TRANSLATORS,
    **lanes.TRANSLATORS,
    **matrix.TRANSLATORS,
    **transfer.TRANSLATORS,
}


def translate(text: str, machine: Machine) -> Step:
    """The step for any instruction that goes on to the next."""
    if text.startswith("v_dual_"):
        return _dual_issue(text, machine)
    instruction = parse(text, machine)
    if instruction.name not in TRANSLATORS:
        raise unsupported(f"instruction {instruction.mnemonic}")
    return TRANSLATORS[instruction.name](instruction)


def _dual_issue(text: str, machine: Machine) -> Step:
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
