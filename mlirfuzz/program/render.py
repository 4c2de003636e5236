"""From a `Program` to MLIR text. This module names the values; `templates/` spells the ops."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias, assert_never

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr, loop_of, name_of, variable, variables
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import CompositeOp, NativeOp
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Program, Structured, Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.templates import TEMPLATES

# Larger constants are written in hexadecimal, which MLIR parses far faster.
_READABLE_ELEMENTS = 256

# The nodes that are one op with one result, and a macro under their label.
_Simple: TypeAlias = model.Empty | model.Constant | model.Extract | model.Movement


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
    arguments = [value for part in parts for value in part.arguments]
    results = [value for part in parts for value in part.results]
    body = "\n".join(part.body for part in parts if part.body)
    return f"{_macros().function(name, arguments, body, results)}\n"


def spelling(op: Structured) -> str:
    """The syntax that a structured op needs. Custom maps came later than the ops themselves."""
    row = NAMED_OPS.get(op.name)
    custom = row and row.free_maps and row.name != "contract" and op.maps != row.maps()
    return f"{op.name} indexing_maps" if custom else op.name


def syntax_of(op: CompositeOp, lacking: Container[str]) -> str | None:
    """The newest syntax of the op that the compiler has. Without any, it is decomposed."""
    syntaxes = op.syntaxes if isinstance(op, NativeOp) else ()
    return next((x for x in syntaxes if f"{op.name} {x}" not in lacking), None)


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
def _macros(template: str = "ops") -> Any:
    return TEMPLATES.get_template(f"{template}.mlir.j2").module


class _Function:
    """The body of a function, in which every value's name starts with `prefix`."""

    def __init__(self, program: Program, lacking: Container[str], prefix: str) -> None:
        self.prefix = prefix
        self.lacking = lacking
        self.lines: list[str] = []
        self.indices: dict[Expr, str] = {}
        self.count = 0
        self.arguments = [
            _Value(f"{prefix}arg{number}", type_)
            for number, type_ in enumerate(program.input_types)
        ]
        self.results = self.include(program, self.arguments)
        self.body = "\n".join(self.lines)

    def emit(self, macro: str, *args: Any, **named: Any) -> None:
        self.lines.append(getattr(_macros(), macro)(*args, **named))

    def fresh(self, type_: Type) -> _Value:
        self.count += 1
        return _Value(f"{self.prefix}{self.count - 1}", type_)

    def include(self, program: Program, arguments: Sequence[_Value]) -> list[_Value]:
        """Write a program's ops on these arguments, and return its results."""
        given = iter(arguments)
        results: list[list[_Value]] = []
        for node in program.nodes:
            operands = [results[operand][0] for operand in node.operands]
            match node:
                case model.Input():
                    values = [next(given)]
                case model.LaterResult():
                    values = [results[node.operands[0]][node.number]]
                case model.Size():
                    values = [_Value(self.index(node.size), node.type)]
                case model.Structured():
                    values = self.structured(node, operands)
                case model.Composite():
                    values = self.composite(node, program.decomposition(node), operands)
                case _:
                    values = [self.define(node, operands)]
            results.append(values)
        return [results[result][0] for result in program.results]

    def composite(
        self, node: model.Composite, decomposition: Program, operands: list[_Value]
    ) -> list[_Value]:
        if (syntax := syntax_of(node.op, self.lacking)) is None:
            return self.include(decomposition, operands)
        site = CompositeSite(self, node, operands, decomposition.result_types, syntax)
        self.lines.append(getattr(_macros("composites"), node.op.name)(site))
        return _each_result(site.first, site.types)

    def define(self, node: _Simple, operands: Sequence[_Value] = ()) -> _Value:
        details = self.details(node, operands)
        result = self.fresh(node.type)
        self.emit(node.label, result, *operands, **details)
        return result

    def details(self, node: _Simple, operands: Sequence[_Value]) -> dict[str, Any]:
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
            case model.Slice() | model.Insert():
                part = shape if isinstance(node, model.Slice) else operands[0].type.shape
                sizes = self.mixed(node.sizes(part))
                return {"part": [self.mixed(node.offsets), sizes, node.strides]}
            case model.Concat():
                return {"axis": node.axis}
            case model.Reshape():
                sizes = self.mixed(shape) if len(shape) > len(operands[0].type.shape) else []
                return {"groups": [list(group) for group in node.groups], "sizes": sizes}
            case model.Pack() | model.Unpack():
                packed = shape if isinstance(node, model.Pack) else operands[0].type.shape
                return {
                    "op": node,
                    "dialect": "tensor" if "pack" in self.lacking else "linalg",
                    "init": self.define(model.Empty(node.type, ())),
                    "tiles": self.mixed(packed[len(node.outer_order) :]),
                }
            case model.Cast() | model.Barrier():
                return {}
        assert_never(node)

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
            source = next(x for x in self.arguments if expr in x.type.shape)
            self.emit("dim", name, source, self.index(source.type.shape.index(expr)))
        else:
            extents = sorted(variables(expr))
            arguments = [self.index(variable(extent)) for extent in extents]
            name = f"{self.prefix}size{len(self.indices)}"
            self.emit("affine_apply", name, extents, expr, arguments)
        self.indices[expr] = name
        return name

    def structured(self, op: Structured, operands: list[_Value]) -> list[_Value]:
        result = self.fresh(op.type)
        ins, outs = operands[: op.input_count], operands[op.input_count : len(op.maps)]
        source = [loop_of(index) for index in op.maps[0]]
        row = NAMED_OPS.get(op.name)
        if op.name == "generic" or spelling(op) in self.lacking:
            elements = [
                _Value(f"%x{number}", Type((), value.type.dtype, scalar=True))
                for number, value in enumerate(ins + outs)
            ]
            self.emit("generic", result, op, ins, outs, elements, *_body(op.yields, operands))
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
            self.emit("transpose", result, op, ins, outs, permutation)
        elif op.name == "broadcast":
            added = [number for number in range(len(op.reductions)) if number not in source]
            self.emit("broadcast", result, op, ins, outs, added)
        else:
            self.emit("named", result, op, ins, outs)
        return _each_result(result, [op.type, *(init.type for init in outs[1:])])


@dataclass
class CompositeSite:
    """What the macro of a composite op is given. `types` are those of the op's results."""

    function: _Function
    node: model.Composite
    operands: list[_Value]
    types: list[Type]
    syntax: str

    @property
    def op(self) -> CompositeOp:
        return self.node.op

    @cached_property
    def first(self) -> _Value:
        return self.function.fresh(self.types[0])

    @property
    def names(self) -> str:
        """What stands before the op's `=`."""
        return f"{self.first}:{len(self.types)}" if len(self.types) > 1 else str(self.first)

    def empty(self, result: int = 0) -> _Value:
        """A `tensor.empty` of the type of a result, written before the op."""
        return self.function.define(model.Empty(self.types[result], ()))

    def fill(self, result: int, value: float) -> _Value:
        """A tensor of the type of a result that is filled with `value`, written before the op."""
        build, type_ = Builder(), self.types[result]
        filled = build.finish(build.fill(type_.shape, value, type_.dtype))
        return self.function.include(filled, [])[0]

    def region(self, result: scalar.Scalar, *dtypes: DType) -> str:
        """The region of an `iree_linalg_ext` op, whose arguments have these types."""
        return _region(result, dtypes)


def _region(result: scalar.Scalar, dtypes: Sequence[DType]) -> str:
    arguments = [_Value(f"%x{n}", Type((), dtype, scalar=True)) for n, dtype in enumerate(dtypes)]
    return str(_macros().region(arguments, *_body([result], [], "iree_linalg_ext")))


def _each_result(first: _Value, types: Sequence[Type]) -> list[_Value]:
    if len(types) == 1:
        return [first]
    return [_Value(f"{first}#{number}", type_) for number, type_ in enumerate(types)]


def _body(
    yields: Sequence[scalar.Scalar], operands: Sequence[_Value], dialect: str = "linalg"
) -> tuple[str, list[_Value]]:
    """The lines of an op's region, whose arguments are `%x0` and so on, and what it yields."""
    macros = _macros()
    values: dict[scalar.Scalar, _Value] = {}
    lines: list[str] = []
    for step in scalar.walk(*yields):
        name = f"%x{step.operand}" if isinstance(step, scalar.Element) else f"%t{len(lines)}"
        result = values[step] = _Value(name, Type((), step.dtype, scalar=True))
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


def _constant_text(node: model.Constant) -> str:
    values = np.frombuffer(node.data, node.type.dtype.numpy)
    if values.size == 1:
        return literal(values.reshape(()))
    if values.size <= _READABLE_ELEMENTS or node.type.dtype.bits < 8:
        return literal(node.array)
    return f'"0x{node.data.hex().upper()}"'
