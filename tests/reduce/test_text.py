"""Shrinking what is no `Program`, and faults that hang on one value."""

import numpy as np

from mlirfuzz.cases.case import GeneratedCase, InputSet
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.render import render
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.reduce.text import shrink_text
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import matmul, when

T = "tensor<8xf32>"
SOURCE = f"""
func.func private @helper(%x: {T}) -> {T} {{
  %r = math.exp %x : {T}
  return %r : {T}
}}
func.func @main(%x: {T}, %y: {T}) -> {T} {{
  %a = arith.addf %x, %y : {T}
  %b = call @helper(%a) : ({T}) -> {T}
  %c = iree_linalg_ext.sort dimension(0) ins(%b : {T}) outs(%b : {T}) {{
  ^bb0(%p: f32, %q: f32):
    %n = arith.negf %p : f32
    %less = arith.cmpf olt, %n, %q : f32
    iree_linalg_ext.yield %less : i1
  }} -> {T}
  %d = arith.mulf %c, %y : {T}
  return %d : {T}
}}
"""


def test_a_compile_failure_loses_the_functions_and_ops_around_it(planted, mlirfuzz, tmp_path):
    (tmp_path / "model.mlir").write_text(SOURCE)
    build = planted(when(r"linalg_ext\.sort", "sys.exit('error: no sorting')"))
    ran = mlirfuzz("shrink", "model.mlir", "--iree", build, "--json")
    assert (ran.status, ran.json["verdict"]) == (1, "compile-error")
    text = (tmp_path / ran.json["path"] / "case.mlir").read_text()
    assert text.count("func.func") == text.count("iree_linalg_ext.sort") == 1
    assert not any(word in text for word in ["helper", "addf", "mulf", "exp"])
    assert (
        mlirfuzz("check", ran.json["path"], "--iree", build, "--json").json["message"]
        == "no sorting"
    )


def test_text_that_we_cannot_parse_shrinks_by_statements():
    def fails(text):
        return (
            b"future.op" in text and b"return %d" in text and text.count(b"{") == text.count(b"}")
        )

    shrunk = shrink_text(SOURCE.replace("arith.mulf", "future.op").encode(), fails)
    assert [line.split()[0] for line in shrunk.splitlines()] == [
        b"func.func",
        b"%d",
        b"return",
        b"}",
    ]


def test_a_fault_that_one_value_brings_out_shrinks_to_that_value(planted):
    clamp = r"""
source = re.sub(r"%(\w+) = (linalg\.matmul\b.*\n.*) -> (tensor<.*f32>)",
    r"%was\1 = \2 -> \3 %top\1 = arith.constant dense<1.0e30> : \3"
    r" %\1 = arith.minimumf %was\1, %top\1 : \3", source)"""
    program, rows = matmul(60, 1, 1), np.ones((60, 1), np.float32)
    rows[47] = 2.0**110
    case = GeneratedCase(
        program, input_sets=(InputSet.of(program, [rows, np.ones((1, 1), np.float32)]),)
    )
    with Checker(find_iree(str(planted(clamp))), find_target("llvm-cpu")) as checker:
        outcome = checker.confirm(case, ())
        assert outcome.difference.index == (47, 0)
        shrunk = shrink(checker, Failing(case, (), outcome), seconds=500)
    assert "tensor<1x1xf32>, tensor<1x1xf32>" in render(shrunk.case.program)
