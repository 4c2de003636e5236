"""A `Program`: an immutable, hashable graph of tensor ops.

A node is one value, and names its operands by their index in `Program.nodes`. A static dim is an
`int`. A dynamic dim is an expression over named extents, each of which is a dim of some input, so
the input arrays alone say at what sizes a program runs.

`Node` is a closed union. Code that gives each kind a meaning matches on it and ends in
`assert_never`, so the type checker names every place that a new kind is missing from.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from mlirfuzz.program.affine import Expr, loop_of, substitute
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Scalar, walk

if TYPE_CHECKING:
    from mlirfuzz.program.composite import CompositeOp

Shape: TypeAlias = tuple[Expr, ...]
IndexingMap: TypeAlias = tuple[Expr, ...]
Extents: TypeAlias = Mapping[str, int]
Attributes: TypeAlias = tuple[tuple[str, str], ...]
"""The name and the MLIR text of each attribute."""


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
class Adjustable:
    """Has pads, strides or the like, which the shrinker lowers and extents are substituted in.

    `least` names each field that holds such an amount, or a tuple of them, with its least value.
    """

    least: ClassVar[Mapping[str, int]] = {}

    def amounts(self) -> Iterator[tuple[str, int, Expr]]:
        """Each amount, with its field and its position in that field."""
        for name in self.least:
            value = getattr(self, name)
            for position, amount in enumerate(value if isinstance(value, tuple) else [value]):
                yield name, position, amount

    def with_amounts(self, change: Callable[[str, int, Expr], Expr]) -> Self:
        """A copy in which `change` has replaced each of the `amounts`."""
        fields: dict[str, Any] = {}
        for name in self.least:
            value = getattr(self, name)
            if isinstance(value, tuple):
                fields[name] = tuple(change(name, *entry) for entry in enumerate(value))
            else:
                fields[name] = change(name, 0, value)
        return replace(self, **fields) if fields else self


@dataclass(frozen=True)
class BaseNode(Adjustable):
    """`attributes` mean nothing to us, as a `lowering_config` does, and are rendered as read."""

    type: Type
    operands: tuple[int, ...]
    attributes: Attributes = field(default=(), kw_only=True)

    @property
    def label(self) -> str:
        """What reports and flag sets call the op."""
        return type(self).__name__.lower()


@dataclass(frozen=True)
class Input(BaseNode):
    """A function argument."""


@dataclass(frozen=True)
class Empty(BaseNode):
    """`tensor.empty`: a shape, whose elements are undefined."""


@dataclass(frozen=True)
class Constant(BaseNode):
    """`arith.constant`. `data` holds every element, or one for a splat."""

    data: bytes

    @property
    def array(self) -> Array:
        values = np.frombuffer(self.data, self.type.dtype.numpy)
        shape = self.type.sized({})
        return np.broadcast_to(values[0], shape) if values.size == 1 else values.reshape(shape)


@dataclass(frozen=True)
class Size(BaseNode):
    """A dynamic size, as an integer scalar."""

    size: Expr
    least: ClassVar = {"size": 0}


@dataclass(frozen=True)
class Structured(BaseNode):
    """Any linalg structured op; `name` is how it is spelled, `generic` or a named op.

    The operands are the inputs, then one init for each of `yields`, then the tensors that the body
    gathers from. Inputs and inits each have an indexing map.
    """

    name: str
    maps: tuple[IndexingMap, ...]
    reductions: tuple[bool, ...]
    yields: tuple[Scalar, ...]

    @property
    def label(self) -> str:
        return self.name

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
class Composite(BaseNode):
    """An op whose meaning is its decomposition into other nodes, such as softmax or a loop."""

    op: CompositeOp

    @property
    def label(self) -> str:
        return self.op.name


@dataclass(frozen=True)
class LaterResult(BaseNode):
    """A result of its operand's op other than the first, which has the number 0."""

    number: int


@dataclass(frozen=True)
class Extract(BaseNode):
    """`tensor.extract` of one element, as a scalar."""

    indices: tuple[int, ...]


@dataclass(frozen=True)
class Pad(BaseNode):
    """`tensor.pad` of a source with a scalar."""

    low: Shape
    high: Shape
    least: ClassVar = {"low": 0, "high": 0}


@dataclass(frozen=True)
class Strided(BaseNode):
    """An op on a strided part of a tensor. The part lacks the `dropped` axes, of size 1."""

    offsets: Shape
    strides: tuple[int, ...]
    dropped: tuple[int, ...] = ()
    least: ClassVar = {"offsets": 0, "strides": 1}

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
class Concat(BaseNode):
    axis: int


@dataclass(frozen=True)
class Reshape(BaseNode):
    """`tensor.expand_shape` or `collapse_shape`: a group of axes for each of the lower rank."""

    groups: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Tiled(BaseNode):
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
class Cast(BaseNode):
    """`tensor.cast` between static and dynamic dims."""


@dataclass(frozen=True)
class Barrier(BaseNode):
    """`util.optimization_barrier`."""


@dataclass(frozen=True)
class Sort(BaseNode):
    """`iree_linalg_ext.sort` of all its operands together, with a result for each.

    The region says whether an element goes before another. `Element(2 * n)` and
    `Element(2 * n + 1)` are the two elements of operand `n`.
    """

    axis: int
    region: Scalar
    stable: bool


@dataclass(frozen=True)
class TopK(BaseNode):
    """`iree_linalg_ext.topk` of a source, into inits for the values and for their indices.

    The region says whether its first element is better than its second. Only with `first_wins`
    does the lower index win a tie. Without that, the op is `topk_v2`.
    """

    axis: int
    region: Scalar
    first_wins: bool


@dataclass(frozen=True)
class Scan(BaseNode):
    """`iree_linalg_ext.scan` of a source. An exclusive scan starts from its second operand."""

    axis: int
    region: Scalar
    inclusive: bool


@dataclass(frozen=True)
class Scatter(BaseNode):
    """`iree_linalg_ext.scatter` of updates, at indices, into the rows of an original.

    The indices end in an axis of size 1. The region combines an update with the old element.
    """

    region: Scalar
    unique: bool


Supply: TypeAlias = Input | Empty | Constant | Size | Extract | LaterResult
"""The nodes that compute nothing, and only supply a value."""
Movement: TypeAlias = Pad | Slice | Insert | Concat | Reshape | Pack | Unpack | Cast | Barrier
"""The nodes that move elements without changing them."""
Ordering: TypeAlias = Sort | TopK | Scan | Scatter
"""The nodes whose results depend on the order or the place of elements, by a scalar `region`."""
Node: TypeAlias = Supply | Movement | Ordering | Structured | Composite


@dataclass(frozen=True)
class Program:
    """Nodes follow their operands. The `Input` nodes, in order, are the arguments."""

    nodes: tuple[Node, ...]
    results: tuple[int, ...]

    @property
    def inputs(self) -> list[int]:
        return [index for index, node in enumerate(self.nodes) if isinstance(node, Input)]

    @property
    def input_types(self) -> list[Type]:
        return [self.nodes[index].type for index in self.inputs]

    @property
    def result_types(self) -> list[Type]:
        return [self.nodes[index].type for index in self.results]

    @property
    def op_names(self) -> list[str]:
        """What the program does, leaving out the ops that only supply a value."""
        return [node.label for node in self.nodes if not isinstance(node, Supply)]

    def decomposition(self, node: Composite) -> Program:
        """What one of its composite nodes computes, as a program of the node's operands."""
        return node.op.decomposition(tuple(self.nodes[x].type for x in node.operands))

    def parts(self) -> Iterator[Program]:
        """The program itself, and the decomposition of each composite in it at any depth."""
        yield self
        for node in self.nodes:
            if isinstance(node, Composite):
                yield from self.decomposition(node).parts()

    def all_nodes(self) -> Iterator[Node]:
        """The nodes of all its `parts`."""
        return (node for part in self.parts() for node in part.nodes)

    def scalar_steps(self) -> Iterator[Scalar]:
        """Every distinct step in the bodies of its ops, those within composites included."""
        nodes = list(self.all_nodes())
        yields = (step for op in nodes if isinstance(op, Structured) for step in op.yields)
        return walk(*yields, *(op.region for op in nodes if isinstance(op, Ordering)))

    def work(self, extents: Extents) -> int:
        """The iterations of all its loops, plus the elements of its other nodes."""
        return sum(
            part.iterations(node, extents)
            if isinstance(node, Structured)
            else prod(node.type.sized(extents))
            for part in self.parts()
            for node in part.nodes
        )

    def iterations(self, op: Structured, extents: Extents) -> int:
        return prod(substitute(size, extents) for size in op.loop_sizes(self.operand_shapes(op)))

    def operand_shapes(self, node: Node) -> list[Shape]:
        return [self.nodes[operand].type.shape for operand in node.operands]
