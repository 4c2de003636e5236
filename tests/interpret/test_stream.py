import numpy as np
import pytest

from mlirfuzz.bisect.passes.judge import StageGoal, StageJudge, Status
from mlirfuzz.bisect.passes.stages import DUMP_FLAGS, read_stages
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.toolchain.compile import compile_log
from tests.interpret.harness import counting

FLAGS = ("--iree-hal-target-backends=vmvx", *DUMP_FLAGS, "--compile-to=stream")
TABLE, WEIGHTS = counting(2, 4) * 3, counting(2, 4) - 9

HOST_WORK = """
func.func @main(%a: tensor<?x4xi32>) -> (tensor<4x4xi32>, tensor<2x4xi32>) {
  %c0 = arith.constant 0 : index
  %table = arith.constant dense<[[0, 3, 6, 9], [12, 15, 18, 21]]> : tensor<2x4xi32>
  %more = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %corner = tensor.extract %a[%c0, %c0] : tensor<?x4xi32>
  %empty = tensor.empty() : tensor<4x4xi32>
  %filled = linalg.fill ins(%corner : i32) outs(%empty : tensor<4x4xi32>) -> tensor<4x4xi32>
  %rows = tensor.extract_slice %a[1, 0] [2, 4] [1, 1] : tensor<?x4xi32> to tensor<2x4xi32>
  %sum = arith.addi %rows, %table : tensor<2x4xi32>
  %updated = tensor.insert_slice %sum into %filled[2, 0] [2, 4] [1, 1]
      : tensor<2x4xi32> into tensor<4x4xi32>
  %product = arith.muli %sum, %more : tensor<2x4xi32>
  return %updated, %product : tensor<4x4xi32>, tensor<2x4xi32>
}
"""
WITH_PARAMETER = """
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2x4xi32>
func.func @main(%a: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %w = util.global.load @w : tensor<2x4xi32>
  %r = arith.addi %a, %w : tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
"""


def parameters(scope, key):
    assert (scope, key) == ("model", "w")
    return WEIGHTS.view(np.uint8).ravel()


A = counting(3, 4) + 5
SUM = A[1:] + TABLE


@pytest.mark.parametrize(
    ("source", "given", "results"),
    [
        (HOST_WORK, A, [np.vstack([np.full_like(SUM, 5), SUM]), SUM * (counting(2, 4) + 1)]),
        (WITH_PARAMETER, A[1:], [A[1:] + WEIGHTS]),
    ],
    ids=["constants, slices and updates", "a parameter"],
)
def test_the_host_program_computes_the_same_after_every_pass(iree, source, given, results):
    stages = read_stages(compile_log(iree, source.encode(), FLAGS, 60))
    question = StageGoal("main", [given], list(map(Expected, results)), parameters=parameters)
    judge = StageJudge(stages, question, seconds=600)
    assert "stream.cmd.dispatch" in stages.last.module.text
    assert {
        x.name: judge(x).detail for x in stages.program if judge(x).status != Status.RIGHT
    } == {}
