"""Grouping sightings, so that one bug is one finding with a count.

The grouping is a function of the sightings and the diagnoses, whatever order they came in. So a
sweep that was resumed, or spread over a cluster, has the findings of a plain one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.evidence import (
    Diagnosis,
    Place,
    Sighting,
    Symptom,
    explains,
    recognizes,
    same_bug,
)
from mlirfuzz.triage.traits import FORMS, KINDS, SIZES, Traits

# Of the unlike sightings that one diagnosis explains, those with these numbers are shrunk too, in
# case another bug looks the same. The gaps grow, so that a common bug soon costs nothing more.
# So is the first wrong result of each new form.
_AUDITED = frozenset(4**power for power in range(1, 16))


@dataclass(frozen=True)
class Finding:
    """Sightings that are taken for one bug. `sighting` and its `diagnosis` stand for them all.

    `seen` counts them by target and flag set. `known` says where the bug is already on record.
    """

    sighting: Sighting
    diagnosis: Diagnosis | None
    seen: Counter[tuple[str, str]]
    signatures: tuple[str, ...]
    known: str | None

    @property
    def outcome(self) -> Outcome:
        return (self.diagnosis or self.sighting).outcome

    @property
    def flags(self) -> Flags:
        return (self.diagnosis or self.sighting).flags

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
        """That of its folder."""
        case, target, flag_set = self.sighting.place
        kinds = sorted((self.diagnosis.needs if self.diagnosis else self.sighting.traits) & KINDS)
        words = [f"{case:05}", self.outcome.verdict, *kinds[:1], target, flag_set]
        name = "-".join(words + ["unshrunk"] * (self.diagnosis is None))
        return "".join(x if x.isalnum() else "-" for x in name)


@dataclass
class _Alike:
    """Sightings that no rule tells apart. Only the first is kept, so that memory stays flat."""

    first: Sighting
    seen: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class _Group:
    """The sightings behind one diagnosis, or those that wait for one.

    `explained` also counts those that were audited, and so have a group of their own.
    `forms` are those that it has explained.
    """

    members: list[_Alike]
    diagnosis: Diagnosis | None = None
    known: str | None = None
    explained: int = 1
    forms: set[Traits] = field(default_factory=set)

    @property
    def first(self) -> Sighting:
        return self.members[0].first

    def explains(self, sighting: Sighting) -> bool:
        assert self.diagnosis is not None
        # Shrinking may bring in a trait, as when it turns a conv into a plain reduction.
        return explains(self.diagnosis, sighting, self.diagnosis.needs & self.first.traits)

    def take(self, sighting: Sighting) -> bool:
        """Count a sighting that it explains. Says whether to shrink that one all the same."""
        form = sighting.traits & FORMS
        is_new = form - self.first.traits and form not in self.forms
        self.forms.add(form)
        self.explained += 1
        wrong = sighting.outcome.verdict.is_wrong_result
        return self.explained in _AUDITED or bool(wrong and is_new)


@dataclass(frozen=True)
class _Sorted:
    """The groups of one symptom, and the first sighting that should be shrunk."""

    groups: list[_Group]
    wanted: Sighting | None
    is_audit: bool


class Findings:
    """`known` has the diagnoses of known bugs, under the name of the place that records each."""

    def __init__(self, known: Mapping[str, Sequence[Diagnosis]] | None = None) -> None:
        self._known = [(name, x) for name, each in (known or {}).items() for x in each]
        self._alike: dict[Symptom, dict[object, _Alike]] = defaultdict(dict)
        self._diagnoses: dict[Place, Diagnosis] = {}
        self._sorted: dict[Symptom, _Sorted] = {}
        self._findings: list[Finding] | None = None

    def add(self, sighting: Sighting) -> None:
        symptom = sighting.symptom
        traits = None if symptom.tells_its_bug else sighting.traits
        brief = replace(sighting, outcome=replace(sighting.outcome, log="", got=()))
        key = sighting.place.target, sighting.flags, sighting.suspects, traits
        alike = self._alike[symptom].setdefault(key, _Alike(brief))
        alike.first = min(alike.first, brief, key=lambda x: x.place)
        alike.seen.update((x.target, x.flag_set) for x in (sighting.place, *sighting.repeats))
        self._sorted.pop(symptom, None)
        self._findings = None

    def diagnose(self, place: Place, diagnosis: Diagnosis) -> None:
        self._diagnoses[place] = diagnosis
        self._sorted.pop(diagnosis.symptom, None)
        self._findings = None

    def to_shrink(self) -> list[Sighting]:
        """The next sighting of each symptom that needs a diagnosis, the most pressing first."""
        waiting = [
            (x.is_audit, symptom.verdict.rank, bool(x.wanted.suspects), x.wanted.place, x.wanted)
            for symptom in self._alike
            if (x := self._sort(symptom)).wanted
        ]
        return [row[-1] for row in sorted(waiting, key=lambda row: row[:-1])]

    def __iter__(self) -> Iterator[Finding]:
        """New before known, wrong results first, and the default flags before any others."""
        if self._findings is None:
            groups = [x for symptom in self._alike for x in self._sort(symptom).groups]
            self._findings = sorted(map(_finding, _merge(groups)), key=_urgency)
        return iter(self._findings)

    def _sort(self, symptom: Symptom) -> _Sorted:
        """Give each sighting to a diagnosis of one that came before it, if any explains it."""
        if symptom in self._sorted:
            return self._sorted[symptom]
        diagnosed: list[_Group] = []
        waiting: dict[object, _Group] = {}
        wanted: list[tuple[Sighting, bool]] = []
        for alike in sorted(self._alike[symptom].values(), key=lambda x: x.first.place):
            sighting = alike.first
            group = max(
                (x for x in diagnosed if x.explains(sighting)), key=_specificity, default=None
            )
            audit = group is not None and group.take(sighting)
            if diagnosis := self._diagnoses.get(sighting.place):
                diagnosed.append(_Group([alike], diagnosis, self._record_of(sighting, diagnosis)))
            elif group:
                group.members.append(alike)
                if audit and not symptom.tells_its_bug:
                    wanted.append((sighting, True))
            else:
                known = self._record_of(sighting, None)
                likeness = sighting.place.target, sighting.suspects, sighting.traits & KINDS
                key = known or symptom.tells_its_bug or likeness
                waiting.setdefault(key, _Group([], known=known)).members.append(alike)
                if not (known and symptom.tells_its_bug):
                    wanted.append((sighting, False))
        first = wanted[0][0] if wanted else None
        only_audits = all(is_audit for _, is_audit in wanted)
        self._sorted[symptom] = _Sorted([*diagnosed, *waiting.values()], first, only_audits)
        return self._sorted[symptom]

    def _record_of(self, sighting: Sighting, found: Diagnosis | None) -> str | None:
        for name, known in self._known:
            if found and recognizes(known, found):
                return name
            if known.symptom == sighting.symptom and (
                known.symptom.tells_its_bug
                or (
                    explains(known, sighting, known.needs - SIZES)
                    and (found is None or known.needs == sighting.traits)
                )
            ):
                return name
        return None


def _specificity(group: _Group) -> tuple[int, int]:
    assert group.diagnosis is not None
    return len(group.diagnosis.flags), len(group.diagnosis.needs)


def _merge(groups: Sequence[_Group]) -> list[list[_Group]]:
    """Each group joins the first bug that it fits, and so never chains two bugs together."""

    def fits(one: _Group, other: _Group) -> bool:
        if one.diagnosis and other.diagnosis:
            return same_bug(one.diagnosis, other.diagnosis)
        return one.first.symptom == other.first.symptom and one.first.symptom.tells_its_bug

    bugs: list[list[_Group]] = []
    for group in sorted(groups, key=lambda x: x.first.place):
        bug = next((bug for bug in bugs if any(fits(group, x) for x in bug)), None)
        if bug is None:
            bugs.append(bug := [])
        bug.append(group)
    return bugs


def _finding(bug: Sequence[_Group]) -> Finding:
    def plainness(group: _Group) -> tuple[int, ...]:
        found = group.diagnosis
        return (not found.minimal, *_specificity(group)) if found else (2,)

    best = min(bug, key=plainness)
    seen: Counter[tuple[str, str]] = Counter()
    for alike in (alike for group in bug for alike in group.members):
        seen.update(alike.seen)
    signatures = sorted({group.first.outcome.signature for group in bug} - {""})
    known = next((group.known for group in bug if group.known), None)
    return Finding(best.first, best.diagnosis, seen, tuple(signatures), known)


def _urgency(finding: Finding) -> tuple[bool, bool, bool, int, int, Place]:
    verdict = finding.outcome.verdict
    kind = bool(finding.known), not verdict.is_wrong_result, bool(finding.flags), verdict.rank
    return *kind, -finding.count, finding.sighting.place
