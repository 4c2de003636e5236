import numpy as np
import pytest

from mlirfuzz.interpret.errors import Violation
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import expected_results, public_functions, signature
from mlirfuzz.toolchain.compile import compile_source
from tests.interpret.harness import counting, exact, function, violation

LOOP = b"""
func.func @main(%x: tensor<?x4xi32>, %w: tensor<4x4xi32>) -> tensor<?x4xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %x, %zero : tensor<?x4xi32>
  %r = scf.for %i = %zero to %rows step %one iter_args(%y = %x) -> tensor<?x4xi32> {
    %product = linalg.matmul ins(%y, %w : tensor<?x4xi32>, tensor<4x4xi32>) outs(%x : tensor<?x4xi32>) -> tensor<?x4xi32>
    %row = tensor.extract_slice %product[%i, 0] [1, 4] [1, 1] : tensor<?x4xi32> to tensor<4xi32>
    %next = tensor.insert_slice %row into %y[%i, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<?x4xi32>
    scf.yield %next : tensor<?x4xi32>
  }
  return %r : tensor<?x4xi32>
}"""


@pytest.mark.parametrize("stage", ["abi", "dispatch-creation", "flow"])
@pytest.mark.parametrize("tiling", ["true", "false"])
def test_a_program_means_the_same_at_every_stage(iree, stage, tiling):
    flags = f"--compile-to={stage}", "--mlir-print-op-generic", f"--iree-opt-data-tiling={tiling}"
    module = parse(compile_source(iree, LOOP, (*flags, "--iree-hal-target-backends=llvm-cpu"), 60))
    main, x, w = public_functions(module)["main"], counting(3, 4), counting(4, 4)
    assert [type_.text for type_ in signature(main).arguments] == [
        "tensor<?x4xi32>",
        "tensor<4x4xi32>",
    ]
    [result] = expected_results(module, main, [x, w])
    assert result.radius is None
    assert (result.value == x @ w + x).all()


def test_each_workgroup_of_a_dispatch_runs():
    binding = "!iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xi32>>"
    body = f"""%r = flow.dispatch.workgroups[%n](%x) : (tensor<4xi32>) -> %x = (%out: {binding}) {{
      %id = flow.dispatch.workgroup.id[0] : index
      %value = arith.index_cast %id : index to i32
      %part = tensor.splat %value : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %part, %out, offsets = [%id], sizes = [1], strides = [1] : tensor<1xi32> -> {binding}
      flow.return
    }} count(%size: index) -> (index, index, index) {{
      %one = arith.constant 1 : index
      flow.return %size, %one, %one : index, index, index
    }}
    return %r, %x : tensor<4xi32>, tensor<4xi32>"""
    text = function("%x: tensor<4xi32>, %n: index", body)
    assert exact(text, [9] * 4, 3) == [[0, 1, 2, 9], [9] * 4]
    assert violation(text, [9] * 4, 5)[0] is Violation.OUT_OF_BOUNDS


def test_a_wrong_dynamic_dim_is_reported():
    body = "%r = flow.tensor.clone %x : tensor<?xi32>{%n}\nreturn %r : tensor<?xi32>"
    text = function("%x: tensor<?xi32>, %n: index", body)
    assert violation(text, counting(3), 4) == (Violation.SHAPE_MISMATCH, "flow.tensor.clone")


def test_a_bitcast_unpacks_narrow_elements_from_the_low_bits_up():
    body = """%a = flow.tensor.bitcast %x : tensor<2xi8> -> tensor<4xi4>
    %b = flow.tensor.bitcast %a : tensor<4xi4> -> tensor<4xf4E2M1FN>
    %c = flow.tensor.bitcast %b : tensor<4xf4E2M1FN> -> tensor<1xi16>
    return %a, %b, %c : tensor<4xi4>, tensor<4xf4E2M1FN>, tensor<1xi16>"""
    found = exact(function("%x: tensor<2xi8>", body), np.array([0x21, 0x7F], np.int8))
    assert found == [[1, 2, -1, 7], [0.5, 1, -6, 6], [0x7F21]]
