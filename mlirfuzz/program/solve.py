"""Searching for sizes that meet a program's demands."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import TypeAlias

from mlirfuzz.program.model import Extents
from mlirfuzz.program.shapes import Demand

Candidates: TypeAlias = Callable[[Demand, str, Extents, Set[str]], Iterable[int]]
"""The sizes to try for one unknown of an unmet demand, given all sizes and which are settled."""


def solve(
    demands: Sequence[Demand],
    sizes: dict[str, int],
    *,
    unknowns: Callable[[Demand], Iterable[str]],
    candidates: Candidates,
    steps: int,
    fixed: Iterable[str] = (),
) -> dict[str, int] | None:
    """Mend the first unmet demand by changing one of its `unknowns`, and go on from there.

    The unknown takes the first of its candidates that meets the demand, and is then settled. At a
    dead end the next unknown has its turn, for up to `steps` turns in all.
    """
    turns = iter(range(steps))

    def search(sizes: dict[str, int], settled: Set[str]) -> dict[str, int] | None:
        unmet = next((demand for demand in demands if not demand.holds(sizes)), None)
        if unmet is None:
            return sizes
        for name in unknowns(unmet):
            if name in settled or next(turns, None) is None:
                continue
            tries = (sizes | {name: size} for size in candidates(unmet, name, sizes, settled))
            mended = next(filter(unmet.holds, tries), None)
            if mended and (found := search(mended, settled | {name})):
                return found
        return None

    return search(sizes, set(fixed))
