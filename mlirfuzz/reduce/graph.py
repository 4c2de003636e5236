"""The shrink passes that drop ops."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from mlirfuzz.oracle.evaluate import evaluate_nodes
from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, name_of, variable, variables
from mlirfuzz.program.build import constant
from mlirfuzz.program.model import Node, Program
from mlirfuzz.reduce.subject import Edit, Subject

_LEAVES = model.Input | model.Empty | model.Constant


def return_earlier(subject: Subject) -> Iterator[Edit]:
    """Return one value alone, which drops every op that it does not need."""
    for index, node in enumerate(subject.program.nodes):
        if not isinstance(node, _LEAVES) and not node.type.scalar:
            yield partial(_returning, (index,))
    results = subject.program.results
    for number in range(len(results) if len(results) > 2 else 0):
        yield partial(_returning, results[:number] + results[number + 1 :])


def pass_in_values(subject: Subject) -> Iterator[Edit]:
    """Pass in what an op computes, or make it a constant if it is a scalar.

    A dynamic `tensor.empty` is passed in too, in place of an input that only supplied its size.
    """
    program = subject.program
    values = cache(lambda: evaluate_nodes(program, subject.inputs))

    def edit(index: int, current: Subject) -> Subject:
        type_ = current.program.nodes[index].type
        array = np.array(values()[index].value.astype(type_.dtype.numpy), order="C")
        if type_.scalar:
            return current.with_node(index, constant(array, type_))
        passed = current.with_node(index, model.Input(type_, ())).with_value(index, array)
        return _with_own_extents(passed, index)

    first_results = {x.operands[0] for x in program.nodes if isinstance(x, model.LaterResult)}
    staying = {*program.results, *first_results}
    for index, node in reversed(list(enumerate(program.nodes))):
        sized = isinstance(node, model.Empty) and any(map(variables, node.type.shape))
        if (sized or not isinstance(node, _LEAVES)) and index not in staying:
            yield partial(edit, index)


def bypass_ops(subject: Subject) -> Iterator[Edit]:
    """Use an op's operand in place of its result, where their types allow."""
    nodes = subject.program.nodes

    def edit(index: int, operand: int, current: Subject) -> Subject:
        return Subject(redirected(current.program, index, operand), current.values)

    for index, node in enumerate(nodes):
        for operand in node.operands:
            if nodes[operand].type == node.type and not isinstance(nodes[operand], model.Empty):
                yield partial(edit, index, operand)


def redirected(program: Program, old: int, new: int) -> Program:
    """The program with the node at `new` used wherever the node at `old` was."""

    def moved(indices: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new if index == old else index for index in indices)

    nodes = tuple(
        node
        if isinstance(node, model.LaterResult)
        else replace(node, operands=moved(node.operands))
        for node in program.nodes
    )
    return Program(nodes, moved(program.results))


def _with_own_extents(subject: Subject, index: int) -> Subject:
    """Give each worked-out dim of a new input an extent, in every shape that has that dim."""
    program = subject.program
    extents: dict[Expr, Expr] = {
        dim: variable(f"new{index}_{axis}")
        for axis, dim in enumerate(program.nodes[index].type.shape)
        if variables(dim) and not name_of(dim)
    }

    def change(node: Node) -> Node:
        shape = tuple(extents.get(dim, dim) for dim in node.type.shape)
        return replace(node, type=replace(node.type, shape=shape))

    return Subject(replace(program, nodes=tuple(map(change, program.nodes))), subject.values)


def _returning(results: tuple[int, ...], subject: Subject) -> Subject:
    return Subject(replace(subject.program, results=results), subject.values)
