"""The structured ops of linalg, and every op that only the whole-program interpreter knows."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.dialects import linalg
from mlirfuzz.interpret.errors import CannotInterpret, UnknownOp
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.kernel.access import load, load_whole, store, store_whole
from mlirfuzz.interpret.kernel.dialects.tensors import Elements
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import (
    Diverged,
    Memref,
    Ragged,
    for_each_lane,
    grid,
    marked,
    merge,
    same,
    shape_of,
    undefined_in,
)
from mlirfuzz.interpret.machine import Frame
from mlirfuzz.interpret.structured import loop_sizes, region_body, run_loops
from mlirfuzz.interpret.values import Value, lift, lower
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined
from mlirfuzz.program.affine import variables

# Beyond this many steps, the oracle's kernels are faster than stepping through a reduction.
_MOST_STEPS = 12


@once_per_op
def _captured(op: Op) -> list[str]:
    """The values from outside that an op's regions use."""
    inside = [inner for child in op.children() for inner in child.walk()]
    blocks = [block for x in (op, *inside) for region in x.regions for block in region.blocks]
    defined = {name for x in inside for name in x.results}
    defined.update(name for block in blocks for name in block.arguments)
    return list({name: None for x in inside for name in x.operands if name not in defined})


def _is_uniform(value: Value) -> bool:
    return type(value) is Bounded and len(value.value) == 1


def _structured(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    """Each point of the parallel loops is a lane, and the reductions run in order."""
    nest = linalg.loop_nest(op)
    sizes = loop_sizes(nest.maps, [shape_of(operand) for operand in operands])
    inits, result_maps = operands[nest.input_count :], _result_maps(op)
    if not all(sizes):
        return list(inits[: len(op.results)])
    reduced = [size for size, reduces in zip(sizes, nest.reductions, strict=True) if reduces]
    captures_agree = all(_is_uniform(lanes[name]) for name in _captured(op))
    if captures_agree and prod(reduced) > _MOST_STEPS:
        return _with_oracle(lanes, op, operands)
    if captures_agree and all(map(_is_uniform, operands)):
        lanes = lanes.select(np.zeros(1, np.int64))
    shape = tuple(size for size, reduces in zip(sizes, nest.reductions, strict=True) if not reduces)
    elements, block = Elements(lanes, shape), op.regions[0].entry
    used = {name for inner in op.walk() for name in inner.operands}

    def read(position: int) -> Value:
        # Reading an element that the body ignores would look like a race.
        if block.arguments[position] not in used:
            return None
        indices = [np.asarray(index) for index in nest.maps[position](*point)]
        return elements.scalars(load(lanes, op, operands[position], indices, shape))

    carried: list[Value] | None = None
    for step in np.ndindex(*reduced):
        parallel, sequential = iter(grid(shape)), iter(step)
        point = [next(sequential if reduces else parallel) for reduces in nest.reductions]
        if carried is None:
            carried = [read(x) for x in range(nest.input_count, len(block.arguments))]
        if _uses_indices(op):
            indices = (exactly(np.atleast_1d(index)) for index in point)
            names = map(_index_name, range(len(point)))
            elements.lanes.values.update(zip(names, map(elements.scalars, indices), strict=True))
        arguments = [*map(read, range(nest.input_count)), *carried]
        carried = elements.lanes.run(op.regions[0], arguments[: len(block.arguments)])
    assert carried is not None
    stored = [
        store(lanes, op, init, [np.asarray(x) for x in map_(*point)], elements.tensor(value))
        for init, map_, value in zip(inits, result_maps, carried, strict=True)
    ]
    return stored[: len(op.results)]


def _with_oracle(lanes: Lanes, op: Op, operands: Sequence[Value]) -> list[Value]:
    """As a whole program's op, with one more parallel loop for the lanes."""
    nest = linalg.loop_nest(op)
    tensors = [load_whole(lanes, op, operand) for operand in operands]
    count, loops = max(len(tensor.value) for tensor in tensors), len(nest.reductions)
    maps = [AffineMap(loops + 1, 0, (f"d{loops}", *map_.expressions)) for map_ in nest.maps]
    frame = Frame(lanes.launch.machine, {x: _in_lane(lanes[x], 0) for x in _captured(op)})
    results = run_loops(
        frame,
        replace(nest, maps=maps, reductions=[*nest.reductions, False]),
        region_body(frame, op.regions[0]),
        [for_each_lane(tensor, count) for tensor in tensors],
    )
    pairs = zip(operands[nest.input_count :], _definite(results, tensors), strict=True)
    if op.results:
        return [result for _, result in pairs]
    for target, result in pairs:
        store_whole(lanes, op, target, result)
    return []


def _in_lane(value: Bounded, lane: int) -> Value:
    return lower(value.map(lambda array: np.asarray(array[lane % len(array)])))


def _definite(results: Sequence[Bounded], sources: Sequence[Bounded]) -> list[Bounded]:
    """Rounding also leaves bounds open, but a device still gives one number."""
    some_unset = any(mask is not None and mask.any() for mask in map(undefined_in, sources))
    return [marked(x.value, undefined_in(x) if some_unset else None) for x in results]


@once_per_op
def _result_maps(op: Op) -> Sequence[AffineMap]:
    nest = linalg.loop_nest(op)
    maps = nest.maps[nest.input_count :]
    kept = {f"d{loop}" for loop, reduces in enumerate(nest.reductions) if not reduces}
    if any(set[str]().union(*map(variables, x.results)) - kept for x in maps):
        raise CannotInterpret("a result is indexed by a reduction loop")
    return maps


@once_per_op
def _uses_indices(op: Op) -> bool:
    return any(inner.name == "linalg.index" for inner in op.walk())


def _index_name(loop: int) -> str:
    return f"loop {loop}"


def _index(lanes: Lanes, op: Op) -> Value:
    return lanes[_index_name(op.attr("dim"))]


def lane_by_lane(lanes: Lanes, op: Op, *operands: Value) -> list[Value]:
    """Run the whole-program rule of an op for each lane. Memrefs go in and out as tensors."""
    machine = lanes.launch.machine
    if op.name not in machine.rules:
        raise UnknownOp
    names = [*op.operands, *_captured(op)]
    values = [*operands, *map(lanes.whole, _captured(op))]
    for value in values:
        if type(value) is Ragged:
            raise Diverged(value.part)
    # The op may touch only a part of each memref, such as the rows that a scatter updates.
    with lanes.launch.ignoring_races():
        tensors = [load_whole(lanes, op, value) for value in values]
    if not all(type(tensor) is Bounded for tensor in tensors):
        raise UnknownOp
    count = max((len(tensor.value) for tensor in tensors), default=1)
    parts = []
    for lane in range(count):
        machine.check_clock()
        own = [_in_lane(tensor, lane) for tensor in tensors]
        frame = Frame(machine, dict(zip(names, own, strict=True)))
        found = machine.rules[op.name](frame, op, *own[: len(operands)])
        results = found if type(found) is list else [found]
        parts.append((np.array([lane]), [lift(x).map(lambda a: a[None]) for x in results]))
    results = [merge(count, [(rows, x[n]) for rows, x in parts]) for n in range(len(parts[0][1]))]
    if op.results:
        return _definite(results, tensors)
    memrefs = [pair for pair in zip(operands, tensors, strict=False) if type(pair[0]) is Memref]
    for (target, old), new in zip(
        memrefs[-len(results) :], _definite(results, tensors), strict=True
    ):
        changed = ~same(old.value, new.value) | (is_undefined(old) != is_undefined(new))
        store(lanes, op, target, grid(target.shape), new, changed)
    return []


RULES: dict[str, Rule] = {
    **{name: _structured for name, rule in linalg.RULES.items() if rule is linalg.structured},
    "linalg.index": _index,
}
