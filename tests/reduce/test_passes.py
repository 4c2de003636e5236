import re

import numpy as np
from iree.compiler import ir

from mlirfuzz.program.affine import loop, variable
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.program.scalar import Element
from mlirfuzz.reduce.graph import pass_in_values
from mlirfuzz.reduce.sizes import make_static
from mlirfuzz.reduce.subject import Subject
from tests.programs import shrink_while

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


def test_a_loop_keeps_only_the_update_that_a_failure_needs():
    def updates_each_trip(subject):
        pattern = r"scf.for (%\w+) = %c0 to %c[2-4][\s\S]*insert_slice [^\n]*\[(\1|%size)"
        return re.search(pattern, render(subject.program))

    whole, patch = "tensor<40x6xi32>", "tensor<5x6xi32>"
    program = read(f"""func.func @main(%x: {whole}, %y: {whole}, %patch: {patch}) -> {whole} {{
      %c0 = arith.constant 0 : index
      %step = arith.constant 10 : index
      %end = arith.constant 40 : index
      %r = scf.for %at = %c0 to %end step %step iter_args(%sum = %x) -> {whole} {{
        %square = arith.muli %y, %y : {whole}
        %edited = tensor.insert_slice %patch into %square[%at, 0] [5, 6] [1, 1] : {patch} into {whole}
        %next = arith.addi %sum, %edited : {whole}
        scf.yield %next : {whole}
      }}
      return %r : {whole} }}""")
    inputs = [np.ones(type_.shape, np.int32) for type_ in program.input_types]
    small = shrink_while(Subject.of(program, inputs), updates_each_trip)
    [loop_node] = [node for node in small.program.nodes if node.label == "repeat"]
    assert (loop_node.op.trips, loop_node.op.body.op_names) == (2, ["insert"])
    assert max(array.size for array in small.inputs) == 2
