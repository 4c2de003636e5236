"""Writes a shared library for x86-64 Linux whose functions jump to given addresses.

A driver that loads its vendor's library by path can so be pointed at `ctypes` callbacks, with no C
compiler at hand.
"""

import struct
from collections.abc import Mapping

from mlirfuzz.amdgpu.memory import round_up

_PAGE = 4096
_STUB_SIZE = 16

_HEADER = struct.Struct("<16s2HI3QI6H")
_SEGMENT = struct.Struct("<2I6Q")
_SYMBOL = struct.Struct("<I2BH2Q")
_DYNAMIC_ENTRY = struct.Struct("<2Q")

_IDENTITY = b"\x7fELF\x02\x01\x01"  # 64 bits, little-endian, version 1
_ET_DYN, _EM_X86_64 = 3, 62
_PT_LOAD, _PT_DYNAMIC, _PT_GNU_STACK = 1, 2, 0x6474E551
_READ_WRITE, _READ_EXECUTE = 6, 5
_DT_NULL, _DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ, _DT_SYMENT = 0, 4, 5, 6, 10, 11
_GLOBAL_FUNCTION = 0x12
_SEGMENT_COUNT, _DYNAMIC_COUNT = 4, 6


def _stub(target: int | None) -> bytes:
    if target is None:
        return b"\x31\xc0\xc3"  # xor eax, eax; ret
    return b"\x48\xb8" + target.to_bytes(8, "little") + b"\xff\xe0"  # mov rax, target; jmp rax


def stub_library(functions: Mapping[str, int | None]) -> bytes:
    """The library's file. A function without an address just returns 0."""
    count = len(functions) + 1  # Symbol 0 is reserved.
    names = b"\0" + b"".join(name.encode() + b"\0" for name in functions)
    # One bucket, whose chain runs from the last symbol down to the reserved one.
    hashes = struct.pack(f"<{count + 3}I", 1, count, count - 1, 0, *range(count - 1))

    dynamic_at = _HEADER.size + _SEGMENT_COUNT * _SEGMENT.size
    symbols_at = dynamic_at + _DYNAMIC_COUNT * _DYNAMIC_ENTRY.size
    hashes_at = symbols_at + count * _SYMBOL.size
    names_at = hashes_at + len(hashes)
    code_at = round_up(names_at + len(names), _PAGE)

    code = b"".join(_stub(target).ljust(_STUB_SIZE, b"\xcc") for target in functions.values())
    symbols = bytes(_SYMBOL.size)
    for index, name in enumerate(functions):
        name_at = names.index(b"\0" + name.encode() + b"\0") + 1
        # Any section number but 0 says that the symbol is defined here.
        address = code_at + index * _STUB_SIZE
        symbols += _SYMBOL.pack(name_at, _GLOBAL_FUNCTION, 0, 1, address, _STUB_SIZE)

    dynamic = b"".join(
        _DYNAMIC_ENTRY.pack(*entry)
        for entry in [
            (_DT_HASH, hashes_at),
            (_DT_STRTAB, names_at),
            (_DT_SYMTAB, symbols_at),
            (_DT_STRSZ, len(names)),
            (_DT_SYMENT, _SYMBOL.size),
            (_DT_NULL, 0),
        ]
    )
    segments = b"".join(
        _SEGMENT.pack(kind, access, start, start, start, size, size, alignment)
        for kind, access, start, size, alignment in [
            (_PT_LOAD, _READ_WRITE, 0, code_at, _PAGE),
            (_PT_LOAD, _READ_EXECUTE, code_at, len(code), _PAGE),
            (_PT_DYNAMIC, _READ_WRITE, dynamic_at, len(dynamic), 8),
            (_PT_GNU_STACK, _READ_WRITE, 0, 0, 16),
        ]
    )
    header = _HEADER.pack(
        _IDENTITY, _ET_DYN, _EM_X86_64, 1, 0, _HEADER.size, 0, 0,
        _HEADER.size, _SEGMENT.size, _SEGMENT_COUNT, 0, 0, 0,
    )  # fmt: skip
    return (header + segments + dynamic + symbols + hashes + names).ljust(code_at, b"\0") + code
