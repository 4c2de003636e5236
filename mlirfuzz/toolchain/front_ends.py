"""Asking a compiler which ops of a front end it can parse and lower."""

from functools import cache

from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.examples import examples
from mlirfuzz.frontends.write import write
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.diagnostics import Cause
from mlirfuzz.toolchain.releases import Iree

_TIMEOUT = 60


@cache
def lacking_ops(iree: Iree, dialect: Dialect) -> frozenset[str]:
    """The spellings that the compiler rejects. A crash is a bug to find, and does not count."""
    functions = {
        name: write(program, dialect, function=f"probe{number}")
        for number, (name, program) in enumerate(examples(dialect).items())
    }

    def ask() -> list[str]:
        texts = dict(functions)
        while texts:  # A compile stops at the first function that fails.
            source = "".join(texts.values()).encode()
            failure = compile_source(iree, source, ("--compile-to=input",), _TIMEOUT, stack=False)
            if isinstance(failure, bytes) or failure.cause in (Cause.CRASH, Cause.TIMEOUT):
                break
            owners = [name for name, text in texts.items() for _ in text.splitlines()]
            blamed = {owners[line - 1] for line in failure.lines if line <= len(owners)}
            if not blamed:
                break
            texts = {name: text for name, text in texts.items() if name not in blamed}
        return [name for name in functions if name not in texts]

    return frozenset(remembered([iree.identity, functions], list[str], ask))
