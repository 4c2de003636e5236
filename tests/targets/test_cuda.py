"""Choosing an NVIDIA GPU, from a listing in the form that IREE's driver prints."""

import pytest

from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import case, matmul

TWO_GPUS = """case "$*" in --dump_devices=cuda) cat <<'END'
# --device=cuda://GPU-t4
- gpu-compute-capability: 7.5
# --device=cuda://GPU-a10
- gpu-compute-capability: 8.6
END
exit;; *--device=cuda*) echo "ran with $*"; exit 1;; esac"""


def test_a_module_runs_on_a_gpu_that_is_at_least_as_new(planted, repro, tmp_path):
    build = planted(runtime=TWO_GPUS)
    checker = Checker(find_iree(str(build)), find_target("sm_80"))
    assert [device.uri for device in checker.devices(())] == ["cuda://GPU-a10"]
    assert isinstance(checker.devices(("--iree-cuda-target=sm_89",)), CannotRun)

    outcome = Outcome(Verdict.MISMATCH, input_set=0)
    write_folder(tmp_path / "found", checker, case(matmul(2, 2, 2)), (), outcome)
    assert "--device=cuda://GPU-a10" in repro("found", build).err


def test_a_chip_that_iree_does_not_know_is_refused(iree):
    with pytest.raises(UserError, match="has no sm_1;"):
        Checker(iree, find_target("sm_1"))
