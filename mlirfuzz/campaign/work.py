"""A worker's job of checking a range of cases.

All that a job needs is in its arguments, and all that it finds is in its result, so a worker may
be on another machine.
"""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import median

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.checkers import excuse, kept_checker
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.settings import BLOCK
from mlirfuzz.cases.case import Case, joined
from mlirfuzz.cases.folder import case_text
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.unchanged import Dispatches
from mlirfuzz.reduce.shrink import Failing
from mlirfuzz.targets.buffers import shape_text
from mlirfuzz.toolchain.catalog import FlagSet
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.evidence import Place, Sighting
from mlirfuzz.triage.traits import traits

# Enough of a log for its first errors, or for a stack.
_LOG_CHARACTERS = 20_000
_SOUND = Verdict.PASS, Verdict.COMPILED
# A case is slow if it took this many times as long as is usual in its block.
_SLOW_FACTOR = 3


@dataclass(frozen=True)
class Saved:
    """A check for `--save-all`: its `case.mlir`, and the shapes and types of its inputs."""

    place: Place
    flags: Flags
    verdict: Verdict
    message: str
    inputs: list[str]
    text: bytes


@dataclass
class Piece:
    """What came of the cases from `start` to `stop`. It is not `whole` if the time ran out.

    `coverage` counts verdicts by target, then by `op`, `dtype` or `flag set` and its name.
    `reasons` counts why checks were neither passes nor findings. The `unconfirmed` failed in a
    shared module, and passed alone.
    """

    start: int
    stop: int
    whole: bool = True
    emulated: list[str] = field(default_factory=list)
    coverage: list[tuple[str, str, str, Verdict, int]] = field(default_factory=list)
    reasons: dict[str, int] = field(default_factory=dict)
    sightings: list[Sighting] = field(default_factory=list)
    unconfirmed: list[Sighting] = field(default_factory=list)
    saved: list[Saved] = field(default_factory=list)


def check_cases(campaign: Campaign, indices: range, seconds: float) -> Piece:
    """Check cases of one block on each target under its flag sets, until the time runs out."""
    deadline = time.monotonic() + seconds
    block = _Block(campaign, indices)
    for plan in campaign.plans:
        checker = kept_checker(plan.iree, plan.target, plan.timeout)
        flag_sets = sorted(plan.sets_for(indices[0] // BLOCK), key=lambda x: bool(x.flags))
        checker.compiler.expect(checker.all_flags(plan.flags_of(x)) for x in flag_sets)
        for flag_set in flag_sets:
            # However late it is, no target goes without its first check of these cases.
            if flag_set is not flag_sets[0] and time.monotonic() > deadline:
                block.piece.whole = False
                break
            block.check(plan, checker, flag_set)
    return block.finish()


class _Block:
    def __init__(self, campaign: Campaign, indices: range) -> None:
        self.campaign = campaign
        self.cases = {index: campaign.plans[0].case(index) for index in indices}
        self.piece = Piece(indices.start, indices.stop)
        self.coverage: Counter[tuple[str, str, str, Verdict]] = Counter()
        self.reasons: Counter[str] = Counter()
        self.by_default: dict[tuple[int, str], Outcome] = {}
        self.dispatches: dict[str, Dispatches] = {}

    def check(self, plan: Plan, checker: Checker, flag_set: FlagSet) -> None:
        target, flags = plan.target.name, plan.flags_of(flag_set)
        chosen = self.cases if plan.exhaustive else self.worth_checking(target, flag_set)
        outcomes = self.as_by_default(plan, checker, flag_set, chosen) if flag_set.early else {}
        changed = [case for case in chosen.values() if case not in outcomes]
        company: dict[Case, tuple[Case, ...]] = {}
        outcomes.update(zip(changed, checker.check(changed, flags, company=company), strict=True))
        places = {case: Place(index, target, flag_set.name) for index, case in chosen.items()}
        for case, place in places.items():
            if outcomes[case].verdict.is_bug:
                outcomes[case] = self.follow_up(plan, checker, flag_set, place, outcomes[case])
        checked = {place: (case, outcomes[case]) for case, place in places.items()}
        passing = {case for case in changed if outcomes[case].verdict is Verdict.PASS}
        unexplained = {group: places[case] for case, group in company.items() if case in passing}
        for group, place in unexplained.items():
            indices = tuple(places[case].case for case in group if case in passing)
            if failing := self.in_company(plan, checker, flags, place, indices):
                checked[place] = failing.case, failing.outcome
        for place, (case, outcome) in checked.items():
            if not flag_set.flags:
                self.by_default[place.case, target] = outcome
            self.count(place, outcome)
            if self.campaign.settings.save_all:
                inputs = list(map(shape_text, case.runs[outcome.run or 0].inputs))
                text = case_text(checker, case, flags, outcome)
                described = checker.all_flags(flags), outcome.verdict, outcome.message
                self.piece.saved.append(Saved(place, *described, inputs, text))

    def as_by_default(
        self, plan: Plan, checker: Checker, flag_set: FlagSet, cases: dict[int, Case]
    ) -> dict[Case, Outcome]:
        """The outcomes of those cases that passed by default, and have the same code here."""
        usual = {case: self.by_default.get((n, plan.target.name)) for n, case in cases.items()}
        passed = {case: x for case, x in usual.items() if x and x.verdict is Verdict.PASS}
        fresh = Dispatches(checker.compiler, checker.all_flags(plan.flags))
        dispatches = self.dispatches.setdefault(plan.target.name, fresh)
        same = dispatches.unchanged(list(passed), checker.all_flags(plan.flags_of(flag_set)))
        return {case: passed[case] for case in same}

    def worth_checking(self, target: str, flag_set: FlagSet) -> dict[int, Case]:
        """A case that fails by default would most likely fail in the same way again.

        Where time alone limits the sweep, new cases are a better use of it than slow ones.
        """
        usual = {index: x for (index, where), x in self.by_default.items() if where == target}
        spent = {index for index, x in usual.items() if x.verdict not in _SOUND}
        if not self.campaign.settings.cases and (sound := usual.keys() - spent):
            limit = _SLOW_FACTOR * median(usual[index].seconds for index in sound)
            spent |= {index for index in sound if usual[index].seconds > limit}
        return {
            index: case
            for index, case in self.cases.items()
            if index not in spent and flag_set.affects(case.known_program)
        }

    def follow_up(
        self, plan: Plan, checker: Checker, flag_set: FlagSet, place: Place, outcome: Outcome
    ) -> Outcome:
        """Confirm a failure, compare with the baseline and note the sighting. Gives the outcome."""
        case, flags, sightings = (
            self.cases[place.case],
            plan.flags_of(flag_set),
            self.piece.sightings,
        )
        usual = self.by_default.get((place.case, place.target))
        suspects = flag_set.flags if usual and not usual.same_failure(outcome) else ()
        earlier = [
            number
            for number, x in enumerate(sightings)
            if x.cases == (place.case,)
            and x.flags in (flags, plan.flags)
            and x.suspects == suspects
            and x.outcome.same_failure(outcome)
        ]
        sighting = Sighting(place, flags, outcome, traits(case.known_program), suspects)
        # The same case has been confirmed on this target already, and failed in this way.
        echo = earlier and usual and usual.same_failure(outcome)
        if not outcome.failed_to_compile and not echo:
            outcome = checker.confirm(case, flags, seen_failing=True)
            if not outcome.verdict.is_bug:
                self.piece.unconfirmed.append(sighting)
                return outcome
        if reason := excuse(self.campaign, plan, Failing(case, flags, outcome)):
            self.reasons[f"{outcome.verdict}: {reason}"] += 1
        elif earlier and outcome.same_failure(sighting.outcome):
            first = sightings[earlier[0]]
            sightings[earlier[0]] = replace(first, repeats=(*first.repeats, place))
        else:
            sightings.append(replace(sighting, outcome=_brief(outcome)))
        return outcome

    def in_company(
        self, plan: Plan, checker: Checker, flags: Flags, place: Place, indices: tuple[int, ...]
    ) -> Failing | None:
        """Check as one the cases of a function that failed, although each of them passes alone."""
        case = joined([self.cases[x] for x in indices])
        failing = Failing(case, flags, outcome := checker.confirm(case, flags))
        if not outcome.verdict.is_bug or excuse(self.campaign, plan, failing):
            return None
        found = Sighting(place, flags, _brief(outcome), traits(case.known_program), company=indices)
        self.piece.sightings.append(found)
        self.piece.unconfirmed = [x for x in self.piece.unconfirmed if x.place != place]
        return failing

    def count(self, place: Place, outcome: Outcome) -> None:
        program, verdict = self.cases[place.case].known_program, outcome.verdict
        keys = [("flag set", place.flag_set), *(("op", name) for name in set(program.op_names))]
        keys += [("dtype", name) for name in {node.type.dtype.value for node in program.nodes}]
        self.coverage.update((place.target, *key, verdict) for key in keys)
        if outcome.message and not verdict.is_bug:
            self.reasons[f"{verdict}: {outcome.signature or outcome.message}"] += 1
        if outcome.emulated and place.target not in self.piece.emulated:
            self.piece.emulated.append(place.target)

    def finish(self) -> Piece:
        coverage = [(*key, count) for key, count in self.coverage.items()]
        return replace(self.piece, coverage=coverage, reasons=dict(self.reasons))


def _brief(outcome: Outcome) -> Outcome:
    return replace(outcome, log=outcome.log[:_LOG_CHARACTERS])
