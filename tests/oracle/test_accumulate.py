import numpy as np
import pytest

from mlirfuzz.oracle.accumulate import scan, scatter
from mlirfuzz.oracle.bounded import exactly
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Element, arith


def combiner(stem, dtype):
    return arith(stem, Element(0, dtype), Element(1, dtype))


@pytest.mark.parametrize(
    ("stem", "ufunc"), [("add", np.add), ("max", np.maximum), ("sub", np.subtract)]
)
def test_integer_scans(stem, ufunc):
    x = np.random.default_rng(0).integers(-99, 99, (37, 2))
    inclusive = scan(exactly(x), None, 0, combiner(stem, DType.I32))
    assert inclusive.exact and (inclusive.value == ufunc.accumulate(x)).all()
    exclusive = scan(exactly(x[1:]), exactly(x[0]), 0, combiner(stem, DType.I32))
    assert (exclusive.value == inclusive.value[:-1]).all()


def test_a_float_scan_may_add_in_any_order():
    x = np.random.default_rng(0).normal(size=300).astype(np.float32)
    found = scan(exactly(x.astype(np.float64)), None, 0, combiner("add", DType.F32))
    backwards = [np.cumsum(x[end::-1])[-1] for end in range(len(x))]
    for legal in np.cumsum(x), backwards:
        assert ((found.low <= legal) & (legal <= found.high)).all()
    assert (found.high - found.low).max() < 0.01


def test_a_histogram_of_whole_numbers_is_exact():
    bins = np.random.default_rng(0).geometric(0.3, 5000) % 20
    add = combiner("add", DType.F32)
    found = scatter(
        exactly(np.zeros(20)), exactly(np.ones(5000)), [exactly(bins)], add, unique=False
    )
    assert found.exact and (found.value == np.bincount(bins, minlength=20)).all()
