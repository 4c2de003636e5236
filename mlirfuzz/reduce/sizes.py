"""The shrink passes that lower sizes, strides and pads."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from mlirfuzz.program.affine import Affine, Expr
from mlirfuzz.program.edit import substitute_extents
from mlirfuzz.program.model import Composite, Structured
from mlirfuzz.reduce.resize import free_sizes, refit, resize, sizes_of
from mlirfuzz.reduce.subject import Edit, Subject

T = TypeVar("T")

_PARTS = 8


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

    def edit(index: int, target: tuple[str, int], value: int, current: Subject) -> Subject | None:
        def change(field: str, position: int, amount: Expr) -> Expr:
            return value if (field, position) == target else amount

        node = current.program.nodes[index]
        if isinstance(node, Composite):
            node = replace(node, op=node.op.with_amounts(change))
        return refit(current, current.with_node(index, node.with_amounts(change)))

    def edit_map(
        index: int, operand: int, axis: int, term: int, factor: int, current: Subject
    ) -> Subject | None:
        op = current.program.nodes[index]
        assert isinstance(op, Structured)
        expr = op.maps[operand][axis]
        assert isinstance(expr, Affine)
        expr = replace(expr, terms=put(expr.terms, term, (expr.terms[term][0], factor)))
        maps = put(op.maps, operand, put(op.maps[operand], axis, expr))
        return refit(current, current.with_node(index, replace(op, maps=maps)))

    for index, node in enumerate(subject.program.nodes):
        holder = node.op if isinstance(node, Composite) else node
        for field, position, amount in holder.amounts():
            for less in lowered(amount, holder.least[field]):
                yield partial(edit, index, (field, position), less)
        for operand, indexing in enumerate(node.maps if isinstance(node, Structured) else ()):
            for axis, expr in enumerate(indexing):
                for term, (_, factor) in enumerate(() if isinstance(expr, int) else expr.terms):
                    for less in lowered(factor, 1):
                        yield partial(edit_map, index, operand, axis, term, less)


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


def keep_later_parts(subject: Subject) -> Iterator[Edit]:
    """Keep a part of an axis other than its start, for a fault that one rare value brings out."""

    def edit(name: str, part: int, current: Subject) -> Subject | None:
        if (size := sizes_of(current).get(name, 1)) == 1:
            return None
        return resize(current, current, {name: -(-size // _PARTS)}, where=part / (_PARTS - 1))

    for name in free_sizes(subject):
        yield from (partial(edit, name, part) for part in range(1, _PARTS))


def _resizing(changes: dict[str, int], keep_slack: bool, subject: Subject) -> Subject | None:
    sizes = sizes_of(subject)
    if not all(0 < size < sizes.get(name, 0) for name, size in changes.items()):
        return None
    return resize(subject, subject, changes, keep_slack=keep_slack)
