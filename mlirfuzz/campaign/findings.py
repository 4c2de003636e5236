"""Grouping failures, so that one bug is one finding with a count."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from mlirfuzz.check.outcome import Outcome, Verdict
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Structured
from mlirfuzz.program.named import NAMED_OPS, Family
from mlirfuzz.reduce.shrink import Failing
from mlirfuzz.toolchain.flags import Flags


@dataclass(frozen=True)
class Check:
    """One case under one flag set. `flags` are those beyond the target's own."""

    case: int
    flag_set: str
    flags: Flags
    outcome: Outcome
    traits: frozenset[str]


def traits(program: Program) -> frozenset[str]:
    """What a program has that a bug might need: kinds of op, features and types."""
    found = {NAMED_OPS[x].family if x in NAMED_OPS else x for x in program.op_names}
    for node in program.nodes:
        found.add(node.type.dtype)
        if not all(isinstance(dim, int) for dim in node.type.shape):
            found.add("dynamic")
        if isinstance(node, Structured) and (row := NAMED_OPS.get(node.name)):
            strides, dilations = row.steps(node.maps)
            features = {
                "quantized": row.quantized,
                "packed": "mmt4d" in row.name,
                "strided": max(strides, default=1) > 1,
                "dilated": max(dilations, default=1) > 1,
            }
            found |= {name for name, present in features.items() if present}
    return frozenset(map(str, found))


@dataclass(frozen=True)
class _Pattern:
    """The least that a check must have for a finding to account for it."""

    flags: frozenset[str]
    traits: frozenset[str]

    def covers(self, other: "_Pattern") -> bool:
        return self.flags <= other.flags and self.traits <= other.traits


@dataclass(eq=False)
class Finding:
    """Failures that are taken for one bug. `first` stands for them until it is `shrunk`."""

    first: Check
    members: dict[_Pattern, list[Check]] = field(default_factory=dict)
    shrunk: Failing | None = None
    path: Path | None = None
    aliases: list[_Pattern] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        return self.shrunk.outcome if self.shrunk else self.first.outcome

    @property
    def flags(self) -> Flags:
        return self.shrunk.flags if self.shrunk else self.first.flags

    @property
    def count(self) -> int:
        return sum(map(len, self.members.values()))

    def accounts_for(self, check: Check) -> bool:
        """A diagnostic identifies its bug. A wrong result is known only by what it needs."""
        if not self.first.outcome.same_failure(check.outcome):
            return False
        if not _anonymous(check.outcome):
            return True
        return any(pattern.covers(_pattern(check)) for pattern in self.patterns())

    def patterns(self) -> Iterator[_Pattern]:
        dtypes = self.first.traits & set(DType)
        if self.shrunk is None or self.shrunk.case.program is None:
            kinds = self.first.traits & set(Family)
            yield _Pattern(frozenset(self.flags), kinds | dtypes)
            return
        needed = traits(self.shrunk.case.program)
        yield _Pattern(frozenset(self.flags), needed)
        yield _Pattern(frozenset(self.flags), needed - set(DType) | dtypes)
        yield _pattern(self.first)
        yield from self.aliases


class Findings:
    """The findings of a sweep, which regroup as shrinking shows what each one needs."""

    def __init__(self) -> None:
        self._all: list[Finding] = []

    def __iter__(self) -> Iterator[Finding]:
        """Wrong results first, and then those that need the fewest flags."""
        return iter(
            sorted(self._all, key=lambda x: (x.outcome.verdict.rank, len(x.flags), -x.count))
        )

    def add(self, check: Check) -> None:
        known = sorted(self._all, key=lambda finding: finding.shrunk is None)
        finding = next((x for x in known if x.accounts_for(check)), None)
        if finding is None:
            self._all.append(finding := Finding(check))
        # One check of a kind is kept, and the others are only counted.
        alike = finding.members.setdefault(_pattern(check), [])
        alike.append(alike[0] if alike else check)

    def record_shrunk(self, finding: Finding, shrunk: Failing) -> list[Finding]:
        """Regroup around a shrunk finding. Returns the findings that have merged into others."""
        if finding not in self._all:
            return []
        finding.shrunk = shrunk
        merged = [x for x in self._all if not x.shrunk and finding.accounts_for(x.first)]
        if shrunk.case.program is not None:
            minimal = replace(finding.first, flags=shrunk.flags, traits=traits(shrunk.case.program))
            twins = [
                x for x in self._all if x.shrunk and x is not finding and x.accounts_for(minimal)
            ]
            if twins:
                # It shrank to a case of a known bug, so all that it accounts for is that bug too.
                twins[0].aliases += finding.patterns()
                merged.append(finding)
        self._all = [x for x in self._all if x not in merged]
        for loose in dict.fromkeys([*merged, finding]):
            members, loose.members = loose.members, {}
            for check in chain.from_iterable(members.values()):
                self.add(check)
        return merged


def _anonymous(outcome: Outcome) -> bool:
    """Whether the failure says nothing of its cause."""
    return outcome.verdict.is_wrong_result or outcome.verdict in (
        Verdict.RUNTIME_CRASH,
        Verdict.TIMEOUT,
    )


def _pattern(check: Check) -> _Pattern:
    return _Pattern(frozenset(check.flags), check.traits)
