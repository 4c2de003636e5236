"""What the shrinker works on, and the one order in which it counts smaller."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from functools import cached_property
from itertools import chain, combinations
from math import prod
from typing import TypeAlias

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Affine, first_loop, substitute
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.dtypes import PLAIN_DTYPES, Array
from mlirfuzz.program.edit import inline, normalize
from mlirfuzz.program.model import Node, Program, Shape
from mlirfuzz.program.shapes import extents_of


@dataclass(frozen=True, eq=False)
class Subject:
    """A program, with an array for each `Input` node by its index."""

    program: Program
    values: Mapping[int, Array]

    @classmethod
    def of(cls, program: Program, inputs: Sequence[Array]) -> "Subject":
        return cls(program, dict(zip(program.inputs, inputs, strict=True)))

    @property
    def inputs(self) -> list[Array]:
        return [self.values[index] for index in self.program.inputs]

    @cached_property
    def extents(self) -> dict[str, int]:
        return extents_of(self.program, [x.shape for x in self.inputs])

    def with_node(self, index: int, node: Node) -> "Subject":
        nodes = self.program.nodes
        program = replace(self.program, nodes=(*nodes[:index], node, *nodes[index + 1 :]))
        return Subject(program, self.values)

    def with_value(self, index: int, array: Array) -> "Subject":
        return Subject(self.program, {**self.values, index: array})

    def normalized(self) -> "Subject":
        program, kept = normalize(self.program)
        inputs = self.inputs
        return Subject.of(program, [inputs[number] for number in kept])

    @cached_property
    def size(self) -> tuple[float, ...]:
        """Ops count for most, then dynamic extents, elements, and the details of each op.

        Of two programs that are otherwise equal, the one that looks more natural is smaller.

        Core ops are counted first, and then ops as they are written. So a composite gives way to
        its decomposition only if some of that can go.
        """
        program = inline(self.program)
        ops = len(program.op_names), _written_ops(self.program)
        elements = sum(prod(node.type.sized(self.extents)) for node in program.nodes)
        details = sum(map(_details, self.program.all_nodes()))
        return (
            *ops,
            len(program.results),
            len(self.extents),
            elements,
            details,
            *_oddness(self.program),
        )

    @cached_property
    def odd_windows(self) -> int:
        """The windows that leave a whole step of their input unused, as no real conv does."""
        count = 0
        for op in (node for node in self.program.nodes if isinstance(node, model.Structured)):
            shapes: list[Shape] = [
                self.program.nodes[x].type.sized(self.extents) for x in op.operands
            ]
            last = {f"d{number}": size - 1 for number, size in enumerate(op.loop_sizes(shapes))}
            for expr, dim in zip(chain(*op.maps), chain(*shapes), strict=False):
                if isinstance(expr, Affine) and len(expr.terms) > 1:
                    step = max(factor for _, factor in expr.terms)
                    count += substitute(dim - 1 - expr, last) >= step
        return count

    @cached_property
    def sort_key(self) -> tuple[float, ...]:
        """Its size, and then how plain its values are: zeros, then small whole numbers."""
        return *self.size, sum(_intricacy(array) for array in self.inputs)


Edit: TypeAlias = Callable[[Subject], Subject | None]
"""Tries one change. It leaves every node at its index, so that edits can follow one another."""


def _details(node: Node) -> float:
    total: float = 1 + len(node.operands) + (node.type.dtype not in PLAIN_DTYPES)
    total += len(node.attributes) + _amounts(node)
    match node:
        case model.Structured():
            indices = (x for indexing in node.maps for x in indexing if not isinstance(x, int))
            total += sum(abs(factor) for index in indices for _, factor in index.terms)
            total += len(list(scalar.walk(*node.yields)))
        case model.Composite():
            total += _amounts(node.op) + _unusual_attributes(node.op)
        case model.Constant():
            total += 1 - 1 / (1 + _intricacy(np.frombuffer(node.data, node.type.dtype.numpy)))
        case model.Input() | model.Extract() | model.Size():
            total += 1
    return total


def _oddness(program: Program) -> tuple[int, int]:
    """The generic ops, and the pairs of their loops and axes that are out of order."""
    generics = [x for x in program.nodes if isinstance(x, model.Structured) and x.name == "generic"]
    orders = [[*map(first_loop, indexing)] for op in generics for indexing in op.maps]
    orders += [[*map(int, op.reductions)] for op in generics]
    return len(generics), sum(a > b for order in orders for a, b in combinations(order, 2))


def _written_ops(program: Program) -> int:
    composites = (node for node in program.nodes if isinstance(node, model.Composite))
    bodies = (body for node in composites for body in node.op.bodies().values())
    return len(program.op_names) + sum(map(_written_ops, bodies))


def _unusual_attributes(op: CompositeOp) -> int:
    """Its attributes that are switched on, or that differ from their default."""
    pairs = ((getattr(op, field.name), field.default) for field in fields(op))
    return sum(value is True if usual is MISSING else value != usual for value, usual in pairs)


def _amounts(holder: model.Adjustable) -> int:
    return sum(amount if isinstance(amount, int) else 1 for _, _, amount in holder.amounts())


def _intricacy(array: Array) -> float:
    values = np.nan_to_num(array.astype(np.float64), nan=1e30, posinf=1e30, neginf=-1e30)
    costs = np.log2(1 + abs(values)) + (values != 0) + (values < 0) / 2 + 30 * (values % 1 != 0)
    return float(costs.sum())
