"""Trying a failing case again under other flags, often enough to trust a pass."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue

from mlirfuzz.bisect.search import Answer, answer
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.toolchain.flags import Flags

# Fresh compiles that show whether the compiler itself varies.
_RECOMPILES = 2
# If it does, the compiles that must all pass: a fault that shows half the time escapes 1 in 256.
_PATIENT_COMPILES = 8


def try_case(checker: Checker, case: Case, flags: Flags, *, patient: bool = False) -> Outcome:
    """As `Checker.confirm`, except that flags which this IREE rejects are no error."""
    if reason := checker.refusal(flags):
        return Outcome(Verdict.UNSUPPORTED, reason)
    return checker.confirm(case, flags, seen_failing=patient)


class Trials:
    """Remembers what came of each list of flags."""

    def __init__(self, checker: Checker, failing: Failing) -> None:
        self.checker = checker
        self.original = failing.outcome
        self.case = failing.case.only(failing.outcome.input_set)
        self.outcomes = {failing.flags: failing.outcome}
        self.compiles = 1

    def answer(self, flags: Flags, checker: Checker | None = None) -> Answer:
        if flags not in self.outcomes:
            for _ in range(self.compiles):
                self.outcomes[flags] = self._try(checker or self.checker, flags)
                if self.answer(flags) is not Answer.PASS:
                    break
        return answer(self.original, self.outcomes[flags])

    def answers(self, flag_lists: Sequence[Flags], jobs: int) -> list[Answer]:
        """Several at a time. Threads will do, since the work is in child processes."""
        ours = self.checker
        idle: SimpleQueue[Checker] = SimpleQueue()

        def ask(flags: Flags) -> Answer:
            checker = idle.get()
            try:
                return self.answer(flags, checker)
            finally:
                idle.put(checker)

        with ExitStack() as stack:
            idle.put(ours)
            for _ in range(jobs - 1):
                idle.put(stack.enter_context(Checker(ours.iree, ours.target, ours.timeout)))
            return list(stack.enter_context(ThreadPoolExecutor(jobs)).map(ask, flag_lists))

    def fewest(self, flags: Flags) -> Flags:
        return minimize(flags, lambda fewer: self.answer(fewer) is Answer.SAME)

    def allow_for_variation(self, flags: Flags) -> bool:
        """Whether a failure with `flags` comes and goes between compiles. If so, try harder."""
        if self.original.verdict is Verdict.TIMEOUT:
            return False
        outcomes = (self._try(self.checker, flags) for _ in range(_RECOMPILES))
        if all(answer(self.original, outcome) is Answer.SAME for outcome in outcomes):
            return False
        self.compiles = _PATIENT_COMPILES
        self.outcomes = {x: y for x, y in self.outcomes.items() if y.verdict.is_bug}
        return True

    def _try(self, checker: Checker, flags: Flags) -> Outcome:
        return try_case(checker, self.case, flags, patient=self.original.rate is not None)
