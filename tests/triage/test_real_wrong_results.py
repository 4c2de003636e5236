"""Grouping, on the bugs of the corpus and the evidence that they have on record."""

from dataclasses import replace
from pathlib import Path

import pytest

from mlirfuzz.triage.corpus import entries
from mlirfuzz.triage.findings import Findings
from mlirfuzz.triage.known import known_in_corpus, recognize
from mlirfuzz.triage.sighting import CheckId, Sighting

BUGS = Path(__file__).parents[2] / "corpus/bugs"
UNUSED_ROW = {
    "dynamic-conv-slice-out-of-bounds",
    "dynamic-conv-unused-column",
    "dynamic-window-overrun",
    "gfx1100-pooling-window-grows",
    "strided-conv-unused-column",
}


@pytest.fixture(scope="module")
def bugs(iree):
    """Those at run time, and the compile failures that share a cause with one of them."""
    every = {Path(path).name: diagnosis for path, [diagnosis] in known_in_corpus(BUGS, iree)}
    return {x: y for x, y in every.items() if x in UNUSED_ROW or not y.outcome.failed_to_compile}


def test_the_faces_of_one_cause_are_one_finding_and_no_other_bugs_merge(bugs):
    findings = Findings()
    for number, (name, bug) in enumerate(bugs.items()):
        check = CheckId(number, bug.target, flag_set=name)
        findings.add(Sighting(check, (f"--{number}",), bug.outcome, bug.needs))
        findings.diagnose(check, bug)
    groups = {frozenset(name for _, name in finding.seen): finding for finding in findings}
    causes = {path.name: record.same_as or path.name for path, record in entries(BUGS).items()}
    for group in groups:
        assert len({causes[name] for name in group}) == 1, group
    merged = groups[frozenset(UNUSED_ROW)]
    assert merged.outcome.verdict.is_wrong_result and merged.merged_by == ("same pass",)
    assert merged.guilty_pass == "FoldUnitExtentDimsPass" and len(bugs) > 35


def test_an_entry_recognizes_its_own_bug_and_no_other(bugs):
    for name, bug in bugs.items():
        known = {x for x, entry in bugs.items() if recognize({x: [entry]}, bug.evidence)}
        # An entry whose pass only fails is no evidence about a result.
        blind = set() if bug.outcome.failed_to_compile else {"strided-conv-unused-column"}
        assert known == (UNUSED_ROW - blind if name in UNUSED_ROW else {name})


@pytest.mark.parametrize(
    ("entry", "change"),
    [
        ("aggressive-fusion-accumulator-reread", {"flags": ()}),
        ("vmvx-data-tiling-splat-operands", {"target": "llvm-cpu"}),
        ("mmt4d-ukernel-odd-tile", {"guilty_pass": "", "cures": None}),
    ],
    ids=["needs no flag", "another target", "no evidence"],
)
def test_a_look_alike_is_new(bugs, entry, change):
    found = replace(bugs[entry], digest="", **change)
    assert recognize({entry: [bugs[entry]]}, found.evidence) is None
