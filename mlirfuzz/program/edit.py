"""Rewrites that keep a program's meaning."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import Any

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, name_of, substitute, variable, variables
from mlirfuzz.program.build import Builder
from mlirfuzz.program.model import Node, Program, Type
from mlirfuzz.program.shapes import program_demands


def substitute_extents(program: Program, values: dict[str, Expr]) -> Program:
    """Replace dynamic extents by sizes, or by other extents, wherever they occur."""

    def change(node: Node) -> Node:
        shape = tuple(substitute(dim, values) for dim in node.type.shape)
        node = replace(node, type=replace(node.type, shape=shape))
        if isinstance(node, model.Composite) and (bodies := node.op.bodies()):
            changed: dict[str, Any] = {x: substitute_extents(bodies[x], values) for x in bodies}
            node = replace(node, op=replace(node.op, **changed))
        return node.with_amounts(lambda _field, _position, amount: substitute(amount, values))

    return Program(tuple(map(change, program.nodes)), program.results)


def normalize(program: Program) -> tuple[Program, list[int]]:
    """Drop unused nodes, put the rest in order of use with the inputs first, and renumber extents.

    An unused input stays if it alone supplies an extent. Also returns, for each new input, its
    number among the old ones.
    """
    order: dict[int, None] = {}
    stack = [(result, False) for result in reversed(program.results)]
    while stack:
        index, operands_done = stack.pop()
        if operands_done:
            order[index] = None
        elif index not in order:
            stack.append((index, True))
            stack += [(operand, False) for operand in reversed(program.nodes[index].operands)]
    needed = _needed_inputs(program, set(order))
    # Inputs that only supply an extent go first: old runtimes crash if the last input is unused.
    inputs = [x for x in needed if x not in order] + [x for x in order if x in needed]
    pruned = _keep(program, dict.fromkeys([*inputs, *order]))
    renamed: dict[str, Expr] = {
        name: variable(f"s{number}") for number, name in enumerate(extent_names(pruned))
    }
    numbers = {index: number for number, index in enumerate(program.inputs)}
    return substitute_extents(pruned, renamed), [numbers[old] for old in inputs]


def inline(program: Program, chosen: Container[int] | None = None) -> Program:
    """Replace the composites at the `chosen` indices by their decompositions.

    By default all are replaced, at any depth, and only core nodes remain. Inputs keep their order.
    """
    build, results = Builder(), list[list[int]]()
    replaced = set()
    for index, node in enumerate(program.nodes):
        operands = tuple(results[operand][0] for operand in node.operands)
        if isinstance(node, model.Composite) and (chosen is None or index in chosen):
            inner = program.decomposition(node)
            results.append(build.include(inline(inner) if chosen is None else inner, operands))
            replaced.add(index)
        elif isinstance(node, model.LaterResult) and node.operands[0] in replaced:
            results.append([results[node.operands[0]][node.number]])
        else:
            results.append([build.add(replace(node, operands=operands))])
    return build.finish(*(results[result][0] for result in program.results))


def fitted(body: Program, input_types: Sequence[Type]) -> Program:
    """A nested program for operands of other sizes. Dims that must equal theirs follow them.

    So resizing an op never has to change the program that it holds.
    """
    if body.input_types == list(input_types):
        return body
    old = {
        f"u{index}_{axis}": dim
        for index, node in enumerate(body.nodes)
        for axis, dim in enumerate(node.type.shape)
    }
    shapes = [
        tuple(variable(f"u{index}_{axis}") for axis in range(len(node.type.shape)))
        for index, node in enumerate(body.nodes)
    ]
    fixed = {i: x.type for i, x in enumerate(body.nodes) if isinstance(x, model.Constant)}
    fixed |= zip(body.inputs, input_types, strict=True)
    known = {f"u{i}_{axis}": dim for i in fixed for axis, dim in enumerate(fixed[i].shape)}
    equal = [x for x in program_demands(body, shapes) if not x.room]
    pairs = [(x.have, x.need) for x in equal] + [(x.need, x.have) for x in equal]
    rules = [
        (name, expr, variables(expr) & old.keys())
        for dim, expr in pairs
        if (name := name_of(dim)) in old
    ]
    while unknown := [name for name in old if name not in known]:
        count = len(known)
        for name, expr, needs in rules:
            if name not in known and needs <= known.keys():
                known[name] = substitute(expr, known)
        if len(known) == count:
            known[unknown[0]] = old[unknown[0]]
    nodes = (
        replace(node, type=replace(node.type, shape=tuple(substitute(x, known) for x in shape)))
        for node, shape in zip(body.nodes, shapes, strict=True)
    )
    return Program(tuple(nodes), body.results)


def without_unused_inputs(
    bodies: Sequence[Program], always: int = 0
) -> tuple[list[Program], list[int]]:
    """Programs with the same inputs, less those that none uses, and the numbers of those kept.

    The first `always` inputs stay. The inputs come first in each program.
    """
    bodies = [prune(body) for body in bodies]
    kept = set(range(always))
    for body in bodies:
        used = {*body.results, *(operand for node in body.nodes for operand in node.operands)}
        kept |= {number for number, index in enumerate(body.inputs) if index in used}
    trimmed = []
    for body in bodies:
        inputs = body.inputs
        others = [index for index in range(len(body.nodes)) if index not in inputs]
        trimmed.append(_keep(body, [*(inputs[number] for number in sorted(kept)), *others]))
    return trimmed, sorted(kept)


def extents_in(program: Program) -> set[str]:
    """The extents that any of its shapes, pads or offsets use."""
    return set[str]().union(*(_extents_of_node(node) for node in program.nodes))


def _extents_of_node(node: Node) -> set[str]:
    amounts = (amount for _, _, amount in node.amounts())
    found = set[str]().union(*map(variables, [*node.type.shape, *amounts]))
    if isinstance(node, model.Composite):
        for body in node.op.bodies().values():
            found |= extents_in(body) - node.op.own_extents()
    return found


def side_by_side(programs: Iterable[Program]) -> Program:
    """One program that takes all the programs' inputs and returns all their results."""
    whole = Program((), ())
    for program in programs:
        numbered = enumerate(extent_names(program), len(extent_names(whole)))
        part = substitute_extents(program, {name: variable(f"s{n}") for n, name in numbered})
        start = len(whole.nodes)
        nodes = (replace(x, operands=tuple(start + y for y in x.operands)) for x in part.nodes)
        results = (start + x for x in part.results)
        whole = Program((*whole.nodes, *nodes), (*whole.results, *results))
    return whole


def prune(program: Program) -> Program:
    """Drop unused nodes other than inputs, and change nothing else."""
    used = {*program.results, *program.inputs}
    for index in reversed(range(len(program.nodes))):
        if index in used:
            used.update(program.nodes[index].operands)
    return _keep(program, sorted(used))


def _keep(program: Program, kept: Iterable[int]) -> Program:
    renumbered = {old: new for new, old in enumerate(kept)}
    nodes = tuple(
        replace(
            program.nodes[old], operands=tuple(renumbered[x] for x in program.nodes[old].operands)
        )
        for old in renumbered
    )
    return Program(nodes, tuple(renumbered[result] for result in program.results))


def extent_names(program: Program) -> list[str]:
    """The dynamic extents, in the order in which the inputs supply them."""
    names = (name_of(dim) for type_ in program.input_types for dim in type_.shape)
    return list(dict.fromkeys(name for name in names if name))


def _needed_inputs(program: Program, used: set[int]) -> dict[int, None]:
    def extents(index: int) -> set[str]:
        return _extents_of_node(program.nodes[index])

    missing = set[str]().union(*map(extents, used))
    missing -= set[str]().union(*(extents(index) for index in program.inputs if index in used))
    needed: dict[int, None] = {}
    for index in program.inputs:
        if index in used or missing & extents(index):
            needed[index] = None
            missing -= extents(index)
    return needed
