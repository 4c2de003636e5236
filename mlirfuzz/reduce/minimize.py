"""The fewest items of a list with which a test still holds."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def minimize(items: Sequence[T], holds: Callable[[tuple[T, ...]], bool]) -> tuple[T, ...]:
    """Drop ever shorter runs of items, until no single one can go. `holds(items)` is assumed."""
    kept, length = tuple(items), len(items)
    while kept:
        count, start = len(kept), 0
        while start < len(kept):
            rest = kept[:start] + kept[start + length :]
            if holds(rest):
                kept = rest
            else:
                start += length
        if length == 1 and len(kept) == count:
            break
        length = max(1, min(length, len(kept)) // 2)
    return kept
