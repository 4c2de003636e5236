from random import Random

import pytest

from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.program.affine import variable
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composites.elementwise import Binary, Unary
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.front_ends import needs_front_end, through_front_end
from tests.programs import CRASH, matmul, when

# The lowering itself is wrong, so the linalg that it gives agrees with the wrong results.
WRONG_LOWERING = 'source = source.replace("aten.maximum", "aten.minimum")'


def torch_case():
    build, shape = Builder(), [variable("s0"), 3]
    [negated] = build.composite(Unary("neg"), build.input(shape, DType.F32))
    [result] = build.composite(Binary("max", (1,)), negated, build.input([3], DType.F32))
    return draw_case(Random(0), build.finish(result), [{"s0": 2}], Dialect.TORCH)


def checker_of(build):
    return Checker(find_iree(str(build)), find_target("llvm-cpu"))


@pytest.fixture
def saved(planted, tmp_path):
    """A build with a wrong lowering, and the folder of a case that shows it."""
    build, case = planted(WRONG_LOWERING), torch_case()
    with checker_of(build) as checker:
        outcome = checker.confirm(case, ())
        assert outcome.verdict is Verdict.MISMATCH
        assert needs_front_end(checker, Failing(case, (), outcome))
        write_folder(tmp_path / "found", checker, case, (), outcome)
    return build, tmp_path / "found"


def test_a_lone_file_is_judged_by_our_reference_and_shrinks_in_its_dialect(
    saved, mlirfuzz, repro, tmp_path
):
    build, folder = saved
    text = (folder / "case.mlir").read_text()
    (tmp_path / "sent.mlir").write_bytes(f"{text}// Any idea?\n".replace("\n", "\r\n").encode())
    ran = mlirfuzz("shrink", "sent.mlir", "--iree", build, "--out", "small", "--json")
    assert ran.json["verdict"] == "mismatch"
    small = (tmp_path / "small" / "case.mlir").read_text()
    assert "aten.maximum" in small and "aten.neg" not in small and "?" not in small
    assert (repro("small", build).status, repro("small").status) == (1, 0)
    assert open_case(tmp_path / "small").case.dialect is Dialect.TORCH

    (tmp_path / "edited.mlir").write_text(text.replace("aten.neg", "aten.abs"))
    edited = open_case(tmp_path / "edited.mlir").case
    assert "has been edited" in edited.notes[0]
    assert mlirfuzz("check", "edited.mlir").status == 0

    (tmp_path / "damaged.mlir").write_text(text.replace(" eN", " eNeN"))
    assert "is damaged" in open_case(tmp_path / "damaged.mlir").case.notes[0]


@pytest.mark.parametrize(
    ("pattern", "dialect"), [("[Mm]at[Mm]ul", "torch"), ("linalg.matmul", None)]
)
def test_a_linalg_failure_is_tried_in_the_front_ends(planted, pattern, dialect):
    case = draw_case(Random(0), matmul(2, 3, 4), [{}])
    with checker_of(planted(when(pattern, CRASH))) as checker:
        reached = through_front_end(checker, Failing(case, (), checker.confirm(case, ())))
    assert (reached and reached.case.dialect) == dialect


def test_a_sweep_names_the_front_end_of_a_finding(planted, mlirfuzz, tmp_path):
    build = planted(when("dot_general", CRASH))
    words = "--dialects", "stablehlo", "--ops", "matmul", "--flag-sets", "default", "--no-shrink"
    ran = mlirfuzz(
        "sweep", *words, "--cases", 1, "--seed", 0, "--jobs", 1, "--iree", build, "--json"
    )
    assert [finding["front_end"] for finding in ran.json["findings"]] == ["stablehlo"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--dialects", "tflite"], "unknown dialect 'tflite'"),
        (["--dialects", "tosa", "--dtypes", "f64"], "add linalg to --dialects"),
    ],
)
def test_dialects_that_cannot_be_used_are_refused(mlirfuzz, words, cause):
    ran = mlirfuzz("sweep", "--cases", 1, *words)
    assert ran.status == 2 and cause in ran.err
