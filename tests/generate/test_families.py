"""A planted bug of each kind is caught by the first cases of the default mix that it touches."""

import re
from random import Random

import pytest

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.supply import open_menu, supply_case, supply_program
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.render import render
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree

# Each is a pattern in the IR, and what the faulty compiler takes it for.
FAULTS = {
    # A conv whose window slides by a reduction loop over the gradient ignores the stride.
    "backward weights": (
        r"(d(\d) \+ d[4-9]) \* [23](.*\n.*\"reduction\".*\n.*\n.*\n(?:.*\n)*?.*arith.mul)",
        r"\1\3",
    ),
    "backward data": (
        r"(%t\d+) = arith.subi (%t\d+), (%t\d+) : index",
        r"\1 = arith.minui \2, \3 : index",
    ),
    # The source's zero point is taken for the weights' too.
    "int8 pipeline": (
        r"arith.subi (%t\d+), %x3 : i32(\n.*arith.muli(?:.*\n)*?.*sitofp)",
        r"arith.subi \1, %x2 : i32\2",
    ),
    # A rotation of three dims goes the wrong way, and the result is read as if it had not.
    "memory order": (
        r"%(\w+) = linalg.transpose ins\((%\w+) : tensor<(\d+)x(\d+)x(\d+)x(\w+)>\) outs\(%\w+ : (\S+)\) permutation = \[1, 2, 0\]",
        r"%e\1 = tensor.empty() : tensor<\5x\3x\4x\6>"
        r" %t\1 = linalg.transpose ins(\2 : tensor<\3x\4x\5x\6>) outs(%e\1 : tensor<\5x\3x\4x\6>) permutation = [2, 0, 1]"
        r" %s\1 = arith.constant dense<[\4, \5, \3]> : tensor<3xi32>"
        r" %\1 = tensor.reshape %t\1(%s\1) : (tensor<\5x\3x\4x\6>, tensor<3xi32>) -> \7",
    ),
}


@pytest.fixture(scope="module")
def mix(iree):
    menu = open_menu(iree)
    return menu, [render(supply_program(Random(n), menu, n, iree)) for n in range(600)]


@pytest.mark.parametrize("family", FAULTS)
def test_the_default_mix_catches_a_planted_bug(family, mix, planted, iree, checker):
    (menu, texts), (pattern, faulty) = mix, FAULTS[family]
    touched = [n for n, text in enumerate(texts) if re.search(pattern, text)]
    cases = (supply_case(Random(n), menu, n, iree) for n in touched[:6])
    build = planted(f"source = re.sub({pattern!r}, {faulty!r}, source)")
    with Checker(find_iree(str(build)), find_target("llvm-cpu")) as buggy:
        caught = next(x for x in cases if buggy.confirm(x, ()).verdict is Verdict.MISMATCH)
    assert checker.confirm(caught, ()).verdict is Verdict.PASS


def test_a_race_among_threads_is_caught_in_a_batch_and_reported_as_flaky(
    mix, planted, iree, tmp_path
):
    # One run in three on the thread pool spoils the first byte of the first result.
    race = f"""case "$*" in *local-task*) echo >> '{tmp_path}/runs'
      if [ $(($(wc -l < '{tmp_path}/runs') % 3)) = 0 ]; then
        '{iree.run_module}' "$@" || exit
        for word; do case $word in --output=@*output_0.bin) printf U | dd of="${{word#*@}}" conv=notrunc;; esac; done
        exit 0
      fi;; esac"""
    plain = [n for n, text in enumerate(mix[1]) if "linalg.matmul" in text and "?" not in text]
    cases = [supply_case(Random(n), mix[0], n, iree) for n in plain[:3]]
    with Checker(find_iree(str(planted(runtime=race))), find_target("llvm-cpu")) as buggy:
        assert buggy.check(cases, ()).outcomes[cases[0]].verdict.is_wrong_result
        outcome = buggy.confirm(cases[0], (), seen_failing=True)
    assert (outcome.verdict, outcome.device[0]) == (Verdict.FLAKY, "--device=local-task")
    assert outcome.rate == pytest.approx(1 / 3, abs=0.03)
