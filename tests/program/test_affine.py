from hypothesis import given, settings
from hypothesis import strategies as st

from mlirfuzz.program.affine import substitute, variable

numbers = st.integers(-50, 50)


@settings(derandomize=True)
@given(numbers, numbers, numbers, st.integers(1, 9))
def test_a_formula_means_the_same_over_extents_as_over_numbers(a, b, c, step):
    def formula(x, y):
        return (x * step + c - y) // step + (x * y) % step - (3 - x) + (x * step + c) // step

    symbolic = formula(variable("s0"), variable("s1"))
    assert substitute(symbolic, {"s0": a, "s1": b}) == formula(a, b)


def test_equal_sums_compare_equal():
    x, y = variable("s0"), variable("s1")
    assert (x + 2) * 3 + y - 6 == y + x * 3
    assert x - x + 4 == 4
    assert (x - 2) // 1 + 2 == x
