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
    # Whether matrix and dot instructions make the hardware's rounding errors.
    inexact: bool = False

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.chip]

    @property
    def rounds_as_rdna3(self) -> bool:
        return self.inexact and self.architecture is Architecture.RDNA3


def why_not_emulated(chip: str) -> str | None:
    if chip not in ARCHITECTURES:
        return f"the emulator knows only {', '.join(ARCHITECTURES)}"
    if llvm_library_path() is None:
        return "emulation needs rocm-llvm-python, which exists for x86-64 Linux only"
    return None
