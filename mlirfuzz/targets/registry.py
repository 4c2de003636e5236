"""The targets that `--target` can name."""

from fnmatch import fnmatchcase

from mlirfuzz.errors import UserError
from mlirfuzz.targets.aarch64 import Aarch64, Sve
from mlirfuzz.targets.cpu import Cpu
from mlirfuzz.targets.cuda import Cuda
from mlirfuzz.targets.rocm import Rocm
from mlirfuzz.targets.target import Target
from mlirfuzz.targets.vmvx import Vmvx
from mlirfuzz.targets.vulkan import Vulkan

DEFAULT_TARGET = "llvm-cpu"
TARGETS: list[type[Target]] = [Cpu, Rocm, Vulkan, Aarch64, Sve, Vmvx, Cuda]
EXAMPLES = [name for target in TARGETS for name in target.examples]


def find_target(name: str, device: str | None = None) -> Target:
    for target in TARGETS:
        if any(fnmatchcase(name, glob) for glob in target.names):
            return target(name, device)
    known = ", ".join(glob for target in TARGETS for glob in target.names)
    raise UserError(f"unknown target '{name}'; choose from {known}")
