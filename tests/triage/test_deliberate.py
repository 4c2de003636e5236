from dataclasses import replace
from pathlib import Path

from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.triage.deliberate import deliberate_reason
from mlirfuzz.triage.findings import Findings
from mlirfuzz.triage.known import with_evidence
from mlirfuzz.triage.sighting import CheckId, Sighting

DROPS_NAN = Path(__file__).parents[2] / "corpus/bugs/gfx1100-maximumf-drops-nan"


def test_a_dropped_nan_is_labelled_only_where_iree_means_it(iree):
    opened = open_case(DROPS_NAN)
    with Checker(iree, opened.target) as checker:
        failing = Failing(opened.case, (), checker.confirm(opened.case, ()))
        sighting = Sighting(
            CheckId(0, "gfx1100", "default"), (), failing.outcome, frozenset(), digest="0"
        )
        findings = Findings()
        findings.add(with_evidence(checker, {}, sighting, failing))
    assert ([x.known_by for x in findings], findings.to_shrink()) == (["deliberate"], [])
    assert not deliberate_reason(find_target("llvm-cpu"), failing)
    other = replace(failing.outcome, got=(failing.outcome.got[0] + 1,))
    assert not deliberate_reason(opened.target, replace(failing, outcome=other))
