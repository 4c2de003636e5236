"""A sweep's workers: processes on this machine, or those of a Dask cluster."""

import importlib.metadata
import re
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.pool import cores, local_pool
from mlirfuzz.toolchain.releases import Iree

T = TypeVar("T")

_CONNECT_SECONDS = 30


@dataclass(frozen=True)
class Workers:
    """`submit(job, *arguments)` has one of `count` workers call `job(campaign, *arguments)`."""

    count: int
    submit: Callable[..., Future[Any]]


def workers_for(
    campaign: Campaign, jobs: int | None, scheduler: str | None
) -> AbstractContextManager[Workers]:
    return _cluster(campaign, jobs, scheduler) if scheduler else _local(campaign, jobs)


@contextmanager
def _local(campaign: Campaign, jobs: int | None) -> Iterator[Workers]:
    count = jobs or min(cores(), campaign.most_workers or cores())
    with local_pool(count) as pool:
        yield Workers(count, lambda job, *arguments: pool.submit(job, campaign, *arguments))


@contextmanager
def _cluster(campaign: Campaign, jobs: int | None, scheduler: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError as error:
        raise UserError("--scheduler needs Dask: pip install 'mlirfuzz[dask]'") from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot reach the scheduler at {scheduler}: {error}") from error
    ours = _versions(campaign)
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            # Refused at once, and again with every job, since workers come and go.
            for address, theirs in client.run(_versions_here, campaign).items():
                _require_same(ours, theirs, address)
            executor = client.get_executor(pure=False)
            yield Workers(
                jobs or sum(client.nthreads().values()),
                lambda job, *arguments: executor.submit(_on_worker, ours, job, campaign, arguments),
            )
        except TimeoutError as error:
            raise UserError(f"the scheduler at {scheduler} has no workers") from error
        except ModuleNotFoundError as error:
            raise UserError(f"a worker lacks {error.name}; install mlirfuzz on each") from error
        except (CancelledError, distributed.KilledWorker) as error:
            raise UserError("the cluster lost a job for good; go on with --resume") from error


def _on_worker(
    expected: dict[str, str], job: Callable[..., T], campaign: Campaign, arguments: tuple[Any, ...]
) -> T:
    import distributed

    _require_same(expected, _versions_here(campaign), distributed.get_worker().address)
    return job(campaign.on_this_machine(), *arguments)


def _require_same(ours: dict[str, str], theirs: dict[str, str], address: str) -> None:
    for name, version in ours.items():
        if theirs[name] != version:
            raise UserError(f"the worker at {address} has {name} {theirs[name]}, not {version}")


def _versions_here(campaign: Campaign) -> dict[str, str]:
    return _versions(campaign.on_this_machine())


def _versions(campaign: Campaign) -> dict[str, str]:
    return {
        "IREE": _version(campaign.iree),
        "baseline IREE": _version(campaign.baseline) if campaign.baseline else "",
        "mlirfuzz": importlib.metadata.version("mlirfuzz"),
        "generator": campaign.fingerprint()[:12],
    }


def _version(iree: Iree) -> str:
    return iree.release or _build_version(iree, iree.identity)


@cache
def _build_version(iree: Iree, _identity: str) -> str:
    """What a build says of itself. Its identity is in the key, since a worker outlives a build."""
    log = process.run([iree.compiler, "--version"], _CONNECT_SECONDS).log
    return ", ".join(re.findall(r"version (.*)", log))
