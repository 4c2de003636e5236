from mlirfuzz.campaign.findings import Check, Findings, traits
from mlirfuzz.check.case import Case
from mlirfuzz.check.outcome import Outcome, Verdict
from mlirfuzz.program.dtypes import DType
from mlirfuzz.reduce.shrink import Failing
from tests.programs import conv, matmul

WRONG = Outcome(Verdict.MISMATCH, run=0)


def check(program, *flags, outcome=WRONG):
    return Check(0, "", flags, outcome, traits(program))


def group(*checks):
    findings = Findings()
    for each in checks:
        findings.add(each)
    return findings


def shrink_to(findings, first, program, *flags):
    [finding] = [x for x in findings if x.first is first]
    findings.record_shrunk(finding, Failing(Case(program, ()), flags, WRONG))


def counts(findings):
    return sorted(finding.count for finding in findings)


def test_compile_errors_group_by_signature_whatever_the_case():
    first, second = (Outcome(Verdict.COMPILE_ERROR, signature=x) for x in "ab")
    checks = [(conv(8, 1), first), (matmul(2, 2, 2), first), (conv(8, 1), second)]
    assert counts(group(*(check(program, outcome=x) for program, x in checks))) == [1, 2]


def test_wrong_results_merge_once_shrinking_shows_that_no_flag_is_needed():
    first = check(matmul(9, 9, 9), "--a")
    findings = group(first, check(matmul(5, 5, 5), "--b"), check(conv(8, 1), "--b"))
    assert counts(findings) == [1, 1, 1]
    shrink_to(findings, first, matmul(1, 1, 1))
    assert counts(findings) == [1, 2]


def test_a_wrong_result_without_what_the_shrunk_case_needs_becomes_its_own_finding():
    first = check(conv(9, stride=2))
    findings = group(first, check(conv(9, stride=1)))
    shrink_to(findings, first, conv(5, stride=2))
    assert counts(findings) == [1, 1]


def test_findings_that_shrink_to_the_same_case_are_one():
    halves, singles = check(matmul(9, 9, 9, DType.F16)), check(matmul(9, 9, 9, DType.BF16))
    findings = group(halves, singles)
    shrink_to(findings, halves, matmul(1, 1, 1))
    shrink_to(findings, singles, matmul(1, 1, 1))
    findings.add(check(matmul(4, 4, 4, DType.BF16)))
    assert counts(findings) == [3]


def test_wrong_results_are_listed_first():
    error = check(conv(8, 1), outcome=Outcome(Verdict.COMPILE_ERROR, signature="a"))
    findings = group(error, error, check(conv(8, 1), "--a"))
    assert [x.outcome.verdict for x in findings] == [Verdict.MISMATCH, Verdict.COMPILE_ERROR]
