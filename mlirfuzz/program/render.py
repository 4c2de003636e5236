"""From a `Program` to MLIR text. This module names the values; `templates/` spells the ops."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr, loop_of, name_of, variable, variables
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Node, Program, Structured, Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.templates import TEMPLATES

# Larger constants are written in hexadecimal, which MLIR parses far faster.
_READABLE_ELEMENTS = 256


@dataclass(frozen=True)
class _Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


def render(program: Program, lacking: Container[str] = (), function: str = "main") -> str:
    """One function, avoiding the spellings that the compiler is `lacking` where it can."""
    return _text(function, [_Function(program, lacking, "%")])


def render_together(
    programs: Sequence[Program], lacking: Container[str], function: str
) -> tuple[str, list[int | None]]:
    """One function that takes all the programs' inputs and returns all their results.

    Also returns, for each line, the number of the program that it belongs to.
    """
    parts = [_Function(program, lacking, f"%p{n}_") for n, program in enumerate(programs)]
    owners = [n for n, part in enumerate(parts) for _ in part.body.splitlines()]
    return _text(function, parts), [None, *owners, None, None]


def _text(name: str, parts: list["_Function"]) -> str:
    arguments = [value for part in parts for value in part.arguments.values()]
    results = [part.values[place] for part in parts for place in part.program.results]
    body = "\n".join(part.body for part in parts if part.body)
    return f"{_macros().function(name, arguments, body, results)}\n"


def spelling(op: Structured) -> str:
    """The syntax that a structured op needs. Custom maps came later than the ops themselves."""
    row = NAMED_OPS.get(op.name)
    custom = row and row.free_maps and row.name != "contract" and op.maps != row.maps()
    return f"{op.name} indexing_maps" if custom else op.name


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
def _macros() -> Any:
    return TEMPLATES.get_template("ops.mlir.j2").module


class _Function:
    """The body of a function, in which every value's name starts with `prefix`."""

    def __init__(self, program: Program, lacking: Container[str], prefix: str) -> None:
        self.prefix = prefix
        self.program = program
        self.lacking = lacking
        self.lines: list[str] = []
        self.values: list[_Value] = []
        self.indices: dict[Expr, str] = {}
        self.arguments = {
            place: _Value(f"{prefix}arg{number}", program.nodes[place].type)
            for number, place in enumerate(program.inputs)
        }
        self.count = 0
        for place, node in enumerate(program.nodes):
            self.values.append(self.arguments.get(place) or self.define(node))
        self.body = "\n".join(self.lines)

    def emit(self, macro: str, *args: Any, **named: Any) -> None:
        self.lines.append(getattr(_macros(), macro)(*args, **named))

    def fresh(self, type_: Type) -> _Value:
        self.count += 1
        return _Value(f"{self.prefix}{self.count - 1}", type_)

    def define(self, node: Node) -> _Value:
        operands = [self.values[operand] for operand in node.operands]
        if isinstance(node, model.LaterResult):
            return _Value(f"{operands[0].name.removesuffix('#0')}#{node.index}", node.type)
        if isinstance(node, Structured):
            return self.structured(node, operands)
        details = self.details(node, operands)
        result = self.fresh(node.type)
        self.emit(type(node).__name__.lower(), result, *operands, **details)
        return result

    def details(self, node: Node, operands: list[_Value]) -> dict[str, Any]:
        """What a node's template needs beyond its result and operands."""
        shape = node.type.shape
        match node:
            case model.Empty():
                return {"sizes": [self.index(dim) for dim in shape if not isinstance(dim, int)]}
            case model.Constant():
                return {"value": _constant_text(node)}
            case model.Extract():
                return {"indices": [self.index(index) for index in node.indices]}
            case model.Pad():
                return {"low": self.mixed(node.low), "high": self.mixed(node.high)}
            case model.Strided():
                part = shape if isinstance(node, model.Slice) else operands[0].type.shape
                sizes = self.mixed(node.sizes(part))
                return {"part": [self.mixed(node.offsets), sizes, node.strides]}
            case model.Concat():
                return {"axis": node.axis}
            case model.Reshape():
                sizes = self.mixed(shape) if len(shape) > len(operands[0].type.shape) else []
                return {"groups": [list(group) for group in node.groups], "sizes": sizes}
            case model.Tiled():
                packed = shape if isinstance(node, model.Pack) else operands[0].type.shape
                return {
                    "op": node,
                    "dialect": "tensor" if "pack" in self.lacking else "linalg",
                    "init": self.define(model.Empty(node.type, ())),
                    "tiles": self.mixed(packed[len(node.outer_order) :]),
                }
        return {}

    def mixed(self, exprs: Iterable[Expr]) -> list[str]:
        return [str(expr) if isinstance(expr, int) else self.index(expr) for expr in exprs]

    def index(self, expr: Expr) -> str:
        """An `index` value that holds `expr`, defined on first use."""
        if expr in self.indices:
            return self.indices[expr]
        if isinstance(expr, int):
            name = f"{self.prefix}c{expr}"
            self.emit("constant", _Value(name, Type((), DType.INDEX, scalar=True)), expr)
        elif name_of(expr):
            name = f"{self.prefix}{expr}"
            source = next(x for x in self.arguments.values() if expr in x.type.shape)
            self.emit("dim", name, source, self.index(source.type.shape.index(expr)))
        else:
            extents = sorted(variables(expr))
            arguments = [self.index(variable(extent)) for extent in extents]
            name = f"{self.prefix}size{len(self.indices)}"
            self.emit("affine_apply", name, extents, expr, arguments)
        self.indices[expr] = name
        return name

    def structured(self, op: Structured, operands: list[_Value]) -> _Value:
        result = self.fresh(op.type)
        ins, outs = operands[: op.input_count], operands[op.input_count : len(op.maps)]
        source = [loop_of(index) for index in op.maps[0]]
        row = NAMED_OPS.get(op.name)
        if op.name == "generic" or spelling(op) in self.lacking:
            elements = [
                _Value(f"%x{place}", Type((), value.type.dtype, scalar=True))
                for place, value in enumerate(ins + outs)
            ]
            self.emit("generic", result, op, ins, outs, elements, *_body(op, operands))
        elif row:
            self.emit(
                "named",
                result,
                op,
                ins,
                outs,
                steps=row.steps(op.maps) if row.strided else None,
                custom_maps=spelling(op) != op.name or op.name == "contract",
                unsigned=row.free_maps
                and op.yields[0] != row.body([x.type.dtype for x in operands]),
            )
        elif op.name == "transpose":
            permutation = [source.index(number) for number in range(len(source))]
            self.emit("transpose", result, ins, outs, permutation)
        elif op.name == "broadcast":
            added = [number for number in range(len(op.reductions)) if number not in source]
            self.emit("broadcast", result, ins, outs, added)
        else:
            self.emit("named", result, op, ins, outs)
        return _Value(f"{result}#0", op.type) if len(op.yields) > 1 else result


def _body(op: Structured, operands: list[_Value]) -> tuple[str, list[_Value]]:
    """The lines of a generic op's body, and the values that it yields."""
    macros = _macros()
    values: dict[scalar.Scalar, _Value] = {}
    lines: list[str] = []
    for step in scalar.walk(*op.yields):
        name = f"%x{step.operand}" if isinstance(step, scalar.Element) else f"%t{len(lines)}"
        result = values[step] = _Value(name, Type((), step.dtype, scalar=True))
        match step:
            case scalar.Literal(value, dtype):
                lines.append(macros.constant(result, literal(np.array(value, dtype.numpy))))
            case scalar.LoopIndex(number):
                lines.append(macros.loop_index(result, number))
            case scalar.Gather(operand, args):
                lines.append(macros.extract(result, operands[operand], [values[x] for x in args]))
            case scalar.Apply():
                lines.append(macros.scalar_op(result, step, [values[x] for x in step.args]))
    return "\n".join(lines), [values[step] for step in op.yields]


def _constant_text(node: model.Constant) -> str:
    values = np.frombuffer(node.data, node.type.dtype.numpy)
    if values.size == 1:
        return literal(values.reshape(()))
    if values.size <= _READABLE_ELEMENTS or node.type.dtype.bits < 8:
        return literal(node.array)
    return f'"0x{node.data.hex().upper()}"'
