"""The shrink passes over a program. Each yields edits to try, the boldest first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from mlirfuzz.oracle.evaluate import evaluate_nodes
from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Affine, Expr, loop_of, name_of, variable
from mlirfuzz.program.build import constant
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import substitute_extents
from mlirfuzz.program.model import Node, Program, Structured
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import Apply, Element, Gather, Scalar
from mlirfuzz.reduce.resize import free_sizes, resize, sizes_of
from mlirfuzz.reduce.subject import PLAIN_DTYPES, Edit, Subject

T = TypeVar("T")
Pass: TypeAlias = Callable[[Subject], Iterator[Edit]]

_SUPPLIES = model.Input | model.Empty | model.Constant


def return_earlier(subject: Subject) -> Iterator[Edit]:
    """Return one value alone, which drops every op that it does not need."""
    for place, node in enumerate(subject.program.nodes):
        if not isinstance(node, _SUPPLIES) and not node.type.scalar:
            yield partial(_returning, (place,))
    results = subject.program.results
    for number in range(len(results) if len(results) > 2 else 0):
        yield partial(_returning, results[:number] + results[number + 1 :])


def pass_in_values(subject: Subject) -> Iterator[Edit]:
    """Pass in what an op computes, or make it a constant if it is a scalar."""
    program = subject.program
    values = cache(lambda: evaluate_nodes(program, subject.inputs))

    def edit(place: int, current: Subject) -> Subject:
        type_ = program.nodes[place].type
        array = np.array(values()[place].value.astype(type_.dtype.numpy), order="C")
        if type_.scalar:
            return current.with_node(place, constant(array, type_))
        shape = tuple(
            dim if isinstance(dim, int) or name_of(dim) else variable(f"new{place}_{axis}")
            for axis, dim in enumerate(type_.shape)
        )
        passed = model.Input(replace(type_, shape=shape), ())
        return current.with_node(place, passed).with_value(place, array)

    first_results = {x.operands[0] for x in program.nodes if isinstance(x, model.LaterResult)}
    for place, node in reversed(list(enumerate(program.nodes))):
        if not isinstance(node, _SUPPLIES) and place not in {*program.results, *first_results}:
            yield partial(edit, place)


def bypass_ops(subject: Subject) -> Iterator[Edit]:
    """Use an op's operand in place of its result, where their types allow."""
    nodes = subject.program.nodes

    def edit(place: int, operand: int, current: Subject) -> Subject:
        def moved(places: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(operand if x == place else x for x in places)

        changed = tuple(
            x if isinstance(x, model.LaterResult) else replace(x, operands=moved(x.operands))
            for x in current.program.nodes
        )
        return Subject(Program(changed, moved(current.program.results)), current.values)

    for place, node in enumerate(nodes):
        for operand in node.operands:
            if nodes[operand].type == node.type and not isinstance(nodes[operand], model.Empty):
                yield partial(edit, place, operand)


def make_static(subject: Subject) -> Iterator[Edit]:
    def edit(names: list[str], current: Subject) -> Subject:
        sizes: dict[str, Expr] = {x: current.extents[x] for x in names if x in current.extents}
        return Subject(substitute_extents(current.program, sizes), current.values)

    yield partial(edit, list(subject.extents))
    yield from (partial(edit, [name]) for name in reversed(subject.extents))


def make_sizes_one(subject: Subject) -> Iterator[Edit]:
    sizes = free_sizes(subject)
    for name in sorted(sizes, key=lambda name: -sizes[name]):
        yield partial(_resizing, {name: 1}, True)


def lower_steps(subject: Subject) -> Iterator[Edit]:
    """Lower strides, dilations, pads and offsets."""

    def lowered(value: Expr, least: int) -> list[int]:
        return sorted({least, value - 1}) if isinstance(value, int) and value > least else []

    def put(items: tuple[T, ...], at: int, item: T) -> tuple[T, ...]:
        return (*items[:at], item, *items[at + 1 :])

    def edit(place: int, field: str, axis: int, value: int, current: Subject) -> Subject | None:
        node = current.program.nodes[place]
        changes: dict[str, Any] = {field: put(getattr(node, field), axis, value)}
        return _refit(current, current.with_node(place, replace(node, **changes)))

    def edit_map(
        place: int, operand: int, axis: int, term: int, factor: int, current: Subject
    ) -> Subject | None:
        op = current.program.nodes[place]
        assert isinstance(op, Structured)
        index = op.maps[operand][axis]
        assert isinstance(index, Affine)
        index = replace(index, terms=put(index.terms, term, (index.terms[term][0], factor)))
        maps = put(op.maps, operand, put(op.maps[operand], axis, index))
        return _refit(current, current.with_node(place, replace(op, maps=maps)))

    for place, node in enumerate(subject.program.nodes):
        for field, least in {"low": 0, "high": 0, "offsets": 0, "strides": 1}.items():
            for axis, value in enumerate(getattr(node, field, ())):
                yield from (partial(edit, place, field, axis, x) for x in lowered(value, least))
        for operand, indexing in enumerate(node.maps if isinstance(node, Structured) else ()):
            for axis, index in enumerate(indexing):
                for term, (_, factor) in enumerate(() if isinstance(index, int) else index.terms):
                    for less in lowered(factor, 1):
                        yield partial(edit_map, place, operand, axis, term, less)


def lower_sizes(subject: Subject) -> Iterator[Edit]:
    """Try the sizes that keep a remainder modulo each tile size, and a few small ones."""
    sizes = free_sizes(subject)

    def targets(size: int) -> list[int]:
        tiles = [2**power for power in range(1, size.bit_length())]
        remainders = [size % tile + extra for tile in tiles for extra in (0, tile)]
        return sorted(x for x in {2, 3, size // 2, *remainders} if 1 < x < size)

    # Equal sizes may have to stay equal.
    moves = [(x, {name: x}) for name, size in sizes.items() for x in targets(size)]
    for size in set(sizes.values()):
        if len(names := [name for name in sizes if sizes[name] == size]) > 1:
            moves += [(x, dict.fromkeys(names, x)) for x in [1, *targets(size)] if x < size]
    for _, changes in sorted(moves, key=lambda move: move[0]):
        yield partial(_resizing, changes, True)


def trim_sizes(subject: Subject) -> Iterator[Edit]:
    """Take a little off each size, with and without keeping unused rows."""

    def edit(name: str, by: int, keep_slack: bool, current: Subject) -> Subject | None:
        return _resizing({name: sizes_of(current).get(name, 0) - by}, keep_slack, current)

    for name, size in free_sizes(subject).items():
        for by in sorted({size // 4, 4, 2, 1} - {0}, reverse=True):
            yield partial(edit, name, by, True)
        yield partial(edit, name, 1, False)


def drop_zero_points(subject: Subject) -> Iterator[Edit]:
    def edit(place: int, current: Subject) -> Subject | None:
        op = current.program.nodes[place]
        assert isinstance(op, Structured)
        row = NAMED_OPS[op.name.removeprefix("quantized_").removesuffix("_q")]
        operands = op.operands[:2] + op.operands[-1:]
        body = row.body([current.program.nodes[operand].type.dtype for operand in operands])
        maps = op.maps[:2] + op.maps[-1:]
        plain = replace(op, name=row.name, operands=operands, maps=maps, yields=(body,))
        return current.with_node(place, plain)

    for place, node in enumerate(subject.program.nodes):
        if (
            isinstance(node, Structured)
            and node.name in NAMED_OPS
            and NAMED_OPS[node.name].quantized
        ):
            yield partial(edit, place)


def simplify_bodies(subject: Subject) -> Iterator[Edit]:
    """Replace a step of a generic op's body by one of its arguments."""

    def edit(place: int, old: Scalar, new: Scalar, current: Subject) -> Subject | None:
        op = current.program.nodes[place]
        assert isinstance(op, Structured)
        yields = tuple(scalar.rewrite(y, lambda x: new if x == old else x) for y in op.yields)
        return current.with_node(place, _without_unused_operands(replace(op, yields=yields)))

    for place, node in enumerate(subject.program.nodes):
        if isinstance(node, Structured) and node.name == "generic":
            accumulators = range(node.input_count, len(node.maps))
            for step in reversed(list(scalar.walk(*node.yields))):
                # A reduction that ignores its accumulator depends on the order of its loops.
                reduces = any(
                    isinstance(x, Element) and x.operand in accumulators for x in scalar.walk(step)
                )
                for arg in step.args if isinstance(step, Apply) else ():
                    if arg.dtype is step.dtype and not (reduces and any(node.reductions)):
                        yield partial(edit, place, step, arg)


def use_plain_dtypes(subject: Subject) -> Iterator[Edit]:
    """Turn floats into f32 and integers into i32, all at once and then a type at a time."""
    others = sorted({node.type.dtype for node in subject.program.nodes} - set(PLAIN_DTYPES))
    for dtypes in [others, *([dtype] for dtype in others)]:
        yield partial(_retyping, {x: DType.F32 if x.is_float else DType.I32 for x in dtypes})


def simplify_constants(subject: Subject) -> Iterator[Edit]:
    def edit(place: int, value: int, current: Subject) -> Subject:
        return current.with_node(place, constant(value, current.program.nodes[place].type))

    for place, node in enumerate(subject.program.nodes):
        if isinstance(node, model.Constant):
            yield from (partial(edit, place, value) for value in (0, 1))


PASSES: list[Pass] = [
    return_earlier,
    pass_in_values,
    bypass_ops,
    make_static,
    drop_zero_points,
    make_sizes_one,
    lower_steps,
    lower_sizes,
    use_plain_dtypes,
    simplify_bodies,
    simplify_constants,
    trim_sizes,
]


def _returning(results: tuple[int, ...], subject: Subject) -> Subject:
    return Subject(replace(subject.program, results=results), subject.values)


def _resizing(changes: dict[str, int], keep_slack: bool, subject: Subject) -> Subject | None:
    sizes = sizes_of(subject)
    if not all(0 < size < sizes.get(name, 0) for name, size in changes.items()):
        return None
    return resize(subject, subject, changes, keep_slack=keep_slack)


def _refit(before: Subject, after: Subject) -> Subject | None:
    return resize(before, after, {}) or resize(before, after, {}, keep_slack=False)


def _without_unused_operands(op: Structured) -> Structured:
    used = {x.operand for x in scalar.walk(*op.yields) if isinstance(x, Element | Gather)}
    kept = [n for n in range(len(op.operands)) if n in used or op.input_count <= n < len(op.maps)]
    maps = tuple(op.maps[number] for number in kept if number < len(op.maps))
    if len({loop_of(index) for indexing in maps for index in indexing} - {None}) < len(
        op.reductions
    ):
        return op  # An unused operand still gives a loop its size.

    def renumber(x: Scalar) -> Scalar:
        return replace(x, operand=kept.index(x.operand)) if isinstance(x, Element | Gather) else x

    yields = tuple(scalar.rewrite(step, renumber) for step in op.yields)
    return replace(op, operands=tuple(op.operands[n] for n in kept), maps=maps, yields=yields)


def _retyping(to: dict[DType, DType], subject: Subject) -> Subject | None:
    def retype(step: Scalar) -> Scalar:
        dtype = to.get(step.dtype, step.dtype)
        if isinstance(step, Apply) and re.search(
            r"\.(ext|trunc[if]|fpto|[su]itofp|index_)", step.op
        ):
            return scalar.cast(step.args[0], dtype, unsigned="ui" in step.op)
        return replace(step, dtype=dtype)

    def convert(array: Array, dtype: DType) -> Array:
        with np.errstate(over="ignore"):
            return array.astype(dtype.numpy)

    def change(node: Node) -> Node:
        type_ = replace(node.type, dtype=to.get(node.type.dtype, node.type.dtype))
        if isinstance(node, model.Constant):
            return constant(convert(node.array, type_.dtype), type_)
        if isinstance(node, Structured):
            node = replace(node, yields=tuple(scalar.rewrite(x, retype) for x in node.yields))
        return replace(node, type=type_)

    program = subject.program
    bodies = (x for node in program.nodes if isinstance(node, Structured) for x in node.yields)
    if any(isinstance(x, Apply) and x.op == "arith.bitcast" for x in scalar.walk(*bodies)):
        return None
    nodes = tuple(map(change, program.nodes))
    values = {x: convert(subject.values[x], nodes[x].type.dtype) for x in program.inputs}
    return Subject(Program(nodes, program.results), values)
