"""Parsing, verifying and printing IR with `iree-opt`."""

from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.compile import memory_for
from mlirfuzz.toolchain.releases import Iree, find_iree

GENERIC = "--mlir-print-op-generic"


def reprint(iree: Iree, source: bytes, timeout: float, *options: str) -> bytes | None:
    """The source as `iree` prints it, or `None` if it is not valid there.

    A build folder may lack `iree-opt`, and then the installed release stands in.
    """
    tools = [each.compiler.with_name("iree-opt") for each in (iree, find_iree())]
    with process.scratch() as folder:
        before, after = folder / "before.mlir", folder / "after.mlir"
        before.write_bytes(source)
        command = [
            str(next((x for x in tools if x.exists()), tools[-1])),
            str(before),
            "-o",
            str(after),
        ]
        command += ["--mlir-disable-threading", *options]
        finished = process.retried(
            lambda: process.Child(command, memory_for(source)).finish(timeout)
        )
        return after.read_bytes().rstrip() + b"\n" if finished.status == 0 else None
