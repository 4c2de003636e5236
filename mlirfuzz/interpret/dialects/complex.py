"""`complex`, as formulas over real and imaginary parts."""

from collections.abc import Callable
from typing import TypeAlias

from mlirfuzz.interpret.constants import reinterpret
from mlirfuzz.interpret.dialects.arith import constant_value
from mlirfuzz.interpret.elementwise import compute_all, parts, whole
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.machine import Frame, Rule, same_rule
from mlirfuzz.interpret.values import Value, lift, lower, reshape, shape_of
from mlirfuzz.program.formulas import call
from mlirfuzz.program.scalar import Element, Literal, Scalar, arith, compare, select

Pair: TypeAlias = tuple[Scalar, Scalar]


def _multiply(a: Scalar, b: Scalar, c: Scalar, d: Scalar) -> Pair:
    real = arith("sub", arith("mul", a, c), arith("mul", b, d))
    return real, arith("add", arith("mul", a, d), arith("mul", b, c))


def _norm(a: Scalar, b: Scalar) -> Scalar:
    return arith("add", arith("mul", a, a), arith("mul", b, b))


def _divide(a: Scalar, b: Scalar, c: Scalar, d: Scalar) -> Pair:
    real, imaginary = _multiply(a, b, c, call("arith.negf", d))
    return call("arith.divf", real, _norm(c, d)), call("arith.divf", imaginary, _norm(c, d))


def _abs(a: Scalar, b: Scalar) -> Scalar:
    return call("math.sqrt", _norm(a, b))


def _polar(radius: Scalar, angle: Scalar) -> Pair:
    return arith("mul", radius, call("math.cos", angle)), arith(
        "mul", radius, call("math.sin", angle)
    )


def _exp(a: Scalar, b: Scalar) -> Pair:
    return _polar(call("math.exp", a), b)


def _expm1(a: Scalar, b: Scalar) -> Pair:
    real, imaginary = _exp(a, b)
    return call("arith.subf", real, 1), imaginary


def _log(a: Scalar, b: Scalar) -> Pair:
    return call("math.log", _abs(a, b)), call("math.atan2", b, a)


def _root(op: str, power: float) -> Callable[[Scalar, Scalar], Pair]:
    return lambda a, b: _polar(
        call(op, _abs(a, b)), call("arith.mulf", call("math.atan2", b, a), power)
    )


def _sin(a: Scalar, b: Scalar) -> Pair:
    real = arith("mul", call("math.sin", a), call("math.cosh", b))
    return real, arith("mul", call("math.cos", a), call("math.sinh", b))


def _cos(a: Scalar, b: Scalar) -> Pair:
    real = arith("mul", call("math.cos", a), call("math.cosh", b))
    return real, call("arith.negf", arith("mul", call("math.sin", a), call("math.sinh", b)))


def _tan(a: Scalar, b: Scalar) -> Pair:
    return _divide(*_sin(a, b), *_cos(a, b))


def _sign(a: Scalar, b: Scalar) -> tuple[Scalar, ...]:
    zero = Literal(0, a.dtype)
    return tuple(
        select(_equal(a, b, zero, zero), x, call("arith.divf", x, _abs(a, b))) for x in (a, b)
    )


def _equal(a: Scalar, b: Scalar, c: Scalar, d: Scalar) -> Scalar:
    return call("arith.andi", compare("oeq", a, c), compare("oeq", b, d))


# Each takes the two parts of each complex operand, and gives the parts of the result.
_FORMULAS: dict[str, Callable[..., tuple[Scalar, ...]]] = {
    "create": lambda a, b: (a, b),
    "re": lambda a, b: (a,),
    "im": lambda a, b: (b,),
    "add": lambda a, b, c, d: (arith("add", a, c), arith("add", b, d)),
    "sub": lambda a, b, c, d: (arith("sub", a, c), arith("sub", b, d)),
    "mul": _multiply,
    "div": _divide,
    "neg": lambda a, b: (call("arith.negf", a), call("arith.negf", b)),
    "conj": lambda a, b: (a, call("arith.negf", b)),
    "abs": lambda a, b: (_abs(a, b),),
    "angle": lambda a, b: (call("math.atan2", b, a),),
    "sign": _sign,
    "eq": lambda *operands: (_equal(*operands),),
    "neq": lambda *operands: (call("arith.xori", _equal(*operands), 1),),
    "exp": _exp,
    "expm1": _expm1,
    "log": _log,
    "log1p": lambda a, b: _log(call("arith.addf", a, 1), b),
    "pow": lambda a, b, c, d: _exp(*_multiply(*_log(a, b), c, d)),
    "sqrt": _root("math.sqrt", 0.5),
    "rsqrt": _root("math.rsqrt", -0.5),
    "sin": _sin,
    "cos": _cos,
    "tan": _tan,
    "tanh": lambda a, b: _tan(b, a)[::-1],
}


@once_per_op
def _formulas_of(op: Op) -> tuple[Scalar, ...]:
    dtypes = [type_.dtype for type_ in op.operand_types for _ in range(1 + type_.is_complex)]
    elements = (Element(number, dtype) for number, dtype in enumerate(dtypes))
    return _FORMULAS[op.name.removeprefix("complex.")](*elements)


def _compute(frame: Frame, op: Op, *operands: Value) -> Value:
    pairs = zip(operands, op.operand_types, strict=True)
    return whole(compute_all(frame, _formulas_of(op), [x for pair in pairs for x in parts(*pair)]))


def _bitcast(frame: Frame, op: Op, source: Value) -> Value:
    bits = reinterpret(lift(source), op.operand_types[0], op.type)
    return lower(reshape(bits, shape_of(source)))


RULES: dict[str, Rule] = {
    **same_rule((f"complex.{name}" for name in _FORMULAS), _compute),
    "complex.bitcast": _bitcast,
    "complex.constant": constant_value,
}
