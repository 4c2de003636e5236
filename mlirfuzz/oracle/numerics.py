"""How the kernels treat the choices that a compiler and a device are free to make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mlirfuzz.oracle.bounded import Bounded, rounded_outward, undefined_where
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.implementation import Implementation
from mlirfuzz.program.dtypes import DType


@dataclass(frozen=True)
class Numerics:
    """Bounds that hold every legal result on a device with this `exactness`.

    With an `implementation`, values are instead the results of that alone, and have no bounds but
    where they are undefined. Without `blas`, sums are slower and share no code with BLAS.
    """

    exactness: Exactness = EXACT
    blas: bool = True
    implementation: Implementation | None = None

    def result(self, bounds: Bounded, dtype: DType) -> Bounded:
        """What a continuous operation gives, from the bounds of its result under IEEE 754."""
        open_rounding = self.exactness.open_rounding
        if open_rounding and dtype.is_float:
            bounds = rounded_outward(bounds, dtype)
        if self.implementation is None:
            return bounds
        return self.implementation.choose(bounds, dtype, open_rounding=open_rounding)

    def unspecified(self, bounds: Bounded) -> Bounded:
        """A result that may be anything within its bounds for a reason other than rounding.

        Samples would miss some of those results, so to an implementation they are undefined.
        """
        if self.implementation is None:
            return bounds
        return undefined_where(bounds.low < bounds.high, bounds)

    def across_jump(
        self,
        compute: Callable[[list[Bounded], "Numerics"], Sequence[Bounded]],
        args: Sequence[Bounded],
    ) -> list[Bounded]:
        """The results of `compute`, which a tiny change in `args` may change by much.

        Comparing, rounding to a whole number and sorting are such. `compute` works with bounds.
        """
        if self.implementation is None:
            return list(compute(list(args), self))
        # An argument that is passed twice stays one object, which a test for NaN relies on.
        distinct = {id(arg): arg for arg in args}
        doubtful = {key: self.implementation.before_jump(arg) for key, arg in distinct.items()}
        results = compute([doubtful[id(arg)] for arg in args], replace(self, implementation=None))
        return [self.implementation.choose_end(result) for result in results]


BOUNDS = Numerics()
