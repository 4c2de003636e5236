"""`vmvx`: IREE's portable interpreter."""

from dataclasses import dataclass

from mlirfuzz.targets.device import Device
from mlirfuzz.targets.target import ALL_BUT_32_BITS, KEEP_F64, OTHER_BACK_END, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import configure
from mlirfuzz.toolchain.releases import Iree

_ITERATIONS_PER_SECOND = 1e6


@dataclass(frozen=True)
class Vmvx(Target):
    names = examples = ("vmvx",)
    family = "vmvx"
    optional_types = ALL_BUT_32_BITS

    def flags(self, iree: Iree) -> Flags:
        return ("--iree-hal-target-backends=vmvx", KEEP_F64)

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if '<"vmvx"' not in configure(iree, flags)[1]:
            return OTHER_BACK_END
        # The interpreter checks its own bounds, so guard pages would add little.
        uris = [self.device] if self.device else ["local-sync", "local-task"]
        return tuple(
            Device(uri, poison=uri == "local-sync", speed=_ITERATIONS_PER_SECOND) for uri in uris
        )
