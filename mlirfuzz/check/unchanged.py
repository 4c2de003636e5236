"""Finding the cases whose code a flag does not change, at a tenth of the cost of building them."""

import re
from collections.abc import Sequence

from mlirfuzz.cases.case import Case, GeneratedCase
from mlirfuzz.check.batch import BuiltModule, Compiler
from mlirfuzz.toolchain.flags import CompleteFlags, override
from mlirfuzz.toolchain.probe import phases

# Here each function still holds its own dispatches. In local scope its text needs no aliases.
_PHASE = "dispatch-creation"
_STOP = (f"--compile-to={_PHASE}", "--mlir-print-local-scope")
# A torch or ONNX function has its body in an asynchronous twin.
_FUNCTION = re.compile(r"^  util\.func public @(\w+)(?:\$async)?(\(.*?^  }$)", re.M | re.S)


class Dispatches:
    """The dispatches that cases have under the `base` flags."""

    def __init__(self, compiler: Compiler, base: CompleteFlags) -> None:
        self.compiler = compiler
        self.base = base
        self._known: dict[Case, str] = {}

    def unchanged(self, cases: Sequence[Case], flags: CompleteFlags) -> set[Case]:
        """The cases that have the same dispatches under `flags`.

        Their binaries are the same too, if the lists differ only in flags that act before then.
        """
        if _PHASE not in phases(self.compiler.iree):
            return set()
        after = _dispatches(
            self.compiler, [x for x in cases if isinstance(x, GeneratedCase)], flags
        )
        new = [case for case in after if case not in self._known]
        self._known |= _dispatches(self.compiler, new, self.base)
        return {case for case, text in after.items() if self._known.get(case) == text}


def _dispatches(compiler: Compiler, cases: Sequence[Case], flags: CompleteFlags) -> dict[Case, str]:
    """The text of each case's function, unless it refers to anything outside itself."""
    found = {}
    for built in compiler.together(cases, CompleteFlags(override(flags, _STOP)), per_function=1):
        if isinstance(built, BuiltModule):
            for name, text in _FUNCTION.findall(built.binary.decode(errors="replace")):
                body = text.partition("\n")[2]
                if name in built.functions and "@" not in body:
                    found[built.functions[name][0]] = body
    return found
