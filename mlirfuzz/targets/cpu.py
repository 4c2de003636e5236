"""`llvm-cpu`: native code for this machine."""

import platform
import re
from dataclasses import dataclass, replace

from mlirfuzz.targets.device import Device, Guard
from mlirfuzz.targets.target import KEEP_F64, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.probe import ProbeFailed, configure, refusal
from mlirfuzz.toolchain.releases import Iree, release_order

# One thread with poisoned buffers, and the thread pool that users run on.
LOCAL_DEVICES = Device("local-sync", poison=True), Device("local-task")

# Earlier bindings cannot lend IREE memory for as long as it needs it, with the right to fill it.
_FIRST_GUARDED_RELEASE = (3, 14)
_BACK_END = ("--iree-hal-target-backends=llvm-cpu",)
# Features of a CPU model that generated code never uses, and that virtual machines often hide.
_SYSTEM_FEATURES = re.compile(
    r"cl(flushopt|wb|zero|demote)|mwaitx|rd\w+|xsave\w*|wbnoinvd|invpcid|pku|fsgsbase|shstk|sgx"
    r"|x87|cmov|nopl|prfchw|sahf|ptwrite|pconfig|waitpkg|enqcmd|uintr|serialize|tsxldtrk|hreset"
)


@dataclass(frozen=True)
class Cpu(Target):
    names = examples = ("llvm-cpu",)
    family = "llvm-cpu"

    def flags(self, iree: Iree) -> Flags:
        # A named level builds the same code on a colleague's machine, which `host` does not.
        level = (*_BACK_END, "--iree-llvmcpu-target-cpu=x86-64-v3", KEEP_F64)
        if platform.machine() == "x86_64" and not isinstance(self.devices(iree, level), CannotRun):
            return level
        return override(level, ("--iree-llvmcpu-target-cpu=host",))

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        host = (*_BACK_END, "--iree-llvmcpu-target-cpu-features=host")
        architecture, features = machine(iree, flags)
        host_architecture, host_features = machine(iree, host)
        if not host_architecture:
            raise ProbeFailed(f"IREE {iree.name} cannot describe this CPU: {refusal(iree, host)}")
        if architecture != host_architecture:
            return CannotRun(f"it is built for {architecture or 'another back end'}")
        if missing := [x for x in features - host_features if not _SYSTEM_FEATURES.fullmatch(x)]:
            return CannotRun(f"this CPU lacks {', '.join(sorted(missing)[:3])}")
        return local_devices(iree, self.device)


def local_devices(iree: Iree, chosen: str | None) -> tuple[Device, ...]:
    """Guard pages come last, so that what fails with them is known to pass without."""
    guarded = [replace(LOCAL_DEVICES[0], guard=x, remark="with guard pages") for x in Guard]
    can_guard = iree.release and release_order(iree.release) >= _FIRST_GUARDED_RELEASE
    return (Device(chosen),) if chosen else (*LOCAL_DEVICES, *(guarded if can_guard else ()))


def machine(iree: Iree, flags: Flags) -> tuple[str, set[str]]:
    """The architecture and the CPU features that these flags select."""
    attributes = configure(iree, flags)[1]
    triple = re.search(r'target_triple = "(\w+)', attributes)
    listed = re.search(r'cpu_features = "(.*?)"', attributes)
    # A later `-feature` takes back an earlier `+feature`.
    signs = {x[1:]: x[0] for x in listed[1].split(",") if x} if listed else {}
    return triple[1] if triple else "", {name for name, sign in signs.items() if sign == "+"}
