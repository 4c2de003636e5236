from random import Random

import ml_dtypes
import numpy as np
import pytest

from mlirfuzz.check.case import draw_case
from mlirfuzz.generate.programs import draw_program, select
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.dtypes import DType
from tests.programs import case, matmul


@pytest.fixture(scope="module")
def runs():
    cases = (draw_case(Random(n), *draw_program(Random(n), select())) for n in range(300))
    return [run for drawn in cases for run in drawn.runs]


def test_results_are_exact(runs):
    assert all(expected.radius is None for run in runs for expected in run.expected)


def test_results_are_seldom_mostly_zero(runs):
    assert np.mean([np.mean(run.expected[0].value == 0) > 0.5 for run in runs]) < 0.05


def test_a_long_sum_in_a_narrow_type_is_exact_and_not_all_zero():
    for run in case(matmul(8, 8, 2048, DType.BF16)).runs:
        assert run.expected[0].radius is None
        assert np.count_nonzero(run.expected[0].value) > 32


@pytest.mark.parametrize("operand", [0, 1])
def test_some_run_shows_lost_precision_in_either_operand(operand):
    program = matmul(8, 8, 64)

    def shows(run):
        inputs = list(run.inputs)
        inputs[operand] = inputs[operand].astype(ml_dtypes.bfloat16).astype(np.float32)
        return compare(run.expected, [x.value for x in evaluate(program, inputs)])

    assert any(map(shows, case(program).runs))
