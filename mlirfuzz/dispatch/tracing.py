"""Making a model trace what each dispatch receives and returns, and reading that back.

`--iree-flow-trace-dispatch-tensors` would leave out scalars and the dispatches in loops, copy every
weight, and lose digits in `iree-run-module`. So the trace ops are our own.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlirfuzz.dispatch.flow import Dispatch, FlowModel, Operand, operands_of
from mlirfuzz.dispatch.printer import FRAGMENTS, plain, tensor_type
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.types import IrType, Kind, parse_type
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.targets.traces import KEY_PREFIX, TraceEvent, records


@dataclass(frozen=True)
class Execution:
    """One run of a dispatch. It has no `after` if the module stopped in it."""

    dispatch: Dispatch
    before: TraceEvent | None
    after: TraceEvent | None

    def variables(self) -> dict[str, Array]:
        """The values of the operands that are not constants."""
        wanted = self.dispatch.variables
        return dict(zip((x.name for x in wanted), _values(self.before, wanted), strict=True))

    def results(self) -> list[Array]:
        return _values(self.after, self.dispatch.results)


@dataclass(frozen=True)
class Trace:
    """`exports` has each tensor that the model handed to its caller, by the op that did."""

    executions: list[Execution]
    exports: dict[Op, TraceEvent]

    def exported(self, op: Op) -> Array:
        return _values(self.exports[op], _exported(op))[0]


def with_traces(model: FlowModel) -> bytes:
    """The model's text, with trace ops around each dispatch and before each export."""
    inserted: dict[int, str] = defaultdict(str)
    for number, dispatch in enumerate(model.dispatches):
        if is_traceable(dispatch):
            inserted[dispatch.op.line - 1] += _trace_ops(f"in{number}", dispatch.variables)
            inserted[dispatch.op.line] += _trace_ops(f"out{number}", dispatch.results)
    for number, op in enumerate(_exports(model)):
        inserted[op.line - 1] += _trace_ops(f"export{number}", _exported(op))
    pieces, text, start = [], memoryview(model.text), 0
    for line in range(1, max(inserted, default=0) + 1):
        end = model.text.index(b"\n", start) + 1
        pieces += [text[start:end], memoryview(inserted.get(line, "").encode())]
        start = end
    return b"".join([*pieces, text[start:]])


def read_trace(model: FlowModel, folder: Path) -> Trace:
    """What a run of the text of `with_traces` left in `folder`."""
    started: dict[int, deque[TraceEvent]] = defaultdict(deque)
    executions, exports, export_ops = [], {}, _exports(model)
    for record in records(folder):
        kind = record.key.rstrip("0123456789")
        number = int(record.key.removeprefix(kind))
        if kind == "in":
            started[number].append(record)
        elif kind == "out":
            before = started[number].popleft() if started[number] else None
            executions.append(Execution(model.dispatches[number], before, record))
        else:
            exports[export_ops[number]] = record
    unfinished = [(record, number) for number, queue in started.items() for record in queue]
    for record, number in sorted(unfinished, key=lambda pair: pair[0].path):
        executions.append(Execution(model.dispatches[number], record, None))
    return Trace(executions, exports)


def is_traceable(dispatch: Dispatch) -> bool:
    operands = [*dispatch.variables, *dispatch.results]
    return bool(dispatch.results) and all(_is_known(x.type) for x in operands)


def _is_known(type_: IrType) -> bool:
    try:
        return type_.kind in (Kind.TENSOR, Kind.SCALAR) and _bits(type_) <= 64
    except CannotInterpret:
        return False


def _exports(model: FlowModel) -> list[Op]:
    ops = (op for function in model.host_functions() for op in function.walk())
    return [x for x in ops if x.name == "hal.tensor.export" and _is_known(x.operand_types[0])]


def _exported(op: Op) -> list[Operand]:
    return operands_of(op.operands[:1], op.operand_types[:1], op.operands[1:])


def _trace_ops(key: str, operands: Sequence[Operand]) -> str:
    """Each value is traced as a tensor of integers with the same bits, in row-major order."""
    if not operands:
        return ""
    lines, traced = [], []
    for number, value in enumerate(operands):
        for step, (fragment, type_) in enumerate(_conversions(value)):
            result = Operand(f"%{key}_{number}_{step}", type_, value.dims)
            lines.append(fragment(result, value))
            value = result
        traced.append(value)
    return "".join([*lines, FRAGMENTS.trace(KEY_PREFIX + key, traced)])


def _conversions(value: Operand) -> Iterator[tuple[Callable[[Operand, Operand], str], IrType]]:
    """The ops that make a value fit for tracing, each with the type of its result."""
    type_ = value.type
    if type_.text == "index":  # Not every device has i64.
        yield FRAGMENTS.index_cast, (type_ := parse_type("i32"))
    if type_.kind is Kind.SCALAR:
        yield FRAGMENTS.splat, (type_ := tensor_type((), type_.element))
    if type_.attributes:
        yield FRAGMENTS.encode, (type_ := plain(type_))
    if type_.dtype.is_float:
        yield FRAGMENTS.bitcast, tensor_type(type_.shape, f"i{_bits(type_)}")


def _bits(type_: IrType) -> int:
    return type_.dtype.bits * (2 if type_.is_complex else 1)


def _values(record: TraceEvent | None, operands: Sequence[Operand]) -> list[Array]:
    tensors = record.tensors() if record else []
    return [_from_bits(bits, x.type) for bits, x in zip(tensors, operands, strict=True)]


def _from_bits(bits: Array, type_: IrType) -> Array:
    if type_.is_complex:
        parts = bits.reshape(-1).view(type_.dtype.numpy).astype(np.float32)
        return parts.view(np.complex64).reshape(bits.shape)
    if type_.dtype.is_float:
        return bits.view(type_.dtype.numpy)
    return np.asarray(bits & 1 if type_.dtype is DType.I1 else bits).astype(type_.dtype.numpy)
