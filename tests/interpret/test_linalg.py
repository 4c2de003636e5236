from random import Random

import numpy as np
import pytest

from mlirfuzz.cases.case import draw_case
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.interpret.errors import Violation
from mlirfuzz.oracle.compare import compare
from mlirfuzz.program.read.retired import respell
from mlirfuzz.program.render import render
from tests.interpret.harness import (
    assert_close,
    counting,
    exact,
    expected,
    floats,
    function,
    violation,
)


def generic_op(arguments, maps, kinds, body):
    """A function of one `linalg.generic`, whose last argument is the init."""
    types = [pair.split(": ")[1] for pair in arguments]
    names = [pair.split(": ")[0] for pair in arguments]
    loops = ", ".join("ijk"[: len(kinds)])
    indexing = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    iterators = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in kinds)
    count = len(maps) - 1
    ins = f"ins({', '.join(names[-count - 1 : -1])} : {', '.join(types[-count - 1 : -1])})"
    op = f"""%result = linalg.generic {{indexing_maps = [{indexing}], iterator_types = [{iterators}]}}
    {ins} outs({names[-1]} : {types[-1]}) {{{body}}} -> {types[-1]}
    return %result : {types[-1]}"""
    return function(", ".join(arguments), op)


@pytest.mark.parametrize("seed", range(4))
def test_generated_programs_give_the_oracles_results(seed):
    rng = Random(seed)
    for _ in range(15):
        program, extents = draw_program(rng, select())
        input_set = draw_case(rng, program, extents[:1]).input_sets[0]
        found = expected(respell(render(program).encode()).decode(), *input_set.inputs)
        assert compare(input_set.expected(), [x.value for x in found]) is None
        assert compare(found, [x.value for x in input_set.expected()]) is None


GUARDED_READ = """^bb0(%at: index, %old: i32):
    %size = arith.constant SIZE : index
    %inside = arith.cmpi ult, %at, %size : index
    %value = scf.if %inside -> i32 {
      %found = tensor.extract %table[%at] : tensor<3xi32>
      scf.yield %found : i32
    } else {
      %missing = arith.constant 1000 : i32
      scf.yield %missing : i32
    }
    %sum = arith.addi %old, %value : i32
    linalg.yield %sum : i32"""


@pytest.mark.parametrize(("kinds", "wanted"), [("p", [30, 1000, 10]), ("r", 1040)])
def test_a_read_counts_only_in_the_iterations_that_take_its_branch(kinds, wanted):
    shape, loop = ("3x", "i") if kinds == "p" else ("", "")
    arguments = ["%table: tensor<3xi32>", "%x: tensor<3xindex>", f"%init: tensor<{shape}i32>"]
    text = generic_op(arguments, ["i", loop], kinds, GUARDED_READ)
    inputs = [10, 20, 30], [2, 7, 0], np.zeros_like(wanted)
    assert exact(text.replace("SIZE", "3"), *inputs) == [wanted]
    assert violation(text.replace("SIZE", "9"), *inputs)[0] is Violation.OUT_OF_BOUNDS


def test_a_body_may_loop_for_a_different_count_in_each_iteration():
    body = """^bb0(%n: index, %old: index):
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %r = scf.for %i = %zero to %n step %one iter_args(%sum = %old) -> index {
      %next = arith.addi %sum, %i : index
      scf.yield %next : index
    }
    linalg.yield %r : index"""
    text = generic_op(["%x: tensor<3xindex>", "%init: tensor<3xindex>"], ["i", "i"], "p", body)
    assert exact(text, [0, 3, 5], [1, 1, 1]) == [[1, 4, 11]]


def test_a_body_may_make_tensors_of_its_own():
    body = """^bb0(%in: i32, %old: i32):
    %zero = arith.constant 0 : index
    %three = tensor.splat %in : tensor<3xi32>
    %first = tensor.extract %three[%zero] : tensor<3xi32>
    linalg.yield %first : i32"""
    text = generic_op(["%x: tensor<3xi32>", "%init: tensor<3xi32>"], ["i", "i"], "p", body)
    assert exact(text, [4, 5, 6], [0, 0, 0]) == [[4, 5, 6]]


def test_a_complex_matmul():
    types = ", ".join(["tensor<4x4xcomplex<f32>>"] * 2)
    body = f"""%r = linalg.matmul ins(%a, %a : {types}) outs(%a : T) -> T
    return %r : T"""
    a = floats(4, 4) + 1j * floats(4, 4, seed=1)
    wanted = a.astype(np.complex128) @ a + a
    text = function("%a: T", body).replace("T", "tensor<4x4xcomplex<f32>>")
    assert_close(expected(text, a), np.stack([wanted.real, wanted.imag], -1))


COPY = "^bb0(%in: i32, %out: i32):\nlinalg.yield %in : i32"


def test_a_result_may_be_written_in_part():
    text = generic_op(["%x: tensor<2xi32>", "%init: tensor<4xi32>"], ["i", "i * 2 + 1"], "p", COPY)
    assert exact(text, [5, 6], [0] * 4) == [[0, 5, 0, 6]]


def test_faults_that_the_verifier_cannot_see():
    arguments = ["%x: tensor<?xi32>", "%init: tensor<?xi32>"]
    copy, shifted = (generic_op(arguments, [x, "i"], "p", COPY) for x in ("i", "i + 1"))
    assert violation(copy, counting(3), counting(4))[0] is Violation.SHAPE_MISMATCH
    assert violation(shifted, counting(4), counting(4))[0] is Violation.OUT_OF_BOUNDS
    racing = generic_op(["%x: tensor<?xi32>", "%init: tensor<i32>"], ["i", ""], "p", COPY)
    assert violation(racing, counting(3), 0)[0] is Violation.OVERLAPPING_WRITES
    assert exact(racing, [7, 7, 7], 0) == [7]


def test_ops_whose_maps_are_implied():
    body = """%t = linalg.transpose ins(%x : tensor<2x3x4xi32>) outs(%a : tensor<4x2x3xi32>) permutation = [2, 0, 1]
    %r = linalg.reduce { arith.addi } ins(%t : tensor<4x2x3xi32>) outs(%b : tensor<4x3xi32>) dimensions = [1]
    %s = linalg.broadcast ins(%r : tensor<4x3xi32>) outs(%a : tensor<4x2x3xi32>) dimensions = [1]
    %m = linalg.map { arith.subi } ins(%s, %t : tensor<4x2x3xi32>, tensor<4x2x3xi32>) outs(%a : tensor<4x2x3xi32>)
    return %m : tensor<4x2x3xi32>"""
    text = function("%x: tensor<2x3x4xi32>, %a: tensor<4x2x3xi32>, %b: tensor<4x3xi32>", body)
    moved = counting(2, 3, 4).transpose(2, 0, 1)
    found = exact(text, counting(2, 3, 4), np.zeros((4, 2, 3)), np.zeros((4, 3)))
    assert found == [(moved.sum(1, keepdims=True) - moved).tolist()]
