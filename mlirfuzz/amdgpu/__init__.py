"""Runs AMDGPU machine code with no GPU: a stand-in HIP library in front of a NumPy emulator.

    gpu = EmulatedGpu("gfx1100")  # before IREE's `hip` driver is first opened
    ...                           # call a function through the driver and wait for its results
    fault = gpu.take_fault()      # unless this is None, the results mean nothing

`hip` receives the driver's calls, `code_object` loads what it is given, `dispatch` sets up the
waves of a launch, and `scheduler` steps them through the blocks that `decoder` makes from the
instruction tables in `isa`. `races` and `waits` look on, and `reordering` runs a launch again where
they suspect that its results depend on timing.
"""

from mlirfuzz.amdgpu.chips import why_not_emulated
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.hip import EmulatedGpu
from mlirfuzz.amdgpu.reordering import Reordering
from mlirfuzz.amdgpu.scheduler import Limits

__all__ = ["EmulatedGpu", "GpuFault", "GpuFaultKind", "Limits", "Reordering", "why_not_emulated"]
