"""What judges a user's file: no pass on garbage, and no alarm on a legal result."""

import io

import numpy as np
import pytest

from mlirfuzz.cases.folder import case_files
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.execute import make_call
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.expected import Expected, judged_share
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.render import render
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from tools.narrow_layers import Network, narrow_layer

LAYER_NORM = render(narrow_layer("layer-norm", DType.F16, 8, 768)[0])
ASSUMED = """
func.func @main(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %a, %c1 : tensor<?x?xf32>
  %m, %n = util.assume.int %rows<umin = 40, udiv = 12>, %columns<umin = 2, umax = 7> : index, index
  %t = flow.tensor.tie_shape %a : tensor<?x?xf32>{%m, %n}
  %r = arith.addf %t, %t : tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}"""


@pytest.fixture
def case_of(tmp_path):
    def open_text(text, **options):
        (tmp_path / "given.mlir").write_text(text)
        return open_case(tmp_path / "given.mlir", CaseOptions(**options)).case

    return open_text


def one_op(op, source, result):
    to = f" to {result}" if result != source else ""
    return f"""func.func @main(%a: {source}) -> {result} {{
      %r = {op} : {source}{to}
      return %r : {result}
    }}"""


def test_a_deep_f16_network_passes_only_if_it_is_right(case_of, checker, planted):
    program, inputs = narrow_layer("mlp", DType.F16, 8, 64)
    zeroing = planted("source = source.replace('arith.maximumf', 'arith.mulf')")
    with Checker(find_iree(str(zeroing)), checker.target) as faulty:
        for case in case_of(render(program)), case_of(render(program), inputs=inputs):
            assert checker.confirm(case, ()).verdict is Verdict.PASS
            assert faulty.confirm(case, ()).verdict is Verdict.MISMATCH


@pytest.mark.parametrize(
    ("options", "verdict", "status"),
    [
        ([], "inconclusive", 2),
        (["--expected", "8x768xf16=1000"], "mismatch", 1),
        (["--expected", "8x768xf16=0"], "pass", 0),
        (["--expected", "8x768xf16=3", "--atol", "1", "--rtol", "0.7"], "pass", 0),
    ],
)
def test_given_values_judge_what_bounds_cannot(mlirfuzz, tmp_path, options, verdict, status):
    (tmp_path / "norm.mlir").write_text(LAYER_NORM)
    ran = mlirfuzz("check", "norm.mlir", "--input", "8x768xf16=1", "--json", *options)
    assert (ran.json["verdict"], ran.status) == (verdict, status)


def test_the_loose_tolerance_goes_by_types_and_not_by_text(case_of):
    text = """func.func @bf16(%a: tensor<2xf32>) -> tensor<2xf32> { // f8E5M2
      %w = arith.constant dense<"0x16bf163f00bf163f"> : tensor<2xf32>
      %r = stablehlo.add %a, %w : tensor<2xf32>
      return %r : tensor<2xf32>
    }"""
    case = case_of(text, inputs=["2xf32=0"], expected=["2xf32=0.5888"])
    assert case.input_sets[0].expected()[0].radius.max() < 0.001


def test_made_up_sizes_keep_assumptions(case_of):
    assert case_of(ASSUMED).input_sets[0].inputs[0].shape == (48, 7)
    with pytest.raises(UserError, match=r"a size of 13 breaks its util\.assume\.int"):
        case_of(ASSUMED, inputs=["13x4xf32=1"])


@pytest.mark.parametrize(
    "text",
    [
        one_op("arith.trunci %a overflow<nsw>", "tensor<64xi32>", "tensor<64xi8>"),
        one_op("arith.muli %a, %a overflow<nuw>", "tensor<64xi8>", "tensor<64xi8>"),
        one_op("math.acos %a", "tensor<64xf32>", "tensor<64xf32>"),
        render(narrow_layer("block", DType.F16, 8, 96)[0]),
    ],
)
def test_made_up_inputs_give_results_that_can_be_judged(case_of, text):
    expected = case_of(text).input_sets[-1].expected()
    assert judged_share(expected) > 0.9 and np.isfinite(expected[0].value).all()


@pytest.mark.parametrize("dtype", [DType.F16, DType.BF16])
@pytest.mark.parametrize("wide_sum", [True, False])
def test_inexact_matrix_instructions_are_no_alarm_even_in_the_script(
    case_of, iree, dtype, wide_sum
):
    net = Network(dtype, seed=0)
    text = render(net.finish(net.matmul(net.normal(32, 32), net.normal(32, 32))))
    if wide_sum:
        text = f"""func.func @main(%a: tensor<32x32x{dtype}>, %b: tensor<32x32x{dtype}>) -> tensor<32x32xf32> {{
          %z = arith.constant dense<0.0> : tensor<32x32xf32>
          %r = linalg.matmul ins(%a, %b : tensor<32x32x{dtype}>, tensor<32x32x{dtype}>)
              outs(%z : tensor<32x32xf32>) -> tensor<32x32xf32>
          return %r : tensor<32x32xf32>
        }}"""
    case = case_of(text, inputs=[np.rint(x.astype(np.float32)).astype(x.dtype) for x in net.inputs])
    with Checker(iree, find_target("gfx1100", "inexact-emulator")) as inexact:
        assert inexact.confirm(case, ()).verdict is Verdict.PASS
        binary = inexact.compiler.alone(case, inexact.all_flags(())).binary
        got = inexact.runner.call(binary, inexact.devices(())[0], make_call("main", [case], [0]))
    [exact] = case.input_sets[0].expected()
    assert exact.radius is None and compare([exact], got)

    # A finding on the exact emulator is repeated on hardware, with the hardware's radii.
    with Checker(iree, find_target("gfx1100", "emulator")) as emulator:
        files = case_files(
            emulator, case, (), Outcome(Verdict.MISMATCH, input_set=0, emulated=True)
        )
    assert b"hardware_radius" in files["repro.sh"] and "radius_0.npy" not in files
    on_hardware = [Expected(exact.value, np.load(io.BytesIO(files["hardware_radius_0.npy"])))]
    assert compare(on_hardware, got) is None
    assert compare(on_hardware, [np.zeros_like(got[0])])
