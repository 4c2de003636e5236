"""Running native code in a child process, within limits of time and memory."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlirfuzz.errors import UserError

# What a child may allocate for a small job. With our own Python it keeps a worker under 2 GB.
MEMORY_BYTES = 1600 << 20
# A child can print without end. The start of its output has the cause, and the end has the stack.
_LOG_BYTES = 1 << 19

_children: set["Child"] = set()
_folders: set[str] = set()


@dataclass(frozen=True)
class Finished:
    """How a child ended, and all that it printed. The status is `None` if its time ran out."""

    status: int | None
    log: str

    @property
    def signal(self) -> str | None:
        """The signal that killed it, even if a shell or a Python wrapper made that a status."""
        status = self.status or 0
        number = -status if status < 0 else 256 - status if status > 224 else status - 128
        return signal.Signals(number).name if 0 < number < 32 else None


class Child:
    """A process in a group of its own, so that `kill` also ends whatever it started."""

    def __init__(self, command: Sequence[str | Path], memory: int | None, **options: Any) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `kill`)
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                process_group=0,
                **options,
            )
        except OSError as error:
            self._log.close()
            raise UserError(f"cannot run {command[0]}: {error.strerror}") from error
        _children.add(self)
        if memory and sys.platform == "linux":
            with suppress(ProcessLookupError):
                resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (memory, memory))
                resource.prlimit(self.process.pid, resource.RLIMIT_CORE, (0, 0))

    def in_time(self, wait: Callable[[float], bool], timeout: float) -> bool:
        """Whether `wait` succeeds within `timeout` seconds, besides those spent without a core."""
        deadline = time.monotonic() + timeout - self._seconds_queued()
        while (left := deadline + self._seconds_queued() - time.monotonic()) > 0:
            if wait(max(left, 0.1)):
                return True
        return False

    def finish(self, timeout: float, *, whole_log: bool = False) -> Finished:
        """Wait for it to end, or end it if it does not in time."""
        # `Popen.wait` with a timeout polls, and would oversleep a short compile by up to 50 ms.
        ended, expired = threading.Event(), threading.Event()

        def watch() -> None:
            if not self.in_time(ended.wait, timeout):
                expired.set()
                self.signal()

        try:
            threading.Thread(target=watch, daemon=True).start()
            status = self.process.wait()
            return Finished(None if expired.is_set() else status, self._read_log(whole_log))
        finally:
            ended.set()
            self.kill()

    def kill(self) -> None:
        if self in _children:
            self.signal()
            _children.remove(self)
        self.process.wait()
        self._log.close()

    def signal(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def _seconds_queued(self) -> float:
        """How long Linux has kept it from a core. A busy machine must not make a timeout."""
        with suppress(OSError, ValueError, IndexError):
            threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
            return max(int(path.read_text().split()[1]) for path in threads) / 1e9
        return 0

    def _read_log(self, whole: bool) -> str:
        size = self._log.seek(0, os.SEEK_END)
        self._log.seek(0)
        start = self._log.read(size if whole else _LOG_BYTES)
        self._log.seek(max(len(start), size - _LOG_BYTES))
        return (start + self._log.read()).decode(errors="replace")


def run(
    command: Sequence[str | Path], timeout: float, memory: int | None = MEMORY_BYTES
) -> Finished:
    return Child(command, memory).finish(timeout)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for the files of one child."""
    with tempfile.TemporaryDirectory(prefix="mlirfuzz-") as folder:
        _folders.add(folder)
        try:
            yield Path(folder)
        finally:
            _folders.remove(folder)


def abandon_children() -> None:
    """End every child and remove its files, for a process that is about to exit at once."""
    for child in list(_children):
        child.signal()
    for folder in list(_folders):
        shutil.rmtree(folder, ignore_errors=True)
