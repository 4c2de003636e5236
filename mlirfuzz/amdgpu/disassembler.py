"""Machine code to assembly text, by the LLVM in AMD's `rocm-llvm-python` wheel."""

import ctypes
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind, unsupported

MAX_INSTRUCTION_BYTES = 16

# Where the third and second source lie in a VOP3 instruction, and the code of the constant 0.
_SOURCE_SHIFTS = (50, 41)
_SOURCE_MASK = 0x1FF
_INLINE_ZERO = 0x80


@cache
def llvm_library_path() -> Path | None:
    spec = find_spec("rocm")
    folders = (spec.submodule_search_locations if spec else None) or []
    candidates = (Path(folder, "llvm", "librocmllvm.so") for folder in folders)
    return next((path for path in candidates if path.exists()), None)


@cache
def _llvm() -> ctypes.CDLL:
    # The wheel's Python bindings import the whole C API, of which this needs five functions.
    path = llvm_library_path()
    if path is None:
        raise unsupported("a platform without rocm-llvm-python")
    llvm = ctypes.CDLL(str(path))
    llvm.LLVMInitializeAMDGPUTargetInfo()
    llvm.LLVMInitializeAMDGPUTargetMC()
    llvm.LLVMInitializeAMDGPUDisassembler()
    create, decode = llvm.LLVMCreateDisasmCPUFeatures, llvm.LLVMDisasmInstruction
    create.argtypes = [c_char_p, c_char_p, c_char_p, c_void_p, c_int, c_void_p, c_void_p]
    create.restype = c_void_p
    decode.argtypes = [c_void_p, c_char_p, c_uint64, c_uint64, c_char_p, c_size_t]
    decode.restype = c_size_t
    return llvm


class Disassembler:
    def __init__(self, chip: str, features: str) -> None:
        self._context = _llvm().LLVMCreateDisasmCPUFeatures(
            b"amdgcn-amd-amdhsa", chip.encode(), features.encode(), None, 0, None, None
        )
        self._decode = _llvm().LLVMDisasmInstruction
        self._text = ctypes.create_string_buffer(512)

    def first_instruction(self, code: bytes) -> tuple[str, int]:
        """The text and the size in bytes of the instruction with which `code` starts."""
        for spelling in _spellings(code):
            size = self._decode(self._context, spelling, len(code), 0, self._text, len(self._text))
            if size:
                return self._text.value.decode().strip(), size
        raise GpuFault(
            GpuFaultKind.UNSUPPORTED, "an encoding that LLVM cannot disassemble", code.hex()
        )


def _spellings(code: bytes) -> Iterator[bytes]:
    """`code`, then `code` with its unused sources cleared.

    Newer compilers fill a source that an instruction lacks with the constant 0, and this
    disassembler insists on zero bits. The hardware ignores the field.
    """
    yield code
    bits = int.from_bytes(code, "little")
    for shift in _SOURCE_SHIFTS:
        if bits >> shift & _SOURCE_MASK == _INLINE_ZERO:
            bits ^= _INLINE_ZERO << shift
            yield bits.to_bytes(len(code), "little")
