"""The shrink pass over input values, which needs no compile."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from mlirfuzz.program.dtypes import Array
from mlirfuzz.reduce.subject import Edit, Subject

# An input is cut into at most this many blocks, so a large one is not simplified to the end.
_BLOCKS = 128

_SIMPLER: list[Callable[[Array], Array]] = [
    np.zeros_like,
    lambda values: values != 0,
    np.sign,
    lambda values: np.fmod(np.round(values), 10),
    np.round,
    np.abs,
    lambda values: np.trunc(values / 16),
    lambda values: np.trunc(values / 2),
]


def simplify_values(subject: Subject) -> Iterator[Edit]:
    """Make ever smaller blocks of each input zero, and then what is left one, or at least small."""
    for simpler in _SIMPLER:
        for index in subject.program.inputs:
            size = subject.values[index].size
            for level in range(min(2 * size - 1, _BLOCKS).bit_length()):
                edges = np.linspace(0, size, 2**level + 1).astype(int)
                for start, stop in pairwise(edges):
                    yield partial(_edit, index, slice(start, stop), simpler)


def _edit(
    index: int, block: slice, simpler: Callable[[Array], Array], subject: Subject
) -> Subject | None:
    old = subject.values[index]
    new = old.flatten()
    with np.errstate(all="ignore"):
        new[block] = simpler(new[block].astype(np.float64)).astype(old.dtype)
    same = new.tobytes() == old.tobytes()
    return None if same else subject.with_value(index, new.reshape(old.shape))
