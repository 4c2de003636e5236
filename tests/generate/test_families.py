"""A planted bug of each kind is caught by the shortest cases of the default mix that it touches."""

import re
from random import Random

import pytest

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.supply import open_generator_options, supply_case, supply_program
from mlirfuzz.check import batch
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.render import render
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.compile import compile_source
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
    # A causal mask hides the diagonal too.
    "causal attention": (
        r"(arith.cmpi) ule(, %t0, %t1 : index\n.*yield.*\n.*xi1>\n(?:.*\n){1,8}.*\.attention)",
        r"\1 ult\2",
    ),
    "attention mask": (
        r"(\.attention <.*-> \(\)>), affine_map<[^>]*>[^>]*>(.*\n\s*ins\(.*), %\w+( : .*), tensor<\S*xi1>\)",
        r"\1\2\3)",
    ),
    "softmax": (r"(linalg.softmax dimension)\([123]\)", r"\1(0)"),
    # The variance is not divided by the length of the row.
    "norms": (
        r"arith.divf %x0, (%t\d+)( : f32\n(?:.*\n){1,12}.*math.rsqrt)",
        r"arith.addf %x0, \1\2",
    ),
    "math functions": (r"math\.(tanh|erf) ", r"math.atan "),
    "arg-max ties": (r"(arith.cmp[fi] [os]g)t(, %x0, %x1 : \w+\n.*linalg.index)", r"\1e\2"),
    "sort": (r"(\.sort .*\n.*\n.*\n.*arith.cmp[fi] [os])gt", r"\1lt"),
    "top-k": (r"(\.topk .*\n.*\n.*\n.*arith.cmp[fi] [os]g)t", r"\1e"),
    "scan": (r"inclusive\(true\)", r"inclusive(false)"),
    # Of several updates of one row, only the last counts.
    "scatter": (r"(unique_indices\(false\)\n.*\n.*\n.*\n.*yield) %t0", r"\1 %x0"),
    "gather": (
        r"(%t\d+) = arith.index_cast %x0 : (i32|i64) to index",
        r"%low = arith.trunci %x0 : \2 to i1 \1 = arith.index_castui %low : i1 to index",
    ),
    # The weights of a transposed convolution are not mirrored.
    "transposed convolution": (
        r"(%t\d+) = arith.subi (%x\d), (%t\d+) : index",
        r"\1 = arith.minui \2, \3 : index",
    ),
    "pool padding": (
        r"arith.constant 0xFF800000 : f32(\n.*tensor.pad (?:.*\n){4,9}.*pooling_nc)",
        r"arith.constant 0.0 : f32\1",
    ),
    "block-quantized weights": (r"arith.extui (%x0 : i4 to i32\n.*uitofp)", r"arith.extsi \1"),
    "scaled matmul": (r"(scaling_extf %x1), %x3", r"\1, %x2"),
    "loop": (r"(scf.for %\w+ = %\w*c)0 ", r"\g<1>1 "),
    "branch": (r"(%\w+) = scf.if (%\w+)", r"%always = arith.constant true \1 = scf.if %always"),
    "call": (
        r"util.return (%\w+) : (tensor<[\dx]+f32>)\n",
        r"%twice = arith.addf \1, \1 : \2 util.return %twice : \2\n",
    ),
    "mutable global": (r"(util.global private mutable @\w+ = dense)<(5|0)\.0>", r"\1<1.0>"),
    "large shapes": (
        r"%(\w+) = (linalg.matmul.*\n.*) -> (tensor<\d+x512x[if]32>)",
        r"%all\1 = \2 -> \3 %\1 = tensor.empty() : \3",
    ),
}


@pytest.fixture(scope="module")
def mix(iree):
    options = open_generator_options(iree)
    return options, [render(supply_program(Random(n), options, n, iree)) for n in range(1500)]


@pytest.mark.parametrize("family", FAULTS)
def test_the_default_mix_catches_a_planted_bug(family, mix, iree, checker, monkeypatch):
    (options, texts), (pattern, faulty) = mix, FAULTS[family]

    def faulty_compile(iree, source, *arguments, **named):
        source = re.sub(pattern, faulty, source.decode()).encode()
        return compile_source(iree, source, *arguments, **named)

    def verdict(case):
        return checker.check([case], ()).outcomes[case].verdict

    def is_caught(case):
        """The real compiler has bugs too, which must not count."""
        with monkeypatch.context() as patch:
            patch.setattr(batch, "compile_source", faulty_compile)
            planted_verdict = verdict(case)
        return planted_verdict is Verdict.MISMATCH and verdict(case) is Verdict.PASS

    touched = [n for n, text in enumerate(texts) if re.search(pattern, text)]
    shortest = sorted(touched, key=lambda n: len(texts[n]))[:12]
    assert any(is_caught(supply_case(Random(n), options, n, iree)) for n in shortest)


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
