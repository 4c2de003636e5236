from random import Random

import numpy as np

from mlirfuzz.cases.case import joined
from mlirfuzz.cases.supply import open_generator_options, supply_case
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.shapes import extents_of, is_valid


def test_joined_cases_keep_their_own_extents_and_results(iree):
    generator_options = open_generator_options(iree)
    cases = [supply_case(Random(seed), generator_options, seed, iree) for seed in range(40)]
    dynamic = [case for case in cases if extent_names(case.program)]
    assert len(dynamic) > 1
    whole = joined([cases[0], *dynamic])
    for run in whole.input_sets:
        assert is_valid(whole.program, extents_of(whole.program, [x.shape for x in run.inputs]))
        for got, expected in zip(evaluate(whole.program, run.inputs), run.expected(), strict=True):
            np.testing.assert_array_equal(got.value.astype(float), expected.value.astype(float))
