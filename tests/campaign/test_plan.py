from collections import Counter

import pytest

from mlirfuzz.campaign.plan import Plan
from mlirfuzz.generate.options import select
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.catalog import FlagSet

WEIGHTS = {"heavy": 3, "usual": 1, "light": 0.2, "slight": 0.1}


def turns(iree, seed, blocks):
    sets = [FlagSet(name, (f"--iree-{name}",), weight=x) for name, x in WEIGHTS.items()]
    sets += [FlagSet("default", ()), FlagSet("for convs", ("--iree-conv",), ops=("conv*",))]
    plan = Plan(iree, find_target("llvm-cpu"), 60, seed, select(["dot"]), tuple(sets), False)
    drawn = [[x.name for x in plan.sets_for(block)] for block in range(blocks)]
    assert {names[0] for names in drawn} == {"default"}
    return [name for _, name in drawn]


@pytest.mark.parametrize("seed", range(3))
def test_every_flag_set_has_a_turn_before_any_has_two(iree, seed):
    assert sorted(turns(iree, seed, len(WEIGHTS))) == sorted(WEIGHTS)


def test_a_round_follows_the_weights(iree):
    assert Counter(turns(iree, 0, 10)) == {"heavy": 6, "usual": 2, "light": 1, "slight": 1}


def test_a_set_that_restates_the_default_passes_its_turn_on(iree):
    switch = "--iree-codegen-llvmgpu-use-igemm"
    sets = [FlagSet("on", (f"{switch}=true",), weight=9), FlagSet("off", (f"{switch}=false",))]
    plan = Plan(iree, find_target("gfx1100"), 60, 0, select(["dot"]), tuple(sets), False)
    assert [[x.name for x in plan.sets_for(block)] for block in range(3)] == [["off"]] * 3
