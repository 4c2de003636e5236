"""A `Program`: an immutable, hashable graph of tensor ops.

A node is one value, and names its operands by their place in `Program.nodes`. A static dim is an
`int`. A dynamic dim is an expression over named extents, each of which is a dim of some input, so
the input arrays alone say at what sizes a program runs.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import prod
from typing import TypeAlias

import numpy as np

from mlirfuzz.program.affine import Expr, loop_of, substitute
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Scalar, walk

Shape: TypeAlias = tuple[Expr, ...]
IndexingMap: TypeAlias = tuple[Expr, ...]
Extents: TypeAlias = Mapping[str, int]


@dataclass(frozen=True)
class Type:
    """A tensor type or, with `scalar`, a bare element type such as a zero point's."""

    shape: Shape
    dtype: DType
    scalar: bool = False

    def sized(self, extents: Extents) -> tuple[int, ...]:
        return tuple(substitute(dim, extents) for dim in self.shape)

    def __str__(self) -> str:
        dims = "".join(f"{dim}x" if isinstance(dim, int) else "?x" for dim in self.shape)
        return str(self.dtype) if self.scalar else f"tensor<{dims}{self.dtype}>"


@dataclass(frozen=True)
class Node:
    type: Type
    operands: tuple[int, ...]


@dataclass(frozen=True)
class Input(Node):
    """A function argument."""


@dataclass(frozen=True)
class Empty(Node):
    """`tensor.empty`: a shape, whose elements are undefined."""


@dataclass(frozen=True)
class Constant(Node):
    """`arith.constant`. `data` holds every element, or one for a splat."""

    data: bytes

    @property
    def array(self) -> Array:
        values = np.frombuffer(self.data, self.type.dtype.numpy)
        shape = self.type.sized({})
        return np.broadcast_to(values[0], shape) if values.size == 1 else values.reshape(shape)


@dataclass(frozen=True)
class Structured(Node):
    """Any linalg structured op; `name` is how it is spelled, `generic` or a named op.

    The operands are the inputs, then one init for each of `yields`, then the tensors that the body
    gathers from. Inputs and inits each have an indexing map.
    """

    name: str
    maps: tuple[IndexingMap, ...]
    reductions: tuple[bool, ...]
    yields: tuple[Scalar, ...]

    @property
    def input_count(self) -> int:
        return len(self.maps) - len(self.yields)

    def loop_sizes(self, shapes: list[Shape]) -> list[Expr]:
        """Each loop's trip count, given the operands' shapes."""
        sizes = {
            loop_of(index): dim
            for indexing, shape in zip(self.maps, shapes, strict=False)
            for index, dim in zip(indexing, shape, strict=True)
        }
        return [sizes[number] for number in range(len(self.reductions))]


@dataclass(frozen=True)
class LaterResult(Node):
    """A result of a structured op other than its first."""

    index: int


@dataclass(frozen=True)
class Extract(Node):
    """`tensor.extract` of one element, as a scalar."""

    indices: tuple[int, ...]


@dataclass(frozen=True)
class Pad(Node):
    """`tensor.pad` of a source with a scalar."""

    low: Shape
    high: Shape


@dataclass(frozen=True)
class Strided(Node):
    """An op on a strided part of a tensor. The part lacks the `dropped` axes, of size 1."""

    offsets: Shape
    strides: tuple[int, ...]
    dropped: tuple[int, ...] = ()

    def sizes(self, part: Shape) -> Shape:
        dims = iter(part)
        return tuple(1 if axis in self.dropped else next(dims) for axis in range(len(self.strides)))


@dataclass(frozen=True)
class Slice(Strided):
    """`tensor.extract_slice`."""


@dataclass(frozen=True)
class Insert(Strided):
    """`tensor.insert_slice` of a source into a destination."""


@dataclass(frozen=True)
class Concat(Node):
    axis: int


@dataclass(frozen=True)
class Reshape(Node):
    """`tensor.expand_shape` or `collapse_shape`: a group of axes for each of the lower rank."""

    groups: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Tiled(Node):
    """An op to or from a packed layout, whose last dims are the tile sizes of `tiled_axes`."""

    tiled_axes: tuple[int, ...]
    outer_order: tuple[int, ...]


@dataclass(frozen=True)
class Pack(Tiled):
    """`linalg.pack` of a source, with a scalar to pad with where tiles may be partial."""


@dataclass(frozen=True)
class Unpack(Tiled):
    """`linalg.unpack`."""


@dataclass(frozen=True)
class Cast(Node):
    """`tensor.cast` between static and dynamic dims."""


@dataclass(frozen=True)
class Barrier(Node):
    """`util.optimization_barrier`."""


Supply: TypeAlias = Input | Empty | Constant | Extract | LaterResult
"""The nodes that compute nothing, and only supply a value."""


@dataclass(frozen=True)
class Program:
    """Nodes follow their operands. The `Input` nodes, in order, are the arguments."""

    nodes: tuple[Node, ...]
    results: tuple[int, ...]

    @property
    def inputs(self) -> list[int]:
        return [place for place, node in enumerate(self.nodes) if isinstance(node, Input)]

    @property
    def input_types(self) -> list[Type]:
        return [self.nodes[place].type for place in self.inputs]

    @property
    def result_types(self) -> list[Type]:
        return [self.nodes[place].type for place in self.results]

    @property
    def op_names(self) -> list[str]:
        """What the program does, leaving out the ops that only supply a value."""
        return [
            node.name if isinstance(node, Structured) else type(node).__name__.lower()
            for node in self.nodes
            if not isinstance(node, Supply)
        ]

    def scalar_steps(self) -> Iterator[Scalar]:
        """Every distinct step in the bodies of its structured ops."""
        return walk(*(x for op in self.nodes if isinstance(op, Structured) for x in op.yields))

    def iterations(self, op: Structured, extents: Extents) -> int:
        return prod(substitute(size, extents) for size in op.loop_sizes(self.operand_shapes(op)))

    def operand_shapes(self, node: Node) -> list[Shape]:
        return [self.nodes[operand].type.shape for operand in node.operands]
