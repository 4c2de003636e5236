"""The search for a smaller program: it applies the shrink passes until none of them helps."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from random import Random

from mlirfuzz.cases.case import Case, GeneratedCase, InputSet
from mlirfuzz.cases.configs import config_guard
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.write import can_write
from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.generate.realistic import input_sets
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.model import Program, Structured
from mlirfuzz.program.scalar import Gather
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.passes import PASSES, Pass
from mlirfuzz.reduce.sizes import keep_later_parts
from mlirfuzz.reduce.subject import Edit, Subject
from mlirfuzz.reduce.values import simplify_values
from mlirfuzz.toolchain.flags import Flags

# Candidates in one compile. The number doubles for as long as none of them fails.
_FIRST_BATCH, _LARGEST_BATCH = 6, 24
# A compile failure is looked for no further than the first of these phases that shows it.
_PHASES = ("flow", "executable-targets")


class ProgramSearch:
    """Holds the best subject so far, and decides which candidates take its place."""

    def __init__(
        self,
        checker: Checker,
        original: Outcome,
        flags: Flags,
        deadline: float,
        cache: CompileCache,
        dialect: Dialect,
    ) -> None:
        self.checker = checker
        self.original = original
        self.flags = flags
        self.deadline = deadline
        self.cache = cache
        self.dialect = dialect
        self.stop: Flags = ()
        self.accept: Callable[[Subject], bool] = lambda _: True
        self.config_fits: Callable[[Program], bool] | None = None
        self.history: list[Subject] = []
        self.tried: set[object] = set()

    @property
    def best(self) -> Subject:
        return self.history[-1]

    def run(
        self, start: Subject, accept: Callable[[Subject], bool] = lambda _: True
    ) -> list[Subject]:
        """Every subject that was the best in its turn, of those that fail and that `accept` takes.

        There are none if `start` itself does not fail.
        """
        # Only the first start is sure to say how its config was drawn.
        config_fits = self.config_fits or config_guard(self.checker, self.flags, start.program)
        self.config_fits = config_fits
        self.accept = lambda subject: config_fits(subject.program) and accept(subject)
        self.history, self.tried = [], set()
        compiles = not self.original.failed_to_compile
        phases = () if compiles or self.original.verdict is Verdict.TIMEOUT else _PHASES
        for self.stop in [*((f"--compile-to={phase}",) for phase in phases), ()]:
            if found := self.failing([start], fresh=False):
                self.history.append(found[0])
                break
        else:
            return []
        # Where failing candidates do not compile, they gain nothing from sharing a module.
        narrowest = _FIRST_BATCH if compiles else 1
        passes = [*PASSES, keep_later_parts] if self.original.verdict.is_wrong_result else PASSES
        while sum(self.apply(shrink_pass, narrowest) for shrink_pass in passes):
            pass
        if compiles and not self.keeps_values():
            while self.apply(simplify_values, 1, widest=1):
                pass
        return list(self.history)

    def keeps_values(self) -> bool:
        """A flaky case keeps its values.

        With zeros only stale memory would make it wrong, and the process of a `repro.sh` has none.
        """
        if self.original.verdict is Verdict.FLAKY:
            return True
        outcome = self.checker.confirm(self.case_of(self.best), self.flags, cache=self.cache)
        return outcome.verdict is Verdict.FLAKY

    def case_of(self, subject: Subject) -> Case:
        program = subject.program
        if not self.original.failed_to_compile:
            return GeneratedCase(
                program, dialect=self.dialect, input_sets=(InputSet.of(program, subject.inputs),)
            )
        with suppress(NoReference):  # Values that will test the fix.
            inputs, expected = input_sets(program, subject.extents)[0]
            return GeneratedCase(
                program, dialect=self.dialect, input_sets=(InputSet.of(program, inputs, expected),)
            )
        return GeneratedCase(program, dialect=self.dialect)

    def apply(self, shrink_pass: Pass, narrowest: int, widest: int = _LARGEST_BATCH) -> bool:
        """Try a pass's edits, several at a time. Says whether any helped."""
        before, width = self.best, narrowest
        edits = shrink_pass(self.best)
        while time.monotonic() < self.deadline and (
            batch := dict(islice(self.candidates(edits), width))
        ):
            found = sorted(self.failing(list(batch), fresh=widest > 1), key=lambda x: x.sort_key)
            if (winner := next(filter(self.accept, found), None)) is None:
                width = min(2 * width, widest)
                continue
            previous, width = self.best, narrowest
            self.history.append(winner)
            if _wiring(winner) != _wiring(previous):
                edits = shrink_pass(winner)
                continue
            # Edits that work one by one often work all together.
            programs = {subject.program for subject in found[found.index(winner) + 1 :]}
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
                if not can_write(subject.program, self.dialect):
                    continue
                natural = subject.odd_windows <= self.best.odd_windows
                valid = natural and is_valid(subject.program, subject.extents)
                if valid and (self.reads_in_bounds(subject) or not self.reads_in_bounds(self.best)):
                    yield subject, edit

    def reads_in_bounds(self, subject: Subject) -> bool:
        """A case that does not compile is not run, so nothing else would notice a stray gather."""
        steps = subject.program.scalar_steps() if self.original.failed_to_compile else ()
        gathers = any(isinstance(step, Gather) and step.args for step in steps)
        return not gathers or bool(self.case_of(subject).input_sets)

    def failing(self, subjects: Sequence[Subject], *, fresh: bool) -> list[Subject]:
        """The subjects that fail as the original does, each with the inputs on which it does.

        With `fresh`, new inputs are tried as well, since cropped ones may no longer show the fault.
        """
        cases: dict[Case, Subject] = {}
        for subject in subjects:
            program, inputs = subject.program, []
            with suppress(NoReference):
                if not self.original.failed_to_compile:
                    inputs.append(InputSet.of(program, subject.inputs))
                if inputs and fresh:
                    inputs += _fresh_inputs(subject)
                cases[GeneratedCase(program, dialect=self.dialect, input_sets=tuple(inputs))] = (
                    subject
                )
        found = []
        for case, outcome in self.outcomes(list(cases)).items():
            if same_failure(self.original, outcome):
                subject, failed = cases[case], case.only(outcome.input_set).input_sets
                found.append(Subject.of(subject.program, failed[0].inputs) if failed else subject)
        return found

    def outcomes(self, cases: list[Case]) -> dict[Case, Outcome]:
        checker, flags, cache = self.checker, self.flags + self.stop, self.cache
        if (flaky := self.original.verdict is Verdict.FLAKY) or self.original.later_call:
            return {x: checker.confirm(x, flags, seen_failing=flaky, cache=cache) for x in cases}
        # In one function, candidates this much alike would share ops.
        return checker.check(cases, flags, per_function=1, cache=cache).outcomes


def _fresh_inputs(subject: Subject) -> Iterator[InputSet]:
    """New values for the inputs, but not for an accumulator that was a fill of zeros.

    Adding to other values is work that the original never asked for, with bugs of its own.
    """
    program, rng = subject.program, Random(0)
    reductions = [x for x in program.nodes if isinstance(x, Structured) and any(x.reductions)]
    accumulators = {index for x in reductions for index in x.operands[x.input_count : len(x.maps)]}
    zeros = {i: x for i, x in subject.values.items() if i in accumulators and not x.any()}
    for style in Style.DENSE, Style.WIDE:
        drawn, expected = draw_inputs(rng, program, subject.extents, style)
        inputs = [zeros.get(index, x) for index, x in zip(program.inputs, drawn, strict=True)]
        yield InputSet.of(program, inputs, None if zeros else expected)


def _wiring(subject: Subject) -> list[tuple[type, tuple[int, ...]]]:
    """While this stays the same, edits made for one subject make sense on the next."""
    return [(type(node), node.operands) for node in subject.program.nodes]


def _all_of(edits: Sequence[Edit]) -> Edit:
    def edit(subject: Subject) -> Subject:
        for each in edits:
            subject = each(subject) or subject
        return subject

    return edit
