from random import Random

import ml_dtypes
import numpy as np
import pytest

from mlirfuzz.cases.case import draw_case
from mlirfuzz.generate.data import is_approximate
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.expected import is_conclusive
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.registry import COMPOSITES
from mlirfuzz.program.scalar import cast
from tests.programs import CONVS_AND_MATMULS, case, matmul


@pytest.fixture(scope="module")
def cases():
    return [draw_case(Random(n), *draw_program(Random(n), CONVS_AND_MATMULS)) for n in range(250)]


def test_results_are_exact(cases):
    exact = [
        all(x.radius is None for x in run.expected()) for drawn in cases for run in drawn.input_sets
    ]
    assert np.mean(exact) > 0.995


def test_layers_are_exact_without_approximate_functions_and_conclusive_with_them():
    layers = select([*COMPOSITES, "*_block"])
    drawn = [draw_case(Random(n), *draw_program(Random(n), layers)) for n in range(60)]
    exact = [run for x in drawn if not is_approximate(x.program) for run in x.input_sets]
    assert np.mean([all(x.radius is None for x in run.expected()) for run in exact]) > 0.97
    assert np.mean([is_conclusive(run.expected()) for x in drawn for run in x.input_sets]) > 0.99


def test_results_are_seldom_mostly_zero_or_not_finite(cases):
    def telling(run):
        values = run.expected()[0].value.astype(float)
        return np.mean(np.isfinite(values) & (values != 0)) > 0.3

    assert np.mean([telling(run) for drawn in cases for run in drawn.input_sets]) > 0.95


def test_a_fault_in_one_element_of_any_operand_almost_always_changes_the_output(cases):
    """The fault reads another element in place of the right one, in every run, as bad code does."""
    rng, shown = Random(0), []
    for drawn in (x for x in cases if not extent_names(x.program)):
        for operand, array in enumerate(drawn.input_sets[0].inputs):
            if array.size < 4:
                continue
            place, other = rng.sample(range(array.size), 2)

            def shows(run, values, drawn=drawn, operand=operand, place=place):
                inputs = [x.copy() for x in run.inputs]
                inputs[operand].flat[place] = values
                return bool(
                    compare(run.expected(), [x.value for x in evaluate(drawn.program, inputs)])
                )

            # An element in an unused row, or in a part that is sliced away, matters to no input.
            if any(shows(run, run.inputs[operand].flat[other]) for run in drawn.input_sets):
                shown.append(True)
            elif any(
                shows(drawn.input_sets[0], np.array(x).astype(array.dtype)) for x in (100, -101)
            ):
                shown.append(False)
    assert len(shown) > 400
    assert np.mean(shown) > 0.95


def test_rounding_to_a_narrow_result_meets_ties_and_carries():
    build = Sketch(Random(0), select())
    program = matmul(40, 40, 9)
    build.nodes = list(program.nodes)
    narrow = build.elementwise((40, 40), [program.results[0]], lambda x: cast(x, DType.F16))
    run = case(build.finish(narrow)).input_sets[2]
    wide, rounded = evaluate(program, run.inputs)[0].value, run.expected()[0].value
    with np.errstate(invalid="ignore"):
        assert (abs(wide - rounded) == np.spacing(abs(rounded)) / 2).sum() > 5
    assert (np.frexp(wide)[1] < np.frexp(rounded)[1]).sum() > 5


def test_a_long_sum_in_a_narrow_type_is_exact_and_not_all_zero():
    for run in case(matmul(8, 8, 2048, DType.BF16)).input_sets:
        assert run.expected()[0].radius is None
        assert np.count_nonzero(run.expected()[0].value) > 32


@pytest.mark.parametrize("operand", [0, 1])
def test_some_run_shows_lost_precision_in_either_operand(operand):
    program = matmul(8, 8, 64)

    def shows(run):
        inputs = list(run.inputs)
        inputs[operand] = inputs[operand].astype(ml_dtypes.bfloat16).astype(np.float32)
        return compare(run.expected(), [x.value for x in evaluate(program, inputs)])

    assert any(map(shows, case(program).input_sets))
