"""`arith`, `math`, `affine` and `ub`, which work on each element alone."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from mlirfuzz.interpret.dialects import arith
from mlirfuzz.interpret.elementwise import compute_all
from mlirfuzz.interpret.ir import DYNAMIC, Op
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, passes_values_on
from mlirfuzz.interpret.kernel.values import (
    Diverged,
    broadcast,
    marked,
    mixed,
    shape_of,
    spread,
    stored_as,
    undefined,
    undefined_in,
)
from mlirfuzz.interpret.machine import Frame
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import Value, lift
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined, undefined_where, where
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.scalar import Scalar

# Most of the time goes to these, and working out the oracle's bounds would triple it.
_PLAIN = {
    f"arith.{stem}{kind}": function
    for stem, function in (("add", np.add), ("sub", np.subtract), ("mul", np.multiply))
    for kind in "if"
} | {"arith.andi": np.bitwise_and}


def _elementwise(lanes: Lanes, op: Op, *operands: Bounded) -> list[Bounded]:
    frame, unset = Frame(lanes.launch.machine), undefined_in(*operands)
    if unset is None and all(x.value.shape == (1,) and x.value.dtype == int for x in operands):
        found = arith.RULES[op.name](frame, op, *(int(x.value[0]) for x in operands))
        return [exactly(lift(result).value[None]) for result in found]
    if unset is not None and op.name in ("arith.muli", "arith.andi"):
        unset = unset & (operands[0].value != 0) & (operands[1].value != 0)
    if function := _PLAIN.get(op.name):
        return [marked(stored_as(function(*(x.value for x in operands)), op.type.dtype), unset)]
    return computed(lanes, arith.formulas_of(op), operands)


def computed(
    lanes: Lanes, formulas: tuple[Scalar, ...], operands: Sequence[Bounded]
) -> list[Bounded]:
    """The oracle's value of each formula, without its bounds: a device gives one answer."""
    frame, unset = Frame(lanes.launch.machine), undefined_in(*operands)
    found = compute_all(frame, formulas, [exactly(x.value) for x in operands])
    return [marked(lift(result).value, unset) for result in found]


def _constant(lanes: Lanes, op: Op) -> Bounded:
    value = lift(arith.constant_value(Frame(lanes.launch.machine), op))
    if op.type.scalable:
        return broadcast(exactly(value.value.ravel()[:1]), lanes.vector_shape(op.type))
    return exactly(value.value[None])


@passes_values_on
def _select(lanes: Lanes, op: Op, condition: Bounded, yes: Value, no: Value) -> Value:
    holds = condition.value != 0
    if op.type.kind not in (Kind.SCALAR, Kind.VECTOR) and not shape_of(condition):
        if holds.any() and not holds.all():
            raise Diverged(holds)
        return yes if holds[0] else no
    if not shape_of(condition):
        condition = broadcast(condition, (1,) * len(shape_of(yes)))
    chosen = where(condition.value != 0, yes, no)
    return chosen if condition.exact else undefined_where(is_undefined(condition), chosen)


def _poison(lanes: Lanes, op: Op) -> Bounded:
    return undefined(lanes.vector_shape(op.type), op.type.dtype)


def _index(array: Array | int, *operands: Bounded) -> Bounded:
    return marked(np.atleast_1d(array), undefined_in(*operands))


def _affine(function: np.ufunc, lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    return _index(reduce(function, op.attr("map")(*(x.value for x in operands))), *operands)


def _radixes(op: Op, dynamic: Sequence[Bounded], digits: int, rank: int) -> list[Array]:
    """The size of every digit but the first, which has no limit."""
    basis = mixed(op.attr("static_basis", [DYNAMIC] * len(dynamic)), dynamic)
    return [spread(size, rank) for size in basis[len(basis) - digits + 1 :]]


def _delinearize(lanes: Lanes, op: Op, linear: Bounded, *dynamic: Bounded) -> list[Bounded]:
    rest, digits = linear.value, []
    for size in reversed(_radixes(op, dynamic, len(op.results), len(shape_of(linear)))):
        rest, digit = np.divmod(rest, size)
        digits.append(digit)
    return [_index(digit, linear) for digit in (rest, *reversed(digits))]


def _linearize(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    digits, dynamic = op.segments(operands)
    linear = digits[0].value
    radixes = _radixes(op, dynamic, len(digits), linear.ndim - 1)
    for digit, size in zip(digits[1:], radixes, strict=True):
        linear = linear * size + digit.value
    return _index(linear, *digits)


RULES: dict[str, Rule] = {
    **dict.fromkeys(arith.RULES, _elementwise),
    **{name: _constant for name, rule in arith.RULES.items() if rule is arith.constant_value},
    "arith.select": _select,
    "ub.poison": _poison,
    "affine.apply": partial(_affine, np.add),
    "affine.min": partial(_affine, np.minimum),
    "affine.max": partial(_affine, np.maximum),
    "affine.delinearize_index": _delinearize,
    "affine.linearize_index": _linearize,
}
