"""What came of one case under one list of flags."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from mlirfuzz.cases.case import Case
from mlirfuzz.oracle.compare import Difference
from mlirfuzz.program.dtypes import Array
from mlirfuzz.toolchain.diagnostics import generalize
from mlirfuzz.toolchain.flags import Flags


class Verdict(StrEnum):
    """The bugs come first, the gravest at the top."""

    MISMATCH = "mismatch"
    FLAKY = "flaky"
    RUNTIME_CRASH = "runtime-crash"
    RUNTIME_ERROR = "runtime-error"
    COMPILE_CRASH = "compile-crash"
    COMPILE_ERROR = "compile-error"
    TIMEOUT = "timeout"
    INCONCLUSIVE = "inconclusive"
    PASS = "pass"
    UNSUPPORTED = "unsupported"
    COMPILED = "compiled"

    @property
    def is_bug(self) -> bool:
        return not self.ran_cleanly and self not in (Verdict.UNSUPPORTED, Verdict.COMPILED)

    @property
    def is_judged(self) -> bool:
        return self is Verdict.PASS or self.is_bug

    @property
    def ran_cleanly(self) -> bool:
        """Whether it ran and showed no fault, however much of its result could be judged."""
        return self in (Verdict.PASS, Verdict.INCONCLUSIVE)

    @property
    def is_judged_run(self) -> bool:
        """Whether it proves that code was executed and judged. A timeout may be the compiler's."""
        in_compiler = Verdict.COMPILE_CRASH, Verdict.COMPILE_ERROR, Verdict.TIMEOUT
        return self.is_judged and self not in in_compiler

    @property
    def is_wrong_result(self) -> bool:
        return self in (Verdict.MISMATCH, Verdict.FLAKY)

    @property
    def may_be_overrun(self) -> bool:
        """What comes of an access outside a buffer varies with the heap around it."""
        return self.is_wrong_result or self is Verdict.RUNTIME_CRASH

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    message: str = ""
    signature: str = ""
    """What stays the same of `message` from one case of a bug to the next."""
    log: str = ""
    failing_pass: str = ""
    """The compiler pass that reported the failure."""
    refused: bool = False
    """The verdict is `unsupported` on the compiler's own word, which a regression can bring too."""

    input_set: int | None = None
    """The number of the input set that failed. It is `None` if the compiler did."""
    device: tuple[str, ...] = ()
    """The flags of `iree-run-module` that select the device on which it failed."""
    emulated: bool = False
    difference: Difference | None = None
    got: tuple[Array, ...] = field(default=(), compare=False, repr=False)
    """The results of a call that was wrong."""
    judged: float | None = None
    """The share of result elements in which a fault could have shown, if it ran."""
    rounded: bool = False
    """A pass that was not the reference exactly."""

    rate: float | None = None
    """The share of repeated calls in which a flaky case failed."""
    guarded: bool = False
    """Guard pages show an access outside a buffer."""
    later_call: bool = False
    """The first call of a newly loaded module is right."""
    hidden_from_tools: bool = False
    """`iree-run-module` does not show the failure, so a `repro.sh` cannot vouch for a fix."""
    seconds: float = field(default=0, compare=False)
    """The case's share of the time that its batch took."""

    def __post_init__(self) -> None:
        # A stored signature may have details that no longer tell bugs apart.
        object.__setattr__(self, "signature", generalize(self.signature))

    @property
    def failed_to_compile(self) -> bool:
        return self.verdict.is_bug and self.input_set is None

    def as_regression(self) -> "Outcome":
        """For a case that another IREE gets right: a refusal to compile it is then an error."""
        return replace(self, verdict=Verdict.COMPILE_ERROR) if self.refused else self


@dataclass(frozen=True)
class Failing:
    """A case, the flags beyond the target's own with which it fails, and how it fails."""

    case: Case
    flags: Flags
    outcome: Outcome
