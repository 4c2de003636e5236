"""The two ways to run a module: `iree.runtime` in a child, and `iree-run-module`."""

import os
import re
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from mlirfuzz.errors import InternalError, UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Type
from mlirfuzz.targets import buffers
from mlirfuzz.targets.device import Call, Device, Environment, Fault, FaultKind, Returned
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.diagnostics import crash_title
from mlirfuzz.toolchain.releases import Iree

_START_SECONDS = 120
# Most calls are over by then, before there is a need to ask how busy the machine is.
_USUAL_SECONDS = 0.05
# A runtime may leak, and a wild write may have left damage that has not shown yet.
_MODULES_PER_CHILD = 200
_CANNOT_OPEN = re.compile(r"\b[A-Z_]{5,}; ([^;]*).*; creating (driver|device)", re.S)


class Runner:
    """Uses the bindings wherever it can, and tells the limits of a device from IREE's faults."""

    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self.bindings = BindingsRunner(iree, timeout)

    def call(self, module: bytes, device: Device, call: Call) -> Returned:
        if self.iree.packages and not device.tool:
            returned = self.bindings.call(module, device, call)
        else:
            returned = _call_tool(self.iree, module, device, call, self.timeout)
        return self._explain(returned, device, call) if isinstance(returned, Fault) else returned

    def reset(self) -> None:
        """End any child process. The next call starts from a clean one."""
        self.bindings.reset()

    def _explain(self, fault: Fault, device: Device, call: Call) -> Fault:
        excuse = None
        if fault.kind is FaultKind.TIMEOUT:
            if device.speed and call.work > device.speed * self.timeout:
                excuse = "it is too much work for this device; a longer --timeout allows more"
        elif fault.message.startswith("SIGILL") and device.emulated:
            excuse = f"{device.name} lacks one of its instructions"
        elif fault.message.startswith("SIGSEGV") and device.guard:
            return replace(fault, message=device.guard.trespass)
        elif opening := _CANNOT_OPEN.search(fault.message):
            excuse = f"cannot open {device.uri}: {opening[1]}"
        return Fault(FaultKind.UNSUPPORTED, excuse, fault.log) if excuse else fault


class BindingsRunner:
    """Keeps one child for many calls, and starts another after a fault."""

    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self.child: tuple[process.Child, Connection] | None = None
        self.module: bytes | None = None
        self.loads = 0
        self.libraries: tuple[bool, Environment] = False, ()

    def call(self, module: bytes, device: Device, call: Call) -> Returned:
        if module is not self.module and self.loads >= _MODULES_PER_CHILD:
            self.reset()
        if (device.emulated, device.environment) != self.libraries:
            # A process loads a driver's library once: the vendor's, or else a stand-in.
            self.reset()
            self.libraries = device.emulated, device.environment
        child, connection = self.child = self.child or self._start(device)
        child.process.send_signal(signal.SIGCONT)
        returned: Returned | InternalError | None = None
        waited = False
        with suppress(EOFError, ConnectionError):
            if module is not self.module:
                connection.send(module)
                self.module, self.loads = module, self.loads + 1
            connection.send((device, call, self.timeout))
            waited = not (
                connection.poll(_USUAL_SECONDS) or child.in_time(connection.poll, self.timeout)
            )
            returned = None if waited else connection.recv()
        if returned is None:
            finished = child.finish(0 if waited else self.timeout)
            is_ours = finished.status == 1 and "Traceback (most recent" in finished.log
            returned = InternalError(finished.log) if is_ours else _fault(finished)
        if isinstance(returned, InternalError):
            raise returned
        if isinstance(returned, Fault) and returned.kind is not FaultKind.UNSUPPORTED:
            self.reset()
        elif device.software:
            # Two of IREE's threads wait on lavapipe by polling, even when there is no work.
            child.process.send_signal(signal.SIGSTOP)
        return returned

    def reset(self) -> None:
        if self.child:
            self.child[0].kill()
            self.child[1].close()
        self.child, self.module, self.loads = None, None, 0

    def _start(self, device: Device) -> tuple[process.Child, Connection]:
        ours, theirs = Pipe()
        paths = [self.iree.packages, Path(__file__).parents[2], os.environ.get("PYTHONPATH")]
        python_path = os.pathsep.join(map(str, filter(None, paths)))
        with theirs:
            child = process.Child(
                [sys.executable, "-P", "-m", "mlirfuzz.targets.child", str(theirs.fileno())],
                memory=None,
                pass_fds=[theirs.fileno()],
                env=_environment(device) | {"PYTHONPATH": python_path},
            )
        with suppress(EOFError, ConnectionError):
            if ours.poll(_START_SECONDS) and ours.recv():
                return child, ours
        reason = child.finish(1).log.strip().rpartition("\n")[2]
        raise UserError(f"the runtime of IREE {self.iree.name} does not start: {reason}")


def _call_tool(iree: Iree, module: bytes, device: Device, call: Call, timeout: float) -> Returned:
    """Start `iree-run-module` for one call, and pass raw bytes in and out."""
    if call.results is None or any(x.scalar for x in call.results):
        return Fault(FaultKind.UNSUPPORTED, "iree-run-module needs results of known tensor types")
    with process.scratch() as folder:
        (folder / "module.vmfb").write_bytes(module)
        command = [*(device.tool or [str(iree.run_module)]), *device.tool_flags]
        command += [f"--module={folder}/module.vmfb", f"--function={call.function}"]
        for number, argument in enumerate(call.arguments):
            command.append(f"--input={_argument(argument, folder / f'input_{number}.bin')}")
        outputs = [folder / f"output_{number}.bin" for number in range(len(call.results))]
        command += [f"--output=@{path}" for path in outputs]
        finished = process.Child(command, None, env=_environment(device)).finish(timeout)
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
