"""Keeping the threads that wait on lavapipe from burning CPU time.

Mesa waits for any of several semaphores in a busy loop, and two of IREE's threads are always in
one. Left alone they take two cores for as long as lavapipe takes one to compile a kernel. So they
are made to share that core, at a low priority.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Long enough for a new thread to go to sleep, unless it spins.
_SETTLING_SECONDS = 0.05
# A tenth of the usual share of a core. With less they hold up the calls that wait for them.
_NICENESS = 10
# Those that run workgroups keep every core, so that a race between workgroups can show.
_KERNEL_THREADS = "llvmpipe-"


class _Thread(NamedTuple):
    name: str
    running: bool
    core: int


def demote_spinners() -> None:
    """Call this once the device is open."""
    time.sleep(_SETTLING_SECONDS)
    for number, thread in _threads().items():
        if thread.running and number != threading.get_native_id():
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, number, os.nice(0) + _NICENESS)


def gather_threads() -> None:
    """Move the other threads to the core of this one, which is about to wait for them."""
    threads = _threads()
    ours = threads.pop(threading.get_native_id(), None)
    for number, thread in threads.items():
        if ours and not thread.name.startswith(_KERNEL_THREADS):
            with suppress(OSError):
                os.sched_setaffinity(number, [ours.core])


def _threads() -> dict[int, _Thread]:
    found = {}
    for stat in Path("/proc/self/task").glob("*/stat"):
        with suppress(OSError):  # It has just ended.
            name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            state, *_, core = rest.split()[:37]
            found[int(stat.parent.name)] = _Thread(name, state == "R", int(core))
    return found
