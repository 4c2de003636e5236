"""What each kind of node demands of shapes. Validation and resizing both start from here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import assert_never

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, ceildiv, loop_of, name_of, substitute
from mlirfuzz.program.model import Extents, Program, Shape


@dataclass(frozen=True)
class Demand:
    """`have` must equal `need` or, where there is room for unused elements, be no less.

    An `inner` demand comes from the decomposition of a composite.
    """

    have: Expr
    need: Expr
    room: bool = False
    inner: bool = False

    def slack(self, values: Extents) -> int:
        return int(substitute(self.have, values) - substitute(self.need, values))

    def holds(self, values: Extents) -> bool:
        return self.slack(values) >= 0 if self.room else self.slack(values) == 0


def program_demands(program: Program, shapes: Sequence[Shape]) -> Iterator[Demand]:
    """The demands of all nodes, were their shapes `shapes`."""
    for index in range(len(program.nodes)):
        yield from _demands(program, index, shapes)


def _demands(program: Program, index: int, shapes: Sequence[Shape]) -> Iterator[Demand]:
    node, shape = program.nodes[index], shapes[index]
    operands = [shapes[operand] for operand in node.operands]
    match node:
        case model.Input() | model.Empty() | model.Constant() | model.Size():
            pass
        case model.Structured():
            yield from _equal(shape, operands[node.input_count])
            yield from _in_bounds(node, operands)
        case model.Composite():
            inner = _decomposition(program, node, shapes)
            yield from _equal(shape, inner.result_types[0].shape)
            for demand in program_demands(inner, [x.type.shape for x in inner.nodes]):
                yield replace(demand, inner=True)
        case model.LaterResult():
            yield from _equal(shape, _result_shapes(program, node.operands[0], shapes)[node.number])
        case model.Extract(indices=indices):
            for dim, index in zip(operands[0], indices, strict=True):
                yield Demand(dim, index + 1, room=True)
        case model.Pad(low=low, high=high):
            yield from _equal(shape, [sum(x) for x in zip(low, operands[0], high, strict=True)])
        case model.Slice():
            yield from _within(node, shape, operands[0])
        case model.Insert():
            yield from _equal(shape, operands[1])
            yield from _within(node, operands[0], shape)
        case model.Concat(axis=axis):
            total = sum(operand[axis] for operand in operands)
            for operand in operands:
                yield from _equal(shape, (*operand[:axis], total, *operand[axis + 1 :]))
        case model.Reshape(groups=groups):
            collapsed, expanded = sorted((shape, operands[0]), key=len)
            yield from _equal(collapsed, [prod(expanded[axis] for axis in g) for g in groups])
            if not groups:
                yield from (Demand(dim, 1) for dim in expanded)
        case model.Pack():
            yield from _packed(node, operands[0], shape, partial=len(operands) > 1)
        case model.Unpack():
            yield from _packed(node, shape, operands[0], partial=True)
        case model.Cast() | model.Barrier():
            yield from _equal(shape, operands[0])
        case model.Sort():
            for operand in operands:
                yield from _equal(shape, operand)
        case model.TopK(axis=axis):
            source, values, positions = operands
            yield from _equal(shape, values)
            yield from _equal(shape, positions)
            yield from _equal(_without(shape, axis), _without(source, axis))
            yield Demand(source[axis], shape[axis], room=True)
        case model.Scan(axis=axis):
            yield from _equal(shape, operands[0])
            yield from _equal(_without(shape, axis), operands[1])
        case model.Scatter(unique=unique):
            updates, (*batch, depth), original = operands
            yield from _equal(shape, original)
            yield from _equal((*updates, depth), (*batch, *shape[1:], 1))
            if unique:
                yield Demand(shape[0], prod(batch), room=True)
        case _:
            assert_never(node)


def _result_shapes(program: Program, index: int, shapes: Sequence[Shape]) -> list[Shape]:
    """The shape that the operands give to each result of an op that has several."""
    op = program.nodes[index]
    if isinstance(op, model.Composite):
        return [type_.shape for type_ in _decomposition(program, op, shapes).result_types]
    if isinstance(op, model.Sort | model.TopK):
        return [shapes[index]] * len(op.operands)
    assert isinstance(op, model.Structured)
    return [shapes[init] for init in op.operands[op.input_count : len(op.maps)]]


def _decomposition(program: Program, node: model.Composite, shapes: Sequence[Shape]) -> Program:
    types = (replace(program.nodes[x].type, shape=shapes[x]) for x in node.operands)
    return node.op.decomposition(tuple(types))


def is_valid(program: Program, extents: Extents) -> bool:
    """Whether shapes agree at these extents, no tensor is empty, and every access is in bounds."""
    shapes = [node.type.sized(extents) for node in program.nodes]
    positive = all(dim > 0 for shape in shapes for dim in shape)
    return positive and all(demand.holds(extents) for demand in program_demands(program, shapes))


def extents_of(program: Program, shapes: Iterable[tuple[int, ...]]) -> dict[str, int]:
    """The sizes that inputs of these shapes give to the dynamic extents."""
    return {
        name: size
        for type_, shape in zip(program.input_types, shapes, strict=True)
        for dim, size in zip(type_.shape, shape, strict=True)
        if (name := name_of(dim))
    }


def _without(shape: Shape, axis: int) -> Shape:
    return (*shape[:axis], *shape[axis + 1 :])


def _equal(left: Sequence[Expr], right: Sequence[Expr]) -> Iterator[Demand]:
    return (Demand(have, need) for have, need in zip(left, right, strict=True))


def _in_bounds(op: model.Structured, operands: list[Shape]) -> Iterator[Demand]:
    sizes = op.loop_sizes(operands)
    last = {f"d{number}": size - 1 for number, size in enumerate(sizes)}
    first = dict.fromkeys(last, 0)
    for indexing, shape in zip(op.maps, operands, strict=False):
        for index, dim in zip(indexing, shape, strict=True):
            if (number := loop_of(index)) is not None:
                yield Demand(dim, sizes[number])
                continue
            # A loop with a negative coefficient reaches furthest on its first iteration.
            terms = () if isinstance(index, int) else index.terms
            backward = [atom for atom, factor in terms if factor < 0 and isinstance(atom, str)]
            highest = substitute(index, last | dict.fromkeys(backward, 0))
            yield Demand(dim, highest + 1, room=True)
            if backward:
                lowest = substitute(index, first | {name: last[name] for name in backward})
                yield Demand(lowest, 0, room=True)


def _within(op: model.Strided, part: Shape, whole: Shape) -> Iterator[Demand]:
    for dim, offset, size, stride in zip(
        whole, op.offsets, op.sizes(part), op.strides, strict=True
    ):
        yield Demand(dim, offset + (size - 1) * stride + 1, room=True)
        if not isinstance(offset, int) or offset < 0:
            yield Demand(offset, 0, room=True)


def _packed(op: model.Tiled, plain: Shape, packed: Shape, *, partial: bool) -> Iterator[Demand]:
    tiles = dict(zip(op.tiled_axes, packed[len(plain) :], strict=True))
    for dim, axis in zip(packed, op.outer_order, strict=False):
        tile = tiles.get(axis, 1)
        if partial:
            yield Demand(dim, ceildiv(plain[axis], tile))
        else:
            yield Demand(dim * tile, plain[axis])
