"""Finding where along a line a case starts to fail, when some positions give no answer."""

from collections.abc import Callable
from enum import StrEnum

from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.same_failure import Question, same_failure


class Answer(StrEnum):
    """How a variant of a failing case compares with it."""

    SAME = "fails the same way"
    OTHER = "fails another way"
    PASS = "passes"
    UNKNOWN = "cannot tell"


def answer(original: Outcome, outcome: Outcome, question: Question = Question.VARIANT) -> Answer:
    if outcome.verdict.is_bug:
        return Answer.SAME if same_failure(original, outcome, question) else Answer.OTHER
    # To get past a compile failure, a module need not be one that can run here.
    built = outcome.verdict is Verdict.COMPILED and original.failed_to_compile
    # A judge that showed the failure can show that it is gone, however little else it can judge.
    return Answer.PASS if built or outcome.verdict.ran_cleanly else Answer.UNKNOWN


def narrow(good: int, bad: int, ask: Callable[[int], Answer], patience: int) -> tuple[int, int]:
    """The closest two positions found, of which one passes and one fails the same way.

    They are neighbours unless those between them do neither. It gives up after `patience` of those.
    """
    skipped: set[int] = set()
    while len(skipped) <= patience:
        open_ = [x for x in range(min(good, bad) + 1, max(good, bad)) if x not in skipped]
        if not open_:
            break
        position = open_[len(open_) // 2]
        match ask(position):
            case Answer.PASS:
                good = position
            case Answer.SAME:
                bad = position
            case _:
                skipped.add(position)
    return good, bad


def outward(start: int, stop: int, ask: Callable[[int], Answer]) -> tuple[int | None, int]:
    """From a failure toward `stop`, to the nearest pass: as `narrow`, or with None.

    Strides double, so that the nearest of several changes is the one that is likely to be found.
    """
    step, stride = (1 if stop > start else -1), 1
    bad = position = start
    while position != stop:
        position += step * min(stride, abs(stop - position))
        found = ask(position)
        if found is Answer.PASS:
            return narrow(position, bad, ask, abs(position - bad))
        bad = position if found is Answer.SAME else bad
        stride *= 2
    # The far end gave no answer, so a change may lie among the positions that were stepped over.
    good, bad = narrow(stop, bad, ask, abs(stop - bad))
    return None if good == stop else good, bad
