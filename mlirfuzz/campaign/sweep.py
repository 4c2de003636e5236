"""A sweep: hand out cases and shrinks to workers, and gather what they find."""

import itertools
import math
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlirfuzz.campaign.findings import Finding, Findings
from mlirfuzz.campaign.plan import BLOCK, Plan
from mlirfuzz.campaign.pool import local_pool
from mlirfuzz.campaign.run_folder import RunFolder
from mlirfuzz.campaign.work import Checked, check_cases, shrink_check
from mlirfuzz.check.outcome import Verdict
from mlirfuzz.reduce.shrink import Failing

_STOPS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Limits:
    """When a sweep stops, and how it spends its time. `None` is no limit."""

    cases: int | None
    seconds: float | None
    jobs: int
    shrink: bool = True
    save_all: bool = False


@dataclass
class Tally:
    """What a sweep has done so far. `reasons` counts why checks were neither passes nor bugs."""

    folder: Path
    cases: int = 0
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    findings: Findings = field(default_factory=Findings)
    emulated: bool = False
    interrupted: bool = False
    seconds: float = 0


def sweep(
    plan: Plan, limits: Limits, out: Path | None, progress: Callable[[Tally], None] = lambda _: None
) -> Tally:
    """Run a sweep to its limits. After Ctrl-C it returns what it has."""
    state = _Sweep(plan, limits, RunFolder(out, plan.checker()))
    try:
        with local_pool(limits.jobs) as pool:
            while state.hand_out(pool):
                done, _ = wait(state.running, timeout=0.5, return_when=FIRST_COMPLETED)
                with _uninterrupted():
                    for future in done:
                        state.gather(future)
                state.tally.seconds = time.time() - state.started
                progress(state.tally)
    except KeyboardInterrupt:
        state.tally.interrupted = True
    return state.tally


class _Sweep:
    def __init__(self, plan: Plan, limits: Limits, folder: RunFolder) -> None:
        self.plan = plan
        self.limits = limits
        self.folder = folder
        self.tally = Tally(folder.path)
        self.started = time.time()
        self.deadline = self.started + (limits.seconds or math.inf)
        self.ranges = _ranges(limits)
        # What each worker is doing: shrinking a finding, or else checking cases.
        self.running: dict[Future[Any], Finding | None] = {}

    def hand_out(self, pool: Executor) -> bool:
        """Give each idle worker a job. Says whether any is at work."""
        while len(self.running) < self.limits.jobs:
            finding = self.next_to_shrink()
            # Shrinking leaves a worker to the search, until that is over.
            searching = None in self.running.values() or self.limits.jobs == 1
            more = time.time() < self.deadline and not (finding and searching)
            if more and (indices := next(self.ranges, None)):
                save = self.limits.save_all
                future = pool.submit(check_cases, self.plan, indices, self.deadline, save=save)
                self.running[future] = None
            elif finding:
                self.running[pool.submit(shrink_check, self.plan, finding.first)] = finding
            else:
                break
        return bool(self.running)

    def next_to_shrink(self) -> Finding | None:
        """One that is not like a finding being shrunk, which may turn out to account for it."""
        busy = [finding.outcome for finding in self.running.values() if finding]
        waiting = (x for x in self.tally.findings if self.limits.shrink and not x.shrunk)
        return next((x for x in waiting if not any(map(x.outcome.same_failure, busy))), None)

    def gather(self, future: Future[Any]) -> None:
        findings = self.tally.findings
        if finding := self.running.pop(future):
            merged = findings.record_shrunk(finding, future.result())
            if finding in findings and finding.shrunk:
                self.folder.write_finding(finding, finding.shrunk)
        else:
            merged = []
            self.count(future.result())
        for new in (x for x in findings if x.path is None):
            case = self.plan.case(new.first.case)
            self.folder.write_finding(new, Failing(case, new.first.flags, new.first.outcome))
        for gone in merged:
            self.folder.remove_finding(gone)

    def count(self, checked: Checked) -> None:
        tally = self.tally
        tally.cases += len({check.case for check in checked.checks})
        for check, saved in itertools.zip_longest(checked.checks, checked.saved):
            outcome = check.outcome
            tally.verdicts[outcome.verdict] += 1
            tally.emulated |= outcome.emulated
            if outcome.verdict.is_bug:
                tally.findings.add(check)
            elif outcome.message:
                tally.reasons[f"{outcome.verdict}: {outcome.signature or outcome.message}"] += 1
            if saved is not None:
                self.folder.save_check(check, saved)


def _ranges(limits: Limits) -> Iterator[range]:
    """The cases in pieces, each within one block, and small enough that every worker gets one."""
    total = limits.cases or sys.maxsize
    step = min(BLOCK, -(-total // limits.jobs))
    for block in range(0, total, BLOCK):
        end = min(block + BLOCK, total)
        yield from (range(start, min(start + step, end)) for start in range(block, end, step))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, so that the tally and the folder agree."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {x: signal.signal(x, lambda number, _: held.append(number)) for x in _STOPS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])
