"""Models as users have them: ONNX files, modules with state, and tuning specs."""

import numpy as np
import onnx
import onnx.parser
import pytest

from mlirfuzz import api
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.program.render import render
from tests.programs import matmul

ONNX = """<ir_version: 8, opset_import: ["": 17]>
layer (float[3, 4] x, float[4, 5] w) => (float[3, 5] y) {
  product = MatMul(x, w)
  y = Relu(product)
}"""
COUNTER = """util.global private mutable @total = dense<0> : tensor<2xi32>
func.func @add(%x: tensor<2xi32>) {
  %old = util.global.load @total : tensor<2xi32>
  %new = arith.addi %old, %x : tensor<2xi32>
  util.global.store %new, @total : tensor<2xi32>
  return
}
func.func @read() -> tensor<2xi32> {
  %total = util.global.load @total : tensor<2xi32>
  return %total : tensor<2xi32>
}"""
SPEC = """module @spec attributes {transform.with_named_sequence} {
  transform.named_sequence @main(%variant: !transform.any_op {transform.readonly}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %op = transform.structured.match ops{["NAME"]} in %variant : (!transform.any_op) -> !transform.any_op
    %config = transform.param.constant #iree_codegen.compilation_info<
      lowering_config = #iree_cpu.lowering_config<distribution = [2, 2, 0], vector_common_parallel = [2, 2, 0]>,
      translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>
      -> !transform.any_param
    transform.foreach %op : !transform.any_op {
    ^bb0(%each: !transform.any_op):
      transform.annotate %each "compilation_info" = %config : !transform.any_op, !transform.any_param
    }
    transform.yield %variant : !transform.any_op
  }
}"""


def test_onnx_judges_its_own_lowering(mlirfuzz, planted, tmp_path):
    onnx.save(onnx.parser.parse_model(ONNX), tmp_path / "layer.onnx")
    found = mlirfuzz("check", "layer.onnx", "--json").json
    assert (found["verdict"], found["judge"]) == ("pass", "onnx")
    build = planted("source = source.replace('onnx.Relu', 'onnx.Abs')")
    assert mlirfuzz("check", "layer.onnx", "--iree", build).status == 1


def test_a_damaged_onnx_file_is_refused(mlirfuzz, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(onnx.parser.parse_model(ONNX).SerializeToString()[:40])
    ran = mlirfuzz("check", "cut.onnx")
    assert ran.status == 2 and "cannot import" in ran.err


@pytest.mark.parametrize(("last", "verdict"), [(11, "pass"), (10, "mismatch")])
def test_state_lasts_from_one_call_of_a_sequence_to_the_next(tmp_path, last, verdict):
    (file := tmp_path / "counter.mlir").write_text(COUNTER)
    inputs, expected = ([np.full(2, x, np.int32) for x in pair] for pair in ([1, 10], [1, last]))
    outcome = api.check(file, function="add,read,add,read", inputs=inputs, expected=expected)
    assert outcome.verdict == verdict


@pytest.mark.parametrize(("op", "notes"), [("linalg.matmul", 0), ("linalg.matvec", 1)])
def test_a_tuning_spec_that_matches_no_op_is_pointed_out(tmp_path, op, notes):
    (tmp_path / "spec.mlir").write_text(SPEC.replace("NAME", op))
    (tmp_path / "matmul.mlir").write_text(render(matmul(8, 8, 8)))
    options = CaseOptions(flags=(f"--iree-codegen-tuning-spec-path={tmp_path}/spec.mlir",))
    case = open_case(tmp_path / "matmul.mlir", options).case
    assert sum("matches no op" in note for note in case.notes) == notes
