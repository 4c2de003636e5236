"""Lowering configs that are drawn from the compiler's own constraints."""

from dataclasses import replace

import pytest

from mlirfuzz.amdgpu import why_not_emulated
from mlirfuzz.cases.case import GeneratedCase
from mlirfuzz.cases.configs import config_guard, configured_case
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cases.supply import open_generator_options
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.reduce.shrink import shrink
from mlirfuzz.targets.rocm import EMULATOR, Rocm
from mlirfuzz.toolchain.releases import find_iree

pytestmark = pytest.mark.skipif(bool(why_not_emulated("gfx1100")), reason="needs the emulator")


@pytest.fixture(scope="module")
def gfx1100(iree):
    with Checker(iree, Rocm("gfx1100", EMULATOR)) as checker:
        yield checker


@pytest.fixture(scope="module")
def cases(gfx1100, tmp_path_factory):
    shapes = tmp_path_factory.mktemp("configs") / "shapes.txt"
    shapes.write_text("64x96:96x32\n")
    generator_options = open_generator_options(gfx1100.iree, dtypes=["f16", "f32"], shapes=shapes)
    generator_options = replace(
        generator_options,
        problems=(
            replace(generator_options.problems[0], dtypes=(generator_options.dtypes[0],) * 2),
        ),
    )
    return [configured_case(gfx1100, (), generator_options, 0, index) for index in range(4)]


def test_one_program_gets_several_configs_that_give_the_right_result(gfx1100, cases):
    texts = {render(case.program) for case in cases}
    assert len(texts) > 1 and all("compilation_info" in text for text in texts)
    verdicts = {x.verdict for x in gfx1100.check(cases, ()).outcomes.values()}
    assert {Verdict.PASS} <= verdicts <= {Verdict.PASS, Verdict.UNSUPPORTED}


def test_a_config_that_the_compiler_refuses_is_no_finding(gfx1100, cases):
    nodes = tuple(
        replace(node, attributes=tuple((x, y.replace("[0, 0, ", "[")) for x, y in node.attributes))
        for node in cases[0].program.nodes
    )
    outcome = gfx1100.confirm(GeneratedCase(replace(cases[0].program, nodes=nodes)), ())
    assert outcome.verdict is Verdict.UNSUPPORTED
    assert "refuses the config" in outcome.message


def test_a_smaller_program_may_keep_a_config_only_if_it_still_fits(gfx1100, cases):
    program = cases[0].program
    fits = config_guard(gfx1100, (), program)
    assert fits(program)
    assert not fits(read(render(program).replace("<64x", "<1x")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "llvm-cpu"], "--configs is for AMD GPUs"),
        (["--target", "gfx1100,gfx942"], "--configs takes one target"),
        (["--target", "gfx1100", "--ops", "pooling*"], "the compiler has no configs on gfx1100"),
    ],
)
def test_a_sweep_that_can_have_no_configs_says_why(mlirfuzz, options, message):
    ran = mlirfuzz("sweep", "--configs", "--cases", 1, "--jobs", 1, *options)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_wrong_result_shrinks_with_its_config(planted, cases):
    negate = r"""
import re
if not any("--compile-to" in word for word in arguments):
    op = r"%(\w+) = (linalg.matmul .*compilation_info.*\n.*-> (tensor<\w+>))"
    source = re.sub(op, r"%m\1 = \2 %\1 = arith.negf %m\1 : \3", source)
"""
    with Checker(find_iree(str(planted(negate))), Rocm("gfx1100", EMULATOR)) as checker:
        failing = Failing(cases[0], (), checker.confirm(cases[0], ()))
        program = shrink(checker, failing, seconds=10).case.program
        assert config_guard(checker, (), cases[0].program)(program)
    assert "compilation_info" in render(program)
