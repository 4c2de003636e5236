"""Shrink passes for IR of any dialect that the interpreter can judge.

A pass yields edits, the boldest first. An edit may guess: `iree-opt` verifies what it makes, and
the interpreter works out the expected results anew.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.types import IrType, Kind, parse_type
from mlirfuzz.program.dtypes import Array
from mlirfuzz.reduce.draft import Draft, IrSubject, rename, uses

Evaluate: TypeAlias = Callable[[Draft], Sequence[Array]]
"""Gives the results of a draft."""
Edit: TypeAlias = Callable[[Evaluate], Draft]

_SUPPLIERS = ("arith.constant", "tensor.empty", "tensor.dim", "builtin.module")
_LONGEST_PLAIN_CONSTANT = 200
_INDEX = parse_type("index")


def is_supplier(op: Op) -> bool:
    """Whether it is so plain that a case is no simpler without it."""
    value = op.attributes.get("value", "")
    is_bulky = len(value) > _LONGEST_PLAIN_CONSTANT or re.search('"blob|dense_resource', value)
    return op.name in _SUPPLIERS and not is_bulky


def _edit(subject: IrSubject, change: Callable[..., None], *arguments: object) -> Edit:
    def edit(_: Evaluate) -> Draft:
        change(draft := Draft(subject), *arguments)
        return draft

    return edit


def _is_passable(type_: IrType) -> bool:
    return type_.kind is Kind.TENSOR and not type_.is_complex and not type_.attributes


def _top_ops(draft: Draft) -> list[Op]:
    """The ops that do the function's work, if it has just one block."""
    ops = draft.entry.ops[:-1] if len(draft.function.regions[0].blocks) == 1 else []
    return [op for op in ops if not is_supplier(op)]


def run_cleanups(subject: IrSubject) -> Iterator[Edit]:
    def run(draft: Draft, passes: tuple[str, ...]) -> None:
        draft.passes = passes

    for passes in (), ("--inline", "--symbol-dce"), ("--canonicalize", "--cse"):
        yield _edit(subject, run, passes)


def unwrap_buffer_views(subject: IrSubject) -> Iterator[Edit]:
    """Front ends lower to functions of buffer views and fences. Tensors are plainer."""
    for name in f"{subject.function}$async", subject.function:
        function = Draft(subject).module.root.symbols.get(name)
        if function and "iree.abi.stub" in function.attributes:
            yield _edit(subject, _take_tensors, name)
            return


def _take_tensors(draft: Draft, name: str) -> None:
    outer, draft.function = draft.function, draft.module.root.symbols[name]
    attributes = {x: y for x, y in outer.attributes.items() if not x.startswith("iree.")}
    draft.function.attributes = attributes | {"function_type": ""}
    if outer is not draft.function:
        draft.replace(outer, ())
    types = dict(zip(draft.entry.arguments, draft.entry.argument_types, strict=True))
    results = dict(
        zip(draft.entry.ops[-1].operands, draft.entry.ops[-1].operand_types, strict=True)
    )
    types |= {op.operands[0]: op.type for op in draft.entry.ops if op.name == "hal.tensor.import"}
    draft.entry.argument_types = tuple(types[name] for name in draft.entry.arguments)
    for op in list(draft.entry.ops):
        if op.name == "hal.buffer_view.dim":
            axis = draft.constant(op.attr("index"), _INDEX)
            operands = {op.operands[0]: types[op.operands[0]], axis.results[0]: _INDEX}
            dim = draft.new_op("tensor.dim", _INDEX, operands)
            draft.replace(op, dim.results, [axis, dim])
        elif op.name.startswith("hal."):
            if op.name == "hal.tensor.export":
                results[op.results[0]] = op.operand_types[0]
            draft.replace(op, op.operands)
    draft.entry.ops[-1].operand_types = tuple(results.values())


def drop_results(subject: IrSubject) -> Iterator[Edit]:
    def keep(draft: Draft, numbers: Sequence[int]) -> None:
        for end in draft.returns():
            end.operands = tuple(end.operands[number] for number in numbers)
            end.operand_types = tuple(end.operand_types[number] for number in numbers)

    every = range(len(Draft(subject).returns()[0].operands))
    for number in every if len(every) > 1 else ():
        yield _edit(subject, keep, [number])
    for number in every if len(every) > 2 else ():
        yield _edit(subject, keep, [other for other in every if other != number])


def _by_halves(count: int) -> Iterator[int]:
    """The positions below `count`, spread so that a few of them come near to any position."""
    seen: set[int] = set()
    for level in range(1, count.bit_length() + 2):
        for position in (count * part >> level for part in range(1 << level)):
            if position not in seen:
                seen.add(position)
                yield position


def return_earlier(subject: IrSubject) -> Iterator[Edit]:
    def end_at(draft: Draft, line: int) -> None:
        op = draft.by_line[line]
        draft.set_results(dict(zip(op.results, op.result_types, strict=True)))
        del draft.entry.ops[draft.entry.ops.index(op) + 1 : -1]

    ops = [op for op in _top_ops(Draft(subject))[:-1] if op.results and _is_passable(op.type)]
    for position in _by_halves(len(ops)) if ops else ():
        yield _edit(subject, end_at, ops[position].line)


def take_as_arguments(subject: IrSubject) -> Iterator[Edit]:
    """What the first ops compute, and then what any one op computes, becomes an input."""
    lines = [op.line for op in _top_ops(Draft(subject)) if op.results][:-1]
    for position in _by_halves(len(lines)) if lines else ():
        yield partial(_precomputed, subject, lines[: len(lines) - position])
    for line in reversed(lines[1:]):
        yield partial(_precomputed, subject, [line])


def _precomputed(subject: IrSubject, lines: Sequence[int], evaluate: Evaluate) -> Draft:
    draft, probe = Draft(subject), Draft(subject)
    ops = [draft.by_line[line] for line in lines]
    ops = [op for op in ops if all(_is_passable(x) or _is_integer(x) for x in op.result_types)]
    used = uses(set(draft.entry.ops) - set(ops))
    types = {
        x: y for op in ops for x, y in zip(op.results, op.result_types, strict=True) if x in used
    }
    probe.set_results(types)
    values = dict(zip(types, evaluate(probe), strict=True))
    for op in ops:
        constants, results = [], []
        for name, type_ in zip(op.results, op.result_types, strict=True):
            if name not in values:
                results.append(name)
            elif _is_integer(type_):
                constants.append(draft.constant(int(values[name]), type_))
                results += constants[-1].results
            else:
                results.append(draft.add_argument(type_, values[name]))
        draft.replace(op, results, constants)
    return draft


def _is_integer(type_: IrType) -> bool:
    return type_.kind is Kind.SCALAR and type_.element.startswith("i")


def delete_statements(subject: IrSubject) -> Iterator[Edit]:
    """Other functions, globals, stores, assertions and all else that has no result."""

    def delete(draft: Draft, line: int) -> None:
        draft.replace(draft.by_line[line], ())

    draft = Draft(subject)
    for op in reversed(list(draft.module.root.walk())[1:]):
        is_terminator = op.parent is not draft.module.root and op is draft.place(op)[1].ops[-1]
        if not op.results and not is_terminator and op is not draft.function:
            yield _edit(subject, delete, op.line)


def bypass_ops(subject: IrSubject) -> Iterator[Edit]:
    """An op's users get one of its operands instead, or a constant."""

    def bypass(draft: Draft, line: int, names: Sequence[str]) -> None:
        draft.replace(draft.by_line[line], names)

    def fix(draft: Draft, line: int, value: int) -> None:
        constant = draft.constant(value, draft.by_line[line].type)
        draft.replace(draft.by_line[line], constant.results, [constant])

    for op in Draft(subject).module.root.walk():
        if not op.results or is_supplier(op):
            continue
        operands = list(zip(op.operands, op.operand_types, strict=True))
        choices = (_stand_ins(op.result_types, each) for each in (operands, operands[::-1]))
        for names in filter(None, dict.fromkeys(choices)):
            yield _edit(subject, bypass, op.line, names)
        if len(op.results) == 1 and op.type.kind is Kind.SCALAR and not op.type.is_complex:
            yield from (_edit(subject, fix, op.line, value) for value in (1, 0))


def _stand_ins(types: Sequence[IrType], operands: Sequence[tuple[str, IrType]]) -> tuple[str, ...]:
    """For each type the first operand of that type that is still free, or nothing at all."""
    free, names = list(operands), []
    for type_ in types:
        if (found := next((pair for pair in free if pair[1] == type_), None)) is None:
            return ()
        free.remove(found)
        names.append(found[0])
    return tuple(names)


def inline_regions(subject: IrSubject) -> Iterator[Edit]:
    """A loop becomes its first trip, and a branch becomes one of its sides."""

    def inline(draft: Draft, line: int, number: int) -> None:
        op = draft.by_line[line]
        region = op.regions[number]
        first_trip = op.operands[:1] + op.operands[3:]
        rename(region, dict(zip(region.entry.arguments, first_trip, strict=False)))
        *body, end = region.entry.ops
        draft.replace(op, end.operands, body)

    for op in Draft(subject).module.root.walk():
        if op.name in ("scf.for", "scf.if", "scf.index_switch", "flow.dispatch.region"):
            for number, region in enumerate(op.regions):
                if len(region.blocks) == 1:
                    yield _edit(subject, inline, op.line, number)


def _smaller(size: int) -> list[int]:
    return sorted({x for x in (1, 2, 4, size // 2, size - 1) if 0 < x < size})


def shrink_sizes(subject: IrSubject) -> Iterator[Edit]:
    """All the dims of one size shrink together, with or without the constants of that value."""
    static = re.findall(rb"(?<=[<x])\d+(?=x)", subject.text)
    sizes = {*map(int, static), *(size for array in subject.inputs for size in array.shape)}
    for size in sorted(sizes, reverse=True):
        for smaller in _smaller(size):
            texts = (_resized(subject.text, size, smaller, constants=x) for x in (True, False))
            inputs = [
                array[tuple(slice(smaller if dim == size else dim) for dim in array.shape)]
                for array in subject.inputs
            ]
            for text in dict.fromkeys(texts):
                yield _edit(replace(subject, text=text, inputs=inputs), lambda draft: None)


def _resized(text: bytes, size: int, smaller: int, *, constants: bool) -> bytes:
    def in_list(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"\b%d\b" % size, b"%d" % smaller, match[0])

    text = re.sub(rb"(?<=[<x])%d(?=x)" % size, b"%d" % smaller, text)
    lists = rb"static(?:_sizes|_output_shape|UpperBound) = array<[^>]*>"
    return re.sub(lists + (rb"|value = \d+ : index" if constants else b""), in_list, text)


def plain_values(like: Array) -> list[Array]:
    """Inputs of the same type that are easy to read, the plainest first."""
    counting = np.arange(like.size).reshape(like.shape) % 100 + 1
    return [np.asarray(x).astype(like.dtype) for x in (counting * 0, counting * 0 + 1, counting)]


def simplify_inputs(subject: IrSubject) -> Iterator[Edit]:
    def put(draft: Draft, number: int, array: Array) -> None:
        draft.inputs[number] = array

    for number, array in enumerate(subject.inputs):
        yield from (_edit(subject, put, number, plain) for plain in plain_values(array))


IR_PASSES = (
    unwrap_buffer_views,
    run_cleanups,
    drop_results,
    return_earlier,
    take_as_arguments,
    delete_statements,
    inline_regions,
    bypass_ops,
    shrink_sizes,
    simplify_inputs,
)
