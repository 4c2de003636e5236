"""The ops that load a model's parameters. A scope or a key is a constant buffer that holds text."""

from collections.abc import Sequence

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.machine import Frame, Rule
from mlirfuzz.interpret.stream.resources import (
    allocate,
    copy_bytes,
    parameter_bytes,
    stream_rules,
    subrange,
)
from mlirfuzz.interpret.values import Value, integer


def _text(buffers: Sequence[Span]) -> str:
    """The text of a buffer that may be absent."""
    return "".join(buffer.contents.decode() for buffer in buffers)


def _read_into(frame: Frame, scope: Sequence[Span], key: Span, offset: Value, target: Span) -> Span:
    whole = parameter_bytes(frame.machine, _text(scope), _text([key]))
    return copy_bytes(subrange(whole, offset, whole.length - integer(offset)), target)


def _load(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """One parameter. Its size comes last, and its scope and key are the only buffers."""
    buffers = [
        x
        for x, type_ in zip(operands, op.operand_types, strict=True)
        if type_.text == "!util.buffer"
    ]
    offset = next(
        x for x, type_ in zip(operands, op.operand_types, strict=True) if type_.text == "i64"
    )
    loaded = _read_into(frame, buffers[:-1], buffers[-1], offset, allocate(operands[-1]))
    return [loaded, None][: len(op.results)]


def _load_several(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    scope, keys, offsets, sizes, _ = op.segments(operands)
    each = zip(keys, offsets, map(allocate, sizes), strict=True)
    return [*(_read_into(frame, scope, *one) for one in each), None]


def _gather(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    scope, keys, offsets, (target,), _, starts, lengths, _ = op.segments(operands)
    for key, offset, start, length in zip(keys, offsets, starts, lengths, strict=True):
        _read_into(frame, scope, key, offset, subrange(target, start, length))
    return [None]


RULES: dict[str, Rule] = {
    **stream_rules("tensor.parameter.load async.parameter.load", _load),
    "stream.cmd.parameter.load": _load_several,
    **stream_rules("cmd.parameter.read cmd.parameter.gather", _gather),
}
