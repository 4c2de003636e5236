"""RDNA4's floating-point instructions on scalar registers, which compute as the vector ones do."""

from mlirfuzz.amdgpu.isa import compare, floating
from mlirfuzz.amdgpu.isa.operation import Operation, Slot, op
from mlirfuzz.amdgpu.values import BOOL, F16, F32, U32, bits, field

_ARITHMETIC = (
    "add", "sub", "mul", "fmac", "fmaak", "fmamk", "min", "max", "minimum", "maximum",
    "floor", "ceil", "trunc", "rndne",
)  # fmt: skip
_TRANSCENDENTAL = ("exp", "log", "rcp", "rsq", "sqrt")
_CONVERSIONS = (
    "f32_i32", "f32_u32", "i32_f32", "u32_f32", "f16_f32", "f32_f16", "pk_rtz_f16_f32",
)  # fmt: skip


def _on_scalars(name: str) -> Operation:
    """The vector operation of this name. A 16-bit result clears the register's high half."""
    operation = floating.OPERATIONS[name]
    if operation.result_types != [F16]:
        return operation
    return Operation(
        operation.sources,
        (Slot(U32, None),),
        lambda *sources: bits(operation.compute(*sources)).astype(U32),
        saturates=False,
    )


OPERATIONS: dict[str, Operation] = {
    **{
        f"{prefix}_{name}_{t}": _on_scalars(f"v_{name}_{t}")
        for prefix, names in (("s", _ARITHMETIC), ("v_s", _TRANSCENDENTAL))
        for name in names
        for t in ("f16", "f32")
    },
    **{f"s_cvt_{name}": _on_scalars(f"v_cvt_{name}") for name in _CONVERSIONS},
    "s_cvt_hi_f32_f16": op("b32 -> f32", lambda a: field(a, 1, F16).astype(F32)),
    **{
        f"s{name[1:]}": Operation(vector.sources, (Slot(BOOL, "scc"),), vector.compute, False)
        for name, vector in compare.OPERATIONS.items()
        if vector.source_types in ([F16, F16], [F32, F32])
    },
}
