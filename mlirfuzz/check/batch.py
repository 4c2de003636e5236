"""Compiling many cases at once, and finding the ones that fail without losing the rest.

Most of a small compile goes on what every module needs, and much of the rest on what every
function needs. So a module holds many cases, and each of its functions holds several. Flag lists
that differ only in LLVM's own options also share all the work that precedes LLVM.
"""

import re
import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from mlirfuzz.cases.case import Case
from mlirfuzz.check.module_sizes import ModuleSizes, split
from mlirfuzz.program.render import render_together
from mlirfuzz.toolchain.compile import BEFORE_LLVM, compile_rest, compile_source
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from mlirfuzz.toolchain.flags import Flags, override, without_llvm_options
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import Iree

# The cases of a function, and those of each function of a module.
_Group: TypeAlias = tuple[Case, ...]
_Layout: TypeAlias = tuple[_Group, ...]
Functions: TypeAlias = dict[str, _Group]

# More saves little, and a fault at run time makes all of a function's cases compile again.
CASES_PER_FUNCTION = 8
# A module is given up on far sooner than a case alone, since that decides no verdict.
_MODULE_SECONDS = 10
_SECONDS_PER_CASE = 0.5
# Among so few, compiling each alone finds a culprit sooner than dividing them further.
_FEW_CASES = 8


@dataclass(frozen=True)
class Module:
    """A binary, and for each function the cases whose inputs it takes, in order.

    `seconds` is what a case of it took to compile, on average.
    """

    binary: bytes
    functions: Functions
    seconds: float


@dataclass(frozen=True)
class Rejected:
    """A case that does not compile even alone."""

    case: Case
    failure: Failure


class Compiler:
    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self._sizes = ModuleSizes()
        # For flags that several compiles share, the modules that have been lowered under them.
        self._lowered: dict[Flags, dict[_Layout, bytes]] = {}
        # Whether this compiler can finish a lowered module, once that is known. Old ones cannot for
        # every target.
        self._resumes: bool | None = None
        # Confirming and shrinking come back to the same few sources.
        self._compile_alone = lru_cache(maxsize=8)(compile_source)

    def expect(self, flag_lists: Iterable[Flags]) -> None:
        """Announce the flags under which the same cases are about to be compiled."""
        counts = Counter(map(without_llvm_options, flag_lists))
        self._lowered = {flags: {} for flags, count in counts.items() if count > 1}

    def forget(self) -> None:
        """Compile anew from here on, as a compiler that varies from run to run needs."""
        self._compile_alone.cache_clear()

    def alone(self, case: Case, flags: Flags) -> Module | Rejected:
        source = case.text(lacking_spellings(self.iree) if case.source is None else ())
        started = time.monotonic()
        output = self._compile_alone(self.iree, source, flags, self.timeout)
        if isinstance(output, Failure):
            return Rejected(case, output)
        return Module(output, {case.function: (case,)}, time.monotonic() - started)

    def together(
        self, cases: Sequence[Case], flags: Flags, per_function: int = CASES_PER_FUNCTION
    ) -> Iterator[Module | Rejected]:
        """Modules and rejections that account for every case once."""
        yield from (self.alone(case, flags) for case in cases if case.source is not None)
        left = [case for case in cases if case.source is None]
        for layout in list(self._lowered.get(without_llvm_options(flags), ())):
            if wanted := [x for x in layout if len(x) <= per_function and {*x} <= {*left}]:
                left = [case for case in left if case not in chain(*wanted)]
                yield from self._build(layout, flags, per_function, wanted)
        for batch in self._sizes.batches(left, flags):
            for built in self._build(split(batch, per_function), flags, per_function):
                if isinstance(built, Rejected):
                    self._sizes.note_failure(built.case, flags, built.failure)
                yield built

    def _build(
        self, layout: _Layout, flags: Flags, per_function: int, only: Container[_Group] = ()
    ) -> Iterator[Module | Rejected]:
        """One module if it compiles, and otherwise what comes of its parts.

        With `only`, the other functions are compiled along but not accounted for.
        """
        functions = {f"group{number}": group for number, group in enumerate(layout)}
        wanted = {name: group for name, group in functions.items() if not only or group in only}
        batch = [*chain(*wanted.values())]
        if len(batch) == 1:
            yield self.alone(batch[0], flags)
            return
        source, owners = self._render(functions)
        started = time.monotonic()
        output = self._compile(layout, source, flags)
        if isinstance(output, bytes):
            yield Module(output, wanted, (time.monotonic() - started) / len(batch))
            return
        blamed = {owners[line - 1] for line in output.lines if line <= len(owners)} - {None}
        blamed = blamed or set(self._suspects(output, functions, flags))
        yield from (self.alone(case, flags) for case in batch if case in blamed)
        rest = [case for case in batch if case not in blamed]
        third = -(-len(batch) // 3) if len(batch) > _FEW_CASES else 1
        for part in split(rest, len(batch) if blamed else third):
            yield from self._build(split(part, per_function), flags, per_function)

    def _compile(self, layout: _Layout, source: bytes, flags: Flags) -> bytes | Failure:
        timeout = _MODULE_SECONDS + _SECONDS_PER_CASE * sum(map(len, layout))
        early = without_llvm_options(flags)
        if (lowered := self._lowered.get(early)) is None or self._resumes is False:
            return compile_source(self.iree, source, flags, timeout, stack=False)
        text = lowered.get(layout) or compile_source(
            self.iree, source, override(early, (BEFORE_LLVM,)), timeout, stack=False
        )
        if isinstance(text, Failure):
            return text
        output = compile_rest(self.iree, text, flags, timeout)
        if isinstance(output, bytes):
            lowered[layout], self._resumes = text, True
        elif output.cause is Cause.BAD_SOURCE and not self._resumes:
            output = compile_source(self.iree, source, flags, timeout, stack=False)
            self._resumes = False if isinstance(output, bytes) else None
        return output

    def _render(self, functions: Functions) -> tuple[bytes, list[Case | None]]:
        """The source, and the case that each of its lines belongs to."""
        source, owners = "", []
        for name, group in functions.items():
            programs = [case.known_program for case in group]
            text, numbers = render_together(programs, lacking_spellings(self.iree), name)
            source += text
            owners += [None if number is None else group[number] for number in numbers]
        return source.encode(), owners

    def _suspects(self, failure: Failure, functions: Functions, flags: Flags) -> Iterable[Case]:
        """Where a failure names no line, the cases that may be the cause."""
        if failure.cause is Cause.TIMEOUT:  # Every part that had the slow case would be as slow.
            return chain(*functions.values())
        named = re.findall(r"@(group\d+)", failure.log)
        group = functions.get(named[-1], ()) if named else ()
        if failure.cause is not Cause.ERROR or not failure.failing_pass:
            return group
        # Stopping before LLVM is far quicker, and is enough if an MLIR pass failed.
        stopped = override(flags, (BEFORE_LLVM,))
        return (case for case in group if isinstance(self.alone(case, stopped), Rejected))
