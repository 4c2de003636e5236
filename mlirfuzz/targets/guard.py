"""Buffers that lie against guard pages, for the runner's child process.

Inputs are ours to allocate. Results and temporaries are allocated by the module, through one import
from the HAL, so that import is pointed at a function of ours. The compiled code stays as it is.
"""

import ctypes
import mmap
import re
import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from iree import runtime

from mlirfuzz.errors import InternalError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.buffers import stored_string
from mlirfuzz.targets.device import Guard

# IREE's kernels may assume this of every buffer, so a guard page can be up to 63 bytes away. A read
# of those bytes is harmless, and a write to them shows in the poison.
_ALIGNMENT = 64
_POISON = b"\xcd"
# Wide enough that a stray row of a tensor does not jump it. It costs only address space.
_GUARD_BYTES = 1 << 16
_PROT_NONE = 0

ARGUMENT_CHANGED = "the function wrote into an argument, which belongs to its caller"

# The new name is as long as the old, so that nothing else in the binary moves.
_HAL, _OURS, _ALLOCA = "hal", "grd", "device.queue.alloca"
_ANY_ALLOCA = re.compile(rb"hal\.[a-z_.]*\balloca\b[\w.]*\0")

_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def redirect(binary: bytes) -> bytes:
    """The module, allocating through `GuardedHeap.module`.

    A module that allocates nothing has no such import. A module that allocates through an import
    of another name must not pass for guarded.
    """
    old, new = (stored_string(f"{module}.{_ALLOCA}") for module in (_HAL, _OURS))
    if old not in binary and (other := _ANY_ALLOCA.search(binary)):
        name = other[0].rstrip(b"\0").decode()
        raise InternalError(f"guard pages cannot redirect the module's import {name}")
    return binary.replace(old, new, 1)  # Imports precede any constant with the same bytes.


@dataclass(frozen=True, eq=False)
class _Allocation:
    """A buffer's addresses, and the poisoned slack between it and the guard pages.

    A buffer that must not change has its `data`, and the `contents` that it began with.
    """

    start: int
    end: int
    before: Array
    after: Array
    data: Array | None = None
    contents: bytes = b""


class GuardedHeap:
    """Allocates for a device that runs everything on the calling thread."""

    def __init__(self, hal_device: Any, hal_module: Any, guard: Guard) -> None:
        self.hal_device = hal_device
        self.guard = guard
        self._live: set[_Allocation] = set()
        self._damage: str | None = None
        # Releases may differ in the arguments that we ignore.
        [convention] = re.findall(r"\((0\w+)\)", repr(hal_module.lookup_function(_ALLOCA)))
        interface = runtime.PyModuleInterface(_OURS, lambda _: self)
        interface.export(_ALLOCA, convention, GuardedHeap._alloca)
        self.module = interface.create()

    def allocate(self, size: int, contents: bytes = b"", *, constant: bool = False) -> Any:
        """A `HalBuffer`, which is unmapped when IREE releases it."""
        pages = _pages_between_guards(size)
        pages.fill(ord(_POISON))
        start = (pages.size - size) // _ALIGNMENT * _ALIGNMENT if self.guard is Guard.AFTER else 0
        data = pages[start : start + size]
        data[: len(contents)] = np.frombuffer(contents, np.uint8)
        address = data.ctypes.data
        allocation = _Allocation(address, address + size, pages[:start], pages[start + size :])
        if constant:  # Another view, since holding `data` would keep the buffer alive.
            allocation = replace(allocation, data=pages[start : start + size], contents=contents)
        self._live.add(allocation)
        weakref.finalize(data, self._release, allocation)
        capsule, access = data.__dlpack__(), int(runtime.MemoryAccess.ALL)
        return self.hal_device.from_dlpack_capsule(capsule, memory_access=access).get_buffer()

    def damage(self) -> str | None:
        """Where something has been written outside a buffer or into an argument, if anywhere."""
        for allocation in list(self._live):
            self._inspect(allocation)
        return self._damage

    def inspect_padding(self, buffer: Any, size: int) -> None:
        """Count it as damage if the padding after a result of `size` bytes has been written to.

        IREE packs a function's results into one buffer, where no guard page comes between them.
        This is only a hint, since a result may be the first part of a larger tensor.
        """
        if not size:
            return
        start = buffer.map().asarray([size], np.dtype(np.uint8)).ctypes.data
        if any(allocation.start <= start < allocation.end for allocation in list(self._live)):
            padding = ctypes.string_at(start + size, -(start + size) % _ALIGNMENT)
            if padding.strip(_POISON):
                self._damage = "a write past the end of a result"

    def _alloca(self, _device: Any, _queues: int, wait: Any, signal: Any, *rest: int) -> Any:
        _pool, _memory_type, _usage, size, *_flags = rest
        if fence := wait.deref(runtime.HalFence, True):
            fence.wait()
        buffer = self.allocate(size)
        if fence := signal.deref(runtime.HalFence, True):
            fence.signal()
        return buffer.ref

    def _release(self, allocation: _Allocation) -> None:
        self._inspect(allocation)
        self._live.remove(allocation)

    def _inspect(self, allocation: _Allocation) -> None:
        for slack, side in (allocation.before, Guard.BEFORE), (allocation.after, Guard.AFTER):
            if slack.tobytes() != _POISON * slack.size:
                self._damage = side.trespass
        if allocation.data is not None and allocation.data.tobytes() != allocation.contents:
            self._damage = ARGUMENT_CHANGED


def _pages_between_guards(size: int) -> Array:
    length = max(-(-size // mmap.PAGESIZE), 1) * mmap.PAGESIZE
    try:
        mapping = mmap.mmap(-1, length + 2 * _GUARD_BYTES, mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"out of memory for {size} bytes") from error
    memory = np.frombuffer(mapping, np.uint8)
    for offset in 0, _GUARD_BYTES + length:
        if _mprotect(memory.ctypes.data + offset, _GUARD_BYTES, _PROT_NONE):
            raise MemoryError("out of memory for guard pages")
    return memory[_GUARD_BYTES : _GUARD_BYTES + length]
