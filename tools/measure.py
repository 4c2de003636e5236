"""What a command costs."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    """What a process and all its descendants used. `peak_bytes` is of the largest one."""

    status: int
    seconds: float
    wall: float
    peak_bytes: int


def measure(command: Sequence[str | Path], cwd: str, timeout: float = 3600) -> Usage:
    started = time.monotonic()
    child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    timer = threading.Timer(timeout, child.kill)
    timer.start()
    _, status, usage = os.wait4(child.pid, 0)
    timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    seconds = usage.ru_utime + usage.ru_stime
    return Usage(child.returncode, seconds, time.monotonic() - started, usage.ru_maxrss * 1024)


def mlirfuzz(*words: object, cwd: str) -> Usage:
    """Exits unless the command does its job, whatever it finds."""
    usage = measure([sys.executable, "-m", "mlirfuzz", *map(str, words)], cwd)
    if usage.status not in (0, 1):
        sys.exit(f"mlirfuzz {words[0]} failed; run it alone to see why")
    return usage
