"""Asking a compiler which flags and spellings it has. Answers are cached by its identity.

A probe that crashes or hangs is no answer. It is tried again, and then ends the command.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from mlirfuzz.errors import UserError
from mlirfuzz.generate.spellings import probes
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.diagnostics import Cause, Failure, crash_title
from mlirfuzz.toolchain.flags import Flags, flag_name, flag_value, names_of, override
from mlirfuzz.toolchain.releases import Iree

_TIMEOUT = 60
_TRIES = 2
_EMPTY_FUNCTION = b"func.func @main() { return }"
# For a GPU that it does not know, IREE may say nothing and leave out the target's description.
_UNKNOWN_GPU = re.compile(r'<"(cuda|rocm)", "[\w-]+">')


class ProbeFailed(UserError):
    """A tool crashed or hung each time on a trivial question, so the answer is not known."""


def probe_compile(iree: Iree, source: bytes, flags: Flags) -> bytes | Failure:
    """What comes of compiling a trivial source: its output, or an error. Never a crash."""
    for _ in range(_TRIES):
        output = compile_source(iree, source, flags, _TIMEOUT)
        if isinstance(output, bytes) or output.cause not in (Cause.CRASH, Cause.TIMEOUT):
            return output
    assert isinstance(output, Failure)
    failing = f"IREE {iree.name} fails even on a trivial program under {' '.join(flags)}"
    raise ProbeFailed(f"{failing}: {output.message}")


def probe_tool(command: Sequence[str | Path]) -> process.Finished:
    """How a tool that is asked to describe itself or the machine ends. Never with a crash."""
    for _ in range(_TRIES):
        finished = process.run(command, _TIMEOUT, memory=None)
        if finished.status is not None and not finished.signal:
            return finished
    reason = crash_title(finished) if finished.signal else "it did not finish in time"
    raise ProbeFailed(f"`{' '.join(map(str, command))}` fails: {reason}")


@cache
def lacking_spellings(iree: Iree) -> frozenset[str]:
    """The spellings that the compiler cannot parse."""
    functions = probes()

    def ask() -> list[str]:
        texts = dict(functions)
        while True:  # The parser stops at its first error.
            source = "".join(texts.values()).encode()
            failure = probe_compile(iree, source, ("--compile-to=input",))
            if isinstance(failure, bytes) or failure.cause is not Cause.BAD_SOURCE:
                return [name for name in functions if name not in texts]
            owners = [name for name, text in texts.items() for _ in text.splitlines()]
            del texts[owners[failure.lines[0] - 1]]

    return frozenset(remembered([iree.identity, list(functions)], list[str], ask))


def respell(iree: Iree, flags: Flags) -> Flags:
    """Give each flag that has been renamed the name by which this compiler knows it."""

    def known(flag: str) -> str:
        if len(names_of(flag)) == 1:
            return flag
        _, equals, value = flag.partition("=")
        names = [name for name in (flag_name(flag), *names_of(flag)) if name in _options(iree)]
        return f"{names[0]}{equals}{value}" if names else flag

    return tuple(map(known, flags))


def refusal(iree: Iree, flags: Flags) -> str | None:
    """Why the compiler rejects these flags whatever the source, if it does."""
    return configure(iree, flags)[0]


@cache
def configure(iree: Iree, flags: Flags) -> tuple[str | None, str]:
    """The compiler's refusal of these flags, or else the attributes of the target they select."""
    # Some releases crash on a ROCm target if they stop any earlier.
    early = override(flags, ("--compile-to=flow",))

    def ask() -> tuple[str | None, str]:
        output = probe_compile(iree, _EMPTY_FUNCTION, early)
        if isinstance(output, Failure):
            _help(iree, "--help")  # A compiler that does not start has refused nothing.
            return output.message, ""
        targets = re.findall(r"#hal\.executable\.target<.*", output.decode(errors="replace"))
        attributes = "\n".join(targets)
        if unknown := _UNKNOWN_GPU.search(attributes):
            chip = flag_value(flags, f"--iree-{unknown[1]}-target")
            return f"Unknown {unknown[1].upper()} target '{chip}'", ""
        return None, attributes

    # These answers can change under one compiler: machines share caches, and files come and go.
    if any(flag.endswith("=host") or "/" in flag for flag in flags):
        return ask()
    return remembered([iree.identity, early], tuple[str | None, str], ask)


@cache
def phases(iree: Iree) -> list[str]:
    """What `--compile-to` takes."""

    def ask() -> list[str]:
        usage = _help(iree, "--help")
        values = re.search(r"--compile-to=.*((?:\n\s+=.*)*)", usage)
        return re.findall(r"^\s+=([\w-]+)", values[1], re.M) if values else []

    return remembered([iree.identity, "phases"], list[str], ask)


def version_line(iree: Iree) -> str:
    """What the compiler says of its version, with the commit if it knows that."""

    def ask() -> str:
        found = re.search(r"IREE compiler version .*", probe_tool([iree.compiler, "--version"]).log)
        return found[0].strip() if found else ""

    return remembered([iree.identity, "version"], str, ask)


@cache
def _options(iree: Iree) -> frozenset[str]:
    def ask() -> list[str]:
        return re.findall(r"^\s+(--[\w-]+)", _help(iree, "--help-list-hidden"), re.M)

    return frozenset(remembered([iree.identity, "options"], list[str], ask))


def _help(iree: Iree, option: str) -> str:
    finished = probe_tool([iree.compiler, option])
    if finished.status != 0:
        raise ProbeFailed(f"{iree.compiler} does not run: {finished.log.strip()[:200]}")
    return finished.log
