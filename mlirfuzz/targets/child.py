"""The child process in which `iree.runtime` runs modules, so that a crash ends nothing else.

It uses only the calls that every release of the bindings has.
"""

import traceback
from collections.abc import Callable
from functools import cache, partial
from itertools import zip_longest
from typing import Any

import numpy as np
from iree import runtime

from mlirfuzz.errors import InternalError
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.targets import buffers
from mlirfuzz.targets.device import Call, Device, Fault, FaultKind, Loaded, Returned
from mlirfuzz.targets.guard import GuardedHeap, redirect
from mlirfuzz.targets.parameters import parameters_module
from mlirfuzz.targets.traces import Recorder
from mlirfuzz.toolchain.server import requests

_ELEMENT_TYPES = {
    DType.I1: "BOOL_8",
    DType.I4: "INT_4",
    DType.I8: "INT_8",
    DType.I16: "INT_16",
    DType.I32: "INT_32",
    DType.I64: "INT_64",
    DType.F8E4M3FN: "FLOAT_8_E4M3_FN",
    DType.F8E4M3FNUZ: "FLOAT_8_E4M3_FNUZ",
    DType.F8E5M2: "FLOAT_8_E5M2",
    DType.F8E5M2FNUZ: "FLOAT_8_E5M2_FNUZ",
    DType.F8E8M0FNU: "FLOAT_8_E8M0_FNU",
    DType.F16: "FLOAT_16",
    DType.BF16: "BFLOAT_16",
    DType.F32: "FLOAT_32",
    DType.F64: "FLOAT_64",
}
# How the bindings raise a failed status.
_STATUS_ERRORS = (RuntimeError, ValueError, IndexError, NotImplementedError)


class _Unrepresentable(Exception):
    """These bindings cannot pass a value in or out."""


class _Opened:
    """A device, and the modules that any module on it imports from."""

    def __init__(self, device: Device) -> None:
        self.instance, self.hal_device = runtime.VmInstance(), device.open(runtime)
        self.device = device
        self.imports = [runtime.create_hal_module(self.instance, self.hal_device)]
        self.heap: GuardedHeap | None = None
        if device.guard:
            self.heap = GuardedHeap(self.hal_device, self.imports[0], device.guard)
            self.imports.append(self.heap.module)

    def load(self, binary: bytes, call: Call) -> Loaded:
        imports = list(self.imports)
        if call.trace:
            sink = runtime.HalModuleDebugSink(partial(_record, Recorder(call.trace)))
            imports[0] = runtime.create_hal_module(self.instance, self.hal_device, debug_sink=sink)
        if call.parameters:
            imports.append(parameters_module(runtime, self.instance, call.parameters))
        binary = redirect(binary) if self.heap else binary
        return self.device.load(runtime, self.instance, imports, binary)

    def buffer(self, contents: bytes, *, constant: bool) -> Any:
        if self.heap:
            return self.heap.allocate(len(contents), contents, constant=constant)
        return self.hal_device.allocator.allocate_buffer_copy(
            memory_type=runtime.MemoryType.DEVICE_LOCAL,
            allowed_usage=runtime.BufferUsage.DEFAULT,
            device=self.hal_device,
            buffer=np.frombuffer(contents, np.uint8),
        )


_open = cache(_Opened)


class _Loaded:
    """A module, loaded on each device when first called there."""

    def __init__(self, binary: bytes) -> None:
        self.binary = binary
        self.contexts: dict[Device, Loaded] = {}

    def call(self, device: Device, call: Call) -> Returned:
        try:
            opened = _open(device)
        except _STATUS_ERRORS as error:
            reason = str(error).partition("\n")[0]
            return Fault(FaultKind.UNSUPPORTED, f"cannot open {device.uri}: {reason}")
        returned = self._invoke(opened, device, call)
        damage = opened.heap and opened.heap.damage()
        return Fault(FaultKind.CRASH, damage) if damage else returned

    def _invoke(self, opened: _Opened, device: Device, call: Call) -> Returned:
        try:
            arguments = _pack(opened, call)
            results = runtime.VmVariantList(1)
            if call.fresh or device not in self.contexts:
                self.contexts[device] = opened.load(self.binary, call)
            module, context = self.contexts[device]
            if (function := module.lookup_function(call.function)) is None:
                raise _Unrepresentable(f"the module exports no function @{call.function}")
            context.invoke(function, arguments, results)
            # Every wait on a device is slow, so all copies start before the first is awaited.
            reads = [_unpack(opened, results, n, call) for n in range(len(results))]
            return [read() for read in reads]
        except _STATUS_ERRORS as error:
            return Fault(FaultKind.ERROR, str(error))
        except _Unrepresentable as error:
            return Fault(FaultKind.UNSUPPORTED, str(error))


def _pack(opened: _Opened, call: Call) -> Any:
    packed = runtime.VmVariantList(len(call.arguments))
    for argument, constant in zip_longest(call.arguments, call.constant):
        if isinstance(argument, int):
            packed.push_int(argument)
        elif isinstance(argument, float):
            packed.push_float(argument)
        else:
            element = getattr(
                runtime.HalElementType, _ELEMENT_TYPES.get(DType.of(argument), ""), None
            )
            if element is None:
                raise _Unrepresentable(f"this runtime has no {DType.of(argument)} buffers")
            buffer = opened.buffer(buffers.to_bytes(argument), constant=bool(constant))
            packed.push_ref(runtime.HalBufferView(buffer, argument.shape, int(element)))
    return packed


def _unpack(opened: _Opened, results: Any, number: int, call: Call) -> Callable[[], Array]:
    value = results.get_variant(number)
    if isinstance(value, int | float):
        scalar = np.array(value)
        return lambda: scalar.astype(call.results[number].dtype.numpy) if call.results else scalar
    view = value.deref(runtime.HalBufferView, True)
    if view is None:
        raise _Unrepresentable(f"result {number} is neither a tensor nor a number")
    dtype = _dtype_of(int(view.element_type))
    size = buffers.byte_count(view.shape, dtype)
    buffer = view.get_buffer()
    if opened.heap and call.shared:
        opened.heap.inspect_padding(buffer, size)
    read = _start_reading(opened.hal_device, buffer, size)
    return lambda: buffers.from_bytes(read(), view.shape, dtype)


def _record(recorder: Recorder, key: str, views: list[Any]) -> None:
    """IREE has copied a traced tensor to the host already."""

    def contents(view: Any) -> Array:
        dtype = _dtype_of(int(view.element_type))
        size = buffers.byte_count(view.shape, dtype)
        data = view.map().asarray([size], np.dtype(np.uint8)) if size else b""
        return buffers.from_bytes(data, view.shape, dtype)

    recorder.record(key, map(contents, views))


@cache
def _dtype_of(element_type: int) -> DType:
    for dtype, name in _ELEMENT_TYPES.items():
        for spelling in (name, f"S{name}", f"U{name}"):
            if int(getattr(runtime.HalElementType, spelling, -1)) == element_type:
                return dtype
    raise _Unrepresentable(f"a result has element type {element_type:#x}")


def _start_reading(hal_device: Any, buffer: Any, size: int) -> Callable[[], bytes]:
    """Copy through a host buffer, since a GPU's own cannot be mapped."""
    if not size:
        return bytes
    staging = hal_device.allocator.allocate_buffer(
        memory_type=int(runtime.MemoryType.HOST_LOCAL) | int(runtime.MemoryType.DEVICE_VISIBLE),
        allowed_usage=int(runtime.BufferUsage.TRANSFER) | int(runtime.BufferUsage.MAPPING),
        allocation_size=buffer.byte_length(),
    )
    semaphore = hal_device.create_semaphore(0)
    done = runtime.HalFence.create_at(semaphore, 1)
    hal_device.queue_copy(buffer, staging, runtime.HalFence.create_at(semaphore, 0), done)

    def read() -> bytes:
        done.wait()
        return bytes(staging.map().asarray([size], np.dtype(np.uint8)))

    return read


def serve() -> None:
    """Make each call on the module most recently sent, until the parent goes."""
    loaded = _Loaded(b"")
    for (binary, device, call, seconds), connection in requests():
        if binary is not None:
            loaded = _Loaded(binary)
        try:
            connection.send(device.invoke(partial(loaded.call, device, call), call, seconds))
        except MemoryError:
            connection.send(Fault(FaultKind.ERROR, "out of memory"))
        except Exception:
            connection.send(InternalError(traceback.format_exc()))


if __name__ == "__main__":
    serve()
