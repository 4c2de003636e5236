"""Why an emulated launch did not run to its end."""

from enum import Enum


class GpuFaultKind(Enum):
    # The kernel is to blame.
    OUT_OF_BOUNDS = "out of bounds"
    TRAP = "trap"
    STEP_LIMIT = "step limit"
    # The emulator is to blame, and the run says nothing about the kernel.
    UNSUPPORTED = "unsupported"
    TOO_SLOW = "too slow"
    INTERNAL = "internal error"


class GpuFault(Exception):
    """`what` is the same for faults that have one cause; `details` tell them apart."""

    def __init__(self, kind: GpuFaultKind, what: str, *details: str) -> None:
        super().__init__(kind, what, *details)
        self.kind = kind
        self.what = what
        self.details = list(details)

    def __str__(self) -> str:
        return "\n".join([f"{self.kind.value}: {self.what}", *self.details])


def unsupported(what: str) -> GpuFault:
    return GpuFault(GpuFaultKind.UNSUPPORTED, what)


def too_slow() -> GpuFault:
    return GpuFault(GpuFaultKind.TOO_SLOW, "the kernel takes too long to emulate")
