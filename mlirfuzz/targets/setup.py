"""One IREE and one target: the flags that select the target, and the devices that run its code."""

from functools import cache

from mlirfuzz.errors import UserError
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.support import Support
from mlirfuzz.targets.target import CannotRun, Target
from mlirfuzz.toolchain.flags import CompleteFlags, Flags, flag_value, override
from mlirfuzz.toolchain.probe import refusal, respell
from mlirfuzz.toolchain.releases import Iree

DEFAULT_TIMEOUT = 60.0


class Setup:
    """Its methods take the flags beyond the target's own. `timeout` is for one compile or run."""

    def __init__(self, iree: Iree, target: Target, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.iree = iree
        self.target = target
        self.timeout = timeout
        self.target_flags = CompleteFlags(respell(iree, target.flags(iree)))
        self.support = Support(iree, target, self.target_flags)
        self._devices = cache(target.devices)

    def all_flags(self, flags: Flags) -> CompleteFlags:
        """What `iree-compile` is given."""
        return CompleteFlags(override(self.target_flags, respell(self.iree, flags)))

    def extra_flags(self, flags: Flags) -> Flags:
        """The flags as this IREE spells them, less the target's own."""
        return tuple(x for x in respell(self.iree, flags) if x not in self.target_flags)

    def refusal(self, flags: Flags) -> str | None:
        """Why the compiler rejects these flags whatever the source, if it does."""
        return refusal(self.iree, self.all_flags(flags))

    def require(self, flags: Flags) -> None:
        """Raise unless the compiler accepts these flags."""
        if reason := self.refusal(flags):
            raise UserError(f"IREE {self.iree.name} rejects the flags: {reason}")

    def adopt(self, flags: Flags) -> Flags:
        """The `extra_flags` of a user's flags, which the compiler must accept."""
        self.require(flags)
        return self.extra_flags(flags)

    def devices(self, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if flag_value(flags, "--compile-to") not in (None, "end"):
            return CannotRun("--compile-to stops before there is a module")
        return self._devices(self.iree, self.all_flags(flags))
