"""What a report shows of one finding, read from its case folder."""

import re
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from mlirfuzz.cases.arrays import load_array
from mlirfuzz.cases.header import without_header
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.record import read_record
from mlirfuzz.oracle.compare import Difference, wrong_elements
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.toolchain.flags import Flags

# The most rows and columns of a map. Beyond that, a cell stands for several elements.
_ROWS, _COLUMNS = 48, 96
# A result within these is shown with its values.
_LISTED_ROWS, _LISTED_COLUMNS = 8, 8
_LOG_LINES, _LINE_CHARACTERS = 30, 240
_TOKEN = re.compile(
    r"(?P<comment>//.*)|(?P<value>[%@^][\w$.#]+)|(?P<type>\b(?:tensor|memref|vector)<[^<>]*>"
    r"|\b(?:[if]\d+\w*|bf16|index)\b)|(?P<op>\b[a-z_]+\.[a-z_][\w.]*|\breturn\b)"
    r'|(?P<literal>"[^"\n]*"|-?\b\d[\w.+-]*)|\w+|\W'
)


@dataclass(frozen=True)
class WrongMap:
    """A result as rows and columns, of which the columns are its last axis longer than 1.

    `wrong` has the row, first column and length of each run of wrong cells. A small result also has
    `values`: for each element, whether it is wrong, what was expected and what came.
    """

    shape: tuple[int, ...]
    rows: int
    columns: int
    elements_per_cell: int
    wrong: list[tuple[int, int, int]]
    values: list[list[tuple[bool, str, str]]]


@dataclass(frozen=True)
class Exhibit:
    """`case` is all of `case.mlir`, and `ir` is that without its header."""

    case: str
    ir: str
    flags: Flags
    log: str
    wrong_map: WrongMap | None


def read_exhibit(folder: Path, difference: Difference | None) -> Exhibit:
    text, log = (folder / "case.mlir").read_bytes(), folder / "log.txt"
    found = None
    if difference and (got := folder / f"got_{difference.result}.npy").exists():
        expected = open_case(folder).case.input_sets[0].expected()[difference.result]
        array = load_array(got, DType.of(expected.value))
        if array.shape == expected.value.shape:
            found = wrong_map(wrong_elements(expected, array), expected.value, array)
    return Exhibit(
        text.decode(errors="replace").strip(),
        without_header(text).decode(errors="replace").strip(),
        read_record(folder).flags,
        _excerpt(log.read_text(errors="replace")) if log.exists() else "",
        found,
    )


def wrong_map(wrong: Array, expected: Array, got: Array) -> WrongMap:
    *leading, columns = [size for size in wrong.shape if size > 1] or [1]
    grid = wrong.reshape(prod(leading), columns)
    values = []
    if len(grid) <= _LISTED_ROWS and columns <= _LISTED_COLUMNS:
        rows = zip(grid, expected.reshape(grid.shape), got.reshape(grid.shape), strict=True)
        values = [[(bool(x), str(y), str(z)) for x, y, z in zip(*row, strict=True)] for row in rows]
    steps = -(-len(grid) // _ROWS), -(-columns // _COLUMNS)
    for axis, step in enumerate(steps):
        grid = np.logical_or.reduceat(grid, range(0, grid.shape[axis], step), axis)
    runs = [
        (number, run.start(), len(run[0]))
        for number, row in enumerate(grid)
        for run in re.finditer(b"\x01+", row.tobytes())
    ]
    return WrongMap(wrong.shape, len(grid), grid.shape[1], prod(steps), runs, values)


def tokens(ir: str) -> list[tuple[str | None, str]]:
    """All of the text in pieces, each with its kind if it is worth a colour."""
    return [(token.lastgroup, token[0]) for token in _TOKEN.finditer(ir)]


def _excerpt(log: str) -> str:
    # That line has the paths of the machine, and the flags are shown anyway.
    lines = [line for line in log.strip().splitlines() if "Program arguments:" not in line]
    return "\n".join(line[:_LINE_CHARACTERS] for line in lines[:_LOG_LINES])
