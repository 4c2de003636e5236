"""A default sweep on one worker inside this process, where its CPU time can be accounted for."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from mlirfuzz.campaign.open_run import open_run
from mlirfuzz.campaign.sweep import sweep
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.campaign.workers import Workers
from mlirfuzz.toolchain import process


@dataclass
class Meter:
    """CPU seconds. Every child that is not the compiler counts as running modules."""

    compiling: float = 0

    @property
    def python(self) -> float:
        return time.process_time()

    @property
    def running(self) -> float:
        living = sum(_seconds_so_far(child.process.pid) for child in list(process._children))
        return _ended_children() + living - self.compiling

    @property
    def total(self) -> float:
        return self.python + self.compiling + self.running


@contextmanager
def metered() -> Iterator[Meter]:
    meter, finish = Meter(), process.Child.finish

    def charged(child: process.Child, *arguments: Any, **named: Any) -> process.Finished:
        before = _ended_children()
        finished = finish(child, *arguments, **named)
        if "iree-compile" in str(child.process.args):
            meter.compiling += _ended_children() - before
        return finished

    with patch.object(process.Child, "finish", charged):
        try:
            yield meter
        finally:
            process.abandon_children()


def sweep_here(
    settings: Mapping[str, Any], out: Path, on_result: Callable[[object], None] = lambda _: None
) -> Tally:
    """`on_result` sees what each job hands in."""
    with open_run(settings, out, resume=False) as run, ThreadPoolExecutor(1) as pool:

        def work(job: Callable[..., object], *arguments: object) -> object:
            on_result(result := job(run.campaign, *arguments))
            return result

        tally = sweep(run, Workers(1, lambda *job: pool.submit(work, *job)))
        # A sweep drops the job that outlasts its grace. With no children, that job fails at once.
        with patch.object(process, "Child", side_effect=InterruptedError):
            for child in list(process._children):
                child.signal()
            pool.shutdown()
    return tally


def _ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _seconds_so_far(pid: int) -> float:
    try:
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    except OSError:
        return 0
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
