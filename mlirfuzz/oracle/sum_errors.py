"""The rounding errors of a sum in one legal implementation.

A random error of the usual size is cheap to draw. But a narrow accumulator also has a bias, since
it drops terms that have become too small for it, and only adding the terms up shows that.
"""

from dataclasses import dataclass
from math import prod, sqrt

import numpy as np

from mlirfuzz.oracle.implementation import ErrorModel, Implementation
from mlirfuzz.program.dtypes import Array, DType

# The products of a contraction that are really added up. Its other elements borrow their errors.
_SIMULATED_TERMS = 1 << 18
_FEWEST_SIMULATED_SUMS = 4
# Truncating takes a Python loop. In a longer sum, one step stands for several.
_MOST_TRUNCATING_STEPS = 1 << 12
# The errors of f32 are so small that overstating them costs nothing, and it covers rewrites such
# as a reordered recurrence or a split reduction.
_WIDE_TYPE_NOISE = 8
# In units of roundoff of the total. With the spread's margin it covers the worst case, 1/2.
_DRIFT_PER_REPEAT = 0.1


@dataclass(frozen=True)
class FloatSum:
    """`start` plus the products of `factors`, summed over the `reduced` axes of these sizes.

    `total` is the true result, and `squares` the sum of the squares of the terms. `truncates` says
    that the device may round each partial sum toward zero.
    """

    start: Array
    factors: list[Array]
    reduced: dict[int, int]
    dtype: DType
    total: Array
    squares: Array
    truncates: bool

    @property
    def count(self) -> int:
        return prod(self.reduced.values())

    @property
    def partial_size(self) -> Array:
        """The root mean square of the partial sums in a random order, times the root of 3."""
        size = np.sqrt(self.total**2 + self.squares / 2)
        # Subnormals are spaced as widely as the least normal numbers are.
        return np.where(size > 0, np.maximum(size, 2 * self.dtype.smallest_normal), 0)


def rounding_errors(problem: FloatSum, implementation: Implementation) -> Array:
    """What `implementation` adds to each element of the true result."""
    if implementation.style is ErrorModel.NOISY:
        return _random_errors(problem, implementation.random)
    size, random = problem.total.size, implementation.random
    affordable = max(_SIMULATED_TERMS // problem.count, _FEWEST_SIMULATED_SUMS)
    # The terms of a plain reduction take no more memory than its operand.
    if affordable >= size or len(problem.factors) == 1:
        return _simulated_errors(problem, np.arange(size), implementation).reshape(
            problem.total.shape
        )
    chosen = random.choice(size, affordable, replace=False)
    simulated = _simulated_errors(problem, chosen, implementation)
    unit = np.copysign(problem.partial_size, problem.total)
    relative = np.nan_to_num(simulated / unit.flat[chosen], posinf=0, neginf=0)
    errors = unit * random.choice(relative, unit.shape)
    errors.flat[chosen] = simulated
    return np.asarray(errors)


def _random_errors(problem: FloatSum, random: np.random.Generator) -> Array:
    """Each rounding is off by 0.43 units of roundoff on average, and the errors are independent."""
    deviation = 2.0**-problem.dtype.precision * sqrt(problem.count + 4) / 4
    if problem.dtype.bits >= 32:
        deviation *= _WIDE_TYPE_NOISE
    if problem.truncates:
        deviation *= 2
    noise = random.standard_normal(problem.total.shape, np.float32)
    # Rounding cannot change the sign of a sum whose terms all have one sign.
    return np.asarray(problem.partial_size * np.clip(deviation * noise, -0.5, 0.5))


def _simulated_errors(problem: FloatSum, chosen: Array, implementation: Implementation) -> Array:
    """The errors of the elements with these flat indices: in order, in reverse or shuffled."""
    terms, true = _terms(problem, chosen), problem.total.flat[chosen]
    lanes, drift = implementation.next_sum()
    # Equal terms all round the same way, and a slightly different term may round the other way.
    repeats = ((terms[:, 1:] == terms[:, :-1]) & (terms[:, 1:] != 0)).sum(axis=1)
    errors = drift * _DRIFT_PER_REPEAT * repeats * 2.0**-problem.dtype.precision * true
    if implementation.number == 1:
        terms = terms[:, ::-1]
    elif implementation.number > 1 and implementation.style is not ErrorModel.EXTREME:
        terms = terms[:, implementation.random.permutation(terms.shape[1])]
    if implementation.style is ErrorModel.TRUNCATING and problem.truncates:
        return np.asarray(errors + _truncation_errors(terms, problem.dtype))
    groups = _in_groups(terms.astype(problem.dtype.numpy), lanes)
    partial_sums = np.add.accumulate(groups, axis=1)[:, -1]
    total = np.add.accumulate(partial_sums, axis=1)[:, -1].astype(np.float64)
    return np.asarray(errors + total - true)


def _terms(problem: FloatSum, chosen: Array) -> Array:
    """A row for each chosen element: its start value, and then its terms."""
    position = np.unravel_index(chosen, problem.total.shape)
    kept = [axis for axis in range(problem.total.ndim) if axis not in problem.reduced]

    def rows(array: Array) -> Array:
        index = np.zeros_like(chosen), *(position[axis] % array.shape[axis] for axis in kept)
        return np.asarray(array.transpose(*kept, *problem.reduced)[None][index])

    products = prod(map(rows, problem.factors))
    terms = np.broadcast_to(products, (len(chosen), *problem.reduced.values()))
    starts = np.broadcast_to(problem.start, problem.total.shape)[position]
    return np.column_stack([starts, terms.reshape(len(chosen), -1)])


def _in_groups(terms: Array, size: int) -> Array:
    """Split each row into groups of `size` terms, padding the last with zeros."""
    padded = np.pad(terms, [(0, 0), (0, -terms.shape[1] % size)])
    return padded.reshape(len(terms), -1, size)


def _truncation_errors(terms: Array, dtype: DType) -> Array:
    """Add two terms at a time, as RDNA3 does, and cut each partial sum short."""
    pairs_a_step = -(-terms.shape[1] // (2 * _MOST_TRUNCATING_STEPS))
    steps = np.ascontiguousarray(_in_groups(terms, 2 * pairs_a_step).sum(axis=2).T)
    total = np.zeros(len(terms))
    bits, kept_bits = total.view(np.int64), -1 << (53 - dtype.precision)
    for step in steps:
        total += step
        bits &= kept_bits
    return np.asarray((total - steps.sum(axis=0)) * pairs_a_step)
