"""Collects case folders as tests: `pytest -p mlirfuzz.pytest_plugin corpus`."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from mlirfuzz.cases.record import read_record
from mlirfuzz.errors import UserError
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.replay import Change, replay_entry


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mlirfuzz-iree", help="The IREE release or build folder to replay on.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name == "case.json" and file_path.with_name("case.mlir").exists():
        return CaseFolder.from_parent(parent, path=file_path)
    return None


class CaseFolder(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            yield Entry.from_parent(self, name=read_record(self.path.parent).target)
        except UserError as error:
            raise self.CollectError(str(error)) from error


class Entry(pytest.Item):
    """As in `mlirfuzz replay`, only a regression fails. A bug that is still there is an xfail."""

    def runtest(self) -> None:
        try:
            iree = find_iree(self.config.getoption("mlirfuzz_iree"))
            result = replay_entry(self.path.parent, iree, DEFAULT_TIMEOUT)
        except UserError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        summary = f"{result.outcome.verdict}: {result.outcome.message}"
        match result.change:
            case Change.REGRESSION:
                pytest.fail(f"{summary} (recorded: {result.recorded})", pytrace=False)
            case Change.KNOWN:
                pytest.xfail(summary)
            case Change.SKIPPED:
                pytest.skip(summary)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.parent.name
