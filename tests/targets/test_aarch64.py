import platform
import re
from pathlib import Path

import pytest

from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets import aarch64
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree, foreign_run_module
from tests.programs import case, doubles, matmul

CORPUS = Path(__file__).parents[2] / "corpus" / "kernels"
UKERNELS = ("--iree-opt-data-tiling=true", "--iree-llvmcpu-enable-ukernels=all")
SMMLA, WITHOUT_REGISTERS = 0x4E80A400, 0xFFE0FC00

under_qemu = pytest.mark.skipif(platform.machine() == "aarch64", reason="it may run natively")


@pytest.fixture
def executed(monkeypatch, tmp_path):
    """Checks a case, and returns those of its module's instructions that qemu came to execute."""

    def run(checker, case, flags):
        monkeypatch.setenv("QEMU_LOG", "in_asm")
        monkeypatch.setenv("QEMU_LOG_FILENAME", str(log := tmp_path / "qemu.log"))
        assert checker.confirm(case.only(0), flags).verdict is Verdict.PASS
        binary = checker.compiler.alone(case, checker.all_flags(flags)).binary
        # qemu lists each block as it first runs it: disassembled if it can, and else as bytes.
        blocks = [
            b"".join(
                bytes.fromhex(word)[::-1] + bytes.fromhex(raw)
                for word, raw in re.findall(r"^(?:0x\w+: +(\w{8}) |OBJD-T: (\w+))", text, re.M)
            )
            for text in log.read_text().split("IN:")
        ]
        # The runtime and the C library have vector code of their own.
        ours = [block for block in blocks if len(block) >= 16 and block in binary]
        return {
            int.from_bytes(x[at : at + 4], "little") for x in ours for at in range(0, len(x), 4)
        }

    return run


def is_sve(word):
    return word >> 25 & 0b1111 == 0b0010


@under_qemu
def test_sve_instructions_are_executed(checker_for, executed):
    assert any(map(is_sve, executed(checker_for("aarch64-sve256"), case(matmul(16, 32, 8)), ())))


@under_qemu
def test_smmla_is_executed_with_neon_alone(checker_for, executed):
    words = executed(
        checker_for("aarch64"), case(matmul(16, 16, 32, DType.I8, DType.I32)), UKERNELS
    )
    assert SMMLA in {word & WITHOUT_REGISTERS for word in words}
    assert not any(map(is_sve, words))


@under_qemu
def test_the_int8_matmul_of_the_corpus_executes_sve_instructions(checker_for, executed):
    opened = open_case(CORPUS / "sve256-int8-matmul-scales-zero-points")
    int8 = opened.case
    words = executed(checker_for(opened.target.name), int8, opened.flags)
    assert opened.target.name == "aarch64-sve256" and any(map(is_sve, words))


def test_the_backward_weights_conv_of_the_corpus_passes(checker_for):
    opened = open_case(CORPUS / "sve256-depthwise-backward-weights")
    conv = opened.case
    assert opened.target.name == "aarch64-sve256"
    assert checker_for(opened.target.name).confirm(conv, opened.flags).verdict is Verdict.PASS


@pytest.mark.parametrize(
    ("name", "flags", "bits"),
    [
        ("aarch64-sve128", (), 128),
        ("aarch64-sve512", (), 512),
        ("aarch64-sve256", ("--iree-experimental-vscale-value=4",), 512),
    ],
)
def test_the_machine_has_the_vector_length_that_data_was_tiled_for(checker_for, name, flags, bits):
    checker, flags = checker_for(name), ("--iree-opt-data-tiling=true", *flags)
    assert checker.devices(flags)[0].vector_bits == bits
    assert checker.confirm(case(matmul(9, 70, 5)).only(0), flags).verdict is Verdict.PASS


def test_a_matching_machine_needs_no_qemu(checker_for, iree, monkeypatch, tmp_path):
    flags = {
        x: checker_for(x).target_flags for x in ("aarch64", "aarch64-sve128", "aarch64-sve256")
    }
    (tmp_path / "cpuinfo").write_text("Features : asimdhp asimddp asimdfhm sve i8mm bf16\n")
    (tmp_path / "length").write_text("32\n")
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    monkeypatch.setattr(aarch64, "_CPUINFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(aarch64, "_SVE_BYTES", tmp_path / "length")
    emulated = [find_target(name).devices(iree, x)[0].emulated for name, x in flags.items()]
    assert emulated == [False, True, False]


@under_qemu
def test_a_build_folder_is_told_its_runtime(checker_for, iree, planted, monkeypatch):
    checker_for("aarch64")
    build, target = find_iree(str(planted(doubles()))), find_target("aarch64")
    assert aarch64.RUN_MODULE_VARIABLE in Checker(build, target).devices(()).reason

    monkeypatch.setenv(aarch64.RUN_MODULE_VARIABLE, "nowhere")
    with pytest.raises(UserError, match="not a file"):
        Checker(build, target).devices(())

    monkeypatch.setenv(aarch64.RUN_MODULE_VARIABLE, str(foreign_run_module(iree.name, "aarch64")))
    assert Checker(build, target).confirm(case(matmul(2, 2, 3)), ()).verdict is Verdict.MISMATCH
