import numpy as np
import pytest

from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined
from mlirfuzz.oracle.sorting import sort, top_k
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Element, compare

LESS = compare("olt", Element(0, DType.F32), Element(1, DType.F32))


def positions(shape, axis=-1):
    return exactly(np.indices(shape)[axis])


@pytest.mark.parametrize("size", [1, 2, 3, 7, 16, 33, 100])
def test_distinct_keys_sort_exactly(size):
    keys = np.random.default_rng(size).normal(size=(size, 3))
    found, order = sort([exactly(keys), positions(keys.shape, 0)], 0, LESS)
    assert found.exact and order.exact
    assert (order.value == np.argsort(keys, 0)).all()


def test_the_bounds_hold_every_order_that_the_keys_allow():
    rng = np.random.default_rng(0)
    keys = rng.integers(0, 40, (200, 9)).astype(float)
    slack = rng.choice([0, 0, 0, 0.4, 9], keys.shape)
    _, order = sort([Bounded(keys, keys - slack, keys + slack), positions(keys.shape)], 1, LESS)
    for _ in range(30):
        actual = keys + slack * rng.uniform(-1, 1, keys.shape)
        legal = np.lexsort([rng.random(keys.shape), actual])
        assert ((order.low <= legal) & (legal <= order.high)).all()
    assert (order.low == order.high).mean() > 0.25


def test_a_nan_leaves_its_own_row_open():
    [found] = sort([exactly(np.array([[2, np.nan, 1], [3, 2, 1]]))], 1, LESS)
    assert is_undefined(found).tolist() == [[True] * 3, [False] * 3]


def test_top_k_that_is_not_sorted_promises_only_which_values_it_has():
    values, inits = exactly(np.array([5.0, 1, 9, 2])), exactly(np.full(2, np.inf))
    [found] = top_k([values], [inits], 0, LESS, is_sorted=False)
    assert (found.low.tolist(), found.high.tolist()) == ([1, 1], [2, 2])
