"""A stand-in for the HIP runtime library, through which IREE's own driver reaches the emulator.

Every call does its work before it returns, so streams and events have nothing to order.
"""

import ctypes
import itertools
import math
import os
import threading
import traceback
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_uint8, c_uint16, c_uint32, c_void_p
from enum import IntEnum
from functools import partial
from typing import Any

from mlirfuzz.amdgpu import code_object, reordering
from mlirfuzz.amdgpu.chips import ARCHITECTURES
from mlirfuzz.amdgpu.code_object import CodeObject, Kernel
from mlirfuzz.amdgpu.dispatch import Launch
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind, unsupported
from mlirfuzz.amdgpu.memory import Allocation, Memory, host_array
from mlirfuzz.amdgpu.reordering import Reordering, TimingHazard
from mlirfuzz.amdgpu.scheduler import Limits
from mlirfuzz.amdgpu.stub_library import stub_library

_MEMORY_LIMIT = 2**31

# By their numbers in `hipDeviceAttribute_t`. All others are 0, which turns memory pools off.
_ATTRIBUTES = {
    9: 1,  # ConcurrentManagedAccess
    26: 1024,  # MaxBlockDimX
    27: 1024,  # MaxBlockDimY
    28: 1024,  # MaxBlockDimZ
}
_MAX_SHARED_MEMORY_PER_BLOCK = 74
_SHARED_SIZE_BYTES = 1  # in `hipFunction_attribute`

# These succeed without entering Python, so the driver's threads need no lock for them.
_NO_OPS = """
    hipInit hipSetDevice hipGetLastError hipCtxSetCurrent hipCtxGetCurrent hipCtxPushCurrent
    hipCtxPopCurrent hipDevicePrimaryCtxRelease hipDeviceEnablePeerAccess hipEventDestroy
    hipEventQuery hipEventRecord hipEventSynchronize hipStreamDestroy hipStreamSynchronize
    hipStreamWaitEvent hipFuncSetAttribute hipMemPrefetchAsync
""".split()  # noqa: SIM905
# The driver insists on finding these, and in its default configuration calls none.
_REFUSED = """
    hipDeviceCanAccessPeer hipEventElapsedTime hipFreeAsync
    hipDrvGraphAddMemcpyNode hipGraphAddEmptyNode hipGraphAddEventRecordNode hipGraphAddKernelNode
    hipGraphAddMemsetNode hipGraphCreate hipGraphDestroy hipGraphExecDestroy hipGraphInstantiate
    hipGraphLaunch hipLaunchKernel hipMallocAsync hipMallocFromPoolAsync hipMemPoolCreate
    hipMemPoolDestroy hipMemPoolGetAttribute hipMemPoolSetAttribute hipMemPoolTrimTo hipMemset
    hipMemsetAsync hipModuleGetGlobal hipModuleLoadData hipGetDeviceProperties
""".split()  # noqa: SIM905


class HipStatus(IntEnum):
    """`hipError_t`."""

    hipSuccess = 0
    hipErrorInvalidValue = 1
    hipErrorNotFound = 500
    hipErrorUnknown = 999


_STATUS_NAMES = {status: ctypes.create_string_buffer(status.name.encode()) for status in HipStatus}


def _put(address: int, ctype: Any, value: int) -> None:
    ctype.from_address(address).value = value


def _fill(ctype: Any, address: int, value: int, count: int) -> None:
    host_array(address, ctype, count)[:] = value


def _copy(destination: int, source: int, size: int) -> None:
    ctypes.memmove(destination, source, size)


def _put_string(address: int, size: int, text: str) -> None:
    ctypes.memmove(address, text.encode()[: size - 1].ljust(size, b"\0"), size)


class EmulatedGpu:
    """The one device of a process's `hip` driver, if it is made before the driver is opened.

    A launch that faults is reported to the driver as a success, since the driver does not recover
    from a failed one, and later launches are skipped. So ask `take_fault` after every call, and
    before believing an error from the driver.
    """

    def __init__(self, chip: str) -> None:
        self.chip = chip
        self.inexact = False
        self.reordering = Reordering.KEEP_OTHER
        self.limits = Limits()
        self._fault: GpuFault | None = None
        self._hazards: list[TimingHazard] = []
        self._memory = Memory()
        self._handles = itertools.count(1)
        self._modules: dict[int, CodeObject] = {}
        self._kernels: dict[int, Kernel] = {}
        # The driver calls from several threads, and from within a host function.
        self._lock = threading.RLock()
        self._callbacks = self._export()
        os.environ["IREE_HIP_DYLIB_PATH"] = f"file:{self._write_library()}"

    def take_fault(self) -> GpuFault | None:
        """The first fault since this was last asked."""
        with self._lock:
            fault, self._fault = self._fault, None
        return fault

    def take_hazards(self) -> list[TimingHazard]:
        """Why launches since this was last asked gave results that depend on timing."""
        with self._lock:
            hazards, self._hazards = self._hazards, []
        return hazards

    def _export(self) -> dict[str, Any]:
        """The library's functions, with their parameters up to the last that matters."""
        p = c_void_p
        functions: dict[str, tuple[Callable[..., HipStatus | None], list[Any]]] = {
            "hipGetDeviceCount": (lambda out: _put(out, c_int, 1), [p]),
            "hipDeviceGet": (lambda out: _put(out, c_int, 0), [p]),
            "hipDeviceGetName": (partial(_put_string, text=f"emulated {self.chip}"), [p, c_int]),
            "hipDeviceGetUuid": (partial(_put_string, size=16, text=self.chip), [p]),
            "hipDeviceGetAttribute": (self._get_attribute, [p, c_int]),
            "hipDevicePrimaryCtxRetain": (self._new_handle, [p]),
            "hipStreamCreateWithFlags": (self._new_handle, [p]),
            "hipEventCreate": (self._new_handle, [p]),
            "hipEventCreateWithFlags": (self._new_handle, [p]),
            "hipMalloc": (self._allocate, [p, c_size_t]),
            "hipMallocManaged": (self._allocate, [p, c_size_t]),
            "hipHostMalloc": (self._allocate, [p, c_size_t]),
            "hipHostRegister": (self._register, [p, c_size_t]),
            "hipFree": (self._memory.remove, [p]),
            "hipHostFree": (self._memory.remove, [p]),
            "hipHostUnregister": (self._memory.remove, [p]),
            "hipHostGetDevicePointer": (lambda out, host: _put(out, p, host), [p, p]),
            "hipMemcpy": (_copy, [p, p, c_size_t]),
            "hipMemcpyAsync": (_copy, [p, p, c_size_t]),
            "hipMemcpyHtoDAsync": (_copy, [p, p, c_size_t]),
            "hipMemsetD8Async": (partial(_fill, c_uint8), [p, c_uint8, c_size_t]),
            "hipMemsetD16Async": (partial(_fill, c_uint16), [p, c_uint16, c_size_t]),
            "hipMemsetD32Async": (partial(_fill, c_uint32), [p, c_uint32, c_size_t]),
            "hipModuleLoadDataEx": (self._load_module, [p, p]),
            "hipModuleUnload": (self._unload_module, [p]),
            "hipModuleGetFunction": (self._get_function, [p, p, c_char_p]),
            "hipFuncGetAttribute": (self._get_function_attribute, [p, c_int, p]),
            "hipModuleLaunchKernel": (self._launch, [p, *[c_uint] * 7, p, p]),
            **{name: (partial(self._refuse, name), []) for name in _REFUSED},
        }
        callbacks = {
            name: ctypes.CFUNCTYPE(c_int, *parameters)(partial(self._call, function))
            for name, (function, parameters) in functions.items()
        }
        callbacks["hipLaunchHostFunc"] = ctypes.CFUNCTYPE(c_int, p, ctypes.CFUNCTYPE(None, p), p)(
            lambda stream, function, data: function(data) or HipStatus.hipSuccess
        )
        callbacks["hipGetErrorName"] = callbacks["hipGetErrorString"] = ctypes.CFUNCTYPE(p, c_int)(
            lambda status: ctypes.addressof(_STATUS_NAMES[status])
        )
        return callbacks

    def _write_library(self) -> str:
        """The path of a file that lives as long as this process."""
        addresses = {name: ctypes.cast(f, c_void_p).value for name, f in self._callbacks.items()}
        descriptor = os.memfd_create("libamdhip64.so")
        os.write(descriptor, stub_library(dict.fromkeys(_NO_OPS) | addresses))
        return f"/proc/self/fd/{descriptor}"

    def _call(self, function: Callable[..., HipStatus | None], *arguments: Any) -> int:
        """Keeps exceptions, which cannot cross into C, for `take_fault`."""
        with self._lock:
            try:
                return function(*arguments) or HipStatus.hipSuccess
            except GpuFault as fault:
                self._record(fault)
            except Exception as error:
                self._record(GpuFault(GpuFaultKind.INTERNAL, repr(error), traceback.format_exc()))
            return HipStatus.hipSuccess if function == self._launch else HipStatus.hipErrorUnknown

    def _record(self, fault: GpuFault) -> None:
        # The traceback would keep every register of the launch alive.
        self._fault = self._fault or fault.with_traceback(None)

    def _refuse(self, name: str) -> None:
        raise unsupported(f"the HIP function {name}")

    @property
    def _lds_limit(self) -> int:
        return ARCHITECTURES[self.chip].lds_size

    def _get_attribute(self, out: int, which: int) -> None:
        is_lds_limit = which == _MAX_SHARED_MEMORY_PER_BLOCK
        _put(out, c_int, self._lds_limit if is_lds_limit else _ATTRIBUTES.get(which, 0))

    def _new_handle(self, out: int) -> None:
        _put(out, c_void_p, next(self._handles))

    def _allocate(self, out: int, size: int) -> None:
        if size > _MEMORY_LIMIT:
            raise unsupported(f"an allocation of more than {_MEMORY_LIMIT >> 30} GiB")
        _put(out, c_void_p, self._memory.add(Allocation.allocate(size)))

    def _register(self, address: int, size: int) -> None:
        self._memory.add(Allocation.borrowing(address, size))

    def _load_module(self, out: int, image: int) -> None:
        size = code_object.file_size(ctypes.string_at(image, code_object.ELF_HEADER_SIZE))
        module = code_object.load(ctypes.string_at(image, size), self.chip, inexact=self.inexact)
        handle = self._memory.add(module.image)
        self._modules[handle] = module
        self._kernels.update({kernel.entry: kernel for kernel in module.kernels.values()})
        _put(out, c_void_p, handle)

    def _unload_module(self, handle: int) -> None:
        for kernel in self._modules.pop(handle).kernels.values():
            del self._kernels[kernel.entry]
        self._memory.remove(handle)

    def _get_function(self, out: int, module: int, name: bytes) -> HipStatus:
        kernel = self._modules[module].kernels.get(name.decode())
        if kernel is None:
            return HipStatus.hipErrorNotFound
        _put(out, c_void_p, kernel.entry)
        return HipStatus.hipSuccess

    def _get_function_attribute(self, out: int, which: int, function: int) -> None:
        if which != _SHARED_SIZE_BYTES:
            raise unsupported(f"function attribute {which}")
        _put(out, c_int, self._kernels[function].lds_size)

    def _launch(self, function: int, *parameters: int) -> HipStatus:
        x, y, z, width, height, depth, lds_size, _stream, pointers = parameters
        kernel = self._kernels[function]
        sizes = [argument.size for argument in kernel.arguments if not argument.is_hidden]
        addresses = (c_void_p * len(sizes)).from_address(pointers or 0)
        arguments = [ctypes.string_at(at, size) for at, size in zip(addresses, sizes, strict=True)]
        launch = Launch(kernel, (x, y, z), (width, height, depth), arguments, lds_size)
        fits = 0 < math.prod(launch.workgroup) <= kernel.max_workgroup_size
        if not fits or launch.lds_size > self._lds_limit:
            return HipStatus.hipErrorInvalidValue
        if self._fault is None:
            try:
                if hazard := reordering.run(launch, self._memory, self.reordering, self.limits):
                    self._hazards.append(hazard)
            except GpuFault as fault:
                fault.details.append(f"in {kernel.name}")
                raise
        return HipStatus.hipSuccess
