"""The device that runs a module through IREE's HIP driver and the AMDGPU emulator."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from mlirfuzz import amdgpu
from mlirfuzz.amdgpu import GpuFaultKind, Reordering
from mlirfuzz.targets.buffers import stored_string
from mlirfuzz.targets.device import (
    Call,
    Device,
    ExplainedResults,
    Fault,
    FaultKind,
    Loaded,
    Returned,
)
from mlirfuzz.toolchain.process import seconds_queued

# A wave is taken to loop forever only once it has run long enough to do a call's whole work alone,
# without optimization and on tiles that are mostly padding.
_BASE_STEPS = 500_000
_STEPS_PER_OPERATION = 500
# Shares of the timeout. The emulator must give up before the runner does, which would blame IREE.
# It counts CPU time first, so that what it executes does not depend on the machine's load.
_CPU_SHARE, _WALL_SHARE = 0.25, 0.85

# As long as `__init`, so that nothing in the module moves.
_INITIALIZER = "__boot"

_FAULTS = {
    GpuFaultKind.OUT_OF_BOUNDS: (FaultKind.CRASH, "{}"),
    GpuFaultKind.TRAP: (FaultKind.CRASH, "{}"),
    GpuFaultKind.STEP_LIMIT: (FaultKind.TIMEOUT, "{}"),
    GpuFaultKind.UNSUPPORTED: (FaultKind.UNSUPPORTED, "the emulator does not support {}"),
    GpuFaultKind.TOO_SLOW: (FaultKind.UNSUPPORTED, "{}; a longer --timeout allows more"),
    GpuFaultKind.INTERNAL: (
        FaultKind.UNSUPPORTED,
        "the emulator failed, through no fault of IREE: {}",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Emulator(Device):
    """IREE's HIP driver on top of `mlirfuzz.amdgpu`."""

    uri: str = "hip"
    emulated: bool = True
    inexact: bool = False
    # Devices that are equal share a loaded module, and with it the decoded instructions.
    reordering: Reordering = field(compare=False)

    def open(self, runtime: Any) -> Any:
        hal_device = super().open(runtime)
        _allocators.append(hal_device.allocator)
        return hal_device

    def load(self, runtime: Any, instance: Any, imports: list[Any], binary: bytes) -> Loaded:
        """Call the module's initializer as an ordinary function, under another name.

        The bindings hold the GIL while they make a context. An initializer that waits for its
        constants would then wait forever, since the driver's threads need the GIL to reach us.
        """
        renamed = binary.replace(stored_string("__init"), stored_string(_INITIALIZER))
        module, context = super().load(runtime, instance, imports, renamed)
        if initializer := module.lookup_function(_INITIALIZER):
            context.invoke(initializer, runtime.VmVariantList(0), runtime.VmVariantList(0))
        return module, context

    def invoke(self, run: Callable[[], Returned], call: Call, seconds: float) -> Returned:
        gpu = _emulated_gpu()
        gpu.chip, gpu.inexact = self.chip, self.inexact
        # The usual order needs watching only for the explanation, which a case gets when alone.
        needs_no_watching = call.shared and self.reordering is Reordering.KEEP_USUAL
        gpu.reordering = Reordering.IGNORE if needs_no_watching else self.reordering
        gpu.limits = amdgpu.Limits(
            steps=_BASE_STEPS + _STEPS_PER_OPERATION * call.work,
            cpu_deadline=time.process_time() + _CPU_SHARE * seconds,
            is_overdue=_timer(_WALL_SHARE * seconds),
        )
        # The driver keeps freed buffers for reuse, and they would hold old results, not poison.
        for allocator in _allocators:
            allocator.trim()
        returned = run()
        hazards = gpu.take_hazards()
        if fault := gpu.take_fault():
            kind, message = _FAULTS[fault.kind]
            log = "\n".join(map(str, [fault, *hazards]))
            return Fault(kind, message.format(fault.what), log)
        if hazards and not isinstance(returned, Fault):
            returned = ExplainedResults(returned)
            returned.explanation = str(hazards[0])
        return returned


def _timer(seconds: float) -> Callable[[], bool]:
    """Says whether `seconds` have passed. As for the runner, waiting for a core does not count."""
    deadline, queued = time.monotonic() + seconds, seconds_queued(os.getpid())

    def is_overdue() -> bool:
        late = time.monotonic() - deadline
        return late > 0 and late > seconds_queued(os.getpid()) - queued

    return is_overdue


# A process has one HIP library, which serves every emulated device that it opens.
_emulated_gpu = cache(lambda: amdgpu.EmulatedGpu(chip=""))
_allocators: list[Any] = []
