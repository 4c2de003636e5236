"""Loads an HSA code object: the ELF file that holds a module's kernels.

LLVM's "User Guide for AMDGPU Backend" specifies the metadata and the kernel descriptor.
"""

import io
import struct
from dataclasses import dataclass
from enum import IntFlag

import msgspec
from elftools.elf.elffile import ELFFile

from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.decoder import Code
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.memory import Allocation, round_up
from mlirfuzz.amdgpu.waves import KEEPS_SUBNORMALS

ELF_HEADER_SIZE = 64

_METADATA_NOTE = 32
_RELOCATE_ABSOLUTE, _RELOCATE_RELATIVE = 3, 13
_DESCRIPTOR = struct.Struct("<3I4xq20x4x2I2H4x")
_FLOAT_MODE_SHIFT = 12
# With any of these set, a precision does not round to nearest, or f16 saturates.
_OTHER_ROUNDING = 0x400F
# Clamp NaN to 0, and follow IEEE 754.
_IEEE_MODE = 0xA00
# Code that expects its arguments in registers starts with a fallback for older firmware.
_PRELOAD_FALLBACK_SIZE = 256


class Argument(msgspec.Struct, frozen=True, rename=lambda name: f".{name}"):
    offset: int
    size: int
    value_kind: str

    @property
    def is_hidden(self) -> bool:
        """Whether the runtime supplies it, rather than the caller."""
        return self.value_kind.startswith("hidden_")


class _KernelMetadata(msgspec.Struct, frozen=True, rename=lambda name: f".{name}"):
    name: str
    symbol: str
    wavefront_size: int
    max_flat_workgroup_size: int
    args: tuple[Argument, ...] = ()


class _Metadata(msgspec.Struct, frozen=True, rename=lambda name: f"amdhsa.{name}"):
    kernels: list[_KernelMetadata]
    target: str


class Property(IntFlag):
    """The first seven each ask for a value in the scalar registers, in this order."""

    PRIVATE_SEGMENT_BUFFER = 1 << 0
    DISPATCH_POINTER = 1 << 1
    QUEUE_POINTER = 1 << 2
    ARGUMENT_POINTER = 1 << 3
    DISPATCH_ID = 1 << 4
    FLAT_SCRATCH_INIT = 1 << 5
    PRIVATE_SEGMENT_SIZE = 1 << 6
    DYNAMIC_STACK = 1 << 11


@dataclass(frozen=True)
class Kernel:
    name: str
    code: Code
    entry: int
    arguments: tuple[Argument, ...]
    argument_size: int
    max_workgroup_size: int
    lds_size: int
    scratch_size: int
    properties: Property
    # The words of the arguments that start out in scalar registers.
    preloaded_words: range
    # The workgroup's position follows the user registers, for the axes that are asked for.
    user_sgpr_count: int
    workgroup_id_axes: tuple[int, ...]
    workitem_id_axes: int
    # Whether the next register holds the wave's offset in the scratch buffer, as on CDNA2.
    has_scratch_offset: bool = False
    # The first value of the MODE register.
    float_mode: int = int(KEEPS_SUBNORMALS)


@dataclass(frozen=True)
class CodeObject:
    image: Allocation
    kernels: dict[str, Kernel]


def file_size(header: bytes) -> int:
    """The size of an ELF file, which HIP is not told. Linkers put the section table last."""
    if not header.startswith(b"\x7fELF"):
        raise unsupported("a code object that is no ELF file")
    table, entry_size, entries = struct.unpack_from("<40xQ10x2H", header)
    return int(table + entry_size * entries)


def load(contents: bytes, chip: str, *, inexact: bool = False) -> CodeObject:
    elf = ELFFile(io.BytesIO(contents))
    segments = list(elf.iter_segments())
    metadata = _metadata(b"".join(s.data() for s in segments if s["p_type"] == "PT_NOTE"))
    built_for = metadata.target.partition(":")[0].rpartition("-")[2]
    if built_for != chip:
        raise unsupported(f"code for {built_for} on an emulated {chip}")

    loaded = [segment for segment in segments if segment["p_type"] == "PT_LOAD"]
    image = bytearray(max(segment["p_vaddr"] + segment["p_memsz"] for segment in loaded))
    for segment in loaded:
        image[segment["p_vaddr"] : segment["p_vaddr"] + segment["p_filesz"]] = segment.data()
    region = Allocation.holding(image)
    symbols = list(elf.get_section_by_name(".dynsym").iter_symbols())
    _relocate(elf, region, [symbol["st_value"] for symbol in symbols])

    offsets = {symbol.name: symbol["st_value"] for symbol in symbols}
    codes = {
        size: Code(IsaContext(chip, size, inexact), bytes(image), region.start)
        for size in {kernel.wavefront_size for kernel in metadata.kernels}
    }
    kernels = [
        _kernel(kernel, codes[kernel.wavefront_size], image, offsets[kernel.symbol])
        for kernel in metadata.kernels
    ]
    return CodeObject(region, {kernel.name: kernel for kernel in kernels})


def _metadata(notes: bytes) -> _Metadata:
    while notes:
        name_size, size, kind = struct.unpack_from("<3I", notes)
        start = 12 + round_up(name_size, 4)
        if kind == _METADATA_NOTE:
            return msgspec.msgpack.decode(notes[start : start + size], type=_Metadata)
        notes = notes[start + round_up(size, 4) :]
    raise unsupported("a code object without metadata")


def _relocate(elf: ELFFile, image: Allocation, symbols: list[int]) -> None:
    section = elf.get_section_by_name(".rela.dyn")
    for relocation in section.iter_relocations() if section else ():
        kind = relocation["r_info_type"]
        if kind not in (_RELOCATE_ABSOLUTE, _RELOCATE_RELATIVE):
            raise unsupported(f"relocation type {kind}")
        address = image.start + symbols[relocation["r_info_sym"]] + relocation["r_addend"]
        struct.pack_into("<Q", image.data.data, relocation["r_offset"], address)


def _kernel(metadata: _KernelMetadata, code: Code, image: bytearray, descriptor: int) -> Kernel:
    lds_size, scratch_size, argument_size, entry, resources_1, resources_2, properties, preload = (
        _DESCRIPTOR.unpack_from(image, descriptor)
    )
    float_mode = resources_1 >> _FLOAT_MODE_SHIFT
    if float_mode & _OTHER_ROUNDING:
        raise unsupported("a floating-point mode other than rounding to nearest")
    if code.machine.architecture.has_ieee_mode and ~float_mode & _IEEE_MODE:
        raise unsupported("a floating-point mode other than IEEE 754's")
    preload_count, preload_first = preload & 0x7F, preload >> 7
    return Kernel(
        name=metadata.name,
        code=code,
        entry=code.start + descriptor + entry + (_PRELOAD_FALLBACK_SIZE if preload_count else 0),
        arguments=metadata.args,
        argument_size=argument_size,
        max_workgroup_size=metadata.max_flat_workgroup_size,
        lds_size=lds_size,
        scratch_size=scratch_size,
        properties=Property(properties),
        preloaded_words=range(preload_first, preload_first + preload_count),
        user_sgpr_count=resources_2 >> 1 & 0x1F,
        workgroup_id_axes=tuple(axis for axis in range(3) if resources_2 >> 7 + axis & 1),
        workitem_id_axes=1 + (resources_2 >> 11 & 3),
        has_scratch_offset=bool(resources_2 & 1)
        and Property.PRIVATE_SEGMENT_BUFFER & properties != 0,
        float_mode=float_mode & int(KEEPS_SUBNORMALS),
    )
