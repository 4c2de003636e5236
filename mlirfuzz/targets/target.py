"""What every target provides."""

import multiprocessing
import os
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.device import Device
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree

# By default IREE turns f64 into f32, even in a function's signature.
KEEP_F64 = "--iree-input-demote-f64-to-f32=false"

NARROW_TYPES = frozenset(x for x in DType if x.bits <= 8) - {DType.I1, DType.I8}
ALL_BUT_32_BITS = frozenset(DType) - {DType.I32, DType.F32, DType.INDEX}


@dataclass(frozen=True)
class CannotRun:
    """Why nothing here can run a module, and the Debian `packages` that would change that."""

    reason: str
    packages: tuple[str, ...] = ()

    @property
    def install(self) -> str | None:
        sudo = "sudo " if os.geteuid() else ""
        return f"{sudo}apt-get install {' '.join(self.packages)}" if self.packages else None


@cache
def tell_once(message: str) -> None:
    """Tell the user how a target is run. A sweep's workers leave that to their parent."""
    if multiprocessing.parent_process() is None:
        print(message, file=sys.stderr)


OTHER_BACK_END = CannotRun("it is built for another back end")


@dataclass(frozen=True)
class Target(ABC):
    """`name` and `device` are what the user gave as `--target` and `--device`."""

    name: str
    device: str | None = None

    names: ClassVar[tuple[str, ...]]
    """The names that select this target, as globs."""
    examples: ClassVar[tuple[str, ...]]
    """The names that `doctor` tries."""
    family: ClassVar[str]
    """What flag sets call it."""
    optional_types: ClassVar[frozenset[DType]] = NARROW_TYPES
    """The types that it is probed for. With any other, a failure to compile is a bug."""

    @abstractmethod
    def flags(self, iree: Iree) -> Flags:
        """The flags that select it."""

    @abstractmethod
    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        """The ways to run a module built with all of `flags`, which must give the same results."""

    def hardware_exactness(self, iree: Iree, flags: Flags) -> Exactness:
        """What real hardware guarantees, which may be less than an emulator of it does."""
        return EXACT

    def rules_out(self, iree: Iree, flags: Flags, dtype: DType) -> bool:
        """Whether it lacks an optional type that the compiler accepts nonetheless."""
        return False
