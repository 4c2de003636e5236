"""The shrink passes that simplify what an op computes, and in which types."""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import loop_of
from mlirfuzz.program.build import constant
from mlirfuzz.program.dtypes import PLAIN_DTYPES, Array, DType
from mlirfuzz.program.model import Node, Program, Structured
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import Apply, Element, Gather, Scalar
from mlirfuzz.reduce.subject import Edit, Subject

_LONG_BODY = 16


def drop_zero_points(subject: Subject) -> Iterator[Edit]:
    def edit(index: int, current: Subject) -> Subject | None:
        op = current.program.nodes[index]
        assert isinstance(op, Structured)
        row = NAMED_OPS[op.name.removeprefix("quantized_").removesuffix("_q")]
        operands = op.operands[:2] + op.operands[-1:]
        body = row.body([current.program.nodes[operand].type.dtype for operand in operands])
        maps = op.maps[:2] + op.maps[-1:]
        plain = replace(op, name=row.name, operands=operands, maps=maps, yields=(body,))
        return current.with_node(index, plain)

    for index, node in enumerate(subject.program.nodes):
        if (
            isinstance(node, Structured)
            and node.name in NAMED_OPS
            and NAMED_OPS[node.name].quantized
        ):
            yield partial(edit, index)


def simplify_bodies(subject: Subject) -> Iterator[Edit]:
    """Replace a step of a generic op's body by one of its arguments."""

    def edit(index: int, old: Scalar, new: Scalar, current: Subject) -> Subject | None:
        op = current.program.nodes[index]
        assert isinstance(op, Structured)
        yields = tuple(scalar.rewrite(y, lambda x: new if x == old else x) for y in op.yields)
        simpler = _without_unused_operands(replace(op, yields=yields))
        return current.with_node(index, simpler) if simpler else None

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Structured) and node.name == "generic":
            steps = list(scalar.walk(*node.yields))
            # A reduction that ignores its accumulator depends on the order of its loops.
            fixed = _accumulating(node, steps) if any(node.reductions) else set()
            free = [step for step in steps if step not in fixed]
            # A long body loses most of its steps at once.
            for stride in (
                len(free) >> n for n in range(1, (len(free) // _LONG_BODY).bit_length() + 1)
            ):
                for earlier, step in reversed(list(pairwise(free[::-stride][::-1]))):
                    if isinstance(step, Apply) and earlier.dtype is step.dtype:
                        yield partial(edit, index, step, earlier)
            for step in reversed(free):
                for arg in step.args if isinstance(step, Apply) else ():
                    if arg.dtype is step.dtype:
                        yield partial(edit, index, step, arg)


def drop_attributes(subject: Subject) -> Iterator[Edit]:
    """Drop an attribute that we do not interpret. If the failure needs it, it stays."""

    def edit(index: int, name: str, current: Subject) -> Subject:
        node = current.program.nodes[index]
        kept = tuple(entry for entry in node.attributes if entry[0] != name)
        return current.with_node(index, replace(node, attributes=kept))

    for index, node in enumerate(subject.program.nodes):
        for name, _ in node.attributes:
            yield partial(edit, index, name)


def use_plain_dtypes(subject: Subject) -> Iterator[Edit]:
    """Turn floats into f32 and integers into i32, all at once and then a type at a time."""
    others = sorted({node.type.dtype for node in subject.program.nodes} - set(PLAIN_DTYPES))
    for dtypes in [others, *([dtype] for dtype in others)]:
        yield partial(retyping, {x: DType.F32 if x.is_float else DType.I32 for x in dtypes})


def simplify_constants(subject: Subject) -> Iterator[Edit]:
    def edit(index: int, value: int, current: Subject) -> Subject:
        return current.with_node(index, constant(value, current.program.nodes[index].type))

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, model.Constant):
            yield from (partial(edit, index, value) for value in (0, 1))


def _accumulating(op: Structured, steps: list[Scalar]) -> set[Scalar]:
    """Those of its steps that depend on an accumulator."""
    found: set[Scalar] = set()
    for step in steps:
        if isinstance(step, Element) and step.operand >= op.input_count:
            found.add(step)
        if isinstance(step, Apply | Gather) and not found.isdisjoint(step.args):
            found.add(step)
    return found


def _without_unused_operands(op: Structured) -> Structured | None:
    used = {x.operand for x in scalar.walk(*op.yields) if isinstance(x, Element | Gather)}
    kept = [n for n in range(len(op.operands)) if n in used or op.input_count <= n < len(op.maps)]
    maps = tuple(op.maps[number] for number in kept if number < len(op.maps))
    if len({loop_of(expr) for indexing in maps for expr in indexing} - {None}) < len(op.reductions):
        return None  # A conv that kept its filter only for its shape would puzzle the reader.

    def renumber(x: Scalar) -> Scalar:
        return replace(x, operand=kept.index(x.operand)) if isinstance(x, Element | Gather) else x

    yields = tuple(scalar.rewrite(step, renumber) for step in op.yields)
    return replace(op, operands=tuple(op.operands[n] for n in kept), maps=maps, yields=yields)


def retyping(to: dict[DType, DType], subject: Subject) -> Subject | None:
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
            node = replace(node, yields=within(node.yields))
        if isinstance(node, model.Ordering):
            node = replace(node, region=within(node.region))
        if isinstance(node, model.Composite):
            values = {x.name: within(getattr(node.op, x.name)) for x in fields(node.op)}
            node = replace(node, op=replace(node.op, **values))
        return replace(node, type=type_)

    def within(value: Any) -> Any:
        """Any attribute of an op, with the types in it changed."""
        if isinstance(value, DType):
            return to.get(value, value)
        if isinstance(value, Scalar):
            return scalar.rewrite(value, retype)
        if isinstance(value, Program):
            return Program(tuple(map(change, value.nodes)), value.results)
        return tuple(map(within, value)) if isinstance(value, tuple) else value

    program = subject.program
    if any(isinstance(x, Apply) and x.op == "arith.bitcast" for x in program.scalar_steps()):
        return None
    for op in (node.op for node in program.all_nodes() if isinstance(node, model.Composite)):
        if not op.source_types.issuperset(to.get(dtype, dtype) for dtype in op.source_types):
            return None
    nodes = tuple(map(change, program.nodes))
    values = {x: convert(subject.values[x], nodes[x].type.dtype) for x in program.inputs}
    return Subject(Program(nodes, program.results), values)
