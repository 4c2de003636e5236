"""Whole programs: against naive loops, in parts, without BLAS, and the bounds of sums."""

import itertools
import math
import operator
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.oracle import structured
from mlirfuzz.oracle.bounded import exactly
from mlirfuzz.oracle.compare import compare, wrong_elements
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.numerics import Numerics
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.oracle.sums import Summation
from mlirfuzz.program import model
from mlirfuzz.program.affine import loop, substitute
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import Apply, Element, Gather, Literal, LoopIndex, arith
from tests.programs import CONVS_AND_MATMULS

I32, F16, F32, INDEX = DType.I32, DType.F16, DType.F32, DType.INDEX
NAIVE = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "maxsi": max,
    "minsi": min,
    "maxui": lambda a, b: max(a, b, key=lambda n: n % 2**32),
    "minui": lambda a, b: min(a, b, key=lambda n: n % 2**32),
}


def naive(step, elements):
    if isinstance(step, Element):
        return elements[step.operand]
    return NAIVE[step.op.removeprefix("arith.")](*(naive(arg, elements) for arg in step.args))


@pytest.mark.parametrize("row", NAMED_OPS.values(), ids=NAMED_OPS)
def test_named_ops_agree_with_plain_loops(row):
    numbers, build = np.random.default_rng(0), Builder()
    sizes = [2 + (n == 1) for n in range(len(row.loops))]
    maps = row.maps((2, 1, 2), (1, 2, 1)) if row.strided else row.maps()
    last = {f"d{n}": size - 1 for n, size in enumerate(sizes)}
    shapes = [[substitute(index, last) + 1 for index in indexing] for indexing in maps]
    inputs = [numbers.integers(-99, 99, shape, np.int32) for shape in shapes]
    program = build.finish(build.named(row, [build.input(shape, I32) for shape in shapes], maps))

    arrays = [array.copy() for array in inputs]
    for point in itertools.product(*map(range, sizes)):
        loops = {f"d{n}": position for n, position in enumerate(point)}
        places = [tuple(substitute(index, loops) for index in indexing) for indexing in maps]
        elements = [int(array[place]) for array, place in zip(arrays, places, strict=True)]
        arrays[-1][places[-1]] = naive(program.nodes[-1].yields[0], elements)
    [expected] = evaluate(program, inputs)
    assert expected.radius is None
    np.testing.assert_array_equal(expected.value, arrays[-1])


@pytest.mark.parametrize("seed", range(25))
def test_neither_blas_nor_working_in_parts_changes_a_reference(seed, monkeypatch):
    rng = Random(seed)
    program, runs = draw_program(rng, CONVS_AND_MATMULS)
    inputs, expected = draw_inputs(rng, program, runs[0], Style.DENSE)
    assert compare(expected, [x.value for x in evaluate(program, inputs, blas=False)]) is None
    monkeypatch.setattr(structured, "_PART_ELEMENTS", 4096)
    assert compare(expected, [x.value for x in evaluate(program, inputs)]) is None


def row_reduction(rows, *yields, starts):
    build = Builder()
    inits = [build.fill(rows.shape[:1], x, y.dtype) for x, y in zip(starts, yields, strict=True)]
    operands = build.input(rows.shape, DType.of(rows)), *inits
    maps = identity_map(2), *[identity_map(1)] * len(yields)
    first = build.structured("generic", operands, maps, [False, True], *yields)
    later = [model.LaterResult(build.type(x), (first,), n) for n, x in enumerate(inits) if n]
    return evaluate(build.finish(first, *map(build.add, later)), [rows])


@pytest.mark.parametrize("dtype", [F16, DType.BF16, F32])
@pytest.mark.parametrize(
    ("stem", "combine", "start"), [("add", np.add, 0), ("mul", np.multiply, 1)]
)
def test_every_order_of_a_reduction_is_within_the_radius(dtype, stem, combine, start):
    numbers = np.random.default_rng(0)
    rows = numbers.normal(start, 0.1, (50, 16)).astype(dtype.numpy)
    [expected] = row_reduction(
        rows, arith(stem, Element(0, dtype), Element(1, dtype)), starts=[start]
    )
    for _ in range(20):
        total = np.full(50, start, dtype.numpy)
        for column in numbers.permutation(16):
            total = combine(total, rows[:, column])
        assert compare([expected], [total]) is None
    assert wrong_elements(expected, combine(total + 1, total.dtype.type(2))).all()


@pytest.mark.parametrize(("greatest", "exact"), [(127, True), (129, False)])
def test_a_sum_is_exact_only_while_its_type_holds_every_partial_sum(greatest, exact):
    rows = np.full((1, 16), greatest, np.float16)
    [expected] = row_reduction(rows, arith("add", Element(0, F16), Element(1, F16)), starts=[0])
    assert (expected.radius is None) == exact


@pytest.mark.parametrize("blas", [True, False])
@pytest.mark.parametrize("size", [1, 3])
def test_infinities_and_nans_are_multiplied_before_they_are_added(blas, size):
    """A factor of size 1 is the same in every term, which tempts NumPy to take it out."""
    rng, values = np.random.default_rng(0), [-1, 0, 1, 2, -np.inf, np.inf, np.nan]
    for _ in range(300):
        left, right = rng.choice(values, 3), rng.choice(values, size)
        with np.errstate(invalid="ignore"):
            add_up = Summation([3], [True], Numerics(blas=blas))
            got = add_up(exactly(np.zeros(1)), [exactly(left), exactly(right)], F32)
            np.testing.assert_array_equal(got.value, (left * right).sum())


def test_a_sum_that_overflows_in_some_order_permits_anything():
    rows = np.array([[60000, 60000, -60000]], np.float16)
    [expected] = row_reduction(rows, arith("add", Element(0, F16), Element(1, F16)), starts=[0])
    assert compare([expected], [np.array([np.inf], np.float16)]) is None


@pytest.mark.parametrize("shape", [(1, 50_000), (200, 40)])
def test_argmax_takes_the_first_of_equals(shape):
    rows = np.random.default_rng(0).integers(0, shape[1] // 4, shape).astype(np.float32)
    new, best = Element(0, F32), Element(1, F32)
    wins = Apply("arith.cmpf", (new, best), DType.I1, "ogt")
    place = Apply("arith.select", (wins, LoopIndex(1), Element(2, INDEX)), INDEX)
    expected = row_reduction(rows, arith("max", new, best), place, starts=[-math.inf, 0])
    assert compare(expected, [rows.max(1), rows.argmax(1)]) is None
    assert [x.radius for x in expected] == [None, None]


def test_a_recurrence_runs_in_order():
    digits = np.array([[1, 2, 0, 0, 3], [0, 0, 0, 4, 5]], np.int32)
    body = arith("add", arith("mul", Element(1, I32), Literal(10, I32)), Element(0, I32))
    assert row_reduction(digits, body, starts=[0])[0].value.tolist() == [12003, 45]


def test_pack_and_unpack():
    build, source = Builder(), np.arange(15, dtype=np.int32).reshape(3, 5)
    operands = build.input([3, 5], I32), build.scalar(-1, I32)
    packed = build.add(model.Pack(Type((2, 2, 4, 2), I32), operands, (1, 0), (1, 0)))
    plain = build.add(model.Unpack(Type((3, 5), I32), (packed,), (1, 0), (1, 0)))
    tiles = np.full((2, 2, 4, 2), -1)
    for (row, column), value in np.ndenumerate(source):
        tiles[column // 4, row // 2, column % 4, row % 2] = value
    assert compare(evaluate(build.finish(packed, plain), [source]), [tiles, source]) is None


def test_elements_that_were_never_written_may_be_anything():
    build = Builder()
    operands = build.input([2], I32), build.empty([3], I32)
    program = build.finish(build.add(model.Insert(Type((3,), I32), operands, (1,), (1,))))
    [expected] = evaluate(program, [np.array([4, 5], np.int32)])
    assert wrong_elements(expected, np.array([77, 4, 6], np.int32)).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"yields": (Apply("math.sincos", (Element(0, I32),), I32),)}, "math.sincos"),
        ({"yields": (Gather(0, (Literal(2, INDEX), LoopIndex(0)), I32),)}, "out of bounds"),
        ({"maps": (identity_map(2), (loop(0), loop(0)))}, "race"),
    ],
)
def test_the_oracle_declines_what_it_cannot_judge(changes, message):
    build = Builder()
    operands = build.input([2, 2], I32), build.empty([2, 2], I32)
    copy = build.structured(
        "generic", operands, [identity_map(2)] * 2, [False] * 2, Element(0, I32)
    )
    build.nodes[copy] = replace(build.nodes[copy], **changes)
    with pytest.raises(NoReference, match=message):
        evaluate(build.finish(copy), [np.arange(4, dtype=np.int32).reshape(2, 2)])


def test_a_difference_names_the_first_wrong_element():
    expected = Expected(np.array([[0.0, np.nan], [1.0, 2.0]]), np.array([[0, 0], [0.5, 0.5]]))
    assert compare([expected], [np.array([[-0.0, np.nan], [1.5, 1.5]])]) is None
    difference = compare([expected], [np.array([[0.0, np.nan], [1.0, 3.0]])])
    assert str(difference) == "result 0[1, 1]: expected 2.0 ± 0.5, got 3.0; 1 of 4 elements wrong"
    assert "shape [4]" in str(compare([expected], [np.zeros(4)]))
