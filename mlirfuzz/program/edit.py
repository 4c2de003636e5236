"""Rewrites that keep a program's meaning."""

from collections.abc import Iterable
from dataclasses import replace

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, name_of, substitute, variable, variables
from mlirfuzz.program.model import Node, Program


def substitute_extents(program: Program, values: dict[str, Expr]) -> Program:
    """Replace dynamic extents by sizes, or by other extents, wherever they occur."""

    def change(node: Node) -> Node:
        def each(exprs: model.Shape) -> model.Shape:
            return tuple(substitute(expr, values) for expr in exprs)

        node = replace(node, type=replace(node.type, shape=each(node.type.shape)))
        if isinstance(node, model.Pad):
            return replace(node, low=each(node.low), high=each(node.high))
        if isinstance(node, model.Strided):
            return replace(node, offsets=each(node.offsets))
        return node

    return Program(tuple(map(change, program.nodes)), program.results)


def normalize(program: Program) -> tuple[Program, list[int]]:
    """Drop unused nodes, put the rest in order of use with the inputs first, and renumber extents.

    An unused input stays if it alone supplies an extent. Also returns, for each new input, its
    number among the old ones.
    """
    order: dict[int, None] = {}

    def visit(place: int) -> None:
        if place not in order:
            for operand in program.nodes[place].operands:
                visit(operand)
            order[place] = None

    for result in program.results:
        visit(result)
    needed = _needed_inputs(program, set(order))
    # Those that only supply an extent go first: old runtimes crash if the last one is unused.
    inputs = [x for x in needed if x not in order] + [x for x in order if x in needed]
    pruned = _keep(program, dict.fromkeys([*inputs, *order]))
    renamed: dict[str, Expr] = {
        name: variable(f"s{number}") for number, name in enumerate(extent_names(pruned))
    }
    return substitute_extents(pruned, renamed), [program.inputs.index(old) for old in inputs]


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
    for place in reversed(range(len(program.nodes))):
        if place in used:
            used.update(program.nodes[place].operands)
    return _keep(program, sorted(used))


def _keep(program: Program, kept: Iterable[int]) -> Program:
    places = {old: new for new, old in enumerate(kept)}
    nodes = tuple(
        replace(program.nodes[old], operands=tuple(places[x] for x in program.nodes[old].operands))
        for old in places
    )
    return Program(nodes, tuple(places[result] for result in program.results))


def extent_names(program: Program) -> list[str]:
    """The dynamic extents, in the order in which the inputs supply them."""
    names = (name_of(dim) for type_ in program.input_types for dim in type_.shape)
    return list(dict.fromkeys(name for name in names if name))


def _needed_inputs(program: Program, used: set[int]) -> list[int]:
    def extents(place: int) -> set[str]:
        node = program.nodes[place]
        offsets = node.offsets if isinstance(node, model.Strided) else ()
        return set().union(*map(variables, node.type.shape + offsets))

    missing = set[str]().union(*map(extents, used))
    missing -= set[str]().union(*(extents(place) for place in program.inputs if place in used))
    needed = []
    for place in program.inputs:
        if place in used or missing & extents(place):
            needed.append(place)
            missing -= extents(place)
    return needed
