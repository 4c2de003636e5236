"""The folder in which a sweep leaves its findings."""

import itertools
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from mlirfuzz.campaign.findings import Check, Finding
from mlirfuzz.campaign.work import Saved
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.folder import write_folder
from mlirfuzz.errors import UserError
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.reduce.shrink import Failing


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


class RunFolder:
    def __init__(self, wanted: Path | None, checker: Checker) -> None:
        self.path = new_folder(wanted, time.strftime("mlirfuzz-runs/%Y%m%d-%H%M%S"))
        self.checker = checker
        self.numbers = itertools.count(1)
        (self.path / "findings").mkdir()

    def write_finding(self, finding: Finding, failing: Failing) -> None:
        """Write a finding's folder, and only then remove the one that it had."""
        assert failing.case.program is not None
        ops = [name for name in failing.case.program.op_names if name != "fill"] or ["fill"]
        named = [name for name in ops if name in NAMED_OPS]
        name = f"{next(self.numbers):03}-{failing.outcome.verdict}-{(named or ops)[0]}"
        path = self.path / "findings" / name
        write_folder(path, self.checker, failing.case, failing.flags, failing.outcome)
        self.remove_finding(finding)
        finding.path = path

    def remove_finding(self, finding: Finding) -> None:
        if finding.path is not None:
            with tempfile.TemporaryDirectory(prefix=".partial-", dir=self.path) as trash:
                finding.path.rename(Path(trash) / finding.path.name)
            finding.path = None

    def save_check(self, check: Check, saved: Saved) -> None:
        """Add to `checks.jsonl`."""
        name = re.sub(r"[^\w.-]", "_", f"{check.case:06}-{check.flag_set}")
        mlir = (self.path / "cases" / f"{name}.mlir").absolute()
        mlir.parent.mkdir(exist_ok=True)
        mlir.write_bytes(saved.text)
        line = {
            "mlir": str(mlir),
            "flags": self.checker.all_flags(check.flags),
            "verdict": check.outcome.verdict,
            "inputs": saved.inputs,
            "case": check.case,
            "flag_set": check.flag_set,
            "message": check.outcome.message,
        }
        with (self.path / "checks.jsonl").open("ab") as file:
            file.write(msgspec.json.encode(line) + b"\n")
