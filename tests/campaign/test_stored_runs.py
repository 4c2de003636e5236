"""Run folders as release 0.1.0 wrote them. Never write these anew."""

import shutil
from pathlib import Path

import pytest

from mlirfuzz.campaign import schema
from mlirfuzz.campaign.results import BlockResult
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.oracle.compare import Difference
from mlirfuzz.triage.sighting import CheckId, Diagnosis, Sighting

HERE = Path(__file__).parent
# The bug of the first folder: a quantized matmul whose accumulator is not i32.
QUANTIZED = """\
func.func @main(%a: tensor<3x2xi8>, %b: tensor<2x5xi8>, %c: tensor<3x5xi16>) -> tensor<3x5xi16> {
  %z = arith.constant 3 : i32
  %0 = linalg.quantized_matmul ins(%a, %b, %z, %z : tensor<3x2xi8>, tensor<2x5xi8>, i32, i32)
      outs(%c : tensor<3x5xi16>) -> tensor<3x5xi16>
  return %0 : tensor<3x5xi16>
}
"""


@pytest.fixture
def shrunk(tmp_path):
    return shutil.copytree(HERE / "format-1", tmp_path / "stored")


@pytest.fixture
def unshrunk(tmp_path):
    return shutil.copytree(HERE / "format-1-unshrunk", tmp_path / "stored")


def test_it_is_reported_whole_and_its_store_is_left_as_it_was(shrunk, mlirfuzz):
    before = (shrunk / "run.sqlite").read_bytes()
    report = mlirfuzz("report", shrunk, "--sample=0", "--json").json
    [finding] = report["findings"]
    assert (report["verdicts"], finding["count"]) == ({"pass": 4, "compile-error": 2}, 2)
    assert "linalg.quantized_matmul" in Path(finding["path"], "issue.md").read_text()
    assert (shrunk / "run.sqlite").read_bytes() == before


def test_its_bugs_are_known_to_a_new_sweep(shrunk, mlirfuzz, tmp_path):
    (tmp_path / "case.mlir").write_text(QUANTIZED)
    words = "--templates=case.mlir", "--cases=1", "--flag-sets=default", "--no-shrink", "--json"
    [finding] = mlirfuzz("sweep", *words, "--known", shrunk).json["findings"]
    assert (finding["known"], finding["known_by"]) == (str(shrunk), "same diagnostic")


def test_it_resumes_and_shrinks_the_case_that_it_found(unshrunk, mlirfuzz, repro):
    [found] = (unshrunk / "findings").iterdir()
    ran = mlirfuzz("sweep", "--resume", "--out", unshrunk, "--jobs=1", "--json")
    [finding] = ran.json["findings"]
    assert (ran.status, ran.json["verdicts"], finding["count"]) == (1, {"mismatch": 3}, 3)
    assert finding["shrunk"] and f"{finding['path']}-unshrunk" == str(found)
    assert repro(finding["path"]).status == 1


def test_it_resumes_with_more_cases_and_keeps_what_it_had(unshrunk, mlirfuzz):
    [found] = (unshrunk / "findings").iterdir()
    text = (found / "case.mlir").read_text()
    words = "--resume", "--out", unshrunk, "--cases=4", "--no-shrink", "--jobs=1", "--json"
    assert mlirfuzz("sweep", *words).json["cases"] == 4
    shutil.rmtree(found)
    assert mlirfuzz("report", unshrunk, "--sample=0").status == 0
    assert (found / "case.mlir").read_text() == text


def test_the_schema_keeps_every_field_that_is_not_in_the_case_folder():
    difference = Difference(0, 1, 2, (3,), "4", "5", "all zero")
    flags = dict.fromkeys(["refused", "emulated", "rounded", "guarded", "later_call"], True)
    outcome = Outcome(
        Verdict.FLAKY, "m", "s", "", "P", input_set=1, device=("d",), difference=difference,
        judged=0.5, rate=0.25, hidden_from_tools=True, **flags,
    )  # fmt: skip
    check, words = CheckId(1, "t", "f"), frozenset("ab")
    sighting = Sighting(check, ("--a",), outcome, words, ("--b",), (check,), words, "P", "d", True)
    block = BlockResult(0, 1, False, ["t"], [], {"r": 1}, [sighting], [sighting], [])
    known = {"k": [Diagnosis("t", ("--a",), outcome, words, "form", words, False, "P", "d")]}
    for type_, value in (BlockResult, block), (schema.KnownEntry, known):
        assert schema.unpack(type_, schema.pack(type_, value)) == value
