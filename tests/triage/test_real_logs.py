"""Grouping, on what IREE 3.14.0 printed in real sweeps. The causes are model-labelled.

`logs/CAUSE/N.log` is the start of the log of `logs/CAUSE/N.mlir`. Not all cases are shrunk.
"""

from pathlib import Path

from mlirfuzz.cases.header import read_header
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.program.read import read
from mlirfuzz.program.traits import traits
from mlirfuzz.toolchain.diagnostics import Cause, diagnose
from mlirfuzz.toolchain.process import Finished
from mlirfuzz.triage.findings import Findings
from mlirfuzz.triage.sighting import CheckId, Diagnosis, Sighting

LOGS = sorted(Path(__file__).parent.glob("logs/*/*.log"))
VERDICTS = {Cause.ERROR: Verdict.COMPILE_ERROR, Cause.CRASH: Verdict.COMPILE_CRASH}


def test_no_two_causes_share_a_finding_and_few_have_two():
    findings = Findings()
    for number, log in enumerate(LOGS):
        failure, source = diagnose(Finished(1, log.read_text())), log.with_suffix(".mlir")
        outcome = Outcome(
            VERDICTS[failure.cause], signature=failure.signature, failing_pass=failure.failing_pass
        )
        # The first three are the target's own.
        flags, needs = read_header(source.read_bytes()).flags[3:], traits(read(source.read_text()))
        place = CheckId(number, "llvm-cpu", flag_set=log.parent.name)
        findings.add(Sighting(place, flags, outcome, needs))
        findings.diagnose(place, Diagnosis("llvm-cpu", flags, outcome, needs))
    causes = [{cause for _, cause in finding.seen} for finding in findings]
    assert all(len(each) == 1 for each in causes)
    # One quantized conv still has a pad that it does not need, and so stays apart from the other.
    assert (len(LOGS), len(set().union(*causes)), len(causes)) == (13, 8, 9)
