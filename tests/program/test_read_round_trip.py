"""Reading what we render gives the program back."""

from random import Random

import pytest

from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program import model
from mlirfuzz.program.affine import name_of, variable
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import normalize, substitute_extents
from mlirfuzz.program.model import Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.program.scalar import Apply, Element, Gather, Literal, LoopIndex, arith
from mlirfuzz.program.shapes import extents_of
from tests.programs import CONVS_AND_MATMULS

F32, I32 = DType.F32, DType.I32


def assert_round_trip(program, lacking=(), sizes=None):
    """The text cannot say that two dims are equal unless an op makes them so, but no more."""
    original = program
    program, kept = normalize(program)
    back = read(render(program, lacking))
    extents = {}
    for ours, theirs in zip(program.input_types, back.input_types, strict=True):
        for dim, read_dim in zip(ours.shape, theirs.shape, strict=True):
            if name := name_of(read_dim):
                assert extents.setdefault(name, dim) == dim
    back = normalize(substitute_extents(back, extents))[0]
    if sizes and back != program:
        # A dim that two extents both determine may be read back in terms of the other.
        assert [str(x.type) for x in back.nodes] == [str(x.type) for x in program.nodes]
        shapes = [original.input_types[number].sized(sizes) for number in kept]
        back, program = (substitute_extents(x, extents_of(x, shapes)) for x in (back, program))
    assert back == program


def test_generated_programs():
    """Composites are left to the conformance test, since most read back as their decomposition."""
    for seed in range(300):
        assert_round_trip(draw_program(Random(seed), CONVS_AND_MATMULS)[0])


@pytest.mark.parametrize("name", NAMED_OPS)
def test_each_row_of_the_table_agrees_with_mlir(name):
    for seed in range(3):
        assert_round_trip(draw_program(Random(seed), select([name]))[0])


@pytest.mark.parametrize("lacking", [(), ("pack",)])
def test_tensor_ops_with_dynamic_dims(lacking):
    build, n = Builder(), variable("s0")

    def add(kind, shape, operands, *details):
        return build.add(kind(Type(shape, F32), operands, *details))

    source, zero = build.input([n, 6], F32), build.scalar(0.5, F32)
    padded = build.pad(source, [1, 0], [2, 2], zero)
    part = add(model.Slice, ((n + 1) // 2,), (padded,), (1, 3), (2, 1), (1,))
    inserted = add(model.Insert, (n, 6), (part, source), (0, 5), (1, 1), (1,))
    joined = add(model.Concat, (2 * n + 3, 8), (padded, build.input([n, 8], F32)), 0)
    split = add(model.Reshape, (2 * n + 3, 2, 4), (joined,), ((0,), (1, 2)))
    flat = add(model.Reshape, (6 * n,), (inserted,), ((0, 1),))
    packed = add(model.Pack, (2, (n + 3) // 4, 4, 3), (source, zero), (0, 1), (1, 0))
    unpacked = add(model.Unpack, (n, 6), (packed,), (0, 1), (1, 0))
    fixed = add(model.Cast, (5, 6), (add(model.Barrier, (n, 6), (unpacked,)),))
    assert_round_trip(build.finish(split, flat, fixed), lacking)


def test_a_generic_op_with_two_results_and_a_gather():
    build = Builder()
    rows, table = build.input([3, 4], F32), build.input([4], I32)
    operands = rows, build.fill([3], float("-inf"), F32), build.fill([3], 0, I32), table
    new, best = Element(0, F32), Element(1, F32)
    wins = Apply("arith.cmpf", (arith("mul", new, Literal(0.1 * 5, F32)), best), DType.I1, "ogt")
    label = Apply("arith.select", (wins, Gather(3, (LoopIndex(1),), I32), Element(2, I32)), I32)
    maps = identity_map(2), identity_map(1), identity_map(1)
    first = build.structured(
        "generic", operands, maps, [False, True], arith("max", new, best), label
    )
    assert_round_trip(
        build.finish(build.add(model.LaterResult(Type((3,), I32), (first,), 1)), first)
    )


@pytest.mark.parametrize("dtype", DType)
@pytest.mark.parametrize("count", [1, 7, 300])
def test_constants_keep_their_bits(dtype, count):
    values = [(n % 5 - 2) * (0.3 if dtype.is_float else 3) for n in range(count)]
    if dtype.is_float and count > 1:
        values[1] = float("nan")
    build = Builder()
    assert_round_trip(build.finish(build.constant(values, dtype)))
