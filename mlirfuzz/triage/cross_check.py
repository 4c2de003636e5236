"""Checking the same cases on a GPU and on the emulator, to see where the two differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mlirfuzz.bisect.trial import try_case
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.flags import Flags


@dataclass(frozen=True)
class CrossCheck:
    path: Path
    hardware: Outcome
    emulator: Outcome

    @property
    def ran_on_both(self) -> bool:
        return all(
            outcome.verdict is Verdict.PASS
            or (outcome.verdict.is_bug and not outcome.failed_to_compile)
            for outcome in (self.hardware, self.emulator)
        )

    @property
    def differs(self) -> bool:
        """Two wrong results agree only if the same elements are reported wrong in the same way."""
        ours, theirs = ((x.verdict, repr(x.difference)) for x in (self.emulator, self.hardware))
        return self.ran_on_both and ours != theirs


def cross_check(
    folder: Path, hardware: Checker, emulator: Checker, extra: Flags
) -> Iterator[CrossCheck]:
    """Check every `.mlir` file under `folder`. One for another target loses its flags."""
    # The other files of a case folder are those that its flags name.
    found = sorted(folder.rglob("*.mlir"))
    files = [x for x in found if x.name == "case.mlir" or not x.with_name("case.json").exists()]
    if not files:
        raise UserError(f"there is no .mlir file in {folder}")
    for file in files:
        path = file.parent if file.name == "case.mlir" else file
        options = CaseOptions(
            target=hardware.target.name, flags=extra, iree=hardware.iree, timeout=hardware.timeout
        )
        opened = open_case(path, options)
        yield CrossCheck(
            path, *(try_case(x, opened.case, opened.flags) for x in (hardware, emulator))
        )
