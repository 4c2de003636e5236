"""What a program must return for given inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import prod
from typing import assert_never

import numpy as np

from mlirfuzz.oracle import accumulate, bounded, movement, sorting
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.judge import judge
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.structured import NoReference, evaluate_structured
from mlirfuzz.program import model
from mlirfuzz.program.affine import substitute
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Extents, Program, Shape
from mlirfuzz.program.shapes import extents_of

# An element takes 24 bytes with its bounds, and an op holds several such tensors at once.
MOST_ELEMENTS = 1 << 25
MOST_ITERATIONS = 1 << 37


def evaluate(
    program: Program, inputs: Sequence[Array], exactness: Exactness = EXACT, *, blas: bool = True
) -> list[Expected]:
    """The reference for each result. Without `blas` it is slower, and shares no code with BLAS."""

    def run(numerics: Numerics) -> list[Bounded]:
        return _results(program, _each_node(program, inputs, numerics))

    dtypes = [type_.dtype for type_ in program.result_types]
    return judge(run, dtypes, exactness_for(program, exactness), blas=blas)


def exactness_for(program: Program, exactness: Exactness) -> Exactness:
    """The part of a device's `exactness` that can change what `program` returns."""
    if exactness == EXACT:
        return EXACT
    in_bodies = [step.dtype for step in program.scalar_steps()]
    return exactness.for_types([*in_bodies, *(node.type.dtype for node in program.all_nodes())])


def evaluate_nodes(program: Program, inputs: Sequence[Array]) -> list[Bounded]:
    """The value of every node."""
    return list(_each_node(program, inputs, BOUNDS))


def evaluate_bounded(
    program: Program, arguments: Iterable[Bounded], numerics: Numerics
) -> list[Bounded]:
    """The results of a program with static shapes that is one step of a larger computation."""
    return _results(program, _values(program, iter(arguments), {}, numerics))


def _each_node(program: Program, inputs: Sequence[Array], numerics: Numerics) -> Iterator[Bounded]:
    extents = extents_of(program, [x.shape for x in inputs])
    pairs = zip(inputs, program.input_types, strict=True)
    arguments = (bounded.exactly(bounded.widen(array, type_.dtype)) for array, type_ in pairs)
    return _values(program, arguments, extents, numerics)


def _results(program: Program, values: Iterable[Bounded]) -> list[Bounded]:
    """The program's results, out of the values of all its nodes."""
    wanted = set(program.results)
    found = {index: value for index, value in enumerate(values) if index in wanted}
    return [found[index] for index in program.results]


def _values(
    program: Program, arguments: Iterator[Bounded], extents: Extents, numerics: Numerics
) -> Iterator[Bounded]:
    """Each node's value. It is let go after its last use, so that a whole model fits in memory."""
    last_use = {x: index for index, node in enumerate(program.nodes) for x in node.operands}
    results: dict[int, list[Bounded]] = {}
    for index, node in enumerate(program.nodes):
        operands = [results[operand][0] for operand in node.operands]
        dtype = node.type.dtype
        with np.errstate(all="ignore"):
            match node:
                case model.Input():
                    values = [next(arguments)]
                case model.Constant():
                    values = [bounded.exactly(bounded.widen(node.array, dtype))]
                case model.Empty():
                    values = [bounded.undefined(node.type.sized(extents), dtype)]
                case model.Size():
                    values = [bounded.exactly(bounded.widen(substitute(node.size, extents), dtype))]
                case model.Structured():
                    values = evaluate_structured(node, operands, numerics)
                case model.Composite():
                    inner = program.decomposition(node)
                    values = _results(inner, _values(inner, iter(operands), extents, numerics))
                case model.Sort() | model.TopK() | model.Scan() | model.Scatter():
                    values = _ordering(node, operands, numerics)
                case model.LaterResult():
                    values = [results[node.operands[0]][node.number]]
                case _:
                    values = [bounded.together(_movement(node, extents), *operands)]
        results[index] = values
        for operand in {x for x in node.operands if last_use[x] == index}:
            del results[operand]
        yield values[0]


def require_affordable(program: Program, extents: Extents) -> None:
    """Raise if evaluating it would take too much memory or time."""
    for node in program.all_nodes():
        if prod(node.type.sized(extents)) > MOST_ELEMENTS:
            raise NoReference(f"{node.type} has more than {MOST_ELEMENTS} elements")
    if program.work(extents) > MOST_ITERATIONS:
        raise NoReference(f"its loops have more than {MOST_ITERATIONS} iterations")


def _ordering(node: model.Ordering, operands: list[Bounded], numerics: Numerics) -> list[Bounded]:
    source, *others = operands
    match node:
        case model.Sort():
            return sorting.sort(operands, node.axis, node.region, numerics, stable=node.stable)
        case model.TopK():
            inputs = source, bounded.exactly(np.indices(source.value.shape)[node.axis])
            return sorting.top_k(
                inputs, others, node.axis, node.region, numerics, first_wins=node.first_wins
            )
        case model.Scan():
            start = None if node.inclusive else others[0]
            return [accumulate.scan(source, start, node.axis, node.region, numerics)]
        case model.Scatter():
            indices, original = others
            row = original.value.shape[1:]
            first = indices.map(lambda array: array.reshape([*array.shape[:-1], *[1] * len(row)]))
            addresses = first, *map(bounded.exactly, np.indices(row, sparse=True))
            return [
                accumulate.scatter(
                    original, source, addresses, node.region, numerics, unique=node.unique
                )
            ]
    assert_never(node)


def _movement(node: model.Movement | model.Extract, extents: Extents) -> Callable[..., Array]:
    """The function of its operands' arrays that a node computes by moving elements alone."""
    shape = node.type.sized(extents)

    def sized(exprs: Shape) -> list[int]:
        return [substitute(expr, extents) for expr in exprs]

    match node:
        case model.Extract():
            return lambda source: source[node.indices]
        case model.Pad():
            return partial(movement.pad, low=sized(node.low), high=sized(node.high))
        case model.Slice():
            part = sized(node.offsets), sized(node.sizes(shape)), node.strides
            return lambda source: movement.extract_slice(source, *part).reshape(shape)
        case model.Insert():
            return lambda source, into: movement.insert_slice(
                source, into, sized(node.offsets), sized(node.sizes(source.shape)), node.strides
            )
        case model.Concat():
            return lambda *parts: np.concatenate(parts, node.axis)
        case model.Pack():
            tiling = shape, node.tiled_axes, node.outer_order
            return lambda source, value=0: movement.pack(source, value, *tiling)
        case model.Unpack():
            return lambda source: movement.unpack(source, shape, node.tiled_axes, node.outer_order)
        case model.Reshape() | model.Cast() | model.Barrier():
            return lambda source: source.reshape(shape)
    assert_never(node)
