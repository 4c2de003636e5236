"""Each scalar op against plain Python, and its bounds against points within its arguments'."""

import itertools
import math

import numpy as np
import pytest

from mlirfuzz.oracle.arithmetic import RULES, apply
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined, settle
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply, Element

I1, I8, I32, F16, F32 = DType.I1, DType.I8, DType.I32, DType.F16, DType.F32


def run(op, dtype, *args, to=None, predicate=""):
    step = Apply(op, tuple(Element(n, dtype) for n in range(len(args))), to or dtype, predicate)
    wide = np.float64 if dtype.is_float else np.int64
    values = [x if isinstance(x, Bounded) else exactly(np.array(x, wide)) for x in args]
    with np.errstate(all="ignore"):
        return apply(step, values)


def u8(n):
    return n % 256


# None stands for undefined behaviour.
ON_BYTES = {
    "arith.addi": lambda a, b: a + b,
    "arith.subi": lambda a, b: a - b,
    "arith.muli": lambda a, b: a * b,
    "arith.maxsi": max,
    "arith.minsi": min,
    "arith.maxui": lambda a, b: max(u8(a), u8(b)),
    "arith.minui": lambda a, b: min(u8(a), u8(b)),
    "arith.andi": lambda a, b: a & b,
    "arith.ori": lambda a, b: a | b,
    "arith.xori": lambda a, b: a ^ b,
    "arith.shli": lambda a, b: a << b if 0 <= b < 8 else None,
    "arith.shrsi": lambda a, b: a >> b if 0 <= b < 8 else None,
    "arith.shrui": lambda a, b: u8(a) >> b if 0 <= b < 8 else None,
    "arith.divsi": lambda a, b: int(a / b) if b and (a, b) != (-128, -1) else None,
    "arith.floordivsi": lambda a, b: a // b if b and (a, b) != (-128, -1) else None,
    "arith.ceildivsi": lambda a, b: math.ceil(a / b) if b and (a, b) != (-128, -1) else None,
    "arith.remsi": lambda a, b: a - int(a / b) * b if b and (a, b) != (-128, -1) else None,
    "arith.divui": lambda a, b: u8(a) // u8(b) if b else None,
    "arith.ceildivui": lambda a, b: math.ceil(u8(a) / u8(b)) if b else None,
    "arith.remui": lambda a, b: u8(a) % u8(b) if b else None,
    "math.ipowi": lambda a, b: a**b if b >= 0 else None,
    "math.absi": lambda a: abs(a),
    "math.ctpop": lambda a: u8(a).bit_count(),
    "math.ctlz": lambda a: 8 - u8(a).bit_length(),
    "math.cttz": lambda a: (a & -a).bit_length() - 1 if a else 8,
}
BYTES = [-128, -127, -7, -1, 0, 1, 3, 7, 8, 100, 127]


@pytest.mark.parametrize("op", ON_BYTES)
def test_integers_wrap_and_undefined_behaviour_permits_anything(op):
    unary = op in ("math.absi", "math.ctpop", "math.ctlz", "math.cttz")
    points = list(itertools.product(BYTES, repeat=1 if unary else 2))
    result = run(op, I8, *zip(*points, strict=True))
    got = np.where(is_undefined(result), None, result.value % 256).tolist()
    wanted = [ON_BYTES[op](*point) for point in points]
    assert got == [None if n is None else u8(n) for n in wanted]


ON_REALS = {
    "arith.addf": lambda a, b: a + b,
    "arith.subf": lambda a, b: a - b,
    "arith.mulf": lambda a, b: a * b,
    "arith.divf": lambda a, b: a / b,
    "arith.remf": lambda a, b: math.fmod(a, b),
    "arith.maximumf": lambda a, b: max(a, b),
    "arith.minimumf": lambda a, b: min(a, b),
    "arith.maxnumf": lambda a, b: max(a, b),
    "arith.minnumf": lambda a, b: min(a, b),
    "arith.negf": lambda a: -a,
    "math.absf": lambda a: abs(a),
    "math.atan2": lambda a, b: math.atan2(a, b),
    "math.copysign": lambda a, b: math.copysign(a, b),
    "math.fma": lambda a, b, c: a * b + c,
    "math.powf": lambda a, b: math.pow(a, b),
    "math.rsqrt": lambda a: 1 / math.sqrt(a),
    "math.round": lambda a: math.copysign(math.floor(abs(a) + 0.5), a),
    "math.roundeven": lambda a: round(a),
}
SAME_NAME = "acos asin atan cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2"
ON_REALS |= {
    f"math.{name}": lambda a, name=name, /: getattr(math, name)(a)
    for name in [*SAME_NAME.split(), "sin", "sinh", "sqrt", "tan", "tanh", "trunc"]
}


def defined(function, point):
    try:
        return function(*point)
    except ValueError:
        return math.nan


@pytest.mark.parametrize("op", ON_REALS)
@pytest.mark.parametrize("width", [0, 0.2])
def test_bounds_hold_the_true_result_of_any_point_within_the_arguments(op, width):
    function, numbers = ON_REALS[op], np.random.default_rng(0)
    count = function.__code__.co_argcount - len(function.__defaults__ or ())
    centres = numbers.normal(0, 2, (count, 400)).astype(np.float32).astype(np.float64)
    args = [Bounded(x, x - width, x + width) if width else x for x in centres]
    result = run(op, F32, *args)
    points = centres + numbers.uniform(-width, width, centres.shape)
    truth = np.array([defined(function, point) for point in points.T])
    real = ~np.isnan(truth)
    assert ((result.low <= truth) & (truth <= result.high))[real].all()
    if not width:
        assert np.median(((result.high - result.low) / (1 + abs(truth)))[real]) < 1e-3


def test_every_op_is_tested_here():
    conversions = "extf truncf extsi extui trunci index_cast index_castui sitofp uitofp fptosi"
    elsewhere = [*conversions.split(), "fptoui", "bitcast", "cmpi", "cmpf", "select", "fpowi"]
    untested = RULES.keys() - ON_BYTES.keys() - ON_REALS.keys()
    assert {op.partition(".")[2] for op in untested} == set(elsewhere)


@pytest.mark.parametrize(
    ("op", "source", "value", "to", "wanted"),
    [
        ("extsi", I8, -3, I32, -3),
        ("extsi", I1, 1, I32, -1),
        ("extui", I8, -3, I32, 253),
        ("extui", I1, 1, I32, 1),
        ("trunci", I32, 385, I8, -127),
        ("index_cast", I8, -3, DType.INDEX, -3),
        ("index_cast", I1, 1, DType.INDEX, -1),
        ("index_castui", I8, -3, DType.INDEX, 253),
        ("sitofp", I32, 2**24 + 1, F32, 2**24),
        ("uitofp", I8, -1, F32, 255),
        ("fptosi", F32, -2.75, I8, -2),
        ("fptosi", F32, 128, I8, None),
        ("fptoui", F32, 255.5, I8, -1),
        ("fptoui", F32, -1, I8, None),
        ("extf", F16, 0.5, F32, 0.5),
        ("truncf", F32, 8191, F16, 8192),
        ("truncf", F32, 2049, F16, 2048),
        ("bitcast", F32, 1, I32, 0x3F800000),
    ],
)
def test_a_stored_conversion_has_one_answer(op, source, value, to, wanted):
    result = settle(run(f"arith.{op}", source, value, to=to), to)
    assert is_undefined(result) if wanted is None else result.low == wanted == result.high


def test_a_rounding_that_is_not_stored_may_be_skipped():
    result = run("arith.truncf", F32, 2049, to=F16)
    assert (result.low, result.high) == (2048, 2049)


@pytest.mark.parametrize(
    ("op", "dtype", "predicate", "left", "right", "wanted"),
    [
        ("cmpi", I8, "slt", -1, 1, 1),
        ("cmpi", I8, "ult", -1, 1, 0),
        ("cmpi", I8, "ne", 1, 1, 0),
        ("cmpf", F32, "oge", 1, 1, 1),
        ("cmpf", F32, "one", math.nan, 1, 0),
        ("cmpf", F32, "ueq", math.nan, 1, 1),
        ("cmpf", F32, "uno", math.nan, 1, 1),
    ],
)
def test_comparisons(op, dtype, predicate, left, right, wanted):
    result = run(f"arith.{op}", dtype, left, right, to=I1, predicate=predicate)
    assert result.exact and result.value == wanted


def test_a_comparison_too_close_to_call_selects_either_side():
    near_one = Bounded(*np.array([[1.0, 1.0], [0.9, 0.9], [1.1, 1.1]]))
    below = run("arith.cmpf", F32, near_one, [1.05, 2], to=I1, predicate="olt")
    chosen = run("arith.select", F32, below, [5, 5], [7, 7])
    assert (chosen.low.tolist(), chosen.high.tolist()) == ([5, 5], [7, 5])


def test_an_even_power_of_something_near_zero_may_be_zero():
    near_zero = Bounded(*np.array([0.1, -0.2, 0.3]))
    result = run("math.fpowi", F32, near_zero, 2)
    assert result.low <= 0 and 0.09 <= result.high < 0.1


@pytest.mark.parametrize(("op", "wanted"), [("maxsi", [0, 0, 0, 1]), ("minsi", [0, 1, 1, 1])])
def test_a_true_i1_is_less_than_a_false_one_when_signed(op, wanted):
    assert run(f"arith.{op}", I1, [0, 0, 1, 1], [0, 1, 0, 1]).value.tolist() == wanted


@pytest.mark.parametrize("dtype", [F16, DType.BF16, DType.F8E4M3FN, DType.F8E5M2FNUZ])
@pytest.mark.parametrize("side", [-1, 1])
def test_f64_is_rounded_only_once(dtype, side):
    ulp = 2.0 ** (1 - dtype.precision)
    ties = np.array([1 + ulp / 2, 1 + 3 * ulp / 2])
    result = settle(run("arith.truncf", DType.F64, ties + side * 2.0**-30, to=dtype), dtype)
    assert result.exact and result.value.tolist() == (ties + side * ulp / 2).tolist()


def test_a_subnormal_argument_may_be_taken_for_zero():
    product = run("arith.mulf", F32, 2.0**-130, 2.0**100)
    assert (product.low, product.high) == (0, 2.0**-30)
    is_positive = run("arith.cmpf", F32, 2.0**-130, 0, to=I1, predicate="ogt")
    assert (is_positive.low, is_positive.high) == (0, 1)
    assert run("arith.mulf", F16, 2.0**-20, 2.0**10).exact
