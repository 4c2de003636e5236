"""Allocations, timepoints, and the commands that work on ranges of allocations."""

import numpy as np

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.machine import (
    Frame,
    Rule,
    ignore,
    leave,
)
from mlirfuzz.interpret.stream.executables import dispatch
from mlirfuzz.interpret.stream.resources import (
    allocate,
    constant_bytes,
    copy_bytes,
    fill,
    stream_rules,
    subrange,
)
from mlirfuzz.interpret.values import (
    Value,
    integer,
)

# IREE's default alignment of the slices that share an allocation.
_SLICE_ALIGNMENT = 64


def _alloc(frame: Frame, op: Op, size: Value, *timepoint: Value) -> list[Value]:
    return [allocate(size), None][: len(op.results)]


def _pack(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """No two slices share bytes, which is right whatever their lifetimes."""
    base, sizes = op.segments(operands)
    aligned = [-(-integer(size) // _SLICE_ALIGNMENT) * _SLICE_ALIGNMENT for size in sizes]
    *offsets, total = np.cumsum([sum(map(integer, base)), *aligned]).tolist()
    return [total, *offsets]


def _constants(frame: Frame, op: Op, *sizes: Value) -> list[Value]:
    return [*(constant_bytes(frame.machine, value) for value in op.attr("values")), None]


def _command_fill(frame: Frame, op: Op, target: Span, *operands: Value) -> None:
    _, offset, length, value = operands
    fill(subrange(target, offset, length), op.operand_types[-1], value)


def _command_copy(frame: Frame, op: Op, source: Span, *operands: Value) -> None:
    _, source_offset, target, _, offset, length = operands
    copy_bytes(subrange(source, source_offset, length), subrange(target, offset, length))


def _command_dispatch(frame: Frame, op: Op, *operands: Value) -> None:
    workload, constants, resources, _, offsets, lengths = op.segments(operands)
    dispatch(
        frame.machine, op, workload, list(map(subrange, resources, offsets, lengths)), constants
    )


def _subview(
    frame: Frame, op: Op, source: Span, _size: Value, offset: Value, length: Value
) -> Span:
    return subrange(source, offset, length)


def _file_read(frame: Frame, op: Op, file: Span, *operands: Value) -> list[Value]:
    file_offset, target, _, offset, length, *_ = operands
    copy_bytes(subrange(file, file_offset, length), subrange(target, offset, length))
    return [None]


def _with_timepoint(frame: Frame, op: Op, resource: Span, *operands: Value) -> list[Value]:
    return [resource, None]


RULES: dict[str, Rule] = {
    **stream_rules("resource.alloc resource.alloca", _alloc),
    "stream.resource.size": lambda frame, op, span: span.length,
    "stream.resource.pack": _pack,
    "stream.resource.constants": _constants,
    "stream.resource.try_map": lambda frame, op, *range_: [1, subrange(*range_)],
    **stream_rules("resource.subview file.constant", _subview),
    "stream.file.read": _file_read,
    "stream.cmd.fill": _command_fill,
    "stream.cmd.copy": _command_copy,
    "stream.cmd.dispatch": _command_dispatch,
    **stream_rules("timepoint.barrier resource.transients", _with_timepoint),
    **stream_rules("timepoint.immediate timepoint.join timepoint.import timepoint.export", ignore),
    **stream_rules(
        "timepoint.chain_external resource.dealloca resource.retain tensor.trace", ignore
    ),
    **stream_rules("cmd.flush cmd.invalidate cmd.discard", ignore),
    "util.buffer.size": lambda frame, op, span: span.length,
    "hal.return": leave,
    "iree_codegen.yield": leave,
}
