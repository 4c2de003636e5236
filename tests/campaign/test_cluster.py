"""A real Dask scheduler and workers, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

from tests.campaign.sweeps import CRASH_AT_5, ERROR_AT_3, SMALL, essence, tiny_sweep, wait_until


@pytest.fixture
def cluster(tmp_path_factory):
    """The scheduler's address, and a function that adds a worker in a folder of its own."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with ExitStack() as stack:
        address = stack.enter_context(LocalCluster(n_workers=0, **options)).scheduler_address
        client = stack.enter_context(Client(address))

        def add_worker(**environment):
            command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
            command += ["--host=127.0.0.1", "--nthreads=1", "--dashboard-address=127.0.0.1:0"]
            count, folder = len(client.nthreads()), tmp_path_factory.mktemp("worker")
            worker = subprocess.Popen(command, cwd=folder, env=os.environ | environment)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            client.wait_for_workers(count + 1, timeout=300)
            return worker

        yield address, add_worker


def test_a_cluster_that_loses_a_worker_has_the_findings_of_a_local_run(
    cluster, planted, mlirfuzz, tmp_path
):
    address, add_worker = cluster
    doomed, _ = add_worker(DOOMED=str(tmp_path / "busy")), add_worker()
    # The doomed worker stays in its first real compile for as long as it lives.
    stall = (
        "if 'DOOMED' in os.environ and 'x2xf32' in source:\n"
        "  open(os.environ['DOOMED'], 'w').close(); worker = os.getppid()\n"
        "  while os.getppid() == worker: time.sleep(0.1)"
    )
    build = planted(f"{stall}\n{ERROR_AT_3}\n{CRASH_AT_5}")
    words = [*tiny_sweep(tmp_path), "--cases", "4", "--iree", str(build), "--json"]
    command = [sys.executable, "-m", "mlirfuzz", *words, "--scheduler", address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as sweep:
        wait_until(lambda: (tmp_path / "busy").exists() or sweep.poll() is not None)
        doomed.kill()
        remote = json.loads(sweep.communicate()[0])
    local = mlirfuzz(*words, "--jobs", 1).json
    assert (tmp_path / "busy").exists() and len(local["findings"]) == 2
    assert essence(remote, tmp_path) == essence(local, tmp_path)


def test_a_worker_with_another_iree_is_refused(cluster, mlirfuzz, tmp_path):
    metadata = tmp_path / "other/iree_base_compiler-3.1.0.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Metadata-Version: 2.1\nName: iree-base-compiler\nVersion: 3.1.0\n")
    address, add_worker = cluster
    add_worker(PYTHONPATH=str(tmp_path / "other"))
    ran = mlirfuzz(*SMALL, "--cases", 1, "--scheduler", address)
    assert ran.status == 2 and "has IREE 3.1.0, not" in ran.err
