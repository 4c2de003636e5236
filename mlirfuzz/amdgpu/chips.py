"""The chips that can be emulated, and what tells their architectures apart."""

from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from mlirfuzz.amdgpu.disassembler import llvm_library_path
from mlirfuzz.amdgpu.values import TYPES, DType


@dataclass(frozen=True, eq=False)
class Architecture:
    """Each way in which an instruction or a launch means different things on different chips.

    No field has a default, so a new architecture has to answer every question. Its matrix
    instructions are in `matrix_layouts`.
    """

    name: str
    # The most LDS that a workgroup may have, in bytes.
    lds_size: int
    # The types that mnemonics call `fp8` and `bf8`, if the architecture has them.
    small_floats: tuple[DType, DType] | None
    # Whether operands name the halves of a register, as in `v0.h`.
    names_halves: bool
    # Whether 16-bit instructions that are older than `op_sel` clear the register's high half.
    clears_high_half: bool
    # Whether `v_cmpx` writes a mask as well as EXEC.
    exec_comparisons_write_mask: bool
    # How many neighbouring lanes `ds_bpermute_b32` can reach.
    permute_span: int
    # The bits in the second word of a buffer descriptor that turn swizzling on.
    swizzle_bits: int
    # Whether a buffer descriptor chooses how accesses are checked against its size.
    selects_range_check: bool
    # Whether a workgroup's position arrives in TTMP7 and TTMP9, and not after the user registers.
    position_in_trap_registers: bool
    # Whether the kernel descriptor can turn off IEEE 754 mode and the clamping of NaN to 0.
    has_ieee_mode: bool
    # Whether stores to memory take their turn on the counter of loads.
    stores_count_as_loads: bool
    # The most LDS instructions that a wave can have in flight.
    lds_counter_limit: int

    def element_type(self, name: str) -> DType:
        """The type that mnemonics call `name`."""
        if self.small_floats and name in ("fp8", "bf8"):
            return self.small_floats[name == "bf8"]
        return TYPES[name]


_OCP_FLOATS = np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)
# These have no infinity and no negative zero.
_FNUZ_FLOATS = np.dtype(ml_dtypes.float8_e4m3fnuz), np.dtype(ml_dtypes.float8_e5m2fnuz)

RDNA3 = Architecture(
    name="RDNA3",
    lds_size=64 * 1024,
    small_floats=None,
    names_halves=True,
    clears_high_half=False,
    exec_comparisons_write_mask=False,
    permute_span=32,
    swizzle_bits=0b11 << 30,
    selects_range_check=True,
    position_in_trap_registers=False,
    has_ieee_mode=True,
    stores_count_as_loads=False,
    lds_counter_limit=63,
)
RDNA4 = replace(
    RDNA3,
    name="RDNA4",
    small_floats=_OCP_FLOATS,
    permute_span=64,
    position_in_trap_registers=True,
    has_ieee_mode=False,
)
CDNA2 = Architecture(
    name="CDNA2",
    lds_size=64 * 1024,
    small_floats=None,
    names_halves=False,
    clears_high_half=True,
    exec_comparisons_write_mask=True,
    permute_span=64,
    swizzle_bits=1 << 31,
    selects_range_check=False,
    position_in_trap_registers=False,
    has_ieee_mode=True,
    stores_count_as_loads=True,
    lds_counter_limit=15,
)
CDNA3 = replace(CDNA2, name="CDNA3", small_floats=_FNUZ_FLOATS)
CDNA4 = replace(CDNA3, name="CDNA4", lds_size=160 * 1024, small_floats=_OCP_FLOATS)

ARCHITECTURES = {
    **dict.fromkeys(["gfx1100", "gfx1101", "gfx1102", "gfx1103"], RDNA3),
    **dict.fromkeys(["gfx1200", "gfx1201"], RDNA4),
    "gfx90a": CDNA2,
    "gfx942": CDNA3,
    "gfx950": CDNA4,
}


@dataclass(frozen=True)
class IsaContext:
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
        return self.inexact and self.architecture is RDNA3

    @property
    def llvm_features(self) -> str:
        halves = ",+real-true16" if self.architecture.names_halves else ""
        return f"+wavefrontsize{self.wave_size}{halves}"


def why_not_emulated(chip: str) -> str | None:
    if chip not in ARCHITECTURES:
        return f"the emulator knows only {', '.join(ARCHITECTURES)}"
    if llvm_library_path() is None:
        return "emulation needs rocm-llvm-python, which exists for x86-64 Linux only"
    return None
