from dataclasses import replace
from random import Random

import pytest

from mlirfuzz.cases.supply import open_generator_options
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import side_by_side
from mlirfuzz.program.model import Structured
from mlirfuzz.program.named import Family
from mlirfuzz.program.traits import traits
from tests.programs import conv, matmul


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (matmul(2, 2, 2), "contraction"),
        (matmul(9, 2, 2, DType.F16), "contraction wide f16"),
        (conv(7, stride=2, pad=1, channels=2), "conv strided pad"),
    ],
)
def test_traits_do_not_depend_on_how_an_op_is_spelled(program, expected):
    nodes = (
        replace(x, name="generic") if isinstance(x, Structured) and any(x.reductions) else x
        for x in program.nodes
    )
    assert traits(program) == traits(replace(program, nodes=tuple(nodes))) == set(expected.split())


def test_every_named_op_is_of_the_kind_that_its_name_says(iree):
    for op in open_generator_options(iree).ops:
        program, _ = draw_program(Random(0), open_generator_options(iree, [op.name]))
        kind = "contraction" if op.family is Family.MATMUL else op.family
        assert kind in traits(program), op.name


def test_results_that_share_no_value_are_separate_parts():
    one = matmul(2, 2, 2)
    assert traits(side_by_side([one, one])) == {"contraction", "separate parts"}
    assert traits(replace(one, results=one.results * 2)) == {"contraction"}
