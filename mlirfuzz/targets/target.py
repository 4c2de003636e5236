"""What every target provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from mlirfuzz.targets.device import Device
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree

# By default IREE turns f64 into f32, even in a function's signature.
KEEP_F64 = "--iree-input-demote-f64-to-f32=false"


@dataclass(frozen=True)
class CannotRun:
    """Why nothing here can run a module."""

    reason: str


@dataclass(frozen=True)
class Target(ABC):
    """`name` and `device` are what the user gave as `--target` and `--device`."""

    name: str
    device: str | None = None

    names: ClassVar[tuple[str, ...]]
    """The names that select this target, as globs."""
    family: ClassVar[str]
    """What flag sets call it."""

    @abstractmethod
    def flags(self, iree: Iree) -> Flags:
        """The flags that select it."""

    @abstractmethod
    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        """The ways to run a module built with all of `flags`, which must give the same results."""
