"""`doctor`, and `check` on several targets."""

import platform

import pytest

from mlirfuzz.program.render import render
from tests.programs import doubles, matmul


def test_doctor_says_how_each_target_runs(checker_for, mlirfuzz):
    checker_for("aarch64-sve512")
    ran = mlirfuzz("doctor", "--target", "vmvx", "--target", "aarch64-sve512", "--json")
    found = {name: (x["mode"], x["verdict"]) for name, x in ran.json["targets"].items()}
    assert found == {"vmvx": ("hardware", "pass"), "aarch64-sve512": ("emulated", "pass")}
    assert ran.status == 0


@pytest.mark.skipif(platform.machine() == "aarch64", reason="it may need no qemu")
def test_doctor_says_what_to_install(mlirfuzz, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "none.json"))
    ran = mlirfuzz("doctor", "--target", "vulkan", "--target", "aarch64", "--target", "sm_1")
    assert ran.out.count("compile only") == 2 and "unavailable" in ran.out
    assert "apt-get install mesa-vulkan-drivers\n" in ran.out
    assert "apt-get install qemu-user" in ran.out
    assert ran.status == 2


def test_check_says_which_targets_a_bug_affects(mlirfuzz, planted, tmp_path):
    (tmp_path / "x.mlir").write_text(render(matmul(2, 3, 4)))
    build = planted(doubles("'--iree-hal-target-backends=vmvx' in arguments"))
    targets = "--target", "llvm-cpu", "--target", "vmvx"
    ran = mlirfuzz("check", "x.mlir", *targets, "--iree", build, "--json")
    assert (ran.status, ran.json["verdict"], ran.json["affects"]) == (1, "mismatch", ["vmvx"])
    assert ran.json["targets"]["llvm-cpu"]["verdict"] == "pass"
