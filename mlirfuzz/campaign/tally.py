"""What a sweep has done so far: the sum of the entries in its store."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from mlirfuzz.campaign.diagnose import Shrunk
from mlirfuzz.campaign.store import Header, Store
from mlirfuzz.campaign.work import Piece
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.triage.evidence import Place
from mlirfuzz.triage.findings import Finding, Findings

# Failures that did not repeat are all counted, and the cases of this many are kept.
_UNCONFIRMED_KEPT = 20


@dataclass
class Tally:
    """The fields are those of a `Piece`, summed. `done` has the ranges of cases checked."""

    folder: Path
    header: Header
    grouping: Findings
    seconds: float = 0
    interrupted: bool = False
    done: list[range] = field(default_factory=list)
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    coverage: Counter[tuple[str, str, str, Verdict]] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    emulated: set[str] = field(default_factory=set)
    unconfirmed: int = 0
    unconfirmed_kept: list[Place] = field(default_factory=list)

    @classmethod
    def of(cls, store: Store) -> "Tally":
        tally = cls(store.path.parent, store.header, Findings(store.known()), store.seconds)
        for piece in store.pieces():
            tally.add(piece)
        for shrunk in store.shrunk():
            tally.add(shrunk)
        return tally

    @property
    def cases(self) -> int:
        return sum(map(len, self.done))

    @property
    def checks(self) -> int:
        return self.verdicts.total()

    @property
    def findings(self) -> list[Finding]:
        return list(self.grouping)

    @property
    def new_findings(self) -> list[Finding]:
        """Those that fail the run."""
        return [finding for finding in self.grouping if not finding.known]

    def path(self, finding: Finding) -> Path:
        return self.folder / "findings" / finding.name

    def add(self, result: Piece | Shrunk) -> None:
        if isinstance(result, Shrunk):
            self.grouping.diagnose(result.place, result.diagnosis)
            return
        self.done.append(range(result.start, result.stop))
        for target, axis, name, verdict, count in result.coverage:
            self.coverage[target, axis, name, verdict] += count
            if axis == "flag set":  # A check has exactly one.
                self.verdicts[verdict] += count
        self.reasons.update(result.reasons)
        self.emulated.update(result.emulated)
        self.unconfirmed += len(result.unconfirmed)
        places = self.unconfirmed_kept + [x.place for x in result.unconfirmed]
        self.unconfirmed_kept = sorted(places)[:_UNCONFIRMED_KEPT]
        for sighting in result.sightings:
            self.grouping.add(sighting)
