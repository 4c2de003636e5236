"""Compiling many cases at once, and finding the ones that fail without losing the rest.

Most of a small compile goes on what every module needs, and much of the rest on what every
function needs. So a module holds many cases, and each of its functions holds several.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mlirfuzz.check.case import Case
from mlirfuzz.program.render import render_together
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.diagnostics import Failure
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import Iree

CASES_PER_MODULE = 48
# More saves little, and a fault at run time makes all of a function's cases compile again.
CASES_PER_FUNCTION = 8
# A module is given up on far sooner than a case alone, since that decides no verdict.
_MODULE_SECONDS = 6
_SECONDS_PER_CASE = 0.5


@dataclass(frozen=True)
class Module:
    """A binary, and for each function the cases whose inputs it takes, in order."""

    binary: bytes
    functions: dict[str, list[Case]]


@dataclass(frozen=True)
class Rejected:
    """A case that does not compile even alone."""

    case: Case
    failure: Failure


class Compiler:
    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        # Confirming and shrinking come back to the same few sources.
        self._compile_alone = lru_cache(maxsize=8)(compile_source)

    def alone(self, case: Case, flags: Flags) -> Module | Rejected:
        source = case.text(lacking_spellings(self.iree) if case.source is None else ())
        output = self._compile_alone(self.iree, source, flags, self.timeout)
        if isinstance(output, Failure):
            return Rejected(case, output)
        return Module(output, {case.function: [case]})

    def together(
        self, cases: Sequence[Case], flags: Flags, per_function: int = CASES_PER_FUNCTION
    ) -> Iterator[Module | Rejected]:
        """Modules and rejections that account for every case once."""
        yield from (self.alone(case, flags) for case in cases if case.source is not None)
        rendered = [case for case in cases if case.source is None]
        pending = _split(rendered, -(-len(rendered) // CASES_PER_MODULE))
        while pending:
            batch = pending.pop(0)
            if len(batch) == 1:
                yield self.alone(batch[0], flags)
                continue
            groups = _split(batch, -(-len(batch) // per_function))
            functions = {f"group{number}": group for number, group in enumerate(groups)}
            source, owners = self._render(functions)
            timeout = _MODULE_SECONDS + _SECONDS_PER_CASE * len(batch)
            output = compile_source(self.iree, source, flags, timeout, stack=False)
            if isinstance(output, Failure):
                pending[:0] = _isolate(output, functions, owners)
            else:
                yield Module(output, functions)

    def _render(self, functions: dict[str, list[Case]]) -> tuple[bytes, list[Case | None]]:
        """The source, and the case that each of its lines belongs to."""
        source, owners = "", []
        for name, group in functions.items():
            programs = [case.program for case in group if case.program]
            text, numbers = render_together(programs, lacking_spellings(self.iree), name)
            source += text
            owners += [None if number is None else group[number] for number in numbers]
        return source.encode(), owners


def _isolate(
    failure: Failure, functions: dict[str, list[Case]], owners: list[Case | None]
) -> list[list[Case]]:
    """Smaller batches to try: the suspects apart from the rest, as closely as the log allows."""
    batch = [case for group in functions.values() for case in group]
    blamed = [owners[line - 1] for line in failure.lines if line <= len(owners)]
    if not any(blamed):
        named = re.findall(r"group\d+", " ".join(failure.symbols))
        if not named or len(functions) == 1 or named[-1] not in functions:
            return _split(batch, 3)
        suspects = _split(functions[named[-1]], 3)
    else:
        suspects = [[case] for case in batch if case in blamed]
    rest = [case for case in batch if not any(case in group for group in suspects)]
    return suspects + _split(rest, 1)


def _split(cases: list[Case], parts: int) -> list[list[Case]]:
    """At most `parts` runs of nearly equal length, none of them empty."""
    edges = [len(cases) * part // parts for part in range(parts)] + [len(cases)]
    return [cases[start:stop] for start, stop in pairwise(edges) if start < stop]
