"""Finding the IR in a file that has more: Markdown around it, or a lit test's other parts."""

import re
from dataclasses import dataclass
from itertools import pairwise

from mlirfuzz.errors import UserError

_BYTECODE_MAGIC = b"ML\xefR"
_FENCED = re.compile(
    rb"^[ \t]*(?P<fence>```+|~~~+)[^\n`]*\n(?P<body>.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t\r]*$|\Z)",
    re.M | re.S,
)
# As `--split-input-file` divides a file. The header of each dump of `--mlir-print-ir-*` is one too.
_SEPARATOR = re.compile(rb"^[ \t]*// -----(?://.*|[ \t\r]*)$", re.M)
_CODE = re.compile(rb"^[ \t]*(?!//)\S", re.M)
_TOP_LEVEL_OP = re.compile(
    rb'^[ \t]*"?(?:(?:builtin\.)?module\b|(?:func|util)\.func\b|\w+\.executable\b)', re.M
)
_PUBLIC_FUNCTION = re.compile(rb"^[ \t]*(?:func|util)\.func\s+(?:public\s+)?@([\w$.]+)", re.M)


@dataclass(frozen=True)
class FilePart:
    """A piece of a file that starts on `line`, counted from 1."""

    body: bytes
    line: int

    @property
    def text(self) -> bytes:
        """With blank lines before it, so that errors name the lines of the user's file."""
        return b"\n" * (self.line - 1) + self.body

    @property
    def functions(self) -> dict[str, int]:
        """The line of each public function."""
        return {
            found[1].decode(): self.line + self.body.count(b"\n", 0, found.start())
            for found in _PUBLIC_FUNCTION.finditer(self.body)
        }


def excerpts(text: bytes) -> list[FilePart]:
    """The pieces of a file that hold IR. A plain file is one piece."""
    if text.startswith(_BYTECODE_MAGIC):
        return [FilePart(text, 1)]
    if b"\n" not in text:  # MLIR also ends a comment at a lone carriage return.
        text = text.replace(b"\r", b"\n")
    whole = FilePart(text, 1)
    # Patterns that start at a line are slow on a model's gigabyte of weights, and these are not.
    if b"```" in text or b"~~~" in text:
        fenced = _pieces(whole, [found.span("body") for found in _FENCED.finditer(text)])
        blocks = [block for block in fenced if _TOP_LEVEL_OP.search(block.body)]
        if fenced and not blocks:
            raise UserError("none of the file's code blocks holds a module or a function")
    else:
        blocks = []
    found = [part for block in blocks or [whole] for part in _parts(block)]
    if not found:
        raise UserError("the file holds no IR")
    return found


def choose(found: list[FilePart], function: str | None) -> tuple[FilePart, str | None]:
    """The piece that `--function` picks as `NAME` or `NAME:LINE`, and the function's name."""
    name, _, line = (function or "").removeprefix("@").partition(":")
    places = [(x, *place) for x in found for place in x.functions.items()]
    wanted = [x for x, other, at in places if name in ("", other) and line in ("", str(at))]
    if len(set(wanted)) == 1:
        return wanted[0], name or None
    names = [other for _, other, _ in places]
    choices = ", ".join(f"{x}:{at}" if names.count(x) > 1 else x for _, x, at in places)
    if not choices:
        raise UserError(f"the file has {len(found)} parts; save the one to check by itself")
    if not wanted:
        raise UserError(f"there is no public function '{function}'; choose from {choices}")
    raise UserError(f"the file has {len(found)} parts; choose with --function: {choices}")


def _parts(block: FilePart) -> list[FilePart]:
    separators = _SEPARATOR.finditer(block.body) if b"// -----" in block.body else ()
    cuts = [0, *(found.start() for found in separators), len(block.body)]
    return [part for part in _pieces(block, list(pairwise(cuts))) if _CODE.search(part.body)]


def _pieces(outer: FilePart, spans: list[tuple[int, int]]) -> list[FilePart]:
    pieces, line, counted = [], outer.line, 0
    for start, end in spans:
        line, counted = line + outer.body.count(b"\n", counted, start), start
        pieces.append(FilePart(outer.body[start:end], line))
    return pieces
