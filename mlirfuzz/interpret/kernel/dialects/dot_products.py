"""The dot products of Arm and of SPIR-V, which appear among `vector` ops before the rest."""

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.dialects.matrix import unset_mask
from mlirfuzz.interpret.kernel.dialects.reductions import contracted
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    marked,
    reshaped,
    shape_of,
    stored_as,
)
from mlirfuzz.oracle.bounded import Bounded


def _smmla(lanes: Lanes, op: Op, addend: Bounded, left: Bounded, right: Bounded) -> Bounded:
    """Arm's product of a 2x8 matrix and the transpose of another."""
    operands = reshaped(left, (2, 8)), reshaped(right, (2, 8)), reshaped(addend, (2, 2))
    return reshaped(contracted("add", op.type.dtype, operands, ((0, 2), (1, 2), (0, 1))), (4,))


def _signed_dot(lanes: Lanes, op: Op, left: Bounded, right: Bounded, *addend: Bounded) -> Bounded:
    """SPIR-V's dot product. The form that accumulates also saturates."""
    if not shape_of(left):
        raise CannotInterpret("its operands are packed into words")
    total = (left.value * right.value).sum(axis=1) + sum(x.value for x in addend)
    unset = unset_mask(left).any(axis=1) | unset_mask(right).any(axis=1)
    if addend:
        total, unset = np.clip(total, *op.type.dtype.limits), unset | unset_mask(addend[0])
    return marked(stored_as(total, op.type.dtype), np.asarray(unset))


RULES: dict[str, Rule] = {
    "arm_neon.intr.smmla": _smmla,
    "spirv.SDot": _signed_dot,
    "spirv.SDotAccSat": _signed_dot,
}
