import numpy as np
import pytest

from mlirfuzz import api
from mlirfuzz.toolchain.releases import find_iree
from tests.models import mlp

# Compiles up to a phase, edits the IR, and goes on, unless it was to stop before that phase.
EDITS_AFTER = """
import subprocess
if 'linalg.' in source and not any(x.startswith('--compile-to') for x in arguments):
    flags = [x for x in arguments if x.startswith('--')]
    source = subprocess.run(
        [{compiler!r}, path, *flags, '--compile-to={phase}'],
        capture_output=True, text=True,
    ).stdout
    arguments = [x for x in arguments if not x.startswith('--compile-from')]
    arguments.append('--compile-from={phase}')
    source = re.sub({pattern!r}, {replacement!r}, source, count=1, flags=re.S)
"""
NARROW_SUM = """func.func @main(%x: tensor<4x512xf16>) -> tensor<4xf16> {
  %zeros = arith.constant dense<0.0> : tensor<4xf16>
  %squares = arith.mulf %x, %x : tensor<4x512xf16>
  %apart = util.optimization_barrier %squares : tensor<4x512xf16>
  %sums = linalg.reduce { arith.addf } ins(%apart : tensor<4x512xf16>) outs(%zeros : tensor<4xf16>) dimensions = [1]
  return %sums : tensor<4xf16>
}"""
LOOP = """func.func @main(%x: tensor<?xf32>, %count: index, %step: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%old = %x) -> tensor<?xf32> {
    %new = linalg.map ins(%old : tensor<?xf32>) outs(%old : tensor<?xf32>) (%a: f32, %_: f32) {
      %b = arith.addf %a, %step : f32
      linalg.yield %b : f32
    }
    scf.yield %new : tensor<?xf32>
  }
  return %sum : tensor<?xf32>
}"""
GATHER = """func.func @main(%table: tensor<8xf32>, %ids: tensor<4xi32>) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %rows = linalg.map ins(%ids : tensor<4xi32>) outs(%empty : tensor<4xf32>) (%id: i32, %_: f32) {
    %index = arith.index_cast %id : i32 to index
    %row = tensor.extract %table[%index] : tensor<8xf32>
    linalg.yield %row : f32
  }
  return %rows : tensor<4xf32>
}"""


def edits_after(phase, pattern, replacement):
    compiler = str(find_iree().compiler)
    return EDITS_AFTER.format(
        compiler=compiler, phase=phase, pattern=pattern, replacement=replacement
    )


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.mlir").write_text(mlp())
    return tmp_path / "model.mlir"


@pytest.fixture
def wrong_softmax(planted):
    return planted(
        edits_after("executable-sources", r"softmax dimension\(1\)", "softmax dimension(0)")
    )


@pytest.mark.parametrize(
    ("target", "rows", "flags"),
    [("llvm-cpu", "?", ["--iree-opt-data-tiling"]), ("gfx1100", 12, [])],
)
def test_each_dispatch_of_a_sound_model_passes(tmp_path, target, rows, flags):
    (file := tmp_path / "model.mlir").write_text(mlp(rows=rows))
    found = api.bisect_dispatches(file, target=target, flags=flags)
    assert (found.outcome.verdict, found.first_bad, found.cause) == ("pass", None, None)
    assert len(found.dispatches) >= 4 and {x.verdict for x in found.dispatches} == {"pass"}


def test_the_first_wrong_dispatch_is_named_and_saved(
    mlirfuzz, model, wrong_softmax, repro, tmp_path
):
    ran = mlirfuzz("bisect-dispatches", model.name, "--iree", wrong_softmax, "--json")
    found = ran.json
    # The second matmul is right on the wrong values that it received.
    assert [x["verdict"] for x in found["dispatches"]] == ["pass", "mismatch", "pass", "mismatch"]
    assert (ran.status, found["verdict"], found["fails_alone"]) == (1, "mismatch", True)
    assert "softmax" in found["first_bad"] == found["dispatches"][1]["name"]
    assert found["dispatches"][1]["location"].startswith("model.mlir:8:")
    assert "linalg.matmul" not in (tmp_path / found["path"] / "case.mlir").read_text()
    assert (repro(found["path"], wrong_softmax).status, repro(found["path"]).status) == (1, 0)
    assert (tmp_path / found["page"]).read_text().count('<circle class="wrong"') == 2


def test_what_the_baseline_gets_wrong_too_is_passed_over(model, wrong_softmax):
    found = api.bisect_dispatches(model, iree=wrong_softmax, baseline_iree=wrong_softmax)
    assert (found.outcome.verdict, found.first_bad) == ("inconclusive", None)
    assert found.dispatches[1].baseline == "mismatch"


def test_a_dispatch_that_fails_only_in_the_model_is_said_to(model, planted):
    fault = edits_after("executable-sources", r"(linalg.matmul.*softmax dimension\()1", r"\g<1>0")
    found = api.bisect_dispatches(model, iree=planted(fault))
    assert (found.first_bad, found.fails_alone) == (1, False)


def test_a_dispatch_that_does_not_compile_is_named(model, planted):
    fault = "if 'softmax' in source and '--compile-to' not in str(arguments): sys.exit('error: no')"
    found = api.bisect_dispatches(model, iree=planted(fault))
    assert (found.outcome.verdict, found.first_bad, found.fails_alone) == ("compile-error", 1, True)


def test_a_fault_before_dispatches_are_formed_is_told_apart(model, planted):
    build = planted("source = source.replace('softmax dimension(1)', 'softmax dimension(0)')")
    found = api.bisect_dispatches(model, iree=build)
    assert (found.outcome.verdict, found.cause) == ("mismatch", "before-dispatch-formation")
    assert {x.verdict for x in found.dispatches} == {"pass"}


def test_a_fault_that_tracing_hides_is_one_of_scheduling(model, planted):
    swaps = "source = source.replace('%x1, %w1', '%x1, %w0')"
    build = planted(f"if '--compile-to' not in str(arguments): {swaps}")
    assert api.bisect_dispatches(model, iree=build).cause == "scheduling"


def test_a_dispatch_that_is_handed_the_wrong_tensor_is_a_fault_of_scheduling(model, planted):
    imports_another = r"(stream.tensor.import [^\n]*)%arg2"
    found = api.bisect_dispatches(
        model, iree=planted(edits_after("stream", imports_another, r"\1%arg1"))
    )
    assert found.cause == "scheduling" and found.detail.startswith("dispatch 2")


@pytest.mark.parametrize(
    ("value", "expected", "cause"),
    [(0.3, 46.08, "rounding"), (0.3, 1, "front-end-or-expected-values"), (300, 6e4, "overflow")],
)
def test_rounding_is_told_from_wrong_expected_values(tmp_path, value, expected, cause):
    (file := tmp_path / "sum.mlir").write_text(NARROW_SUM)
    values = {"inputs": [f"4x512xf16={value}"], "expected": [f"4xf16={expected}"]}
    found = api.bisect_dispatches(file, **values, atol=0.01)
    assert (found.outcome.verdict, found.cause) == ("mismatch", cause)
    assert found.first_non_finite == (0 if cause == "overflow" else None)
    assert cause != "rounding" or found.dispatches[0].accumulated < found.dispatches[1].accumulated


def test_a_dispatch_in_a_loop_is_judged_each_time(tmp_path):
    (file := tmp_path / "loop.mlir").write_text(LOOP)
    inputs, expected = [np.ones(5, np.float32), "3", "0.5"], [np.full(5, 2.5, np.float32)]
    found = api.bisect_dispatches(file, inputs=inputs, expected=expected)
    assert [x.verdict for x in (found.outcome, *found.dispatches)] == ["pass"] * 4


def test_a_large_case_is_shrunk_from_its_first_wrong_dispatch(
    mlirfuzz, model, wrong_softmax, tmp_path
):
    model.write_text(mlp(layers=16))
    assert "bisect-dispatches" in mlirfuzz("check", model, "--iree", wrong_softmax).out
    assert (
        mlirfuzz("shrink", model, "--iree", wrong_softmax, "--time=0.1", "--out=small").status == 1
    )
    assert "matmul" not in (tmp_path / "small/case.mlir").read_text()


def test_a_dispatch_that_the_emulator_gives_up_on_is_not_wrong(model, monkeypatch, tmp_path):
    # The runner's process finds this file first, and so runs out of time at once.
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif sys.orig_argv[-2] == 'mlirfuzz.targets.child':\n"
        "    from mlirfuzz.targets import emulated_gpu\n    emulated_gpu._CPU_SHARE = 0\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    found = api.bisect_dispatches(model, target="gfx942", timeout=61)
    assert (found.outcome.verdict, found.first_bad) == ("unsupported", None)


def test_an_index_out_of_bounds_in_the_inputs_is_not_irees_fault(tmp_path):
    (file := tmp_path / "gather.mlir").write_text(GATHER)
    found = api.bisect_dispatches(file, inputs=["8xf32=1", "4xi32=2000000000"])
    assert found.outcome.verdict == "inconclusive" and "out of bounds" in found.outcome.message


@pytest.mark.parametrize(
    ("marker", "verdict"), [("mlirfuzz.in", "unsupported"), ("main", "runtime-error")]
)
def test_a_stop_outside_the_dispatches_counts_only_without_tracing(model, planted, marker, verdict):
    module = "$(printf '%s\\n' \"$@\" | sed -n 's/^--module=//p')"
    build = planted(runtime=f'grep -qF {marker} "{module}" && echo INTERNAL && exit 1')
    assert api.bisect_dispatches(model, iree=build).outcome.verdict == verdict
