"""A run folder of each released format, as that release wrote it. Never write these anew."""

import shutil
from pathlib import Path

import pytest

SWEEP = "sweep", "--seed=5", "--cases=6", "--ops=quantized_matmul", "--flag-sets=default"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda x: x.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_it_is_reported_whole(stored, mlirfuzz):
    report = mlirfuzz("report", stored, "--sample=0", "--json").json
    [finding] = report["findings"]
    assert (report["verdicts"], finding["count"]) == ({"pass": 4, "compile-error": 2}, 2)
    assert "linalg.quantized_matmul" in Path(finding["path"], "issue.md").read_text()


def test_its_bugs_are_known_to_a_new_sweep(stored, mlirfuzz):
    ran = mlirfuzz(*SWEEP, "--no-shrink", "--known", stored, "--json")
    assert ran.status == 0 and all(x["known"] for x in ran.json["findings"])
    assert ran.json["checks"] == 6
