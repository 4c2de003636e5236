"""What `bisect-dispatches` finds."""

from dataclasses import dataclass
from enum import StrEnum

from mlirfuzz.cases.outcome import Failing, Outcome, Verdict


class Origin(StrEnum):
    """Where a model's failure comes from."""

    DISPATCH = "dispatch"
    BEFORE_DISPATCHES = "before-dispatch-formation"
    SCHEDULING = "scheduling"
    ROUNDING = "rounding"
    OVERFLOW = "overflow"
    FRONT_END = "front-end-or-expected-values"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class DispatchResult:
    """One run of a dispatch. An error is the greatest of any element, as a share of its size."""

    name: str
    location: str
    verdict: Verdict
    message: str = ""
    error: float | None = None
    """Against the reference on the inputs that this dispatch received."""
    allowed: float | None = None
    """The error that rounding may give a typical element."""
    accumulated: float | None = None
    """Against the reference for the whole model up to here, if that was worked out."""
    non_finite: str = ""
    """`NaN` or `infinity`, if its results have such a value and its inputs have none."""
    baseline: Verdict | None = None
    """What `--baseline-iree` does with this dispatch alone, if it is wrong here."""


@dataclass(frozen=True)
class DispatchBisection:
    """`first_bad` indexes `dispatches`.

    `alone` is that dispatch as a case, which may also pass or fail in another way.
    `cause` is `None` if nothing is wrong, and `detail` has the evidence for it.
    """

    outcome: Outcome
    dispatches: tuple[DispatchResult, ...] = ()
    first_bad: int | None = None
    alone: Failing | None = None
    cause: Origin | None = None
    detail: str = ""
    notes: tuple[str, ...] = ()

    @property
    def culprit(self) -> DispatchResult | None:
        return None if self.first_bad is None else self.dispatches[self.first_bad]

    @property
    def fails_alone(self) -> bool:
        return self.alone is not None and fails_alike(
            self.outcome.verdict, self.alone.outcome.verdict
        )

    @property
    def first_non_finite(self) -> int | None:
        """Masks hold infinities on purpose, so a NaN counts before an earlier infinity."""
        kinds = [dispatch.non_finite for dispatch in self.dispatches]
        return next((kinds.index(kind) for kind in ("NaN", "infinity") if kind in kinds), None)


def fails_alike(in_model: Verdict, alone: Verdict) -> bool:
    """An access outside a buffer may be a wrong result in one place and a crash in another."""
    return alone is in_model or (alone.may_be_overrun and in_model.may_be_overrun)
