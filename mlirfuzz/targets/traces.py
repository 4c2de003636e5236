"""The tensors that a module passes to `flow.tensor.trace`, kept on disk as they come.

A model's tensors then need not fit in memory together, and they outlive a crash. Each tensor must
hold integers, since `iree-run-module` prints only six digits of a float.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlirfuzz.program.dtypes import Array

KEY_PREFIX = "mlirfuzz."
"""Starts the keys of our own traces. A module may have others."""

_PRINTED = re.compile(rf"^=== ({re.escape(KEY_PREFIX)}\S+) ===\n((?:.+\n)*)\n", re.M)
_PRINTED_TENSOR = re.compile(r"((?:\d+x)*)[su]?i(\d+)=(.*)")
_BRACKETS_TO_SPACES = str.maketrans("[]", "  ")


@dataclass(frozen=True)
class TraceEvent:
    """One execution of a trace op."""

    key: str
    path: Path

    def tensors(self) -> list[Array]:
        with np.load(self.path, allow_pickle=False) as archive:
            return list(archive.values())


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.count = 0

    def record(self, key: str, tensors: Iterable[Array]) -> None:
        if key.startswith(KEY_PREFIX):
            # A `.npy` file cannot name i4.
            plain = [x if x.dtype.kind in "iub" else x.astype(np.int8) for x in tensors]
            np.savez(self.folder / f"{self.count:09}_{key.removeprefix(KEY_PREFIX)}.npz", *plain)
            self.count += 1

    def record_printed(self, log: str) -> str:
        """Record the traces in what `iree-run-module` printed, and return the rest of it."""
        for trace in _PRINTED.finditer(log):
            self.record(trace[1], map(_printed_tensor, _PRINTED_TENSOR.finditer(trace[2])))
        return _PRINTED.sub("", log)


def records(folder: Path) -> Iterator[TraceEvent]:
    """In the order of execution, and with their keys less the prefix."""
    return (TraceEvent(path.stem.partition("_")[2], path) for path in sorted(folder.iterdir()))


def _printed_tensor(printed: re.Match[str]) -> Array:
    shape = [int(size) for size in printed[1].split("x")[:-1]]
    numbers = np.fromstring(printed[3].translate(_BRACKETS_TO_SPACES), np.int64, sep=" ")
    item_bytes = max(int(printed[2]) // 8, 1)
    return numbers[: np.prod(shape, dtype=int)].astype(f"i{item_bytes}").reshape(shape)
