"""What a program must return for given inputs."""

from collections.abc import Callable, Iterator, Sequence
from math import prod

import numpy as np

from mlirfuzz.oracle import bounded
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected as Expected
from mlirfuzz.oracle.judge import judge
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.structured import NoReference, evaluate_structured
from mlirfuzz.program import model
from mlirfuzz.program.affine import substitute
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Extents, Node, Program, Shape
from mlirfuzz.program.shapes import extents_of

# An element takes 24 bytes with its bounds, and an op holds several such tensors at once.
MOST_ELEMENTS = 1 << 25
MOST_ITERATIONS = 1 << 37


def evaluate(
    program: Program, inputs: Sequence[Array], exactness: Exactness = EXACT, *, blas: bool = True
) -> list[Expected]:
    """The reference for each result. Without `blas` it is slower, and shares no code with BLAS."""

    def run(numerics: Numerics) -> list[Bounded]:
        values = enumerate(_each_node(program, inputs, numerics))
        results = {index: value for index, value in values if index in program.results}
        return [results[index] for index in program.results]

    dtypes = [type_.dtype for type_ in program.result_types]
    return judge(run, dtypes, exactness_for(program, exactness), blas=blas)


def exactness_for(program: Program, exactness: Exactness) -> Exactness:
    """The part of a device's `exactness` that can change what `program` returns."""
    if exactness == EXACT:
        return EXACT
    in_bodies = [step.dtype for step in program.scalar_steps()]
    return exactness.for_types([*in_bodies, *(node.type.dtype for node in program.nodes)])


def evaluate_nodes(program: Program, inputs: Sequence[Array]) -> list[Bounded]:
    """The value of every node."""
    return list(_each_node(program, inputs, BOUNDS))


def _each_node(program: Program, inputs: Sequence[Array], numerics: Numerics) -> Iterator[Bounded]:
    """It lets go of a value after its last use, so that a whole model fits in memory."""
    extents = extents_of(program, [x.shape for x in inputs])
    arguments = iter(inputs)
    last_use = {x: place for place, node in enumerate(program.nodes) for x in node.operands}
    results: dict[int, list[Bounded]] = {}
    for place, node in enumerate(program.nodes):
        operands = [results[operand][0] for operand in node.operands]
        dtype = node.type.dtype
        with np.errstate(all="ignore"):
            match node:
                case model.Input():
                    values = [bounded.exactly(bounded.widen(next(arguments), dtype))]
                case model.Constant():
                    values = [bounded.exactly(bounded.widen(node.array, dtype))]
                case model.Empty():
                    values = [bounded.undefined(node.type.sized(extents), dtype)]
                case model.Structured():
                    values = evaluate_structured(node, operands, numerics)
                case model.LaterResult():
                    values = [results[node.operands[0]][node.index]]
                case _:
                    values = [bounded.together(_movement(node, extents), *operands)]
        results[place] = values
        for operand in {x for x in node.operands if last_use[x] == place}:
            del results[operand]
        yield values[0]


def require_affordable(program: Program, extents: Extents) -> None:
    """Raise if evaluating it would take too much memory or time."""
    iterations = 0
    for node in program.nodes:
        if prod(node.type.sized(extents)) > MOST_ELEMENTS:
            raise NoReference(f"{node.type} has more than {MOST_ELEMENTS} elements")
        if isinstance(node, model.Structured):
            iterations += program.iterations(node, extents)
    if iterations > MOST_ITERATIONS:
        raise NoReference(f"its loops have more than {MOST_ITERATIONS} iterations")


def _movement(node: Node, extents: Extents) -> Callable[..., Array]:
    """The function of its operands' arrays that a node computes by moving elements alone."""
    shape = node.type.sized(extents)

    def sized(exprs: Shape) -> list[int]:
        return [substitute(expr, extents) for expr in exprs]

    def part(op: model.Strided, part_shape: Shape) -> tuple[slice, ...]:
        bounds = zip(sized(op.offsets), sized(op.sizes(part_shape)), op.strides, strict=True)
        return tuple(slice(start, start + size * step, step) for start, size, step in bounds)

    match node:
        case model.Extract():
            return lambda source: source[node.indices]
        case model.Pad():
            inner = [
                slice(a, n - b)
                for a, n, b in zip(sized(node.low), shape, sized(node.high), strict=True)
            ]
            return lambda source, value: _overwritten(np.full(shape, value), tuple(inner), source)
        case model.Slice():
            return lambda source: source[part(node, shape)].reshape(shape)
        case model.Insert():
            return lambda source, into: _overwritten(into.copy(), part(node, source.shape), source)
        case model.Concat():
            return lambda *parts: np.concatenate(parts, node.axis)
        case model.Pack():
            return lambda source, value=0: _pack(node, shape, source, value)
        case model.Unpack():
            return lambda source: _unpack(node, shape, source)
    return lambda source: source.reshape(shape)


def _overwritten(whole: Array, part: tuple[slice, ...], source: Array) -> Array:
    whole[part] = source.reshape(whole[part].shape)
    return whole


def _tile_order(op: model.Tiled) -> list[int]:
    """The packed axes, ordered so that each axis of tiles is followed by the axis within a tile."""
    order = []
    for axis in range(rank := len(op.outer_order)):
        order.append(op.outer_order.index(axis))
        if axis in op.tiled_axes:
            order.append(rank + op.tiled_axes.index(axis))
    return order


def _whole_tiles(op: model.Tiled, packed: Sequence[int]) -> list[int]:
    """The plain shape, rounded up to whole tiles."""
    rank = len(op.outer_order)
    tiles = dict(zip(op.tiled_axes, packed[rank:], strict=True))
    return [packed[op.outer_order.index(axis)] * tiles.get(axis, 1) for axis in range(rank)]


def _pack(op: model.Pack, shape: tuple[int, ...], source: Array, value: Array) -> Array:
    padded = np.full(_whole_tiles(op, shape), value, source.dtype)
    _overwritten(padded, tuple(map(slice, source.shape)), source)
    order = _tile_order(op)
    return padded.reshape([shape[axis] for axis in order]).transpose(np.argsort(order))


def _unpack(op: model.Unpack, shape: tuple[int, ...], source: Array) -> Array:
    padded = source.transpose(_tile_order(op)).reshape(_whole_tiles(op, source.shape))
    return padded[tuple(map(slice, shape))]
