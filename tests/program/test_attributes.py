"""Attributes that we do not interpret are read, rendered and kept through shrinking."""

import numpy as np
import pytest

from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.reduce.subject import Subject
from tests.programs import shrink_while

T = "tensor<8x8xf32>"
CONFIG = "#iree_gpu.lowering_config<{workgroup = [4, 4]}>"
OURS = '{lowering_config = #config, "odd name" = 1 : i32, marked}'
MAP = "affine_map<(i, j) -> (i, j)>"
OPS = {
    "matmul": f"linalg.matmul {OURS} ins(%x, %x : {T}, {T}) outs(%x : {T}) -> {T}",
    "transpose": f"linalg.transpose ins(%x : {T}) outs(%x : {T}) permutation = [1, 0] {OURS}",
    "softmax": f"linalg.softmax {OURS} dimension(1) ins(%x : {T}) outs(%x : {T}) -> {T}",
    "generic": f"""linalg.generic {{indexing_maps = [{MAP}], iterator_types = ["parallel", "parallel"]}}
        outs(%x : {T}) attrs = {OURS} {{ ^bb0(%a: f32): linalg.yield %a : f32 }} -> {T}""",
    "pack": f"linalg.pack %x inner_dims_pos = [] inner_tiles = [] into %x {OURS} : {T} -> {T}",
}


def program_of(op):
    return read(f"""#config = {CONFIG}
    func.func @main(%x: {T}) -> {T} {{
      %0 = {op}
      %r = arith.addf %0, %x : {T}
      return %r : {T} }}""")


@pytest.mark.parametrize("name", OPS)
def test_they_are_rendered_with_aliases_resolved(name):
    text = render(program_of(OPS[name]))
    assert f"lowering_config = {CONFIG}" in text
    [node] = [node for node in read(text).nodes if node.attributes]
    assert node.label == name
    assert [key for key, _ in node.attributes] == ["lowering_config", "marked", '"odd name"']


def test_shrinking_keeps_only_the_attribute_that_the_failure_needs():
    start = Subject.of(program_of(OPS["matmul"]), [np.ones((8, 8), np.float32)])
    small = shrink_while(start, lambda subject: CONFIG in render(subject.program))
    assert small.program.op_names == ["matmul"]
    assert small.program.nodes[-1].attributes == (("lowering_config", CONFIG),)
