"""Running native code in a child process, within limits of time and memory."""

import errno
import mmap
import os
import re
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
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from mlirfuzz.errors import UserError

T = TypeVar("T")

# What a child may allocate for a small job. With our own Python it keeps a worker under 2 GB.
MEMORY_BYTES = 1600 << 20
# A child can print without end. The start of its output has the cause, and the end has the stack.
_LOG_BYTES = 1 << 19
# Between the two, these lines are kept. A dump of a large op can lie before them and after them.
_DIAGNOSTIC, _MOST_DIAGNOSTICS = re.compile(rb": (?:error|note): .{0,2000}"), 100

# No fault of a program raises these signals. A user, a CI runner or the kernel's OOM killer does.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
_TRIES = 3
# Not even SIGKILL ends a process that is stuck in a GPU's driver. After this it is left behind.
_SECONDS_TO_DIE = 10
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE)

_children: set["Child"] = set()
_folders: set[str] = set()


class KilledFromOutside(UserError):
    """Something else on this machine ended a child, which says nothing about IREE."""


@dataclass(frozen=True)
class Finished:
    """How a child ended, and all that it printed. The status is `None` if its time ran out."""

    status: int | None
    log: str

    @property
    def signal(self) -> str | None:
        """The signal that killed it, even if a shell or a Python wrapper made that a status."""
        status = self.status or 0
        if status in (254, 255):  # Far more often `exit(-1)` and its like than a wrapper's signal.
            return None
        number = -status if status < 0 else 256 - status if status > 224 else status - 128
        return signal.Signals(number).name if 0 < number < 32 else None

    def raise_if_machine_failed(self, name: str) -> None:
        """Raise if the program `name` was stopped by this machine, and not by its own fault."""
        if not self.status:
            return
        if self.signal in _OUTSIDE_SIGNALS:
            cause = "perhaps for lack of memory" if self.signal == "SIGKILL" else "not by mlirfuzz"
            raise KilledFromOutside(f"{name} was killed from outside by {self.signal}, {cause}")
        if self.signal == "SIGXCPU":
            raise UserError(f"{name} reached the limit on CPU time; see `ulimit -t`")
        for number in _MACHINE_ERRORS:
            signalled = number == errno.EFBIG and self.signal == "SIGXFSZ"
            if signalled or os.strerror(number) in self.log:
                raise OSError(number, os.strerror(number), tempfile.gettempdir())


class Child:
    """A process in a group of its own, so that `kill` also ends whatever it started."""

    def __init__(
        self, command: Sequence[str | Path], memory: int | None, name: str = "", **options: Any
    ) -> None:
        self.name = name or Path(command[0]).name
        self._waiter: threading.Thread | None = None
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
        deadline = time.monotonic() + timeout - seconds_queued(self.process.pid)
        while (left := deadline + seconds_queued(self.process.pid) - time.monotonic()) > 0:
            if wait(max(left, 0.1)):
                return True
        return False

    def finish(self, timeout: float, *, whole_log: bool = False) -> Finished:
        """Wait for it to end, or end it if it does not in time.

        Raises if the machine ended it, by a kill from outside, a full disk or a `ulimit`.
        """
        try:
            status = self.process.returncode if self.in_time(self._wait, timeout) else None
            finished = Finished(status, self._read_log(whole_log))
        finally:
            self.kill()
        finished.raise_if_machine_failed(self.name)
        return finished

    def kill(self) -> None:
        if self in _children:
            self.signal()
            _children.remove(self)
        self._wait(_SECONDS_TO_DIE)
        self._log.close()

    def _wait(self, seconds: float) -> bool:
        """Whether it ends within `seconds`."""
        # `Popen.wait` with a timeout polls, and would oversleep a short compile by up to 50 ms.
        if self._waiter is None:
            self._waiter = threading.Thread(target=self.process.wait, daemon=True)
            self._waiter.start()
        self._waiter.join(seconds)
        return self.process.returncode is not None

    def signal(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def _read_log(self, whole: bool) -> str:
        size = self._log.seek(0, os.SEEK_END)
        if whole or size <= 2 * _LOG_BYTES:
            self._log.seek(0)
            return self._log.read().decode(errors="replace")
        with mmap.mmap(self._log.fileno(), size, access=mmap.ACCESS_READ) as log:
            matches = _DIAGNOSTIC.finditer(log, _LOG_BYTES, size - _LOG_BYTES)
            spans = [match.span() for match in islice(matches, _MOST_DIAGNOSTICS)]
            del matches  # It would keep the mapping open.
            middle = [log[log.rfind(b"\n", 0, start) + 1 : end] for start, end in spans]
            parts = [log[:_LOG_BYTES], *middle, log[-_LOG_BYTES:]]
        return b"\n".join(parts).decode(errors="replace")


def seconds_queued(pid: int) -> float:
    """How long Linux has kept a process from a core. A busy machine must not make a timeout."""
    with suppress(OSError, ValueError, IndexError):
        threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
        return max(int(path.read_text().split()[1]) for path in threads) / 1e9
    return 0


def retried(attempt: Callable[[], T]) -> T:
    """What `attempt` returns. It is made again if a child of it is killed from outside."""
    for _ in range(_TRIES - 1):
        with suppress(KilledFromOutside):
            return attempt()
    return attempt()


def run(
    command: Sequence[str | Path], timeout: float, memory: int | None = MEMORY_BYTES
) -> Finished:
    return retried(lambda: Child(command, memory).finish(timeout))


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
