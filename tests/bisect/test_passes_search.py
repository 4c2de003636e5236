import numpy as np
import pytest

from mlirfuzz.bisect.passes.excerpt import diff
from mlirfuzz.bisect.passes.judge import Judgement, Status
from mlirfuzz.bisect.passes.search import find_boundary
from mlirfuzz.bisect.passes.stages import read_stages

FIRST, SECOND = np.array([True, False]), np.array([False, True])
JUDGEMENTS = {
    ".": Judgement(Status.RIGHT),
    "X": Judgement(Status.WRONG, elements=FIRST),
    "u": Judgement(Status.UNDEFINED, elements=FIRST),
    "v": Judgement(Status.UNDEFINED, elements=SECOND),
    "?": Judgement(Status.UNJUDGED),
}


class Scripted:
    """A judge whose stages are positions in a string. Spaces part the tracks."""

    def __init__(self, script):
        self.script, self.asked, self.stages = script, set(), self
        self.tracks = [[]]
        for position, letter in enumerate(script):
            self.tracks.append([]) if letter == " " else self.tracks[-1].append(position)

    def __call__(self, position):
        self.asked.add(position)
        return JUDGEMENTS[self.script[position]]


@pytest.mark.parametrize(
    ("script", "good", "bad"),
    [
        ("....XXXX", 3, 4),
        ("..XXXXXXX..XXX", 10, 11),
        ("...??XXX", 2, 5),
        ("...XX???", 2, 3),
        ("??XX", None, 2),
        (".... ...X", 7, 8),
        ("..uuuXXX", 1, 2),
        ("..vvvXXX", 4, 5),
        ("..uuu", 1, 2),
        ("..uuu ..XX", 7, 8),
    ],
)
def test_the_boundary_is_where_the_program_goes_wrong_for_good(script, good, bad):
    found = find_boundary(Scripted(script), FIRST)
    assert (found.good, found.bad) == (good, bad)
    assert all(script[position] == "?" for position in found.skipped)


@pytest.mark.parametrize("script", ["......", "..XXX.", "..XX.??", "..vvv", "????"])
def test_no_stage_is_blamed_for_what_passes_or_did_not_go_wrong_on_the_device(script):
    assert find_boundary(Scripted(script), FIRST) is None


def test_few_stages_are_interpreted():
    judge = Scripted("." * 130 + "X" * 70)
    assert find_boundary(judge, FIRST).bad == 130
    assert len(judge.asked) < 20


def function(name, number, indent=""):
    lines = [
        f'"func.func"() <{{sym_name = "{name}"}}> ({{',
        f'  %{number + len(indent)} = "arith.constant"() <{{value = {number}}}> : () -> i32',
        "}) : () -> ()",
    ]
    return "".join(f"{indent}{line}\n" for line in lines)


def module(**functions):
    inside = "".join(function(name, number, "  ") for name, number in functions.items())
    return f'"builtin.module"() ({{\n{inside}}}) : () -> ()\n'


def test_a_dump_of_one_function_takes_its_place_in_the_module():
    dumps = [
        ("Before First: first", module(main=1, other=1)),
        ("After OnFunction: on-function{a=1}", function("other", 2) + "x.mlir:1:1: warning: odd\n"),
        ("After mlir::Adaptor (adaptor)", module(main=1, other=2)),
        ("After InConstantEvaluation (cse)", module(jit_eval=5)),
        ("After Old (old)", function("main", 3)),
        ("After Broken Failed (broken)", function("main", 4)),
    ]
    stages = read_stages("".join(f"// -----// IR Dump {x} //----- //\n{y}\n" for x, y in dumps))
    names = [(stage.name, stage.argument) for stage in stages.program]
    assert names == [("the input", ""), ("OnFunction", "on-function{a=1}"), ("Old", "old")]
    assert all(f"value = {number}" in stages.last.module.text for number in (2, 3))
    assert (stages.failed.name, stages.warnings) == ("Broken", ["odd"])


def test_a_diff_leaves_out_lines_whose_values_were_only_renumbered():
    before = "%0 = a\n%1 = b %0\n%2 = c %1\n"
    changed = diff(before, "%0 = new\n%1 = a\n%2 = b %1\n%3 = c %2\n").splitlines()[3:]
    assert [line for line in changed if line[0] in "+-"] == ["+%0 = new"]
    assert "+%2 = c %0" in diff(before, before.replace("c %1", "c %0"))
