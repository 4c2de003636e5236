"""Known bugs: the failing entries of a corpus, and the failures of an earlier run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from mlirfuzz.campaign.store import FILE_NAME, Known, Store
from mlirfuzz.cases.folder import Record
from mlirfuzz.cases.load import load_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import Iree
from mlirfuzz.triage.corpus import entries, recorded_verdict
from mlirfuzz.triage.evidence import Diagnosis
from mlirfuzz.triage.traits import traits


def known_bugs(folders: Iterable[str], iree: Iree) -> Known:
    """Diagnoses, under the folder that records them. An entry that `iree` has fixed is left out."""
    known: Known = {}
    for folder in map(Path, folders):
        if (folder / FILE_NAME).exists():
            known[str(folder)] = _of_run(Store(folder))
            continue
        for path, record in entries(folder).items():
            if (verdict := recorded_verdict(record, iree.release)).is_bug:
                known[str(path)] = list(_of_entry(path, record, verdict, iree))
    return known


def _of_run(store: Store) -> list[Diagnosis]:
    """Its sightings count too, since it may have had no time to shrink them."""
    sightings = {
        (x.symptom, x.place.target, x.flags, x.symptom.tells_its_bug or x.traits): Diagnosis(
            x.place.target, x.flags, replace(x.outcome, log=""), x.traits
        )
        for piece in store.pieces()
        for x in piece.sightings
    }
    return [*(shrunk.diagnosis for shrunk in store.shrunk()), *sightings.values()]


def _of_entry(path: Path, record: Record, verdict: Verdict, iree: Iree) -> Iterator[Diagnosis]:
    compiled = verdict not in (Verdict.COMPILE_ERROR, Verdict.COMPILE_CRASH)
    first, _, rest = record.signature.partition(": ")
    outcome = Outcome(
        verdict,
        signature=record.signature,
        run=0 if compiled else None,
        failing_pass=first if rest and first.isidentifier() else "",
    )
    own = Checker(iree, find_target(record.target)).target_flags
    flags = tuple(flag for flag in record.flags if flag not in own)
    program = load_case(path)[0].program
    diagnosis = Diagnosis(
        record.target, flags, outcome, traits(program) if program else frozenset()
    )
    # With no program to say what it needs, an entry would pass for every bug with its symptom.
    if program or diagnosis.symptom.tells_its_bug:
        yield diagnosis
