"""Reading a block, op by op, and what each of its values turned out to be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from iree.compiler import ir

from mlirfuzz.program.affine import Expr
from mlirfuzz.program.model import Shape, Type
from mlirfuzz.program.read.attributes import dims_of, dtype_of, integers, static
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.scalar import Gather, Scalar

Meaning: TypeAlias = int | Scalar | Unreadable
"""A tensor's node, a scalar, or why it is neither, which matters only if a result needs it."""

Rule: TypeAlias = Callable[["Frame", ir.Operation], Meaning | list[Meaning]]
"""Reads one kind of op, giving the meaning of its results."""


class Frame:
    """One call of a function. `rules` go by an op's name, or else by its dialect."""

    def __init__(self, graph: Graph, rules: Mapping[str, Rule], calls: Sequence[str]) -> None:
        self.graph = graph
        self.rules = rules
        self.calls = calls
        self.meanings: dict[ir.Value, Meaning] = {}
        self.scalar_nodes: dict[ir.Value, int] = {}

    def run(self, region: ir.Region, arguments: Sequence[Meaning]) -> list[Meaning]:
        """Read a region, and return what it yields."""
        block = region.blocks[0]
        *ops, terminator = (op.operation for op in block)
        if len(region.blocks) > 1:
            raise Unreadable(op=terminator.name)
        self.meanings.update(zip(block.arguments, arguments, strict=False))
        for op in ops:
            self.meanings.update(zip(op.results, self._read(op), strict=True))
        return [self.meanings[value] for value in terminator.operands]

    def _read(self, op: ir.Operation) -> list[Meaning]:
        rule = self.rules.get(op.name) or self.rules.get(op.name.partition(".")[0])
        try:
            if rule is None:
                raise Unreadable
            meaning = rule(self, op)
        except Unreadable as error:
            if not len(op.results):  # It is there for an effect, which may be on anything.
                raise error.at(op.name) from None
            return [error.at(op.name)] * len(op.results)
        return meaning if isinstance(meaning, list) else [meaning]

    def node(self, value: ir.Value) -> int:
        """The node of a tensor, or of a scalar that is an operand of a tensor op."""
        meaning = known(self.meanings[value])
        if isinstance(meaning, int):
            return meaning
        if value not in self.scalar_nodes:
            self.scalar_nodes[value] = self.graph.node(meaning)
        return self.scalar_nodes[value]

    def scalar(self, value: ir.Value) -> Scalar:
        return as_scalar(self.meanings[value])

    def size(self, value: ir.Value | Scalar) -> Expr:
        size = self.graph.size(self.scalar(value) if isinstance(value, ir.Value) else value)
        if size is None:
            raise Unreadable("a size that is no affine function of the arguments' dims")
        return size

    def shape(self, value: ir.Value) -> Shape:
        return self.graph.shape(self.node(value))

    def sizes(self, entries: Iterable[int | None], dynamic: Iterable[ir.Value]) -> Shape:
        """Static entries, with each gap filled by the next of the `dynamic` values."""
        values = iter(dynamic)
        return tuple(self.size(next(values)) if entry is None else entry for entry in entries)

    def mixed(self, op: ir.Operation, attribute: str, dynamic: Iterable[ir.Value]) -> Shape:
        return self.sizes(map(static, integers(op, attribute)), dynamic)

    def meaning(self, place: int) -> Meaning:
        type_ = self.graph.type(place)
        return Gather(place, (), type_.dtype) if type_.scalar else place


def known(meaning: Meaning) -> int | Scalar:
    if isinstance(meaning, Unreadable):
        raise meaning
    return meaning


def as_scalar(meaning: Meaning) -> Scalar:
    value = known(meaning)
    if isinstance(value, int):
        raise Unreadable("a tensor in place of a scalar")
    return value


def result_type(op: ir.Operation, inferred: Iterable[Expr]) -> Type:
    """The type of the op's result, with `inferred` sizes for the dims that it leaves dynamic."""
    type_ = op.results[0].type
    dims = zip(dims_of(type_), inferred, strict=True)
    return Type(tuple(size if dim is None else dim for dim, size in dims), dtype_of(type_))


def segments(op: ir.Operation) -> list[list[ir.Value]]:
    """The operands of an op that has several lists of them."""
    operands = iter(op.operands)
    return [[next(operands) for _ in range(n)] for n in integers(op, "operandSegmentSizes")]
