"""What a sweep's workers do: check a range of cases, or shrink a failure."""

import time
from dataclasses import dataclass, replace

from mlirfuzz.campaign.findings import Check, traits
from mlirfuzz.campaign.plan import BLOCK, Plan
from mlirfuzz.check.folder import case_text
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.targets.buffers import shape_text

_SHRINK_SECONDS = 45
# Enough of a log for its first errors, or for a stack.
_LOG_CHARACTERS = 20_000


@dataclass(frozen=True)
class Saved:
    """A check's `case.mlir`, and the shapes and types of the inputs that it ran on."""

    text: bytes
    inputs: list[str]


@dataclass(frozen=True)
class Checked:
    """Checks that are done, and their cases if those were asked for."""

    checks: list[Check]
    saved: list[Saved]


def check_cases(plan: Plan, indices: range, deadline: float, *, save: bool) -> Checked:
    """Check cases of one block under its flag sets, until those or the time run out."""
    cases = {index: plan.case(index) for index in indices}
    done = Checked([], [])
    with plan.checker() as checker:
        flag_sets = plan.sets_for(indices[0] // BLOCK)
        checker.compiler.expect(checker.all_flags(plan.flags_of(x)) for x in flag_sets)
        for flag_set in flag_sets:
            if done.checks and time.time() > deadline:
                break
            flags = plan.flags_of(flag_set)
            chosen = {
                index: case
                for index, case in cases.items()
                if plan.exhaustive or (case.program and flag_set.affects(case.program))
            }
            outcomes = checker.check(list(chosen.values()), flags)
            for (index, case), outcome in zip(chosen.items(), outcomes, strict=True):
                if outcome.verdict.is_bug and not outcome.failed_to_compile:
                    outcome = checker.confirm(case, flags, seen_failing=True)
                if outcome.failed_to_compile and not flag_set.flags and not plan.exhaustive:
                    del cases[index]  # It would most likely fail in the same way again.
                assert case.program is not None
                brief = replace(outcome, log=outcome.log[:_LOG_CHARACTERS])
                done.checks.append(Check(index, flag_set.name, flags, brief, traits(case.program)))
                if save:
                    inputs = list(map(shape_text, case.runs[outcome.run or 0].inputs))
                    done.saved.append(Saved(case_text(checker, case, flags, outcome), inputs))
    return done


def shrink_check(plan: Plan, check: Check) -> Failing:
    with plan.checker() as checker:
        failing = Failing(plan.case(check.case), check.flags, check.outcome)
        return shrink(checker, failing, _SHRINK_SECONDS)
