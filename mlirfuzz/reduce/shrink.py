"""Shrinking a failing case to a small one that fails in the same way."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from random import Random

from mlirfuzz.cases.case import Case, Run, draw_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.generate.realistic import input_sets
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.reduce.passes import PASSES, Pass
from mlirfuzz.reduce.sizes import keep_later_parts
from mlirfuzz.reduce.subject import Edit, Subject
from mlirfuzz.reduce.text import shrink_text
from mlirfuzz.reduce.values import simplify_values
from mlirfuzz.toolchain.flags import Flags

DEFAULT_SECONDS = 120.0
# Candidates in one compile. The number doubles for as long as none of them fails.
_FIRST_BATCH, _LARGEST_BATCH = 6, 24
# A compile failure is looked for no further than the first of these phases that shows it.
_PHASES = ("flow", "executable-targets")


@dataclass(frozen=True)
class Failing:
    """A case, the flags beyond the target's own with which it fails, and how it fails."""

    case: Case
    flags: Flags
    outcome: Outcome


def shrink(checker: Checker, failing: Failing, seconds: float = DEFAULT_SECONDS) -> Failing:
    """The smallest case found in about `seconds`. It has been confirmed alone."""
    deadline = time.monotonic() + seconds
    original = failing.outcome
    case = failing.case.only(original.run)

    @cache
    def outcome(case: Case, flags: Flags) -> Outcome:
        return checker.confirm(case, flags, seen_failing=original.verdict is Verdict.FLAKY)

    def fewest_flags(case: Case, flags: Flags) -> Flags:
        return minimize(flags, lambda fewer: original.same_failure(outcome(case, fewer)))

    def fails(case: Case) -> bool:
        return original.same_failure(outcome(case, flags))

    def as_program(control: Flags | None) -> Case | None:
        shrinker = _Shrinker(checker, Failing(case, flags, original), control, deadline)
        return next(filter(fails, map(shrinker.case_of, reversed(shrinker.run()))), None)

    def as_text(source: bytes) -> Case:
        def written(text: bytes) -> Case:
            return Case(None, (), text, case.function, parses=case.parses)

        return written(
            shrink_text(source, lambda x: time.monotonic() < deadline and fails(written(x)))
        )

    flags = fewest_flags(case, failing.flags)
    smaller = as_program(None) if case.program is not None and case.runs else None
    # Another wrong result looks just the same, but is unlikely to need the same flags. Watching
    # for that doubles the work, so it waits until the case is seen to have slid.
    if smaller and flags and original.verdict.is_wrong_result:
        control = flags[:-1]
        slid = outcome(smaller, control).verdict.is_wrong_result
        if slid and outcome(case, control).verdict is Verdict.PASS:
            smaller = as_program(control)
    if smaller is None and original.failed_to_compile and case.source is not None:
        smaller = as_text(case.source)
    if smaller and fails(smaller):
        fewer = fewest_flags(smaller, flags)
        return Failing(smaller, fewer, outcome(smaller, fewer))
    return Failing(case, flags, outcome(case, flags)) if flags != failing.flags else failing


class _Shrinker:
    """Holds the best subject so far, and decides which candidates take its place."""

    def __init__(
        self, checker: Checker, failing: Failing, control: Flags | None, deadline: float
    ) -> None:
        self.checker = checker
        self.original = failing.outcome
        self.flags = failing.flags
        self.control = control
        self.deadline = deadline
        self.start = Subject.of(
            failing.case.known_program, failing.case.runs[0].inputs
        ).normalized()
        self.history: list[Subject] = []
        self.tried: set[object] = set()

    @property
    def best(self) -> Subject:
        return self.history[-1]

    def run(self) -> list[Subject]:
        """Every subject that was the best in its turn. None, if our rendering does not fail."""
        compiles = not self.original.failed_to_compile
        stops = [] if compiles or self.original.verdict is Verdict.TIMEOUT else _PHASES
        flags = self.flags
        for stop in [*((f"--compile-to={phase}",) for phase in stops), ()]:
            self.flags = flags + stop
            if found := self.failing([self.start], fresh=False):
                self.history.append(found[0])
                break
        else:
            return []
        # Where failing candidates do not compile, they gain nothing from sharing a module.
        narrowest = _FIRST_BATCH if compiles else 1
        passes = [*PASSES, *[keep_later_parts] * self.original.verdict.is_wrong_result]
        while sum(self.apply(shrink_pass, narrowest) for shrink_pass in passes):
            pass
        if compiles and not self.varies():
            while self.apply(simplify_values, 1, widest=1):
                pass
        return self.history

    def varies(self) -> bool:
        """Such a case keeps its values.

        With zeros only stale memory would make it wrong, and the process of a `repro.sh` has none.
        """
        return (
            self.original.verdict is Verdict.FLAKY
            or self.checker.confirm(self.case_of(self.best), self.flags).verdict is Verdict.FLAKY
        )

    def case_of(self, subject: Subject) -> Case:
        if self.original.failed_to_compile:  # Values that will test the fix.
            with suppress(NoReference):
                return Case(
                    subject.program, (Run(*input_sets(subject.program, subject.extents)[0]),)
                )
            return Case(subject.program, ())
        return Case(subject.program, (Run.of(subject.program, subject.inputs),))

    def apply(self, shrink_pass: Pass, narrowest: int, widest: int = _LARGEST_BATCH) -> bool:
        """Try a pass's edits, several at a time. Says whether any helped."""
        before, width = self.best, narrowest
        edits = shrink_pass(self.best)
        while time.monotonic() < self.deadline and (
            batch := dict(islice(self.candidates(edits), width))
        ):
            found = self.failing(list(batch), fresh=widest > 1)
            if not found:
                width = min(2 * width, widest)
                continue
            previous, width = self.best, narrowest
            winner, *others = sorted(found, key=lambda subject: subject.sort_key)
            self.history.append(winner)
            if _wiring(winner) != _wiring(previous):
                edits = shrink_pass(winner)
                continue
            # Edits that work one by one often work all together.
            programs = {subject.program for subject in others}
            again = [edit for subject, edit in batch.items() if subject.program in programs]
            edits = chain([_all_of(again), *again], edits)
        return self.best is not before

    def candidates(self, edits: Iterator[Edit]) -> Iterator[tuple[Subject, Edit]]:
        for edit in edits:
            with suppress(NoReference):
                if (edited := edit(self.best)) is None:
                    continue
                subject = edited.normalized()
                name = subject.program, hash(tuple(x.tobytes() for x in subject.inputs))
                if name in self.tried or subject.sort_key >= self.best.sort_key:
                    continue
                self.tried.add(name)
                natural = subject.odd_windows <= self.best.odd_windows
                if natural and is_valid(subject.program, subject.extents):
                    yield subject, edit

    def failing(self, subjects: Sequence[Subject], *, fresh: bool) -> list[Subject]:
        """Those that fail as the original does, each with the inputs on which it does.

        With `fresh`, new inputs are tried as well, since cropped ones may no longer show the fault.
        """
        cases: dict[Case, Subject] = {}
        for subject in subjects:
            program, runs = subject.program, []
            with suppress(NoReference):
                if not self.original.failed_to_compile:
                    runs.append(Run.of(program, subject.inputs))
                    runs += draw_case(Random(0), program, [subject.extents] * 2 * fresh).runs
                cases[Case(program, tuple(runs))] = subject
        found = {
            case.only(outcome.run): cases[case]
            for case, outcome in zip(cases, self.outcomes(list(cases), self.flags), strict=True)
            if self.original.same_failure(outcome)
        }
        if self.control is not None:
            controls = self.outcomes(list(found), self.control)
            pairs = zip(found.items(), controls, strict=True)
            found = dict(item for item, x in pairs if not x.verdict.is_wrong_result)
        return [
            Subject.of(subject.program, case.runs[0].inputs) if case.runs else subject
            for case, subject in found.items()
        ]

    def outcomes(self, cases: list[Case], flags: Flags) -> list[Outcome]:
        if (flaky := self.original.verdict is Verdict.FLAKY) or self.original.later_call:
            return [self.checker.confirm(case, flags, seen_failing=flaky) for case in cases]
        # In one function, candidates this much alike would share ops.
        return self.checker.check(cases, flags, per_function=1)


def _wiring(subject: Subject) -> list[tuple[type, tuple[int, ...]]]:
    """While this stays the same, edits made for one subject make sense on the next."""
    return [(type(node), node.operands) for node in subject.program.nodes]


def _all_of(edits: Sequence[Edit]) -> Edit:
    def edit(subject: Subject) -> Subject:
        for each in edits:
            subject = each(subject) or subject
        return subject

    return edit
