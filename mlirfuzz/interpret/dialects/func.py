"""`func`, `cf` and `builtin`: calls, branches between blocks, and casts between types."""

from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram, Violation
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Jump, Rule, leave
from mlirfuzz.interpret.values import Value, integer, integers


def call(frame: Frame, op: Op, *arguments: Value) -> list[Value]:
    return frame.machine.call(op.lookup(op.attr("callee")), arguments)


def _conditional_branch(frame: Frame, op: Op, *operands: Value) -> Jump:
    [condition], *arguments = op.segments(operands)
    taken = 0 if integer(condition) else 1
    return Jump(op.successors[taken], arguments[taken])


def _switch(frame: Frame, op: Op, *operands: Value) -> Jump:
    [flag], default_arguments, rest = op.segments(operands)
    cases = op.integers("case_values") if len(op.successors) > 1 else ()
    if integer(flag) not in cases:
        return Jump(op.successors[0], default_arguments)
    taken, counts = cases.index(integer(flag)), op.attr("case_operand_segments")
    return Jump(op.successors[1 + taken], rest[sum(counts[:taken]) :][: counts[taken]])


def _assert(frame: Frame, op: Op, condition: Value) -> None:
    if (integers(condition) < integers(frame.machine.guard)).any():
        raise InvalidProgram(Violation.FAILED_ASSERTION, op.attr("msg"))


def _unrealized_cast(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """Front ends leave these between signed, unsigned and signless integers."""
    if [(x.dtype, x.shape) for x in op.operand_types] != [
        (x.dtype, x.shape) for x in op.result_types
    ]:
        raise CannotInterpret("it changes more than signedness")
    return list(operands)


RULES: dict[str, Rule] = {
    "func.call": call,
    "func.return": leave,
    "cf.br": lambda frame, op, *arguments: Jump(op.successors[0], arguments),
    "cf.cond_br": _conditional_branch,
    "cf.switch": _switch,
    "cf.assert": _assert,
    "builtin.unrealized_conversion_cast": _unrealized_cast,
}
