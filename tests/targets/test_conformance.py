"""What every target must do."""

from dataclasses import replace

import pytest

from mlirfuzz.cases.case import Judge
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.registry import EXAMPLES
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.catalog import flag_sets
from mlirfuzz.toolchain.probe import refusal
from tests.programs import case, matmul

pytestmark = pytest.mark.parametrize("name", EXAMPLES)


def off_by_one(right):
    """The case, expecting something else of the last element of its result."""
    run = right.input_sets[0]
    value = run.expected()[0].value.copy()
    value.flat[-1] += 1
    wrong = replace(run, reference=lambda _: [replace(run.expected()[0], value=value)])
    return replace(right, input_sets=(wrong,), judge=Judge.GIVEN)


def test_a_batch_tells_right_from_wrong_and_the_script_agrees(name, checker_for, repro, tmp_path):
    checker = checker_for(name)
    right = case(matmul(3, 5, 4, DType.I32))
    cases = [case(matmul(4, 4, 8)), off_by_one(right), right.only(1)]
    outcomes = list(checker.check(cases, ()).outcomes.values())
    devices = checker.devices(())
    if isinstance(devices, CannotRun):
        assert name.startswith(("sm_", "gfx")), devices.reason
        assert {x.verdict for x in outcomes} == {Verdict.COMPILED}
        return
    assert [x.verdict for x in outcomes] == [Verdict.PASS, Verdict.MISMATCH, Verdict.PASS]
    assert (outcomes[1].difference.index, outcomes[1].difference.wrong) == ((2, 4), 1)

    write_folder(tmp_path / "wrong", checker, cases[1], (), outcomes[1])
    ran = repro("wrong")
    if devices[0].emulated and devices[0].chip:
        assert ran.status == 125 and "mlirfuzz check" in ran.err
    else:
        assert ran.status == 1 and "1 of 15 elements wrong" in ran.err


def test_it_has_flag_sets_of_its_own_which_the_compiler_takes(name, checker_for):
    checker = checker_for(name)
    own = [x for x in flag_sets(checker.target.family).values() if x.targets != ("*",)]
    heaviest = max(own, key=lambda flag_set: flag_set.weight)
    assert refusal(checker.iree, checker.all_flags(heaviest.flags)) is None


def test_a_module_for_another_back_end_is_not_run(name, checker_for):
    other = "llvm-cpu" if name == "vmvx" else "vmvx"
    devices = checker_for(name).devices((f"--iree-hal-target-backends={other}",))
    assert devices == CannotRun("it is built for another back end")
