"""Compiling many cases at once, and finding the ones that fail without losing the rest.

Most of a small compile goes on what every module needs, and much of the rest on what every
function needs. So a module holds many cases, and each of its functions holds several. Flag lists
that differ only in LLVM's own options also share all the work that precedes LLVM.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mlirfuzz.check.case import Case
from mlirfuzz.generate.menu import STORAGE_TYPES
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.model import Program
from mlirfuzz.program.render import render_together
from mlirfuzz.toolchain.compile import BEFORE_LLVM, compile_rest, compile_source
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from mlirfuzz.toolchain.flags import Flags, override, without_llvm_options
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import Iree

CASES_PER_MODULE = 48
# More saves little, and a fault at run time makes all of a function's cases compile again.
CASES_PER_FUNCTION = 8
# A module is given up on far sooner than a case alone, since that decides no verdict.
_MODULE_SECONDS = 10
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
        self._shared: set[Flags] = set()
        # Confirming and shrinking come back to the same few sources, as do shared phases.
        self._compile_alone = lru_cache(maxsize=8)(compile_source)
        self._compile_shared = lru_cache(maxsize=8)(compile_source)

    def expect(self, flag_lists: Iterable[Flags]) -> None:
        """Announce the flags under which the same cases are about to be compiled."""
        counts = Counter(map(without_llvm_options, flag_lists))
        self._shared = {flags for flags, count in counts.items() if count > 1}

    def forget(self) -> None:
        """Compile anew from here on, as a compiler that varies from run to run needs."""
        self._compile_alone.cache_clear()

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
        pending = _first_batches([case for case in cases if case.source is None])
        while pending:
            batch = pending.pop(0)
            if len(batch) == 1:
                yield self.alone(batch[0], flags)
                continue
            groups = _split(batch, per_function)
            functions = {f"group{number}": group for number, group in enumerate(groups)}
            source, owners = self._render(functions)
            output = self._compile(source, flags, _MODULE_SECONDS + _SECONDS_PER_CASE * len(batch))
            if isinstance(output, bytes):
                yield Module(output, functions)
                continue
            blamed = [owners[line - 1] for line in output.lines if line <= len(owners)]
            if not any(blamed):
                blamed = list(self._suspects(output, functions, flags))
            suspects = [case for case in batch if case in blamed]
            rest = [case for case in batch if case not in blamed]
            most = len(batch) if suspects else -(-len(batch) // 3)
            pending[:0] = _split(suspects, 1) + _split(rest, most)

    def _compile(self, source: bytes, flags: Flags, timeout: float) -> bytes | Failure:
        if (early := without_llvm_options(flags)) not in self._shared:
            return compile_source(self.iree, source, flags, timeout, stack=False)
        stopped = override(early, (BEFORE_LLVM,))
        lowered = self._compile_shared(self.iree, source, stopped, timeout, stack=False)
        if isinstance(lowered, Failure):
            return lowered
        return compile_rest(self.iree, lowered, flags, timeout)

    def _render(self, functions: dict[str, list[Case]]) -> tuple[bytes, list[Case | None]]:
        """The source, and the case that each of its lines belongs to."""
        source, owners = "", []
        for name, group in functions.items():
            programs = [case.program for case in group if case.program]
            text, numbers = render_together(programs, lacking_spellings(self.iree), name)
            source += text
            owners += [None if number is None else group[number] for number in numbers]
        return source.encode(), owners

    def _suspects(
        self, failure: Failure, functions: dict[str, list[Case]], flags: Flags
    ) -> Iterator[Case]:
        """Where a failure names only a function, those of its cases that may be the cause."""
        named = re.findall(r"@(group\d+)", failure.log)
        for case in functions.get(named[-1], []) if named else []:
            # Stopping before LLVM is far quicker, and is enough if an MLIR pass failed.
            in_pass = failure.cause is Cause.ERROR and failure.failing_pass
            stopped = override(flags, (BEFORE_LLVM,))
            if not in_pass or isinstance(self.alone(case, stopped), Rejected):
                yield case


def _first_batches(cases: list[Case]) -> list[list[Case]]:
    """A failure in code generation wastes its whole module, so the likeliest are kept apart."""
    risky = [case for case in cases if case.program and _often_fails_late(case.program)]
    if len(cases) - len(risky) < CASES_PER_MODULE // 3:
        return _split(cases, CASES_PER_MODULE)
    others = [case for case in cases if case not in risky]
    return _split(others, CASES_PER_MODULE) + _split(risky, CASES_PER_MODULE)


def _often_fails_late(program: Program) -> bool:
    emulated_types = any(node.type.dtype in STORAGE_TYPES for node in program.nodes)
    return emulated_types or bool(extent_names(program))


def _split(cases: list[Case], most: int) -> list[list[Case]]:
    """The fewest runs of at most `most` cases, as nearly equal as can be."""
    parts = -(-len(cases) // most)
    edges = [len(cases) * part // parts for part in range(parts)] + [len(cases)]
    return [cases[start:stop] for start, stop in pairwise(edges)]
