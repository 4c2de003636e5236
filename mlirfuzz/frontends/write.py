"""From a program of framework ops to MLIR text, by the macros of the dialect's template.

A node is written by the macro that has its label, which is called as `macro(op, result, *operands)`
and gives the value of the result, or a list of them. `result` is the type of the first result.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jinja2.nativetypes import NativeEnvironment
from numpy.typing import ArrayLike

from mlirfuzz.frontends.dialects import Dialect, Unspellable
from mlirfuzz.program import build, model, render
from mlirfuzz.program.affine import Expr, loop_of
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Node, Program, Type
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.program.terms import accumulator_of, neutral
from mlirfuzz.program.text import constant_text, literal


@dataclass(frozen=True)
class DialectValue:
    """An SSA value, which prints as its name. `written_type` is its type in the dialect's syntax.

    Values that are not tensors, such as torch's lists, have only a written type.
    """

    name: str
    written_type: str
    type: Type | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def shape(self) -> list[Expr]:
        assert self.type
        return list(self.type.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> DType:
        assert self.type
        return self.type.dtype


def write(
    program: Program, dialect: Dialect, lacking: Container[str] = (), function: str = "main"
) -> str:
    """One function. In a front end this raises `Unspellable` unless the program is restated."""
    if dialect is Dialect.LINALG:
        return render.render(program, lacking, function)
    return _function(function, [_Body(program, dialect, "%")])


def write_together(
    programs: Sequence[Program], dialect: Dialect, lacking: Container[str], function: str
) -> tuple[str, list[int | None]]:
    """As `render_together`, in any dialect."""
    if dialect is Dialect.LINALG:
        return render.render_together(programs, lacking, function)
    bodies = [_Body(program, dialect, f"%p{n}_") for n, program in enumerate(programs)]
    owners = [n for n, body in enumerate(bodies) for _ in body.lines]
    return _function(function, bodies), [None, *owners, None, None]


def can_write(program: Program, dialect: Dialect, lacking: Container[str] = ()) -> bool:
    """Whether the dialect has every op of the program, in spellings that the compiler knows."""
    if dialect is Dialect.LINALG:
        return True
    if any(spelling(node, dialect) in lacking for node in program.nodes):
        return False
    try:
        _Body(program, dialect, "%")
    except Unspellable:
        return False
    return True


def spelling(node: Node, dialect: Dialect) -> str:
    """The name by which a compiler is said to lack a node's op, such as `onnx unary gelu`."""
    kind = getattr(node.op, "kind", "") if isinstance(node, model.Composite) else ""
    return f"{dialect} {node.label} {kind}".strip()


def _function(name: str, bodies: Sequence["_Body"]) -> str:
    text = TEMPLATES.get_template("front-end-function.mlir.j2").render(
        name=name,
        attributes=getattr(bodies[0].macros, "function_attributes", ""),
        arguments=[value for body in bodies for value in body.arguments],
        lines=[line for body in bodies for line in body.lines],
        results=[value for body in bodies for value in body.results],
    )
    return text


class _Body:
    """A program's ops, in which every value's name starts with `prefix`."""

    def __init__(self, program: Program, dialect: Dialect, prefix: str) -> None:
        self.prefix = prefix
        self.lines: list[str] = []
        self.defined: dict[str, list[DialectValue]] = {}
        template = _MACROS.get_template(f"{dialect}.mlir.j2")
        self.macros: Any = template.make_module({"define": self.define, "holder": self.holder})
        self.arguments = [
            self.value(f"{prefix}arg{number}", type_)
            for number, type_ in enumerate(program.input_types)
        ]
        given = iter(self.arguments)
        results: list[list[Any]] = []
        for node in program.nodes:
            operands = [results[operand][0] for operand in node.operands]
            if isinstance(node, model.Input):
                results.append([next(given)])
            elif isinstance(node, model.LaterResult):
                results.append([results[node.operands[0]][node.number]])
            else:
                written = self.write(node, operands)
                results.append(written if isinstance(written, list) else [written])
        self.results = [results[result][0] for result in program.results]
        _need(all(isinstance(result, DialectValue) for result in self.results))

    def write(self, node: Node, operands: list[Any]) -> Any:
        op: object = node.op if isinstance(node, model.Composite) else node
        match node:
            case model.Empty():
                return None
            case model.Constant() if node.type.scalar:  # The value of a pad.
                return node.array.item()
            case model.Structured(name="transpose" | "broadcast"):
                # For each axis of the source, the axis of the result that it becomes.
                op, operands = [loop_of(index) for index in node.maps[0]], operands[:1]
        macro = getattr(self.macros, node.label, None)
        if macro is None or node.attributes or None in operands:
            raise Unspellable(node.label)
        return macro(op, node.type, *operands)

    def value(self, name: str, type_: Type | str) -> DialectValue:
        if isinstance(type_, str):
            return DialectValue(name, type_)
        _need(not type_.scalar)
        return DialectValue(name, self.macros.written_type(type_), type_)

    def define(
        self, types: Type | str | list[Type], caller: Any
    ) -> DialectValue | list[DialectValue]:
        """`{% call define(type) %}` writes its text as an op, once, and gives the op's value.

        A list of types gives a list of values.
        """
        text, each = " ".join(str(caller()).split()), types if isinstance(types, list) else [types]
        if text not in self.defined:
            name = f"{self.prefix}{len(self.lines)}"
            names = [f"{name}#{n}" for n in range(len(each))] if len(each) > 1 else [name]
            self.lines.append(f"{name}:{len(each)} = {text}" if names[1:] else f"{name} = {text}")
            self.defined[text] = list(map(self.value, names, each))
        return self.defined[text] if isinstance(types, list) else self.defined[text][0]

    def holder(self, dim: Expr) -> tuple[DialectValue, int]:
        """A tensor that has this dynamic dim, and the axis."""
        for value in [*self.arguments, *(x for values in self.defined.values() for x in values)]:
            if value.type and dim in value.shape:
                return value, value.shape.index(dim)
        raise Unspellable("a size that no tensor has")


def _need(condition: object) -> str:
    if not condition:
        raise Unspellable("a form of an op")
    return ""


def _tensor(shape: Iterable[Expr], dtype: str) -> Type:
    return Type(tuple(shape), DType(dtype))


def _constant(values: ArrayLike, dtype: str) -> model.Constant:
    return build.constant(values, _tensor(np.shape(values), dtype))


def _spread(shape: Sequence[Expr], along: Sequence[int], rank: int) -> list[Expr]:
    """The shape with its dims at the axes `along`, and 1 at the others."""
    return [shape[along.index(axis)] if axis in along else 1 for axis in range(rank)]


class _Macros(NativeEnvironment):
    """A macro that prints a single object gives that object, so that macros can pass on values."""

    @staticmethod
    def concat(output: Iterable[object]) -> object:  # type: ignore[override]
        parts = list(output)
        visible = [part for part in parts if not isinstance(part, str) or part.strip()]
        if len(visible) == 1 and not isinstance(visible[0], str):
            return visible[0]
        return "".join(map(str, parts)).strip()


_MACROS = _Macros(
    loader=TEMPLATES.loader,
    undefined=TEMPLATES.undefined,
    extensions=["jinja2.ext.do"],
    auto_reload=False,
)
_MACROS.filters |= {
    "commas": TEMPLATES.filters["commas"],
    "types": lambda values: ", ".join(value.written_type for value in values),
    "elements": constant_text,
    "literal": lambda number, dtype: literal(np.array(number, DType(dtype).numpy)),
}
_MACROS.tests |= {
    "value": lambda x: isinstance(x, DialectValue),
    "static": lambda shape: all(isinstance(dim, int) for dim in shape),
}
_MACROS.globals |= {
    "need": _need,
    "tensor": _tensor,
    "array": _constant,
    "spread": _spread,
    "accumulator_of": accumulator_of,
    "neutral": neutral,
    "zip": zip,
}
