"""Compiling many cases at once, and finding the ones that fail without losing the rest.

Most of a small compile goes on what every module needs, and much of the rest on what every
function needs. So a module holds many cases, and each of its functions holds several. Flag lists
that differ only in LLVM's own options also share all the work that precedes LLVM.
"""

import re
import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from mlirfuzz.cases.case import Case, GeneratedCase, OpaqueCase
from mlirfuzz.check.module_sizes import ModuleSizes, split
from mlirfuzz.frontends.write import write_together
from mlirfuzz.toolchain.compile import BEFORE_LLVM, compile_rest, compile_source
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from mlirfuzz.toolchain.flags import CompleteFlags, Flags, override, without_llvm_options
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import Iree

# The cases of a function, and those of each function of a module.
_Group: TypeAlias = tuple[GeneratedCase, ...]
_Layout: TypeAlias = tuple[_Group, ...]

# More saves little, and a fault at run time makes all of a function's cases compile again.
CASES_PER_FUNCTION = 8
# A module is given up on far sooner than a case alone, since that decides no verdict.
_MODULE_SECONDS = 10
_SECONDS_PER_CASE = 0.5
# Among so few, compiling each alone finds a culprit sooner than dividing them further.
_FEW_CASES = 8


@dataclass(frozen=True)
class BuiltModule:
    """A binary, and for each function the cases whose inputs it takes, in order.

    `seconds` is what a case of it took to compile, on average.
    """

    binary: bytes
    functions: Mapping[str, tuple[Case, ...]]
    seconds: float


@dataclass(frozen=True)
class Rejected:
    """A case that does not compile even alone."""

    case: Case
    failure: Failure


@dataclass(frozen=True)
class RejectedModule:
    """Cases that compile apart and not together. `whole` has the module's text as a case."""

    cases: tuple[Case, ...]
    whole: Rejected


Built: TypeAlias = BuiltModule | Rejected | RejectedModule


class CompileCache:
    """What one job reuses between its compiles, which will be under `flag_lists`."""

    def __init__(self, flag_lists: Iterable[CompleteFlags] = ()) -> None:
        counts = Counter(map(without_llvm_options, flag_lists))
        # For the flags before LLVM that several lists share, the modules lowered under them.
        self.lowered: dict[Flags, dict[_Layout, bytes]] = {
            flags: {} for flags, count in counts.items() if count > 1
        }
        # Confirming and shrinking come back to the same few sources.
        self.compile_source = lru_cache(maxsize=8)(compile_source)


class Compiler:
    """It learns the best size of a module, which changes its speed and never its results."""

    def __init__(self, iree: Iree, timeout: float) -> None:
        self.iree = iree
        self.timeout = timeout
        self._sizes = ModuleSizes()
        # Whether this compiler can finish a lowered module, once that is known. Old ones cannot for
        # every target.
        self._resumes: bool | None = None

    def alone(
        self, case: Case, flags: CompleteFlags, cache: CompileCache | None = None
    ) -> BuiltModule | Rejected:
        source = case.text(lacking_spellings(self.iree) if isinstance(case, GeneratedCase) else ())
        started = time.monotonic()
        output = (cache or CompileCache()).compile_source(self.iree, source, flags, self.timeout)
        if isinstance(output, Failure):
            return Rejected(case, output)
        return BuiltModule(output, {case.function: (case,)}, time.monotonic() - started)

    def together(
        self,
        cases: Sequence[Case],
        flags: CompleteFlags,
        per_function: int = CASES_PER_FUNCTION,
        cache: CompileCache | None = None,
    ) -> Iterator[Built]:
        """Each case is in exactly one `BuiltModule` or `Rejected`."""
        job = _Job(flags, per_function, cache or CompileCache())
        left = [case for case in cases if isinstance(case, GeneratedCase)]
        yield from (self.alone(x, flags, cache) for x in cases if not isinstance(x, GeneratedCase))
        for layout in list(job.lowered or ()):
            if wanted := [x for x in layout if len(x) <= per_function and {*x} <= {*left}]:
                left = [case for case in left if case not in chain(*wanted)]
                yield from self._build(job, layout, wanted)
        for batch in self._sizes.batches(left, flags):
            for built in self._build(job, split(batch, per_function)):
                if isinstance(built, Rejected) and isinstance(built.case, GeneratedCase):
                    self._sizes.note_failure(built.case, flags, built.failure)
                yield built

    def _build(
        self,
        job: "_Job",
        layout: _Layout,
        only: Container[_Group] = (),
        *,
        is_suspect: bool = False,
    ) -> Iterator[Built]:
        """One module if it compiles, and otherwise what comes of its parts.

        With `only`, the other functions are compiled along but not accounted for. A layout
        `is_suspect` if it is a part of one that failed.
        """
        functions = {f"group{number}": group for number, group in enumerate(layout)}
        wanted = {name: group for name, group in functions.items() if not only or group in only}
        batch = [*chain(*wanted.values())]
        # A lone case is a module like any other only if later compiles will share its lowering.
        if len(batch) == 1 and (job.lowered is None or is_suspect):
            yield self.alone(batch[0], job.flags, job.cache)
            return
        source, owners = self._render(functions)
        started = time.monotonic()
        output = self._compile(job, layout, source)
        if isinstance(output, bytes):
            yield BuiltModule(output, wanted, (time.monotonic() - started) / len(batch))
            return
        blamed = {owners[line - 1] for line in output.lines if line <= len(owners)} - {None}
        blamed = blamed or set(self._suspects(job, output, functions))
        parts: list[Built] = [self.alone(x, job.flags, job.cache) for x in batch if x in blamed]
        rest = [case for case in batch if case not in blamed]
        third = -(-len(batch) // 3) if len(batch) > _FEW_CASES else 1
        for part in split(rest, len(batch) if blamed else third):
            parts += self._build(job, split(part, job.per_function), is_suspect=True)
        yield from parts
        # The culprit may also be among the functions that were only compiled along.
        if len(batch) > 1 and wanted == functions and not _account_for(parts, output, layout):
            whole = Rejected(OpaqueCase(source, function=next(iter(functions))), output)
            yield RejectedModule(tuple(batch), whole)

    def _compile(self, job: "_Job", layout: _Layout, source: bytes) -> bytes | Failure:
        flags, lowered, timeout = job.flags, job.lowered, _module_timeout(layout)
        if lowered is None or self._resumes is False:
            return compile_source(self.iree, source, flags, timeout, stack=False)
        before_llvm = override(without_llvm_options(flags), (BEFORE_LLVM,))
        text = lowered.get(layout) or compile_source(
            self.iree, source, before_llvm, timeout, stack=False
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

    def _render(self, functions: Mapping[str, _Group]) -> tuple[bytes, list[Case | None]]:
        """The source, and the case that each of its lines belongs to."""
        source = ""
        owners: list[Case | None] = []
        for name, group in functions.items():
            programs = [case.program for case in group]
            lacking = lacking_spellings(self.iree)
            text, numbers = write_together(programs, group[0].dialect, lacking, name)
            source += text
            owners += [None if number is None else group[number] for number in numbers]
        return source.encode(), owners

    def _suspects(
        self, job: "_Job", failure: Failure, functions: Mapping[str, _Group]
    ) -> Iterable[Case]:
        """Where a failure names no line, the cases that may be the cause."""
        if failure.cause is Cause.TIMEOUT:  # Every part that had the slow case would be as slow.
            return chain(*functions.values())
        named = re.findall(r"@(group\d+)", failure.log)
        group = functions.get(named[-1], ()) if named else ()
        if failure.cause is not Cause.ERROR or not failure.failing_pass:
            return group
        # Stopping before LLVM is far quicker, and is enough if an MLIR pass failed.
        stopped = CompleteFlags(override(job.flags, (BEFORE_LLVM,)))
        return (case for case in group if isinstance(self.alone(case, stopped), Rejected))


@dataclass(frozen=True)
class _Job:
    """What stays the same while one list of cases is compiled."""

    flags: CompleteFlags
    per_function: int
    cache: CompileCache

    @property
    def lowered(self) -> dict[_Layout, bytes] | None:
        """The modules already lowered as far as LLVM, if other compiles will share them."""
        return self.cache.lowered.get(without_llvm_options(self.flags))


def _module_timeout(layout: _Layout) -> float:
    return _MODULE_SECONDS + _SECONDS_PER_CASE * sum(map(len, layout))


def _account_for(parts: Sequence[Built], failure: Failure, layout: _Layout) -> bool:
    """Whether what came of a module's parts explains its failure: one failed, or they are slow."""
    modules = [part for part in parts if isinstance(part, BuiltModule)]
    seconds = sum(x.seconds * sum(map(len, x.functions.values())) for x in modules)
    slow = failure.cause is Cause.TIMEOUT and seconds > _module_timeout(layout) / 2
    return len(modules) < len(parts) or slow
