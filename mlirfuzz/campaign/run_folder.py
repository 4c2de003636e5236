"""The folder of a run: its store, and the case folders that are kept in step with the store."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.paths import saved_path, unconfirmed_path
from mlirfuzz.campaign.results import BlockResult, SavedCheck, ShrinkResult
from mlirfuzz.campaign.store import Store
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.folder import write_files
from mlirfuzz.triage.sighting import CheckId

_PARTIAL = ".partial-"


class Run:
    """A run that this process is adding to."""

    def __init__(self, campaign: Campaign, store: Store) -> None:
        self.campaign = campaign
        self.store = store
        self.folder = store.folder
        self.tally = Tally.of(store)
        self._folders = store.folders()
        self._has_partial_block = False
        (self.folder / "findings").mkdir(exist_ok=True)
        if campaign.settings.save_all:
            with (self.folder / "checks.jsonl").open("wb") as file:
                file.writelines(self._line(x) for block in store.blocks() for x in block.saved)
        self._update_folders()

    def add(self, result: BlockResult | ShrinkResult) -> None:
        saved = []
        if isinstance(result, BlockResult):
            result, saved = self._without_spare_cases(result), result.saved
        for check in saved:
            (path := self.folder / saved_path(check.check)).parent.mkdir(exist_ok=True)
            path.write_bytes(check.text)
        self.store.add(result, self.tally.seconds)
        self.tally.add(result)
        if saved:
            with (self.folder / "checks.jsonl").open("ab") as file:
                file.writelines(map(self._line, saved))
        self._update_folders()

    def _without_spare_cases(self, block: BlockResult) -> BlockResult:
        """The block less the cases that no finding will need, which are most of a long run's.

        A resumed run forgets a block that was cut short, so no case is left out on its account.
        """
        self._has_partial_block |= not block.whole
        needs_case = self.tally.grouping.needs_case
        spare = {
            x.check for x in block.sightings if not self._has_partial_block and not needs_case(x)
        }
        return replace(
            block,
            sightings=[replace(x, digest="") if x.check in spare else x for x in block.sightings],
            cases={check: files for check, files in block.cases.items() if check not in spare},
        )

    def _update_folders(self) -> None:
        """Write the folders that are missing, and only then remove those that they replace."""
        wanted = _wanted_folders(self.tally).keys()
        self._own(self._folders | wanted)
        write_missing_folders(self.store, self.tally)
        for name in self._folders - wanted:
            with _aside(self.folder) as aside, suppress(FileNotFoundError):
                (self.folder / name).rename(aside)
        self._own(set(wanted))

    def _own(self, folders: set[str]) -> None:
        if folders != self._folders:
            self.store.set_folders(folders)
            self._folders = folders

    def _line(self, saved: SavedCheck) -> bytes:
        line = {
            "mlir": str((self.folder / saved_path(saved.check)).absolute()),
            "flags": saved.flags,
        }
        more = {"verdict": saved.verdict, "message": saved.message, "inputs": saved.inputs}
        return msgspec.json.encode(line | more | saved.check._asdict()) + b"\n"


def write_missing_folders(store: Store, tally: Tally) -> None:
    """Write from the store each case folder that the run should have and does not."""
    for name, (check, is_shrunk) in _wanted_folders(tally).items():
        if (path := store.folder / name).exists():
            continue
        if files := store.shrunk_case(check) if is_shrunk else store.case(check):
            path.parent.mkdir(exist_ok=True)
            with _aside(store.folder) as aside:
                write_files(aside, files)
                aside.rename(path)


def remove_partial(folder: Path) -> None:
    """Remove what a sweep that was killed left half written."""
    for path in folder.glob(f"{_PARTIAL}*"):
        shutil.rmtree(path)


def _wanted_folders(tally: Tally) -> dict[str, tuple[CheckId, bool]]:
    """For the path of each case folder, its check and whether it holds the shrunk case."""
    findings = {f"findings/{x.name}": (x.sighting.check, bool(x.diagnosis)) for x in tally.grouping}
    return findings | {unconfirmed_path(check): (check, False) for check in tally.unconfirmed_kept}


@contextmanager
def _aside(folder: Path) -> Iterator[Path]:
    """A path outside `findings`, so that nothing half made or half removed is ever in there."""
    with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=folder) as partial:
        yield Path(partial) / "case"
