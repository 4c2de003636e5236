"""What workers hand in. A job's arguments and result are all that it shares with the sweep."""

from dataclasses import dataclass, field

from mlirfuzz.cases.folder import CaseFiles
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.triage.sighting import CheckId, Diagnosis, Sighting


@dataclass(frozen=True)
class SavedCheck:
    """A check for `--save-all`: its `case.mlir`, and the shapes and types of its inputs."""

    check: CheckId
    flags: Flags
    verdict: Verdict
    message: str
    inputs: list[str]
    text: bytes = b""


@dataclass(frozen=True)
class BlockResult:
    """What came of the cases from `start` to `stop`. It is not `whole` if the time ran out.

    `coverage` counts verdicts by target, then by `op`, `dtype` or `flag set` and its name.
    `reasons` counts why checks were neither passes nor findings. The `unconfirmed` failed in a
    shared module, and passed alone. `cases` has the case folder of each failure.
    """

    start: int
    stop: int
    whole: bool
    emulated: list[str]
    coverage: list[tuple[str, str, str, Verdict, int]]
    reasons: dict[str, int]
    sightings: list[Sighting]
    unconfirmed: list[Sighting]
    saved: list[SavedCheck]
    cases: dict[CheckId, CaseFiles] = field(default_factory=dict)


@dataclass(frozen=True)
class ShrinkResult:
    """The diagnosis of the sighting in `check`, and the case folder of the shrunk case."""

    check: CheckId
    diagnosis: Diagnosis
    files: dict[str, bytes]
