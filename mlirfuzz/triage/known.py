"""Known bugs: failures on record, which a sweep recognizes only on evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mlirfuzz.cases.folder import read_files
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.cases.record import Record
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.same_failure import (
    Evidence,
    Question,
    cures_to_try,
    matching_rule,
    may_share_pass,
)
from mlirfuzz.program.traits import Traits
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.releases import Iree
from mlirfuzz.triage.corpus import entries, recorded_verdict
from mlirfuzz.triage.deliberate import deliberate_reason
from mlirfuzz.triage.diagnose import needs_of
from mlirfuzz.triage.examine import find_cures, find_pass, guilty_pass
from mlirfuzz.triage.sighting import Diagnosis, Sighting, digest_of

Known: TypeAlias = Mapping[str, Sequence[Diagnosis]]
"""The diagnoses of known bugs, under the name of the folder that records each."""

DELIBERATE = "deliberate"
# The time for finding the pass of a case that has not been shrunk.
_LOCATE_SECONDS = 5.0


class Recognition(NamedTuple):
    """Where a failure is on record, the name of the rule that says so, and what that bug needs.

    For a `DELIBERATE` result, `source` is IREE's reason.
    """

    source: str
    rule: str
    needs: Traits = frozenset()


def recognize(known: Known, found: Evidence) -> Recognition | None:
    for source, diagnoses in known.items():
        for diagnosis in diagnoses:
            if rule := matching_rule(Question.KNOWN, diagnosis.evidence, found):
                return Recognition(source, rule.name, diagnosis.needs)
    return None


def with_evidence(checker: Checker, known: Known, sighting: Sighting, failing: Failing) -> Sighting:
    """The sighting, after testing it against the known bugs and choices that it looks like."""
    if reason := deliberate_reason(checker.target, failing):
        return replace(sighting, deliberate=reason)
    found = sighting.evidence
    if failing.outcome.failed_to_compile or recognize(known, found):
        return sighting
    bugs = [diagnosis.evidence for diagnoses in known.values() for diagnosis in diagnoses]
    if any(may_share_pass(bug, found) for bug in bugs):
        located = find_pass(checker, failing, _LOCATE_SECONDS)
        sighting = replace(sighting, guilty_pass=guilty_pass(located))
    cures = {name for bug in bugs for name in cures_to_try(bug, found)}
    if not cures or recognize(known, sighting.evidence):
        return sighting
    return replace(sighting, cures=find_cures(checker, failing, cures))


def known_in_corpus(corpus: Path, iree: Iree) -> Iterator[tuple[str, list[Diagnosis]]]:
    """The failing entries. An entry that is recorded as fixed on `iree` is left out."""
    for path, record in entries(corpus).items():
        if (verdict := recorded_verdict(record, iree.release)).is_bug:
            yield str(path), [entry_diagnosis(path, record, verdict, iree)]


def entry_diagnosis(path: Path, record: Record, verdict: Verdict, iree: Iree) -> Diagnosis:
    """What a case folder has on record about its bug, for which nothing has to be run."""
    in_compiler = verdict in (Verdict.COMPILE_ERROR, Verdict.COMPILE_CRASH) or (
        verdict is Verdict.TIMEOUT and "compiler" in record.signature
    )
    first, _, rest = record.signature.partition(": ")
    outcome = Outcome(
        verdict,
        signature=record.signature,
        input_set=None if in_compiler else 0,
        failing_pass=first if rest and first.isidentifier() else "",
    )
    opened = open_case(path)
    return Diagnosis(
        record.target,
        Setup(iree, opened.target).extra_flags(opened.flags),
        outcome,
        needs_of(opened.case, needs_front_end=record.needs_front_end),
        cures=None if record.cures is None else frozenset(record.cures),
        guilty_pass=record.guilty_pass,
        digest=digest_of(read_files(path)),
    )
