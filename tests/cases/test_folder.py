import json
import shutil

import numpy as np
import pytest

from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.cases.record import read_record
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.render import render
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import CRASH, case, doubles, matmul, when

REFUSAL = "sys.exit('error: seven rows are too many for 4 lanes')"
SPEC = "// café\nmodule @spec attributes {transform.with_named_sequence} {}\n"


def save(folder, build, drawn, flags=()):
    with Checker(find_iree(str(build)), find_target("llvm-cpu")) as checker:
        outcome = checker.confirm(drawn, flags)
        write_folder(folder, checker, drawn, flags, outcome)
    return outcome


@pytest.mark.parametrize(
    ("fault", "dtype"),
    [
        ({"fault": doubles()}, DType.F32),
        ({"fault": doubles()}, DType.BF16),
        ({"fault": when("<7x", CRASH)}, DType.F32),
        ({"fault": when("<7x", REFUSAL)}, DType.F32),
        ({"runtime": "kill -SEGV $$"}, DType.I32),
    ],
    ids=["wrong f32", "wrong bf16", "crash", "error", "runtime crash"],
)
def test_repro_exits_1_with_the_bug_and_0_without(planted, repro, tmp_path, fault, dtype):
    build, folder = planted(**fault), tmp_path / "it's a $(finding)"
    assert save(folder, build, case(matmul(7, 2, 3, dtype))).verdict.is_bug
    assert repro(folder, build).status == 1
    assert repro(folder).status == 0


@pytest.mark.parametrize("fault", [doubles(), when("<7x", REFUSAL)], ids=["wrong", "error"])
def test_repro_exits_125_on_an_iree_that_fails_in_another_way(planted, repro, tmp_path, fault):
    save(tmp_path / "finding", planted(fault), case(matmul(7, 2, 3)))
    assert repro("finding", planted("sys.exit('error: something else')")).status == 125


def test_a_flag_reaches_the_compiler_as_text(planted, repro, tmp_path):
    flag = f"--iree-hal-executable-object-search-path=a b; touch {tmp_path}/ran '$HOME'"
    build = planted(doubles(f"{flag!r} in arguments"))
    save(tmp_path / "finding", build, case(matmul(7, 2, 3)), (flag,))
    assert repro("finding", build).status == 1
    assert not (tmp_path / "ran").exists()


def test_the_mlir_file_alone_is_the_whole_case(planted, mlirfuzz, tmp_path):
    build = planted(doubles("'--disable-lsr' in arguments"))
    outcome = save(
        tmp_path / "finding", build, case(matmul(7, 2, 3, DType.BF16)), ("--disable-lsr",)
    )
    text = (tmp_path / "finding/case.mlir").read_bytes()
    (tmp_path / "failing copy.mlir").write_bytes(text.replace(b"\n", b"\r\n"))
    ran = mlirfuzz("check", "failing copy.mlir", "--iree", build, "--json")
    assert (ran.status, ran.json["verdict"], ran.json["message"]) == (
        1,
        "mismatch",
        outcome.message,
    )
    assert np.load(tmp_path / "finding/input_0.npy").dtype == np.uint16


def test_a_later_format_is_refused_by_name(tmp_path):
    (tmp_path / "case.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer mlirfuzz"):
        read_record(tmp_path)


def test_the_header_has_the_inputs_that_failed_whichever_set_they_were(checker, tmp_path):
    drawn = case(matmul(2, 2, 2))
    write_folder(tmp_path / "finding", checker, drawn, (), Outcome(Verdict.MISMATCH, input_set=2))
    alone = open_case(shutil.copy(tmp_path / "finding/case.mlir", tmp_path / "alone.mlir")).case
    np.testing.assert_array_equal(alone.input_sets[0].inputs, drawn.input_sets[2].inputs)


def test_a_file_that_a_flag_names_goes_with_the_case(planted, mlirfuzz, repro, tmp_path):
    (tmp_path / "my spec.mlir").write_text(SPEC)
    (tmp_path / "failing.mlir").write_text(render(matmul(1, 1, 1)))
    spec = "next((x.partition('=')[2] for x in arguments if 'tuning-spec' in x), os.devnull)"
    build = planted(doubles(f"'café' in open({spec}, encoding='utf-8').read()"))
    flag = "--iree-codegen-tuning-spec-path=my spec.mlir"
    assert (
        mlirfuzz("shrink", "failing.mlir", "--iree", build, "--out=found", "--", flag).status == 1
    )
    (tmp_path / "my spec.mlir").unlink()
    (tmp_path / "elsewhere").mkdir()
    folder = (tmp_path / "found").rename(tmp_path / "elsewhere/moved")
    shutil.copy(folder / "case.mlir", tmp_path / "alone.mlir")
    assert str(tmp_path) not in (folder / "case.json").read_text()
    assert [mlirfuzz("check", x, "--iree", build).status for x in (folder, "alone.mlir")] == [1, 1]
    assert repro(folder, build).status == 1
    missing = mlirfuzz("check", "failing.mlir", "--", flag)
    assert missing.status == 2 and "my spec.mlir" in missing.err
