"""The search through releases, on a table of histories, and then on real compilers."""

import pytest

from mlirfuzz.bisect.releases import bisect_releases, known_releases, newest_first
from mlirfuzz.bisect.search import Answer
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.program.render import render
from tests.programs import CRASH, doubles, matmul, when

OUTCOMES = {
    ".": Outcome(Verdict.PASS),
    "X": Outcome(Verdict.COMPILE_ERROR, signature="these words"),
    "x": Outcome(Verdict.COMPILE_ERROR, signature="other words"),
    "c": Outcome(Verdict.COMPILE_CRASH),
    "?": Outcome(Verdict.UNSUPPORTED),
}
# A character a release, the place to start if one is given, the first bad and the fix.
HISTORIES = {
    "broke and stayed broken": ("..........XXXXXXXXX", None, 10, None),
    "came and went": (".............XX....", None, 13, 15),
    "lasted one release": (".....X.............", None, 5, 6),
    "was always there": ("XXXXX..............", None, None, 5),
    "never fails": ("...................", None, None, None),
    "came twice, the newer": ("..XXX.......XXX....", None, 12, 15),
    "came twice, the one asked for": ("..XXX.......XXX....", 3, 2, 5),
    "passes where it is said to fail": ("..XXX..............", 9, None, None),
    "was reworded": ("......xxxxXXXXXXXXX", None, 6, None),
    "crashed on the way to a fix": ("....XXXXXc.........", 5, 4, 10),
    "old releases cannot parse it": ("????????XXXX.......", None, None, 12),
    "passes just after those that cannot": ("??.XXXXXXXXXXXXXXXX", None, 3, None),
    "no release at the edge can be judged": ("......?XXX?........", None, None, None),
    "one in the middle cannot be judged": ("....XXX?XXX........", None, 4, 11),
}


def search(history, start=None):
    releases, asked = [str(number) for number in range(len(history))], set()

    def check(release, _):
        asked.add(release)
        return OUTCOMES[history[int(release)]]

    starts = newest_first(releases) if start is None else [str(start)]
    return bisect_releases(releases, starts, check), asked


@pytest.mark.parametrize("name", HISTORIES)
def test_history(name):
    history, start, *edges = HISTORIES[name]
    found, _ = search(history, start)
    assert [found.first_bad, found.fixed_in] == [None if x is None else str(x) for x in edges]


def test_few_releases_are_installed():
    assert len(search(".............XX....")[1]) <= 7
    assert len(search("....XXXXXXXXXXXXXXX")[1]) <= 8


def test_an_edge_that_cannot_be_judged_is_given_as_a_range_and_other_failures_show():
    found, _ = search("......?XXXc........", 8)
    assert (found.last_good, found.oldest_bad) == ("5", "7")
    assert found.answers["10"] is Answer.OTHER


def test_a_newer_installed_release_lengthens_the_list():
    assert known_releases("3.17.0")[-2:] == ["3.15.0", "3.16.0"]


def test_builds_that_lack_a_harmless_flag_or_crash(planted, mlirfuzz, tmp_path):
    (tmp_path / "bug.mlir").write_text(render(matmul(2, 2, 2)))
    lacks = "if '--disable-lsr' in arguments: sys.exit(\"Unknown command line argument '-x'\")"
    builds = [str(planted(x)) for x in [lacks, doubles(), when("matmul", CRASH), ""]]
    words = ["bug.mlir", "--releases", ",".join(builds), "--iree", builds[1], "--json"]
    ran = mlirfuzz("bisect-releases", *words, "--", "--disable-lsr")
    assert list(ran.json["releases"].values()) == ["pass", "mismatch", "compile-crash", "pass"]
    assert [ran.json["first_bad"], ran.json["fixed_in"]] == builds[1::2]
    assert (ran.status, ran.json["other_failures"]) == (1, [builds[2]])
