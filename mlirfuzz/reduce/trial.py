"""Trying a failing case again under other flags, often enough to trust a pass."""

from mlirfuzz.check.case import Case
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.outcome import Outcome, Verdict
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.reduce.search import Answer, answer
from mlirfuzz.reduce.shrink import Failing
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import refusal

# Fresh compiles that show whether the compiler itself varies.
_RECOMPILES = 2
# If it does, the compiles that must all pass: a fault that shows half the time escapes 1 in 256.
_PATIENT_COMPILES = 8


def try_case(checker: Checker, case: Case, flags: Flags, *, patient: bool = False) -> Outcome:
    """As `Checker.confirm`, except that flags which this IREE rejects are no error."""
    if reason := refusal(checker.iree, checker.all_flags(flags)):
        return Outcome(Verdict.UNSUPPORTED, reason)
    return checker.confirm(case, flags, seen_failing=patient)


class Trials:
    """Remembers what came of each list of flags."""

    def __init__(self, checker: Checker, failing: Failing) -> None:
        self.checker = checker
        self.original = failing.outcome
        self.case = failing.case.only(failing.outcome.run)
        self.outcomes = {failing.flags: failing.outcome}
        self.compiles = 1

    def outcome(self, flags: Flags) -> Outcome:
        if flags not in self.outcomes:
            for _ in range(self.compiles):
                self.outcomes[flags] = self._afresh(flags)
                if self.answer(flags) is not Answer.PASS:
                    break
        return self.outcomes[flags]

    def answer(self, flags: Flags) -> Answer:
        return answer(self.original, self.outcome(flags))

    def fewest(self, flags: Flags) -> Flags:
        return minimize(flags, lambda fewer: self.answer(fewer) is Answer.SAME)

    def allow_for_variation(self, flags: Flags) -> bool:
        """Whether a failure with `flags` comes and goes between compiles. If so, try harder."""
        if self.original.verdict is Verdict.TIMEOUT or self.compiles > 1:
            return False
        answers = (answer(self.original, self._afresh(flags)) for _ in range(_RECOMPILES))
        if all(each is Answer.SAME for each in answers):
            return False
        self.compiles = _PATIENT_COMPILES
        self.outcomes = {x: y for x, y in self.outcomes.items() if y.verdict.is_bug}
        return True

    def _afresh(self, flags: Flags) -> Outcome:
        self.checker.compiler.forget()
        return try_case(self.checker, self.case, flags, patient=self.original.rate is not None)
