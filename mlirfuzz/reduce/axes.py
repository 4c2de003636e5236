"""Edits that remove or reorder the axes of tensors, and with them the loops of generic ops."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr, loop, loop_of, substitute
from mlirfuzz.program.build import constant
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Node, Program, Structured
from mlirfuzz.program.scalar import Gather, Literal, LoopIndex, Scalar
from mlirfuzz.reduce.subject import Subject


class Axis(NamedTuple):
    """An axis of a node's value or, with `is_loop`, a loop of its op."""

    node: int
    number: int
    is_loop: bool = False


def is_generic(node: Node) -> bool:
    """Whether the node is an op that takes any indexing maps, and that we may rewrite."""
    return (
        isinstance(node, Structured)
        and node.name in ("generic", "fill")
        and len(node.yields) == 1
        and not node.attributes
    )


def unit_axes(subject: Subject) -> list[frozenset[Axis]]:
    """The sets of axes and loops that have size 1, and that can only be dropped together."""
    program = subject.program
    tied: dict[Axis, set[Axis]] = defaultdict(set)
    for index, node in enumerate(program.nodes):
        if isinstance(node, Structured):
            init = node.operands[node.input_count]
            pairs = [(Axis(index, n), Axis(init, n)) for n in range(len(node.type.shape))]
            for operand, indexing in zip(node.operands, node.maps, strict=False):
                loops = ((n, loop_of(expr)) for n, expr in enumerate(indexing))
                pairs += [
                    (Axis(operand, n), Axis(index, x, True)) for n, x in loops if x is not None
                ]
            for one, other in pairs:
                tied[one].add(other)
                tied[other].add(one)
    found: dict[frozenset[Axis], None] = {}
    for index, node in enumerate(program.nodes):
        for number in (n for n, dim in enumerate(node.type.shape) if dim == 1):
            members = {Axis(index, number)}
            while more := set().union(*(tied[x] for x in members)) - members:
                members |= more
            found[frozenset(members)] = None
    return [axes for axes in found if _can_change(program, {x.node for x in axes})]


def without_axes(subject: Subject, dropped: Collection[Axis]) -> Subject:
    """`dropped` is a union of `unit_axes`."""
    nodes = subject.program.nodes
    for index in {axis.node for axis in dropped if not axis.is_loop}:
        kept = [n for n in range(len(nodes[index].type.shape)) if Axis(index, n) not in dropped]
        subject = _with_axes(subject, index, kept)
    for index in {axis.node for axis in dropped if axis.is_loop}:
        op = subject.program.nodes[index]
        assert isinstance(op, Structured)
        kept = [n for n in range(len(op.reductions)) if Axis(index, n, True) not in dropped]
        subject = subject.with_node(index, with_loops(op, kept))
    return subject


def transposed(subject: Subject, index: int, order: Sequence[int]) -> Subject | None:
    """With the axes of a value in `order`, and so those of the inits and results tied to it."""
    if list(order) == sorted(order):
        return subject
    program = subject.program
    ties = [
        {number, node.operands[node.input_count]}
        for number, node in enumerate(program.nodes)
        if isinstance(node, Structured)
    ]
    tied = {index}
    while more := set().union(*(pair for pair in ties if pair & tied)) - tied:
        tied |= more
    if not _can_change(program, tied):
        return None
    for member in tied:
        subject = _with_axes(subject, member, order)
    for member in tied:
        node = subject.program.nodes[member]
        if isinstance(node, Structured) and node.name == "fill":
            subject = subject.with_node(member, with_loops(node, order))
    return subject


def with_loops(op: Structured, kept: Sequence[int]) -> Structured:
    """The op with the loops `kept`, in that order. The others stay at their first iteration."""
    renamed: dict[str, Expr] = {f"d{number}": 0 for number in range(len(op.reductions))}
    renamed |= {f"d{old}": loop(new) for new, old in enumerate(kept)}

    def renumber(step: Scalar) -> Scalar:
        if not isinstance(step, LoopIndex):
            return step
        return LoopIndex(kept.index(step.loop)) if step.loop in kept else Literal(0, DType.INDEX)

    return replace(
        op,
        maps=tuple(tuple(substitute(expr, renamed) for expr in each) for each in op.maps),
        reductions=tuple(op.reductions[number] for number in kept),
        yields=tuple(scalar.rewrite(step, renumber) for step in op.yields),
    )


def _can_change(program: Program, values: Collection[int]) -> bool:
    """Whether these values, and all their users, can take another rank or order of axes."""
    leaves = model.Input | model.Empty | model.Constant
    return all(
        is_generic(node) or isinstance(node, leaves)
        for index, node in enumerate(program.nodes)
        if index in values or any(operand in values for operand in node.operands)
    )


def _with_axes(subject: Subject, index: int, kept: Sequence[int]) -> Subject:
    """A value with only the axes `kept`, in that order, and its users indexing it to match."""
    node = subject.program.nodes[index]
    others = [n for n in range(len(node.type.shape)) if n not in kept]

    def moved(array: Array) -> Array:
        shape = [array.shape[n] for n in kept]
        return np.array(array.transpose([*kept, *others]).reshape(shape), order="C")

    type_ = replace(node.type, shape=tuple(node.type.shape[n] for n in kept))
    if isinstance(node, model.Constant):
        subject = subject.with_node(index, constant(moved(node.array), type_))
    else:
        subject = subject.with_node(index, replace(node, type=type_))
    if isinstance(node, model.Input):
        subject = subject.with_value(index, moved(subject.values[index]))
    for number, user in enumerate(subject.program.nodes):
        if isinstance(user, Structured) and index in user.operands:
            subject = subject.with_node(number, _indexing(user, index, kept))
    return subject


def _indexing(op: Structured, value: int, kept: Sequence[int]) -> Structured:
    def regather(step: Scalar) -> Scalar:
        if isinstance(step, Gather) and op.operands[step.operand] == value:
            return Gather(step.operand, tuple(step.args[n] for n in kept), step.dtype)
        return step

    maps = tuple(
        tuple(indexing[n] for n in kept) if operand == value else indexing
        for operand, indexing in zip(op.operands, op.maps, strict=False)
    )
    return replace(op, maps=maps, yields=tuple(scalar.rewrite(x, regather) for x in op.yields))
