import json
import struct

import numpy as np
import pytest
from iree import runtime

MODEL = """util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xf32>
util.global private @unused = #flow.parameter.named<"model"::"unused"> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %w = util.global.load @w : tensor<4xf32>
  %y = arith.mulf %x, %w : tensor<4xf32>
  return %y : tensor<4xf32>
}"""
WEIGHTS = np.array([1, 2, 3, 4], np.float32)
VALUES = "--input=4xf32=2", "--expected=4xf32=2 4 6 8"
ADDS = "source = source.replace('arith.mulf', 'arith.addf')"


def save_irpa(path, key, array):
    index = runtime.ParameterIndex()
    index.add_buffer(key, array)
    index.create_archive_file(str(path))


def save_safetensors(path, key, array, dtype="F32"):
    entry = {"dtype": dtype, "shape": array.shape, "data_offsets": [0, array.nbytes]}
    header = json.dumps({key: entry}).encode().ljust(120)
    path.write_bytes(struct.pack("<Q", len(header)) + header + array.tobytes())


def save_gguf(path, key, array):
    header = b"GGUF" + struct.pack("<IQQQ", 3, 1, 0, len(key)) + key.encode()
    header += struct.pack("<IQIQ", 1, array.size, 0, 0)
    path.write_bytes(header.ljust(64, b"\0") + array.tobytes().ljust(32, b"\0"))


@pytest.fixture(autouse=True)
def model(tmp_path):
    (tmp_path / "model.mlir").write_text(MODEL)


@pytest.mark.parametrize("save", [save_irpa, save_safetensors, save_gguf])
def test_each_format_reaches_the_runner_and_the_judge(mlirfuzz, tmp_path, save):
    save(file := tmp_path / f"my weights.{save.__name__.removeprefix('save_')}", "w", WEIGHTS)
    ran = mlirfuzz("check", "model.mlir", f"--parameters=model={file.name}", *VALUES, "--json")
    assert (ran.status, ran.json["verdict"]) == (0, "pass")


def test_a_saved_case_keeps_its_parameters(mlirfuzz, planted, repro, tmp_path):
    save_irpa(tmp_path / "w.irpa", "w", WEIGHTS)
    build = planted(ADDS)
    words = "--parameters=model=w.irpa", "--iree", build, "--out=small", "--time=1s"
    assert mlirfuzz("shrink", "model.mlir", *VALUES, *words).status == 1
    (tmp_path / "w.irpa").unlink()
    assert (repro("small", build).status, repro("small").status) == (1, 0)
    assert mlirfuzz("check", "small").status == 0


@pytest.mark.parametrize(
    ("option", "key", "array", "dtype", "cause"),
    [
        ("model=w.safetensors", "other", WEIGHTS, "F32", "'w', a tensor<4xf32>, is in no file"),
        ("w.safetensors", "w", WEIGHTS, "F32", "give --parameters model=FILE"),
        ("model=w.safetensors", "w", WEIGHTS[:2], "F32", "has 8 bytes"),
        ("model=w.safetensors", "w", WEIGHTS.view("f2"), "F16", "is f16"),
        ("model=cut.safetensors", "w", WEIGHTS, "F32", "cut.safetensors"),
        ("model=none.irpa", "w", WEIGHTS, "F32", "no parameter file"),
    ],
)
def test_a_wrong_parameter_is_the_users_error(mlirfuzz, tmp_path, option, key, array, dtype, cause):
    save_safetensors(tmp_path / "w.safetensors", key, array, dtype)
    (tmp_path / "cut.safetensors").write_bytes((tmp_path / "w.safetensors").read_bytes()[:-4])
    ran = mlirfuzz("check", "model.mlir", f"--parameters={option}")
    assert ran.status == 2 and cause in ran.err


def test_without_its_parameters_a_model_is_only_compiled(mlirfuzz):
    ran = mlirfuzz("check", "model.mlir", *VALUES)
    assert ran.status == 2 and ran.out.startswith("compiled") and "--parameters" in ran.out
