"""Why an emulated launch did not run to its end."""

from enum import Enum


class FaultKind(Enum):
    # The kernel is to blame.
    OUT_OF_BOUNDS = "out of bounds"
    TRAP = "trap"
    STEP_LIMIT = "step limit"
    # The emulator is to blame, and the run says nothing about the kernel.
    UNSUPPORTED = "unsupported"
    TOO_SLOW = "too slow"
    INTERNAL = "internal error"


class Fault(Exception):
    """`what` is the same for faults that have one cause; `details` tell them apart."""

    def __init__(self, kind: FaultKind, what: str, *details: str) -> None:
        super().__init__(kind, what, *details)
        self.kind = kind
        self.what = what
        self.details = list(details)

    def __str__(self) -> str:
        return "\n".join([f"{self.kind.value}: {self.what}", *self.details])


def unsupported(what: str) -> Fault:
    return Fault(FaultKind.UNSUPPORTED, what)


def too_slow() -> Fault:
    return Fault(FaultKind.TOO_SLOW, "the kernel takes too long to emulate")
