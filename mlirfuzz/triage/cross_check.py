"""Checking the same cases on a GPU and on the emulator, to see where the two differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mlirfuzz.bisect.trial import try_case
from mlirfuzz.cases.load import Given, load_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.flags import Flags, override


@dataclass(frozen=True)
class CrossCheck:
    path: Path
    hardware: Outcome
    emulator: Outcome

    @property
    def ran_on_both(self) -> bool:
        return all(
            outcome.verdict is Verdict.PASS or (outcome.verdict.is_bug and outcome.run is not None)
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
    files = sorted(folder.rglob("*.mlir"))
    if not files:
        raise UserError(f"there is no .mlir file in {folder}")
    for file in files:
        path = file.parent if file.name == "case.mlir" else file
        case, header = load_case(path, Given(iree=hardware.iree, timeout=hardware.compiler.timeout))
        flags = override(header.flags_on(hardware.target.name), extra)
        yield CrossCheck(path, try_case(hardware, case, flags), try_case(emulator, case, flags))
