"""A shrunk case has the bug of the original, and shows it wherever the original did."""

from pathlib import Path

from mlirfuzz import api
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.render import render
from mlirfuzz.reduce.shrink import shrink
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import case, doubles, matmul

CASES = Path(__file__).parent / "cases"
UNUSED_ROW = """\
func.func @main(%x: tensor<1x?x4x4xf32>, %w: tensor<2x?x3x3xf32>) -> tensor<1x2x1x1xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x2x1x1xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x2x1x1xf32>) -> tensor<1x2x1x1xf32>
  %y = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%x, %w : tensor<1x?x4x4xf32>, tensor<2x?x3x3xf32>) outs(%init : tensor<1x2x1x1xf32>) -> tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}
"""


def test_a_bug_that_a_release_fixed_does_not_shrink_into_one_that_it_did_not():
    shrunk = api.shrink(CASES / "conv1d-filter-cwf.mlir", target="gfx942", iree="3.3.0")
    assert sum(x.size for x in shrunk.case.input_sets[0].inputs) < 72
    assert api.check(shrunk.case, target="gfx942", iree="3.4.0").verdict is api.Verdict.PASS


def test_a_wrong_result_does_not_come_to_need_guard_pages(mlirfuzz, repro, tmp_path):
    (tmp_path / "conv.mlir").write_text(UNUSED_ROW)
    ran = mlirfuzz("shrink", "conv.mlir", "--out=small", "--json")
    assert (ran.json["verdict"], ran.json["shrunk"]) == ("mismatch", True)
    assert repro("small").status == 1


def test_an_invariant_that_the_smallest_case_breaks_is_kept(planted):
    def has_three_rows(failing):
        return failing.case.program.result_types[0].shape[0] >= 3

    with Checker(find_iree(str(planted(doubles()))), find_target("llvm-cpu")) as checker:
        drawn = case(matmul(5, 1, 1))
        shrunk = shrink(
            checker, Failing(drawn, (), checker.confirm(drawn, ())), 500, [has_three_rows]
        )
    assert shrunk.case.program.result_types[0].shape == (3, 1)


def test_when_nothing_shrinks_the_user_is_told_why(mlirfuzz, tmp_path):
    (tmp_path / "right.mlir").write_text(render(matmul(1, 1, 1)))
    words = "--input=1x1xf32=1", "--input=1x1xf32=1", "--expected=1x1xf32=5"
    ran = mlirfuzz("shrink", "right.mlir", *words)
    assert ran.status == 1 and "Nothing shrank: " in ran.out
