"""`gfx1100`, `gfx942` and other AMD chips: on a GPU of that chip, or else on the emulator."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from mlirfuzz import amdgpu
from mlirfuzz.amdgpu import GpuFaultKind, Reordering
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import DType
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
from mlirfuzz.targets.listing import describe_devices
from mlirfuzz.targets.target import KEEP_F64, OTHER_BACK_END, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import configure
from mlirfuzz.toolchain.releases import Iree

EMULATOR = "emulator"
"""The `--device` that leaves a GPU unused."""
INEXACT_EMULATOR = "inexact-emulator"
"""The emulator, with the rounding errors of RDNA3's matrix and dot instructions."""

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


@dataclass(frozen=True)
class Rocm(Target):
    names = ("gfx*",)
    examples = ("gfx1100", "gfx942")
    family = "rocm"

    def flags(self, iree: Iree) -> Flags:
        return ("--iree-hal-target-backends=rocm", f"--iree-rocm-target={self.name}", KEEP_F64)

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if not (chip := _chip(iree, flags)):
            return OTHER_BACK_END
        if gpu := self._gpu(iree, chip):
            return (gpu,)
        if reason := amdgpu.why_not_emulated(chip):
            return CannotRun(f"there is no {chip} here, and {reason}")
        if not iree.packages:
            return CannotRun(f"there is no {chip} here, and emulation needs IREE's Python runtime")
        inexact = self.device == INEXACT_EMULATOR
        exactness = _exactness(chip) if inexact else EXACT
        # Where two orders give different results, either may be the wrong one.
        return tuple(
            Emulator(chip=chip, inexact=inexact, exactness=exactness, reordering=reordering)
            for reordering in (Reordering.KEEP_OTHER, Reordering.KEEP_USUAL)
        )

    def hardware_exactness(self, iree: Iree, flags: Flags) -> Exactness:
        return _exactness(_chip(iree, flags) or self.name)

    def _gpu(self, iree: Iree, chip: str) -> Device | None:
        if self.device in (EMULATOR, INEXACT_EMULATOR):
            return None
        gpus = list_gpus(iree)
        if self.device is None:
            return next((gpu for gpu in gpus if gpu.chip == chip), None)
        for number, gpu in enumerate(gpus):
            if self.device in (str(number), f"hip://{number}", gpu.uri):
                if gpu.chip != chip:
                    raise UserError(f"--device {self.device} is a {gpu.chip}, not a {chip}")
                return gpu
        choices = [*(f"{number} ({gpu.chip})" for number, gpu in enumerate(gpus)), EMULATOR]
        raise UserError(f"there is no --device {self.device}; choose from {', '.join(choices)}")


def list_gpus(iree: Iree) -> list[Device]:
    """The GPUs that IREE's HIP driver finds, in its order."""
    chips = {
        uri: re.search(r"gpu-arch-name: (\w+)", description)
        for uri, description in describe_devices(iree, "hip").items()
    }
    names = {uri: chip[1] if chip else "unknown chip" for uri, chip in chips.items()}
    return [Device(uri, chip=name, exactness=_exactness(name)) for uri, name in names.items()]


def _chip(iree: Iree, flags: Flags) -> str | None:
    """Ask the compiler, since flags may name another chip, or a product such as `mi300x`."""
    found = re.search(r'arch = "(gfx\w+)', configure(iree, flags)[1])
    return found[1] if found else None


def _exactness(chip: str) -> Exactness:
    """From RDNA3 on, WMMA and `v_dot2` are slightly off even on small whole numbers.

    IREE's own matmul tests ask for no exact results on gfx11 and gfx12.
    """
    if not re.fullmatch(r"gfx1[12]\d\w", chip):
        return EXACT
    return Exactness(frozenset(dtype for dtype in DType if dtype.is_float and dtype.bits <= 16))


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
            deadline=time.monotonic() + _WALL_SHARE * seconds,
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


# A process has one HIP library, which serves every emulated device that it opens.
_emulated_gpu = cache(lambda: amdgpu.EmulatedGpu(chip=""))
_allocators: list[Any] = []
