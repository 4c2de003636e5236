"""Asking a compiler which flags and spellings it has. Answers are cached by its identity."""

import re
from functools import cache

from mlirfuzz.errors import UserError
from mlirfuzz.program.render import render
from mlirfuzz.program.spellings import probes
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from mlirfuzz.toolchain.flags import Flags, flag_name, names_of, override
from mlirfuzz.toolchain.releases import Iree

_TIMEOUT = 60
_EMPTY_FUNCTION = b"func.func @main() { return }"


@cache
def lacking_spellings(iree: Iree) -> frozenset[str]:
    """The spellings that the compiler cannot parse."""
    programs = probes()

    def ask() -> list[str]:
        texts = {name: render(x, function=f"f{n}") for n, (name, x) in enumerate(programs.items())}
        while True:  # The parser stops at its first error.
            source = "".join(texts.values()).encode()
            failure = compile_source(iree, source, ("--compile-to=input",), _TIMEOUT)
            if isinstance(failure, bytes) or failure.cause is not Cause.BAD_SOURCE:
                return [name for name in programs if name not in texts]
            owners = [name for name, text in texts.items() for _ in text.splitlines()]
            del texts[owners[failure.lines[0] - 1]]

    return frozenset(remembered([iree.identity, list(programs)], list[str], ask))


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
        output = compile_source(iree, _EMPTY_FUNCTION, early, _TIMEOUT)
        if isinstance(output, Failure):
            return output.message, ""
        return None, "\n".join(
            re.findall(r"#hal\.executable\.target<.*", output.decode(errors="replace"))
        )

    # These answers can change under one compiler: machines share caches, and files come and go.
    if any(flag.endswith("=host") or "/" in flag for flag in flags):
        return ask()
    return remembered([iree.identity, early], tuple[str | None, str], ask)


@cache
def phases(iree: Iree) -> list[str]:
    """What `--compile-to` takes."""

    def ask() -> list[str]:
        usage = process.run([iree.compiler, "--help"], _TIMEOUT).log
        values = re.search(r"--compile-to=.*((?:\n\s+=.*)*)", usage)
        return re.findall(r"^\s+=([\w-]+)", values[1], re.M) if values else []

    return remembered([iree.identity, "phases"], list[str], ask)


@cache
def _options(iree: Iree) -> frozenset[str]:
    def ask() -> list[str]:
        finished = process.run([iree.compiler, "--help-list-hidden"], _TIMEOUT)
        if finished.status != 0:
            raise UserError(f"{iree.compiler} does not run: {finished.log.strip()[:200]}")
        return re.findall(r"^\s+(--[\w-]+)", finished.log, re.M)

    return frozenset(remembered([iree.identity, "options"], list[str], ask))
