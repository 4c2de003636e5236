"""Reading and writing elements of tensors and memrefs, which is all that most ops do.

Indices and masks are arrays that broadcast against the elements, with the lane axis first. An
element that is read out of bounds, or in a race, is undefined.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from mlirfuzz.interpret.errors import Violation
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Moment, accessor, raw_bits, storage_bits
from mlirfuzz.interpret.kernel.lanes import Id, Lanes
from mlirfuzz.interpret.kernel.values import (
    Memref,
    Rows,
    broadcast,
    grid,
    marked,
    shape_of,
    spread,
    undefined,
    undefined_in,
)
from mlirfuzz.interpret.machine import require_affordable
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.oracle.bounded import Bounded, together, undefined_where, where, widen
from mlirfuzz.program.dtypes import Array, DType

Indices = Sequence[Array]
EVERYWHERE = np.array(True)


def load(
    lanes: Lanes, op: Op, source: Value, indices: Indices, shape: Shape, mask: Array = EVERYWHERE
) -> Bounded:
    """Elements of the given shape. Those that `mask` leaves out hold anything."""
    if type(source) is Memref:
        return load_at(lanes, op, source, addresses(source, indices, shape), mask)
    tensor, rows = (source.source, source.rows) if type(source) is Rows else (source, None)
    if not tensor.value.size:
        return undefined(shape, DType.F64 if tensor.value.dtype == np.float64 else DType.I64)
    rows = spread(np.arange(len(tensor.value)) if rows is None else rows, len(shape))
    inside = within(indices, shape_of(tensor))
    if inside.all():
        return broadcast(tensor.map(lambda array: array[rows, *indices]), shape)
    if (mask & ~inside).any():
        detail = f"a read outside a tensor of {list(shape_of(tensor))}"
        lanes.launch.report(op, Violation.OUT_OF_BOUNDS, detail)
    safe = [np.where(inside, index, 0) for index in indices]
    found = tensor.map(lambda array: array[rows, *safe])
    outside = undefined((1,) * len(shape), DType.F64 if found.value.dtype == float else DType.I64)
    return broadcast(where(inside, found, outside), shape)


def store(
    lanes: Lanes, op: Op, target: Value, indices: Indices, value: Bounded, mask: Array = EVERYWHERE
) -> Bounded | None:
    """Write to a memref, or give a copy of a tensor with the elements replaced."""
    shape = shape_of(value)
    if type(target) is Memref:
        store_at(lanes, op, target, addresses(target, indices, shape), value, mask)
        return None
    arrays = (target.value, value.value, *indices, mask)
    count = max(len(array) for array in arrays if array.ndim)
    require_affordable((count, *shape_of(target)))
    rows = spread(np.arange(count), len(shape))
    places, chosen = tensor_places(lanes, op, shape_of(target), (rows, *indices), shape, mask)

    def written(whole: Array, part: Array) -> Array:
        copy = np.array(np.broadcast_to(whole, (count, *whole.shape[1:])))
        copy[places] = np.broadcast_to(part, chosen.shape)[chosen]
        return copy

    return together(written, target, value)


def tensor_places(
    lanes: Lanes, op: Op, bounds: Shape, indices: Indices, shape: Shape, mask: Array
) -> tuple[tuple[Array, ...], Array]:
    """Where a write to a tensor goes, and which elements it takes. `indices` begin with rows."""
    inside = within(indices[1:], bounds)
    if (mask & ~inside).any():
        detail = f"a write outside a tensor of {list(bounds)}"
        lanes.launch.report(op, Violation.OUT_OF_BOUNDS, detail)
    chosen = np.broadcast_to(mask & inside, (len(indices[0]), *shape))
    return tuple(np.broadcast_to(index, chosen.shape)[chosen] for index in indices), chosen


def load_whole(lanes: Lanes, op: Op, source: Value) -> Bounded:
    """A tensor with the contents of a memref. A tensor is returned as it is."""
    if type(source) is not Memref:
        return source  # type: ignore[no-any-return]
    return load(lanes, op, source, grid(source.shape), source.shape)


def store_whole(lanes: Lanes, op: Op, target: Memref, value: Bounded) -> None:
    if shape_of(value) != target.shape:
        detail = f"{list(shape_of(value))} is written to {list(target.shape)}"
        lanes.launch.report(op, Violation.SHAPE_MISMATCH, detail)
    store(lanes, op, target, grid(shape_of(value)), value)


def within(indices: Indices, shape: Shape) -> Array:
    # As unsigned numbers, negative indices are too large.
    tests = (x.astype(np.uint64) < size for x, size in zip(indices, shape, strict=True))
    return np.asarray(reduce(np.logical_and, tests, EVERYWHERE))


def addresses(memref: Memref, indices: Indices, shape: Shape) -> Array:
    """Where elements lie. As on a device, an index may run past its dim into the next row."""
    position = spread(memref.offset, len(shape))
    for index, stride in zip(indices, memref.strides, strict=True):
        position = position + index * stride
    bits = spread(memref.base, len(shape)) + position * memref.element_bits
    return np.broadcast_to(bits, (len(bits), *shape))


def load_at(lanes: Lanes, op: Op, memref: Memref, bits: Array, mask: Array = EVERYWHERE) -> Bounded:
    guarded, inside = _check_bounds(lanes, op, memref, bits, mask, "read")
    buffer = memref.buffer
    bits = _in_own_copy(lanes, memref, bits if inside.all() else np.where(inside, bits, 0))
    raw, unset = buffer.read(bits, memref.dtype)
    unset = unset | ~inside
    if _may_race(lanes, memref):
        chosen = _each_lane(lanes, mask & inside & guarded, bits.shape)
        races = np.zeros(chosen.shape, bool)
        races[chosen] = buffer.racing_reads(_only(bits, chosen), _moment(lanes, chosen))
        if races.any():
            detail = "a thread reads what another writes, with no barrier between them"
            lanes.launch.report(op, Violation.RACE, detail)
            unset = unset | races
    value = widen(raw, memref.dtype)
    if memref.guard is not None:
        value, unset = np.where(guarded, value, 0), unset & guarded
    return undefined_where(unset, marked(value, None))


def store_at(
    lanes: Lanes, op: Op, memref: Memref, bits: Array, value: Bounded, mask: Array = EVERYWHERE
) -> None:
    guarded, inside = _check_bounds(lanes, op, memref, bits, mask, "write")
    buffer, dtype = memref.buffer, memref.dtype
    chosen = _each_lane(lanes, mask & inside & guarded, bits.shape)
    bits, numbers = _only(_in_own_copy(lanes, memref, bits), chosen), _only(value.value, chosen)
    mask_of_unset = undefined_in(value)
    unset = np.zeros(len(bits), bool) if mask_of_unset is None else _only(mask_of_unset, chosen)
    if not _may_race(lanes, memref):
        buffer.write(bits, dtype, numbers, unset)
        return
    raw = raw_bits(numbers, dtype)
    changes = buffer.read(bits, dtype)[0].view(raw.dtype) != raw
    races = buffer.racing_writes(bits, _moment(lanes, chosen), changes)
    buffer.write(bits, dtype, numbers, unset)
    overwritten = buffer.read(bits, dtype)[0].view(raw.dtype) != raw
    if overwritten.any():
        lanes.launch.report(op, Violation.OVERLAPPING_WRITES, "threads write different values")
    elif races.any():
        detail = "a thread writes what another reads or writes, with no barrier between them"
        lanes.launch.report(op, Violation.RACE, detail)
    if (lost := races | overwritten).any():
        kept = buffer.read(bits[lost], dtype)[0]
        buffer.write(bits[lost], dtype, kept, np.ones(len(kept), bool))


def _check_bounds(
    lanes: Lanes, op: Op, memref: Memref, bits: Array, mask: Array, verb: str
) -> tuple[Array, Array]:
    """Which elements the hardware's guard lets through, and which lie in their allocation."""
    guarded = EVERYWHERE
    if memref.guard is not None:
        guarded = (bits - spread(memref.base, bits.ndim - 1)).astype(np.uint64) < memref.guard
    start, end = memref.extent
    inside = (bits - start).astype(np.uint64) < end - start
    if not inside.all() and (outside := mask & guarded & ~inside).any():
        byte = int(np.broadcast_to(bits, outside.shape)[outside][0] - start) // 8
        what = "binding" if memref.buffer.level is None else "local allocation"
        detail = f"a {verb} at byte {byte} of a {what} of {(end - start) // 8} bytes"
        lanes.launch.report(op, Violation.OUT_OF_BOUNDS, detail, corrupts=verb == "write")
    return guarded, inside


def _in_own_copy(lanes: Lanes, memref: Memref, bits: Array) -> Array:
    buffer = memref.buffer
    if buffer.level is None:
        return bits
    require_affordable((lanes.count, *bits.shape[1:]))
    return np.asarray(bits + spread(lanes.owners[buffer.level], bits.ndim - 1) * 8 * buffer.stride)


def _may_race(lanes: Lanes, memref: Memref) -> bool:
    """Neighbours within a byte are not told apart, so narrow elements are not checked."""
    is_private = memref.buffer.level == len(lanes.owners) - 1
    return lanes.launch.is_parallel and not is_private and storage_bits(memref.dtype) >= 8


def _each_lane(lanes: Lanes, mask: Array, shape: Shape) -> Array:
    require_affordable((lanes.count, *shape[1:]))
    return np.broadcast_to(mask, (lanes.count, *shape[1:]))


def _only(array: Array, chosen: Array) -> Array:
    return np.asarray(np.broadcast_to(array, chosen.shape)[chosen])


def _moment(lanes: Lanes, chosen: Array) -> Moment:
    who = accessor(lanes.ids[Id.WORKGROUP], lanes.ids[Id.AGENT])
    return Moment(_only(spread(who, chosen.ndim - 1), chosen), lanes.launch.epoch)
