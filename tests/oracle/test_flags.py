"""Ops whose flags make a result poison, from their text to their reference."""

import numpy as np
import pytest

from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import expected_results, public_functions
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.read import module, read
from mlirfuzz.program.render import render

INF, NAN, TOP = np.inf, np.nan, 2**63 - 1


def by_interpreter(text, inputs):
    parsed = parse(module.parse(text).operation.get_asm(print_generic_op_form=True))
    return expected_results(parsed, public_functions(parsed)["main"], inputs)


# The first pair of arguments keeps the promise, and the second breaks it.
@pytest.mark.parametrize(
    ("op", "source", "result", "a", "b"),
    [
        ("addi %a, %b overflow<nsw>", "i8", "i8", [-100, 100], [127, 28]),
        ("addi %a, %b overflow<nsw>", "i64", "i64", [TOP - 1, TOP], [1, 1]),
        ("subi %a, %b overflow<nuw>", "i64", "i64", [TOP, TOP - 1], [TOP, TOP]),
        ("muli %a, %b overflow<nsw, nuw>", "i8", "i8", [63, -2], [2, 2]),
        ("shli %a, %b overflow<nsw>", "i8", "i8", [-1, 1], [7, 7]),
        ("trunci %a overflow<nsw>", "i32", "i8", [-128, 128], [0, 0]),
        ("trunci %a overflow<nuw>", "i32", "i8", [255, -1], [0, 0]),
        ("divsi %a, %b exact", "i32", "i32", [-6, -7], [3, 3]),
        ("shrui %a, %b exact", "i32", "i32", [-8, 12], [3, 3]),
        ("extui %a nneg", "i8", "i32", [127, -1], [0, 0]),
        ("uitofp %a nneg", "i8", "f32", [0, -1], [0, 0]),
        ("maxnumf %a, %b fastmath<nnan>", "f32", "f32", [INF, NAN], [1, 1]),
        ("mulf %a, %b fastmath<fast>", "f32", "f32", [2, 3e38], [2, 2]),
    ],
)
def test_a_broken_promise_permits_anything(op, source, result, a, b):
    to = f" to tensor<2x{result}>" if result != source else ""
    text = f"""
    func.func @main(%a: tensor<2x{source}>, %b: tensor<2x{source}>) -> tensor<2x{result}> {{
      %r = arith.{op} : tensor<2x{source}>{to}
      return %r : tensor<2x{result}>
    }}"""
    program = read(text)
    inputs = [np.array(x, program.input_types[0].dtype.numpy) for x in (a, b)]
    rewritten = read(render(program))
    for [expected] in (
        evaluate(program, inputs),
        evaluate(rewritten, inputs),
        by_interpreter(text, inputs),
    ):
        assert np.isinf(expected.radius).tolist() == [False, True]


def test_a_sum_that_must_not_wrap_is_poison_where_it_does():
    program = read("""
    func.func @main(%a: tensor<2x3xi8>, %z: tensor<2xi8>) -> tensor<2xi8> {
      %r = linalg.reduce ins(%a : tensor<2x3xi8>) outs(%z : tensor<2xi8>) dimensions = [1]
        (%x: i8, %y: i8) {
          %s = arith.addi %x, %y overflow<nsw> : i8
          linalg.yield %s : i8
        }
      return %r : tensor<2xi8>
    }""")
    inputs = [np.array([[100, 20, 7], [100, 100, -100]], np.int8), np.zeros(2, np.int8)]
    assert evaluate(program, inputs)[0].radius.tolist() == [0, INF]


def test_additions_that_may_be_regrouped_may_lose_a_small_term():
    program = read("""
    func.func @main(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
      %d = arith.subf %a, %a fastmath<reassoc> : tensor<f32>
      %r = arith.addf %d, %b fastmath<reassoc> : tensor<f32>
      return %r : tensor<f32>
    }""")
    expected = evaluate(program, [np.array(2**30, np.float32), np.array(1, np.float32)])
    assert compare(expected, [np.array(0, np.float32)]) is None
