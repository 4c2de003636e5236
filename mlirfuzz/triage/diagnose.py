"""Shrinking a failure, and examining the shrunk case."""

from dataclasses import dataclass, replace
from functools import cache

from mlirfuzz.bisect.search import Answer, answer
from mlirfuzz.bisect.trial import try_case
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.folder import CaseFiles
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.kept import kept_checker
from mlirfuzz.check.same_failure import Symptom, same_failure
from mlirfuzz.program.traits import Traits, traits
from mlirfuzz.reduce.shrink import Invariant, Shrunk, shrink
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.examine import Examination, examine, find_pass, guilty_pass
from mlirfuzz.triage.front_ends import (
    dialect_of,
    dialect_traits,
)
from mlirfuzz.triage.sighting import Diagnosis, digest_of

# The share of a shrink's time that finding the pass of one candidate may take.
_LOCATE_SHARE = 0.15


@dataclass(frozen=True)
class Diagnosed:
    """A shrunk case, its diagnosis, and its case folder."""

    shrunk: Shrunk
    diagnosis: Diagnosis
    files: CaseFiles


def diagnose(
    checker: Checker, failing: Failing, seconds: float, baseline: Checker | None = None
) -> Diagnosed:
    """Shrink for about `seconds`. A baseline that gets the case right gets the shrunk one right."""
    invariants = [_passes_on(baseline)] if baseline else []
    if not failing.outcome.failed_to_compile:
        invariants.append(_keeps_pass(checker, failing, _LOCATE_SHARE * seconds))
    shrunk = shrink(checker, failing, seconds, invariants)
    found, shown_on = examine(checker, shrunk), checker
    if not baseline and (plainer := _on_plainest_target(checker, found)):
        shown_on, found = plainer
        shrunk = replace(shrunk, outcome=found.failing.outcome)
    files = found.files(shown_on)
    diagnosis = Diagnosis(
        checker.target.name,
        shrunk.flags,
        replace(shrunk.outcome, log="", got=()),
        needs_of(shrunk.case, needs_front_end=found.needs_front_end),
        _form(shrunk.case),
        found.cures,
        shrunk.minimal,
        found.guilty_pass,
        digest_of(files),
        found.front_end,
    )
    return Diagnosed(shrunk, diagnosis, files)


def diagnose_alone(checker: Checker, failing: Failing, seconds: float) -> Diagnosed:
    """Outside a sweep, the installed IREE is the baseline of any other IREE."""
    installed = find_iree()
    if checker.iree.identity == installed.identity:
        return diagnose(checker, failing, seconds)
    with Checker(installed, checker.target, checker.timeout) as baseline:
        return diagnose(checker, failing, seconds, baseline)


def answer_of(baseline: Checker, failing: Failing) -> Answer:
    """What another IREE does with a failing case."""
    flaky = failing.outcome.verdict is Verdict.FLAKY
    return answer(failing.outcome, try_case(baseline, failing.case, failing.flags, patient=flaky))


def traits_of(case: Case) -> Traits:
    if not isinstance(case, ProgramCase):
        return frozenset()
    return traits(case.program) | dialect_traits(case.dialect)


def needs_of(case: Case, *, needs_front_end: bool) -> Traits:
    """The traits of a shrunk case, less its dialect if it fails in linalg too."""
    return traits_of(case) - (frozenset() if needs_front_end else dialect_traits(dialect_of(case)))


def _passes_on(baseline: Checker) -> Invariant:
    return lambda failing: answer_of(baseline, failing) is Answer.PASS


def _keeps_pass(checker: Checker, original: Failing, seconds: float) -> Invariant:
    """A candidate keeps the pass that makes the original wrong, if that pass can be found."""

    @cache
    def pass_of(failing: Failing) -> str:
        return guilty_pass(find_pass(checker, failing, seconds))

    return lambda failing: not pass_of(original) or pass_of(failing) == pass_of(original)


def _on_plainest_target(checker: Checker, found: Examination) -> tuple[Checker, Examination] | None:
    """The same failure on the CPU, where anyone can repeat it, if the same pass is to blame."""
    failing = found.failing
    identified = found.guilty_pass or (
        failing.outcome.failing_pass and Symptom.of(failing.outcome).identifies_bug
    )
    if checker.target.name == DEFAULT_TARGET or not identified:
        return None
    cpu = kept_checker(checker.iree, find_target(DEFAULT_TARGET), checker.timeout)
    outcome = try_case(cpu, failing.case, failing.flags)
    hidden = outcome.hidden_from_tools
    if not outcome.verdict.is_bug or not same_failure(failing.outcome, outcome) or hidden:
        return None
    there = examine(cpu, Failing(failing.case, failing.flags, outcome))
    return (cpu, there) if there.guilty_pass == found.guilty_pass else None


def _form(case: Case) -> str:
    if not isinstance(case, ProgramCase):
        return f"{len(case.text().splitlines())} lines of IR"
    program = case.program
    return f"{', '.join(program.op_names)} on {', '.join(map(str, program.input_types))}"
