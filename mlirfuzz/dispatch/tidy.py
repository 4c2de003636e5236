"""Printing the IR that this package writes as a person would want to read it."""

from functools import partial

from mlirfuzz.program.read import Unreadable
from mlirfuzz.targets.target import KEEP_F64
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.parser import ParserCrashed, in_parser
from mlirfuzz.toolchain.releases import Iree, find_iree

_ONLY_PRINT = ("--compile-to=input", KEEP_F64)


def tidied(iree: Iree, text: bytes, timeout: float) -> bytes:
    """In the custom form that `iree` parses, or else as it is."""
    if iree.release not in (None, find_iree().release):
        printed = compile_source(iree, text, _ONLY_PRINT, timeout, stack=False)
        return printed if isinstance(printed, bytes) else text
    try:
        return in_parser(partial(_reprinted, text), timeout)
    except (Unreadable, ParserCrashed):
        return text


def _reprinted(text: bytes) -> bytes:
    from mlirfuzz.program.read.module import parse  # Only the parser's process may import this.

    return str(parse(text)).encode()
