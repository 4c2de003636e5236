import numpy as np
from iree.compiler import ir

from mlirfuzz.program.affine import loop, variable
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.render import render
from mlirfuzz.program.scalar import Element
from mlirfuzz.reduce.graph import pass_in_values
from mlirfuzz.reduce.sizes import make_static
from mlirfuzz.reduce.subject import Subject

F32, ROWS = DType.F32, variable("s0")


def subject_of(program):
    inputs = [np.ones(type_.sized({"s0": 7}), np.float32) for type_ in program.input_types]
    return Subject.of(program, inputs)


def candidates(shrink_pass, subject):
    return [edit(subject).normalized() for edit in shrink_pass(subject)]


def test_an_init_takes_the_place_of_an_input_that_only_supplies_an_extent():
    build = Builder()
    build.input([4, ROWS, 9], F32)
    operands = build.input([3], F32), build.empty([3, ROWS - 2], F32)
    maps = (loop(0),), identity_map(2)
    result = build.structured("broadcast", operands, maps, [False] * 2, Element(0, F32))
    before = subject_of(build.finish(result))
    [after] = candidates(pass_in_values, before)
    assert [array.shape for array in after.inputs] == [(3,), (3, 5)]
    assert after.sort_key < before.sort_key


def test_each_extent_can_be_made_static_once_an_init_is_passed_in():
    build, op = Builder(), NAMED_OPS["conv_1d"]
    operands = build.input([ROWS], F32), build.input([3], F32), build.fill([ROWS - 2], 0, F32)
    before = subject_of(build.finish(build.named(op, operands, op.maps())))
    passed = min(candidates(pass_in_values, before), key=lambda subject: subject.sort_key)
    assert len(passed.extents) == 2
    with ir.Context():
        for static in candidates(make_static, passed):
            assert ir.Module.parse(render(static.program)).operation.verify()
