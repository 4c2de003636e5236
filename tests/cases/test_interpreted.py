"""The interpreter as the judge of files that no `Program` holds."""

import pytest

from mlirfuzz.cases.case import Judge
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree

LOOP = """
func.func @repeat(%x: tensor<?x?xi32>, %w: tensor<5x5xi32>, %count: i32) -> (tensor<?x?xi32>, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%y = %x, %n = %zero) : (tensor<?x?xi32>, i32) -> (tensor<?x?xi32>, i32) {
    %more = arith.cmpi slt, %n, %count : i32
    scf.condition(%more) %y, %n : tensor<?x?xi32>, i32
  } do {
  ^bb0(%y: tensor<?x?xi32>, %n: i32):
    %step = tensor.cast %w : tensor<5x5xi32> to tensor<?x?xi32>
    %next = arith.addi %y, %step : tensor<?x?xi32>
    %m = arith.addi %n, %one : i32
    scf.yield %next, %m : tensor<?x?xi32>, i32
  }
  return %r#0, %r#1 : tensor<?x?xi32>, i32
}"""
OLD_SORT = """
func.func @order(%keys: tensor<40xi32>, %x: tensor<40xbf16>) -> tensor<40xbf16> {
  %r:2 = iree_linalg_ext.sort dimension(0) outs(%keys, %x : tensor<40xi32>, tensor<40xbf16>) {
  ^bb0(%a: i32, %b: i32, %c: bf16, %d: bf16):
    %less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %less : i1
  } -> tensor<40xi32>, tensor<40xbf16>
  return %r#1 : tensor<40xbf16>
}"""


@pytest.fixture
def opened(tmp_path):
    def open_text(text, **options):
        (tmp_path / "file.mlir").write_text(text)
        return open_case(tmp_path / "file.mlir", CaseOptions(**options)).case

    return open_text


def test_sizes_are_found_that_suit_a_loop(opened, checker):
    case = opened(LOOP)
    assert (case.judge, case.input_sets[0].inputs[0].shape) == (Judge.INTERPRETER, (5, 5))
    assert checker.confirm(case, ()).verdict is Verdict.PASS


def test_a_fault_that_a_plain_build_shares_is_caught(opened, planted):
    iree = find_iree(str(planted("source = source.replace('slt', 'sle')")))
    # `iree-run-module` cannot save a scalar result.
    text = LOOP.replace("-> (tensor<?x?xi32>, i32) {\n  %zero", "-> tensor<?x?xi32> {\n  %zero")
    text = text.replace("%r#0, %r#1 : tensor<?x?xi32>, i32", "%r#0 : tensor<?x?xi32>")
    with Checker(iree, find_target("llvm-cpu")) as checker:
        assert checker.confirm(opened(text, iree=iree), ()).verdict is Verdict.MISMATCH


def test_inputs_with_no_defined_result_raise_no_alarm(opened):
    case = opened(LOOP, inputs=["2x4xi32=1", "5x5xi32=1", "i32=1"])
    assert (case.judge, case.input_sets) == (Judge.NONE, ())
    assert "arith.addi: shapes disagree" in case.notes[0]


def test_the_syntax_of_an_older_release_is_read_and_keys_are_made_distinct(opened):
    case = opened(OLD_SORT, iree=find_iree("2.9.0"))
    assert (case.judge, case.function) == (Judge.INTERPRETER, "order")
    assert case.input_sets[0].expected()[0].radius is None


def test_an_older_releases_test_returns_what_it_checks(opened):
    check = "check.expect_eq(%r#1, %x) : tensor<40xbf16>\nreturn"
    text = OLD_SORT.replace(" -> tensor<40xbf16> {", " {")
    text = text.replace("return %r#1 : tensor<40xbf16>", check)
    case = opened(
        text + text.replace("@order", "@other"), iree=find_iree("2.9.0"), function="order"
    )
    assert (case.judge, len(case.input_sets[0].expected())) == (Judge.INTERPRETER, 2)
    assert b"check." not in case.text()


def test_a_front_ends_loop_is_interpreted_once_lowered(opened, checker):
    text = """
    func.func @main(%x: tensor<4xi32>, %limit: tensor<i32>) -> tensor<4xi32> {
      %one = stablehlo.constant dense<1> : tensor<i32>
      %r:2 = stablehlo.while(%y = %x, %n = %one) : tensor<4xi32>, tensor<i32> cond {
        %more = stablehlo.compare LT, %n, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %z = stablehlo.add %y, %y : tensor<4xi32>
        %m = stablehlo.add %n, %one : tensor<i32>
        stablehlo.return %z, %m : tensor<4xi32>, tensor<i32>
      }
      return %r#0 : tensor<4xi32>
    }"""
    case = opened(text, inputs=["4xi32=3", "i32=4"])
    assert case.input_sets[0].expected()[0].value.tolist() == [24] * 4
    assert (case.judge, checker.confirm(case, ()).verdict) == (Judge.INTERPRETER, Verdict.PASS)
