"""Grouping sightings, so that one bug is one finding with a count.

The grouping is a function of the sightings and the diagnoses, whatever order they came in. So a
sweep that was resumed, or spread over a cluster, has the findings of a plain one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.check.same_failure import Evidence, Question, Symptom, matching_rule
from mlirfuzz.program.traits import FORMS, KINDS, Traits
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.front_ends import front_end_in
from mlirfuzz.triage.known import DELIBERATE, Known, Recognition, recognize
from mlirfuzz.triage.sighting import CheckId, Diagnosis, Sighting

# Of the unlike sightings that are counted under one diagnosis, the 4th, 16th and so on are shrunk
# too, in case another bug looks the same. The gaps grow, so a common bug soon costs nothing more.
_AUDITED = frozenset(4**power for power in range(1, 16))


@dataclass(frozen=True)
class Finding:
    """Sightings that are taken for one bug. `sighting` and its `diagnosis` stand for them all.

    `seen` counts them by target and flag set, and `merged_by` names the rules that joined them.
    `known` says where the bug is already on record, and `known_by` names the rule that says so.
    """

    sighting: Sighting
    diagnosis: Diagnosis | None
    seen: Counter[tuple[str, str]]
    signatures: tuple[str, ...]
    merged_by: tuple[str, ...]
    known: str | None
    known_by: str | None

    @property
    def outcome(self) -> Outcome:
        return (self.diagnosis or self.sighting).outcome

    @property
    def flags(self) -> Flags:
        return (self.diagnosis or self.sighting).flags

    @property
    def guilty_pass(self) -> str:
        return (self.diagnosis or self.sighting).guilty_pass

    @property
    def front_end(self) -> str:
        """A front end in which the failure shows, so that a user's model can meet it."""
        return self.diagnosis.front_end if self.diagnosis else front_end_in(self.sighting.traits)

    @property
    def cures(self) -> list[str]:
        return sorted(self.diagnosis.cures or ()) if self.diagnosis else []

    @property
    def count(self) -> int:
        return self.seen.total()

    @property
    def targets(self) -> list[str]:
        return sorted({target for target, _ in self.seen})

    @property
    def name(self) -> str:
        return finding_name(self.sighting, self.diagnosis)


def finding_name(sighting: Sighting, diagnosis: Diagnosis | None = None) -> str:
    """The name of the folder of the finding that this sighting stands for."""
    case, target, flag_set = sighting.check
    kinds = sorted((diagnosis.needs if diagnosis else sighting.traits) & KINDS)
    words = [f"{case:05}", (diagnosis or sighting).outcome.verdict, *kinds[:1], target, flag_set]
    name = "-".join(words if diagnosis else [*words, "unshrunk"])
    return "".join(x if x.isalnum() else "-" for x in name)


@dataclass
class _Alike:
    """Sightings that no rule tells apart. Only the first is kept, so that memory stays flat."""

    first: Sighting
    known: Recognition | None
    seen: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class _Group:
    """The sightings that are counted under one diagnosis, or that wait for one.

    `counted` includes the sightings that were audited, and so have a group of their own.
    `forms` are the forms of program among them.
    """

    members: list[_Alike]
    diagnosis: Diagnosis | None = None
    known: Recognition | None = None
    counted: int = 1
    forms: set[Traits] = field(default_factory=set)
    rules: set[str] = field(default_factory=set)

    @property
    def first(self) -> Sighting:
        return self.members[0].first

    @property
    def evidence(self) -> Evidence:
        return (self.diagnosis or self.first).evidence

    def rule_for(self, alike: _Alike) -> str | None:
        """The rule by which a sighting may be counted here without being shrunk."""
        sighting = alike.first
        if sighting.deliberate:
            return None
        # Under a known bug a new one would go unreported, so there it takes evidence of its own.
        can_be_examined = bool(sighting.digest) and not sighting.outcome.failed_to_compile
        if self.known and can_be_examined and not alike.known and not sighting.predates_evidence:
            return None
        # Shrinking may bring in a trait, as when it turns a conv into a plain reduction.
        shrunk = replace(self.evidence, traits=self.evidence.traits & self.first.traits)
        rule = matching_rule(Question.COUNT, shrunk, sighting.evidence)
        return rule.name if rule else None

    def count(self, sighting: Sighting) -> bool:
        """Count a sighting. Says whether to shrink it all the same, as an audit.

        The first wrong result of each new form is audited too.
        """
        form = sighting.traits & FORMS
        is_new = form - self.first.traits and form not in self.forms
        self.forms.add(form)
        self.counted += 1
        return self.counted in _AUDITED or bool(sighting.outcome.verdict.is_wrong_result and is_new)


@dataclass(frozen=True)
class _Sorted:
    """The groups of one symptom, and the first sighting that should be shrunk."""

    groups: list[_Group]
    wanted: Sighting | None
    is_audit: bool


@dataclass
class _Bug:
    groups: list[_Group]
    rules: set[str] = field(default_factory=set)


class Findings:
    def __init__(self, known: Known | None = None) -> None:
        self._known = known or {}
        self._alike: dict[Symptom, dict[object, _Alike]] = defaultdict(dict)
        self._diagnoses: dict[CheckId, Diagnosis] = {}
        self._sorted: dict[Symptom, _Sorted] = {}
        self._findings: list[Finding] | None = None

    def add(self, sighting: Sighting) -> None:
        known = recognize(self._known, sighting.evidence)
        if sighting.deliberate:
            known = Recognition(sighting.deliberate, DELIBERATE)
        brief = replace(sighting, outcome=replace(sighting.outcome, log="", got=()))
        key = _likeness(sighting), known and known.source
        alike = self._alike[sighting.symptom].setdefault(key, _Alike(brief, known))
        if (not brief.digest, brief.check) < (not alike.first.digest, alike.first.check):
            alike.first, alike.known = brief, known
        alike.seen.update((x.target, x.flag_set) for x in (sighting.check, *sighting.repeats))
        self._changed(sighting.symptom)

    def diagnose(self, check: CheckId, diagnosis: Diagnosis) -> None:
        self._diagnoses[check] = diagnosis
        self._changed(diagnosis.symptom)

    def needs_case(self, sighting: Sighting) -> bool:
        """Whether a finding may come to show this sighting's case, or to shrink it.

        Failures at run time are rare, and each is evidence of its own. Of compile failures that no
        rule tells apart, the first is enough.
        """
        if not sighting.outcome.failed_to_compile:
            return True
        others = (x.first for x in self._alike[sighting.symptom].values())
        earlier = (x for x in others if x.digest and x.check < sighting.check)
        return _likeness(sighting) not in map(_likeness, earlier)

    def to_shrink(self) -> list[Sighting]:
        """The next sighting of each symptom that needs a diagnosis, the most pressing first."""
        waiting = [
            (x.is_audit, symptom.verdict.rank, bool(x.wanted.suspects), x.wanted.check, x.wanted)
            for symptom in self._alike
            if (x := self._sort(symptom)).wanted
        ]
        return [row[-1] for row in sorted(waiting, key=lambda row: row[:-1])]

    def __iter__(self) -> Iterator[Finding]:
        """New before known, wrong results first, then those in a front end, then default flags."""
        if self._findings is None:
            groups = [x for symptom in self._alike for x in self._sort(symptom).groups]
            self._findings = sorted(map(_finding, _merge(groups)), key=_urgency)
        return iter(self._findings)

    def _changed(self, symptom: Symptom) -> None:
        self._sorted.pop(symptom, None)
        self._findings = None

    def _sort(self, symptom: Symptom) -> _Sorted:
        """Count each sighting under the diagnosis of an earlier one, where a rule allows it."""
        if symptom in self._sorted:
            return self._sorted[symptom]
        diagnosed: list[_Group] = []
        waiting: dict[object, _Group] = {}
        wanted: list[tuple[Sighting, bool]] = []
        for alike in sorted(self._alike[symptom].values(), key=lambda x: x.first.check):
            sighting = alike.first
            fitting = [(x, rule) for x in diagnosed if (rule := x.rule_for(alike))]
            group, rule = max(fitting, key=lambda x: _specificity(x[0]), default=(None, ""))
            audit = group is not None and group.count(sighting)
            if diagnosis := self._diagnoses.get(sighting.check):
                diagnosed.append(_Group([alike], diagnosis, self._recognize(alike, diagnosis)))
            elif group:
                group.members.append(alike)
                group.rules.add(rule)
                if audit and not symptom.identifies_bug:
                    wanted.append((sighting, True))
            else:
                kind = sighting.check.target, sighting.suspects, sighting.traits & KINDS
                key = alike.known.source if alike.known else symptom.identifies_bug or kind
                waiting.setdefault(key, _Group([], known=alike.known)).members.append(alike)
                if not (alike.known and (symptom.identifies_bug or sighting.deliberate)):
                    wanted.append((sighting, False))
        wanted = [(sighting, is_audit) for sighting, is_audit in wanted if sighting.digest]
        first = wanted[0][0] if wanted else None
        only_audits = all(is_audit for _, is_audit in wanted)
        self._sorted[symptom] = _Sorted([*diagnosed, *waiting.values()], first, only_audits)
        return self._sorted[symptom]

    def _recognize(self, alike: _Alike, diagnosis: Diagnosis) -> Recognition | None:
        """A known bug that was never shrunk is recognized only in the case as it was found."""
        found = replace(diagnosis.evidence, predates_evidence=alike.first.predates_evidence)
        as_found = alike.known and alike.known.needs == alike.first.traits
        return recognize(self._known, found) or (alike.known if as_found else None)


def _likeness(sighting: Sighting) -> object:
    traits = None if sighting.symptom.identifies_bug else sighting.traits
    return sighting.check.target, sighting.flags, sighting.suspects, traits, sighting.guilty_pass


def _specificity(group: _Group) -> tuple[int, int]:
    return len(group.evidence.flags), len(group.evidence.traits)


def _merge(groups: Sequence[_Group]) -> list[_Bug]:
    """Each group joins the first bug that it fits, and so never chains two bugs together."""
    bugs: list[_Bug] = []
    for group in sorted(groups, key=lambda x: x.first.check):
        fits = ((bug, rule) for bug in bugs for x in bug.groups if (rule := _joins(x, group)))
        if fit := next(fits, None):
            fit[0].groups.append(group)
            fit[0].rules.add(fit[1])
        else:
            bugs.append(_Bug([group]))
    return bugs


def _joins(first: _Group, other: _Group) -> str | None:
    """The rule that makes two groups one finding. A new failure never joins a known bug."""
    if bool(first.known) != bool(other.known):
        return None
    # The traits of a case that is not shrunk say nothing of what its bug needs.
    comparable = (first.diagnosis and other.diagnosis) or (
        first.first.symptom == other.first.symptom and first.first.symptom.identifies_bug
    )
    rule = matching_rule(Question.GROUP, first.evidence, other.evidence) if comparable else None
    return rule.name if rule else None


def _finding(bug: _Bug) -> Finding:
    def plainness(group: _Group) -> tuple[int, ...]:
        if group.diagnosis is None:
            return (2,)
        is_wrong = group.diagnosis.outcome.verdict.is_wrong_result
        return (
            not is_wrong,
            not group.diagnosis.minimal,
            not group.diagnosis.front_end,
            *_specificity(group),
        )

    best = min(bug.groups, key=plainness)
    seen: Counter[tuple[str, str]] = Counter()
    for alike in (alike for group in bug.groups for alike in group.members):
        seen.update(alike.seen)
    signatures = sorted({group.first.outcome.signature for group in bug.groups} - {""})
    rules = sorted(bug.rules.union(*(group.rules for group in bug.groups)))
    source, rule = best.known[:2] if best.known else (None, None)
    return Finding(best.first, best.diagnosis, seen, tuple(signatures), tuple(rules), source, rule)


def _urgency(finding: Finding) -> tuple[tuple[bool, ...], int, int, CheckId]:
    verdict = finding.outcome.verdict
    kind = (
        bool(finding.known),
        not verdict.is_wrong_result,
        not finding.front_end,
        bool(finding.flags),
    )
    return kind, verdict.rank, -finding.count, finding.sighting.check
