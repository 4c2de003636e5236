"""Branches, calls, barriers and the instructions that only steer the pipeline."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TypeAlias

import numpy as np

from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import Reader, reader, writer
from mlirfuzz.amdgpu.isa.scalar import signed_16
from mlirfuzz.amdgpu.values import U64, Value
from mlirfuzz.amdgpu.waves import EXEC, SCC, VCC, Waves


class Stop(Enum):
    BARRIER = auto()
    END = auto()


# Given the address of the next instruction, says where the waves go: to one address, to an
# address each, or to a stop.
Jump: TypeAlias = Callable[[Waves, int], Value | Stop]

# These change no register and no memory. There are no caches to maintain, and what a wait waits for
# is the business of `dependencies`.
IGNORED = frozenset({
    "s_nop", "s_sleep", "s_clause", "s_delay_alu", "s_setprio", "s_set_inst_prefetch_distance",
    "s_waitcnt", "s_waitcnt_depctr", "s_waitcnt_vscnt", "s_waitcnt_vmcnt", "s_waitcnt_lgkmcnt",
    "s_waitcnt_expcnt", "s_dcache_inv", "s_dcache_wb", "s_gl1_inv", "v_nop",
    "buffer_gl0_inv", "buffer_gl1_inv", "buffer_inv", "buffer_wbl2", "buffer_wbinvl1",
    "buffer_wbinvl1_vol", "buffer_invl2", "global_inv", "global_wb", "global_wbinv",
    "s_wait_alu", "s_wait_loadcnt", "s_wait_storecnt", "s_wait_dscnt", "s_wait_kmcnt",
    "s_wait_expcnt", "s_wait_samplecnt", "s_wait_bvhcnt", "s_wait_loadcnt_dscnt",
    "s_wait_storecnt_dscnt", "s_wait_idle", "s_prefetch_inst_pc_rel", "s_barrier_signal",
})  # fmt: skip
# A wave that is about to end gives its registers back early.
RELEASE_REGISTERS = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"

_CONDITIONS: dict[str, Reader] = {
    "s_branch": lambda waves: np.True_,
    "s_cbranch_scc0": lambda waves: ~waves.sgprs[SCC],
    "s_cbranch_scc1": lambda waves: waves.sgprs[SCC],
    "s_cbranch_vccz": lambda waves: waves.mask_at(VCC) == 0,
    "s_cbranch_vccnz": lambda waves: waves.mask_at(VCC) != 0,
    "s_cbranch_execz": lambda waves: waves.mask_at(EXEC) == 0,
    "s_cbranch_execnz": lambda waves: waves.mask_at(EXEC) != 0,
}


def _branch(instruction: Instruction) -> Jump:
    condition = _CONDITIONS[instruction.name]
    distance = 4 * signed_16(instruction.operands[0])

    def jump(waves: Waves, following: int) -> Value:
        taken = condition(waves)
        if taken.ndim == 0:
            return following + distance if taken else following
        return np.where(taken, following + distance, following)

    return jump


def _indirect(link: str, target: str | None) -> Jump:
    save = writer(link, U64)
    read = reader(target, U64) if target else None

    def jump(waves: Waves, following: int) -> Value:
        destination = read(waves) if read else following
        save(waves, np.uint64(following))
        return destination

    return jump


def _barrier(instruction: Instruction) -> Jump:
    return lambda waves, following: Stop.BARRIER


def _trap(waves: Waves, following: int) -> Stop:
    raise GpuFault(GpuFaultKind.TRAP, "the kernel executed s_trap")


JUMPS: dict[str, Callable[[Instruction], Jump]] = {
    **dict.fromkeys(_CONDITIONS, _branch),
    "s_getpc_b64": lambda instruction: _indirect(instruction.operands[0], None),
    "s_setpc_b64": lambda instruction: _indirect("null", instruction.operands[0]),
    "s_swappc_b64": lambda instruction: _indirect(*instruction.operands),
    # RDNA4 signals that a wave has arrived, and waits for the others later.
    **dict.fromkeys(["s_barrier", "s_barrier_wait"], _barrier),
    "s_endpgm": lambda instruction: lambda waves, following: Stop.END,
    "s_trap": lambda instruction: _trap,
}
