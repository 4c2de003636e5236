"""Restating a program in the ops that a front end has.

The result is what a model would compute in that place, and need not be the very same function: a
matmul of f16 into f32 becomes an f16 matmul and a conversion. So a restated program is always
judged by its own reference.
"""

from collections.abc import Container, Sequence
from dataclasses import fields, replace

import numpy as np

from mlirfuzz.frontends.dialects import Dialect, Unspellable
from mlirfuzz.frontends.formulas import tensor_dtype
from mlirfuzz.frontends.structured import restate_structured
from mlirfuzz.frontends.terms import FrontEndBuilder
from mlirfuzz.frontends.write import can_write
from mlirfuzz.program import model
from mlirfuzz.program.build import Builder, constant
from mlirfuzz.program.composite import CompositeOp, NativeOp, SpelledOp
from mlirfuzz.program.composites.convolution import Convolution, Linear
from mlirfuzz.program.composites.elementwise import Binary
from mlirfuzz.program.composites.indexing import GatherRows, Take
from mlirfuzz.program.composites.reductions import ArgCompare, ArgMax
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import normalize
from mlirfuzz.program.model import Program, Type

# IREE's own ops, and the framework ops that mean the same.
_FRAMEWORK_OPS: dict[type[CompositeOp], type[CompositeOp]] = {ArgCompare: ArgMax, GatherRows: Take}
# These compute in f32 by our meaning, which no front end promises for narrow floats. So they are
# written between conversions, as PyTorch's autocast writes them. An entry is a name or a kind.
_IN_F32 = {
    *("layer_norm", "rms_norm", "group_norm", "batch_norm", "log_softmax", "scan"),
    *("sum", "mean", "average"),
}


def restate(
    program: Program, dialect: Dialect, lacking: Container[str] = ()
) -> tuple[Program, list[int]]:
    """The program in the dialect's ops, and for each of its inputs the number of the old input.

    Raises `Unspellable` if there is no such program for a compiler that is `lacking` some ops.
    """
    build = FrontEndBuilder(dialect, lacking)
    arguments = [build.add(model.Input(type_, ())) for type_ in program.input_types]
    restated, kept = normalize(build.finish(*_include(build, program, arguments)))
    if not restated.op_names or not can_write(restated, dialect, lacking):
        raise Unspellable(", ".join(restated.op_names))
    return restated, kept


def leaves_non_finite_open(program: Program, dialect: Dialect) -> bool:
    """Whether the front end does not say what an infinity or a NaN does in this program.

    ONNX is silent on NaNs, and no front end says whether a convolution multiplies its padding.
    """
    ops = (node.op for node in program.nodes if isinstance(node, model.Composite))
    return dialect is Dialect.ONNX or any(isinstance(op, Convolution) for op in ops)


def _include(build: FrontEndBuilder, program: Program, arguments: Sequence[int]) -> list[int]:
    """Scalars become tensors of rank 0, and empty tensors become `None`."""
    given, old = iter(arguments), Builder()
    old.nodes = list(program.nodes)
    results: list[Sequence[int | None]] = []
    for node in program.nodes:
        operands = [results[operand][0] for operand in node.operands]
        numbers = [old.filled_with(operand) for operand in node.operands]
        match node:
            case model.Input():
                results.append([next(given)])
            case model.Empty():
                results.append([None])
            case model.LaterResult():
                results.append([results[node.operands[0]][node.number]])
            case model.Structured():
                shapes = program.operand_shapes(node)
                results.append([restate_structured(build, node, shapes, operands, numbers)])
            case model.Composite():
                results.append(_composite(build, node.op, _defined(operands)))
            case _:
                results.append([_plain(build, node, _defined(operands), numbers)])
    return _defined([results[result][0] for result in program.results])


def _defined(values: Sequence[int | None]) -> list[int]:
    if None in values:
        raise Unspellable("an empty tensor")
    return [value for value in values if value is not None]


def _plain(
    build: FrontEndBuilder,
    node: model.Node,
    operands: Sequence[int],
    numbers: Sequence[float | None],
) -> int:
    type_ = Type(node.type.shape, tensor_dtype(node.type.dtype))
    match node:
        case model.Constant():
            return build.add(constant(np.frombuffer(node.data, node.type.dtype.numpy), type_))
        case model.Extract(indices=()) | model.Barrier():
            return operands[0]
        case model.Pad() if numbers[1] is not None:
            operands = [operands[0], build.scalar(numbers[1], type_.dtype)]
        case model.Slice() if node.dropped:
            whole = replace(type_, shape=node.sizes(type_.shape))
            part = build.add(replace(node, type=whole, operands=tuple(operands), dropped=()))
            axes = [[] if axis in node.dropped else [axis] for axis in range(len(whole.shape))]
            return build.ungrouped(part, axes, {}).node
        case model.Slice() | model.Concat() | model.Reshape() | model.Insert(dropped=()):
            pass
        case _:
            raise Unspellable(node.label)
    return build.add(replace(node, type=type_, operands=tuple(operands), attributes=()))


def _composite(build: FrontEndBuilder, op: CompositeOp, operands: Sequence[int]) -> list[int]:
    """The op itself where the dialect has it, and else its decomposition."""
    if isinstance(op, SpelledOp) and not isinstance(op, NativeOp):
        raise Unspellable("control flow or state")
    if framework_op := _FRAMEWORK_OPS.get(type(op)):
        op = framework_op(*(getattr(op, field.name) for field in fields(op)))
    dtype = build.dtype(operands[0])
    if dtype.is_float and dtype.bits < 32:
        if {op.name, getattr(op, "kind", None)} & _IN_F32:
            wide = _composite(build, op, [build.convert(x, DType.F32) for x in operands])
            return [build.convert(result, dtype) for result in wide]
        if isinstance(op, Linear | Convolution) and len(operands) > 2:
            # A front end may round the sum before it adds the bias, or after.
            [product] = _composite(build, op, operands[:2])
            axis = len(build.shape(product)) - 1 if isinstance(op, Linear) else 1
            return build.composite(Binary("add", (axis,)), product, operands[2])
    if build.has(op, *operands):
        return build.composite(op, *operands)
    return _include(build, op.decomposition(tuple(map(build.type, operands))), operands)
