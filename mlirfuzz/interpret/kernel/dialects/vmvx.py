"""VMVX's microkernels, and the plain buffers to which it lowers memrefs before the VM.

A `!util.buffer` is a memref of bytes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlirfuzz.interpret.errors import UnknownOp
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import load_at, load_whole, store_at, store_whole
from mlirfuzz.interpret.kernel.buffers import Buffer, Span
from mlirfuzz.interpret.kernel.dialects.hal import coordinate
from mlirfuzz.interpret.kernel.dialects.memref import (
    allocate,
    constant_span,
    strided_metadata,
    view,
)
from mlirfuzz.interpret.kernel.dialects.scalars import computed
from mlirfuzz.interpret.kernel.dialects.structured import lane_by_lane
from mlirfuzz.interpret.kernel.lanes import Id, Lanes, Rule, ignore
from mlirfuzz.interpret.kernel.values import Memref, broadcast, number, uniform
from mlirfuzz.interpret.types import IrType, parse_type
from mlirfuzz.interpret.values import Value, integer
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import formulas
from mlirfuzz.program.scalar import Element

BUFFER = "!util.buffer"
_BYTES = parse_type("memref<?xi8>")

# The op that each microkernel stands for, on floats and on integers.
_OPCODES = {
    **{name: (f"arith.{name}f", f"arith.{name}i") for name in ("add", "sub", "mul")},
    **{name: ("", f"arith.{name}i") for name in ("and", "or", "xor", "shl")},
    **{name: ("", f"arith.{name}i") for name in ("divs", "divu", "shrs", "shru")},
    **{name: (f"math.{name}", "") for name in ("ceil", "exp", "floor", "log", "rsqrt")},
    "div": ("arith.divf", ""),
    "neg": ("arith.negf", ""),
    "abs": ("math.absf", ""),
    "ctlz": ("", "math.ctlz"),
}


def _bytes_of(span: Span) -> Memref:
    return view(span, _BYTES, (span.length,))


def entry_arguments(lanes: Lanes) -> list[Value]:
    """Scratch memory, the constants, the bindings, then the workgroup's id, size and count."""
    launch = lanes.launch
    words = np.array([integer(constant) for constant in launch.constants], np.int64)
    constants = Buffer(4 * len(words))
    constants.write(32 * np.arange(len(words)), DType.I32, words, np.zeros(len(words), bool))
    counts = launch.geometry.workgroups or (1, 1, 1)
    return [
        None,
        _bytes_of(Span(constants, 0, constants.size)),
        tuple(map(_bytes_of, launch.bindings)),
        *(coordinate(lanes.ids[Id.GRID], counts, axis) for axis in range(3)),
        *map(number, (1, 1, 1, *counts)),
    ]


def _strided(type_: IrType, operands: Sequence[Value], sizes: Sequence[Bounded]) -> Memref:
    """From a buffer, an offset and strides, which count elements."""
    buffer, offset, *strides = operands
    shape, steps = tuple(map(uniform, sizes)), tuple(map(uniform, strides))
    memref: Memref = buffer
    return replace(memref, dtype=type_.dtype, shape=shape, strides=steps, offset=offset.value)


def _elementwise(lanes: Lanes, op: Op, *operands: Value) -> None:
    """Each input and then the output is a buffer, an offset and strides. The sizes come last."""
    starts = [n for n, type_ in enumerate(op.operand_types) if type_.text == BUFFER]
    type_, rank = op.attr("element_type"), starts[1] - 2
    sizes = operands[len(operands) - rank :]
    *inputs, output = (_strided(type_, operands[x : x + rank + 2], sizes) for x in starts)
    values = [load_whole(lanes, op, memref) for memref in inputs]
    if op.name != "vmvx.copy":
        name = _OPCODES.get(op.attr("opcode"), ("", ""))[not type_.dtype.is_float]
        if not name:
            raise UnknownOp(f"the opcode {op.attr('opcode')} is unknown")
        elements = tuple(Element(n, type_.dtype) for n in range(len(values)))
        values = computed(lanes, formulas(name, elements, type_.dtype, None), values)
    store_whole(lanes, op, output, values[0])


def _fill(lanes: Lanes, op: Op, value: Bounded, *operands: Value) -> None:
    output = _strided(op.operand_types[0], [*operands[:3], number(1)], operands[3:])
    store_whole(lanes, op, output, broadcast(value, output.shape))


def _load(
    lanes: Lanes, op: Op, buffer: Memref, _size: Value, offset: Bounded, *_: Value
) -> Bounded:
    return load_at(lanes, op, replace(buffer, dtype=op.type.dtype), buffer.base + 8 * offset.value)


def _store(lanes: Lanes, op: Op, value: Bounded, buffer: Memref, *operands: Bounded) -> None:
    typed = replace(buffer, dtype=op.operand_types[0].dtype)
    store_at(lanes, op, typed, buffer.base + 8 * operands[1].value, value)


def _subspan(lanes: Lanes, op: Op, buffer: Memref, *operands: Bounded) -> Memref:
    _, offset, length = operands
    return replace(buffer, base=buffer.base + 8 * offset.value, shape=(uniform(length),))


def _as_buffer(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    if op.type.text != BUFFER:
        return lane_by_lane(lanes, op, *operands)
    return [replace(operands[0], dtype=DType.I8)]


def _binding(lanes: Lanes, op: Op) -> Memref:
    return _bytes_of(lanes.launch.bindings[op.attr("binding")])


def _global(lanes: Lanes, op: Op) -> Memref:
    """A constant buffer, which an initializer beside the kernel has stored."""
    module = op.lookup(op.attr("global")).parent
    for initializer in module.children() if module else ():
        match list(initializer.children()):
            case [made, stored, _] if stored.attr("global", None) == op.attr("global"):
                return _bytes_of(constant_span(lanes, made, made.attr("value")))
    raise UnknownOp("its value is not a constant")


def _size(lanes: Lanes, op: Op, buffer: Memref) -> Bounded:
    return number((buffer.extent[1] - uniform(buffer.base)) // 8)


RULES: dict[str, Rule] = {
    "vmvx.get_buffer_descriptor": strided_metadata,
    "vmvx.get_raw_interface_binding_buffer": _binding,
    "vmvx.copy": _elementwise,
    "vmvx.unary": _elementwise,
    "vmvx.binary": _elementwise,
    "vmvx.fill2d": _fill,
    "builtin.unrealized_conversion_cast": _as_buffer,
    "util.global.load": _global,
    "util.list.get": lambda lanes, op, bindings, index: bindings[uniform(index)],
    "util.buffer.alloc": lambda lanes, op, size: allocate(lanes, op, _BYTES, (uniform(size),)),
    "util.buffer.dealloc": ignore,
    "util.buffer.size": _size,
    "util.buffer.subspan": _subspan,
    "util.buffer.load": _load,
    "util.buffer.store": _store,
    "util.sizeof": lambda lanes, op: number(op.attr("sizedType").dtype.numpy.itemsize),
}
