"""A failure as a sweep met it, and what shrinking it showed."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from mlirfuzz.cases.folder import CaseFiles
from mlirfuzz.cases.header import without_header
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.check.same_failure import Evidence, Symptom
from mlirfuzz.program.traits import Traits
from mlirfuzz.toolchain.flags import Flags


class CheckId(NamedTuple):
    """Which check of a sweep. Grouping goes by this order, and never by the order of arrival."""

    case: int
    target: str
    flag_set: str


@dataclass(frozen=True)
class Sighting:
    """The fields that `Evidence` also has mean the same here.

    `repeats` are the other checks in which the same case failed in the same way. `cures` are only
    looked for among those of similar known bugs. `digest` is empty if the case was not stored.
    `deliberate` says why IREE gives this wrong result on purpose, if it does.
    """

    check: CheckId
    flags: Flags
    outcome: Outcome
    traits: Traits
    suspects: Flags = ()
    repeats: tuple[CheckId, ...] = ()
    cures: frozenset[str] | None = None
    guilty_pass: str = ""
    digest: str = ""
    predates_evidence: bool = False
    deliberate: str = ""

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.outcome)

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            self.outcome,
            self.check.target,
            self.flags,
            self.suspects,
            self.traits,
            cures=self.cures,
            guilty_pass=self.guilty_pass,
            digest=self.digest,
            predates_evidence=self.predates_evidence,
        )


@dataclass(frozen=True)
class Diagnosis:
    """A shrunk failure. `form` describes its program, whose traits are `needs`.

    It is not `minimal` if the shrinker ran out of time. `front_end` names a front end in which
    the failure shows, if one was found. The other fields are as in `Evidence`.
    """

    target: str
    flags: Flags
    outcome: Outcome
    needs: Traits
    form: str = ""
    cures: frozenset[str] | None = None
    minimal: bool = True
    guilty_pass: str = ""
    digest: str = ""
    front_end: str = ""

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.outcome)

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            self.outcome,
            self.target,
            self.flags,
            self.flags,
            self.needs,
            self.minimal,
            self.cures,
            self.guilty_pass,
            self.digest,
        )


def digest_of(files: CaseFiles) -> str:
    """Equal for case folders that have the same IR and the same inputs."""
    digest = hashlib.sha256(without_header(files["case.mlir"]))
    for name in sorted(name for name in files if name.startswith("input_")):
        digest.update(files[name])
    return digest.hexdigest()[:32]
