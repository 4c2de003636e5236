"""What a bisection of MLIR's passes finds."""

from dataclasses import dataclass, field
from enum import StrEnum

from mlirfuzz.bisect.llvm import LlvmPass
from mlirfuzz.bisect.passes.excerpt import Excerpt
from mlirfuzz.cases.outcome import Outcome


class Suspect(StrEnum):
    """Where a fault can be if every stage that was interpreted is right."""

    SKIPPED_STAGE = "a stage that was not interpreted"
    UKERNEL = "a ukernel"
    BACK_END = "the back end"
    HOST = "host scheduling"


@dataclass(frozen=True)
class PassBisection:
    """Passes have the names that MLIR prints. Both are `None` for a case that does not fail."""

    outcome: Outcome
    last_good: str | None = None
    first_bad: str | None = None
    skipped: tuple[str, ...] = ()
    """The passes after `last_good`, and before any `first_bad`, whose IR could not be judged."""
    wrong_from_the_start: bool = False
    """Whether `first_bad` is the first stage that the interpreter can run, as after a front end."""
    executable: str | None = None
    """The executable that `first_bad` ran in, if it is a pass of code generation."""
    symptom: str = ""
    """What is wrong with the IR after `first_bad`."""
    hazards: tuple[str, ...] = ()
    """What that IR does that has no defined result."""
    same_as_device: bool = False
    """Whether interpreting the last stage gives the very results that the device gave."""
    lowering: str | None = None
    """With no bad stage, the pass that converts to LLVM, SPIR-V or the VM."""
    suspects: tuple[Suspect, ...] = ()
    llvm_pass: LlvmPass | None = None
    config: tuple[str, ...] = ()
    """The translation info and the lowering configs of the executables in question."""
    warnings: tuple[str, ...] = ()
    excerpt: Excerpt | None = None

    stages: int = 0
    """The stages before LLVM, SPIR-V or the VM."""
    interpreted: int = 0
    unjudged: dict[str, int] = field(default_factory=dict)
    """Why stages that were tried could not be judged, with how many there were for each reason."""
    note: str = ""
    """Why nothing could be concluded, or what a reader must know about the conclusion."""

    @property
    def files(self) -> dict[str, str]:
        """The IR on both sides, and any of LLVM's, by the name of a file for it."""
        return {
            x: y for part in (self.excerpt, self.llvm_pass) if part for x, y in part.files.items()
        }

    @property
    def culprit(self) -> str | None:
        """The one pass at fault: `first_bad`, unless a stage before it went unjudged."""
        return self.first_bad if self.last_good and not self.skipped else None

    @property
    def conclusion(self) -> str:
        """One or two sentences that say where the fault is."""
        where = f", in @{self.executable}" if self.executable else ""
        noticed = self.outcome.failing_pass
        if self.culprit and not self.symptom:
            return f"{self.culprit} fails{where}, and no earlier stage was found wrong."
        if self.culprit:
            later = f" {noticed} only notices." if noticed and noticed != self.culprit else ""
            return f"The IR is right until {self.culprit}{where}.{later}"
        if self.first_bad:
            start = f"right after {self.last_good} and " if self.last_good else ""
            return f"The IR is {start}wrong after {self.first_bad}{where}."
        if self.suspects:
            lowering = f", from {self.lowering} on" if self.lowering else ""
            names = [x + (lowering if x == "the back end" else "") for x in self.suspects]
            return (
                f"The IR is still right after {self.last_good}. That leaves {'; or '.join(names)}."
            )
        if self.last_good:
            return f"The compiler stops in some pass after {self.last_good}."
        return "No pass can be named." if self.outcome.verdict.is_bug else "No pass is at fault."
