"""Sizes for the dynamic extents of a program that we did not draw."""

from collections.abc import Iterator, Set

from mlirfuzz.program.affine import variables
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.model import Extents, Program
from mlirfuzz.program.shapes import Demand, program_demands
from mlirfuzz.program.solve import solve

_GREATEST_SIZE = 4096
_REPAIRS = 200


def choose_extents(program: Program, near: int) -> dict[str, int] | None:
    """Sizes that satisfy the program: from `near` up, and unlike one another where they may be."""
    shapes = [node.type.shape for node in program.nodes]
    positive = (Demand(dim, 1, room=True) for shape in shapes for dim in shape)
    demands = [
        x for x in dict.fromkeys([*positive, *program_demands(program, shapes)]) if _names(x)
    ]

    def nearest(_: Demand, name: str, sizes: Extents, settled: Set[str]) -> Iterator[int]:
        """The least changes first, of those that agree with the extents already settled."""
        related = [x for x in demands if set(_names(x)) - settled == {name}]
        for size in sorted(range(1, _GREATEST_SIZE + 1), key=lambda x: abs(x - sizes[name])):
            if all(demand.holds({**sizes, name: size}) for demand in related):
                yield size

    start = {name: near + 2 * number for number, name in enumerate(extent_names(program))}
    return solve(demands, start, unknowns=_names, candidates=nearest, steps=_REPAIRS)


def _names(demand: Demand) -> list[str]:
    return sorted(variables(demand.have) | variables(demand.need), reverse=True)
