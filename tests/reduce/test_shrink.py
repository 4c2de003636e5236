from random import Random

import numpy as np
import pytest
from iree.compiler import ir

from mlirfuzz.cases.case import draw_case
from mlirfuzz.check.checker import Checker
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.reduce.passes import PASSES
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.reduce.subject import Subject
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import CONVS_AND_MATMULS, case, conv, doubles, matmul, when


def shrunk_on(build, program, flags=()):
    with Checker(find_iree(str(build)), find_target("llvm-cpu")) as checker:
        drawn = case(program)
        outcome = checker.confirm(drawn, flags)
        assert outcome.verdict.is_bug
        return shrink(checker, Failing(drawn, flags, outcome), seconds=500)


def shapes(failing):
    return [array.shape for array in failing.case.input_sets[0].inputs]


def test_a_fault_of_one_remainder_shrinks_to_that_remainder_and_plain_values(planted):
    fault = doubles("dims[0] % 32 == 9 and '--disable-lsr' in arguments")
    flags = ("--iree-opt-level=O1", "--disable-lsr", "--combiner-disabled")
    shrunk = shrunk_on(planted(fault), matmul(105, 24, 17, DType.F16, DType.F32), flags)
    assert shrunk.flags == ("--disable-lsr",)
    assert shrunk.case.program.op_names == ["matmul"]
    assert shapes(shrunk) == [(9, 1), (1, 1), (9, 1)]
    values = np.concatenate([array.ravel() for array in shrunk.case.input_sets[0].inputs])
    assert values.dtype == np.float32
    assert set(values) == {0, 1} and values.sum() <= 2


def test_a_compile_error_keeps_the_stride_that_it_needs_and_loses_the_pad(planted):
    fault = when(r"strides = dense<\[[23], ", "sys.exit('error: strided')")
    shrunk = shrunk_on(planted(fault), conv(16, stride=3, pad=1))
    assert shrunk.case.program.op_names == ["conv_2d_nhwc_hwcf"]
    assert "strides = dense<[2, 1]>" in render(shrunk.case.program)
    assert sum(array.size for array in shrunk.case.input_sets[0].inputs) <= 5


def test_a_compile_error_does_not_slide_into_another(planted):
    first = when(r"ins\(%\w+, %\w+ : tensor<([5-9]|\d\d)x", "sys.exit('error: tall')")
    second = when("linalg.matmul", "sys.exit('error: short')")
    shrunk = shrunk_on(planted(f"{first}\n{second}"), matmul(40, 3, 3))
    assert (shrunk.outcome.message, shapes(shrunk)[0]) == ("tall", (5, 1))


def test_a_wrong_result_does_not_slide_into_one_that_needs_no_flag(planted):
    fault = doubles("'--disable-lsr' in arguments if dims[0] > 1 else True")
    shrunk = shrunk_on(planted(fault), matmul(6, 1, 1), ("--disable-lsr",))
    assert (shrunk.flags, shapes(shrunk)[0]) == (("--disable-lsr",), (2, 1))


@pytest.mark.parametrize("seed", range(40))
def test_every_valid_candidate_is_ir_that_verifies(seed, iree):
    drawn = draw_case(Random(seed), *draw_program(Random(seed), CONVS_AND_MATMULS))
    subject = Subject.of(drawn.program, drawn.input_sets[0].inputs)
    edits = [edit for shrink_pass in PASSES for edit in shrink_pass(subject)]
    edited = [x.normalized() for edit in edits[:: 1 + len(edits) // 40] if (x := edit(subject))]
    valid = [x for x in edited if is_valid(x.program, x.extents)]
    assert valid
    with ir.Context():
        for candidate in valid:
            text = render(candidate.program, lacking_spellings(iree))
            assert ir.Module.parse(text).operation.verify()
            wanted = [x.sized(candidate.extents) for x in candidate.program.input_types]
            assert [array.shape for array in candidate.inputs] == wanted


@pytest.mark.parametrize("needed", [set(), {3}, {0, 11}, {2, 5, 9}])
def test_minimize_keeps_just_what_is_needed(needed):
    assert set(minimize(range(12), lambda items: needed <= set(items))) == needed


def test_an_unused_row_keeps_the_stride_that_accounts_for_it(planted):
    # The input has an even height and the kernel an odd one.
    fault = when(
        r"ins\(%\w+, %\w+ : tensor<\d+x\d*[02468]x\S*, tensor<[13]x.*tensor<\d+x1x",
        "sys.exit('error: unused')",
    )
    shrunk = shrunk_on(planted(fault), conv(4, stride=2))
    assert shapes(shrunk)[0] == (1, 2, 1, 1)
    assert "strides = dense<[2, 1]>" in render(shrunk.case.program)
