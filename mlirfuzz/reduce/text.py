"""Shrinking a compile failure as text, for IR that is no `Program` or fails only as written."""

from collections.abc import Callable
from functools import partial

from mlirfuzz.cases.header import without_header
from mlirfuzz.program.read import Unreadable
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.toolchain.parser import ParserCrashed, in_parser

Fails = Callable[[bytes], bool]

# The whole file has been read within `--timeout` by now, so this only ends an endless loop.
_PARSE_SECONDS = 600


def shrink_text(source: bytes, fails: Fails) -> bytes:
    """By ops, if the installed MLIR can parse it and its printing fails too, or else by lines."""

    def keeping(kept: tuple[int, ...]) -> bytes | None:
        try:
            return in_parser(partial(_keep_ops, source, set(kept)), _PARSE_SECONDS)
        except ParserCrashed:  # A verifier may crash on what is left.
            return None

    def kept_fails(kept: tuple[int, ...]) -> bool:
        text = keeping(kept)
        return text is not None and fails(text)

    try:
        every = tuple(range(in_parser(partial(_count_ops, source), _PARSE_SECONDS)))
    except (Unreadable, ParserCrashed):
        every = ()
    if every and kept_fails(every):
        return keeping(minimize(every, kept_fails)) or source
    return _by_lines(without_header(source), fails)


def _count_ops(source: bytes) -> int:
    from mlirfuzz.program.read.cut import count_ops  # Only the parser's process may import this.

    return count_ops(source)


def _keep_ops(source: bytes, kept: set[int]) -> bytes | None:
    from mlirfuzz.program.read.cut import keep_ops

    return keep_ops(source, kept)


def _by_lines(source: bytes, fails: Fails) -> bytes:
    """Delete statements, the outermost first. The compiler's own verifier vets what is left."""
    lines = source.splitlines(keepends=True)
    depth = 0
    while statements := _statements(lines, depth):
        lines = _fewest(lines, statements, fails)
        depth += 1
    return b"".join(lines)


def _fewest(lines: list[bytes], statements: list[range], fails: Fails) -> list[bytes]:
    def having(kept: tuple[range, ...]) -> list[bytes]:
        dropped = {number for statement in {*statements} - {*kept} for number in statement}
        return [line for number, line in enumerate(lines) if number not in dropped]

    # A value's users come after it, and must go first.
    return having(minimize(statements[::-1], lambda kept: fails(b"".join(having(kept)))))


def _statements(lines: list[bytes], depth: int) -> list[range]:
    """The runs of lines that begin and end inside `depth` braces."""
    found, start, level = [], None, 0
    for number, line in enumerate(lines):
        if start is None and level == depth:
            start = number
        level += line.count(b"{") - line.count(b"}")
        if start is not None and level <= depth:
            found += [range(start, number + 1)] * (level == depth)
            start = None
    return found
