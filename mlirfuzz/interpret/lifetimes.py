"""An order for a function's ops in which a model's tensors are in memory only while in use."""

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.types import Kind

_CONSTANTS = ("arith.constant", "flow.tensor.constant")


@once_per_op
def schedule(function: Op) -> list[tuple[Op, list[str]]]:
    """The ops of a function of one block, each with the values that no later op uses.

    Importers load all weights first. Here each is loaded just before its first use.
    """
    order: list[Op] = []
    waiting: dict[str, Op] = {}
    last_user: dict[str, Op] = {}
    for op in function.regions[0].entry.ops:
        if is_constant(op) and op.type.kind is Kind.TENSOR:
            waiting[op.results[0]] = op
            continue
        used = dict.fromkeys(name for inner in op.walk() for name in inner.operands)
        order += [*(waiting.pop(name) for name in used if name in waiting), op]
        last_user |= dict.fromkeys([*used, *op.results], op)
    dead: dict[Op, list[str]] = {op: [] for op in order}
    for name, op in last_user.items():
        dead[op].append(name)
    return list(dead.items())


def is_constant(op: Op) -> bool:
    """Whether its result is the same wherever and whenever it runs."""
    if op.name != "util.global.load":
        return op.name in _CONSTANTS
    try:
        attributes = op.lookup(op.attr("global")).attributes
    except CannotInterpret:
        return False
    is_initialized = "uninitialized" not in attributes.get("initial_value", "uninitialized")[:30]
    return is_initialized and "is_mutable" not in attributes
