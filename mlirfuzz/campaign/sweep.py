"""A sweep: hand out cases and shrinks to workers, and record what they find."""

import math
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from mlirfuzz.campaign.block import check_block
from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.run_folder import Run
from mlirfuzz.campaign.settings import BLOCK, Shard
from mlirfuzz.campaign.shrink_job import shrink_sighting
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.campaign.workers import Workers
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.triage.sighting import Sighting

_STOPS = (signal.SIGINT, signal.SIGTERM)
# The first block is handed out in parts of this many cases, so that findings soon start to come.
_FIRST_CASES = 16
_SHRINK_SECONDS = 45.0
# A shrink with less time than this would leave its case much as it was.
_LEAST_SHRINK_SECONDS = 8.0
# After its time, a sweep may take this share more, within these bounds, to finish what it has.
_GRACE_SHARE, _LEAST_GRACE, _MOST_GRACE = 0.2, 25.0, 90.0


def sweep(run: Run, workers: Workers, progress: Callable[[Tally], None] = lambda _: None) -> Tally:
    """Take a run to its limits. After Ctrl-C it returns what it has."""
    state = _Sweep(run, workers)
    try:
        while state.hand_out():
            done, _ = wait(state.running, timeout=0.5, return_when=FIRST_COMPLETED)
            with _uninterrupted():
                state.gather(done)
            progress(run.tally)
    except KeyboardInterrupt:
        run.tally.interrupted = True
    return run.tally


class _Sweep:
    def __init__(self, run: Run, workers: Workers) -> None:
        self.run = run
        self.workers = workers
        self.clock = time.monotonic()
        limit = run.campaign.settings.seconds or math.inf
        self.deadline = self.clock + max(limit - run.tally.seconds, 0)
        self.end = self.deadline + min(max(_GRACE_SHARE * limit, _LEAST_GRACE), _MOST_GRACE)
        self.ranges = _ranges(run.campaign, run.tally.done, workers.count)
        self.next_range = next(self.ranges, None) if limit > run.tally.seconds else None
        # What each worker is doing: checking a range of cases, or shrinking a sighting.
        self.running: dict[Future[Any], range | Sighting] = {}
        # The workers' seconds spent on checking, less those spent on shrinking.
        self.credit = 0.0

    def hand_out(self) -> bool:
        """Give each idle worker a job. Says whether the sweep goes on."""
        now = time.monotonic()
        if now > self.end and self.run.tally.done:
            return False
        if now > self.deadline and (self.running or self.run.tally.done):
            self.next_range = None
        while len(self.running) < self.workers.count:
            # What follows the shrinker, confirming and looking for cures, needs time as well.
            seconds = min(_SHRINK_SECONDS, (self.end - now) / 2)
            sighting = self.next_to_shrink() if seconds >= _LEAST_SHRINK_SECONDS else None
            if sighting and (self.next_range is None or self.may_shrink()):
                job = sighting, self.run.store.case(sighting.check), seconds
                self.running[self.workers.submit(shrink_sighting, *job)] = sighting
            elif indices := self.next_range:
                future = self.workers.submit(check_block, indices, self.deadline - now)
                self.running[future], self.next_range = indices, next(self.ranges, None)
            else:
                break
        return bool(self.running)

    def may_shrink(self) -> bool:
        """While there are cases to check, those get half of the workers and half of the time."""
        shrinking = sum(isinstance(job, Sighting) for job in self.running.values())
        return self.credit >= 0 and shrinking < max(self.workers.count // 2, 1)

    def next_to_shrink(self) -> Sighting | None:
        """One that nothing under way could explain, so that timing decides no finding."""
        if not self.run.campaign.settings.shrink:
            return None
        jobs = [*self.running.values(), self.next_range]
        unchecked = min((x.start for x in jobs if isinstance(x, range)), default=math.inf)
        busy = {x.symptom for x in jobs if isinstance(x, Sighting)}
        waiting = self.run.tally.grouping.to_shrink()
        ready = (x for x in waiting if x.check.case < unchecked and x.symptom not in busy)
        return next(filter(self.can_shrink, ready), None)

    def can_shrink(self, sighting: Sighting) -> bool:
        """Each smaller case that still hangs the compiler costs a whole timeout."""
        hangs = sighting.outcome.verdict is Verdict.TIMEOUT and sighting.outcome.failed_to_compile
        return not hangs or self.run.campaign.settings.timeout < _SHRINK_SECONDS / 2

    def gather(self, done: Iterable[Future[Any]]) -> None:
        elapsed = time.monotonic() - self.clock
        self.clock += elapsed
        self.run.tally.seconds += elapsed
        self.credit += sum(
            elapsed if isinstance(x, range) else -elapsed for x in self.running.values()
        )
        # A job that raised ends the sweep, so those that did not are recorded first.
        for future in sorted(done, key=lambda x: x.cancelled() or x.exception() is not None):
            del self.running[future]
            self.run.add(future.result())


def _ranges(campaign: Campaign, done: Sequence[range], jobs: int) -> Iterator[range]:
    """The cases left, in ranges within one block, and small enough that every worker gets one."""
    settings = campaign.settings
    shard = Shard.parse(settings.shard)
    each = -(-len(shard.share(settings.cases)) // jobs) if settings.cases else BLOCK
    step = min(each, BLOCK, campaign.plans[0].cases_at_once)
    done_in: dict[int, list[range]] = defaultdict(list)
    for indices in done:
        done_in[indices.start // BLOCK].append(indices)
    first = next(shard.blocks(settings.cases)).start
    for block in shard.blocks(settings.cases):
        checked = set().union(*done_in.pop(block.start // BLOCK, []))
        for is_done, group in groupby(block, checked.__contains__):
            left = [] if is_done else list(group)
            size = min(step, _FIRST_CASES) if block.start == first and each >= BLOCK else step
            yield from (range(x, min(x + size, left[-1] + 1)) for x in left[::size])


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
