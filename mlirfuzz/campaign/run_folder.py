"""The folder of a run: its store, and the case folders that are kept in step with that."""

import fcntl
import itertools
import math
import os
import random
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from mlirfuzz.campaign.campaign import Campaign, prepare
from mlirfuzz.campaign.diagnose import Shrunk
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.campaign.store import FILE_NAME, Header, Store
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.campaign.work import Piece, Saved
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.errors import UserError
from mlirfuzz.triage.evidence import Place, Sighting
from mlirfuzz.triage.known import known_bugs

RUNS = Path("mlirfuzz-runs")
_PARTIAL = ".partial-"


def new_folder(wanted: Path | None, default_name: str) -> Path:
    """An empty folder: the one wanted, or else a new one named after `default_name`."""
    if wanted is None:
        for suffix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
            with suppress(FileExistsError):
                (folder := Path(default_name + suffix)).mkdir(parents=True)
                return folder
    assert wanted is not None
    if wanted.exists() and (not wanted.is_dir() or any(wanted.iterdir())):
        raise UserError(f"{wanted} already exists and is not empty; choose another --out")
    wanted.mkdir(parents=True, exist_ok=True)
    return wanted


class Run:
    """A run that this process is adding to."""

    def __init__(self, campaign: Campaign, store: Store) -> None:
        self.campaign = campaign
        self.store = store
        self.folder = store.path.parent
        self.tally = Tally.of(store)
        # Those of the last piece, which still have their wrong values.
        self._fresh: dict[Place, Sighting] = {}
        self._folders = store.folders()
        (self.folder / "findings").mkdir(exist_ok=True)
        if campaign.settings.save_all:
            with (self.folder / "checks.jsonl").open("wb") as file:
                file.writelines(self._line(x) for piece in store.pieces() for x in piece.saved)
        self._update_folders()

    def add(self, result: Piece | Shrunk) -> None:
        saved = result.saved if isinstance(result, Piece) else []
        for check in saved:
            self._saved_path(check).parent.mkdir(exist_ok=True)
            self._saved_path(check).write_bytes(check.text)
        self.store.add(result, self.tally.seconds)
        self.tally.add(result)
        if saved:
            with (self.folder / "checks.jsonl").open("ab") as file:
                file.writelines(map(self._line, saved))
        if isinstance(result, Piece):
            self._fresh = {x.place: x for x in (*result.sightings, *result.unconfirmed)}
        self._update_folders()

    def sighting(self, place: Place) -> Sighting:
        return self._fresh.get(place) or self.store.sighting(place)

    def _update_folders(self) -> None:
        """Write the folders that are missing, and only then remove those that they replace."""
        wanted: dict[str, Callable[[Path], None]] = {
            f"findings/{x.name}": partial(
                self._write_shrunk if x.diagnosis else self._write_as_found, x.sighting.place
            )
            for x in self.tally.grouping
        }
        for place in self.tally.unconfirmed_kept:
            wanted[f"unconfirmed/{_file_name(place)}"] = partial(self._write_as_found, place)
        self._own(self._folders | wanted.keys())
        for name, write in wanted.items():
            if not (path := self.folder / name).exists():
                path.parent.mkdir(exist_ok=True)
                with self._aside() as aside:
                    write(aside)
                    aside.rename(path)
        for name in self._folders - wanted.keys():
            with self._aside() as aside, suppress(FileNotFoundError):
                (self.folder / name).rename(aside)
        self._own(set(wanted))

    def _own(self, folders: set[str]) -> None:
        if folders != self._folders:
            self.store.set_folders(folders)
            self._folders = folders

    @contextmanager
    def _aside(self) -> Iterator[Path]:
        """A path outside `findings`, so that nothing half made or half removed is ever in there."""
        with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=self.folder) as folder:
            yield Path(folder) / "case"

    def _write_shrunk(self, place: Place, folder: Path) -> None:
        folder.mkdir()
        for name, data in self.store.files(place).items():
            (folder / Path(name).name).write_bytes(data)
        (folder / "repro.sh").chmod(0o755)

    def _write_as_found(self, place: Place, folder: Path) -> None:
        plan, sighting = self.campaign.plan(place.target), self.sighting(place)
        with plan.checker() as checker:
            write_folder(
                folder, checker, plan.case(*sighting.cases), sighting.flags, sighting.outcome
            )

    def _saved_path(self, saved: Saved) -> Path:
        return (self.folder / "cases" / f"{_file_name(saved.place)}.mlir").absolute()

    def _line(self, saved: Saved) -> bytes:
        line = {"mlir": str(self._saved_path(saved)), "flags": saved.flags}
        more = {"verdict": saved.verdict, "message": saved.message, "inputs": saved.inputs}
        return msgspec.json.encode(line | more | saved.place._asdict()) + b"\n"


@contextmanager
def open_run(given: Mapping[str, Any], out: Path | None, *, resume: bool) -> Iterator[Run]:
    """Start a run with the `given` fields of `Settings`, or go on with the one in `out`.

    A run that was stopped before it had a store resumes from the start.
    """
    out = _latest() if resume and out is None else out
    if out and (out / FILE_NAME).exists():
        if not resume:
            raise UserError(f"{out} already exists and has a run; add --resume to go on with it")
        with _locked(out):
            yield _resumed(Store(out), given)
        return
    campaign = prepare(Settings(**{"seed": random.randrange(10**6), **given}))
    settings = campaign.settings
    known = known_bugs(settings.known, campaign.iree)
    if resume and out and out.is_dir():
        with _locked(out):
            _remove_partial(out)
    folder = new_folder(out, str(RUNS / time.strftime("%Y%m%d-%H%M%S")))
    identity = campaign.iree.name, _compiler(campaign), campaign.fingerprint()
    header = Header(settings, *identity, campaign.skipped, list(campaign.offered()))
    with _locked(folder):
        yield Run(campaign, Store.create(folder, header, known))


def campaign_of(header: Header, settings: Settings) -> Campaign:
    """The campaign of an earlier run, if it can be had again."""
    campaign = prepare(settings)
    if _compiler(campaign) != header.compiler:
        raise UserError(f"IREE is no longer the one that the run began with ({header.iree})")
    if campaign.fingerprint() != header.fingerprint:
        raise UserError("mlirfuzz or the files that it draws from have changed since the run began")
    return campaign


def _resumed(store: Store, given: Mapping[str, Any]) -> Run:
    settings = store.header.settings.resumed(given)
    campaign = campaign_of(store.header, settings)
    known = known_bugs(settings.known, campaign.iree) if "known" in given else store.known()
    _remove_partial(store.path.parent)
    store.resume(settings, known, more=store.seconds < (settings.seconds or math.inf))
    return Run(campaign, store)


def _compiler(campaign: Campaign) -> str:
    return campaign.iree.release or campaign.iree.identity


def _latest() -> Path:
    stores = list(RUNS.glob(f"*/{FILE_NAME}"))
    if not stores:
        raise UserError(f"there is no run in {RUNS} to resume; name its folder with --out")
    return max(stores, key=lambda path: path.stat().st_mtime).parent


def _remove_partial(folder: Path) -> None:
    for path in folder.glob(f"{_PARTIAL}*"):
        shutil.rmtree(path)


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


def _file_name(place: Place) -> str:
    return re.sub(r"[^\w.-]", "_", f"{place.case:06}-{place.target}-{place.flag_set}")
