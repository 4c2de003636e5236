"""The `vector` ops that build vectors and move their elements about."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from mlirfuzz.interpret.errors import UnknownOp
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import load, store
from mlirfuzz.interpret.kernel.buffers import raw_bits
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    broadcast,
    grid,
    marked,
    mixed,
    number,
    reshaped,
    shape_of,
    spread,
    undefined,
    undefined_in,
)
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded, exactly, overwritten, together, where, widen
from mlirfuzz.program.dtypes import Array


def joined(function: Callable[[Sequence[Array]], Array], *values: Bounded) -> Bounded:
    """Stack or concatenate values, of which some may be the same in all lanes."""
    count = max(len(value.value) for value in values)

    def join(*arrays: Array) -> Array:
        return function([x if len(x) == count else x.repeat(count, axis=0) for x in arrays])

    return together(join, *values)


def _replaced(target: Bounded, index: tuple[int | slice, ...], part: Bounded) -> Bounded:
    if len(target.value) < len(part.value):
        target = target.map(
            lambda array: np.broadcast_to(array, (len(part.value), *array.shape[1:]))
        )
    return overwritten(target, (slice(None), *index), part)


def _broadcast(lanes: Lanes, op: Op, value: Bounded) -> Bounded:
    return broadcast(value, lanes.vector_shape(op.type))


def _shape_cast(lanes: Lanes, op: Op, vector: Bounded) -> Bounded:
    return reshaped(vector, lanes.vector_shape(op.type))


def _transpose(lanes: Lanes, op: Op, vector: Bounded) -> Bounded:
    order = [0, *(axis + 1 for axis in op.attr("permutation"))]
    return vector.map(lambda array: array.transpose(order))


def _position(op: Op, vector: Bounded, dynamic: Sequence[Bounded]) -> tuple[list[Array], list[int]]:
    """The indices of the part of a vector at a position, and the shape of that part."""
    position = mixed(op.attr("static_position", [None] * len(dynamic)), dynamic)
    shape = list(shape_of(vector)[len(position) :])
    return [*(spread(index, len(shape)) for index in position), *grid(shape)], shape


def _is_static(op: Op) -> bool:
    """Whether it has a position with no entry that is dynamic or poison, which are negative."""
    return min(op.attr("static_position", (-1,)), default=0) >= 0


def _extract(lanes: Lanes, op: Op, vector: Bounded, *dynamic: Bounded) -> Bounded:
    if _is_static(op):
        return vector.map(lambda array: array[:, *op.attr("static_position")])
    indices, shape = _position(op, vector, dynamic)
    return load(lanes, op, vector, indices, tuple(shape))


def _insert(lanes: Lanes, op: Op, part: Bounded, vector: Bounded, *dynamic: Bounded) -> Value:
    if _is_static(op):
        return _replaced(vector, op.attr("static_position"), part)
    return store(lanes, op, vector, _position(op, vector, dynamic)[0], part)


def _extract_strided_slice(lanes: Lanes, op: Op, vector: Bounded) -> Bounded:
    axes = zip(op.attr("offsets"), lanes.vector_shape(op.type), strict=False)
    index = [slice(start, start + size) for start, size in axes]
    return vector.map(lambda array: array[:, *index])


def _insert_strided_slice(lanes: Lanes, op: Op, part: Bounded, vector: Bounded) -> Bounded:
    offsets, shape = op.attr("offsets"), shape_of(part)
    leading = len(offsets) - len(shape)
    window = (slice(x, x + size) for x, size in zip(offsets[leading:], shape, strict=True))
    return _replaced(vector, (*offsets[:leading], *window), part)


def _scalable_start(lanes: Lanes, op: Op, is_scalable: bool) -> int:
    return int(op.attr("pos")) * (lanes.vscale() if is_scalable else 1)


def _scalable_extract(lanes: Lanes, op: Op, vector: Bounded) -> Bounded:
    start, (size,) = _scalable_start(lanes, op, bool(op.type.scalable)), lanes.vector_shape(op.type)
    return vector.map(lambda array: array[:, start : start + size])


def _scalable_insert(lanes: Lanes, op: Op, part: Bounded, vector: Bounded) -> Bounded:
    start = _scalable_start(lanes, op, bool(op.operand_types[0].scalable))
    return _replaced(vector, (slice(start, start + shape_of(part)[0]),), part)


def _shuffle(lanes: Lanes, op: Op, first: Bounded, second: Bounded) -> Bounded:
    # An index of -1 asks for poison, and so picks the undefined element at the end.
    parts = [reshaped(x, shape_of(x) or (1,)) for x in (first, second)]
    parts.append(undefined((1, *shape_of(parts[0])[1:]), op.type.dtype))
    picks = list(op.attr("mask"))
    both = joined(lambda arrays: np.concatenate(arrays, axis=1), *parts[: 2 + (-1 in picks)])
    return both.map(lambda array: array[:, picks])


def _inline_assembly(lanes: Lanes, op: Op, *vectors: Bounded) -> Bounded:
    """The one instruction that MLIR's transposes for AVX2 spell out."""
    blend = re.fullmatch(r"vblendps \$0, \$1, \$2, (\w+)", op.attr("asm_string"))
    if blend is None:
        raise UnknownOp("its assembly is unknown")
    from_second = int(blend[1], 0) >> grid(shape_of(vectors[0]))[0] & 1
    return where(from_second == 1, vectors[1], vectors[0])


def _interleave(lanes: Lanes, op: Op, *vectors: Bounded) -> Bounded:
    return _shape_cast(lanes, op, joined(lambda arrays: np.stack(arrays, axis=-1), *vectors))


def _deinterleave(lanes: Lanes, op: Op, vector: Bounded) -> list[Bounded]:
    return [vector.map(lambda array: array[..., ::2]), vector.map(lambda array: array[..., 1::2])]


def _to_elements(lanes: Lanes, op: Op, vector: Bounded) -> list[Bounded]:
    flat = reshaped(vector, (len(op.results),))
    return [flat.map(lambda array, n=n: array[:, n]) for n in range(len(op.results))]  # type: ignore[misc]


def _bitcast(lanes: Lanes, op: Op, vector: Bounded) -> Bounded:
    """An element of the result is undefined if all its bits are, as in memory."""
    source, result = op.operand_types[0].dtype, op.type.dtype
    shape = (len(vector.value), *lanes.vector_shape(op.type))
    octets = np.ascontiguousarray(raw_bits(vector.value, source)[..., None]).view(np.uint8)
    bits = np.unpackbits(octets, axis=-1, bitorder="little")[..., : source.bits]
    packed = np.packbits(bits.reshape(*shape, result.bits), axis=-1, bitorder="little")
    unset = undefined_in(vector)
    if unset is not None:
        unset = np.asarray(unset.repeat(source.bits).reshape(*shape, -1).all(axis=-1))
    return marked(widen(packed.view(result.numpy)[..., 0], result), unset)


def _step(lanes: Lanes, op: Op) -> Bounded:
    return exactly(grid(lanes.vector_shape(op.type))[0])


def _mask_below(shape: Sequence[int], limits: Sequence[Array]) -> Bounded:
    indices = grid(shape) or [np.zeros(1, np.int64)]
    tests = (index < spread(x, len(shape)) for index, x in zip(indices, limits, strict=True))
    return broadcast(exactly(reduce(np.logical_and, tests).astype(np.int64)), shape)


def _create_mask(lanes: Lanes, op: Op, *limits: Bounded) -> Bounded:
    return _mask_below(lanes.vector_shape(op.type), [limit.value for limit in limits])


def _constant_mask(lanes: Lanes, op: Op) -> Bounded:
    limits = np.array(op.attr("mask_dim_sizes"))
    for axis in op.type.scalable:
        limits[axis] *= lanes.vscale()
    return _mask_below(lanes.vector_shape(op.type), list(limits[:, None]))


def _mask(lanes: Lanes, op: Op, mask: Bounded, *passed_through: Bounded) -> list[Value]:
    """The op inside finds the mask with `enclosing_mask`."""
    results = lanes.run(op.regions[0])
    if passed_through:
        results[0] = where(mask.value != 0, results[0], passed_through[0])
    return results


def enclosing_mask(lanes: Lanes, op: Op) -> Bounded | None:
    if op.parent is None or op.parent.name != "vector.mask":
        return None
    mask: Bounded = lanes.whole(op.parent.operands[0])
    return mask


RULES: dict[str, Rule] = {
    "vector.broadcast": _broadcast,
    "vector.splat": _broadcast,
    "vector.shape_cast": _shape_cast,
    "vector.transpose": _transpose,
    "vector.extract": _extract,
    "vector.extractelement": _extract,
    "vector.insert": _insert,
    "vector.insertelement": _insert,
    "vector.extract_strided_slice": _extract_strided_slice,
    "vector.insert_strided_slice": _insert_strided_slice,
    "vector.scalable.extract": _scalable_extract,
    "vector.scalable.insert": _scalable_insert,
    "vector.shuffle": _shuffle,
    "llvm.inline_asm": _inline_assembly,
    "vector.interleave": _interleave,
    "vector.from_elements": _interleave,
    "vector.deinterleave": _deinterleave,
    "vector.to_elements": _to_elements,
    "vector.bitcast": _bitcast,
    "vector.step": _step,
    "vector.vscale": lambda lanes, op: number(lanes.vscale()),
    "vector.create_mask": _create_mask,
    "vector.constant_mask": _constant_mask,
    "vector.mask": _mask,
}
