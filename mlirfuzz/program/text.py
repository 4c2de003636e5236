"""The pieces of MLIR text that need no function around them: values, literals and scalar bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Type
from mlirfuzz.program.templates import TEMPLATES

# Larger constants are written in hexadecimal, which MLIR parses far faster.
_READABLE_ELEMENTS = 256


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


def literal(values: Array) -> str:
    """A number or nested list as MLIR writes it, which reads back to the same bits."""
    if values.ndim:
        return f"[{', '.join(literal(np.asarray(row)) for row in values)}]"
    dtype = DType.of(values)
    if not dtype.is_float:
        return str(values.item()).lower()
    if not np.isfinite(value := float(values)):
        return "0x" + values.tobytes()[::-1].hex().upper()
    return repr(value) if "e" not in repr(value) else np.format_float_scientific(value, trim="0")


@cache
def template_macros(template: str = "ops") -> Any:
    return TEMPLATES.get_template(f"{template}.mlir.j2").module


def region_text(result: scalar.Scalar, dtypes: Sequence[DType]) -> str:
    arguments = [Value(f"%x{n}", Type((), dtype, scalar=True)) for n, dtype in enumerate(dtypes)]
    return str(template_macros().region(arguments, *body_text([result], [], "iree_linalg_ext")))


def each_result(first: Value, types: Sequence[Type]) -> list[Value]:
    if len(types) == 1:
        return [first]
    return [Value(f"{first}#{number}", type_) for number, type_ in enumerate(types)]


def body_text(
    yields: Sequence[scalar.Scalar], operands: Sequence[Value], dialect: str = "linalg"
) -> tuple[str, list[Value]]:
    """The lines of an op's region, whose arguments are `%x0` and so on, and what it yields."""
    macros = template_macros()
    values: dict[scalar.Scalar, Value] = {}
    lines: list[str] = []
    for step in scalar.walk(*yields):
        name = f"%x{step.operand}" if isinstance(step, scalar.Element) else f"%t{len(lines)}"
        result = values[step] = Value(name, Type((), step.dtype, scalar=True))
        match step:
            case scalar.Literal(value, dtype):
                lines.append(macros.constant(result, literal(np.array(value, dtype.numpy))))
            case scalar.LoopIndex(number):
                lines.append(macros.loop_index(result, dialect, number))
            case scalar.Gather(operand, args):
                lines.append(macros.extract(result, operands[operand], [values[x] for x in args]))
            case scalar.Apply():
                lines.append(macros.scalar_op(result, step, [values[x] for x in step.args]))
    return "\n".join(lines), [values[step] for step in yields]


def constant_text(node: model.Constant) -> str:
    values = np.frombuffer(node.data, node.type.dtype.numpy)
    if values.size == 1:
        return literal(values.reshape(()))
    if values.size <= _READABLE_ELEMENTS or node.type.dtype.bits < 8:
        return literal(node.array)
    return f'"0x{node.data.hex().upper()}"'
