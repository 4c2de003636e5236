"""Comparisons of the vector ALU, which give a lane mask."""

import numpy as np

from mlirfuzz.amdgpu.isa import bitwise
from mlirfuzz.amdgpu.isa.operation import Function, Operation, op
from mlirfuzz.amdgpu.values import U32, Value, bits


def _negated(relation: Function) -> Function:
    return lambda a, b: ~relation(a, b)


_ORDERED: dict[str, Function] = {
    **{name: relation for name, relation in bitwise.RELATIONS.items() if name != "ne"},
    "lg": lambda a, b: (a < b) | (a > b),
}
_FLOAT_RELATIONS: dict[str, Function] = {
    **_ORDERED,
    **{f"n{name}": _negated(relation) for name, relation in _ORDERED.items()},
    "o": lambda a, b: (a == a) & (b == b),
    "u": lambda a, b: (a != a) | (b != b),
}


def _in_classes(value: Value, classes: Value) -> Value:
    """Bits 0 and 1 are signaling and quiet NaNs. Bits 2 to 9 run from -inf to +inf."""
    info = np.finfo(value.dtype)
    size = np.abs(value)
    rank = (size > 0).astype(U32) + (size >= info.smallest_normal) + np.isinf(size)
    quiet = (bits(value) >> info.nmant - 1 & 1).astype(U32)
    index = np.where(np.isnan(value), quiet, np.where(np.signbit(value), 5 - rank, 6 + rank))
    return classes >> index & 1 == 1


OPERATIONS: dict[str, Operation] = {
    **{
        f"v_cmp_{name}_{t}": op(f"{t} {t} -> mask", relation)
        for name, relation in bitwise.RELATIONS.items()
        for t in ("i16", "u16", "i32", "u32", "i64", "u64")
    },
    **{
        f"v_cmp_{name}_{t}": op(f"{t} {t} -> mask", relation)
        for name, relation in _FLOAT_RELATIONS.items()
        for t in ("f16", "f32", "f64")
    },
    "v_cmp_class_f16": op("f16 u16 -> mask", _in_classes),
    "v_cmp_class_f32": op("f32 u32 -> mask", _in_classes),
    "v_cmp_class_f64": op("f64 u32 -> mask", _in_classes),
}
