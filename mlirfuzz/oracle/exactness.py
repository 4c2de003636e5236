"""What a device guarantees about its float arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from mlirfuzz.program.dtypes import DType


@dataclass(frozen=True)
class Exactness:
    """The ways in which a device may depart from IEEE 754. By default there are none.

    `inexact_products` has the types that its matrix and dot instructions multiply. Their sums may
    be off in the last places even where every partial sum is representable. With `open_rounding`,
    a conversion or an operation may give either neighbour of its true result, not only the nearest.
    """

    inexact_products: frozenset[DType] = frozenset()
    open_rounding: bool = False

    def flushes(self, dtype: DType) -> bool:
        """Whether arithmetic may take a subnormal argument of this type for zero.

        IREE's runtime sets the CPU to do so. Types of a smaller range are widened first, except
        by a device that promises no more than Vulkan does.
        """
        if not dtype.is_float:
            return False
        return self.open_rounding or dtype.smallest_normal <= DType.F32.smallest_normal

    def for_types(self, dtypes: Iterable[DType]) -> "Exactness":
        """The part that matters to a program which uses only these types."""
        floats = {dtype for dtype in dtypes if dtype.is_float}
        if not floats:
            return EXACT
        return replace(self, inexact_products=self.inexact_products & floats)


EXACT = Exactness()
