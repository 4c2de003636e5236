from random import Random

import pytest
from iree.compiler import ir

from mlirfuzz.errors import UserError
from mlirfuzz.generate.options import OPERAND_TYPES, STORAGE_TYPES, select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program import model
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.registry import COMPOSITES
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import is_valid, program_demands
from mlirfuzz.program.traits import traits
from mlirfuzz.toolchain.probe import lacking_spellings


@pytest.fixture(scope="module")
def drawn():
    return [draw_program(Random(seed), select()) for seed in range(3000)]


def test_every_program_verifies_and_is_in_bounds_at_every_size(drawn, iree):
    with ir.Context():
        for program, runs in drawn:
            assert ir.Module.parse(render(program, lacking_spellings(iree))).operation.verify()
            assert all(is_valid(program, extents) for extents in runs)


def test_every_op_and_operand_type_is_drawn(drawn):
    assert {name for program, _ in drawn for name in program.op_names} >= {
        *NAMED_OPS,
        *COMPOSITES,
        *["generic", "transpose", "broadcast", "pad", "slice", "insert", "concat", "reshape"],
        *["pack", "unpack"],
    }
    assert {x.dtype for program, _ in drawn for x in program.input_types} >= {
        *OPERAND_TYPES,
        *STORAGE_TYPES,
    }


def test_over_half_of_the_programs_have_a_conv_or_a_matmul(drawn):
    def has_one(program):
        found = traits(program)
        return found & {"contraction", "conv", "depthwise"} and "attention" not in found

    assert sum(bool(has_one(program)) for program, _ in drawn) > 0.5 * len(drawn)


def test_unused_rows_and_uneven_pads_occur(drawn):
    def has_unused_rows(program, extents):
        shapes = [node.type.sized(extents) for node in program.nodes]
        return any(demand.slack(extents) for demand in program_demands(program, shapes))

    assert sum(has_unused_rows(program, runs[0]) for program, runs in drawn) > 200
    pads = [x for program, _ in drawn for x in program.nodes if isinstance(x, model.Pad)]
    assert sum(pad.low != pad.high for pad in pads) > 100


def test_a_dynamic_program_runs_at_several_sizes(drawn):
    dynamic = [runs for _, runs in drawn if runs[0]]
    assert sum(runs.count(runs[0]) < len(runs) for runs in dynamic) > 0.8 * len(dynamic) > 50


def test_a_seed_fixes_the_program():
    assert draw_program(Random(7), select()) == draw_program(Random(7), select())


def test_ops_and_dtypes_select():
    options = select(["conv_2d_ngchw_gfchw*"], ["i8"])
    for seed in range(50):
        program, _ = draw_program(Random(seed), options)
        names = {name for name in program.op_names if name in NAMED_OPS}
        assert names and names <= {"conv_2d_ngchw_gfchw", "conv_2d_ngchw_gfchw_q"}
        assert {node.type.dtype for node in program.nodes} <= {"i8", "i32"}


@pytest.mark.parametrize(
    ("ops", "dtypes", "cause"),
    [(["convolve"], [], "convolve"), ([], ["f33"], "f33"), (["*_q"], ["f32"], "does not take f32")],
)
def test_a_selection_of_nothing_is_refused(ops, dtypes, cause):
    with pytest.raises(UserError, match=cause):
        select(ops, dtypes)
