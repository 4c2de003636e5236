import numpy as np
import pytest

from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import Violation
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import public_functions, run_function, unwritten_elements
from tests.interpret.harness import counting, exact, function, generic, violation

SLICE = function(
    "%x: tensor<?x4xi32>, %at: index, %size: index",
    """%s = tensor.extract_slice %x[%at, 1] [%size, 1] [2, 1] : tensor<?x4xi32> to tensor<?xi32>
    return %s : tensor<?xi32>""",
)


def test_a_slice_keeps_a_dynamic_dim_of_size_one_or_zero():
    assert [exact(SLICE, counting(4, 4), 1, size) for size in (0, 1, 2)] == [[[]], [[5]], [[5, 13]]]


@pytest.mark.parametrize("at", [-1, 2])
def test_a_slice_out_of_bounds_is_reported(at):
    assert violation(SLICE, counting(4, 4), at, 2) == (
        Violation.OUT_OF_BOUNDS,
        "tensor.extract_slice",
    )


@pytest.mark.parametrize(
    "op",
    [
        "tensor.cast %x : tensor<?xi32> to tensor<6xi32>",
        "arith.addi %x, %y : tensor<?xi32>",
        "tensor.expand_shape %x [[0, 1]] output_shape [%n, 2] : tensor<?xi32> into tensor<?x2xi32>",
        "tensor.insert_slice %y into %x[0] [%n] [1] : tensor<?xi32> into tensor<?xi32>",
    ],
)
def test_dynamic_shapes_that_disagree_are_reported(op):
    body = f"%r = {op}\nreturn %n : index"
    text = function("%x: tensor<?xi32>, %y: tensor<?xi32>, %n: index", body)
    assert violation(text, counting(5), counting(1), 2) == (Violation.SHAPE_MISMATCH, op.split()[0])


def test_padding_may_depend_on_the_position():
    body = """%r = tensor.pad %x low[1] high[2] {
    ^bb0(%i: index):
      %value = arith.index_cast %i : index to i32
      tensor.yield %value : i32
    } : tensor<2xi32> to tensor<5xi32>
    return %r : tensor<5xi32>"""
    assert exact(function("%x: tensor<2xi32>", body), [70, 80]) == [[0, 70, 80, 3, 4]]


def test_unwritten_elements_are_told_from_those_that_are_merely_open():
    body = """%empty = tensor.empty() : tensor<3xf32>
    %open = arith.divf %x, %x : tensor<2xf32>
    %r = tensor.insert_slice %open into %empty[0] [2] [1] : tensor<2xf32> into tensor<3xf32>
    return %r : tensor<3xf32>"""
    module = parse(generic(function("%x: tensor<2xf32>", body)))
    main, inputs = public_functions(module)["main"], [np.array([0, 1], np.float32)]
    [mask] = unwritten_elements(
        lambda x: run_function(Machine(module, RULES, filler=x), main, inputs)
    )
    assert mask.tolist() == [False, False, True]
