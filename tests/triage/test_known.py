from pathlib import Path
from xml.etree import ElementTree

from tests.campaign.sweeps import CRASH_AT_5, ERROR_AT_3, fails, tiny_sweep
from tests.programs import doubles

WRONG_AT_7 = doubles("dims[0] == 7")
CORPUS = Path(__file__).parents[2] / "corpus"
ODD_TILE = """\
func.func @main(%a: tensor<1x2x3x8x1xf32>, %b: tensor<1x1x3x14x1xf32>, %c: tensor<1x2x1x8x14xf32>) -> tensor<1x2x1x8x14xf32> {
  %0 = linalg.batch_mmt4d ins(%a, %b : tensor<1x2x3x8x1xf32>, tensor<1x1x3x14x1xf32>) outs(%c : tensor<1x2x1x8x14xf32>) -> tensor<1x2x1x8x14xf32>
  return %0 : tensor<1x2x1x8x14xf32>
}
"""


def test_bugs_in_an_earlier_run_or_a_corpus_do_not_fail_a_sweep(planted, mlirfuzz, tmp_path):
    words = [*tiny_sweep(tmp_path), "--cases", 4, "--jobs", 1, "--json", "--no-shrink", "--iree"]
    old = planted(f"{WRONG_AT_7}\n{ERROR_AT_3}")
    first = mlirfuzz(*words, old, "--out", "first")
    assert [x["verdict"] for x in first.json["findings"]] == ["mismatch", "compile-error"]
    again = mlirfuzz(*words, old, "--baseline", "first")
    assert (first.status, again.status) == (1, 0)

    new = planted(f"{WRONG_AT_7}\n{ERROR_AT_3}\n{CRASH_AT_5}")
    later = mlirfuzz(*words, new, "--known", "first/findings", "--junit", "ci/out.xml")
    findings = [(x["verdict"], bool(x["known"])) for x in later.json["findings"]]
    assert later.status == 1
    assert findings == [("compile-crash", False), ("mismatch", True), ("compile-error", True)]
    [suite] = ElementTree.parse(tmp_path / "ci/out.xml").getroot()
    assert [suite.get(x) for x in ("tests", "failures", "skipped")] == ["4", "1", "2"]


def test_with_a_baseline_only_what_that_gets_right_is_reported(planted, mlirfuzz, tmp_path):
    builds = ["--iree", planted(f"{ERROR_AT_3}\n{CRASH_AT_5}"), "--baseline-iree"]
    words = [*tiny_sweep(tmp_path), "--cases", 3, "--jobs", 1, "--json", *builds]
    ran = mlirfuzz(*words, planted(ERROR_AT_3))
    assert (ran.status, [x["verdict"] for x in ran.json["findings"]]) == (1, ["compile-crash"])
    assert "compile-error: it fails on the baseline too" in ran.json["reasons"]


def test_a_refusal_that_iree_means_is_no_finding(planted, mlirfuzz, tmp_path):
    build = planted(f"if '<3x2xf32' in source: {fails('three rows are not yet supported')}")
    ran = mlirfuzz(*tiny_sweep(tmp_path), "--cases", 2, "--jobs", 1, "--json", "--iree", build)
    assert (ran.status, set(ran.json["verdicts"])) == (0, {"pass", "unsupported"})


def test_a_finding_says_which_targets_it_affects(planted, mlirfuzz, tmp_path):
    build = planted(f"{WRONG_AT_7}\nif 'vmvx' in str(arguments):\n  {ERROR_AT_3}")
    words = ["--target", "llvm-cpu", "--target", "vmvx", "--no-shrink", "--iree", build]
    ran = mlirfuzz(*tiny_sweep(tmp_path), "--cases", 4, "--jobs", 1, "--json", *words)
    assert (ran.json["cases"], ran.json["checks"]) == (4, 8)
    assert [(x["verdict"], x["targets"]) for x in ran.json["findings"]] == [
        ("mismatch", ["llvm-cpu", "vmvx"]),
        ("compile-error", ["vmvx"]),
    ]


def test_a_compiler_that_drops_an_op_is_not_taken_for_that_ops_known_bug(
    planted, mlirfuzz, tmp_path
):
    entry = CORPUS / "bugs/mmt4d-ukernel-odd-tile"
    drop = r"""source = re.sub(r"linalg\.\w*mmt4d\s+ins\(.*?\) outs\((%\w+) : (.*?)\) ->", r"tensor.cast \1 : \2 to", source)"""
    (tmp_path / "wider.mlir").write_text(ODD_TILE)
    words = "--templates=wider.mlir", "--cases=1", "--flag-sets=default", "--known", entry, "--json"
    real = mlirfuzz("sweep", *words, "--no-shrink")
    [finding] = real.json["findings"]
    assert (real.status, finding["known"], finding["known_by"]) == (0, str(entry), "same pass")
    for shrinking in [], ["--no-shrink"]:
        ran = mlirfuzz("sweep", *words, *shrinking, "--iree", planted(drop))
        assert (ran.status, [x["known"] for x in ran.json["findings"]]) == (1, [None])
