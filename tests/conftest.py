import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.cache import cache_folder
from mlirfuzz.toolchain.releases import find_iree

WRAPPER = """\
import os, re, signal, sys, time
arguments = sys.argv[1:]
path = next((x for x in arguments if x.endswith(".mlir")), None)
source = before = open(path, errors="replace").read() if path else ""
{fault}
if source != before:
    arguments[arguments.index(path)] = path = os.path.join({folder!r}, f"{{os.getpid()}}-case.mlir")
    with open(path, "w") as file:
        file.write(source)
os.execv({compiler!r}, [{compiler!r}, *arguments])
"""


@pytest.fixture(scope="session")
def iree():
    return find_iree()


@pytest.fixture(scope="session")
def checker(iree):
    with Checker(iree, find_target("llvm-cpu")) as checker:
        yield checker


@pytest.fixture
def planted(iree, tmp_path_factory):
    """Makes a build folder whose compiler first runs `fault`, Python that may change `source` or
    `arguments`, and whose runtime first runs `runtime`, a line of shell."""

    def plant(fault="", runtime=""):
        folder = tmp_path_factory.mktemp("planted build")
        script = folder / "fault.py"
        script.write_text(
            WRAPPER.format(fault=fault, folder=str(folder), compiler=str(iree.compiler))
        )
        for name, lines in {
            "iree-compile": f'exec {shlex.join([sys.executable, "-SE", str(script)])} "$@"',
            "iree-run-module": f'{runtime}\nexec {shlex.quote(str(iree.run_module))} "$@"',
        }.items():
            (folder / name).write_text(f"#!/bin/sh\n{lines}\n")
            (folder / name).chmod(0o755)
        return folder

    return plant


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def mlirfuzz(tmp_path):
    """Runs the command as a user would, in an empty folder."""

    def run(*words):
        command = [sys.executable, "-m", "mlirfuzz", *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert "Traceback" not in done.stderr, done.stderr
        print(done.stderr, file=sys.stderr)  # Shown if the test fails.
        return Ran(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def repro(iree, tmp_path):
    """Runs a case folder's `repro.sh` with the stock tools, or with those of a build folder."""

    def run(folder, build=None):
        tools = [build] if build else [iree.compiler.parent, iree.run_module.parent]
        path = os.pathsep.join(map(str, [*tools, Path(sys.executable).parent, os.defpath]))
        script = tmp_path / folder / "repro.sh"
        # The cache is where an AArch64 script finds its runtime.
        env = {"PATH": path, "MLIRFUZZ_CACHE": str(cache_folder(""))}
        done = subprocess.run([script], cwd="/", env=env, capture_output=True, text=True)
        return Ran(done.returncode, done.stdout, done.stderr)

    return run
