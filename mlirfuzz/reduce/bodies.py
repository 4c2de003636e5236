"""The shrink passes that simplify what an op computes, and in which types."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import loop_of
from mlirfuzz.program.build import constant
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Node, Program, Structured
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import Apply, Element, Gather, Scalar
from mlirfuzz.reduce.subject import PLAIN_DTYPES, Edit, Subject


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
        simpler = _without_unused_operands(replace(op, yields=yields))
        return current.with_node(place, simpler) if simpler else None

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


def _without_unused_operands(op: Structured) -> Structured | None:
    used = {x.operand for x in scalar.walk(*op.yields) if isinstance(x, Element | Gather)}
    kept = [n for n in range(len(op.operands)) if n in used or op.input_count <= n < len(op.maps)]
    maps = tuple(op.maps[number] for number in kept if number < len(op.maps))
    if len({loop_of(index) for indexing in maps for index in indexing} - {None}) < len(
        op.reductions
    ):
        return None  # A conv that kept its filter only for its shape would puzzle the reader.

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
    if any(isinstance(x, Apply) and x.op == "arith.bitcast" for x in program.scalar_steps()):
        return None
    nodes = tuple(map(change, program.nodes))
    values = {x: convert(subject.values[x], nodes[x].type.dtype) for x in program.inputs}
    return Subject(Program(nodes, program.results), values)
