"""A worker's job of checking a range of cases, on each target and under its flag sets."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.follow_up import Checked, against_baseline, follow_up
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.results import BlockResult, SavedCheck
from mlirfuzz.campaign.settings import BLOCK
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.folder import CaseFiles, case_files, case_text
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.execute import BatchResult
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.check.unchanged import Dispatches
from mlirfuzz.targets.buffers import shape_text
from mlirfuzz.toolchain.catalog import FlagSet
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.diagnose import traits_of
from mlirfuzz.triage.known import with_evidence
from mlirfuzz.triage.sighting import CheckId, Sighting, digest_of

# Enough of a log for its first errors, or for a stack.
_LOG_CHARACTERS = 20_000
# A case is slow if it took this many times as long as is usual in its block.
_SLOW_FACTOR = 3


def check_block(campaign: Campaign, indices: range, seconds: float) -> BlockResult:
    """Check cases of one block until the time runs out."""
    deadline = time.monotonic() + seconds
    cases = {index: campaign.plans[0].case(index) for index in indices}
    summary = _Summary(campaign, cases)
    whole = True
    for plan in campaign.plans:
        flag_sets = sorted(plan.sets_for(indices[0] // BLOCK), key=lambda x: bool(x.flags))
        rounds = _check_flag_sets(campaign, plan, cases, flag_sets)
        # However late it is, no target goes without its first check of these cases.
        for done, checks in enumerate(rounds, 1):
            summary.add(plan, flag_sets[done - 1], checks)
            if done < len(flag_sets) and time.monotonic() > deadline:
                whole = False
                break
    return summary.result(indices, whole=whole)


def _check_flag_sets(
    campaign: Campaign, plan: Plan, cases: Mapping[int, ProgramCase], flag_sets: Sequence[FlagSet]
) -> Iterator[list[Checked]]:
    """The confirmed checks of each flag set in turn. The default's decide what the others need."""
    checker, baseline = plan.checker(), campaign.baseline_checker(plan)
    cache = CompileCache(checker.all_flags(plan.flags_of(x)) for x in flag_sets)
    dispatches = Dispatches(checker.compiler, checker.all_flags(plan.flags))
    by_default: dict[Case, Outcome] = {}
    for flag_set in flag_sets:
        flags = plan.flags_of(flag_set)
        skipped = set() if plan.exhaustive else _not_worth_checking(campaign, by_default)
        chosen: dict[Case, CheckId] = {
            case: CheckId(index, plan.target.name, flag_set.name)
            for index, case in cases.items()
            if plan.exhaustive or (case not in skipped and flag_set.affects(case.program))
        }
        # A case that passed by default, and whose code is the same here, is not built again.
        passed = [x for x in chosen if x in by_default and by_default[x].verdict is Verdict.PASS]
        same = dispatches.unchanged(passed, checker.all_flags(flags)) if flag_set.early else set()
        batch = checker.check([x for x in chosen if x not in same], flags, cache=cache)
        outcomes = {x: by_default[x] if x in same else batch.outcomes[x] for x in chosen}
        whole_batch = BatchResult(outcomes, batch.shared_failures)
        checks = follow_up(checker, chosen, flags, whole_batch, by_default, cache)
        checks = [against_baseline(baseline, x) for x in checks] if baseline else checks
        if not flag_set.flags:
            by_default = {cases[x.check.case]: x.outcome for x in checks}
        yield checks


def _not_worth_checking(campaign: Campaign, by_default: Mapping[Case, Outcome]) -> set[Case]:
    """A case that fails by default would most likely fail in the same way again.

    Where time alone limits the sweep, new cases are a better use of it than slow ones.
    """
    sound = {x: y for x, y in by_default.items() if y.verdict in (Verdict.PASS, Verdict.COMPILED)}
    if sound and not campaign.settings.cases:
        limit = _SLOW_FACTOR * median(outcome.seconds for outcome in sound.values())
        sound = {case: outcome for case, outcome in sound.items() if outcome.seconds <= limit}
    return by_default.keys() - sound.keys()


class _Summary:
    """Turns confirmed checks into the counts and the sightings that a worker hands in."""

    def __init__(self, campaign: Campaign, cases: Mapping[int, ProgramCase]) -> None:
        self.campaign = campaign
        self.cases = cases
        self.coverage: Counter[tuple[str, str, str, Verdict]] = Counter()
        self.reasons: Counter[str] = Counter()
        self.emulated: list[str] = []
        self.sightings: list[Sighting] = []
        self.unconfirmed: list[Sighting] = []
        self.saved: list[SavedCheck] = []
        self.files: dict[CheckId, CaseFiles] = {}

    def add(self, plan: Plan, flag_set: FlagSet, checks: Sequence[Checked]) -> None:
        checker = plan.checker()
        for checked in checks:
            self._count(checked)
            suspects = flag_set.flags if checked.differs_from_default else ()
            if checked.unconfirmed:
                self.unconfirmed.append(
                    self._sighting(checker, checked.check, checked.unconfirmed, suspects)
                )
            elif checked.is_finding and not self._add_as_repeat(plan, checked, suspects):
                failing = Failing(checked.case, checked.flags, checked.outcome)
                sighting = self._sighting(checker, checked.check, failing, suspects)
                self.sightings.append(
                    with_evidence(checker, self.campaign.known, sighting, failing)
                )
            if self.campaign.settings.save_all:
                self.saved.append(_saved(checker, checked))

    def result(self, indices: range, *, whole: bool) -> BlockResult:
        coverage = [(*key, count) for key, count in self.coverage.items()]
        counts = self.emulated, coverage, dict(self.reasons)
        failures = self.sightings, self.unconfirmed
        return BlockResult(
            indices.start, indices.stop, whole, *counts, *failures, self.saved, self.files
        )

    def _count(self, checked: Checked) -> None:
        check, outcome = checked.check, checked.outcome
        program, verdict = self.cases[check.case].program, outcome.verdict
        keys = [("flag set", check.flag_set), *(("op", name) for name in set(program.op_names))]
        keys += [
            ("dtype", name) for name in {node.type.dtype.value for node in program.all_nodes()}
        ]
        self.coverage.update((check.target, *key, verdict) for key in keys)
        if checked.baseline_reason:
            self.reasons[f"{verdict}: {checked.baseline_reason}"] += 1
        elif outcome.message and not verdict.is_bug:
            self.reasons[f"{verdict}: {outcome.signature or outcome.message}"] += 1
        if outcome.emulated and check.target not in self.emulated:
            self.emulated.append(check.target)

    def _add_as_repeat(self, plan: Plan, checked: Checked, suspects: Flags) -> bool:
        """Count the check under an earlier sighting of the same case and failure, if any."""
        if checked.case is not self.cases[checked.check.case]:
            return False
        for number, earlier in enumerate(self.sightings):
            # What excuses a failure on one target must not excuse it on another.
            may_be_excused = self.campaign.known or earlier.deliberate
            if (
                earlier.check.case == checked.check.case
                and (earlier.check.target == checked.check.target or not may_be_excused)
                and earlier.flags in (checked.flags, plan.flags)
                and earlier.suspects == suspects
                and same_failure(earlier.outcome, checked.outcome)
            ):
                repeats = (*earlier.repeats, checked.check)
                self.sightings[number] = replace(earlier, repeats=repeats)
                return True
        return False

    def _sighting(
        self, checker: Checker, check: CheckId, failing: Failing, suspects: Flags
    ) -> Sighting:
        outcome = replace(failing.outcome, log=failing.outcome.log[:_LOG_CHARACTERS])
        files = case_files(checker, failing.case, failing.flags, outcome)
        self.files[check] = files
        return Sighting(
            check,
            failing.flags,
            replace(outcome, log="", got=()),
            traits_of(failing.case),
            suspects,
            digest=digest_of(files),
        )


def _saved(checker: Checker, checked: Checked) -> SavedCheck:
    case, flags, outcome = checked.case, checked.flags, checked.outcome
    inputs = [
        shape_text(x) for each in case.only(outcome.input_set).input_sets for x in each.inputs
    ]
    text = case_text(checker, case, flags, outcome)
    all_flags = checker.all_flags(flags)
    return SavedCheck(checked.check, all_flags, outcome.verdict, outcome.message, inputs, text)
