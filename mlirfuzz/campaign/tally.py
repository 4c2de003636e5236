"""What a sweep has done so far: the sum of the entries in its store."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from mlirfuzz.campaign.results import BlockResult, ShrinkResult
from mlirfuzz.campaign.settings import Shard
from mlirfuzz.campaign.store import RunInfo, Store
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.triage.findings import Finding, Findings
from mlirfuzz.triage.sighting import CheckId

# Failures that did not repeat are all counted, and the cases of this many are kept.
_UNCONFIRMED_KEPT = 20


@dataclass
class Tally:
    """The fields are those of a `BlockResult`, summed. `done` has the ranges of cases checked."""

    folder: Path
    info: RunInfo
    grouping: Findings
    seconds: float = 0
    interrupted: bool = False
    done: list[range] = field(default_factory=list)
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    coverage: Counter[tuple[str, str, str, Verdict]] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    emulated: set[str] = field(default_factory=set)
    unconfirmed: int = 0
    unconfirmed_kept: list[CheckId] = field(default_factory=list)

    @classmethod
    def of(cls, store: Store) -> "Tally":
        tally = cls(store.folder, store.info, Findings(store.known()), store.seconds)
        for block in store.blocks():
            tally.add(block)
        for shrunk in store.shrinks():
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

    @property
    def is_finished(self) -> bool:
        """Whether the run reached its limit of cases or of time."""
        settings = self.info.settings
        wanted = len(Shard.parse(settings.shard).share(settings.cases)) if settings.cases else inf
        reached = self.cases >= wanted or self.seconds >= (settings.seconds or inf)
        return reached and not self.interrupted

    @property
    def idle_targets(self) -> list[str]:
        """The targets on which nothing was both executed and judged."""
        ran = {target for target, *_, verdict in self.coverage if verdict.is_judged_run}
        return [target for target in self.info.settings.targets if target not in ran]

    def path(self, finding: Finding) -> Path:
        return self.folder / "findings" / finding.name

    def add(self, result: BlockResult | ShrinkResult) -> None:
        if isinstance(result, ShrinkResult):
            self.grouping.diagnose(result.check, result.diagnosis)
            return
        self.done.append(range(result.start, result.stop))
        for target, axis, name, verdict, count in result.coverage:
            self.coverage[target, axis, name, verdict] += count
            if axis == "flag set":  # A check has exactly one.
                self.verdicts[verdict] += count
        self.reasons.update(result.reasons)
        self.emulated.update(result.emulated)
        self.unconfirmed += len(result.unconfirmed)
        checks = self.unconfirmed_kept + [x.check for x in result.unconfirmed]
        self.unconfirmed_kept = sorted(checks)[:_UNCONFIRMED_KEPT]
        for sighting in result.sightings:
            self.grouping.add(sighting)
