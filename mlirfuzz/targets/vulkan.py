"""`vulkan`: on a GPU, or else on lavapipe, Mesa's Vulkan driver for CPUs."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets import lavapipe, spinning
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.listing import choose, describe_devices
from mlirfuzz.targets.target import ALL_BUT_32_BITS, KEEP_F64, OTHER_BACK_END, CannotRun, Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import configure, refusal
from mlirfuzz.toolchain.releases import Iree, find_iree

# IREE's compile targets for each Vulkan vendor ID, the most capable first.
_MESA = "0x10005"
_ARCHITECTURES = {
    "0x1002": ("rdna3", "rdna2"),
    "0x10de": ("ampere", "pascal"),
    "0x13b5": ("valhall4",),
    "0x5143": ("adreno",),
    _MESA: ("llvmpipe",),
}
# It has only 32-bit types and no subgroup operations, so it fits every device.
_BASELINE = "vp_android_baseline_2022"

# The device feature that each part of a compile target calls for.
_FEATURES = {
    r"\bint8\b": "shaderInt8",
    r"\bfp16\b": "shaderFloat16",
    r"\bb8\b": "storageBuffer8BitAccess",
    r"\bb16\b": "storageBuffer16BitAccess",
    r"\bdp4xi8toi32\b": "shaderIntegerDotProduct",
    r"\bmma = \[<": "cooperativeMatrix",
}
_DRIVER_VARIABLES = "VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES"
_SOFTWARE_ITERATIONS_PER_SECOND = 1e6
# IREE sets no rounding mode in its SPIR-V, and cooperative matrices promise no precision.
# Lavapipe uses the CPU's arithmetic, and so is exact.
_GPU_EXACTNESS = Exactness(frozenset({DType.F16, DType.BF16}), open_rounding=True)


@dataclass(frozen=True, kw_only=True)
class VulkanDevice(Device):
    finite_only: bool = True
    uuid: UUID
    vendor: str
    subgroup_size: int
    subgroup_sizes: range
    features: frozenset[str]

    def open(self, runtime: Any) -> Any:
        hal_device = super().open(runtime)
        if self.software:
            spinning.calm_spinners()
        return hal_device

    def misfit(self, attributes: str) -> str | None:
        """Why code for the compile target that has these attributes must not run here."""
        sizes = _words(attributes, "subgroup_size_choices")
        # A kernel that asks for no size gets the device's default, so that must be a choice too.
        if _words(attributes, "subgroup") - {"none"} and not (
            str(self.subgroup_size) in sizes and all(int(x) in self.subgroup_sizes for x in sizes)
        ):
            wanted = " or ".join(sorted(sizes))
            return f"it needs subgroups of {wanted}, and {self.name} has {self.subgroup_size}"
        for part, feature in _FEATURES.items():
            if re.search(part, attributes) and feature not in self.features:
                return f"it needs {feature}, which {self.name} lacks"
        return None


@dataclass(frozen=True)
class Vulkan(Target):
    names = examples = ("vulkan",)
    family = "vulkan"
    optional_types = ALL_BUT_32_BITS

    def flags(self, iree: Iree) -> Flags:
        device = next(iter(self._devices(iree)), None)
        for architecture in _ARCHITECTURES.get(device.vendor if device else _MESA, ()):
            flags = _flags_for(architecture)
            fits = device is None or not device.misfit(configure(iree, flags)[1])
            if fits and not refusal(iree, flags):
                return flags
        return _flags_for(_BASELINE)

    def devices(self, iree: Iree, flags: Flags) -> tuple[Device, ...] | CannotRun:
        attributes = configure(iree, flags)[1]
        if '<"vulkan-spirv"' not in attributes:
            return OTHER_BACK_END
        if not (devices := self._devices(iree)):
            return CannotRun("there is no Vulkan device here", ("mesa-vulkan-drivers",))
        for device in devices:
            if not device.misfit(attributes):
                return (_lavapipe(device) if device.vendor == _MESA else device,)
        return CannotRun(devices[0].misfit(attributes) or "")

    def hardware_exactness(self, iree: Iree, flags: Flags) -> Exactness:
        return _GPU_EXACTNESS

    def rules_out(self, iree: Iree, flags: Flags, dtype: DType) -> bool:
        # IREE compiles these all the same, into accesses of whole words that overrun a buffer, or
        # into narrower arithmetic.
        attributes = configure(iree, flags)[1]
        stored = f"b{max(dtype.bits, 8)}" in _words(attributes, "storage")
        name = f"{'fp' if dtype.is_float else 'int'}{dtype.bits}"
        return not stored or (dtype.bits > 32 and name not in _words(attributes, "compute"))

    def _devices(self, iree: Iree) -> list[VulkanDevice]:
        """Those that `--device` allows, GPUs first."""
        devices = list_devices(iree)
        allowed = choose([device.uri for device in devices], self.device)
        return sorted((x for x in devices if x.uri in allowed), key=lambda x: x.software)


def list_devices(iree: Iree) -> list[VulkanDevice]:
    # Runtimes before 3.12 say too little and hide lavapipe, but open any device by its UUID.
    return _usable(iree) or [replace(x, uri=f"vulkan://{x.uuid}") for x in _usable(find_iree())]


def _usable(iree: Iree) -> list[VulkanDevice]:
    described = describe_devices(iree, "vulkan").items()
    return [_device(uri, text) for uri, text in described if "]: supported\n" in text]


def _device(uri: str, text: str) -> VulkanDevice:
    subgroup = dict(word.split("=") for word in _field(text, "subgroup").split())
    software = _field(text, "type") == "cpu"
    return VulkanDevice(
        uri,
        name=_field(text, "name"),
        software=software,
        speed=_SOFTWARE_ITERATIONS_PER_SECOND if software else None,
        exactness=EXACT if software else _GPU_EXACTNESS,
        uuid=UUID(_field(text, "device_uuid")),
        vendor=_field(text, "vendor_id"),
        subgroup_size=int(subgroup["size"]),
        subgroup_sizes=range(
            int(subgroup["minSubgroupSize"]), int(subgroup["maxSubgroupSize"]) + 1
        ),
        features=frozenset(re.findall(r"(\w+)=yes", _field(text, "features"))),
    )


def _lavapipe(device: VulkanDevice) -> VulkanDevice:
    # A user who has chosen the drivers may have chosen another lavapipe than the system's.
    chosen = any(name in os.environ for name in _DRIVER_VARIABLES)
    if chosen or not (manifest := lavapipe.unlimited_manifest()):
        return replace(device, trusted_work=lavapipe.TRUSTED_WORK)
    # Mesa takes the copy for the original, and would share compiled kernels between them.
    settings = {
        "VK_ICD_FILENAMES": str(manifest),
        "MESA_SHADER_CACHE_DIR": str(manifest.parent),
        "MESA_SHADER_CACHE_MAX_SIZE": "64M",
    }
    return replace(device, environment=tuple(settings.items()))


def _flags_for(architecture: str) -> Flags:
    target = f"--iree-vulkan-target={architecture}"
    return ("--iree-hal-target-backends=vulkan-spirv", target, KEEP_F64)


def _field(description: str, name: str) -> str:
    return description.partition(f"\n{name}: ")[2].partition("\n")[0]


def _words(attributes: str, name: str) -> set[str]:
    """The members of a list such as `storage = b32|b16` or `sizes = [32, 64]`."""
    found = re.search(rf"\b{name} = +(\[.*?\]|[\w|]+)", attributes)
    return set(re.findall(r"\w+", found[1])) if found else set()
