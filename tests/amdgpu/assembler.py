"""Assembles test kernels with LLVM, so that tests go through real encodings."""

import io
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_size_t, c_void_p, string_at
from functools import cache

from elftools.elf.elffile import ELFFile

from mlirfuzz.amdgpu.disassembler import llvm_library_path

TRIPLE = b"amdgcn-amd-amdhsa"
OBJECT_FILE = 1


@cache
def _llvm():
    llvm = CDLL(str(llvm_library_path()))
    for part in ("TargetInfo", "Target", "TargetMC", "AsmParser", "AsmPrinter"):
        getattr(llvm, f"LLVMInitializeAMDGPU{part}")()
    return llvm


def _pointer(name, *arguments):
    function = getattr(_llvm(), name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def assemble(text, machine):
    llvm, errors = _llvm(), []

    @CFUNCTYPE(None, c_void_p, c_void_p)
    def on_diagnostic(info, _):
        errors.append(string_at(_pointer("LLVMGetDiagInfoDescription", c_void_p(info))).decode())

    context = _pointer("LLVMContextCreate")
    llvm.LLVMContextSetDiagnosticHandler(context, on_diagnostic, None)
    module = _pointer("LLVMModuleCreateWithNameInContext", b"test", context)
    llvm.LLVMSetTarget(module, TRIPLE)
    source = text.encode()
    llvm.LLVMSetModuleInlineAsm2(module, source, c_size_t(len(source)))

    target, buffer, message = c_void_p(), c_void_p(), c_char_p()
    llvm.LLVMGetTargetFromTriple(TRIPLE, byref(target), byref(message))
    features = machine.llvm_features
    compiler = _pointer(
        "LLVMCreateTargetMachine", target, TRIPLE, machine.chip.encode(), features.encode(), 0, 0, 0
    )
    llvm.LLVMTargetMachineEmitToMemoryBuffer(
        compiler, module, OBJECT_FILE, byref(message), byref(buffer)
    )
    assert not errors, errors
    contents = string_at(_pointer("LLVMGetBufferStart", buffer), llvm.LLVMGetBufferSize(buffer))
    return ELFFile(io.BytesIO(contents)).get_section_by_name(".text").data()
