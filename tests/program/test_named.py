import pytest
from iree.compiler import ir
from iree.compiler.dialects import linalg

from mlirfuzz.generate.spellings import probes, unit_op
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.render import render
from mlirfuzz.toolchain.probe import lacking_spellings

RETIRED = {"attention attributes"}
NOT_AN_ANCHOR = "neither a conv, a pooling op nor a matmul"
EXCLUDED = {
    **dict.fromkeys(["broadcast", "copy", "elementwise", "fill", "generic", "map"], NOT_AN_ANCHOR),
    **dict.fromkeys(["pack", "reduce", "softmax", "transpose", "unpack"], NOT_AN_ANCHOR),
    **dict.fromkeys(["index", "yield"], "part of a body"),
    "fill_rng_2d": "a random number generator",
    "scaled_contract": "block scaling of microscaling floats, which we do not generate",
    "winograd_filter_transform": "inexact by design",
    "winograd_input_transform": "inexact by design",
    "winograd_output_transform": "inexact by design",
}


def compiler_ops():
    classes = (x for x in vars(linalg).values() if isinstance(x, type) and issubclass(x, ir.OpView))
    return {x.OPERATION_NAME.removeprefix("linalg.") for x in classes if x is not ir.OpView}


def test_every_op_of_the_compiler_is_covered_or_excluded_with_a_reason():
    assert len(compiler_ops()) > 50
    assert compiler_ops() - NAMED_OPS.keys() - EXCLUDED.keys() == set()


def test_probing_finds_just_the_ops_that_the_compiler_lacks(iree):
    assert lacking_spellings(iree) == (NAMED_OPS.keys() - compiler_ops()) | RETIRED


@pytest.mark.parametrize("name", sorted(compiler_ops() & NAMED_OPS.keys()))
def test_a_row_has_the_maps_that_mlir_gives_its_op(name):
    def maps(text):
        with ir.Context():
            module = ir.Module.parse(text)
            op = list(module.body.operations[0].regions[0].blocks[0].operations)[-2]
            return str(linalg.get_indexing_maps(op))

    text, row = probes()[name], NAMED_OPS[name]
    assert maps(text) == maps(render(unit_op(row, row.maps()), lacking={name}))
