from random import Random

from mlirfuzz.campaign.nearby import nearby_kernel
from mlirfuzz.cases.kernels import read_kernels
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Structured
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.toolchain.compile import compile_source
from tests.models import mlp


def test_each_kernel_comes_first_as_it_is_and_then_varied(checker, tmp_path):
    (file := tmp_path / "model.mlir").write_text(mlp(layers=3))
    kernels, skipped = read_kernels(file, checker, ())
    drawn = [nearby_kernel(Random(n), kernels, list(DType), n) for n in range(100)]
    assert (len(kernels), skipped, tuple(drawn[:2])) == (2, (), kernels)
    assert all(is_valid(kernel.program, kernel.extents) for kernel in drawn)
    matmuls = [kernel.program for kernel in drawn[::2]]
    assert {(11, 16), (13, 16)} <= {program.result_types[0].shape for program in matmuls}
    assert {"f16", "bf16", "f32"} == {program.result_types[0].dtype for program in matmuls}
    assert len({op.maps for x in matmuls for op in x.nodes if isinstance(op, Structured)}) > 2


def test_a_folder_of_dumps_is_read_and_what_is_no_kernel_is_counted(checker, tmp_path):
    flags = checker.all_flags((f"--iree-hal-dump-executable-benchmarks-to={tmp_path}",))
    assert isinstance(compile_source(checker.iree, mlp().encode(), flags, 60), bytes)
    (tmp_path / "notes.mlir").write_text("not IR")
    kernels, [skipped] = read_kernels(tmp_path, checker, ())
    assert len(kernels) == 2 and skipped.startswith("notes.mlir")


def test_a_sweep_finds_a_fault_near_a_models_sizes(mlirfuzz, planted, tmp_path):
    (tmp_path / "model.mlir").write_text(mlp(width=8))
    fault = "if re.search('softmax.*<(11|13)x', source): sys.exit('error: odd rows')"
    words = "--model=model.mlir", "--flag-sets=default", "--seed=1", "--jobs=1", "--no-shrink"
    found = mlirfuzz(
        "sweep", *words, "--dtypes=f32", "--cases=24", "--json", "--iree", planted(fault)
    ).json
    assert [x["verdict"] for x in found["findings"]] == ["compile-error"]
    assert found["verdicts"]["pass"] >= 16


def test_a_sweep_counts_the_lines_of_shapes_that_it_skips(mlirfuzz, tmp_path):
    (tmp_path / "log.txt").write_text("Starting\n4x4:4x4\n")
    ran = mlirfuzz("sweep", "--shapes=log.txt", "--cases=1", "--flag-sets=default", "--jobs=1")
    assert ran.status == 0 and "Skipping 1 lines, such as" in ran.err
