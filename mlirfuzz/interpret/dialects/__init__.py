"""The rule of each op: a file for each dialect, and a function for each op."""

from mlirfuzz.interpret.dialects import (
    abi,
    affine,
    arith,
    complex,
    flow,
    func,
    linalg,
    scf,
    tensor,
    util,
)
from mlirfuzz.interpret.machine import Rule

RULES: dict[str, Rule] = {
    **abi.RULES,
    **affine.RULES,
    **arith.RULES,
    **complex.RULES,
    **flow.RULES,
    **func.RULES,
    **linalg.RULES,
    **scf.RULES,
    **tensor.RULES,
    **util.RULES,
}
