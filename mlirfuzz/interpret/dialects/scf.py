"""`scf`: structured loops and branches."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from mlirfuzz.interpret.dialects.tensor import fitted, slice_window
from mlirfuzz.interpret.elementwise import choose
from mlirfuzz.interpret.errors import CannotInterpret, UnknownOp
from mlirfuzz.interpret.ir import Op, Region
from mlirfuzz.interpret.machine import Frame, Leave, Rule, leave, same_rule
from mlirfuzz.interpret.structured import either_write
from mlirfuzz.interpret.types import Kind, parse_type
from mlirfuzz.interpret.values import Binding, Shape, Value, integer, mixed, shape_of
from mlirfuzz.oracle.bounded import where

_BOOLEAN = parse_type("i1")


def _trips(start: int, stop: int, step: int) -> range:
    if step <= 0:
        raise CannotInterpret(f"its step is {step}")
    return range(start, stop, step)


def _for(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    start, stop, step = map(integer, operands[:3])
    if "unsignedCmp" in op.attributes and min(start, stop) < 0:
        raise CannotInterpret("an unsigned bound has its top bit set")
    carried = list(operands[3:])
    for position in _trips(start, stop, step):
        carried = frame.run(op.regions[0], [position, *carried])
    return carried


def _while(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    condition, *carried = frame.run(op.regions[0], operands)
    while integer(condition):
        condition, *carried = frame.run(op.regions[0], frame.run(op.regions[1], carried))
    return carried


def _if(frame: Frame, op: Op, condition: Value) -> list[Value]:
    if isinstance(condition, int) or any(x.kind is not Kind.SCALAR for x in op.result_types):
        region = op.regions[0 if integer(condition) else 1]
        return frame.run(region) if region.blocks else []
    # Iterations that run together may go both ways, so run both branches and choose.
    if any("store" in inner.name or "call" in inner.name for inner in op.walk()):
        return _if(frame, op, integer(condition))
    outer = frame.machine.guard
    yes = _guarded(frame, op.regions[0], choose(frame, condition, outer, 0, _BOOLEAN))
    no = _guarded(frame, op.regions[1], choose(frame, condition, 0, outer, _BOOLEAN))
    return [choose(frame, condition, *x) for x in zip(yes, no, op.result_types, strict=True)]


def _guarded(frame: Frame, region: Region, guard: Value) -> list[Value]:
    machine = frame.machine
    outer, machine.guard = machine.guard, guard
    try:
        return frame.run(region) if region.blocks else []
    finally:
        machine.guard = outer


def _index_switch(frame: Frame, op: Op, flag: Value) -> list[Value]:
    default, *regions = op.regions
    return frame.run(dict(zip(op.attr("cases"), regions, strict=True)).get(integer(flag), default))


def _execute_region(frame: Frame, op: Op) -> list[Value]:
    return frame.run(op.regions[0])


def _points(starts: Sequence[int], stops: Sequence[int], steps: Sequence[int]) -> Iterator[Shape]:
    return itertools.product(*itertools.starmap(_trips, zip(starts, stops, steps, strict=True)))


def _forall(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """Each iteration sees the outputs as they were before the loop, as if all ran at once."""
    *dynamic, outputs = op.segments(operands)
    names = "staticLowerBound", "staticUpperBound", "staticStep"
    bounds = [mixed(op.attr(name), values) for name, values in zip(names, dynamic, strict=True)]
    shared = op.regions[0].entry.arguments[len(bounds[0]) :]
    results = {name: Binding(output) for name, output in zip(shared, outputs, strict=True)}
    written = {name: np.zeros(result.shape, bool) for name, result in results.items()}
    for point in _points(*bounds):
        writes = frame.run(op.regions[0], [*point, *outputs])
        for name, index, part in writes:
            if (earlier := written[name][index]).any():
                part = either_write(frame, part, where(earlier, results[name].read(index), part))
            results[name].write(index, part)
        for name, index, _ in writes:
            written[name][index] = True
    return [result.contents for result in results.values()]


def _in_parallel(frame: Frame, op: Op) -> Leave:
    """Leaves the loop's body with the output's name, the window and the value of each write."""
    writes = []
    for insert in op.children():
        if insert.name != "tensor.parallel_insert_slice":
            raise UnknownOp(f"it holds {insert.name}")
        [source], [target], *dynamic = insert.segments([frame.values[x] for x in insert.operands])
        index, sizes = slice_window(insert, shape_of(target), dynamic)
        writes.append((insert.operands[1], index, fitted(source, sizes)))
    return Leave(writes)


def _parallel(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    *bounds, inits = op.segments(operands)
    if any(type_.dtype.is_float for type_ in op.result_types):
        raise CannotInterpret("the order of its floating-point reduction is open")
    totals, reduction = list(inits), op.regions[0].entry.ops[-1]
    for point in _points(*([integer(x) for x in group] for group in bounds)):
        terms = frame.run(op.regions[0], point)
        steps = zip(reduction.regions, totals, terms, strict=True)
        totals = [frame.run(region, pair)[0] for region, *pair in steps]
    return totals


RULES: dict[str, Rule] = {
    **same_rule(("scf.yield", "scf.condition", "scf.reduce", "scf.reduce.return"), leave),
    "scf.for": _for,
    "scf.while": _while,
    "scf.if": _if,
    "scf.index_switch": _index_switch,
    "scf.execute_region": _execute_region,
    "scf.forall": _forall,
    "scf.forall.in_parallel": _in_parallel,
    "scf.parallel": _parallel,
}
