"""Starting a run, or going on with one."""

import fcntl
import math
import os
import random
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlirfuzz.campaign.campaign import Campaign, prepare
from mlirfuzz.campaign.results import BlockResult
from mlirfuzz.campaign.run_folder import Run, remove_partial
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.campaign.shrink_job import drawn_again
from mlirfuzz.campaign.store import FILE_NAME, RunInfo, Store
from mlirfuzz.cases.folder import new_folder
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.releases import Iree
from mlirfuzz.triage.known import Known, known_in_corpus
from mlirfuzz.triage.sighting import Diagnosis

RUNS = Path("mlirfuzz-runs")


@contextmanager
def open_run(given: Mapping[str, Any], out: Path | None, *, resume: bool) -> Iterator[Run]:
    """Start a run with the `given` fields of `Settings`, or go on with the run in `out`.

    A run that was stopped before it had a store resumes from the start.
    """
    out = _latest() if resume and out is None else out
    if out and (out / FILE_NAME).exists():
        if not resume:
            raise UserError(f"{out} already exists and has a run; add --resume to go on with it")
        with _locked(out):
            yield _resumed(out, given)
        return
    campaign = prepare(Settings(**{"seed": random.randrange(10**6), **given}))
    campaign = replace(campaign, known=known_bugs(campaign.settings.known, campaign.iree))
    if resume and out and out.is_dir():
        with _locked(out):
            remove_partial(out)
    folder = new_folder(out, str(RUNS / time.strftime("%Y%m%d-%H%M%S")))
    info = RunInfo(
        campaign.settings,
        campaign.iree.name,
        _compiler(campaign),
        campaign.fingerprint(),
        campaign.skipped,
        list(campaign.offered()),
        campaign.sources(),
    )
    with _locked(folder):
        yield Run(campaign, Store.create(folder, info, campaign.known))


def campaign_of(info: RunInfo, settings: Settings) -> Campaign:
    """The campaign of an earlier run, if the compiler and the user's files are still the same."""
    campaign = prepare(settings)
    if _compiler(campaign) != info.compiler:
        raise UserError(f"IREE is no longer the one that the run began with ({info.iree})")
    if info.sources not in (None, campaign.sources()):
        raise UserError("the files that the run draws from have changed since the run began")
    return campaign


def known_bugs(folders: Iterable[str], iree: Iree) -> Known:
    """The bugs of each corpus and each earlier run."""
    known: dict[str, list[Diagnosis]] = {}
    for folder in map(Path, folders):
        if (folder / FILE_NAME).exists():
            known[str(folder)] = _known_in_run(Store(folder))
        else:
            known.update(known_in_corpus(folder, iree))
    return known


def _known_in_run(store: Store) -> list[Diagnosis]:
    """Its sightings count too, since it may have had no time to shrink them."""
    as_found = {}
    for sighting in (x for block in store.blocks() for x in block.sightings):
        target, flags, symptom = sighting.check.target, sighting.flags, sighting.symptom
        case = sighting.traits if sighting.outcome.failed_to_compile else sighting.digest
        as_found[symptom, target, flags, symptom.identifies_bug or case] = Diagnosis(
            target, flags, sighting.outcome, sighting.traits, minimal=False, digest=sighting.digest
        )
    return [*(result.diagnosis for result in store.shrinks()), *as_found.values()]


def _resumed(folder: Path, given: Mapping[str, Any]) -> Run:
    # A store is migrated only once it is certain that the run can go on.
    store = Store(folder)
    settings = store.info.settings.resumed(given)
    campaign = campaign_of(store.info, settings)
    known = known_bugs(settings.known, campaign.iree) if "known" in given else store.known()
    has_time = store.seconds < (settings.seconds or math.inf)
    redone = [x for x in store.blocks() if has_time and _can_be_redone(campaign, x)]
    remove_partial(folder)
    store = Store(folder, for_writing=True)
    store.resume(settings, known, redone)
    return Run(replace(campaign, known=known), store)


def _can_be_redone(campaign: Campaign, block: BlockResult) -> bool:
    """A block that was cut short is checked again, unless that would lose a case that failed."""
    return not block.whole and all(
        drawn_again(campaign.plan(sighting.check.target), sighting) for sighting in block.sightings
    )


def _compiler(campaign: Campaign) -> str:
    return campaign.iree.release or campaign.iree.identity


def _latest() -> Path:
    stores = list(RUNS.glob(f"*/{FILE_NAME}"))
    if not stores:
        raise UserError(f"there is no run in {RUNS} to resume; name its folder with --out")
    return max(stores, key=lambda path: path.stat().st_mtime).parent


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another sweep is running in {folder}") from None
        yield
    finally:
        os.close(descriptor)
