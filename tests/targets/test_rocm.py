"""The ROCm target, through IREE's HIP driver and the emulator."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from mlirfuzz.amdgpu import why_not_emulated
from mlirfuzz.amdgpu.stub_library import stub_library
from mlirfuzz.campaign.campaign import prepare
from mlirfuzz.campaign.settings import Settings
from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.read import read
from mlirfuzz.report.cross_check import cross_check_data, print_cross_check
from mlirfuzz.targets.device import Call, FaultKind
from mlirfuzz.targets.rocm import EMULATOR, Rocm
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.cross_check import cross_check
from tests.amdgpu.assembler import assemble
from tests.amdgpu.harness import WAVE32

pytestmark = pytest.mark.skipif(bool(why_not_emulated("gfx1100")), reason="needs the emulator")

CORPUS = Path(__file__).parents[2] / "corpus"
WRONG_DWORD = CORPUS / "bugs" / "gfx1100-dot4-wrong-dword"

# What `iree-run-module --dump_devices=hip` prints, without the lines that do not matter here.
TWO_GPUS = """case "$*" in --dump_devices=hip) cat <<'END'
# Enumerated devices for driver 'hip'
# --device=hip://GPU-30303030-3030-3030-3030-303030303030
#   AMD Instinct MI300X
- gpu-arch-name: gfx942:sramecc+:xnack-
# --device=hip://GPU-31313131-3131-3131-3131-313131313131
#   AMD Radeon PRO W7900
- gpu-arch-name: gfx1100
END
exit;; esac"""
MI300X = "hip://GPU-30303030-3030-3030-3030-303030303030"
W7900 = "hip://GPU-31313131-3131-3131-3131-313131313131"


def emulating(chip, release=None):
    return Checker(find_iree(release), Rocm(chip, EMULATOR), timeout=600)


def run_once(checker, binary, case):
    [run] = case.input_sets[:1]
    call = Call(case.function, tuple(case.arguments(run)), None)
    return checker.runner.call(binary, checker.devices(())[0], call)


@pytest.fixture(scope="module")
def gfx1100():
    with emulating("gfx1100") as checker:
        yield checker


@pytest.fixture(scope="module")
def conv():
    return open_case(WRONG_DWORD).case.only(0)


def test_llvms_dot4_miscompile_shows_in_the_release_that_had_it(conv):
    with emulating("gfx1100", "20241104.1068") as checker:
        binary = checker.compiler.alone(conv, checker.all_flags(())).binary
        assert run_once(checker, binary, conv)[0].ravel().tolist() == [198, 639]
        outcome = checker.confirm(conv, ())
        assert (outcome.verdict, outcome.emulated) == (Verdict.MISMATCH, True)
        cured = checker.confirm(conv, ("--amdgpu-load-store-vectorizer=false",))
        assert cured.verdict is Verdict.PASS


def test_the_release_that_fixed_it_passes(conv):
    with emulating("gfx1100", "2.9.0") as checker:
        assert checker.confirm(conv, ()).verdict is Verdict.PASS


MATMUL = """
func.func @main(%a: tensor<{m}x32x{t}>, %b: tensor<32x32x{t}>, %c: tensor<{m}x32x{acc}>)
    -> tensor<{m}x32x{acc}> {{
  %0 = linalg.matmul ins(%a, %b : tensor<{m}x32x{t}>, tensor<32x32x{t}>)
      outs(%c : tensor<{m}x32x{acc}>) -> tensor<{m}x32x{acc}>
  return %0 : tensor<{m}x32x{acc}>
}}
"""


@pytest.mark.parametrize("chip", ["gfx1100", "gfx1201", "gfx90a", "gfx942", "gfx950"])
def test_compiled_matmuls_agree_with_numpy(chip):
    programs = [
        read(MATMUL.format(m=m, t=t, acc=acc))
        for m, t, acc in [(32, "f16", "f32"), (33, "i8", "i32"), (8, "bf16", "f32")]
    ]
    cases = [draw_case(Random(0), program, [{}]) for program in programs]
    with emulating(chip) as checker:
        outcomes = list(checker.check(cases, ()).outcomes.values())
    assert [(x.verdict, x.emulated) for x in outcomes] == [(Verdict.PASS, True)] * len(cases)


@pytest.mark.parametrize("release", [None, "20241104.1068"])
def test_a_module_that_uploads_constants_as_it_loads_does_not_hang(release):
    program = read(f"""
        func.func @main(%a: tensor<200xi32>) -> tensor<200xi32> {{
          %b = arith.constant dense<{list(range(200))}> : tensor<200xi32>
          %0 = arith.muli %a, %b : tensor<200xi32>
          return %0 : tensor<200xi32>
        }}""")
    with emulating("gfx1100", release) as checker:
        assert checker.confirm(draw_case(Random(0), program, [{}]), ()).verdict is Verdict.PASS


def ending_with(line, checker, case):
    """The case's module, with another instruction in place of its kernel's `s_endpgm`."""
    binary = checker.compiler.alone(case, checker.all_flags(())).binary
    end, replacement = (assemble(text, WAVE32)[:4] for text in ("s_endpgm", line))
    assert end in binary
    return binary.replace(end, replacement)


@pytest.mark.parametrize(
    ("line", "kind", "message"),
    [
        ("again: s_branch again", FaultKind.TIMEOUT, "the kernel does not end"),
        ("s_setpc_b64 s[90:91]", FaultKind.CRASH, "jump outside the code object"),
        ("s_sethalt 1", FaultKind.UNSUPPORTED, "does not support instruction s_sethalt"),
    ],
)
def test_a_fault_of_the_emulator_becomes_the_right_verdict(gfx1100, conv, line, kind, message):
    fault = run_once(gfx1100, ending_with(line, gfx1100, conv), conv)
    assert fault.kind is kind
    assert message in fault.message
    assert gfx1100.confirm(conv, ()).verdict is Verdict.PASS


def test_the_race_in_top_k_shows_with_four_rows_and_is_named():
    with emulating("gfx942") as checker:
        outcome = checker.confirm(open_case(CORPUS / "bugs" / "gfx942-topk-dynamic").case, ())
    assert outcome.verdict is Verdict.MISMATCH
    assert re.search(r"a race between waves on global memory: `.*store.*` and `", outcome.message)


def test_a_chip_that_cannot_be_emulated_is_only_compiled(conv):
    with emulating("gfx1150") as checker:
        outcome = checker.confirm(conv, ())
    assert outcome.verdict is Verdict.COMPILED
    assert "the emulator knows only gfx1100" in outcome.message


def test_the_chip_is_the_one_that_the_flags_select(gfx1100):
    assert {device.chip for device in gfx1100.devices(("--iree-rocm-target=mi300x",))} == {"gfx942"}


def test_a_gpu_is_used_only_for_its_own_chip(planted):
    build = find_iree(str(planted(runtime=TWO_GPUS)))

    def devices(chip, device=None):
        return Checker(build, Rocm(chip, device)).devices(())

    assert [(x.uri, x.emulated) for x in devices("gfx1100")] == [(W7900, False)]
    assert (
        prepare(
            Settings(seed=0, targets=("gfx1100",), iree=build.name, flag_sets=("default",))
        ).most_workers
        == 8
    )
    assert devices("gfx942", "0") == devices("gfx942", MI300X) == devices("gfx942")
    assert devices("gfx942:sramecc+:xnack-") == devices("gfx942")
    assert all(x.emulated for name in ("gfx1101", "gfx942:xnack+") for x in devices(name))
    with pytest.raises(UserError, match=r"--device 0 is a gfx942:.*, not a gfx1100"):
        devices("gfx1100", "0")
    with pytest.raises(UserError, match=r"choose from 0 \(gfx942:.*\), 1 \(gfx1100\), emulator"):
        devices("gfx1100", "7")


def test_features_in_the_targets_name_reach_the_compiler(iree, conv):
    assert "--iree-rocm-target-features=-xnack" in Rocm("gfx942:xnack-").flags(iree)
    with emulating("gfx942:xnack-") as checker:
        assert checker.confirm(conv, ()).verdict is Verdict.PASS
    with pytest.raises(UserError, match="must end in \\+ or -"):
        Rocm("gfx942:xnack").flags(iree)


@pytest.mark.parametrize(
    "flag", ["--iree-hal-target-device=amdgpu", "--iree-rocm-container-type=hsaco"]
)
def test_a_module_for_another_hal_device_is_not_run(gfx1100, flag):
    assert isinstance(gfx1100.devices((flag,)), CannotRun)


def test_a_driver_that_fails_to_load_is_explained(planted, tmp_path, monkeypatch, capsys):
    library = tmp_path / "libamdhip64.so"
    library.write_bytes(stub_library({"hipInit": None}))
    monkeypatch.setenv("IREE_HIP_DYLIB_PATH", f"file:{library}")
    build = find_iree(str(planted()))
    flags = Rocm("gfx942").flags(build)
    with pytest.raises(UserError, match=r"driver, which failed: symbol 'hip.*' not found"):
        Rocm("gfx942", "0").devices(build, flags)
    assert Rocm("gfx942").devices(build, flags)[0].emulated
    assert "Emulating gfx942, because IREE's HIP driver failed to load" in capsys.readouterr().err


def test_a_memory_fault_of_a_gpu_is_titled_by_its_message(planted, conv):
    abort = """
        echo "Memory access fault by GPU node-2 (Agent handle: 0x55d0) on address 0x7f3a000." \\
          "Reason: Page not present or supervisor privilege." >&2
        kill -ABRT $$"""
    with Checker(find_iree(str(planted(runtime=TWO_GPUS + abort))), Rocm("gfx1100")) as checker:
        outcome = checker.confirm(conv, ())
    assert outcome.verdict is Verdict.RUNTIME_CRASH
    assert outcome.message == "Memory access fault by GPU: Page not present or supervisor privilege"


def test_a_build_folder_replays_an_entry_on_an_installed_runtime(planted, mlirfuzz, tmp_path):
    shutil.copytree(CORPUS / "bugs" / "gfx1100-im2col-swaps-axes", tmp_path / "corpus" / "entry")
    ran = mlirfuzz("replay", "corpus", "--iree", planted(), "--jobs", 1)
    assert "mismatch (emulated)" in ran.out
    assert "on the runtime of IREE 3." in ran.err


def test_a_build_folder_prefers_its_own_python_runtime(iree, planted, conv, capsys):
    build = planted()
    package = build / "runtime" / "bindings" / "python" / "iree"
    package.parent.mkdir(parents=True)
    package.symlink_to(iree.packages / "iree")
    with emulating("gfx1100", str(build)) as checker:
        assert checker.devices(())[0].packages == package.parent
        assert checker.confirm(conv, ()).verdict is Verdict.PASS
    assert "on its own Python runtime" in capsys.readouterr().err


def test_an_old_build_finds_a_downloaded_runtime_that_accepts_its_modules(tmp_path, conv):
    old = find_iree("20241104.1068")
    for tool in (old.compiler, old.run_module):
        (tmp_path / tool.name).symlink_to(tool)
    with emulating("gfx1100", str(tmp_path)) as checker:
        assert checker.confirm(conv, ()).verdict is Verdict.MISMATCH


def test_a_script_looks_for_the_right_gpu_and_otherwise_points_to_the_emulator(planted, repro):
    entry = CORPUS / "bugs" / "gfx1100-wmma-drops-zero-points"
    announce = '\necho "$@"; exit 1'
    with_gpu = repro(entry, planted(runtime=TWO_GPUS + announce))
    assert f"--device={W7900}" in with_gpu.err
    without = repro(entry, planted(runtime=TWO_GPUS.replace("gfx1100", "gfx1101") + announce))
    assert without.status == 125
    assert "--device" not in without.err
    assert f"mlirfuzz check '{entry}'" in without.err


def test_a_cross_check_shows_where_the_gpu_differs(gfx1100, tmp_path, capsys):
    class GpuThatErrsOnce(Checker):
        errors = 1

        def confirm(self, case, flags, **_):
            outcome = replace(gfx1100.confirm(case, flags), emulated=False)
            self.errors -= 1
            return (
                outcome
                if self.errors < 0
                else replace(outcome, verdict=Verdict.MISMATCH, input_set=0)
            )

    shutil.copytree(CORPUS / "ops" / "dot", tmp_path / "a")
    shutil.copy(WRONG_DWORD / "case.mlir", tmp_path / "b.mlir")
    hardware = GpuThatErrsOnce(gfx1100.iree, gfx1100.target)
    results = list(cross_check(tmp_path, hardware, gfx1100, ()))
    assert [(x.path.name, x.differs) for x in results] == [("a", True), ("b.mlir", False)]
    assert cross_check_data(results)["differing"] == 1
    print_cross_check(results)
    assert "2 of 2 cases ran on both, and 1 differ." in capsys.readouterr().out


def test_a_comparison_needs_a_gpu(mlirfuzz):
    ran = mlirfuzz("compare-emulator", CORPUS, "--target", "gfx1100", "--device", EMULATOR)
    assert ran.status == 2
    assert "there is no GPU to compare the emulator with: " in ran.err


def test_a_sweep_says_that_it_was_emulated(mlirfuzz):
    ran = mlirfuzz(
        "sweep", "--target", "gfx1100", "--device", EMULATOR, "--cases", 3, "--seed", 0, "--jobs", 1,
        "--ops", "pooling_nhwc_sum", "--dtypes", "f32", "--flag-sets", "default", "--no-shrink",
    )  # fmt: skip
    assert "Emulated: gfx1100" in ran.out
