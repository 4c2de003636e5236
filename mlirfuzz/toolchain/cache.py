"""The user's cache, which any number of processes may share."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

# Not `answers`, where version 0.1.0 also keeps what came of probes that failed.
_ANSWERS = "probes"


def cache_folder(name: str) -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mlirfuzz"
    folder = Path(os.environ.get("MLIRFUZZ_CACHE") or base) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """A path to write a file or folder to, which becomes `destination` whole or not at all.

    It replaces a file. It does not replace a folder that has anything in it.
    """
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=destination.parent) as folder:
        yield Path(folder) / destination.name
        (Path(folder) / destination.name).replace(destination)


def remembered(question: object, answer: type[T], ask: Callable[[], T]) -> T:
    """What `ask` returned the first time that `question` was put."""
    path = cache_folder(_ANSWERS) / hashlib.sha256(msgspec.json.encode(question)).hexdigest()
    try:
        return msgspec.json.decode(path.read_bytes(), type=answer)
    except (FileNotFoundError, msgspec.DecodeError):
        found = ask()
    with staged(path) as file:
        file.write_bytes(msgspec.json.encode(found))
    return found
