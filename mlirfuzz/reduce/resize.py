"""Changing one size in a program, and with it every size that depends on that one.

Each static dim and each dynamic extent is an unknown, and `program.shapes` says what ties them.
"""

from bisect import bisect_left
from collections.abc import Mapping, Set
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from mlirfuzz.program import model
from mlirfuzz.program.affine import name_of, substitute, variable, variables
from mlirfuzz.program.build import constant
from mlirfuzz.program.composite import Indices
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Extents, Node, Program, Shape
from mlirfuzz.program.roles import input_roles
from mlirfuzz.program.shapes import Demand, program_demands
from mlirfuzz.program.solve import solve
from mlirfuzz.reduce.subject import Subject

# Reshapes make the search branch. It gives up after this many steps.
_STEPS = 400
_GREATEST_SIZE = 1 << 24


def sizes_of(subject: Subject) -> dict[str, int]:
    """Every unknown, at its present size."""
    return subject.extents | {
        _unknown(index, axis): dim
        for index, node in enumerate(subject.program.nodes)
        for axis, dim in enumerate(node.type.shape)
        if isinstance(dim, int)
    }


def free_sizes(subject: Subject) -> dict[str, int]:
    """One unknown of each set that must be equal."""
    sizes = sizes_of(subject)
    equals = {name: {name} for name in sizes}
    for demand in _demands(subject.program):
        left, right = name_of(demand.have), name_of(demand.need)
        if left and right and not demand.room:
            merged = equals[left] | equals[right]
            equals |= dict.fromkeys(merged, merged)
    return {name: size for name, size in sizes.items() if name == min(equals[name])}


def resize(
    before: Subject,
    after: Subject,
    changes: Mapping[str, int],
    *,
    keep_slack: bool = True,
    where: float = 0,
) -> Subject | None:
    """Make the shapes of `after`, an edit of `before`, agree again once `changes` are applied.

    Other sizes move in the same direction. An array that grows repeats its elements.
    With `keep_slack`, an operand keeps its number of unused rows, on which many bugs depend.
    `where` is the part of each array that stays, from 0 for its start to 1 for its end.
    """
    sizes = sizes_of(before)
    old, new = ([x for x in _demands(each.program) if not x.inner] for each in (before, after))
    if len(old) != len(new):
        return None
    goals = [
        Demand(x.have, x.need + was.slack(sizes)) if keep_slack or not was.room else x
        for was, x in zip(old, new, strict=True)
    ]
    goals += [x for x in _demands(after.program) if x.inner]
    start = sizes | dict(changes)
    towards = partial(_crossing, grow=any(size > sizes[name] for name, size in changes.items()))
    solved = solve(goals, start, unknowns=_names, candidates=towards, steps=_STEPS, fixed=changes)
    return None if solved is None else _apply(after, solved, where)


def refit(before: Subject, after: Subject) -> Subject | None:
    """Make the shapes of `after`, in which a stride or the like has changed, agree again."""
    return resize(before, after, {}) or resize(before, after, {}, keep_slack=False)


def _unknown(index: int, axis: int) -> str:
    return f"n{index:04}_{axis}"


def _names(demand: Demand) -> list[str]:
    return [*sorted(variables(demand.have)), *sorted(variables(demand.need))]


@lru_cache(maxsize=4)
def _demands(program: Program) -> list[Demand]:
    shapes = [
        tuple(
            variable(_unknown(index, axis)) if isinstance(dim, int) else dim
            for axis, dim in enumerate(node.type.shape)
        )
        for index, node in enumerate(program.nodes)
    ]
    return [x for x in program_demands(program, shapes) if x.have != x.need]


def _crossing(demand: Demand, name: str, sizes: Extents, _: Set[str], *, grow: bool) -> range:
    """The slack moves one way with each unknown, so only where it crosses zero is worth a try."""
    above = demand.slack(sizes) > 0

    def crossed(size: int) -> bool:
        slack = demand.slack({**sizes, name: size})
        return slack <= 0 if above else slack >= 0

    others = range(sizes[name] + 1, _GREATEST_SIZE) if grow else range(sizes[name] - 1, 0, -1)
    return others[bisect_left(others, True, key=crossed) :][:1]


def _apply(subject: Subject, sizes: dict[str, int], where: float) -> Subject:
    def resized(index: int, node: Node) -> Node:
        dims = enumerate(node.type.shape)
        shape: Shape = tuple(sizes.get(_unknown(index, axis), dim) for axis, dim in dims)
        type_ = replace(node.type, shape=shape)
        if isinstance(node, model.Constant) and type_ != node.type:
            return constant(_crop(node.array, type_.sized({}), where), type_)
        return replace(node, type=type_)

    nodes = tuple(resized(index, node) for index, node in enumerate(subject.program.nodes))
    values = {
        index: _crop(subject.values[index], nodes[index].type.sized(sizes), where)
        for index in subject.program.inputs
    }
    program = Program(nodes, subject.program.results)
    for number, role in input_roles(program).items():
        if isinstance(role, Indices):
            index, bound = program.inputs[number], max(substitute(role.bound, sizes), 1)
            values[index] = np.asarray(values[index].astype(np.int64) % bound, values[index].dtype)
    return Subject(program, values)


def _crop(array: Array, shape: tuple[int, ...], where: float) -> Array:
    if any(new > old for old, new in zip(array.shape, shape, strict=True)):
        return np.resize(array, shape)
    starts = [round((old - new) * where) for old, new in zip(array.shape, shape, strict=True)]
    part = tuple(slice(start, start + size) for start, size in zip(starts, shape, strict=True))
    return np.array(array[part], array.dtype, order="C")
