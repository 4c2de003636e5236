"""Users' own files: their inputs, their judges, and the ways in which they are saved."""

import numpy as np
import pytest

from mlirfuzz.cases.case import Judge
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.errors import UserError
from mlirfuzz.program.render import render
from tests.programs import doubles, matmul

MATMUL = render(matmul(3, 2, 40))
D = "tensor<?x?x?xf32>"
DYNAMIC_CONV = f"""
func.func @conv(%x: {D}, %w: tensor<3x4x5xf32>, %y: {D}) -> {D} {{
  %r = linalg.conv_1d_nwc_wcf {{strides = dense<2> : tensor<1xi64>}}
      ins(%x, %w : {D}, tensor<3x4x5xf32>) outs(%y : {D}) -> {D}
  return %r : {D}
}}"""
SORT = """
func.func @main(%x: tensor<8xf32>, %unused: i32) -> tensor<8xf32> {
  %r = iree_linalg_ext.sort dimension(0) ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<8xf32>
  return %r : tensor<8xf32>
}"""
IMPORTED = {
    "stablehlo": """
    func.func @main(%table: tensor<3x4xf32>, %at: tensor<i32>) -> tensor<1x4xf32> {
      %0 = stablehlo.dynamic_slice %table, %at, %at, sizes = [1, 4]
          : (tensor<3x4xf32>, tensor<i32>, tensor<i32>) -> tensor<1x4xf32>
      %1 = stablehlo.sqrt %0 : tensor<1x4xf32>
      return %1 : tensor<1x4xf32>
    }""",
    "tosa": """
    func.func @main(%x: tensor<3x4xf32>) -> tensor<3x4xf32> {
      %0 = tosa.sigmoid %x : (tensor<3x4xf32>) -> tensor<3x4xf32>
      return %0 : tensor<3x4xf32>
    }""",
    "torch": """
    func.func @forward(%x: !torch.vtensor<[?,4],f32>) -> !torch.vtensor<[?,4],f32> {
      %0 = torch.aten.silu %x : !torch.vtensor<[?,4],f32> -> !torch.vtensor<[?,4],f32>
      return %0 : !torch.vtensor<[?,4],f32>
    }""",
    "onnx": """
    func.func @graph(%x: !torch.vtensor<[3,4],f32>) -> !torch.vtensor<[3,4],f32>
        attributes {torch.onnx_meta.ir_version = 8 : si64, torch.onnx_meta.opset_version = 17 : si64} {
      %0 = torch.operator "onnx.Softmax"(%x) : (!torch.vtensor<[3,4],f32>) -> !torch.vtensor<[3,4],f32>
      return %0 : !torch.vtensor<[3,4],f32>
    }""",
}


@pytest.fixture
def saved(tmp_path):
    """Saves text or an array, and returns the path or the argument that names it."""

    def save(content):
        path = tmp_path / f"file {len(list(tmp_path.iterdir()))}"
        if isinstance(content, np.ndarray):
            np.save(path, content)
            return f"@{path}.npy"
        path.write_bytes(content.encode())
        return path

    return save


@pytest.fixture
def reals():
    numbers = np.random.default_rng(0)
    return [numbers.standard_normal(shape, np.float32) for shape in [(3, 40), (40, 2)]]


@pytest.mark.parametrize("dialect", IMPORTED)
def test_an_imported_model_is_judged_by_its_linalg(dialect, saved, checker):
    case = open_case(saved(IMPORTED[dialect])).case
    assert case.judge is Judge.NUMPY
    assert [("lowering itself was not checked" in note) for note in case.notes] == [True]
    assert checker.confirm(case, ()).verdict is Verdict.PASS


def test_dynamic_dims_get_sizes_that_fit_one_another(saved, checker):
    case = open_case(saved(DYNAMIC_CONV)).case
    x, _, y = (array.shape for array in case.input_sets[0].inputs)
    assert (x[0], x[2], y[2]) == (y[0], 4, 5) and x[1] >= 2 * y[1] + 1
    assert checker.confirm(case, ()).verdict is Verdict.PASS


def test_a_difference_is_told_from_rounding(saved, reals, checker):
    path, inputs = saved(MATMUL), [saved(x) for x in reals]
    truth = (reals[0].astype(np.float64) @ reals[1]).astype(np.float32)
    near = open_case(
        path, CaseOptions(inputs=inputs, expected=[saved(np.nextafter(truth, np.inf))])
    ).case
    outcome = checker.confirm(near, ())
    assert (outcome.verdict, outcome.rounded, near.notes) == (Verdict.PASS, True, ())
    far = open_case(
        path, CaseOptions(inputs=inputs, expected=[saved(truth + np.float32(0.01))])
    ).case
    assert checker.confirm(far, ()).verdict is Verdict.MISMATCH
    assert "expected values may be wrong" in far.notes[0]


def test_real_inputs_show_a_planted_fault(saved, reals, planted, mlirfuzz):
    inputs = [f"--input={saved(x)}" for x in reals]
    ran = mlirfuzz("check", saved(MATMUL), *inputs, "--iree", planted(doubles()))
    assert ran.status == 1 and "more than rounding explains" in ran.out


def test_a_file_as_people_save_it_is_the_same_case(saved, reals):
    clean = open_case(saved(MATMUL), CaseOptions(inputs=[saved(x) for x in reals])).case
    text = "\ufeff// café\n\n" + MATMUL.replace("\n", "  // note\r\n")
    arrays = [np.asfortranarray(reals[0]), reals[1].astype(">f4")]
    untidy = open_case(saved(text), CaseOptions(inputs=[saved(x) for x in arrays])).case
    assert untidy.program == clean.program
    np.testing.assert_array_equal(
        untidy.input_sets[0].expected()[0].value, clean.input_sets[0].expected()[0].value
    )


def test_an_unknown_op_leaves_the_judging_to_a_plain_build(saved, planted, mlirfuzz):
    fault = "if '--disable-lsr' in arguments: source = source.replace('olt', 'ogt')"
    unknown = "  %size = util.sizeof i32\n  %kept = util.optimization_barrier %size : index\n  cf.br ^end\n^end:\n"
    text = SORT.replace("  return", f"{unknown}  return")
    ran = mlirfuzz("check", saved(text), "--iree", planted(fault), "--json", "--", "--disable-lsr")
    assert (ran.status, ran.json["verdict"], ran.json["judge"]) == (1, "mismatch", "plain-cpu")
    assert "util.sizeof" in ran.json["notes"][0] and "weaker" in ran.json["notes"][1]


@pytest.mark.parametrize(("last", "verdict"), [(8, Verdict.PASS), (9, Verdict.MISMATCH)])
def test_what_cannot_be_read_is_judged_by_expected_values(saved, checker, last, verdict):
    given = CaseOptions(
        inputs=["8xf32=8 7 6 5 4 3 2 1", "0"], expected=[f"8xf32=1 2 3 4 5 6 7 {last}"]
    )
    case = open_case(saved(SORT), given).case
    assert (case.judge, checker.confirm(case, ()).verdict) == (Judge.GIVEN, verdict)


def test_a_function_with_state_starts_afresh_each_time(saved, checker):
    text = """
    util.global private mutable @total = dense<1> : tensor<4xi32>
    func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %old = util.global.load @total : tensor<4xi32>
      %new = arith.addi %old, %x : tensor<4xi32>
      util.global.store %new, @total : tensor<4xi32>
      return %new : tensor<4xi32>
    }"""
    case = open_case(saved(text), CaseOptions(inputs=["4xi32=2"])).case
    assert (case.judge, checker.confirm(case, ()).verdict) == (
        Judge.INTERPRETER,
        Verdict.PASS,
    )


def test_a_flag_that_changes_the_types_changes_the_reference(saved, checker):
    flags = ("--iree-input-demote-f32-to-f16",)
    case = open_case(saved(MATMUL), CaseOptions(flags=flags)).case
    assert case.input_sets[0].inputs[0].dtype == np.float16
    assert checker.confirm(case, flags).verdict is Verdict.PASS


def test_a_slip_of_the_keyboard_is_no_bug(saved, checker):
    case = open_case(saved(MATMUL.replace("%1", "%0"))).case
    assert checker.confirm(case, ()).verdict is Verdict.UNSUPPORTED


def test_a_huge_function_is_only_compiled(saved):
    case = open_case(saved(render(matmul(100_000, 100_000, 100_000)))).case
    assert (case.judge, case.input_sets) == (Judge.NONE, ())


@pytest.mark.parametrize(
    ("text", "inputs", "expected", "message"),
    [
        (MATMUL, ["3x40xf32=1"], [], "needs 2 inputs, not 1"),
        (MATMUL, ["3x40xf32=1", "2x40xf32=1"], [], r"input 1 has shape \[2, 40\], not .*40x2xf32"),
        (MATMUL, ["3x40xf16=1", "40x2xf32=1"], [], "is f16, but the function has f32"),
        (MATMUL, ["3x40xf32=1 2", "40x2xf32=1"], [], "2 values were given"),
        (MATMUL, ["99999x99999xf32=1", "40x2xf32=1"], [], "more than"),
        (MATMUL, [], ["3x2xf32=1"], "inputs .* are missing"),
        (DYNAMIC_CONV, ["1x4x4xf32", "3x4x5xf32", "1x2x5xf32"], [], "do not fit one another"),
        (DYNAMIC_CONV, ["1x5x4xf32", "3x4x5xf32", "1x2x5xf32"], ["1x1x5xf32"], "these inputs give"),
    ],
)
def test_bad_values_are_refused(saved, text, inputs, expected, message):
    with pytest.raises(UserError, match=message):
        _ = open_case(saved(text), CaseOptions(inputs=inputs, expected=expected)).case
