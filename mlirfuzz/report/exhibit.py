"""What a report shows of one finding, read from its case folder."""

import re
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from mlirfuzz.cases.analysis import Analysis, read_analysis
from mlirfuzz.cases.arrays import load_array
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.flag_files import gather_flag_files
from mlirfuzz.cases.header import read_header, without_header
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.record import Record, read_record
from mlirfuzz.oracle.compare import Difference, wrong_elements
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.toolchain.catalog import flag_sets
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree, find_iree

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
    """`ir` is `case.mlir` without its header, and `got` has the results that were wrong.

    `cures` has the flags of each flag set that cures it. `diff` is what its guilty pass changes.
    `flag_files` has the text of the files that its flags name, and `parameters` names its weights.
    """

    case: Case
    ir: str
    record: Record
    analysis: Analysis
    log: str
    got: list[Array]
    wrong_map: WrongMap | None
    cures: list[Flags]
    diff: str
    flag_files: dict[str, str]
    parameters: tuple[str, ...]


def read_exhibit(folder: Path, difference: Difference | None, iree: Iree | None = None) -> Exhibit:
    def text_of(name: str) -> str:
        path = folder / name
        return path.read_text("utf-8", errors="replace") if path.exists() else ""

    source, record = (folder / "case.mlir").read_bytes(), read_record(folder)
    opened = open_case(folder, CaseOptions(iree=iree or find_iree()))
    expected = [x for input_set in opened.case.input_sets[:1] for x in input_set.expected()]
    got = [
        load_array(path, DType.of(result.value))
        for number, result in enumerate(expected)
        if (path := folder / f"got_{number}.npy").exists()
    ]
    found = None
    if difference and got:
        wanted, array = expected[difference.result], got[difference.result]
        if array.shape == wanted.value.shape:
            found = wrong_map(wrong_elements(wanted, array), wanted.value, array)
    catalog = flag_sets(opened.target.family)
    return Exhibit(
        opened.case,
        without_header(source).decode(errors="replace").strip(),
        record,
        read_analysis(folder),
        _excerpt(text_of("log.txt")),
        got,
        found,
        [catalog[name].flags for name in record.cures or () if name in catalog],
        _with_short_context(text_of("changes.diff")),
        {name: text_of(name) for name in gather_flag_files(opened.flags)[1]},
        read_header(source).parameters,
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


def _with_short_context(diff: str) -> str:
    """Lines that did not change, such as a list of CPU features, need not be read to their end."""
    return re.sub(rf"(?m)^( .{{{_LINE_CHARACTERS}}}).+", r"\1 ...", diff)


def _excerpt(log: str) -> str:
    # That line has the paths of the machine, and the flags are shown anyway.
    lines = [line for line in log.strip().splitlines() if "Program arguments:" not in line]
    return "\n".join(line[:_LINE_CHARACTERS] for line in lines[:_LOG_LINES])
