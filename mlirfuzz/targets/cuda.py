"""`sm_80` and other NVIDIA chips, through IREE's CUDA driver."""

import re
from dataclasses import dataclass

from mlirfuzz.errors import UserError
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.listing import choose, describe_devices
from mlirfuzz.targets.target import ALL_BUT_32_BITS, KEEP_F64, OTHER_BACK_END, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import configure
from mlirfuzz.toolchain.releases import Iree


@dataclass(frozen=True, kw_only=True)
class CudaDevice(Device):
    """`capability` is the least that the module needs: 80 for `sm_80`."""

    capability: int


@dataclass(frozen=True)
class Cuda(Target):
    names = ("sm_*",)
    examples = ("sm_80",)
    family = "cuda"
    optional_types = ALL_BUT_32_BITS

    def flags(self, iree: Iree) -> Flags:
        flags = ("--iree-hal-target-backends=cuda", f"--iree-cuda-target={self.name}", KEEP_F64)
        # IREE accepts any name here, and then fails on every dispatch.
        if _capability(iree, flags) is None:
            raise UserError(f"IREE {iree.name} has no {self.name}; newer GPUs also run sm_80")
        return flags

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if (needed := _capability(iree, flags)) is None:
            return OTHER_BACK_END
        gpus = describe_devices(iree, "cuda")
        for uri in choose(list(gpus), self.device):
            found = re.search(r"gpu-compute-capability: (\d+)\.(\d)", gpus[uri])
            # A module holds PTX, which the driver compiles for any GPU that is at least as new.
            if found and int(found[1] + found[2]) >= needed:
                return (CudaDevice(uri, capability=needed),)
        return CannotRun(f"there is no NVIDIA GPU here that runs sm_{needed}")


def _capability(iree: Iree, flags: Flags) -> int | None:
    found = re.search(r'<"cuda".*arch = "sm_(\d+)', configure(iree, flags)[1])
    return int(found[1]) if found else None
