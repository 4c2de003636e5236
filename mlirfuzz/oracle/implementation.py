"""One legal way to compute a program: a choice wherever the bounds allow more than one result."""

from enum import Enum, auto

import numpy as np

from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined, nearest, undefined_where
from mlirfuzz.program.dtypes import Array, DType

# The greatest difference among ten samples is about two standard deviations.
_DOUBT_PER_DIFFERENCE = 3


class ErrorModel(Enum):
    NOISY = auto()
    """Every operation and every sum has a random error of the size that rounding gives it."""
    NARROW = auto()
    """Every operation rounds to its own type, and a sum takes one term at a time."""
    TRUNCATING = auto()
    """As `NARROW`, but rounding toward zero wherever the device may."""
    EXTREME = auto()
    """Every operation errs in one direction, and so does every comparison that is in doubt.

    Only some of the sums are narrow, since the errors of two narrow sums may cancel.
    """


class JumpLog:
    """How much the arguments of each discontinuous operation vary between implementations.

    Samples alone would seldom show that a comparison can flip. Operations are told apart by the
    order in which they run.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[int, tuple[int, ...]], Array] = {}
        self._difference: dict[tuple[int, tuple[int, ...]], Array] = {}

    def record(self, number: int, value: Array) -> None:
        key = number, value.shape
        if key not in self._first:
            self._first[key] = value
        elif (difference := np.nan_to_num(abs(value - self._first[key]), posinf=0)).any():
            self._difference[key] = np.maximum(self._difference.get(key, 0), difference)

    def doubt(self, number: int, shape: tuple[int, ...]) -> Array | None:
        """How far from its value in one implementation an argument may lie in another."""
        if (difference := self._difference.get((number, shape))) is None:
            return None
        return np.asarray(_DOUBT_PER_DIFFERENCE * np.maximum(difference, np.median(difference)))


class Implementation:
    """The implementation with this `number` among those of its `style`. It serves for one run."""

    def __init__(self, style: ErrorModel, number: int, jumps: JumpLog) -> None:
        self.style = style
        self.number = number
        self.random = np.random.default_rng([style.value, number])
        self._jumps = jumps
        self._jump_count = 0
        self._sum_count = 0

    def choose(self, bounds: Bounded, dtype: DType, *, open_rounding: bool) -> Bounded:
        """One result of an operation that is continuous in its arguments."""
        if bounds.exact or not dtype.is_float:
            return self.choose_end(bounds)
        value = bounds.value
        if self.style is ErrorModel.TRUNCATING and open_rounding:
            return _only(
                _on_the_same_side(np.where(value > 0, bounds.low, bounds.high), value), bounds
            )
        if self.style in (ErrorModel.NARROW, ErrorModel.TRUNCATING):
            return _only(value, bounds)
        end = self._end(bounds)
        # Between one and two units in the last place.
        size = np.maximum(abs(value), dtype.smallest_normal)
        ulp = np.where(np.isfinite(value), size * 2.0 ** (1 - dtype.precision), 0)
        if dtype.bits < 32:
            # These types are computed in f32 and then rounded, so the bounds of a `math` function
            # are far wider than its errors. Only f32's own subnormals are flushed.
            is_flushed = (end == 0) & (dtype is DType.BF16)
            near = np.clip(end, value - ulp, value + ulp)
            end = np.where(is_flushed | ~np.isfinite(value), end, near)
        if self.style is ErrorModel.NOISY:
            dither = ulp * (self.random.random(value.shape, np.float32) - 0.5)
            end = np.where(bounds.low < bounds.high, nearest(end + dither, dtype), value)
        return _only(_on_the_same_side(end, value), bounds)

    def choose_end(self, bounds: Bounded) -> Bounded:
        """One result of an operation that may give either end of its bounds."""
        return bounds if bounds.exact else _only(self._end(bounds), bounds)

    def before_jump(self, x: Bounded) -> Bounded:
        """An argument of a discontinuous operation. `EXTREME` puts bounds around it."""
        self._jump_count += 1
        if self.style is not ErrorModel.EXTREME:
            self._jumps.record(self._jump_count, x.value)
            return x
        doubt = self._jumps.doubt(self._jump_count, x.value.shape)
        if doubt is None or x.value.dtype != np.float64:
            return x
        return Bounded(x.value, x.low - doubt, x.high + doubt)

    def next_sum(self) -> tuple[int, int]:
        """In how many partial sums a narrow sum is kept, and the sign of its drift, if any."""
        self._sum_count += 1
        if self.style is ErrorModel.EXTREME:
            # Over four implementations, each of two nearby sums is serial while the other is not.
            is_serial = (self._sum_count >> self.number // 2) % 2 == self.number % 2
            return 1 if is_serial else 4 << self.number, 0
        # The sums drift together in some implementations, and against each other in the rest.
        alternating = (-1) ** self._sum_count
        return 1, (0, 1, -1, alternating, -alternating)[self.number]

    def _end(self, bounds: Bounded) -> Array:
        if self.style is ErrorModel.EXTREME:
            return bounds.high if self.number % 2 else bounds.low
        coins = self.random.integers(0, 2, bounds.value.shape, bool)
        return np.where(coins, bounds.high, bounds.low)


def _on_the_same_side(chosen: Array, value: Array) -> Array:
    """No implementation gives a negative exponential, although its bounds reach below zero."""
    return np.where((chosen * value < 0) | (value == 0), value, chosen)


def _only(chosen: Array, bounds: Bounded) -> Bounded:
    """The chosen values, but undefined where the bounds were."""
    mask = is_undefined(bounds)
    if not mask.any():
        return exactly(np.asarray(chosen))
    return undefined_where(mask, exactly(np.where(mask, bounds.value, chosen)))
