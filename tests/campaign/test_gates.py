"""A sweep or a replay in CI must not exit 0 on a new bug, nor when it did not do its job."""

import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Outcome, Verdict
from tests.campaign.sweeps import ERROR_AT_3, fails, tiny_sweep, wait_until
from tests.programs import CRASH, case, doubles, matmul, when

REFUSES_3 = f"if '<3x2xf32' in source: {fails('three rows are unsupported')}"
GENERATED = ["sweep", "--seed=1", "--ops=dot", "--dtypes=f32", "--flag-sets=default", "--jobs=1"]


def junit_counts(path):
    [suite] = ElementTree.parse(path).getroot()
    return int(suite.get("failures")), int(suite.get("errors"))


def test_a_new_refusal_is_a_regression_in_a_replay(checker, planted, mlirfuzz, tmp_path):
    for rows in 2, 3:
        entry = tmp_path / f"corpus/{rows}"
        write_folder(entry, checker, case(matmul(rows, 1, 2)), (), Outcome(Verdict.PASS))
    assert not (entry / "repro.sh").exists()
    ran = mlirfuzz("replay", "corpus", "--iree", planted(REFUSES_3), "--jobs=1", "--json")
    assert (ran.status, ran.json["changes"]) == (1, {"pass": 1, "regression": 1})


@pytest.mark.parametrize(("baseline", "findings"), [("", ["compile-error"]), (REFUSES_3, [])])
def test_a_refusal_is_a_finding_where_the_baseline_passes(
    planted, mlirfuzz, tmp_path, baseline, findings
):
    builds = ["--iree", planted(REFUSES_3), "--baseline-iree", planted(baseline)]
    ran = mlirfuzz(*tiny_sweep(tmp_path), "--cases=2", "--jobs=1", "--json", *builds)
    assert (ran.status, [x["verdict"] for x in ran.json["findings"]]) == (len(findings), findings)


@pytest.mark.parametrize(
    "condition",
    ["source.count('func.func') > 1", "source.count('linalg.') > 1 and '%p1_' in source"],
    ids=["two functions", "only as a module"],
)
def test_a_module_that_fails_while_its_cases_compile_is_a_finding(
    planted, mlirfuzz, repro, condition
):
    build = planted(f"if '@group' in source and {condition}: {CRASH}")
    words = "--cases=12", "--no-shrink", "--json"
    ran = mlirfuzz(*GENERATED, *words, "--iree", build)
    assert ran.status == 1 and {x["verdict"] for x in ran.json["findings"]} == {"compile-crash"}
    path = ran.json["findings"][0]["path"]
    assert (repro(path, build).status, repro(path).status) == (1, 0)
    assert mlirfuzz("check", path, "--iree", build).status == 1


def test_compile_failures_that_the_baseline_shares_do_not_count_as_running(
    planted, mlirfuzz, tmp_path
):
    build = planted(ERROR_AT_3)
    words = "--cases=2", "--jobs=1", "--iree", build, "--baseline-iree", build, "--junit=x.xml"
    ran = mlirfuzz(*tiny_sweep(tmp_path), *words, "--", "--iree-llvmcpu-target-cpu=bdver4")
    assert ran.status == 2 and "nothing was executed on llvm-cpu" in ran.err
    assert junit_counts(tmp_path / "x.xml") == (0, 1)


def test_a_sweep_that_is_terminated_is_not_green(planted, tmp_path):
    hang = when("<7x2xf32", "(open('hanging', 'w').close(), time.sleep(999))")
    words = [*tiny_sweep(tmp_path), "--cases=4", "--jobs=2", "--junit=x.xml", "--out=run"]
    command = [sys.executable, "-m", "mlirfuzz", *words, "--iree", planted(hang), "--save-all"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as sweep:
        checks = tmp_path / "run/checks.jsonl"
        wait_until(lambda: (tmp_path / "hanging").exists() and checks.stat().st_size)
        sweep.send_signal(signal.SIGTERM)
        assert "interrupted" in sweep.communicate()[1]
    assert (sweep.returncode, junit_counts(tmp_path / "x.xml")) == (2, (0, 1))


def test_a_template_that_fails_only_as_written_is_shrunk_as_text(planted, mlirfuzz, tmp_path):
    words = tiny_sweep(tmp_path)
    template = tmp_path / "rows/3.mlir"
    spare = "  %spare = arith.constant 1 : i32\n  %0 = linalg.matmul {as_written}"
    template.write_text(template.read_text().replace("  %0 = linalg.matmul", spare))
    build = planted(when("as_written", fails("an attribute")))
    ran = mlirfuzz(*words, "--cases=2", "--jobs=1", "--json", "--iree", build)
    [finding] = ran.json["findings"]
    text = (tmp_path / finding["path"] / "case.mlir").read_text()
    assert finding["shrunk"] and "as_written" in text and "arith.constant 1" not in text


@pytest.mark.parametrize(
    ("runtime", "cause"), [("exit 1", "the baseline cannot copy"), ("exit 127", "does not start")]
)
def test_a_baseline_that_runs_nothing_excuses_nothing(planted, mlirfuzz, tmp_path, runtime, cause):
    ran = mlirfuzz(*tiny_sweep(tmp_path), "--cases=1", "--baseline-iree", planted(runtime=runtime))
    assert ran.status == 2 and cause in ran.err


def test_a_bug_that_is_known_on_one_target_is_new_on_another(planted, mlirfuzz, tmp_path):
    words = [*tiny_sweep(tmp_path), "--cases=1", "--no-shrink", "--iree", planted(doubles())]
    assert mlirfuzz(*words, "--out=cpu").status == 1
    ran = mlirfuzz(*words, "--target=llvm-cpu,vmvx", "--known=cpu", "--json")
    findings = [(x["targets"], bool(x["known"])) for x in ran.json["findings"]]
    assert (ran.status, findings) == (1, [(["vmvx"], False), (["llvm-cpu"], True)])
