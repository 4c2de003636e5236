"""`gfx1100`, `gfx942` and other AMD chips: on a GPU of that chip, or else on the emulator."""

import re
from dataclasses import dataclass, replace

from mlirfuzz import amdgpu
from mlirfuzz.amdgpu import Reordering
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.build_runtime import runtime_for_build
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.emulated_gpu import Emulator
from mlirfuzz.targets.listing import describe_devices, driver_failure
from mlirfuzz.targets.target import KEEP_F64, OTHER_BACK_END, CannotRun, Target, tell_once
from mlirfuzz.toolchain.flags import Flags, flag_value
from mlirfuzz.toolchain.probe import configure, respell
from mlirfuzz.toolchain.releases import Iree

EMULATOR = "emulator"
"""The `--device` that leaves a GPU unused."""
INEXACT_EMULATOR = "inexact-emulator"
"""The emulator, with the rounding errors of RDNA3's matrix and dot instructions."""

_FEATURES_FLAG = "--iree-rocm-target-features"
# Each process that opens a GPU holds hardware queues and memory there. With too many, the driver
# takes turns among them, and a sound kernel may time out.
_WORKERS_PER_GPU = 8
# What the driver says on a machine without ROCm, where emulation is what the user expects.
_NO_ROCM = "libamdhip64.so: cannot open shared object file"


@dataclass(frozen=True)
class Rocm(Target):
    """A name may end in features, as the driver prints them: `gfx942:sramecc+:xnack-`."""

    names = ("gfx*",)
    examples = ("gfx1100", "gfx942")
    family = "rocm"

    def flags(self, iree: Iree) -> Flags:
        chip, features = _split_features(self.name)
        flags = ("--iree-hal-target-backends=rocm", f"--iree-rocm-target={chip}", KEEP_F64)
        return (*flags, f"{_FEATURES_FLAG}={','.join(features)}") if features else flags

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if not (chip := _chip(iree, flags)):
            return OTHER_BACK_END
        if not _is_for_hip(iree, flags):
            return CannotRun("mlirfuzz runs only the code objects that IREE's HIP driver loads")
        if self.device in (EMULATOR, INEXACT_EMULATOR):
            return self._emulators(iree, chip)
        if gpu := self._gpu(iree, chip, (flag_value(flags, _FEATURES_FLAG) or "").split(",")):
            return (gpu,)
        emulators = self._emulators(iree, chip)
        if isinstance(emulators, CannotRun):
            return CannotRun(f"{why_no_gpu(iree, chip)}, and {emulators.reason}")
        if (failure := driver_failure(iree, "hip")) and _NO_ROCM not in failure:
            tell_once(f"Emulating {chip}, because {why_no_gpu(iree, chip)}")
        return emulators

    def hardware_exactness(self, iree: Iree, flags: Flags) -> Exactness:
        return _exactness(_chip(iree, flags) or self.name)

    def _gpu(self, iree: Iree, chip: str, features: list[str]) -> Device | None:
        """The GPU that `--device` names, or else the first that can run such code."""
        gpus = _list_gpus(iree)
        for number, (uri, name) in enumerate(gpus.items()):
            is_named = self.device in (str(number), f"hip://{number}", uri)
            if _can_run(name, chip, features) and (is_named or self.device is None):
                exactness = _exactness(chip)
                return Device(uri, chip=chip, exactness=exactness, most_workers=_WORKERS_PER_GPU)
            if is_named:
                wanted = ":".join([chip, *(x[1:] + x[0] for x in features if x)])
                raise UserError(f"--device {self.device} is a {name}, not a {wanted}")
        if self.device is None:
            return None
        if failure := driver_failure(iree, "hip"):
            raise UserError(f"--device {self.device} needs the HIP driver, which failed: {failure}")
        choices = [*(f"{number} ({name})" for number, name in enumerate(gpus.values())), EMULATOR]
        raise UserError(f"there is no --device {self.device}; choose from {', '.join(choices)}")

    def _emulators(self, iree: Iree, chip: str) -> tuple[Device, ...] | CannotRun:
        if reason := amdgpu.why_not_emulated(chip):
            return CannotRun(reason)
        emulator = Emulator(chip=chip, reordering=Reordering.KEEP_OTHER)
        if not iree.packages:
            plain_flags = respell(iree, Rocm(chip).flags(iree))
            packages = runtime_for_build(iree, plain_flags, emulator)
            if isinstance(packages, CannotRun):
                return packages
            emulator = replace(emulator, packages=packages)
        if self.device == INEXACT_EMULATOR:
            emulator = replace(emulator, inexact=True, exactness=_exactness(chip))
        # Where two orders give different results, either may be the wrong one.
        return emulator, replace(emulator, reordering=Reordering.KEEP_USUAL)


def why_no_gpu(iree: Iree, chip: str) -> str:
    if failure := driver_failure(iree, "hip"):
        return f"IREE's HIP driver failed to load ({failure})"
    others = ", ".join(dict.fromkeys(_list_gpus(iree).values()))
    return f"there is no {chip} here" + (f" (only {others})" if others else "")


def _list_gpus(iree: Iree) -> dict[str, str]:
    """The chip and the features of each GPU that IREE's HIP driver finds, by URI, in its order."""
    names = {
        uri: re.search(r"gpu-arch-name: (\S+)", description)
        for uri, description in describe_devices(iree, "hip").items()
    }
    return {uri: name[1] if name else "unknown chip" for uri, name in names.items()}


def _split_features(name: str) -> tuple[str, list[str]]:
    """The chip of a name such as `gfx942:xnack-`, and its features, such as `-xnack`."""
    chip, *features = name.split(":")
    if not all(re.fullmatch(r"\w+[+-]", feature) for feature in features):
        raise UserError(f"each feature in --target {name} must end in + or -, as in gfx942:xnack-")
    return chip, [feature[-1] + feature[:-1] for feature in features]


def _can_run(gpu_name: str, chip: str, features: list[str]) -> bool:
    """Code that turns a feature on or off does not load on a GPU that has it the other way."""
    gpu_chip, gpu_features = _split_features(gpu_name)
    opposites = {{"+": "-", "-": "+"}[x[0]] + x[1:] for x in gpu_features}
    return gpu_chip == chip and opposites.isdisjoint(features)


def _chip(iree: Iree, flags: Flags) -> str | None:
    """Ask the compiler, since flags may name another chip, or a product such as `mi300x`."""
    found = re.search(r'arch = "(gfx\w+)', configure(iree, flags)[1])
    return found[1] if found else None


def _is_for_hip(iree: Iree, flags: Flags) -> bool:
    """Flags may choose the `amdgpu` device, SPIR-V, or a container that the driver cannot open."""
    container = flag_value(flags, "--iree-rocm-container-type")
    return '"rocm-hsaco-fb"' in configure(iree, flags)[1] and container in (None, "auto", "hip")


def _exactness(chip: str) -> Exactness:
    """From RDNA3 on, WMMA and `v_dot2` are slightly off even on small whole numbers.

    IREE's own matmul tests ask for no exact results on gfx11 and gfx12.
    """
    if not re.fullmatch(r"gfx1[12]\d\w", chip):
        return EXACT
    return Exactness(frozenset(dtype for dtype in DType if dtype.is_float and dtype.bits <= 16))
