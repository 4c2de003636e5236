"""The shrink passes over composite ops. An op that the failure needs stays whole."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from mlirfuzz.program.affine import name_of, variable, variables
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.edit import fitted, inline, without_unused_inputs
from mlirfuzz.program.model import Composite, Input, Insert, LaterResult, Program, Slice, Supply
from mlirfuzz.reduce import bodies, graph
from mlirfuzz.reduce.resize import refit
from mlirfuzz.reduce.subject import Edit, Subject


def decompose(subject: Subject) -> Iterator[Edit]:
    """Replace a composite by its decomposition, or by a part of that."""

    def instead(opened: Subject, edit: Edit, _: Subject) -> Subject | None:
        return edit(opened)

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Composite):
            opened = Subject.of(inline(subject.program, {index}), subject.inputs)
            yield partial(instead, opened, lambda whole: whole)
            for cut in graph.return_earlier, graph.pass_in_values, graph.bypass_ops:
                yield from (partial(instead, opened, edit) for edit in cut(opened))


def simplify_composites(subject: Subject) -> Iterator[Edit]:
    """Try each op's own simpler forms, such as attention without its mask."""

    def edit(
        index: int, op: CompositeOp, operands: Sequence[int], current: Subject
    ) -> Subject | None:
        node = current.program.nodes[index]
        assert isinstance(node, Composite)
        types = tuple(current.program.nodes[operand].type for operand in operands)
        later = [
            x
            for x in current.program.nodes
            if isinstance(x, LaterResult) and x.operands == (index,)
        ]
        if any(x.number >= len(op.decomposition(types).results) for x in later):
            return None
        return refit(
            current, current.with_node(index, replace(node, op=op, operands=tuple(operands)))
        )

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Composite):
            for op, operands in node.op.simpler(node.operands):
                yield partial(edit, index, op, operands)


def shrink_bodies(subject: Subject) -> Iterator[Edit]:
    """Drop ops within a loop, a branch or a function, and the operands that are then unused."""
    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Composite) and node.op.bodies():
            current = _fitted_bodies(subject, node)
            yield partial(_with_bodies, index, current, None)
            for name, body in current.items():
                inner = Subject(body, {})
                for edit in chain(graph.bypass_ops(inner), bodies.simplify_bodies(inner)):
                    if edited := edit(inner):
                        yield partial(_with_bodies, index, current | {name: edited.program}, None)
                for lower in _with_lower_offsets(body, node.op.own_extents()):
                    yield partial(_with_bodies, index, current | {name: lower}, None)
                yield from _hoisting(index, node, current, name)


def _fitted_bodies(subject: Subject, node: Composite) -> dict[str, Program]:
    types = [subject.program.nodes[operand].type for operand in node.operands]
    nested = node.op.bodies().items()
    return {name: fitted(body, types[len(types) - len(body.inputs) :]) for name, body in nested}


def _with_lower_offsets(body: Program, counters: set[str]) -> Iterator[Program]:
    """The body with one slice at the start of its tensor, moving by one element a trip at most."""
    for index, node in enumerate(body.nodes):
        if isinstance(node, Slice | Insert):
            moving = (
                map(variable, sorted(variables(offset) & counters)) for offset in node.offsets
            )
            for offsets in (0,) * len(node.offsets), tuple(map(sum, moving)):
                yield Subject(body, {}).with_node(index, replace(node, offsets=offsets)).program


def _hoisting(index: int, node: Composite, nested: dict[str, Program], name: str) -> Iterator[Edit]:
    """Pass in a tensor in place of one that a body computes."""
    body = nested[name]
    several = {x.operands[0] for x in body.nodes if isinstance(x, LaterResult)}
    for inner, old in reversed(list(enumerate(body.nodes))):
        is_plain = all(isinstance(dim, int) or name_of(dim) for dim in old.type.shape)
        if node.operands and is_plain and not isinstance(old, Supply) and inner not in several:
            new = Input(old.type, ())
            widened = {x: replace(each, nodes=(*each.nodes, new)) for x, each in nested.items()}
            widened[name] = graph.redirected(widened[name], inner, len(body.nodes))
            yield partial(_with_bodies, index, widened, new)


def _with_bodies(
    index: int, nested: dict[str, Program], new: Input | None, subject: Subject
) -> Subject:
    """The subject with these bodies in its op. They may take a `new` input last."""
    program, node = subject.program, subject.program.nodes[index]
    assert isinstance(node, Composite)
    operands = node.operands
    if new is not None:
        shape = new.type.sized(subject.extents)
        values = (np.arange(prod(shape)) % 3 + 1).reshape(shape).astype(new.type.dtype.numpy)
        operands += (len(program.nodes),)
        subject = Subject(
            replace(program, nodes=(*program.nodes, new)), {**subject.values, operands[-1]: values}
        )
    some = next(iter(nested.values()))
    first = len(operands) - len(some.inputs)
    trimmed, kept = without_unused_inputs(list(nested.values()), node.op.carried())
    fields: dict[str, Any] = dict(zip(nested, trimmed, strict=True))
    operands = (*operands[:first], *(operands[first + number] for number in kept))
    return subject.with_node(index, replace(node, op=replace(node.op, **fields), operands=operands))
