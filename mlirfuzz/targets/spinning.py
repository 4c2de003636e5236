"""Keeping the threads that wait on lavapipe from burning CPU time.

Mesa waits for any of several semaphores in a busy loop, and two of IREE's threads are always in
one. They take two cores for as long as the device is open, and on a busy machine they hold up each
call by several time slices. The loop reads the clock, which little else in lavapipe does. So in our
runner's process, lavapipe's clock is made to nap first.
"""

import ctypes
import mmap
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from elftools.elf.elffile import ELFFile

_NAP_MICROSECONDS = 100
# Which of them the loop calls depends on the version of Mesa.
_CLOCKS = "clock_gettime", "timespec_get"
_FIRST_MAPPING = re.compile(
    r"^(\w+)-\S+ \S+ 0+ \S+ \d+ +(.*/(?:lavapipe/\w+|libvulkan_lvp)\.so)$", re.M
)
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
_LIBC = ctypes.CDLL(None)


def calm_spinners() -> None:
    """Call this once lavapipe is loaded. Where it cannot be done, calls are only slower."""
    if platform.machine() != "x86_64":
        return
    with suppress(OSError):
        for start, path in _FIRST_MAPPING.findall(Path("/proc/self/maps").read_text()):
            for name, offset in _clock_slots(Path(path)):
                _overwrite(int(start, 16) + offset, ctypes.addressof(_napping(name)))


def _overwrite(address: int, pointer: int) -> None:
    page = ctypes.c_void_p(address - address % mmap.PAGESIZE)
    if _LIBC.mprotect(page, mmap.PAGESIZE, _READ_WRITE) == 0:
        ctypes.c_void_p.from_address(address).value = pointer


def _clock_slots(library: Path) -> Iterator[tuple[str, int]]:
    """Where a library keeps the address of each clock function that it calls."""
    with library.open("rb") as file:
        elf = ELFFile(file)
        symbols, imports = map(elf.get_section_by_name, (".dynsym", ".rela.plt"))
        for slot in imports.iter_relocations() if imports else ():
            if (name := symbols.get_symbol(slot["r_info_sym"]).name) in _CLOCKS:
                yield name, slot["r_offset"]


@cache
def _napping(name: str) -> ctypes.c_char:
    """The first byte of a function that naps, and then goes on to libc's function of two arguments.

    It is machine code, since a Python callback would wait for the GIL.
    """

    def load(function: str) -> bytes:
        return b"\x48\xb8" + bytes(getattr(_LIBC, function))  # mov rax, function

    code = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE, _READ_WRITE | mmap.PROT_EXEC)
    code.write(b"\x57\x56\x50")  # push rdi; push rsi; push rax, which aligns the stack
    code.write(b"\xbf" + _NAP_MICROSECONDS.to_bytes(4, "little"))  # mov edi, microseconds
    code.write(load("usleep") + b"\xff\xd0")  # call rax
    code.write(b"\x58\x5e\x5f")  # pop rax; pop rsi; pop rdi
    code.write(load(name) + b"\xff\xe0")  # jmp rax
    return ctypes.c_char.from_buffer(code)
