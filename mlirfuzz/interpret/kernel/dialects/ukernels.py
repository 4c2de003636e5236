"""IREE's microkernels, by the contract of their C functions.

A shaped operand reaches such a function as a pointer, an offset and its outer strides. The inner
dims are taken to be contiguous, whatever the caller's memref says.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mlirfuzz.interpret.errors import UnknownOp
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import load, load_whole, store, store_whole, within
from mlirfuzz.interpret.kernel.dialects.memref import in_memory
from mlirfuzz.interpret.kernel.dialects.reductions import contracted
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    Memref,
    broadcast,
    grid,
    number,
    uniform,
)
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import exactly, where, widen
from mlirfuzz.program.dtypes import Array, DType

# From `exported_bits.h` in IREE's runtime.
_TYPE_MASK = 0xFF
_MMT4D_TYPES = {
    0x01: "f32 f32 f32",
    0x02: "i8 i8 i32",
    0x03: "f16 f16 f32",
    0x04: "f16 f16 f16",
    0x05: "bf16 bf16 f32",
    0x06: "bf16 bf16 bf16",
    0x07: "i16 i16 i32",
    0x08: "i16 i4 i32",
    0x09: "i16 i8 i32",
    0x0A: "i8 i4 i32",
}
_MMT4D_S16_U4_S32 = 0x08
_MMT4D_ACCUMULATE = 0x100
_TRANSPOSE_INNER = 0x100
_TRANSPOSE_OUTER = 0x200

_Pointer = Memref
"""A memref whose `offset` is that of the call. Its shape and strides mean nothing."""


def _typed(pointer: _Pointer, dtype: str) -> _Pointer:
    """The flags say what the elements are. The caller may hold bf16 as i16, or i4 in bytes."""
    return replace(pointer, dtype=DType(dtype))


def _laid_out(pointer: _Pointer, shape: Sequence[int], strides: Sequence[int]) -> Memref:
    return replace(pointer, shape=tuple(shape), strides=tuple(strides))


def _tiles(pointer: _Pointer, stride: int, shape: Sequence[int]) -> Memref:
    return _laid_out(pointer, shape, (stride, shape[2] * shape[3], shape[3], 1))


def _mmt4d(
    lanes: Lanes,
    op: Op,
    lhs: _Pointer, lhs_stride: int,
    rhs: _Pointer, rhs_stride: int,
    out: _Pointer, out_stride: int,
    m: int, n: int, k: int, m0: int, n0: int, k0: int,
    flags: int,
) -> None:  # fmt: skip
    lhs, rhs, out = map(_typed, (lhs, rhs, out), _MMT4D_TYPES[flags & _TYPE_MASK].split())
    left = load_whole(lanes, op, _tiles(lhs, lhs_stride, (m, k, m0, k0)))
    right = load_whole(lanes, op, _tiles(rhs, rhs_stride, (n, k, n0, k0)))
    if flags & _TYPE_MASK == _MMT4D_S16_U4_S32:
        right = exactly(right.value & 0xF)
    result = _tiles(out, out_stride, (m, n, m0, n0))
    zeros = broadcast(exactly(widen(np.zeros(1), out.dtype)), result.shape)
    initial = load_whole(lanes, op, result) if flags & _MMT4D_ACCUMULATE else zeros
    loops = (0, 2, 3, 5), (1, 2, 4, 5), (0, 1, 3, 4)
    store_whole(lanes, op, result, contracted("add", out.dtype, (left, right, initial), loops))


def _unpacked_indices(shape: Sequence[int], flags: int) -> list[Array]:
    """For each element of a packed matrix, its row and its column."""
    steps = grid(shape)
    outer = (1, 0) if flags & _TRANSPOSE_OUTER else (0, 1)
    inner = (3, 2) if flags & _TRANSPOSE_INNER else (2, 3)
    return [steps[a] * shape[b] + steps[b] for a, b in zip(outer, inner, strict=True)]


def _pack(
    lanes: Lanes,
    op: Op,
    source: _Pointer, row_stride: int, column_stride: int,
    out: _Pointer, out_stride: int, _tile_stride: int,
    rows: int, columns: int,
    size0: int, size1: int, size2: int, size3: int,
    padding_bits: int,
    flags: int,
) -> None:  # fmt: skip
    result = _tiles(out, out_stride, (size0, size1, size2, size3))
    matrix = _laid_out(source, (rows, columns), (row_stride, column_stride))
    indices = _unpacked_indices(result.shape, flags)
    inside = within(indices, matrix.shape)
    padding = np.array([padding_bits]).view(out.dtype.numpy)[:1]
    found = load(lanes, op, matrix, indices, result.shape, inside)
    padded = where(inside, found, broadcast(exactly(widen(padding, out.dtype)), result.shape))
    store_whole(lanes, op, result, padded)


def _unpack(
    lanes: Lanes,
    op: Op,
    source: _Pointer, source_stride: int, _tile_stride: int,
    out: _Pointer, row_stride: int, column_stride: int,
    size0: int, size1: int, size2: int, size3: int,
    rows: int, columns: int,
    flags: int,
) -> None:  # fmt: skip
    packed = _tiles(source, source_stride, (size0, size1, size2, size3))
    matrix = _laid_out(out, (rows, columns), (row_stride, column_stride))
    indices = _unpacked_indices(packed.shape, flags)
    inside = within(indices, matrix.shape)
    found = load(lanes, op, packed, grid(packed.shape), packed.shape, inside)
    store(lanes, op, matrix, indices, found, inside)


_UKERNELS: dict[str, Callable[..., None]] = {
    f"{prefix}{name}": function
    for prefix in ("iree_uk_", "vmvx.")
    for name, function in (("mmt4d", _mmt4d), ("pack", _pack), ("unpack", _unpack))
}


def call_ukernel(lanes: Lanes, op: Op, name: str, operands: Sequence[Value]) -> list[Value]:
    """Each memref among the operands is followed by its offset. A result is a status of 0."""
    arguments: list[_Pointer | int] = []
    remaining = iter(operands)
    for operand in remaining:
        if type(operand) is Memref:
            arguments.append(replace(operand, offset=next(remaining).value))
        elif operand is not None:
            arguments.append(uniform(operand))
    function = _UKERNELS.get(name)
    if function is None or len(inspect.signature(function).parameters) != 2 + len(arguments):
        raise UnknownOp(f"the function {name} is unknown")
    function(lanes, op, *arguments)
    return [number(0) for type_ in op.result_types if type_.kind is Kind.SCALAR]


def _generic(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    shaped: list[Memref] = []
    arguments: list[Value] = []
    strided_dims = op.attr("strided_dims", None)
    for operand, type_ in zip(operands, op.operand_types, strict=True):
        if type_.kind not in (Kind.TENSOR, Kind.MEMREF):
            arguments.append(operand)
            continue
        memref = operand if type(operand) is Memref else in_memory(lanes, op, operand, type_.dtype)
        outer = range(op.attr("strided_outer_dims", len(memref.shape)))
        dims = outer if strided_dims is None else strided_dims[len(shaped)]
        arguments += [memref, exactly(memref.offset), *(number(memref.strides[x]) for x in dims)]
        shaped.append(memref)
    status = call_ukernel(lanes, op, op.attr("u_kernel_fn_name"), arguments)
    outputs = shaped[len(shaped) - len(op.results) + len(status) :]
    return [*(load_whole(lanes, op, memref) for memref in outputs), *status]


RULES: dict[str, Rule] = {"iree_codegen.ukernel.generic": _generic}
