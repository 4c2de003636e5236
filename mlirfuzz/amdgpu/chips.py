"""The chips that can be emulated."""

from dataclasses import dataclass
from enum import Enum, auto

from mlirfuzz.amdgpu.disassembler import llvm_library_path


class Architecture(Enum):
    RDNA3 = auto()
    CDNA3 = auto()


ARCHITECTURES = {
    "gfx1100": Architecture.RDNA3,
    "gfx1101": Architecture.RDNA3,
    "gfx1102": Architecture.RDNA3,
    "gfx1103": Architecture.RDNA3,
    "gfx942": Architecture.CDNA3,
}


@dataclass(frozen=True)
class Machine:
    """Everything besides its bits that decides what an instruction means."""

    chip: str
    wave_size: int

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.chip]


def can_emulate(chip: str) -> bool:
    """Whether the emulator knows `chip` and this platform has the disassembler that it needs."""
    return chip in ARCHITECTURES and llvm_library_path() is not None
