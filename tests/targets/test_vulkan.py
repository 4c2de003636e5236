import platform
import re
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlirfuzz.cases.case import GeneratedCase, InputSet
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.judge import call_failure
from mlirfuzz.errors import UserError
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.read import read
from mlirfuzz.targets import lavapipe, vulkan
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.flags import flag_value
from mlirfuzz.toolchain.releases import find_iree
from tests.campaign.sweeps import wait_until
from tests.programs import case, matmul
from tools.narrow_layers import Network

FILL_RACE = Path(__file__).parents[2] / "corpus" / "bugs" / "vulkan-depthwise-fill-race"
BASELINE = ("--iree-vulkan-target=vp_android_baseline_2022",)

# A prime length, which no tiling shares out among threads.
LONG_LOOP = """
func.func @main(%x: tensor<70001xi32>, %sum: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce { arith.addi } ins(%x : tensor<70001xi32>) outs(%sum : tensor<i32>) dimensions = [0]
  return %r : tensor<i32>
}"""

FEATURES = "storageBuffer8BitAccess=yes storageBuffer16BitAccess=yes shaderInt8=yes shaderFloat16=yes shaderIntegerDotProduct=yes"


def description(name, vendor, sizes, features):
    """What `iree-run-module --dump_devices=vulkan` prints, without the lines that do not matter."""
    return f"""vulkan://{name}
name: {name}
type: {"cpu" if name == "lavapipe" else "discrete-gpu"}
vendor_id: {vendor}
device_uuid: {"0" * 32}
feature_tier[vulkan-1.3]: supported
features: {features}
subgroup: size={sizes[-1]} minSubgroupSize={sizes[0]} maxSubgroupSize={sizes[-1]}
"""


@pytest.fixture
def machine(iree, monkeypatch):
    """Makes a checker on a machine with lavapipe and then one GPU."""

    def make(*gpu, device=None):
        described = {
            "vulkan://lavapipe": description("lavapipe", "0x10005", [8], FEATURES),
            "vulkan://gpu": description("gpu", *gpu),
        }
        monkeypatch.setattr(vulkan, "describe_devices", lambda *_: described)
        return Checker(iree, find_target("vulkan", device))

    return make


@pytest.fixture
def software(checker_for, iree):
    checker_for("vulkan")
    for device in vulkan.list_devices(iree):
        if device.software:
            return find_target("vulkan", device.uri)
    pytest.skip("there is a GPU, and no lavapipe")


@pytest.mark.parametrize(
    ("gpu", "architecture"),
    [
        (("0x1002", [32, 64], f"{FEATURES} cooperativeMatrix=yes"), "rdna3"),
        (("0x1002", [32, 64], f"{FEATURES} cooperativeMatrix=no"), "rdna2"),
        (("0x1002", [64], FEATURES), "vp_android_baseline_2022"),
        (("0x10de", [32], f"{FEATURES} cooperativeMatrix=yes"), "ampere"),
        (("0x8086", [8, 32], FEATURES), "vp_android_baseline_2022"),
    ],
)
def test_the_compile_target_fits_the_gpu(machine, gpu, architecture):
    checker = machine(*gpu)
    assert flag_value(checker.target_flags, "--iree-vulkan-target") == architecture
    assert [device.uri for device in checker.devices(())] == ["vulkan://gpu"]


def test_a_case_from_lavapipe_runs_there_even_beside_a_gpu(machine):
    [device] = machine("0x10de", [32], FEATURES).devices(("--iree-vulkan-target=llvmpipe",))
    assert device.software


def test_a_device_is_chosen_by_its_number(machine):
    assert machine("0x10de", [32], FEATURES, device="0").devices(())[0].software
    with pytest.raises(UserError, match="there is no --device 2"):
        machine("0x10de", [32], FEATURES, device="2")


def test_code_for_other_subgroups_is_only_compiled(iree, software):
    outcome = Checker(iree, software).confirm(
        case(matmul(4, 4, 8)), ("--iree-vulkan-target=rdna3",)
    )
    assert outcome.verdict is Verdict.COMPILED and "subgroups of 32 or 64" in outcome.message


def test_a_type_that_the_compile_target_cannot_store_is_unsupported(checker_for):
    outcome = checker_for("vulkan").confirm(case(matmul(3, 3, 3, DType.I8, DType.I32)), BASELINE)
    assert (outcome.verdict, outcome.message) == (Verdict.UNSUPPORTED, "vulkan has no i8")


def test_infinities_are_not_judged(checker_for):
    program = matmul(1, 1, 1)
    run = InputSet.of(program, [np.full((1, 1), np.inf, np.float32)] * 2)
    assert (
        checker_for("vulkan").confirm(GeneratedCase(program, input_sets=(run,)), ()).verdict
        is Verdict.UNSUPPORTED
    )


def test_the_fill_race_is_a_wrong_result(iree, software):
    opened = open_case(FILL_RACE)
    race = opened.case
    with Checker(iree, software) as checker:
        assert checker.confirm(race, opened.flags).verdict.is_wrong_result


@pytest.mark.parametrize("lifted", [True, False])
def test_the_loop_limit_of_lavapipe_is_no_finding(iree, software, monkeypatch, lifted):
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    if not lifted:
        monkeypatch.setattr(lavapipe, "unlimited_manifest", lambda: None)
    with Checker(iree, software) as checker:
        outcome = checker.confirm(case(read(LONG_LOOP)).only(0), BASELINE)
    assert outcome.verdict is (Verdict.PASS if lifted else Verdict.UNSUPPORTED)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the nap is x86-64 code")
def test_the_threads_that_wait_on_lavapipe_sleep(iree, software):
    with Checker(iree, software) as checker:
        assert checker.confirm(case(matmul(2, 2, 2)), ()).verdict is Verdict.PASS
        child = checker.runner.bindings.server.child.process

        def sleeps():
            statuses = (x.read_text() for x in Path(f"/proc/{child.pid}/task").glob("*/status"))
            return sum(int(re.search(r"\svoluntary_ctxt_switches:\s(\d+)", x)[1]) for x in statuses)

        before = sleeps()
        child.send_signal(signal.SIGCONT)
        wait_until(lambda: sleeps() > before + 1000)


def test_a_lost_device_is_one_cases_outcome(software, planted):
    lose = 'case "$*" in *7x3xf32*) echo "queue.c:1: INTERNAL; VK_ERROR_DEVICE_LOST"; exit 1;; esac'
    checker = Checker(find_iree(str(planted(runtime=lose))), software)
    outcomes = list(
        checker.check([case(matmul(rows, 2, 3)).only(0) for rows in (7, 2)], ()).outcomes.values()
    )
    assert [x.verdict for x in outcomes] == [Verdict.RUNTIME_ERROR, Verdict.PASS]
    assert outcomes[0].message == "INTERNAL; VK_ERROR_DEVICE_LOST"


@pytest.mark.parametrize("tool", [False, True])
def test_a_device_that_does_not_open_is_no_finding(checker_for, iree, tool):
    checker = checker_for("vulkan")
    gone = replace(checker.devices(())[0], uri="vulkan://gone", tool=(iree.run_module,) * tool)
    with Checker(iree, checker.target) as other:
        other.devices = lambda _: (gone,)
        outcome = other.confirm(case(matmul(2, 2, 2)), ())
    assert outcome.verdict is Verdict.UNSUPPORTED and "cannot open" in outcome.message


@pytest.mark.parametrize(
    ("uri", "is_wrong"), [("vulkan://gpu", False), ("vulkan://lavapipe", True)]
)
def test_only_a_gpu_may_truncate_a_conversion(machine, uri, is_wrong):
    [device] = machine("0x1002", [32, 64], FEATURES, device=uri).devices(())
    net = Network(DType.F32, seed=0)
    program = net.finish(net.each(lambda x: scalar.cast(x, DType.F16), net.normal(4, 16)))
    case = GeneratedCase(program, input_sets=(InputSet.of(program, net.inputs),))
    truncated = (net.inputs[0].view(np.int32) & -(1 << 13)).view(np.float32).astype(np.float16)
    assert bool(call_failure(case, 0, device, [truncated])) == is_wrong
    assert call_failure(case, 0, device, [truncated * np.float16(0.99)])
