"""Following up the failures of a batch: confirming each, and comparing it with the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mlirfuzz.bisect.search import Answer
from mlirfuzz.cases.case import Case, ProgramCase, joined
from mlirfuzz.cases.outcome import Failing, Outcome
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.execute import BatchResult, SharedFailure
from mlirfuzz.check.judge import compile_outcome
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.diagnose import answer_of
from mlirfuzz.triage.sighting import CheckId


@dataclass(frozen=True)
class Checked:
    """A finished check. `case` is the one drawn, or the several that fail only together.

    `baseline_reason` says why a failure is not reported. `unconfirmed` is a failure in a shared
    module that did not repeat.
    """

    check: CheckId
    case: Case
    flags: Flags
    outcome: Outcome
    differs_from_default: bool = False
    baseline_reason: str | None = None
    unconfirmed: Failing | None = None

    @property
    def is_finding(self) -> bool:
        return self.outcome.verdict.is_bug and not self.baseline_reason


def follow_up(
    checker: Checker,
    checks: Mapping[Case, CheckId],
    flags: Flags,
    batch: BatchResult,
    by_default: Mapping[Case, Outcome],
    cache: CompileCache,
) -> list[Checked]:
    """The final outcome of each check. `by_default` has the confirmed outcomes with no flag set."""
    found: dict[Case, Checked] = {}
    for case, outcome in batch.outcomes.items():
        usual = by_default.get(case)
        as_usual = usual is not None and same_failure(usual, outcome)
        found[case] = Checked(checks[case], case, flags, outcome, bool(usual) and not as_usual)
        if outcome.verdict.is_bug and not outcome.failed_to_compile and not as_usual:
            confirmed = checker.confirm(case, flags, seen_failing=True, cache=cache)
            unconfirmed = None if confirmed.verdict.is_bug else Failing(case, flags, outcome)
            found[case] = replace(found[case], outcome=confirmed, unconfirmed=unconfirmed)
    for shared in batch.shared_failures:
        sound = [x for x in shared.batch_mates if _is_sound(found[x].outcome, shared)]
        # The failure takes the place of one check that it may have come from.
        if suspect := next((x for x in reversed(shared.suspects) if x in sound), None):
            found[suspect] = _together(checker, found[suspect], sound, shared)
    return list(found.values())


def _is_sound(outcome: Outcome, shared: SharedFailure) -> bool:
    return outcome.verdict.ran_cleanly or (bool(shared.module) and not outcome.verdict.is_bug)


def _together(
    checker: Checker, checked: Checked, cases: Sequence[Case], shared: SharedFailure
) -> Checked:
    """Check as one program the cases that failed together, although each of them passes alone.

    If the failure takes several functions, the module itself is the case.
    """
    flags = checked.flags
    failing = _fewest_joined(checker, [x for x in cases if isinstance(x, ProgramCase)], flags)
    if failing is None and shared.module:
        module = shared.module.case
        outcome = checker.confirm(module, flags)
        if not outcome.verdict.is_bug:
            seen = Failing(module, flags, compile_outcome(module, shared.module.failure))
            return replace(checked, unconfirmed=seen)
        failing = Failing(module, flags, outcome)
    if failing is None:
        return checked
    return replace(checked, case=failing.case, outcome=failing.outcome, unconfirmed=None)


def _fewest_joined(checker: Checker, cases: Sequence[ProgramCase], flags: Flags) -> Failing | None:
    """A failure that takes a shared function seldom takes more than two of its cases."""
    failures: list[Failing] = []

    def fails(kept: tuple[ProgramCase, ...]) -> bool:
        if len(kept) < 2:
            return False
        outcome = checker.confirm(case := joined(kept), flags)
        same = not failures or same_failure(failures[0].outcome, outcome)
        if outcome.verdict.is_bug and same:
            failures.append(Failing(case, flags, outcome))
        return outcome.verdict.is_bug and same

    if not fails(tuple(cases)):
        return None
    minimize(cases, fails)
    return failures[-1]


def against_baseline(baseline: Checker, checked: Checked) -> Checked:
    """A failure is reported only if the baseline gets the case right, and so is a refusal."""
    outcome = checked.outcome.as_regression()
    if not outcome.verdict.is_bug:
        return checked
    there = answer_of(baseline, Failing(checked.case, checked.flags, outcome))
    if there is Answer.PASS:
        return replace(checked, outcome=outcome)
    if checked.outcome.refused:
        return checked
    if there is Answer.UNKNOWN:
        return replace(checked, baseline_reason="the baseline cannot judge it")
    return replace(checked, baseline_reason="it fails on the baseline too")
