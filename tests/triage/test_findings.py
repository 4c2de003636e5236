from dataclasses import replace
from random import Random

import pytest

from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.triage.findings import Findings
from mlirfuzz.triage.sighting import CheckId, Diagnosis, Sighting

WRONG = Outcome(Verdict.MISMATCH, input_set=0)


def error(message, failing_pass="APass"):
    signature = f"{failing_pass}: {message}"
    return Outcome(Verdict.COMPILE_ERROR, signature=signature, failing_pass=failing_pass)


def bug(needs, *flags, outcome=WRONG, cures=""):
    return Diagnosis("cpu", flags, outcome, frozenset(needs.split()), "", frozenset(cures.split()))


def sightings(*causes):
    """Each bug seen in a case of its own, which also has the traits that come with it."""
    found = {}
    for case, (cause, others) in enumerate(causes):
        place, traits = CheckId(case, cause.target, "set"), cause.needs | set(others.split())
        found[
            Sighting(place, cause.flags, cause.outcome, traits, cause.flags, digest=str(case))
        ] = cause
    return found


def settle(causes, known=None, order=list):
    """The findings once all that asks to be shrunk is, and how many shrinks that took."""
    findings, shrinks = Findings(known), 0
    for sighting in order(causes):
        findings.add(sighting)
    while waiting := order(findings.to_shrink()):
        findings.diagnose(waiting[0].check, causes[waiting[0]])
        shrinks += 1
    return list(findings), shrinks


def counts(*causes):
    findings, _ = settle(sightings(*(x if isinstance(x, tuple) else (x, "") for x in causes)))
    return sorted(finding.count for finding in findings)


LEGALIZE = error("failed to legalize operation 'vector.transfer_read'")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (bug("conv", outcome=error("x")), bug("pad", "--a", outcome=error("x"))),
        (bug("conv quantized i8", outcome=error("x")), bug("conv quantized", outcome=error("y"))),
        (bug("conv strided", outcome=error("x")), bug("conv strided", outcome=error("x", "Other"))),
        (bug("conv dynamic i8", outcome=LEGALIZE), bug("conv dynamic i16", outcome=LEGALIZE)),
        (bug("conv", "--a", "--x-target-cpu=v2"), bug("conv", "--a", "--x-target-cpu=v4")),
        (replace(bug("conv pad"), minimal=False), bug("conv")),
        (bug("depthwise broadcast gather"), bug("pooling gather dynamic")),
    ],
    ids=["signature", "pass", "message", "vague", "cpu", "unfinished", "rare"],
)
def test_two_faces_of_one_bug_are_one_finding(one, other):
    assert counts(one, other) == [2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (bug("conv", outcome=error("x")), bug("conv", outcome=error("y", "Other"))),
        (bug("conv quantized", outcome=error("x")), bug("conv dynamic", outcome=error("y"))),
        (bug("conv dynamic", outcome=LEGALIZE), bug("pack gather", outcome=LEGALIZE)),
        (bug("contraction"), bug("contraction", "--a")),
        (bug("contraction", "--a"), bug("contraction", "--b")),
        (bug("contraction wide", cures="a"), bug("contraction", cures="b")),
        (bug("contraction"), replace(bug("contraction"), target="gpu")),
        (bug("conv index"), bug("conv")),
        (bug("conv f16", cures="host"), bug("pooling f16", cures="host")),
        (bug("conv f16"), bug("conv i8")),
    ],
    ids=[
        "pass",
        "needs",
        "vague",
        "default",
        "flags",
        "cures",
        "target",
        "minimal",
        "f16",
        "types",
    ],
)
def test_two_bugs_that_look_alike_are_two_findings(one, other):
    assert counts(one, other) == [1, 1]


def test_a_common_bug_is_soon_no_longer_shrunk():
    findings, shrinks = settle(sightings(*((bug("conv"), f"trait{x}") for x in range(1000))))
    assert ([x.count for x in findings], shrinks) == ([1000], 5)


def test_a_bug_whose_cases_another_seems_to_explain_is_still_found():
    general, hidden = bug("conv", cures="a"), bug("conv pad", cures="b")
    assert len(counts((general, ""), *((hidden, f"trait{x}") for x in range(5)))) == 2


def test_a_wrong_result_of_a_new_form_is_shrunk_although_another_seems_to_explain_it():
    plain, hidden = bug("conv", cures="no-igemm"), bug("conv quantized", cures="no-igemm")
    assert counts(plain, (plain, "dynamic"), hidden) == [1, 2]


def test_the_order_of_arrival_changes_nothing():
    rng = Random(0)
    bugs = [bug("conv"), bug("conv pad", cures="a"), bug("pack", "--a"), bug("", outcome=LEGALIZE)]
    causes = sightings(*((rng.choice(bugs), f"trait{rng.randrange(30)}") for _ in range(200)))
    for _ in range(5):
        assert settle(causes, order=lambda x: rng.sample(list(x), len(x))) == settle(causes)


def test_wrong_results_come_first_and_then_the_default_flags():
    bugs = [
        bug("conv"),
        bug("pack", "--a"),
        bug("pad", outcome=error("x")),
        bug("slice", "--a", outcome=replace(error("y"), verdict=Verdict.COMPILE_CRASH)),
    ]
    findings, _ = settle(sightings(*((x, "") for x in reversed(bugs))))
    assert [finding.diagnosis for finding in findings] == bugs


def test_a_known_bug_steps_aside_and_hides_no_other():
    crash, wrong, new = bug("pad", outcome=error("x")), bug("conv index"), bug("conv")
    causes = sightings((crash, ""), (wrong, "pad"), (new, ""))
    findings, shrinks = settle(causes, known={"a": [crash], "b": [wrong]})
    assert [x.known for x in findings] == [None, "b", "a"]
    assert shrinks == 2


@pytest.mark.parametrize(
    ("found", "rule"),
    [
        (bug("conv pad f16", cures="a b"), "same cures"),
        (replace(bug("conv pad dynamic"), guilty_pass="APass"), "same pass"),
        (bug("conv pad"), None),
        (bug("conv pad", cures="c"), None),
        (bug("conv pad quantized", cures="a b"), None),
        (bug("conv", cures="a b"), None),
        (bug("conv pad", "--flag", cures="a b"), None),
        (replace(bug("conv pad", cures="a b"), guilty_pass="OtherPass"), None),
    ],
    ids=[
        "cures",
        "pass",
        "no cure",
        "other cure",
        "needs more",
        "needs less",
        "needs a flag",
        "other pass",
    ],
)
def test_a_wrong_result_is_known_only_on_evidence(found, rule):
    entry = replace(bug("conv pad", cures="a b"), guilty_pass="APass")
    [finding], _ = settle(sightings((found, "")), known={"entry": [entry]})
    assert finding.known_by == rule


def test_a_failure_without_evidence_is_not_counted_under_a_known_bug():
    old, new = bug("conv", cures="a"), bug("conv")
    findings, _ = settle(sightings((old, ""), (new, "f16")), known={"entry": [old]})
    assert [(x.known, x.count) for x in findings] == [(None, 1), ("entry", 1)]


def test_a_finding_names_the_rules_that_merged_it():
    one, other = (replace(bug(f"{x} pad"), guilty_pass="APass") for x in ("conv", "pooling"))
    [finding], _ = settle(sightings((one, ""), (other, "")))
    assert finding.merged_by == ("same pass",)
