"""Sizes for the dynamic extents of a program that we did not draw."""

from collections.abc import Iterator

from mlirfuzz.program.affine import variables
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.model import Program
from mlirfuzz.program.shapes import Demand, program_demands

_GREATEST_SIZE = 4096
_REPAIRS = 200


def choose_extents(program: Program, near: int) -> dict[str, int] | None:
    """Sizes that satisfy the program: from `near` up, and unlike one another where they may be."""
    shapes = [node.type.shape for node in program.nodes]
    positive = (Demand(dim, 1, room=True) for shape in shapes for dim in shape)
    demands = [
        x for x in dict.fromkeys([*positive, *program_demands(program, shapes)]) if _names(x)
    ]
    sizes = {name: near + 2 * number for number, name in enumerate(extent_names(program))}
    return _repair(demands, sizes, set(), iter(range(_REPAIRS)))


def _names(demand: Demand) -> list[str]:
    return sorted(variables(demand.have) | variables(demand.need), reverse=True)


def _repair(
    demands: list[Demand], sizes: dict[str, int], settled: set[str], steps: Iterator[int]
) -> dict[str, int] | None:
    """Mend the first unmet demand by the least change to one extent, and go on from there."""
    unmet = next((demand for demand in demands if not demand.holds(sizes)), None)
    if unmet is None:
        return sizes
    for name in _names(unmet):
        if name in settled or next(steps, None) is None:
            continue
        # What this extent has to do with those before it must hold together.
        related = [
            x for x in demands if name in _names(x) and settled.issuperset({*_names(x)} - {name})
        ]
        nearest = sorted(range(1, _GREATEST_SIZE + 1), key=lambda size: abs(size - sizes[name]))
        tries = (sizes | {name: size} for size in nearest)
        mended = next((x for x in tries if all(d.holds(x) for d in [unmet, *related])), None)
        if mended and (found := _repair(demands, mended, settled | {name}, steps)):
            return found
    return None
