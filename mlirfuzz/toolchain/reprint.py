"""Parsing, verifying and printing IR with `iree-opt`."""

from pathlib import Path

from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.compile import memory_for
from mlirfuzz.toolchain.releases import Iree, find_iree

GENERIC = "--mlir-print-op-generic"


def reprint(iree: Iree, source: bytes, timeout: float, *options: str) -> bytes | None:
    """The source as `iree` prints it, or `None` if it is not valid there.

    A build folder may lack `iree-opt`, and then the installed release stands in.
    """
    tools = [each.compiler.with_name("iree-opt") for each in (iree, find_iree())]
    tool = next((x for x in tools if x.exists()), tools[-1])
    return run_opt(tool, source, timeout, *options, memory=memory_for(source))[1]


def run_opt(
    tool: Path,
    source: bytes,
    timeout: float,
    *options: str,
    memory: int | None = process.MEMORY_BYTES,
) -> tuple[process.Finished, bytes | None]:
    """How `iree-opt` ended, and the IR that it printed if it succeeded."""
    with process.scratch() as folder:
        before, after = folder / "before.mlir", folder / "after.mlir"
        before.write_bytes(source)
        command: list[str | Path] = [tool, before, "-o", after, "--mlir-disable-threading"]
        finished = process.run([*command, *options], timeout, memory)
        return finished, after.read_bytes().rstrip() + b"\n" if finished.status == 0 else None
