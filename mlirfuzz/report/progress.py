"""Showing what a long command is doing, on a terminal or in a log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from mlirfuzz.report.terminal import ERR

_SECONDS_BETWEEN_LOG_LINES = 5
# A step that has not changed is logged again once this many times as much time has passed.
_REPEAT_FACTOR = 2


@contextmanager
def steps(first: str) -> Iterator[Callable[[str], None]]:
    """Shows the step that is under way. In a log it is a line every so often, and none at first."""
    if ERR.is_terminal:
        with ERR.status(first) as status:
            yield status.update
        return
    current, started, ended = [first], time.monotonic(), threading.Event()

    def log() -> None:
        logged, repeat_at = "", 0.0
        while not ended.wait(_SECONDS_BETWEEN_LOG_LINES):
            seconds = time.monotonic() - started
            if current[0] != logged or seconds >= repeat_at:
                logged, repeat_at = current[0], _REPEAT_FACTOR * seconds
                ERR.print(f"[{seconds:.0f} s] {logged}")

    threading.Thread(target=log, daemon=True).start()
    try:
        yield partial(current.__setitem__, 0)
    finally:
        ended.set()
