import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.cases.record import Record, read_record
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.triage.corpus import entries, recorded_verdict
from mlirfuzz.triage.replay import Change, Replayed
from tests.programs import case, doubles, matmul

CORPUS = Path(__file__).parents[2] / "corpus"


@pytest.fixture
def corpus(checker, tmp_path):
    """Two entries, of which the one with seven rows is recorded as a bug."""
    for rows, verdict in [(2, Verdict.PASS), (7, Verdict.MISMATCH)]:
        entry = tmp_path / f"corpus/rows {rows}"
        write_folder(entry, checker, case(matmul(rows, 2, 3)), (), Outcome(verdict, input_set=0))
    return tmp_path / "corpus"


@pytest.mark.parametrize(
    ("wrong_rows", "status", "changes"),
    [
        ([7], 0, {"pass": 1, "known": 1}),
        ([], 0, {"pass": 1, "fixed": 1}),
        ([2, 7], 1, {"regression": 1, "known": 1}),
    ],
)
def test_only_a_regression_fails_a_replay(corpus, planted, mlirfuzz, wrong_rows, status, changes):
    build = planted(doubles(f"dims[0] in {wrong_rows}"))
    ran = mlirfuzz("replay", corpus, "--iree", build, "--json", "--jobs", 1, "--junit", "x.xml")
    assert (ran.status, ran.json["changes"]) == (status, changes)
    [suite] = ElementTree.parse(corpus.parent / "x.xml").getroot()
    assert [int(suite.get(x)) for x in ("tests", "failures")] == [2, status]


def test_a_fix_is_pointed_out_and_can_be_recorded(corpus, mlirfuzz, iree):
    ran = mlirfuzz("replay", corpus, "--update", "--jobs", 1)
    assert f"fixed      {corpus / 'rows 7'} (recorded: mismatch)" in ran.out
    assert read_record(corpus / "rows 7").verdicts == {iree.release: Verdict.PASS}


def test_a_release_without_a_verdict_takes_that_of_the_nearest_before_it():
    verdicts = {"3.10.0": Verdict.PASS, "3.9.0": Verdict.MISMATCH, "2.9.0": Verdict.TIMEOUT}
    record = Record(
        format=1, target="", flags=(), verdict=Verdict.FLAKY, summary="", verdicts=verdicts
    )
    releases = ["20241104.1068", "3.9.1", "3.15.0", None]
    assert [recorded_verdict(record, x) for x in releases] == [
        "timeout",
        "mismatch",
        "pass",
        "pass",
    ]


def test_adding_a_finding_copies_it_and_replaces_nothing(corpus, mlirfuzz, tmp_path):
    assert mlirfuzz("add", corpus / "rows 7", "other").status == 0
    assert list(entries(tmp_path / "other")) == [tmp_path / "other/rows 7"]
    again = mlirfuzz("add", corpus / "rows 7", "other")
    assert again.status == 2 and "already exists" in again.err


def test_an_empty_corpus_is_not_a_success(mlirfuzz, tmp_path):
    ran = mlirfuzz("replay", tmp_path)
    assert ran.status == 2 and "no case folder" in ran.err


def test_our_corpus_has_a_passing_case_for_every_op(iree):
    passing = [x for x, record in entries(CORPUS).items() if record.verdict is Verdict.PASS]
    words = {word for path in passing for word in (path / "case.mlir").read_text().split()}
    assert {f"linalg.{name}" for name in NAMED_OPS.keys() - lacking_spellings(iree)} <= words


@pytest.mark.parametrize(("guarded", "change"), [(True, Change.KNOWN), (False, Change.REGRESSION)])
def test_a_known_overrun_may_crash_where_it_once_gave_a_wrong_result(guarded, change):
    now = Outcome(Verdict.RUNTIME_CRASH, input_set=0, guarded=guarded)
    assert Replayed(Path("entry"), Verdict.MISMATCH, now).change is change


def test_the_docs_list_the_bugs_that_the_newest_release_has():
    bugs = entries(CORPUS / "bugs")
    open_bugs = {x.name for x, record in bugs.items() if recorded_verdict(record, None).is_bug}
    page = (CORPUS.parent / "docs/bugs.md").read_text()
    assert set(re.findall(r"\(\.\./corpus/bugs/([\w-]+)\)", page)) == open_bugs
