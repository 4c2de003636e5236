"""Finding the cases whose code a flag does not change, at a tenth of the cost of building them."""

import re
from collections.abc import Sequence

from mlirfuzz.check.batch import Compiler, Module
from mlirfuzz.check.case import Case
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.probe import phases

# Here each function still holds its own dispatches. In local scope its text needs no aliases.
_PHASE = "dispatch-creation"
_STOP = (f"--compile-to={_PHASE}", "--mlir-print-local-scope")
_FUNCTION = re.compile(r"^  util\.func public @(\w+)(\(.*?^  }$)", re.M | re.S)


def unchanged(compiler: Compiler, cases: Sequence[Case], base: Flags, flags: Flags) -> set[Case]:
    """The cases that have the same dispatches under both lists of flags.

    Their binaries are the same too, if the lists differ only in flags that act before then.
    """
    if _PHASE not in phases(compiler.iree):
        return set()
    rendered = [case for case in cases if case.source is None]
    after = _dispatches(compiler, rendered, flags)
    before = _dispatches(compiler, list(after), base)
    return {case for case, text in before.items() if after[case] == text}


def _dispatches(compiler: Compiler, cases: Sequence[Case], flags: Flags) -> dict[Case, str]:
    """The text of each case's function, unless it refers to anything outside itself."""
    found = {}
    for built in compiler.together(cases, override(flags, _STOP), per_function=1):
        if isinstance(built, Module):
            for name, text in _FUNCTION.findall(built.binary.decode(errors="replace")):
                body = text.partition("\n")[2]
                if name in built.functions and "@" not in body:
                    found[built.functions[name][0]] = body
    return found
