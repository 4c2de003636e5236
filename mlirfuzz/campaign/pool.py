"""Worker processes that leave nothing behind, however the sweep ends."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.toolchain.process import abandon_children


@dataclass(frozen=True)
class Workers:
    """`submit(job, *arguments)` has one of `count` workers call `job(campaign, *arguments)`."""

    count: int
    submit: Callable[..., Future[Any]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def local_workers(campaign: Campaign, jobs: int | None) -> Iterator[Workers]:
    count = jobs or cores()
    with local_pool(count) as pool:
        yield Workers(count, lambda job, *arguments: pool.submit(job, campaign, *arguments))


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    os.setpgid(0, 0)  # Ctrl-C is for the parent to handle.
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _stop(signal.SIGTERM, None)


def _stop(_signal: int, _frame: FrameType | None) -> None:
    abandon_children()
    os._exit(1)
