"""Every kind of node and every composite op renders, reads, evaluates, pickles and shrinks."""

import pickle
import re
from dataclasses import fields
from itertools import chain
from random import Random
from typing import get_args

import pytest
from iree.compiler import ir

from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.generate.layers import add_layer
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_nested_op, draw_program
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program import model
from mlirfuzz.program.affine import variable
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import inline
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read import read
from mlirfuzz.program.registry import COMPOSITES, NATIVE_OPS
from mlirfuzz.program.render import render
from mlirfuzz.program.scalar import Element
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.subject import Subject
from tests.interpret import harness
from tests.programs import shrink_while

EXAMPLES = 3
RETIRED = [name for name in NAMED_OPS if "transpose" in name]


def examples(name):
    """Programs of the composite alone, each with the extents of one run."""

    def draw(seed):
        sketch = Sketch(Random(seed), select(), draw_nested_op)
        program, runs = sketch.draft(*add_layer(sketch, COMPOSITES[name]))
        return program, runs[0]

    return [draw(seed) for seed in range(EXAMPLES)]


def verifies(program):
    with ir.Context():
        return ir.Module.parse(render(program, RETIRED)).operation.verify()


def assert_conforms(program, extents):
    assert is_valid(program, extents)
    assert pickle.loads(pickle.dumps(program)) == program
    assert verifies(program)
    inputs, expected = draw_inputs(Random(0), program, extents, Style.DENSE)
    assert [x.value.shape for x in expected] == [x.sized(extents) for x in program.result_types]
    assert [x.value.dtype for x in expected] == [x.dtype.numpy for x in program.result_types]
    text = render(program, RETIRED)
    assert compare(expected, [x.value for x in harness.expected(text, *inputs)]) is None
    # Only the interpreter follows what is stored in globals, or takes bytes apart.
    readable = [] if re.search(r"util\.global|iree_tensor_ext\.bitcast", text) else [text]
    for same in [*readable, render(inline(program), RETIRED)]:
        assert compare(expected, [x.value for x in evaluate(read(same), inputs)]) is None


@pytest.mark.parametrize("name", COMPOSITES)
def test_a_composite_means_the_same_rendered_decomposed_and_read_back(name):
    for program, extents in examples(name):
        assert_conforms(program, extents)


@pytest.mark.parametrize("kind", NATIVE_OPS, ids=lambda kind: kind.name)
def test_a_native_op_reads_back_as_itself_in_every_syntax(kind):
    program, _ = examples(kind.name)[0]
    names = [f"{kind.name} {syntax}" for syntax in kind.syntaxes]
    for number in range(len(names)):
        assert kind.name in read(render(program, names[:number])).op_names
    assert kind.mlir_name not in render(program, names)


@pytest.mark.parametrize("name", COMPOSITES)
def test_a_composite_that_a_failure_needs_is_kept_and_made_small(name):
    program, extents = examples(name)[1]
    start = Subject.of(program, draw_inputs(Random(0), program, extents, Style.DENSE)[0])
    small = shrink_while(
        start, lambda subject: verifies(subject.program) and name in subject.program.op_names
    )
    assert name in small.program.op_names
    assert max((array.size for array in small.inputs), default=0) <= 32
    assert_conforms(small.program, small.extents)


def rare_nodes():
    """The kinds that only users' files have."""
    build, rows = Builder(), model.Type((3,), DType.F32)
    source = build.input([variable("s0")], DType.F32)
    fixed = build.add(model.Cast(rows, (build.add(model.Barrier(build.type(source), (source,))),)))
    size = build.splat([2], build.size_value(variable("s0")))
    inits = fixed, fixed
    pair = build.structured(
        "generic", inits, [identity_map(1)] * 2, [False], *[Element(0, rows.dtype)] * 2
    )
    return build.finish(*build.results(pair, [rows]), size), {"s0": 3}


def test_every_kind_of_node_has_an_example_that_conforms():
    missing = set(get_args(model.Node))
    drawn = (draw_program(Random(seed), select()) for seed in range(600))
    candidates = [rare_nodes(), *(examples(name)[0] for name in COMPOSITES)]
    for program, extents in chain(candidates, ((program, runs[0]) for program, runs in drawn)):
        if kinds := missing & {type(node) for node in program.all_nodes()}:
            assert_conforms(program, extents)
            missing -= kinds
        if not missing:
            break
    assert not missing


@pytest.mark.parametrize("kind", get_args(model.Node))
def test_a_node_lists_each_field_that_may_hold_an_extent(kind):
    assert {x.name for x in fields(kind) if x.type in ("Shape", "Expr")} <= set(kind.least)
