"""Checks per CPU second of a sweep, against a script that compiles and runs each check alone.

    python tools/throughput.py [--cases N] [--seed S] [other options of mlirfuzz sweep]

The script makes the sweep's own checks, failing ones included, with one native `iree-compile` and
one `iree-run-module` each. Only those two processes are charged to it. The sweep is charged for
everything: its start-up, generating, the oracle, and three input sets a binary.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mlirfuzz.check.checker import DEFAULT_TIMEOUT
from mlirfuzz.check.header import without_header
from mlirfuzz.toolchain.releases import Iree, find_iree


@dataclass(frozen=True)
class Usage:
    """What a process and all its descendants used. `peak_bytes` is of the largest one."""

    status: int
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Alone:
    flag_set: str
    seconds: float
    binary: str | None


def measure(command: Sequence[str], timeout: float, cwd: str | None = None) -> Usage:
    child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    timer = threading.Timer(timeout, child.kill)
    timer.start()
    _, status, usage = os.wait4(child.pid, 0)
    timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return Usage(child.returncode, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def check_alone(iree: Iree, check: dict[str, Any]) -> Alone:
    source = Path(check["mlir"]).read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        # A binary holds its source's name and lines, so those are made the same for every check.
        Path(folder, "case.mlir").write_bytes(without_header(source))
        command = [str(iree.compiler), "case.mlir", "-o", "case.vmfb", *check["flags"]]
        compiled = measure(command, DEFAULT_TIMEOUT, folder)
        if compiled.status:
            return Alone(check["flag_set"], compiled.seconds, None)
        inputs = [f"--input={shape}=1" for shape in check["inputs"]]
        command = [
            str(iree.run_module),
            "--module=case.vmfb",
            "--function=main",
            "--output=",
            *inputs,
        ]
        ran = measure(command, DEFAULT_TIMEOUT, folder)
        digest = hashlib.sha256(Path(folder, "case.vmfb").read_bytes()).hexdigest()
    return Alone(check["flag_set"], compiled.seconds + ran.seconds, digest)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cases", default="480")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--iree")
    args, others = parser.parse_known_args()
    iree = find_iree(args.iree)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mlirfuzz", "sweep", "--no-shrink", "--save-all"]
        command += ["--cases", args.cases, "--seed", args.seed, "--iree", iree.name]
        started = time.monotonic()
        swept = measure([*command, "--out", folder, *others], threading.TIMEOUT_MAX)
        wall = time.monotonic() - started
        if swept.status not in (0, 1):
            sys.exit("the sweep failed; run it alone to see why")
        checks = list(map(json.loads, Path(folder, "checks.jsonl").read_text().splitlines()))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            alone = list(pool.map(partial(check_alone, iree), checks))

    seen: set[str | None] = {None}
    by_set: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for check in alone:
        by_set[check.flag_set].append((check.seconds, check.binary not in seen))
        seen.add(check.binary)
    print(f"{'flag set':24}{'checks':>7}{'ms alone':>10}{'new binary':>12}")
    for name, rows in sorted(by_set.items()):
        seconds, new = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"{name:24}{len(rows):7}{1000 * seconds:10.0f}{new:12.0%}")
    script = sum(check.seconds for check in alone)
    print(f"\nsweep   {len(checks) / swept.seconds:5.2f} checks per CPU second, {wall:.0f} s wall")
    print(f"script  {len(checks) / script:5.2f} checks per CPU second")
    print(f"ratio   {script / swept.seconds:5.2f}, over {len(checks)} checks")
    print(f"distinct binaries  {(len(seen) - 1) / len(checks):.0%} of the checks")
    print(f"largest process    {swept.peak_bytes / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
