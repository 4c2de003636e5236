"""The two ways in which interpretation stops: the IR is wrong, or we cannot tell what it does."""

from enum import StrEnum


class Stopped(Exception):
    """`op` and `line` name the innermost op that was running, once the machine has seen it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.op = ""
        self.line = 0

    def __str__(self) -> str:
        return f"{self.op}: {self.reason}" if self.op else self.reason


class CannotInterpret(Stopped):
    """Nothing may be concluded about the IR."""


class UnknownOp(CannotInterpret):
    def __init__(self, reason: str = "the interpreter has no rule for this op") -> None:
        super().__init__(reason)


class Diverges(CannotInterpret):
    """Iterations that run together need to take different paths."""


class OverBudget(CannotInterpret):
    """It would take too much time or memory."""


class Violation(StrEnum):
    SHAPE_MISMATCH = "shapes disagree"
    OUT_OF_BOUNDS = "out of bounds"
    UNDEFINED_READ = "undefined read"
    OVERLAPPING_WRITES = "parallel writes overlap"
    RACE = "data race"
    BROKEN_ASSUMPTION = "an assumption does not hold"
    FAILED_ASSERTION = "an assertion fails"


class InvalidProgram(Stopped):
    """On these inputs the IR does something that has no defined result."""

    def __init__(self, violation: Violation, detail: str) -> None:
        super().__init__(f"{violation}: {detail}")
        self.violation = violation
