"""Loops, branches and calls, on lanes that may go different ways."""

from collections.abc import Sequence

import numpy as np

from mlirfuzz.interpret.errors import UnknownOp
from mlirfuzz.interpret.ir import Block, Op, Region, once_per_op
from mlirfuzz.interpret.kernel.dialects.ukernels import call_ukernel
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, ignore, partition, passes_values_on
from mlirfuzz.interpret.kernel.values import merge, take
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded, exactly
from mlirfuzz.program.dtypes import Array


def _run_where(lanes: Lanes, active: Array, region: Region, values: list[Value]) -> list[Value]:
    """Run a region in the active lanes. The others keep the last of `values` as its results."""
    if active.all():
        return lanes.run(region, values)
    rows, idle = np.flatnonzero(active), np.flatnonzero(~active)
    results = lanes.select(rows).run(region, [take(value, rows) for value in values])
    kept = [take(value, idle) for value in values[len(values) - len(results) :]]
    return lanes.merged([(rows, results), (idle, kept)])


@passes_values_on
def _for(
    lanes: Lanes, op: Op, start: Bounded, stop: Bounded, step: Bounded, *initial: Value
) -> list[Value]:
    index, carried = start.value, list(initial)
    while (active := index < stop.value).any():
        carried = _run_where(lanes, active, op.regions[0], [exactly(index), *carried])
        index = index + step.value
        lanes.launch.machine.check_clock()
    return carried


@passes_values_on
def _while(lanes: Lanes, op: Op, *initial: Value) -> list[Value]:
    finished = []
    active, rows, carried = lanes, np.arange(lanes.count), list(initial)
    while True:
        condition, *values = active.run(op.regions[0], carried)
        goes_on = np.broadcast_to(condition.value != 0, active.count)
        if not goes_on.all():
            done, left = np.flatnonzero(~goes_on), np.flatnonzero(goes_on)
            finished.append((rows[done], [take(value, done) for value in values]))
            if not len(left):
                return lanes.merged(finished)
            active, rows, values = active.select(left), rows[left], [take(x, left) for x in values]
        carried = active.run(op.regions[1], values)
        lanes.launch.machine.check_clock()


def _run_chosen(lanes: Lanes, op: Op, choices: Array) -> list[Value]:
    """Run in each lane the region that it chooses. A region may be empty."""

    def run(chosen: Lanes, choice: int) -> list[Value]:
        return chosen.run(op.regions[choice]) if op.regions[choice].blocks else []

    if (choices == choices[0]).all():
        return run(lanes, choices[0])
    return lanes.merged([(x, run(lanes.select(x), choices[x[0]])) for x in partition(choices)])


def _if(lanes: Lanes, op: Op, condition: Bounded) -> list[Value]:
    return _run_chosen(lanes, op, 1 - condition.value)


def _index_switch(lanes: Lanes, op: Op, index: Bounded) -> list[Value]:
    cases = op.attr("cases")
    choices = [cases.index(x) + 1 if x in cases else 0 for x in index.value.tolist()]
    return _run_chosen(lanes, op, np.array(choices))


def run_body(lanes: Lanes, op: Op, arguments: Sequence[Value] = ()) -> list[Value]:
    """Run an op's region, which may have several blocks.

    The earliest block that any lane waits at runs next. Blocks that come from structured control
    flow are in an order that then brings the lanes together again.
    """
    blocks = op.regions[0].blocks
    if len(blocks) == 1:
        return lanes.run(op.regions[0], arguments)
    numbers = {block.label: number for number, block in enumerate(blocks)}
    results: tuple[str, ...] = ()
    lanes.values.update(zip(blocks[0].arguments, arguments, strict=True))
    waiting_at = np.zeros(lanes.count, np.int64)
    while (number := int(waiting_at.min())) < len(blocks):
        block, rows = blocks[number], np.flatnonzero(waiting_at == number)
        active = lanes if len(rows) == lanes.count else lanes.select(rows)
        for inner in block.ops[:-1]:
            active.step(inner)
        if active is not lanes:
            for name in _used_by_other_blocks(op)[block]:
                _assign(lanes, name, rows, active[name])
        for taken, label, values in _successors(active, block.ops[-1]):
            if label is None:
                results = tuple(f"result {n}" for n in range(len(values)))
            names = results if label is None else blocks[numbers[label]].arguments
            for name, value in zip(names, values, strict=True):
                _assign(lanes, name, rows[taken], value)
            waiting_at[rows[taken]] = len(blocks) if label is None else numbers[label]
        lanes.launch.machine.check_clock()
    return [lanes[name] for name in results]


def _successors(lanes: Lanes, terminator: Op) -> list[tuple[Array, str | None, list[Value]]]:
    """The lanes that take each edge, with its block and arguments. A return has no block."""
    operands = [lanes[name] for name in terminator.operands]
    if terminator.name != "cf.cond_br":
        if terminator.successors and terminator.name != "cf.br":
            raise UnknownOp(f"it holds a {terminator.name}")
        return [(np.arange(lanes.count), next(iter(terminator.successors), None), operands)]
    (condition,), *arguments = terminator.segments(operands)
    holds = np.broadcast_to(condition.value != 0, lanes.count)
    sides = np.flatnonzero(holds), np.flatnonzero(~holds)
    return [
        (rows, label, [x if len(rows) == lanes.count else take(x, rows) for x in values])
        for rows, label, values in zip(sides, terminator.successors, arguments, strict=True)
        if len(rows)
    ]


def _assign(lanes: Lanes, name: str, rows: Array, value: Value) -> None:
    """Define a value in some lanes. The other lanes keep what they have, or never look."""
    if len(rows) < lanes.count:
        others = np.delete(np.arange(lanes.count), rows)
        old = lanes.values.get(name)
        kept = take(value, np.zeros_like(others)) if old is None else take(old, others)
        value = merge(lanes.count, [(rows, value), (others, kept)])
    lanes.values[name] = value


@once_per_op
def _used_by_other_blocks(op: Op) -> dict[Block, set[str]]:
    blocks = op.regions[0].blocks
    defined_in = {name: block for block in blocks for x in block.ops for name in x.results}
    escaping: dict[Block, set[str]] = {block: set() for block in blocks}
    for block in blocks:
        for name in (name for x in block.ops for inner in x.walk() for name in inner.operands):
            if defined_in.get(name, block) is not block:
                escaping[defined_in[name]].add(name)
    return escaping


def _call(lanes: Lanes, op: Op, *arguments: Value) -> list[Value]:
    function = op.lookup(op.attr("callee"))
    if not function.regions[0].blocks:
        return call_ukernel(lanes, op, function.attr("sym_name"), arguments)
    return run_body(Lanes(lanes.launch, lanes.ids), function, arguments)


RULES: dict[str, Rule] = {
    "scf.for": _for,
    "scf.while": _while,
    "scf.if": _if,
    "scf.index_switch": _index_switch,
    "scf.execute_region": run_body,
    "memref.alloca_scope": run_body,
    "func.call": _call,
    "cf.assert": ignore,
}
