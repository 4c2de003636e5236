"""Each architecture's matrix instructions, and which lane holds which element of their operands.

The layouts follow AMD's instruction set manuals and its matrix instruction calculator. None is
taken from IREE, whose layouts are what is being tested.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

ELEMENT_BITS = {
    **dict.fromkeys(["iu4", "i4", "u4", "fp4"], 4),
    **dict.fromkeys(["fp6", "bf6"], 6),
    **dict.fromkeys(["iu8", "i8", "u8", "fp8", "bf8"], 8),
    **dict.fromkeys(["f16", "bf16"], 16),
    **dict.fromkeys(["f32", "i32"], 32),
    "f64": 64,
}
ANY_SMALL_FLOAT = "f8f6f4"
"""The type of a factor whose real type is given by a modifier of the instruction."""


@dataclass(frozen=True)
class MatrixProduct:
    """D = A B + C for each of `blocks` sets of matrices. D is `size` by `size`.

    Types are spelled as in mnemonics. A `sparse` A stores two of every four elements along K.
    """

    size: int
    k: int
    a_type: str
    b_type: str
    result_type: str
    blocks: int = 1
    sparse: bool = False


@dataclass(frozen=True)
class Layout:
    """For each lane and each of its elements, a flat index into a matrix.

    `a` indexes (blocks, M, K) and `b` (blocks, N, K). `d` indexes (blocks, M, N), for C as well.
    A sparse A is laid out as if it had been expanded. Where there are several `copies`, each group
    of 16 lanes holds all of A and B, and computes its part of D from its own copy.
    """

    a: Indices
    b: Indices
    d: Indices
    copies: int = 1


@cache
def layout(architecture: str, matrices: MatrixProduct, wave_size: int) -> Layout:
    """The layout on the architecture of this name, such as `CDNA3`."""
    return _LAYOUTS[architecture](matrices, wave_size)


def _places(wave_size: int, size: int, count: int) -> tuple[Indices, Indices, Indices]:
    """A lane's group of `size` lanes, its place in that group, and the number of an element."""
    lane, element = np.indices((wave_size, count))
    return lane // size, lane % size, element


def _in_two_halves(group: Indices, element: Indices, k: int) -> Indices:
    """Positions along K where each lane holds a run from the first half and one from the second."""
    run = element.shape[1] // 2
    along_k: Indices = element // run * (k // 2) + group * run + element % run
    return along_k


def _rdna3(matrices: MatrixProduct, wave_size: int) -> Layout:
    """A lane holds a row of A and a column of B. The groups of lanes take D's rows in turn."""
    copies = wave_size // 16
    _, row, element = _places(wave_size, 16, 16)
    factor = row * 16 + element
    group, column, element = _places(wave_size, 16, 16 // copies)
    return Layout(factor, factor, (element * copies + group) * 16 + column, copies)


def _rdna4(matrices: MatrixProduct, wave_size: int) -> Layout:
    """The groups of lanes share out K and D's rows. A wave64's middle two groups change places."""
    groups, k = wave_size // 16, matrices.k
    order = np.array([0, 1] if groups == 2 else [0, 2, 1, 3])
    group, row, element = _places(wave_size, 16, k // groups)
    if ELEMENT_BITS[matrices.a_type] != 16:
        along_k = order[group] * (k // groups) + element
    elif groups == 2:
        along_k = _in_two_halves(group, element, k)
    else:
        along_k = group * (k // groups) + element
    factor = row * k + along_k
    group, column, element = _places(wave_size, 16, 16 // groups)
    return Layout(factor, factor, (order[group] * (16 // groups) + element) * 16 + column)


def _cdna(matrices: MatrixProduct, wave_size: int) -> Layout:
    """Consecutive lanes hold the rows of A and the columns of B, block after block.

    Where that leaves lanes over, they hold the next run along K.
    """
    blocks, size, k = matrices.blocks, matrices.size, matrices.k
    count = blocks * size * k // wave_size
    group, row, element = _places(wave_size, size, count)

    def factor(bits_in_a_lane: int) -> Indices:
        # Only CDNA4 has factors that fill eight registers.
        if bits_in_a_lane == 256:
            return row * k + _in_two_halves(group, element, k)
        return (group % blocks * size + row) * k + group // blocks * count + element

    stored_of_a = count // 2 if matrices.sparse else count
    return Layout(
        factor(stored_of_a * ELEMENT_BITS[matrices.a_type]),
        factor(count * ELEMENT_BITS[matrices.b_type]),
        _cdna_result(blocks, size, run=1 if matrices.result_type == "f64" else 4),
    )


def _cdna_result(blocks: int, size: int, run: int) -> Indices:
    """A lane keeps to one column. Runs of rows are dealt out to groups of `size` lanes in turn."""
    numbers = np.arange(blocks * size * size).reshape(blocks, size // run, run, size)
    if size * size // run < 64:
        # Blocks too small to fill a register lie side by side in it.
        numbers = numbers.swapaxes(0, 1)
    return numbers.reshape(-1, 64 // size, run, size).transpose(1, 3, 0, 2).reshape(64, -1)


_LAYOUTS: dict[str, Callable[[MatrixProduct, int], Layout]] = {
    "RDNA3": _rdna3,
    "RDNA4": _rdna4,
    "CDNA2": _cdna,
    "CDNA3": _cdna,
    "CDNA4": _cdna,
}

# In the lists below, a row is the result's type, the factors' types, and K for a 16x16 result.
_Row = tuple[str, str, int]
_Entry = tuple[str, MatrixProduct]


def _small_floats(k: int) -> list[_Row]:
    return [("f32", f"{a}_{b}", k) for a, b in product(("fp8", "bf8"), repeat=2)]


def _entry(family: str, size: int, row: _Row, blocks: int = 1) -> _Entry:
    result, factors, k = row
    types = factors.split("_")
    shape = f"{size}x{size}x{k}" + (f"_{blocks}b" if blocks > 1 else "")
    sparse = family in ("smfmac", "swmmac")
    matrices = MatrixProduct(size, k, types[0], types[-1], result, blocks, sparse)
    return f"v_{family}_{result}_{shape}_{factors}", matrices


def _wmma(family: str, rows: list[_Row]) -> Iterator[_Entry]:
    return (_entry(family, 16, row) for row in rows)


def _mfma(family: str, rows: list[_Row]) -> Iterator[_Entry]:
    """Each has a twin with a 32x32 result and half the K."""
    for result, factors, k in rows:
        yield _entry(family, 16, (result, factors, k))
        yield _entry(family, 32, (result, factors, k // 2))


def _blocked_mfma(rows: list[_Row]) -> Iterator[_Entry]:
    return (_entry("mfma", size, row, 64 // size) for row in rows for size in (4, 16, 32))


def _as_cdna2_spells(entry: _Entry) -> _Entry:
    """Its mnemonics leave out the blocks. Those with four bf16s in a lane end in `_1k`."""
    m = entry[1]
    suffix = "_1k" if m.a_type == "bf16" and m.blocks * m.size * m.k == 4 * 64 else ""
    return f"v_mfma_{m.result_type}_{m.size}x{m.size}x{m.k}{m.a_type}{suffix}", m


_WMMA_ROWS = [
    ("f32", "f16", 16), ("f32", "bf16", 16), ("f16", "f16", 16), ("bf16", "bf16", 16),
    ("i32", "iu8", 16), ("i32", "iu4", 16),
]  # fmt: skip
_RDNA4_ROWS = [*_WMMA_ROWS, ("i32", "iu4", 32), *_small_floats(16)]
_CDNA_ROWS = [("f32", "f16", 16), ("f32", "bf16", 16), ("i32", "i8", 32), *_small_floats(32)]
_EVERY_CDNA = [
    *_mfma("mfma", [("f32", "f32", 4), ("f32", "f16", 16), ("f32", "bf16", 16)]),
    *_blocked_mfma([("f32", "f32", 1), ("f32", "f16", 4), ("f32", "bf16", 4), ("i32", "i8", 4)]),
    _entry("mfma", 16, ("f64", "f64", 4)),
    _entry("mfma", 4, ("f64", "f64", 4), blocks=4),
]


def _with_k_times(factor: int, rows: list[_Row]) -> list[_Row]:
    return [(result, factors, factor * k) for result, factors, k in rows]


_CDNA2 = [
    *_EVERY_CDNA,
    *_mfma("mfma", [("f32", "bf16", 8), ("i32", "i8", 16)]),
    *_blocked_mfma([("f32", "bf16", 2)]),
]
_CDNA3 = [*_EVERY_CDNA, *_mfma("mfma", _CDNA_ROWS), *_mfma("smfmac", _with_k_times(2, _CDNA_ROWS))]
_CDNA4 = [
    *_CDNA3,
    *_mfma("mfma", [("f32", "f16", 32), ("f32", "bf16", 32), ("i32", "i8", 64)]),
    *_mfma("smfmac", _with_k_times(4, _CDNA_ROWS)),
    *_mfma("mfma", [("f32", ANY_SMALL_FLOAT, 128)]),
    *_mfma("mfma_scale", [("f32", ANY_SMALL_FLOAT, 128)]),
]

INSTRUCTIONS: dict[str, dict[str, MatrixProduct]] = {
    "RDNA3": dict(_wmma("wmma", _WMMA_ROWS)),
    "RDNA4": dict([*_wmma("wmma", _RDNA4_ROWS), *_wmma("swmmac", _with_k_times(2, _RDNA4_ROWS))]),
    "CDNA2": dict(map(_as_cdna2_spells, _CDNA2)),
    "CDNA3": dict(_CDNA3),
    "CDNA4": dict(_CDNA4),
}
"""By the name of the architecture, then by mnemonic."""
