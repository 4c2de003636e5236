"""The ops that give resources as results, and the regions that hold them."""

from itertools import zip_longest

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.machine import (
    Frame,
    Leave,
    Rule,
    identity,
)
from mlirfuzz.interpret.stream.executables import dispatch
from mlirfuzz.interpret.stream.resources import (
    allocate,
    constant_bytes,
    copy_bytes,
    fill,
    read,
    stream_rules,
    subrange,
    tied,
    write,
)
from mlirfuzz.interpret.values import (
    Value,
    integer,
    lower,
)


def _clone(frame: Frame, op: Op, source: Span, *sizes: Value) -> Span:
    return copy_bytes(source, allocate(sizes[-1]))


def _constant(frame: Frame, op: Op, *operands: Value) -> Span:
    return constant_bytes(frame.machine, op.attr("value"))


def _splat(frame: Frame, op: Op, *operands: Value) -> Span:
    return fill(allocate(operands[-1]), op.operand_types[-2], operands[-2])


def _slice(frame: Frame, op: Op, source: Span, _size: Value, start: Value, *ends: Value) -> Span:
    return copy_bytes(subrange(source, start, ends[-1]), allocate(ends[-1]))


def _async_fill(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, length, value = operands
    result = tied(frame, target)
    fill(subrange(result, start, length), op.operand_types[-1], value)
    return result


def _async_update(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, update, length = operands
    result = tied(frame, target)
    copy_bytes(update, subrange(result, start, length))
    return result


def _async_copy(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, source, _, source_start, _, length = operands
    result = tied(frame, target)
    copy_bytes(subrange(source, source_start, length), subrange(result, start, length))
    return result


def _load(frame: Frame, op: Op, source: Span, size: Value, offset: Value) -> Value:
    return lower(read(subrange(source, offset, integer(size) - integer(offset)), op.type, ()))


def _store(frame: Frame, op: Op, target: Span, size: Value, offset: Value, value: Value) -> Span:
    result = tied(frame, target) if op.results else target
    write(subrange(result, offset, integer(size) - integer(offset)), op.operand_types[-1], value)
    return result


def _dispatch(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """A result that is tied to an operand shares its binding. The others follow the operands."""
    workload, given, *groups = op.segments(operands)
    is_async = op.name == "stream.async.dispatch"
    arguments, results = list(given), list[Value]()
    for size, tied_to in zip_longest(groups[-1 if is_async else 2], op.attr("tied_operands", ())):
        if tied_to is None or tied_to < 0:
            arguments.append(allocate(size))
            results.append(arguments[-1])
        else:
            arguments[tied_to] = tied(frame, arguments[tied_to])
            results.append(arguments[tied_to])
    bindings = [x for x in arguments if isinstance(x, Span)]
    if is_async:
        bindings[: len(groups[1])] = map(subrange, bindings, groups[1], groups[3])
    dispatch(
        frame.machine, op, workload, bindings, [x for x in arguments if not isinstance(x, Span)]
    )
    return results


def _execute(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """Run a region on the resources that it captures. A last result may be a timepoint."""
    region = op.regions[0]
    results = frame.run(region, operands[: len(region.entry.arguments)]) if region.blocks else []
    return [*results, None][: len(op.results)]


def _yield(frame: Frame, op: Op, *operands: Value) -> Leave:
    """The resources are followed by their sizes."""
    return Leave(operands[: len(operands) // 2])


RULES: dict[str, Rule] = {
    **stream_rules("tensor.empty async.alloca", lambda frame, op, *sizes: allocate(sizes[-1])),
    **stream_rules("tensor.clone tensor.encode async.clone async.transfer", _clone),
    **stream_rules("tensor.constant async.constant", _constant),
    **stream_rules("tensor.dispatch async.dispatch", _dispatch),
    "stream.async.splat": _splat,
    "stream.async.slice": _slice,
    "stream.async.fill": _async_fill,
    "stream.async.update": _async_update,
    "stream.async.copy": _async_copy,
    **stream_rules("async.load resource.load", _load),
    **stream_rules("async.store resource.store", _store),
    **stream_rules("async.cast async.barrier timepoint.await", identity),
    **stream_rules(
        "async.execute async.concurrent cmd.execute cmd.serial cmd.concurrent", _execute
    ),
    "stream.yield": _yield,
    "util.buffer.constant": _constant,
}
