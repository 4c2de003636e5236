"""`aarch64` and `aarch64-sve*`: natively on a machine that matches, or else under qemu."""

import os
import platform
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from mlirfuzz.errors import UserError
from mlirfuzz.targets.cpu import local_devices, machine
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.target import KEEP_F64, OTHER_BACK_END, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags, flag_value
from mlirfuzz.toolchain.probe import refusal
from mlirfuzz.toolchain.releases import Iree, foreign_run_module

RUN_MODULE_VARIABLE = "MLIRFUZZ_AARCH64_RUN_MODULE"
"""Names an `iree-run-module` built for AArch64, for use in place of the release's."""

_CPUINFO = Path("/proc/cpuinfo")
_SVE_BYTES = Path("/proc/sys/abi/sve_default_vector_length")
_CROSS_ROOT = Path("/usr/aarch64-linux-gnu")
# Linux's names for those of LLVM's features that generated code uses.
_HWCAPS = {
    "dotprod": "asimddp",
    "fullfp16": "asimdhp",
    "fp16fml": "asimdfhm",
    **{name: name for name in ("i8mm", "bf16", "sve", "sve2", "sme", "sme2")},
}
_VSCALE = "--iree-experimental-vscale-value"
_BITS_PER_VSCALE = 128
_QEMU_ITERATIONS_PER_SECOND = 1e6


@dataclass(frozen=True, kw_only=True)
class ArmDevice(Device):
    """`vector_bits` is the length of SVE's vectors, or 0 for a module that uses none."""

    vector_bits: int

    @property
    def qemu_options(self) -> tuple[str, ...]:
        bits = self.vector_bits
        sve = f"sve{bits}=on,sve-default-vector-length={bits // 8}" if bits else "sve=off"
        # Pointer authentication is slow to emulate, and generated code does without it.
        return "-L", str(_CROSS_ROOT), "-cpu", f"max,pauth=off,{sve}"


@dataclass(frozen=True)
class Aarch64(Target):
    names: ClassVar[tuple[str, ...]] = ("aarch64",)
    examples = names
    family = "aarch64"

    def flags(self, iree: Iree) -> Flags:
        return (*_flags_for("generic"), "--iree-llvmcpu-target-cpu-features=+dotprod,+i8mm")

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        architecture, features = machine(iree, flags)
        if architecture != "aarch64":
            return OTHER_BACK_END
        scalable = any(feature.startswith(("sve", "sme")) for feature in features)
        bits = self._vector_bits(flags) if scalable else 0
        devices = [ArmDevice(**vars(x), vector_bits=bits) for x in local_devices(iree, self.device)]
        if _runs_natively(features, bits):
            return tuple(devices)
        # One device is enough where every run costs a process.
        return _under_qemu(iree, devices[0])

    def vscale(self, flags: Flags) -> int:
        return self._vector_bits(flags) // _BITS_PER_VSCALE

    def _vector_bits(self, flags: Flags) -> int:
        """The machine follows the compiler, even where the user's flags override the target's."""
        for name in _VSCALE, "--iree-llvmcpu-vscale-range":
            if (vscale := (flag_value(flags, name) or "").rpartition(",")[2]).isdigit():
                return _BITS_PER_VSCALE * int(vscale)
        return int(self.name.partition("-sve")[2] or _BITS_PER_VSCALE)


@dataclass(frozen=True)
class Sve(Aarch64):
    names = examples = ("aarch64-sve128", "aarch64-sve256", "aarch64-sve512")
    family = "aarch64-sve"

    def flags(self, iree: Iree) -> Flags:
        vscale = self.vscale(())
        # The cores that have these lengths. No core with 512 bits has i8mm, so V1 stands in.
        flags = _flags_for("neoverse-v2" if vscale == 1 else "neoverse-v1")
        flags += ("--iree-llvmcpu-enable-scalable-vectorization=true",)
        # Only the releases that tile data by the vector length have a flag for it.
        return flags if refusal(iree, pinned := (*flags, f"{_VSCALE}={vscale}")) else pinned


def _flags_for(cpu: str) -> Flags:
    return (
        "--iree-hal-target-backends=llvm-cpu",
        "--iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu",
        f"--iree-llvmcpu-target-cpu={cpu}",
        KEEP_F64,
    )


def _runs_natively(features: set[str], bits: int) -> bool:
    if platform.machine() != "aarch64" or not _CPUINFO.exists():
        return False
    needed = {_HWCAPS[feature] for feature in features & _HWCAPS.keys()}
    if not needed <= set(_CPUINFO.read_text().split()):
        return False
    return not bits or (_SVE_BYTES.exists() and 8 * int(_SVE_BYTES.read_text()) == bits)


def _under_qemu(iree: Iree, device: ArmDevice) -> tuple[Device] | CannotRun:
    qemu, foreign = shutil.which("qemu-aarch64"), platform.machine() != "aarch64"
    present = {
        "qemu-user": qemu,
        "libc6-arm64-cross": not foreign or (_CROSS_ROOT / "lib/libc.so.6").exists(),
        "libstdc++6-arm64-cross": not foreign or (_CROSS_ROOT / "lib/libstdc++.so.6").exists(),
    }
    missing = tuple(package for package, found in present.items() if not found)
    if missing or qemu is None:
        return CannotRun("qemu-aarch64 or the AArch64 libraries are missing", missing)
    if named := os.environ.get(RUN_MODULE_VARIABLE):
        run_module = Path(named).absolute()
        if not run_module.is_file():
            raise UserError(f"{RUN_MODULE_VARIABLE} names {named}, which is not a file")
    elif iree.release:
        run_module = foreign_run_module(iree.release, "aarch64") if foreign else iree.run_module
    else:
        return CannotRun(f"set {RUN_MODULE_VARIABLE} to this build's iree-run-module for AArch64")
    tool, speed = (qemu, *device.qemu_options, str(run_module)), _QEMU_ITERATIONS_PER_SECOND
    return (replace(device, emulated=True, name="qemu-aarch64", tool=tool, speed=speed),)
