"""Reading a block, op by op, and what each of its values turned out to be."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from iree.compiler import ir

from mlirfuzz.program.affine import Expr
from mlirfuzz.program.model import Shape, Type
from mlirfuzz.program.read.attributes import dims_of, dtype_of, integers, static
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.read.limits import MOST_NESTING
from mlirfuzz.program.read.module import CALLS, Symbols, has_body, symbol_name
from mlirfuzz.program.scalar import Gather, Scalar

Meaning: TypeAlias = int | Scalar | Unreadable
"""A tensor's node, a scalar, or why it is neither, which matters only if a result needs it."""

Rule: TypeAlias = Callable[["ReadFrame", ir.Operation], Meaning | list[Meaning]]
"""Reads one kind of op, giving the meaning of its results."""


# Reads a region. It yields a task for each function that it calls, and is sent that one's outcome.
_Outcome: TypeAlias = list[Meaning] | Unreadable
_Task: TypeAlias = Generator["_Task", _Outcome, _Outcome]


@dataclass
class Reading:
    """What all the frames of one reading share. `rules` go by an op's name, or else its dialect."""

    rules: Mapping[str, Rule]
    symbols: Symbols
    active_calls: set[str] = field(default_factory=set)
    nesting: int = 0


class ReadFrame:
    """One call of a function."""

    def __init__(self, graph: Graph, reading: Reading) -> None:
        self.graph = graph
        self.reading = reading
        self.meanings: dict[ir.Value, Meaning] = {}
        self.scalar_nodes: dict[ir.Value, int] = {}

    def run(self, region: ir.Region, arguments: Sequence[Meaning]) -> list[Meaning]:
        """Read a region, and return what it yields. Calls go on a stack of our own."""
        if self.reading.nesting >= MOST_NESTING:
            raise Unreadable(f"its regions are nested more than {MOST_NESTING} deep")
        self.reading.nesting += 1
        tasks = [self._task(region, arguments)]
        outcome: _Outcome | None = None
        while tasks:
            try:
                tasks.append(next(tasks[-1]) if outcome is None else tasks[-1].send(outcome))
                outcome = None
            except StopIteration as finished:
                tasks.pop()
                outcome = finished.value
        self.reading.nesting -= 1
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome or []

    def _task(self, region: ir.Region, arguments: Sequence[Meaning]) -> _Task:
        block = region.blocks[0]
        *ops, terminator = (op.operation for op in block)
        if len(region.blocks) > 1:
            return Unreadable(op=terminator.name)
        self.meanings.update(zip(block.arguments, arguments, strict=False))
        for op in ops:
            outcome = (yield from self._call(op)) if op.name in CALLS else self._read(op)
            if isinstance(outcome, Unreadable):
                if not len(op.results):  # It is there for an effect, which may be on anything.
                    return outcome.at(op.name)
                outcome = [outcome.at(op.name)] * len(op.results)
            self.meanings.update(zip(op.results, outcome, strict=True))
        return [self.meanings[value] for value in terminator.operands]

    def _call(self, op: ir.Operation) -> _Task:
        callee, active = self.reading.symbols.named_by(op, "callee"), self.reading.active_calls
        name = symbol_name(callee)
        if name in active or not has_body(callee):
            return Unreadable(
                f"@{name} is {'recursive' if name in active else 'defined elsewhere'}"
            )
        active.add(name)
        arguments = [self.meanings[value] for value in op.operands]
        outcome = yield ReadFrame(self.graph, self.reading)._task(callee.regions[0], arguments)
        active.remove(name)
        return outcome

    def _read(self, op: ir.Operation) -> _Outcome:
        rules = self.reading.rules
        if (rule := rules.get(op.name) or rules.get(op.name.partition(".")[0])) is None:
            return Unreadable()
        try:
            meaning = rule(self, op)
        except Unreadable as error:
            return error.with_traceback(None)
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

    def meaning(self, index: int) -> Meaning:
        type_ = self.graph.type(index)
        return Gather(index, (), type_.dtype) if type_.scalar else index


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
