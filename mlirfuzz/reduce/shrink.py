"""Shrinking a failing case to a small one that fails in the same way."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

from mlirfuzz.cases.case import Case, GeneratedCase, OpaqueCase, ProgramCase
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.cases.parameters import needed_parameters, open_parameters
from mlirfuzz.cases.source import open_interpreted
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.reduce.draft import IrSubject
from mlirfuzz.reduce.ir_search import IrSearch
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.reduce.program_search import ProgramSearch
from mlirfuzz.reduce.subject import Subject
from mlirfuzz.reduce.text import shrink_text
from mlirfuzz.toolchain.flags import Flags

DEFAULT_SECONDS = 120.0

Invariant: TypeAlias = Callable[[Failing], bool]
"""Something that marks a bug beyond its symptom, such as passing on a release that fixed it.

If it holds of the case to shrink, it holds of the shrunk case too.
"""


@dataclass(frozen=True)
class Shrunk(Failing):
    """It is `minimal` if the shrinker ran out of edits and not out of time.

    `unchanged_because` says why the case is still the original, if it is.
    """

    minimal: bool = True
    unchanged_because: str = ""


def shrink(
    checker: Checker,
    failing: Failing,
    seconds: float = DEFAULT_SECONDS,
    invariants: Sequence[Invariant] = (),
) -> Shrunk:
    """The smallest case found in about `seconds`. It has been confirmed alone."""
    shrinker = _Shrinker(checker, failing, time.monotonic() + seconds, invariants)
    start = shrinker.with_fewest_flags(replace(failing, case=shrinker.case))
    smaller = shrinker.as_program(start)
    if not isinstance(smaller, Failing) and not isinstance(start.case, GeneratedCase):
        in_compiler = failing.outcome.failed_to_compile
        smaller = (shrinker.as_text(start) or smaller) if in_compiler else shrinker.as_ir(start)
    in_time = time.monotonic() < shrinker.deadline
    if isinstance(smaller, Failing):
        best = shrinker.with_fewest_flags(smaller)
        return Shrunk(best.case, best.flags, best.outcome, minimal=in_time)
    already_minimal = in_time and smaller == _NOTHING_SMALLER
    reason = smaller if in_time else "the time ran out before a smaller case failed"
    best = shrinker.confirmed(start.case, start.flags) or failing
    return Shrunk(best.case, best.flags, best.outcome, already_minimal, reason)


_NOTHING_SMALLER = "no smaller case fails in the same way"


class _Shrinker:
    """The steps of one shrink. Each returns a smaller failing case, or why it found none."""

    def __init__(
        self, checker: Checker, failing: Failing, deadline: float, invariants: Sequence[Invariant]
    ) -> None:
        self.checker = checker
        self.original = failing.outcome
        self.case = failing.case.only(failing.outcome.input_set)
        self.deadline = deadline
        self.invariants = invariants
        self.cache = CompileCache()
        self.outcome = cache(self._outcome)

    def _outcome(self, case: Case, flags: Flags) -> Outcome:
        flaky = self.original.verdict is Verdict.FLAKY
        outcome = self.checker.confirm(case, flags, seen_failing=flaky, cache=self.cache)
        return outcome.as_regression() if self.original.refused else outcome

    def confirmed(self, case: Case, flags: Flags) -> Failing | None:
        outcome = self.outcome(case, flags)
        if not outcome.verdict.is_bug or not same_failure(self.original, outcome):
            return None
        return Failing(case, flags, outcome)

    def with_fewest_flags(self, failing: Failing) -> Failing:
        def still_fails(flags: Flags) -> bool:
            found = self.confirmed(failing.case, flags)
            return found is not None and _keeps([_shows_in_tools, *self.invariants], failing, found)

        flags = minimize(failing.flags, still_fails)
        fewer = flags != failing.flags and self.confirmed(failing.case, flags)
        return fewer or failing

    def as_program(self, start: Failing) -> Failing | str:
        """Watching the invariants costs compiles, so it waits until one is seen to have broken."""
        case = start.case
        if not isinstance(case, ProgramCase) or not case.input_sets:
            return _NOTHING_SMALLER
        search = ProgramSearch(
            self.checker, self.original, start.flags, self.deadline, self.cache, case.dialect
        )
        first = Subject.of(case.program, case.input_sets[0].inputs)
        if not (history := search.run(first.normalized())):
            return "the same program does not fail as mlirfuzz writes and judges it"

        @cache
        def failure(subject: Subject) -> Failing | None:
            return self.confirmed(search.case_of(subject), start.flags)

        watched: list[Invariant] = []

        def accepted(subject: Subject) -> bool:
            found = failure(subject)
            return found is not None and all(holds(found) for holds in watched)

        while best := next(filter(accepted, reversed(history)), None):
            found = failure(best)
            assert found is not None
            unwatched = (x for x in self._invariants(start) if x not in watched)
            if (broken := next((x for x in unwatched if not x(found) and x(start)), None)) is None:
                same = isinstance(case, GeneratedCase) and best.sort_key >= first.sort_key
                return _NOTHING_SMALLER if same else found
            watched.append(broken)
            del history[bisect_left(history, True, key=lambda subject: not accepted(subject)) :]
            if history:
                history += search.run(history[-1], accepted)
        return _NOTHING_SMALLER

    def as_ir(self, start: Failing) -> Failing | str:
        """Edit the IR itself, with the interpreter as the judge."""
        case, iree = start.case, self.checker.iree
        try:
            found = open_interpreted(
                case.text(), case.function, iree, start.flags, self.checker.timeout
            )
            if case.parameters:
                needed = needed_parameters(case.text(), found.seconds)
                found = replace(
                    found, parameters=open_parameters(case.parameters, needed, found.seconds)
                )
            found.on(case.input_sets[0].inputs)
        except NoReference as reason:
            return f"no smaller case could be judged: {reason}"
        invariants = [cache(invariant) for invariant in self._invariants(start)]

        def failure(candidate: Case) -> Failing | None:
            failing = self.confirmed(candidate, start.flags)
            return failing if failing and _keeps(invariants, start, failing) else None

        search = IrSearch(iree, case, found, failure, self.deadline)
        first = IrSubject(found.text, case.function, case.input_sets[0].inputs)
        if search.failure_of(first) is None:
            return "the same IR does not fail as the interpreter judges it"
        return search.run(first) or _NOTHING_SMALLER

    def as_text(self, start: Failing) -> Failing | None:
        case = start.case
        parses = not isinstance(case, OpaqueCase) or case.parses

        @cache
        def failure(text: bytes) -> Failing | None:
            written = OpaqueCase(text, parses=parses, function=case.function)
            return self.confirmed(written, start.flags)

        invariants = [cache(invariant) for invariant in self.invariants]

        def fails(text: bytes) -> bool:
            found = failure(text) if time.monotonic() < self.deadline else None
            return found is not None and _keeps(invariants, start, found)

        text = shrink_text(case.text(), fails)
        return failure(text) if len(text.split()) < len(case.text().split()) else None

    def _invariants(self, start: Failing) -> Iterator[Invariant]:
        yield _shows_in_tools
        if start.flags and self.original.verdict.is_wrong_result:
            yield self._needs_last_flag
        yield from self.invariants

    def _needs_last_flag(self, failing: Failing) -> bool:
        """Another wrong result looks just the same, but is unlikely to need the same flags."""
        return not self.outcome(failing.case, failing.flags[:-1]).verdict.is_wrong_result


def _keeps(invariants: Sequence[Invariant], original: Failing, candidate: Failing) -> bool:
    return all(holds(candidate) or not holds(original) for holds in invariants)


def _shows_in_tools(failing: Failing) -> bool:
    return not failing.outcome.hidden_from_tools
