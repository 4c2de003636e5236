"""What the macro of a composite op may ask of the function that it is written in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr, name_of, variable
from mlirfuzz.program.build import Builder, constant
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import extents_in, fitted
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.text import Value, constant_text, region_text

if TYPE_CHECKING:
    from mlirfuzz.program.render import FunctionWriter


@dataclass(frozen=True)
class BodyText:
    """The text of a nested program, and its results."""

    text: str
    results: list[Value]


@dataclass(frozen=True)
class Callee:
    """The parameters and the body of a function, and the arguments to call it with."""

    parameters: list[Value]
    block: BodyText
    arguments: list[Value]


@dataclass
class CompositeSite:
    """`types` are those of the op's results. Methods that write ops write them before the op."""

    function: FunctionWriter
    node: model.Composite
    operands: list[Value]
    types: list[Type]
    syntax: str
    results: list[Value] = field(default_factory=list)

    @property
    def op(self) -> CompositeOp:
        return self.node.op

    def define(self, extra: int = 0) -> str:
        """Name the op's results, and return what stands before its `=`. `extra` go unused."""
        first, count = self.function.fresh(self.types[0]), len(self.types) + extra
        numbered = [Value(f"{first}#{number}", type_) for number, type_ in enumerate(self.types)]
        self.results = numbered if count > 1 else [first]
        return f"{first}:{count}" if count > 1 else str(first)

    def define_each(self) -> list[Value]:
        """Name the op's results, for a macro that gives each by an op of its own."""
        self.results = self.fresh(self.types)
        return self.results

    def fresh(self, types: Sequence[Type]) -> list[Value]:
        return [self.function.fresh(type_) for type_ in types]

    def fresh_scalar(self, dtype: str) -> Value:
        return self.function.fresh(Type((), DType(dtype), scalar=True))

    def reinterpreted(self, values: Sequence[Value], dtype: str) -> list[Value]:
        """Names for the bits of these tensors as another element type, along their last axis."""
        types = []
        for type_ in (value.type for value in values):
            last = type_.shape[-1] * type_.dtype.bits // DType(dtype).bits
            types.append(Type((*type_.shape[:-1], last), DType(dtype)))
        return self.fresh(types)

    def index(self, size: Expr) -> Value:
        return Value(self.function.index(size), Type((), DType.INDEX, scalar=True))

    def empty(self, result: int = 0) -> Value:
        """A `tensor.empty` of the type of a result."""
        return self.function.define(model.Empty(self.types[result], ()))

    def fill(self, result: int, value: float) -> Value:
        """A tensor of the type of a result that is filled with `value`."""
        build, type_ = Builder(), self.types[result]
        filled = build.finish(build.fill(type_.shape, value, type_.dtype))
        return self.function.include(filled, [])[0]

    def literal(self, value: float) -> str:
        """A number of the element type of the first result."""
        return constant_text(constant(value, Type((), self.types[0].dtype)))

    def as_results(self, values: Sequence[Value]) -> list[Value]:
        """The first values in the types of the results, cast where only one type is dynamic."""
        return [
            value
            if str(value.type) == str(type_)
            else self.function.define(model.Cast(type_, ()), [value])
            for value, type_ in zip(values, self.types, strict=False)
        ]

    def region(self, result: scalar.Scalar, *dtypes: DType) -> str:
        """The region of an `iree_linalg_ext` op, whose arguments have these types."""
        return region_text(result, dtypes)

    def block(
        self, body: Program, arguments: Sequence[Value], counters: Mapping[str, Value] = {}
    ) -> BodyText:
        """A nested program in a region, which sees the values outside. `counters` are extents."""
        known = self.function.indices | {variable(name): x.name for name, x in counters.items()}
        return self._nested(body, arguments, known, self.function.arguments)

    def callee(self, body: Program) -> Callee:
        """A nested program as a function. Sizes that its operands do not give are passed too."""
        types = [value.type for value in self.operands]
        given = {name_of(dim) for type_ in types for dim in type_.shape}
        extents = [variable(name) for name in sorted(extents_in(fitted(body, types)) - given)]
        sizes = [self.index(extent) for extent in extents]
        tensors, passed = self.fresh(types), self.fresh([size.type for size in sizes])
        known: dict[Expr, str] = dict(zip(extents, map(str, passed), strict=True))
        block = self._nested(body, tensors, known, tensors)
        return Callee([*tensors, *passed], block, [*self.operands, *sizes])

    def symbol(self, stem: str) -> str:
        """A name for a function or a global, which no other in the module has."""
        return f"@{self.function.name}_{stem}_{self.fresh_scalar('index').name[1:]}"

    def declare(self, text: str) -> str:
        """Put a function or a global before the function that is being written."""
        self.function.declarations.append(text.strip())
        return ""

    def _nested(
        self,
        body: Program,
        arguments: Sequence[Value],
        known: dict[Expr, str],
        sources: list[Value],
    ) -> BodyText:
        with self.function.scope(known, sources) as lines:
            program = fitted(body, [value.type for value in arguments])
            results = self.as_results(self.function.include(program, arguments))
        return BodyText("\n".join(lines), results)
