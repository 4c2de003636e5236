"""Finding the stage from which on the program is wrong, while interpreting few stages.

Some stages are wrong for a few passes on purpose, as when threads are introduced before their
barriers. So the search starts from the last stage, and wants all later stages to be wrong too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlirfuzz.bisect.passes.judge import Judgement, StageJudge, Status
from mlirfuzz.bisect.passes.stages import Stage
from mlirfuzz.bisect.search import Answer, narrow
from mlirfuzz.program.dtypes import Array


@dataclass(frozen=True)
class Boundary:
    """`good` is `None` if no earlier stage was found right. `skipped` lie between the two."""

    good: Stage | None
    bad: Stage
    skipped: Sequence[Stage]


def find_boundary(judge: StageJudge, wrong_on_device: Array | None) -> Boundary | None:
    """`wrong_on_device` marks the elements that really came out wrong, if any did.

    A stage whose values are right but undefined is blamed only if no stage is plainly wrong, and
    only if it leaves undefined what the device got wrong.
    """
    undefined = []
    for track in judge.stages.tracks:
        last = last_judged(judge, track)
        if last is None:
            continue
        final = judge(track[last])
        if final.status is Status.WRONG:
            return _search_track(judge, track, last, final.elements)
        if final.status is Status.UNDEFINED and _overlaps(final, wrong_on_device):
            undefined.append((track, last))
    return _search_track(judge, *undefined[0], wrong_on_device) if undefined else None


def last_judged(judge: Callable[[Stage], Judgement], track: Sequence[Stage]) -> int | None:
    """Late stages are the slowest to interpret, so after one runs out of time we step back far."""
    position, stride = len(track) - 1, 1
    while position >= 0:
        judgement = judge(track[position])
        if judgement.status is not Status.UNJUDGED:
            return position
        stride = 4 * stride if judgement.over_budget else 1
        position = max(position - stride, 0) if position else -1
    return None


def _overlaps(judgement: Judgement, elements: Array | None) -> bool:
    if judgement.elements is None or elements is None:
        return False
    return bool((judgement.elements & elements).any())


def _search_track(
    judge: StageJudge, track: Sequence[Stage], last: int, elements: Array | None
) -> Boundary:
    """If no stage of an executable is right, the last right one is among the program's."""
    found = _search(judge, track, last, elements)
    program = judge.stages.tracks[0]
    if found.good is not None or track is program:
        return found
    whole = [*program[:-1], *track]
    return _search(judge, whole, whole.index(found.bad), elements)


def _search(
    judge: Callable[[Stage], Judgement], track: Sequence[Stage], last: int, elements: Array | None
) -> Boundary:
    def ask(position: int) -> Answer:
        judgement = judge(track[position])
        if judgement.status is Status.UNJUDGED:
            return Answer.UNKNOWN
        is_bad = judgement.status is Status.WRONG or _overlaps(judgement, elements)
        return Answer.SAME if is_bad else Answer.PASS

    good = -1
    while True:
        good, bad = narrow(good, last, ask, patience=len(track))
        recovered = [x for x in _checkpoints(bad, last) if ask(x) is Answer.PASS]
        if not recovered:
            return Boundary(track[good] if good >= 0 else None, track[bad], track[good + 1 : bad])
        good = recovered[-1]


def _checkpoints(start: int, stop: int) -> list[int]:
    """Positions between the two, closest together near the start."""
    distances = [1, 2]
    while start + distances[-1] < stop:
        distances.append(distances[-1] + distances[-2])
    return [start + distance for distance in distances if start + distance < stop]
