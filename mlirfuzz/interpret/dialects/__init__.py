"""The rule of each op: a file for each dialect, and a function for each op."""

from mlirfuzz.interpret.dialects import (
    abi,
    affine,
    arith,
    attention,
    complex,
    flow,
    func,
    linalg,
    linalg_ext,
    quantize,
    scf,
    tensor,
    transforms,
    util,
)
from mlirfuzz.interpret.machine import Rule

RULES: dict[str, Rule] = {
    **abi.RULES,
    **affine.RULES,
    **arith.RULES,
    **attention.RULES,
    **complex.RULES,
    **flow.RULES,
    **func.RULES,
    **linalg.RULES,
    **linalg_ext.RULES,
    **quantize.RULES,
    **scf.RULES,
    **tensor.RULES,
    **transforms.RULES,
    **util.RULES,
}
