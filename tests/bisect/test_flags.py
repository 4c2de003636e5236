"""Bisecting flags, on a table of made-up compilers and then on the real one with a planted fault."""

import re
from itertools import count
from pathlib import Path

import pytest

from mlirfuzz.bisect.flags import bisect_flags
from mlirfuzz.bisect.search import Answer, narrow
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.program.render import render
from mlirfuzz.report.bisect import print_flags
from tests.programs import case, doubles, matmul

PASS, WRONG = Outcome(Verdict.PASS), Outcome(Verdict.MISMATCH, input_set=0)
CRASH, NOT_RUN = Outcome(Verdict.COMPILE_CRASH), Outcome(Verdict.COMPILED)
RARE = Outcome(Verdict.FLAKY, input_set=0, rate=0.01)
FLAGS = tuple(f"--{letter}" for letter in "abcdefghijkl")
TILING = "--iree-opt-data-tiling=true"
# A compiler that knows none of the catalog's flags, which saves trying them as cures.
FEW_FLAGS = """
known = "hal-target|x86-64-v3|features|demote|O1|mlir-|compile-to|help|cgp|bisect|print|input-type"
for flag in arguments:
    if flag.startswith("--") and not re.search(known, flag):
        sys.exit(f"Unknown command line argument '{flag}'")
"""


def needs(*flags, outcome=WRONG, otherwise=PASS):
    return lambda given, _: outcome if {*flags} <= {*given} else otherwise


# What comes of some flags on the nth compile, the flags given, the culprits, and any doubt.
SCENARIOS = {
    "one flag": (needs("--e"), FLAGS, ["--e"], ""),
    "two together": (needs("--b", "--k"), FLAGS, ["--b", "--k"], ""),
    "three together": (needs("--a", "--f", "--l"), FLAGS, ["--a", "--f", "--l"], ""),
    "none is needed": (needs(), FLAGS, [], ""),
    "a set from the catalog": (needs(TILING), (), [TILING], ""),
    "another failure without it": (needs("--c", otherwise=CRASH), FLAGS, ["--c"], ""),
    "cannot run without it": (needs("--c", otherwise=NOT_RUN), FLAGS, ["--c"], "cannot be judged"),
    "too rare": (needs("--c", outcome=RARE), FLAGS, list(FLAGS), "too few"),
    "one compile in three": (
        lambda given, n: CRASH if "--g" in given and n % 3 == 0 else PASS,
        FLAGS,
        ["--g"],
        "some compiles only",
    ),
}


@pytest.fixture
def bisected(checker, monkeypatch):
    def bisect(compiler, flags):
        compiles = count()
        monkeypatch.setattr(type(checker), "refusal", lambda *_: None)
        monkeypatch.setattr(
            type(checker), "confirm", lambda _, __, flags, **___: compiler(flags, next(compiles))
        )
        return bisect_flags(checker, case(matmul(1, 1, 1)), flags, 1, lambda _: None)

    return bisect


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, bisected):
    compiler, flags, culprits, doubt = SCENARIOS[name]
    found = bisected(compiler, flags)
    assert list(found.culprits) == culprits
    assert doubt in found.doubts[0] if doubt else not found.doubts


def test_a_cure_makes_it_pass_and_not_fail_in_another_way(bisected, capsys):
    def compiler(flags, _):
        if "--combiner-disabled" in flags:
            return CRASH
        return WRONG if TILING in flags and "--disable-lsr" not in flags else PASS

    found = bisected(compiler, (TILING,))
    assert set(found.cures) == {"--iree-opt-data-tiling=false", "--disable-lsr"}
    print_flags(found, [])
    assert re.search(f"culprits +{TILING}  .without it: passes.\n +cures", capsys.readouterr().out)


def test_a_case_that_passes_everywhere_has_no_culprit(bisected):
    found = bisected(lambda *_: PASS, ())
    assert (found.outcome, found.culprits) == (PASS, ()) and found.sets_tried > 5


@pytest.mark.parametrize(
    ("line", "edge"),
    [("....XXXX", (3, 4)), (".?..?.XX?X", (5, 6)), ("...??XXX", (2, 5)), (".?????????X", (0, 10))],
)
def test_narrowing_steps_around_places_that_give_no_answer(line, edge):
    answers = {".": Answer.PASS, "X": Answer.SAME, "?": Answer.OTHER}
    assert narrow(0, len(line) - 1, lambda place: answers[line[place]], patience=4) == edge


def test_a_fault_is_traced_to_its_flag_and_its_llvm_pass(planted, mlirfuzz, tmp_path):
    limit = "int(([x for x in arguments if 'bisect-limit' in x] or ['=-1'])[0].partition('=')[2])"
    fault = doubles(f"'--disable-cgp' in arguments and not 0 <= {limit} < 7")
    build = planted(FEW_FLAGS + fault)
    (tmp_path / "bug.mlir").write_text(render(matmul(2, 2, 2)))
    (tmp_path / "flags").write_bytes(b"# ours\r\n--disable-cgp \\\r\n\r\n--iree-opt-level O1\r\n")
    ran = mlirfuzz("bisect-flags", "bug.mlir", "--flagfile", "flags", "--iree", build, "--json")
    assert (ran.status, ran.json["verdict"]) == (1, "mismatch")
    assert ran.json["flags"] == ["--disable-cgp", "--iree-opt-level=O1"]
    assert (ran.json["culprits"], ran.json["cures"]) == (
        ["--disable-cgp"],
        ["--disable-cgp=false", "--opt-bisect-limit=0"],
    )
    assert ran.json["llvm_pass"]["number"] == 7
    before, after = (Path(tmp_path, x).read_text() for x in ran.json["llvm_pass"]["files"])
    assert "IR Dump Before" in before and "IR Dump After" in after and "define " in after


def test_a_compile_error_names_its_mlir_pass(planted, mlirfuzz, tmp_path):
    (tmp_path / "bug.mlir").write_text("""
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %r = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }""")
    words = ["bug.mlir", "--iree", planted(FEW_FLAGS), "--json", "--", "--iree-input-type=none"]
    ran = mlirfuzz("bisect-flags", *words)
    assert (ran.json["verdict"], ran.json["culprits"]) == (
        "compile-error",
        ["--iree-input-type=none"],
    )
    assert "Legality" in ran.json["mlir_pass"] and ran.json["llvm_pass"] is None
