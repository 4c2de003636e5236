"""Decodes machine code into blocks of steps, each when a wave first reaches it."""

from dataclasses import dataclass, replace
from functools import cache, partial

from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.disassembler import MAX_INSTRUCTION_BYTES, Disassembler
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind, unsupported
from mlirfuzz.amdgpu.isa import control
from mlirfuzz.amdgpu.isa.assembly import parse
from mlirfuzz.amdgpu.isa.dependencies import Dependencies, dependencies
from mlirfuzz.amdgpu.isa.translate import translate
from mlirfuzz.amdgpu.waves import Step

# Kernels share most of their instructions, so decoded ones are kept, at about 1 KB each.
_CACHE_SIZE = 100_000

# Between these two, CDNA adds M0 to the number of a register. LLVM puts only moves there, so
# they become RDNA3's relative moves.
_INDEXING_ON, _INDEXING_OFF = "s_set_gpr_idx_on", "s_set_gpr_idx_off"
_INDEXED_MOVES = {"gpr_idx(SRC0)": "v_movrels_b32", "gpr_idx(DST)": "v_movreld_b32"}


@dataclass(frozen=True, slots=True)
class Decoded:
    """An instruction, wherever it lies. A wait or a hint has neither a step nor a jump."""

    text: str
    size: int
    dependencies: Dependencies
    step: Step | None = None
    jump: control.Jump | None = None


@dataclass(frozen=True)
class BasicBlock:
    """The instructions up to a jump, less those that do nothing. Others may start within it."""

    instructions: list[Decoded]
    addresses: list[int]
    jump: control.Jump
    end: int


class _Decoder:
    def __init__(self, machine: IsaContext) -> None:
        self._machine = machine
        self._disassembler = Disassembler(machine.chip, machine.llvm_features)
        self._known: dict[bytes, Decoded] = {}

    def decode(self, code: bytes) -> Decoded:
        """The instruction with which `code` starts."""
        known = self._known
        # No instruction is the start of a longer one.
        for size in range(4, MAX_INSTRUCTION_BYTES + 1, 4):
            if found := known.get(code[:size]):
                return found
        if len(known) >= _CACHE_SIZE:
            known.clear()
        text, size = self._disassembler.first_instruction(code)
        try:
            found = known[code[:size]] = self._interpret(text, size)
        except GpuFault as fault:
            fault.details.append(text)
            raise
        return found

    def _interpret(self, text: str, size: int) -> Decoded:
        mnemonic = text.partition(" ")[0]
        decoded = partial(Decoded, text, size, dependencies(text, self._machine))
        if mnemonic in control.IGNORED or text in (control.RELEASE_REGISTERS, _INDEXING_OFF):
            return decoded()
        if mnemonic in control.JUMPS:
            return decoded(jump=control.JUMPS[mnemonic](parse(text, self._machine)))
        if mnemonic == _INDEXING_ON:
            index = parse(text, self._machine).operands[0]
            return decoded(translate(f"s_mov_b32 m0, {index}", self._machine))
        return decoded(translate(text, self._machine))


_decoder = cache(_Decoder)


class Code:
    """The machine code that is loaded at `start`."""

    def __init__(self, machine: IsaContext, image: bytes, start: int) -> None:
        self.machine = machine
        self.start = start
        self._image = image
        self._decoder = _decoder(machine)
        self._blocks: dict[int, BasicBlock] = {}

    def block(self, address: int) -> BasicBlock:
        if address not in self._blocks:
            self._blocks[address] = self._decode_block(address)
        return self._blocks[address]

    def describe(self, address: int) -> str:
        """The instruction at `address`, under the address that `llvm-objdump` gives it."""
        return f"{address - self.start:#x}: {self._instruction(address).text}"

    def _instruction(self, address: int) -> Decoded:
        offset = address - self.start
        if not 0 <= offset < len(self._image):
            raise GpuFault(GpuFaultKind.OUT_OF_BOUNDS, "jump outside the code object")
        return self._decoder.decode(self._image[offset : offset + MAX_INSTRUCTION_BYTES])

    def _decode_block(self, address: int) -> BasicBlock:
        instructions: list[Decoded] = []
        addresses: list[int] = []
        indexing = None
        while True:
            decoded = self._instruction(address)
            if decoded.text.startswith("s_set_gpr_idx_"):
                indexing = decoded.text.partition(", ")[2]
            elif indexing and (decoded.jump or decoded.text.startswith("v_")):
                decoded = replace(decoded, step=self._indexed_move(decoded.text, indexing))
            if decoded.jump:
                return BasicBlock(instructions, addresses, decoded.jump, address + decoded.size)
            if decoded.step or decoded.dependencies.waits or decoded.dependencies.counters:
                instructions.append(decoded)
                addresses.append(address)
            address += decoded.size

    def _indexed_move(self, text: str, indexing: str) -> Step:
        mnemonic, _, operands = text.partition(" ")
        if mnemonic != "v_mov_b32_e32" or indexing not in _INDEXED_MOVES:
            raise unsupported(f"{mnemonic} under {indexing}")
        return translate(f"{_INDEXED_MOVES[indexing]} {operands}", self.machine)
