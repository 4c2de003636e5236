"""Finding the brackets and commas of MLIR text."""

import re

from mlirfuzz.interpret.errors import CannotInterpret

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# Arrows and the comparisons of affine sets are matched only so that they are not brackets.
_TOKEN = re.compile(STRING + r"|->|[<>]= |[][<>(){},]")
_DEPTH = dict.fromkeys("<([{", 1) | dict.fromkeys(">)]}", -1)


def closing(text: str, start: int) -> int:
    """The position just after the bracket that closes the first bracket from `start` on."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        change = _DEPTH.get(token[0], 0)
        depth += change
        if change and not depth:
            return token.end()
    raise CannotInterpret(f"a bracket is not closed in {text[start : start + 80]}")


def split(text: str) -> list[str]:
    """The items of a list, which are separated by commas that are outside all brackets."""
    items, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += _DEPTH.get(token[0], 0)
        if not depth and token[0] == ",":
            items.append(text[start : token.start()].strip())
            start = token.end()
    last = text[start:].strip()
    return [*items, last] if last else items


def entries(text: str) -> dict[str, str]:
    """The text of each value in `a = 1, b`. A key with no value, a unit attribute, is `unit`."""
    pairs = (item.partition(" = ") for item in split(text))
    return {key.strip('"'): value or "unit" for key, _, value in pairs}
