import numpy as np
import pytest

from mlirfuzz.oracle.pattern import describe

RIGHT = (
    np.random.default_rng(0)
    .permutation(np.arange(1, 6 * 5 * 12 + 1))
    .reshape(6, 5, 12)
    .astype("f4")
)
POISON = np.frombuffer(b"\xcd" * 4, "f4")[0]


@pytest.mark.parametrize(
    ("where", "change", "phrase"),
    [
        (np.s_[-1], lambda x: x * 0, "only the last index of dim 0, all zero"),
        (np.s_[:, 2], lambda x: x + 3, "only index 2 of dim 1, all off by 3"),
        (np.s_[..., 8:], lambda x: POISON, "only the last 4 indices of dim 2, never written"),
        (np.s_[1::2], lambda x: x * 2, "only every 2nd from 1 of dim 0, all 2 times the right"),
        (np.s_[:], lambda x: x[::-1], "a permutation of the right values"),
        (np.s_[:], lambda x: x * 1.001 + 0.01, "as if precision were lost"),
    ],
)
def test_a_pattern_is_put_into_words(where, change, phrase):
    got = RIGHT.copy()
    got[where] = change(RIGHT[where])
    assert phrase in describe(got != RIGHT, RIGHT, got)


def test_a_period_that_cuts_across_rows_is_found():
    got = RIGHT.copy()
    got.reshape(-1)[3::16] = np.nan
    assert describe(got != RIGHT, RIGHT, got) == "only every 16th from 3 in memory order, all NaN"


def test_scattered_elements_get_no_made_up_pattern():
    got = RIGHT.copy()
    got[[0, 2, 5], [4, 0, 1], [1, 7, 4]] = -1000, 9000, 5555
    assert describe(got != RIGHT, RIGHT, got) == ""


def test_integers_have_no_precision_to_lose():
    right = RIGHT.astype(np.int32) * 100
    got = right + 1 + right // 100 % 3
    assert describe(got != right, right, got) == ""
