"""Compiling one source with `iree-compile`."""

import os
import re
from dataclasses import replace
from pathlib import Path

from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.diagnostics import (
    SOURCE_NAME,
    Cause,
    Failure,
    complaint_about_flags,
    diagnose,
    needs_early_failure,
)
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import Iree

BEFORE_LLVM = "--compile-to=executable-targets"
"""Stops after MLIR's code generation, where none of LLVM's options has had an effect yet."""

# One thread a compile suits a worker a core, and makes the first error the same every time.
_ALWAYS = ("--mlir-disable-threading",)
# With this MLIR names the pass and the function that failed, but it also swallows a crash.
_NAME_THE_PASS = "--mlir-pass-pipeline-crash-reproducer=/dev/null"
# Parses, converts the input dialects and wraps the entry points, and optimizes nothing.
_AFTER_INPUT = "--compile-to=abi"
# A source's constants are copied several times over on their way through the compiler.
_MEMORY_PER_SOURCE_BYTE = 32
_OUTPUT = "module.vmfb"
_LINKER_STATUS = re.compile(r"Linking failed; escaped command line returned exit code (\d+)")


def compile_source(
    iree: Iree, source: bytes, flags: Flags, timeout: float, *, stack: bool = True
) -> bytes | Failure:
    """The compiler's output, or why there is none.

    Without `stack`, a crash inside a pass is left as an error with no message, to save a compile.
    """
    output = _invoke(iree, source, override((*_ALWAYS, _NAME_THE_PASS), flags), timeout)
    if isinstance(output, Failure) and needs_early_failure(output):
        stopped = override(_ALWAYS, flags, (_AFTER_INPUT,))
        if isinstance(_invoke(iree, source, stopped, timeout), bytes):
            return replace(output, cause=Cause.ERROR)
    if isinstance(output, bytes) or output.message or not stack:
        return output
    plain = _invoke(iree, source, override(_ALWAYS, flags), timeout)
    if isinstance(plain, bytes):
        return plain
    message = plain.message if plain.cause is not Cause.ERROR else "failed with no diagnostic"
    return replace(plain, message=message, failing_pass=output.failing_pass)


def compile_rest(iree: Iree, lowered: bytes, flags: Flags, timeout: float) -> bytes | Failure:
    """Finish what a compile with `BEFORE_LLVM` began."""
    resume = BEFORE_LLVM.replace("--compile-to", "--compile-from")
    output = _invoke(iree, lowered, override((*_ALWAYS, resume), flags), timeout)
    # Its lines are those of the lowered text, which mean nothing to the caller.
    return output if isinstance(output, bytes) else replace(output, lines=())


def compile_log(iree: Iree, source: bytes, flags: Flags, timeout: float) -> str:
    """All that the compiler prints, however long, and whether or not it succeeds."""
    with process.scratch() as folder:
        return _run(iree, source, override(_ALWAYS, flags), timeout, folder, whole_log=True).log


def memory_for(source: bytes) -> int:
    """The bytes of memory that a tool of the compiler may take for this source."""
    return process.MEMORY_BYTES + _MEMORY_PER_SOURCE_BYTE * len(source)


def _run(
    iree: Iree, source: bytes, flags: Flags, timeout: float, folder: Path, *, whole_log: bool
) -> process.Finished:
    (folder / SOURCE_NAME).write_bytes(source)
    command = [str(iree.compiler), str(folder / SOURCE_NAME), *flags, "-o", str(folder / _OUTPUT)]
    memory = memory_for(source)

    def attempt() -> process.Finished:
        finished = process.Child(command, memory).finish(timeout, whole_log=whole_log)
        if linker := _LINKER_STATUS.search(finished.log):
            status = os.waitstatus_to_exitcode(int(linker[1]))
            process.Finished(status, "").raise_if_machine_failed("IREE's linker")
        return finished

    return process.retried(attempt)


def _invoke(iree: Iree, source: bytes, flags: Flags, timeout: float) -> bytes | Failure:
    with process.scratch() as folder:
        finished = _run(iree, source, flags, timeout, folder, whole_log=False)
        succeeded = finished.status == 0 and not complaint_about_flags(finished.log)
        if succeeded and (folder / _OUTPUT).exists():
            return (folder / _OUTPUT).read_bytes()
    return diagnose(replace(finished, log=finished.log.replace(f"{folder}/", "")))
