"""What came of one case under one list of flags."""

from dataclasses import dataclass, field
from enum import StrEnum

from mlirfuzz.oracle.compare import Difference
from mlirfuzz.program.dtypes import Array
from mlirfuzz.toolchain.diagnostics import generalize


class Verdict(StrEnum):
    """The bugs come first, the gravest at the top."""

    MISMATCH = "mismatch"
    FLAKY = "flaky"
    RUNTIME_CRASH = "runtime-crash"
    RUNTIME_ERROR = "runtime-error"
    COMPILE_CRASH = "compile-crash"
    COMPILE_ERROR = "compile-error"
    TIMEOUT = "timeout"
    PASS = "pass"
    UNSUPPORTED = "unsupported"
    COMPILED = "compiled"

    @property
    def is_bug(self) -> bool:
        return self not in (Verdict.PASS, Verdict.UNSUPPORTED, Verdict.COMPILED)

    @property
    def is_judged(self) -> bool:
        return self is Verdict.PASS or self.is_bug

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
    """`signature` is what stays the same of `message` from one case of a bug to the next.

    `run` numbers the input set that failed, and is `None` if the compiler did. `device` is what
    selects, in `iree-run-module`, the device on which it failed. `rate` is the share of repeated
    runs in which a flaky case was wrong. `rounded` says that a pass was not the reference exactly.
    `got` has the results of a run that was wrong.
    `guarded` says that guard pages show an access outside a buffer, and `later_call` that a
    module's first call is right. `seconds` is the case's share of the time that a batch took.
    """

    verdict: Verdict
    message: str = ""
    signature: str = ""
    log: str = ""
    run: int | None = None
    device: tuple[str, ...] = ()
    difference: Difference | None = None
    rate: float | None = None
    emulated: bool = False
    failing_pass: str = ""
    rounded: bool = False
    got: tuple[Array, ...] = field(default=(), compare=False, repr=False)
    guarded: bool = False
    later_call: bool = False
    seconds: float = field(default=0, compare=False)

    def __post_init__(self) -> None:
        # One that was stored may have details that are no longer held to tell bugs apart.
        object.__setattr__(self, "signature", generalize(self.signature))

    @property
    def failed_to_compile(self) -> bool:
        return self.verdict.is_bug and self.run is None

    def same_failure(self, other: "Outcome") -> bool:
        """Wrong results have no signature, so for them this says only that both are wrong."""
        if self.verdict.is_wrong_result:
            return other.verdict.is_wrong_result
        return (self.verdict, self.signature) == (other.verdict, other.signature)
