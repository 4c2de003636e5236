"""The rule of each op in a kernel, on all its lanes at once."""

from mlirfuzz.interpret.kernel.dialects import (
    amdgpu,
    control,
    dot_products,
    forall,
    gpu,
    hal,
    inner_tiled,
    matrix,
    memref,
    reductions,
    scalars,
    slices,
    structured,
    tensors,
    transfers,
    ukernels,
    vector,
    vmvx,
)
from mlirfuzz.interpret.kernel.lanes import Rule

RULES: dict[str, Rule] = {
    **amdgpu.RULES,
    **control.RULES,
    **dot_products.RULES,
    **forall.RULES,
    **gpu.RULES,
    **hal.RULES,
    **inner_tiled.RULES,
    **matrix.RULES,
    **memref.RULES,
    **reductions.RULES,
    **scalars.RULES,
    **slices.RULES,
    **structured.RULES,
    **tensors.RULES,
    **transfers.RULES,
    **ukernels.RULES,
    **vector.RULES,
    **vmvx.RULES,
}
