"""What the tests of sweeps share."""

import json
import time
from pathlib import Path

from tests.programs import CRASH, when

SMALL = ["sweep", "--seed", "1", "--ops", "matvec", "--dtypes", "f32", "--flag-sets", "default"]

# Cases of one op, which are quick to compile and to shrink.
TEMPLATE = """\
func.func @main(%a: tensor<ROWSx2xf32>, %b: tensor<2x1xf32>, %c: tensor<ROWSx1xf32>) -> tensor<ROWSx1xf32> {
  %0 = linalg.matmul
    ins(%a, %b : tensor<ROWSx2xf32>, tensor<2x1xf32>) outs(%c : tensor<ROWSx1xf32>) -> tensor<ROWSx1xf32>
  return %0 : tensor<ROWSx1xf32>
}
"""


def fails(message):
    """A fault's action: an error as a pass would give it."""
    return f"sys.exit({f'case.mlir:0:0: error: {message}'!r})"


ERROR_AT_3, CRASH_AT_5 = when("<3x2xf32", fails("three rows")), when("<5x2xf32", CRASH)


def tiny_sweep(folder):
    """The words for a sweep whose cases have 2, 3, 5 and 7 rows by turns."""
    (folder / "rows").mkdir()
    for rows in "2357":
        (folder / f"rows/{rows}.mlir").write_text(TEMPLATE.replace("ROWS", rows))
    return ["sweep", "--seed", "1", "--templates", "rows", "--flag-sets", "default"]


def essence(result, cwd):
    """What two sweeps with the same findings agree on, given what each printed with `--json`."""
    folders = sorted((cwd / result["path"] / "findings").iterdir())
    assert folders == sorted(cwd / finding["path"] for finding in result["findings"])
    findings = [x | {"path": Path(x["path"]).name} for x in result["findings"]]
    cases = [(folder / "case.mlir").read_text() for folder in folders]
    return result["cases"], result["verdicts"], findings, cases


def saved_checks(folder):
    lines = map(json.loads, (folder / "checks.jsonl").read_text().splitlines())
    return sorted((Path(x["mlir"]).read_text(), x["flags"], x["verdict"]) for x in lines)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
