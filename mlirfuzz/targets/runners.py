"""The two ways to run a module: `iree.runtime` in a child, and `iree-run-module`."""

import os
import re
import signal
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mlirfuzz.errors import InternalError, UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Type
from mlirfuzz.targets import buffers
from mlirfuzz.targets.device import Call, Device, Environment, Fault, FaultKind, Returned
from mlirfuzz.targets.traces import Recorder
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.diagnostics import crash_title
from mlirfuzz.toolchain.releases import Iree, release_order
from mlirfuzz.toolchain.server import Server

_CHILD = "mlirfuzz.targets.child"
# Its Python bindings hand traced tensors to a callback.
_FIRST_TRACING_RELEASE = (3, 3)
# A runtime may leak, and a wild write may have left damage that has not shown yet.
_MODULES_PER_CHILD = 200
_CANNOT_OPEN = re.compile(r"\b[A-Z_]{5,}; ([^;]*).*; creating (driver|device)", re.S)
# As HIP, CUDA, Vulkan, the C library and IREE's own allocators say it.
_NO_MEMORY = re.compile(
    r"out[ _]?of[ _]?((device|host)[ _])?memory|cannot allocate memory"
    r"|RESOURCE_EXHAUSTED;[^;]*(alloc\w* failed|(failed|unable) to allocate|max.allocation.size)",
    re.I,
)
# A module may work out the names of its parameters as it runs.
_NO_PARAMETER = re.compile(
    r"no (parameter found in index|provider registered that handles)[^;]*"
    r"|module 'io_parameters' not[^;]*"
)
# What a shell or the dynamic loader exits with.
_CANNOT_START = 126, 127
_ABSURD_BYTES = 1 << 48
# No host lacks the memory for a call of fewer operations than this.
_SMALL_WORK = 1 << 20


class Runner:
    """Uses the bindings wherever it can, and tells the limits of a device from IREE's faults."""

    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self.bindings = BindingsRunner(iree, timeout)

    def call(self, module: bytes, device: Device, call: Call) -> Returned:
        attempt = partial(self._attempt, module, device, call)
        returned = process.retried(attempt)
        if isinstance(returned, Fault) and _lacks_memory(returned, call):
            returned = process.retried(attempt)  # A new process has none of the old one's leaks.
        return self._explain(returned, device, call) if isinstance(returned, Fault) else returned

    def reset(self) -> None:
        """End any child process. The next call starts from a clean one."""
        self.bindings.reset()

    def _attempt(self, module: bytes, device: Device, call: Call) -> Returned:
        for stale in call.trace.iterdir() if call.trace else ():
            stale.unlink()
        if device.packages:
            return self.bindings.call(module, device, call)
        release = self.iree.release
        if release and not device.tool:
            if not call.trace or release_order(release) >= _FIRST_TRACING_RELEASE:
                return self.bindings.call(module, device, call)
            if device.emulated:
                return Fault(FaultKind.UNSUPPORTED, f"IREE {release} cannot trace on the emulator")
        return _call_tool(self.iree, module, device, call, self.timeout)

    def _explain(self, fault: Fault, device: Device, call: Call) -> Fault:
        """The fault, as `UNSUPPORTED` if it comes of a limit of the device."""
        if lacking := _NO_PARAMETER.search(fault.message):
            raise UserError(f"the module needs other --parameters: {lacking[0]}")
        limit = None
        if fault.kind is FaultKind.TIMEOUT:
            if device.speed and call.work > device.speed * self.timeout:
                limit = "it is too much work for this device; a longer --timeout allows more"
        elif _lacks_memory(fault, call):
            limit = f"{device.name or device.uri} does not have the memory for it"
        elif fault.message.startswith("SIGILL") and device.emulated:
            limit = f"{device.name} lacks one of its instructions"
        elif fault.message.startswith("SIGSEGV") and device.guard:
            return replace(fault, message=device.guard.trespass)
        elif opening := _CANNOT_OPEN.search(fault.message):
            limit = f"cannot open {device.uri}: {opening[1]}"
        return Fault(FaultKind.UNSUPPORTED, limit, fault.log or fault.message) if limit else fault


def _lacks_memory(fault: Fault, call: Call) -> bool:
    """Whether an allocation failed, other than one so large that its size must be miscomputed."""
    if "libc allocator failed" in fault.message and 0 < call.work < _SMALL_WORK:
        return False
    sizes = map(int, re.findall(r"\b\d{13,20}\b", fault.message))
    return bool(_NO_MEMORY.search(fault.message)) and max(sizes, default=0) < _ABSURD_BYTES


class BindingsRunner:
    """Keeps one child for many calls, and starts another after a fault."""

    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self.server: Server | None = None
        self.module: bytes | None = None
        self.loads = 0
        self.libraries: tuple[bool, Environment] = False, ()

    def call(self, module: bytes, device: Device, call: Call) -> Returned:
        server = self._server_for(module, device)
        new_module = None if module is self.module else module
        self.module, self.loads = module, self.loads + (new_module is not None)
        server.child.process.send_signal(signal.SIGCONT)
        answer = server.ask((new_module, device, call, self.timeout), self.timeout)
        if isinstance(answer, InternalError):
            raise answer
        returned: Returned = _fault(answer) if isinstance(answer, process.Finished) else answer
        if isinstance(returned, Fault) and returned.kind is not FaultKind.UNSUPPORTED:
            self.reset()
        elif device.software:
            # Two of IREE's threads wait on lavapipe by polling, even when there is no work.
            server.child.process.send_signal(signal.SIGSTOP)
        return returned

    def reset(self) -> None:
        if self.server:
            self.server.close()
        self.server, self.module, self.loads = None, None, 0

    def _server_for(self, module: bytes, device: Device) -> Server:
        worn = module is not self.module and self.loads >= _MODULES_PER_CHILD
        # A process loads a driver's library once: the vendor's, or else a stand-in.
        libraries = device.emulated, device.environment
        if not self.server or not self.server.is_open or worn or libraries != self.libraries:
            self.reset()
            name = f"the runtime of IREE {self.iree.name}"
            self.server = Server(
                _CHILD, name, device.packages or self.iree.packages, _environment(device)
            )
            self.libraries = libraries
        return self.server


def _call_tool(iree: Iree, module: bytes, device: Device, call: Call, timeout: float) -> Returned:
    """Start `iree-run-module` for one call, and pass raw bytes in and out."""
    if call.results is None or any(x.scalar for x in call.results):
        return Fault(FaultKind.UNSUPPORTED, "iree-run-module needs results of known tensor types")
    with process.scratch() as folder:
        (folder / "module.vmfb").write_bytes(module)
        command = [*(device.tool or [str(iree.run_module)]), *device.tool_flags]
        command += [f"--module={folder}/module.vmfb", f"--function={call.function}"]
        command += [f"--parameters={file}" for file in call.parameters]
        for number, argument in enumerate(call.arguments):
            command.append(f"--input={_argument(argument, folder / f'input_{number}.bin')}")
        outputs = [folder / f"output_{number}.bin" for number in range(len(call.results))]
        command += [f"--output=@{path}" for path in outputs]
        child = process.Child(command, None, env=_environment(device))
        finished = child.finish(timeout, whole_log=bool(call.trace))
        if call.trace:
            finished = replace(finished, log=Recorder(call.trace).record_printed(finished.log))
        if finished.status in _CANNOT_START:
            reason = finished.log.strip().rpartition("\n")[2]
            raise UserError(f"{command[0]} does not start: {reason}")
        if finished.status != 0:
            return _fault(finished)
        if not all(path.exists() for path in outputs):
            return Fault(FaultKind.ERROR, "iree-run-module wrote no results", finished.log)
        return [_result(x.read_bytes(), t) for x, t in zip(outputs, call.results, strict=True)]


def _environment(device: Device) -> dict[str, str]:
    return os.environ | dict(device.environment)


def _argument(argument: Array | int | float, path: Path) -> str:
    if isinstance(argument, int | float):
        return str(argument)
    path.write_bytes(buffers.to_bytes(argument))
    return f"{buffers.shape_text(argument)}=@{path}"


def _result(data: bytes, type_: Type) -> Array:
    """Raw bytes carry no shape. If they do not fit the one expected they come back flat."""
    shape = type_.sized({})
    if len(data) != buffers.byte_count(shape, type_.dtype):
        shape = (len(data) // type_.dtype.numpy.itemsize,)
    return np.asarray(buffers.from_bytes(data, shape, type_.dtype))


def _fault(finished: process.Finished) -> Fault:
    if finished.status is None:
        return Fault(FaultKind.TIMEOUT, "the module did not finish in time", finished.log)
    if finished.signal:
        return Fault(FaultKind.CRASH, crash_title(finished), finished.log)
    lines = [x for x in finished.log.splitlines() if x.strip() and not re.match("EXEC @", x)]
    return Fault(FaultKind.ERROR, lines[0] if lines else f"status {finished.status}", finished.log)
