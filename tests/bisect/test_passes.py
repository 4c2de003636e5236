import os
import subprocess
from pathlib import Path

import pytest

from mlirfuzz import api
from mlirfuzz.bisect.passes.judge import StageJudge, Status
from mlirfuzz.bisect.passes.locate import dump_stages, locate, question_of
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.triage.examine import guilty_pass

BUGS = Path(__file__).parents[2] / "corpus/bugs"
DEMOTE = [
    f"--iree-global-opt-demote-contraction-inputs-{x}" for x in ("operations=all", "type=bf16")
]


def matmul(folder, m=9, n=17, k=5, inputs="f32", result="f32"):
    a, b, c = f"tensor<{m}x{k}x{inputs}>", f"tensor<{k}x{n}x{inputs}>", f"tensor<{m}x{n}x{result}>"
    (path := folder / "matmul.mlir").write_text(
        f"""func.func @main(%a: {a}, %b: {b}) -> {c} {{
          %c = arith.constant dense<{"0.0" if "f" in result else "0"}> : {c}
          %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
          return %r : {c}
        }}"""
    )
    return path


def located(iree, entry, verdict=None):
    """Without running the case, so that its target need not be able to run here."""
    opened = open_case(BUGS / entry, CaseOptions(iree=iree))
    with Checker(iree, opened.target) as checker:
        flags = checker.adopt(opened.flags)
        outcome = Outcome(verdict, input_set=0) if verdict else checker.confirm(opened.case, flags)
        return locate(checker, Failing(opened.case, flags, outcome), pretty=False)


def test_the_command_names_the_pass_and_saves_a_step_that_iree_opt_repeats(
    mlirfuzz, iree, tmp_path
):
    ran = mlirfuzz("bisect-passes", BUGS / "gfx1100-wmma-drops-unsigned-cast", "--json")
    found, folder = ran.json, tmp_path / ran.json["path"]
    assert (ran.status, found["verdict"]) == (1, "mismatch")
    assert found["pass"] == found["first_bad"] == "GPUPackToIntrinsicsPass"
    assert found["last_good"] == "GPUPromoteMatmulOperandsPass"
    assert found["same_as_device"]
    assert any("mma_kind" in line for line in found["config"])
    assert "arith.extui" in (folder / "before.mlir").read_text()
    assert "arith.extui" not in (after := (folder / "after.mlir").read_text())
    assert "-              %15 = arith.extui" in (folder / "changes.diff").read_text()
    repeated = subprocess.run(
        f"{found['command']} --mlir-print-local-scope",
        shell=True,
        cwd=folder,
        env={"PATH": os.pathsep.join([str(iree.compiler.parent), os.defpath])},
        capture_output=True,
        text=True,
    )
    assert repeated.stdout.strip() == after.strip()


def test_a_pass_planted_in_a_build_folder_is_named(mlirfuzz, planted, tmp_path):
    build = planted(f"if path: arguments += {DEMOTE!r}")
    ran = mlirfuzz("bisect-passes", matmul(tmp_path), "--iree", build, "--out", "ir")
    assert ran.status == 1
    assert "The IR is right until DemoteContractionInputs" in ran.out
    assert "bf16" in (tmp_path / "ir/after.mlir").read_text()


def test_a_passing_case_has_no_pass_and_leaves_no_folder(mlirfuzz, tmp_path):
    ran = mlirfuzz("bisect-passes", matmul(tmp_path), "--json")
    found = ran.json
    assert (ran.status, found["verdict"]) == (0, "pass")
    assert found["pass"] is found["first_bad"] is found["last_good"] is found["path"] is None
    assert found["interpreted"] == found["stages"] > 50
    assert [path.name for path in tmp_path.iterdir()] == ["matmul.mlir"]


def test_expected_values_that_the_source_does_not_give_blame_no_pass(tmp_path):
    ones = ["2x2xf32=1"] * 2
    found = api.bisect_passes(matmul(tmp_path, 2, 2, 2), inputs=ones, expected=["2x2xf32=9"])
    assert found.outcome.verdict is Verdict.MISMATCH
    assert found.first_bad is None
    assert "the input itself" in found.note


@pytest.mark.parametrize(
    ("entry", "culprit", "hazard"),
    [
        ("pooling-computed-accumulator", "DetachElementwiseFromNamedOpsPass", ""),
        ("scf-loop-updates-captured-tensor", "MaterializeCopyOnWritePass", ""),
        ("mmt4d-ukernel-into-pad", "IREEComprehensiveBufferizePass", ""),
        ("vmvx-data-tiling-splat-operands", "MaterializeDeviceEncodingPass", ""),
        ("vmvx-copy-microkernel-strided-insert", "ResolveBufferDescriptorsPass", ""),
        ("gfx1100-reduction-spread-over-threads", "GPUApplyTilingLevelPass", "writes overlap"),
        ("vulkan-depthwise-fill-race", "SPIRVTileAndDistributePass", "data race"),
        ("vulkan-unpack-reduction-reads-outside", "VectorReductionToGPUPass", "out of bounds"),
        ("sve-data-tiling-packs-one-tile", "GenericVectorizationPass", ""),
    ],
)
def test_wrong_results_of_the_corpus_get_their_pass(iree, entry, culprit, hazard):
    found = located(iree, entry, Verdict.MISMATCH)
    assert found.culprit == culprit
    assert hazard in " ".join(found.hazards)
    assert found.interpreted < found.stages / 2


@pytest.mark.parametrize(
    "entry",
    [
        "dynamic-conv-slice-out-of-bounds",
        "dynamic-conv-unused-column",
        "dynamic-window-overrun",
        "gfx1100-pooling-window-grows",
        "strided-conv-unused-column",
    ],
)
def test_one_bug_has_one_pass_whichever_way_it_shows(iree, entry):
    verdict = Verdict.MISMATCH if entry == "dynamic-conv-unused-column" else None
    assert located(iree, entry, verdict).culprit == "FoldUnitExtentDimsPass"


def test_a_fault_in_a_front_end_has_the_first_stage_that_can_be_run(iree):
    found = located(iree, "torch-neg-integers-through-f32", Verdict.MISMATCH)
    assert found.culprit is None
    assert guilty_pass(found) == "FinalizingBackendTypeConversion or earlier"


def test_a_range_can_start_before_its_executable_exists(tmp_path):
    path = tmp_path / "window.mlir"
    path.write_text("""
func.func @main(%a: tensor<2x2xf32>, %b: tensor<2x1xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(k, c, i) -> (c, k + i)>, affine_map<(k, c, i) -> (c, k)>,
                       affine_map<(k, c, i) -> (i)>],
      iterator_types = ["reduction", "reduction", "parallel"]}
      ins(%a, %b : tensor<2x2xf32>, tensor<2x1xf32>) outs(%c : tensor<2xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %1 = arith.mulf %x, %y : f32
    %2 = arith.addf %sum, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}""")
    pipeline = "builtin.module(iree-preprocessing-convert-conv-to-channels-last)"
    found = api.bisect_passes(path, flags=[f"--iree-preprocessing-pass-pipeline={pipeline}"])
    assert found.last_good
    assert found.skipped[0] == "ConvertConvToChannelsLastPass"
    assert guilty_pass(found) == ""


def test_a_fault_after_the_last_stage_leaves_the_back_end():
    found = api.bisect_passes(BUGS / "gfx1100-maximumf-drops-nan")
    assert found.first_bad is None
    assert (found.suspects, found.lowering) == (("the back end",), "ConvertToROCDLPass")
    assert "arith.maximumf" in found.excerpt.before
    assert "maxnum" in found.excerpt.after


def test_a_pass_that_crashes_is_named_with_the_ir_that_it_was_given():
    found = api.bisect_passes(BUGS / "dynamic-mmt4d-division-by-zero")
    assert found.culprit == "LLVMCPUSelectLoweringStrategyPass"
    assert list(found.files) == ["before.mlir"]
    assert "select-lowering-strategy" in found.excerpt.command


def test_a_pass_that_fails_on_sound_ir_is_its_own_culprit():
    found = api.bisect_passes(BUGS / "quantized-conv-accumulator")
    assert found.culprit == found.outcome.failing_pass == "LinalgQuantizedConvToConvPass"
    assert "quantized-conv-to-conv" in found.excerpt.command


@pytest.mark.parametrize(
    ("target", "shape", "flags"),
    [
        ("llvm-cpu", (9, 17, 5, "bf16", "f32"), ["--iree-opt-data-tiling=true"]),
        ("gfx1100", (16, 32, 32, "f16", "f32"), []),
        ("gfx942", (16, 16, 32, "i8", "i32"), ["--iree-opt-data-tiling=true"]),
        ("vulkan", (9, 17, 5, "i8", "i32"), []),
    ],
)
def test_every_stage_of_a_sound_compile_is_right(iree, tmp_path, target, shape, flags):
    case = open_case(matmul(tmp_path, *shape), CaseOptions(iree=iree, target=target)).case
    subject = Failing(case, tuple(flags), Outcome(Verdict.PASS))
    with Checker(iree, find_target(target)) as checker:
        stages = dump_stages(checker, subject)
        judge = StageJudge(stages, question_of(checker, subject), seconds=600)
    sampled = [stage for track in stages.tracks for stage in track[::-3]]
    assert len(sampled) > 20
    assert {x.name: judge(x).detail for x in sampled if judge(x).status is not Status.RIGHT} == {}
