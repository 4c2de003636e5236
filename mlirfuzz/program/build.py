"""Putting a `Program` together, node by node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, loop
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap, Node, Program, Type
from mlirfuzz.program.named import NamedOp
from mlirfuzz.program.scalar import Element, Scalar

if TYPE_CHECKING:
    from mlirfuzz.program.composite import CompositeOp


def identity_map(rank: int) -> IndexingMap:
    return tuple(loop(number) for number in range(rank))


class Builder:
    """Each method adds a node and returns its index, by which later nodes name it."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def type(self, value: int) -> Type:
        return self.nodes[value].type

    def shape(self, value: int) -> model.Shape:
        return self.type(value).shape

    def dtype(self, value: int) -> DType:
        return self.type(value).dtype

    def input(self, shape: Sequence[Expr], dtype: DType) -> int:
        return self.add(model.Input(Type(tuple(shape), dtype), ()))

    def empty(self, shape: Sequence[Expr], dtype: DType) -> int:
        return self.add(model.Empty(Type(tuple(shape), dtype), ()))

    def constant(self, values: ArrayLike, dtype: DType) -> int:
        return self.add(constant(values, Type(np.shape(values), dtype)))

    def scalar(self, value: float, dtype: DType) -> int:
        return self.add(constant(value, Type((), dtype, scalar=True)))

    def size_value(self, size: Expr, dtype: DType = DType.INDEX) -> int:
        """A static or dynamic size, as an integer scalar."""
        if isinstance(size, int):
            return self.scalar(size, dtype)
        return self.add(model.Size(Type((), dtype, scalar=True), (), size))

    def scalar_input(self, dtype: DType) -> int:
        """A scalar passed at run time, in a tensor of rank 0 as frameworks pass one."""
        return self.add(model.Extract(Type((), dtype, scalar=True), (self.input((), dtype),), ()))

    def structured(
        self,
        name: str,
        operands: Sequence[int],
        maps: Sequence[IndexingMap],
        reductions: Sequence[bool],
        *yields: Scalar,
    ) -> int:
        type_ = self.type(operands[len(maps) - len(yields)])
        return self.add(
            model.Structured(type_, tuple(operands), name, tuple(maps), tuple(reductions), yields)
        )

    def named(
        self,
        op: NamedOp,
        operands: Sequence[int],
        maps: Sequence[IndexingMap],
        *,
        unsigned: bool = False,
    ) -> int:
        body = op.body([self.type(operand).dtype for operand in operands], unsigned=unsigned)
        return self.structured(op.name, operands, maps, op.reductions, body)

    def fill(self, shape: Sequence[Expr], value: float, dtype: DType) -> int:
        return self.splat(shape, self.scalar(value, dtype))

    def splat(self, shape: Sequence[Expr], value: int) -> int:
        """A `linalg.fill` with a scalar node."""
        dtype = self.type(value).dtype
        operands, maps = (value, self.empty(shape, dtype)), ((), identity_map(len(shape)))
        return self.structured("fill", operands, maps, [False] * len(shape), Element(0, dtype))

    def filled_with(self, value: int) -> float | None:
        """The number that every element of a splat constant or a `linalg.fill` holds."""
        node = self.nodes[value]
        if isinstance(node, model.Structured) and node.name == "fill":
            node = self.nodes[node.operands[0]]
        if isinstance(node, model.Constant) and len(node.data) == node.type.dtype.numpy.itemsize:
            number: float = np.frombuffer(node.data, node.type.dtype.numpy).item()
            return number
        return None

    def pad(self, source: int, low: Sequence[int], high: Sequence[int], value: int) -> int:
        type_ = self.type(source)
        shape = tuple(sum(parts) for parts in zip(low, type_.shape, high, strict=True))
        padded = Type(shape, type_.dtype)
        return self.add(model.Pad(padded, (source, value), tuple(low), tuple(high)))

    def split(self, source: int, axis: int, outer: Expr, inner: Expr) -> int:
        """Expand one axis into two."""
        shape = self.shape(source)
        return self.reshape(source, (*shape[:axis], outer, inner, *shape[axis + 1 :]), axis)

    def merge(self, source: int, axis: int) -> int:
        """Collapse an axis with the next."""
        shape = self.shape(source)
        merged = (*shape[:axis], shape[axis] * shape[axis + 1], *shape[axis + 2 :])
        return self.reshape(source, merged, axis)

    def reshape(self, source: int, shape: model.Shape, axis: int) -> int:
        """Split `axis` of the source in two, or merge it with the next, so as to give `shape`."""
        rank = min(len(shape), len(self.shape(source)))
        groups = [(x,) if x < axis else (x + 1,) if x > axis else (x, x + 1) for x in range(rank)]
        return self.add(model.Reshape(Type(shape, self.dtype(source)), (source,), tuple(groups)))

    def composite(self, op: CompositeOp, *operands: int) -> list[int]:
        """Add a composite node, and return each of its results."""
        first, *later = op.decomposition(tuple(map(self.type, operands))).result_types
        return self.results(self.add(model.Composite(first, operands, op)), later)

    def results(self, first: int, later: Sequence[Type]) -> list[int]:
        """All the results of the op at index `first`, given the types of the later results."""
        numbered = enumerate(later, 1)
        return [first, *(self.add(model.LaterResult(x, (first,), n)) for n, x in numbered)]

    def include(self, program: Program, arguments: Sequence[int]) -> list[int]:
        """Add a copy of a program's nodes that takes `arguments`, and return its results."""
        given, copies = iter(arguments), list[int]()
        for node in program.nodes:
            if isinstance(node, model.Input):
                copies.append(next(given))
            else:
                operands = tuple(copies[operand] for operand in node.operands)
                copies.append(self.add(replace(node, operands=operands)))
        return [copies[result] for result in program.results]

    def finish(self, *results: int) -> Program:
        return Program(tuple(self.nodes), results)


def constant(values: ArrayLike, type_: Type) -> model.Constant:
    """A constant of `type_`, held as a splat if its elements are all the same."""
    flat = np.asarray(values).astype(type_.dtype.numpy).ravel()
    data, first = flat.tobytes(), flat[:1].tobytes()
    return model.Constant(type_, (), first if data == first * flat.size else data)
