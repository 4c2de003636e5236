"""How the kernels treat the choices that a compiler and a device are free to make."""

from dataclasses import dataclass

from mlirfuzz.oracle.bounded import Bounded, rounded_outward
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import DType


@dataclass(frozen=True)
class Numerics:
    """Bounds that hold every legal result on a device with this `exactness`.

    Without `blas`, sums are slower and share no code with BLAS.
    """

    exactness: Exactness = EXACT
    blas: bool = True

    def result(self, bounds: Bounded, dtype: DType) -> Bounded:
        """What an operation gives, from the bounds of its result under IEEE 754."""
        if self.exactness.open_rounding and dtype.is_float:
            return rounded_outward(bounds, dtype)
        return bounds


BOUNDS = Numerics()
