"""Compiling one source with `iree-compile`."""

import errno
import os
from dataclasses import replace

from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.diagnostics import SOURCE_NAME, Cause, Failure, diagnose
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import Iree

# One thread a compile suits a worker a core, and makes the first error the same every time.
_ALWAYS = ("--mlir-disable-threading",)
# With this MLIR names the pass and the function that failed, but it also swallows a crash.
_NAME_THE_PASS = "--mlir-pass-pipeline-crash-reproducer=/dev/null"
# A source's constants are copied several times over on their way through the compiler.
_MEMORY_PER_SOURCE_BYTE = 32


def compile_source(
    iree: Iree, source: bytes, flags: Flags, timeout: float, *, stack: bool = True
) -> bytes | Failure:
    """The compiler's output, or why there is none.

    Without `stack`, a crash inside a pass is left as an error with no message, to save a compile.
    """
    output = _invoke(iree, source, override((*_ALWAYS, _NAME_THE_PASS), flags), timeout)
    if isinstance(output, bytes) or output.message or not stack:
        return output
    plain = _invoke(iree, source, override(_ALWAYS, flags), timeout)
    if isinstance(plain, bytes):
        return plain
    message = plain.message if plain.cause is not Cause.ERROR else "failed with no diagnostic"
    return replace(plain, message=message, failing_pass=output.failing_pass)


def _invoke(iree: Iree, source: bytes, flags: Flags, timeout: float) -> bytes | Failure:
    with process.scratch() as folder:
        path, output = folder / SOURCE_NAME, folder / "module.vmfb"
        path.write_bytes(source)
        memory = process.MEMORY_BYTES + _MEMORY_PER_SOURCE_BYTE * len(source)
        finished = process.run([iree.compiler, path, *flags, "-o", output], timeout, memory)
        if finished.status == 0 and output.exists():
            return output.read_bytes()
    if "No space left on device" in finished.log:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
    return diagnose(replace(finished, log=finished.log.replace(f"{folder}/", "")))
