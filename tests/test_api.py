import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from mlirfuzz import api
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.program.render import render
from mlirfuzz.strategies import programs
from tests.programs import case, doubles, matmul


@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(programs(ops="matmul", dtypes="f32"))
def test_drawn_programs_can_be_checked(drawn):
    assert "matmul" in drawn.program.op_names
    assert api.check(drawn).verdict is api.Verdict.PASS


def test_a_failing_case_is_shrunk_and_saved_and_a_passing_one_is_not(planted, tmp_path):
    build, small = planted(doubles()), tmp_path / "small"
    shrunk = api.shrink(case(matmul(2, 1, 1)), iree=build, out=small)
    assert shrunk.case.program.result_types[0].shape == (1, 1)
    assert api.check(small, iree=build).verdict is api.Verdict.MISMATCH
    assert api.shrink(str(small)) is None


def test_the_shards_of_a_sweep_check_its_cases_between_them(tmp_path):
    options = {"cases": 3, "seed": 1, "ops": "dot", "dtypes": ["f32"], "flag_sets": "default"}
    tallies = [api.sweep(out=tmp_path / x, shard=f"{x}/2", jobs=1, **options) for x in "12"]
    assert [(x.done, x.checks, x.findings) for x in tallies] == [
        ([range(1)], 1, []),
        ([range(1, 3)], 2, []),
    ]


def test_bad_requests_raise_user_errors(tmp_path):
    with pytest.raises(api.UserError, match="no op"):
        programs(ops="matmull")
    with pytest.raises(api.UserError, match="--no-such-flag"):
        api.check(case(matmul(1, 1, 1)), flags="--no-such-flag")
    with pytest.raises(api.UserError, match="cases must be positive"):
        api.sweep(out=tmp_path, cases=0)


def test_a_corpus_is_collected_as_tests(checker, planted, tmp_path):
    for rows, verdict in [(2, api.Verdict.PASS), (3, api.Verdict.PASS), (7, api.Verdict.MISMATCH)]:
        outcome = api.Outcome(verdict, input_set=0)
        write_folder(tmp_path / f"rows {rows}", checker, case(matmul(rows, 2, 3)), (), outcome)
    command = [sys.executable, "-m", "pytest", "-p", "mlirfuzz.pytest_plugin"]
    command.append(f"--mlirfuzz-iree={planted(doubles('dims[0] > 2'))}")
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "FAILED rows 3/case.json" in out and "1 failed, 1 passed, 1 xfailed" in out


def test_check_takes_what_the_command_takes(tmp_path):
    text = render(matmul(1, 1, 2)) + render(matmul(1, 1, 1), function="other")
    (path := tmp_path / "two.mlir").write_text(text)
    given = {"function": "main", "inputs": [np.ones((1, 2), np.float32), "2x1xf32=3"]}
    outcomes = [
        api.check(path, expected=[f"1x1xf32={value}"], device="local-task", **given)
        for value in (6, 7)
    ]
    assert [x.verdict for x in outcomes] == [api.Verdict.PASS, api.Verdict.MISMATCH]
    assert outcomes[1].device == ("--device=local-task",)
