"""Running a body over an iteration space, as every structured op of linalg does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import TypeAlias

import numpy as np

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.elementwise import FormulaInputs, Symbol, parts, whole
from mlirfuzz.interpret.errors import Diverges, InvalidProgram, OverBudget, Violation
from mlirfuzz.interpret.ir import Region
from mlirfuzz.interpret.machine import Frame, require_affordable
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import (
    Shape,
    Value,
    broadcast,
    lift,
    lower,
    shape_of,
)
from mlirfuzz.oracle.bounded import Bounded, either, exactly, overwritten, together
from mlirfuzz.oracle.evaluate import MOST_ITERATIONS
from mlirfuzz.oracle.structured import evaluate_structured
from mlirfuzz.program import model
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.scalar import Element, LoopIndex

Body: TypeAlias = Callable[[Sequence[Value], Sequence[Value]], Sequence[Value]]
"""Takes an element of each operand, and the index of each loop. Gives an element of each init."""


@dataclass(frozen=True)
class LoopNest:
    """`maps` and `types` have an entry for each input and then for each init."""

    maps: Sequence[AffineMap]
    reductions: Sequence[bool]
    types: Sequence[IrType]
    init_count: int

    @property
    def input_count(self) -> int:
        return len(self.maps) - self.init_count


def region_body(frame: Frame, region: Region) -> Body:
    """The body that runs a region, in which `linalg.index` gives the indices."""

    def body(elements: Sequence[Value], indices: Sequence[Value]) -> list[Value]:
        machine = frame.machine
        outer, machine.loop_indices = machine.loop_indices, indices
        try:
            # In a fork, the body's large temporaries do not outlive it.
            return frame.fork().run(region, elements[: len(region.entry.arguments)])
        finally:
            machine.loop_indices = outer

    return body


def run_loops(frame: Frame, nest: LoopNest, body: Body, operands: Sequence[Value]) -> list[Bounded]:
    """The final value of each init."""
    tensors = [lift(operand) for operand in operands]
    sizes = loop_sizes(nest.maps, [shape_of(tensor) for tensor in tensors])
    inits = tensors[nest.input_count :]
    if not all(sizes):
        return inits
    if any(size > 1 and reduces for size, reduces in zip(sizes, nest.reductions, strict=True)):
        if prod(sizes) > MOST_ITERATIONS:
            raise OverBudget(f"its loops have more than {MOST_ITERATIONS} iterations")
        return _reduce(frame, nest, body, tensors)
    elements = [along_loops(x, map_, sizes) for x, map_ in zip(tensors, nest.maps, strict=True)]
    results = run_everywhere(body, elements, sizes)
    return [
        _store(frame, init, map_, result)
        for init, map_, result in zip(inits, nest.maps[nest.input_count :], results, strict=True)
    ]


def loop_sizes(maps: Sequence[AffineMap], shapes: Sequence[Shape]) -> Shape:
    """Each loop's trip count, on which all the operands must agree."""
    found: dict[int, int] = {}
    for number, (map_, shape) in enumerate(zip(maps, shapes, strict=True)):
        for loop, dim in zip(map_.loops, shape, strict=True):
            if loop is not None and found.setdefault(loop, dim) != dim:
                detail = f"d{loop} has {found[loop]} iterations, but {dim} in operand {number}"
                raise InvalidProgram(Violation.SHAPE_MISMATCH, detail)
    sizes = tuple(found.get(loop, 1) for loop in range(maps[0].dims))
    for number, (map_, shape) in enumerate(zip(maps, shapes, strict=True)):
        if None in map_.loops and all(sizes) and not map_.symbols:
            for reached, dim in zip(map_(*grid(sizes)), shape, strict=True):
                if np.min(reached) < 0 or np.max(reached) >= dim:
                    detail = f"its loops leave operand {number}, of shape {list(shape)}"
                    raise InvalidProgram(Violation.OUT_OF_BOUNDS, detail)
    return sizes


def grid(sizes: Sequence[int]) -> tuple[Array, ...]:
    """The index along each loop, in arrays that broadcast against each other."""
    return tuple(np.indices(sizes, np.int64, sparse=True))


def along_loops(tensor: Bounded, map_: AffineMap, sizes: Shape) -> Value:
    """A tensor with an axis for each loop, of size 1 where the map does not use that loop."""
    loops = [loop for loop in map_.loops if loop is not None]
    if not map_.loops:
        return lower(tensor)
    if len(set(loops)) < len(map_.loops):
        index = tuple(map_(*grid(sizes)))
        return tensor.map(lambda array: array[index])
    shape = [size if loop in loops else 1 for loop, size in enumerate(sizes)]
    order = np.argsort(loops)
    return tensor.map(lambda array: array.transpose(order).reshape(shape))


def run_everywhere(body: Body, elements: Sequence[Value], sizes: Shape) -> list[Bounded]:
    """What a body gives in each iteration of parallel loops."""
    require_affordable(sizes)
    try:
        return [broadcast(x, sizes) for x in body(elements, [exactly(x) for x in grid(sizes)])]
    except Diverges:
        # The body has a loop whose trip count differs between iterations.
        spread = [broadcast(element, sizes) for element in elements]
        each = [body([_at(x, point) for x in spread], point) for point in np.ndindex(*sizes)]
        return [
            together(lambda *arrays: np.reshape(arrays, sizes), *map(lift, results))
            for results in zip(*each, strict=True)
        ]


def for_each_index(frame: Frame, region: Region, sizes: Shape) -> list[Bounded]:
    """What a region whose arguments are indices yields at every point."""
    return run_everywhere(lambda _, indices: frame.fork().run(region, indices), (), sizes)


def _at(tensor: Bounded, point: Shape) -> Value:
    return lower(tensor.map(lambda array: array[point]))


def _store(frame: Frame, init: Bounded, map_: AffineMap, result: Bounded) -> Bounded:
    """An init after each iteration has written the element that its map selects."""
    sizes = shape_of(result)
    loops = [loop for loop in map_.loops if loop is not None]
    if len(set(loops)) == len(map_.loops) and init.value.size == result.value.size:
        order = loops + [loop for loop in range(len(sizes)) if loop not in loops]
        return result.map(lambda array: array.transpose(order).reshape(init.value.shape))
    places = np.arange(init.value.size).reshape(init.value.shape)[tuple(map_(*grid(sizes)))]
    places = np.broadcast_to(places, sizes)
    written = overwritten(init.map(np.ravel), places, result)
    written = overwritten(
        written, places, either_write(frame, written.map(lambda a: a[places]), result)
    )
    return written.map(lambda array: array.reshape(init.value.shape))


def either_write(frame: Frame, first: Bounded, second: Bounded) -> Bounded:
    """What parallel writes to the same elements leave, which is defined only if they agree."""
    # A sampled implementation rounds each write its own way, so only proven bounds can tell.
    is_proven = frame.machine.numerics.implementation is None
    if is_proven and ((first.high < second.low) | (second.high < first.low)).any():
        detail = "two iterations write different values to one element"
        raise InvalidProgram(Violation.OVERLAPPING_WRITES, detail)
    return either(first, second)


def _reduce(frame: Frame, nest: LoopNest, body: Body, tensors: list[Bounded]) -> list[Bounded]:
    """Trace the body, with each complex operand as two real operands, and let the oracle run it."""
    trace, elements = FormulaInputs(), []
    maps: list[model.IndexingMap] = []
    for tensor, map_, type_ in zip(tensors, nest.maps, nest.types, strict=True):
        symbols = []
        for part in parts(tensor, type_):
            symbols.append(Symbol(Element(len(maps), type_.dtype), trace))
            trace.operands.append(part)
            maps.append(map_.results)
        elements.append(whole(symbols))
    indices = [Symbol(LoopIndex(loop), trace) for loop in range(len(nest.reductions))]
    init_types = nest.types[nest.input_count :]
    yields = tuple(
        trace.formula(part, type_.dtype)
        for result, type_ in zip(body(elements, indices), init_types, strict=True)
        for part in parts(result, type_)
    )
    type_of_node = model.Type((), init_types[0].dtype)
    node = model.Structured(
        type_of_node, (), "generic", tuple(maps), tuple(nest.reductions), yields
    )
    results = iter(evaluate_structured(node, trace.operands, frame.machine.numerics))
    return [whole([next(results) for _ in range(1 + x.is_complex)]) for x in init_types]
