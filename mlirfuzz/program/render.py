"""From a `Program` to MLIR text. This module names the values; `templates/` spells the ops."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeAlias, assert_never

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr, loop_of, name_of, variable, variables
from mlirfuzz.program.composite import CompositeOp, SpelledOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Structured, Type
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.site import CompositeSite
from mlirfuzz.program.text import (
    Value,
    body_text,
    constant_text,
    each_result,
    region_text,
    template_macros,
)

# The nodes that are one op with one result, and a macro under their label.
_Simple: TypeAlias = model.Empty | model.Constant | model.Extract | model.Movement


def render(program: Program, lacking: Container[str] = (), function: str = "main") -> str:
    """One function, avoiding the spellings that the compiler is `lacking` where it can."""
    return _text(function, [FunctionWriter(program, lacking, function, "%")])


def render_together(
    programs: Sequence[Program], lacking: Container[str], function: str
) -> tuple[str, list[int | None]]:
    """One function that takes all the programs' inputs and returns all their results.

    Also returns, for each line, the number of the program that it belongs to.
    """
    parts = [
        FunctionWriter(program, lacking, function, f"%p{n}_") for n, program in enumerate(programs)
    ]
    owners = [n for n, part in enumerate(parts) for _ in part.body.splitlines()]
    before = [n for n, part in enumerate(parts) for x in part.declarations for _ in x.splitlines()]
    return _text(function, parts), [*before, None, *owners, None, None]


def _text(name: str, parts: list["FunctionWriter"]) -> str:
    arguments = [value for part in parts for value in part.arguments]
    results = [value for part in parts for value in part.results]
    body = "\n".join(part.body for part in parts if part.body)
    declarations = "".join(f"{text}\n" for part in parts for text in part.declarations)
    return f"{declarations}{template_macros().function(name, arguments, body, results)}\n"


def spelling(op: Structured) -> str:
    """The syntax that a structured op needs. Custom maps came later than the ops themselves."""
    row = NAMED_OPS.get(op.name)
    custom = row and row.free_maps and row.name != "contract" and op.maps != row.maps()
    return f"{op.name} indexing_maps" if custom else op.name


def syntax_of(op: CompositeOp, lacking: Container[str]) -> str | None:
    """The newest syntax of the op that the compiler has. Without any, it is decomposed."""
    syntaxes = op.syntaxes if isinstance(op, SpelledOp) else ()
    return next((x for x in syntaxes if f"{op.name} {x}" not in lacking), None)


class FunctionWriter:
    """The body of a function, in which every value's name starts with `prefix`.

    `declarations` are the globals and the private functions that it needs.
    """

    def __init__(self, program: Program, lacking: Container[str], name: str, prefix: str) -> None:
        self.name = name
        self.declarations: list[str] = []
        self.prefix = prefix
        self.lacking = lacking
        self.lines: list[str] = []
        self.indices: dict[Expr, str] = {}
        self.count = 0
        self.arguments = [
            Value(f"{prefix}arg{number}", type_) for number, type_ in enumerate(program.input_types)
        ]
        self.results = self.include(program, self.arguments)
        self.body = "\n".join(self.lines)

    def emit(self, macro: str, *args: Any, template: str = "ops", **named: Any) -> None:
        text = getattr(template_macros(template), macro)(*args, **named)
        self.lines.append(text)

    def fresh(self, type_: Type) -> Value:
        self.count += 1
        return Value(f"{self.prefix}{self.count - 1}", type_)

    @contextmanager
    def scope(self, indices: dict[Expr, str], arguments: list[Value]) -> Iterator[list[str]]:
        """Write into other lines, where these sizes are known and these tensors give extents."""
        outer = self.lines, self.indices, self.arguments
        self.lines, self.indices, self.arguments = [], indices, arguments
        yield self.lines
        self.lines, self.indices, self.arguments = outer

    def include(self, program: Program, arguments: Sequence[Value]) -> list[Value]:
        """Write a program's ops on these arguments, and return its results."""
        given = iter(arguments)
        results: list[list[Value]] = []
        for node in program.nodes:
            operands = [results[operand][0] for operand in node.operands]
            match node:
                case model.Input():
                    values = [next(given)]
                case model.LaterResult():
                    values = [results[node.operands[0]][node.number]]
                case model.Size():
                    values = [self.size(node)]
                case model.Structured():
                    values = self.structured(node, operands)
                case model.Sort() | model.TopK() | model.Scan() | model.Scatter():
                    values = self.ordering(node, operands)
                case model.Composite():
                    values = self.composite(node, program.decomposition(node), operands)
                case _:
                    values = [self.define(node, operands)]
            results.append(values)
        return [results[result][0] for result in program.results]

    def composite(
        self, node: model.Composite, decomposition: Program, operands: list[Value]
    ) -> list[Value]:
        if (syntax := syntax_of(node.op, self.lacking)) is None:
            return self.include(decomposition, operands)
        site = CompositeSite(self, node, operands, decomposition.result_types, syntax)
        self.emit(node.op.name, site, template="composites")
        return site.results

    def ordering(self, node: model.Ordering, operands: list[Value]) -> list[Value]:
        dtypes, inits = [operands[0].type.dtype] * 2, operands[1:]
        match node:
            case model.Sort():
                dtypes = [value.type.dtype for value in operands for _ in range(2)]
                types = [value.type for value in operands]
                # Up to IREE 3.13 a sort works in place, and is stable if ties count as in order.
                if "sort ins" in self.lacking:
                    operands, inits = [], operands
                    node = replace(node, region=_not_after(node.region)) if node.stable else node
                else:
                    inits = [self.define(model.Empty(type_, ())) for type_ in types]
            case model.TopK():
                operands = operands[:1]
                node = replace(node, first_wins=node.first_wins or "topk_v2" in self.lacking)
            case model.Scan():
                operands, inits = operands[:1], [self.define(model.Empty(node.type, ())), *inits]
            case model.Scatter():
                operands, inits = operands[:2], operands[2:]
            case _:
                assert_never(node)
        result = self.fresh(node.type)
        self.emit(node.label, result, node, operands, inits, region_text(node.region, dtypes))
        return each_result(result, [init.type for init in inits])

    def define(self, node: _Simple, operands: Sequence[Value] = ()) -> Value:
        details = self.details(node, operands)
        result = self.fresh(node.type)
        self.emit(node.label, result, *operands, **details)
        return result

    def details(self, node: _Simple, operands: Sequence[Value]) -> dict[str, Any]:
        """What a node's template needs beyond its result and operands."""
        shape = node.type.shape
        match node:
            case model.Empty():
                return {"sizes": [self.index(dim) for dim in shape if not isinstance(dim, int)]}
            case model.Constant():
                return {"value": constant_text(node)}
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

    def size(self, node: model.Size) -> Value:
        index = Value(self.index(node.size), Type((), DType.INDEX, scalar=True))
        if node.type == index.type:
            return index
        result = self.fresh(node.type)
        step = scalar.cast(scalar.Element(0, DType.INDEX), node.type.dtype)
        self.emit("scalar_op", result, step, [index])
        return result

    def mixed(self, exprs: Iterable[Expr]) -> list[str]:
        return [str(expr) if isinstance(expr, int) else self.index(expr) for expr in exprs]

    def index(self, expr: Expr) -> str:
        """An `index` value that holds `expr`, defined on first use."""
        if expr in self.indices:
            return self.indices[expr]
        if isinstance(expr, int):
            name = f"{self.prefix}c{expr}"
            self.emit("constant", Value(name, Type((), DType.INDEX, scalar=True)), expr)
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

    def structured(self, op: Structured, operands: list[Value]) -> list[Value]:
        result = self.fresh(op.type)
        ins, outs = operands[: op.input_count], operands[op.input_count : len(op.maps)]
        source = [loop_of(index) for index in op.maps[0]]
        row = NAMED_OPS.get(op.name)
        if op.name == "generic" or spelling(op) in self.lacking:
            elements = [
                Value(f"%x{number}", Type((), value.type.dtype, scalar=True))
                for number, value in enumerate(ins + outs)
            ]
            self.emit("generic", result, op, ins, outs, elements, *body_text(op.yields, operands))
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
        return each_result(result, [op.type, *(init.type for init in outs[1:])])


def _not_after(comparator: scalar.Scalar) -> scalar.Scalar:
    """From a comparator like <, the comparator like <=."""

    def swap(step: scalar.Scalar) -> scalar.Scalar:
        return replace(step, operand=step.operand ^ 1) if isinstance(step, scalar.Element) else step

    after = scalar.rewrite(comparator, swap)
    return scalar.function("arith.xori", after, scalar.Literal(1, DType.I1))
