"""`util`: functions, globals, lists, and hints to the compiler."""

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.attributes import DialectAttribute
from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.dialects.affine import evaluate
from mlirfuzz.interpret.dialects.arith import constant_value
from mlirfuzz.interpret.dialects.func import call
from mlirfuzz.interpret.dialects.tensor import require_inside
from mlirfuzz.interpret.errors import InvalidProgram, Violation
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule, identity, ignore, leave, same_rule
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import Value, integer, lift, lower, single
from mlirfuzz.oracle.arithmetic.rule import unsigned

_ALIGN = AffineMap(1, 1, ("(d0 ceildiv s0) * s0",))


def _address(frame: Frame, op: Op) -> Op:
    """A pointer to a global is the op that defines it."""
    return op.lookup(op.attr("global"))


def _load(frame: Frame, op: Op, *pointer: Op) -> list[Value]:
    variable, known = pointer[0] if pointer else _address(frame, op), frame.machine.globals
    if variable in known:
        return [known[variable]]
    type_, initial = variable.attr("type"), variable.attr("initial_value", None)
    if type_.kind is Kind.OTHER:
        return [None]
    if initial is None and type_.kind is not Kind.SCALAR:
        detail = f"nothing has been stored in @{variable.attr('sym_name')}"
        raise InvalidProgram(Violation.UNDEFINED_READ, detail)
    # It is not kept, so that the weights of a model are in memory only while they are in use.
    return [constant(frame.machine, 0 if initial is None else initial, type_)]


def _store(frame: Frame, op: Op, value: Value, *pointer: Op) -> None:
    if op.operand_types[0].kind is Kind.SCALAR:
        value = lower(single(value))
    frame.machine.globals[pointer[0] if pointer else _address(frame, op)] = value


def _assume(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """Each operand has a list of assumptions, of which one at least must hold."""
    for value, type_, options in zip(
        operands, op.operand_types, op.attr("assumptions"), strict=True
    ):
        known = lift(value)
        if known.exact and not known.value.ndim:
            number = int(unsigned(known.value, type_.dtype))
            if options and not any(_holds(option, number) for option in options):
                detail = f"{number} is not {' or '.join(f'<{x.body}>' for x in options)}"
                raise InvalidProgram(Violation.BROKEN_ASSUMPTION, detail)
    return list(operands)


def _holds(assumption: DialectAttribute, number: int) -> bool:
    limits = assumption.fields
    in_range = limits.get("umin", 0) <= number <= limits.get("umax", number)
    return bool(in_range and number % (limits.get("udiv") or 1) == 0)


def _switch(frame: Frame, op: Op, index: Value, default: Value, *values: Value) -> Value:
    return values[integer(index)] if 0 <= integer(index) < len(values) else default


def _unreachable(frame: Frame, op: Op) -> None:
    raise InvalidProgram(Violation.FAILED_ASSERTION, op.attr("message", "it is unreachable"))


def _check_status(frame: Frame, op: Op, status: Value) -> None:
    if integer(status):
        raise InvalidProgram(Violation.FAILED_ASSERTION, op.attr("message", "a status is not OK"))


def _list_get(frame: Frame, op: Op, items: list[Value], index: Value) -> list[Value]:
    require_inside([integer(index)], (len(items),))
    return [items[integer(index)]]


def _list_set(frame: Frame, op: Op, items: list[Value], index: Value, value: Value) -> None:
    require_inside([integer(index)], (len(items),))
    items[integer(index)] = value


def _list_resize(frame: Frame, op: Op, items: list[Value], size: Value) -> None:
    items[:] = (items + [None] * integer(size))[: integer(size)]


RULES: dict[str, Rule] = {
    "util.call": call,
    "util.return": leave,
    "util.global.address": _address,
    **same_rule(("util.global.load", "util.global.load.indirect"), _load),
    **same_rule(("util.global.store", "util.global.store.indirect"), _store),
    "util.assume.int": _assume,
    "util.unfoldable_constant": constant_value,
    "util.optimization_barrier": identity,
    "util.numeric.optional_narrow": identity,
    "util.cast": identity,
    "util.null": ignore,
    "util.hoistable_conversion": lambda frame, op, *inputs: frame.run(op.regions[0], inputs),
    "util.align": lambda frame, op, *operands: evaluate(frame, _ALIGN, operands),
    "util.range.min": lambda frame, op, *operands: min(map(integer, operands)),
    "util.range.max": lambda frame, op, *operands: max(map(integer, operands)),
    "util.switch": _switch,
    **same_rule(("util.unreachable", "util.scf.unreachable"), _unreachable),
    "util.status.check_ok": _check_status,
    "util.list.create": lambda frame, op, *capacity: [[]],
    "util.list.construct": lambda frame, op, *items: [list(items)],
    "util.list.size": lambda frame, op, items: len(items),
    "util.list.resize": _list_resize,
    "util.list.get": _list_get,
    "util.list.set": _list_set,
}
