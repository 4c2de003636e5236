"""Rewrites that keep a program's meaning."""

from collections.abc import Container, Iterable
from dataclasses import replace

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, name_of, substitute, variable, variables
from mlirfuzz.program.build import Builder
from mlirfuzz.program.model import Node, Program


def substitute_extents(program: Program, values: dict[str, Expr]) -> Program:
    """Replace dynamic extents by sizes, or by other extents, wherever they occur."""

    def change(node: Node) -> Node:
        shape = tuple(substitute(dim, values) for dim in node.type.shape)
        node = replace(node, type=replace(node.type, shape=shape))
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
        node = program.nodes[index]
        amounts = (amount for _, _, amount in node.amounts())
        return set().union(*map(variables, [*node.type.shape, *amounts]))

    missing = set[str]().union(*map(extents, used))
    missing -= set[str]().union(*(extents(index) for index in program.inputs if index in used))
    needed: dict[int, None] = {}
    for index in program.inputs:
        if index in used or missing & extents(index):
            needed[index] = None
            missing -= extents(index)
    return needed
