"""Finding the IREE to test: the installed wheels, another release, or a build folder."""

import base64
import csv
import fcntl
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import uv

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import cache_folder, staged

_RELEASE = re.compile(r"\d+(\.\d+)+(rc\d+)?")
_RUN_MODULE = "iree/_runtime_libs/iree-run-module"


@dataclass(frozen=True)
class Iree:
    """A compiler with the runtime that goes with it.

    `name` is what `--iree` would be given. `packages` is the folder that holds the `iree` Python
    package, and is `None` for a build folder, whose modules run through `iree-run-module`.
    """

    name: str
    compiler: Path
    run_module: Path
    packages: Path | None

    @property
    def release(self) -> str | None:
        return self.name if self.packages else None

    @cached_property
    def identity(self) -> str:
        """Changes whenever the compiler is rebuilt."""
        folder = self.compiler.resolve().parent
        libraries = [*folder.glob("libIREECompiler*"), *folder.parent.glob("lib/libIREECompiler*")]
        stats = ((path, path.stat()) for path in [self.compiler, *sorted(libraries)])
        return ";".join(f"{path}:{stat.st_size}:{stat.st_mtime_ns}" for path, stat in stats)


def find_iree(name: str | None = None) -> Iree:
    """The IREE that `--iree` names. A release is installed into the cache on first use."""
    installed = importlib.metadata.distribution("iree-base-compiler")
    if name is None or (name == installed.version and not Path(name).is_dir()):
        return _wheels(installed.version, Path(str(installed.locate_file(""))))
    if Path(name).expanduser().is_dir():
        return _build(Path(name).expanduser().absolute())
    if not _RELEASE.fullmatch(name):
        raise UserError(f"--iree {name} is neither a folder nor a release such as 3.9.0")
    folder = cache_folder("releases") / f"{name}-{sys.implementation.cache_tag}"
    return _wheels(name, _install(name, folder, ["compiler", "runtime"], []))


def downloaded_releases() -> list[Iree]:
    """The releases that earlier commands have installed into the cache, newest first."""
    suffix = f"-{sys.implementation.cache_tag}"
    folders = {x.name.removesuffix(suffix): x for x in cache_folder("releases").glob(f"*{suffix}")}
    return [_wheels(name, folders[name]) for name in sorted(folders, key=release_order)[::-1]]


def release_order(release: str) -> tuple[int, ...]:
    """A sort key. The releases that are named by date came before 2.9.0."""
    numbers = tuple(map(int, re.findall(r"\d+", release.partition("rc")[0])))
    return (0, *numbers) if numbers[0] > 20_000_000 else numbers


def _wheels(release: str, packages: Path) -> Iree:
    # The console scripts are Python wrappers, which are slow and turn a signal into a status.
    compiler = packages / "iree/compiler/_mlir_libs/iree-compile"
    return Iree(release, compiler, packages / _RUN_MODULE, packages)


def _build(folder: Path) -> Iree:
    def tool(name: str) -> Path:
        for place in (folder, folder / "tools", folder / "bin"):
            if (place / name).is_file() and os.access(place / name, os.X_OK):
                return place / name
        raise UserError(f"there is no {name} to run in {folder}, nor in its tools/ or bin/")

    return Iree(str(folder), tool("iree-compile"), tool("iree-run-module"), None)


def foreign_run_module(release: str, architecture: str) -> Path:
    """A release's `iree-run-module` for Linux on another architecture, fetched on first use."""
    # The tool needs no Python, and every release has a wheel for this one.
    options = [f"--python-platform={architecture}-manylinux_2_28", "--python-version=3.12"]
    folder = cache_folder(architecture) / release
    return _install(release, folder, ["runtime"], options) / _RUN_MODULE


def _install(release: str, folder: Path, parts: list[str], options: list[str]) -> Path:
    """The folder of these wheels, which are installed if they are missing or damaged."""
    if _is_intact(folder, len(parts)):
        return folder
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_intact(folder, len(parts)):  # Another process installed it meanwhile.
            return folder
        if damaged := folder.exists():
            print(f"The copy of IREE {release} in {folder} is damaged", file=sys.stderr)
            shutil.rmtree(folder)
        print(f"Installing IREE {release} into {folder.parent}", file=sys.stderr)
        prefix = "iree" if release_order(release)[0] == 0 else "iree-base"
        wheels = [f"{prefix}-{part}=={release}" for part in parts]
        command = [uv.find_uv_bin(), "pip", "install", "--quiet", "--no-deps", "--no-build"]
        command += ["--python", sys.executable, *options, *wheels]
        # uv links files to its own cache, which then shares their damage.
        command += ["--no-cache"] if damaged else []
        try:
            with staged(folder) as target:
                subprocess.run([*command, f"--target={target}"], check=True, capture_output=True)
        except subprocess.CalledProcessError as error:
            reason = " ".join(error.stderr.decode("ascii", "ignore").split())
            raise UserError(f"cannot install IREE {release}: {reason}") from error
    if not _is_intact(folder, len(parts)):
        raise UserError(f"IREE {release} is damaged in uv's cache; run `uv cache clean`")
    return folder


def _is_intact(folder: Path, wheels: int) -> bool:
    records = list(folder.glob("iree*.dist-info/RECORD"))
    try:
        return len(records) == wheels and all(map(_matches_files, records))
    except (OSError, ValueError):
        return False


def _matches_files(record: Path) -> bool:
    """Whether a wheel's files are as its `RECORD` lists them.

    Hashing them all would take a second, so only files that are newer than the record are hashed.
    """
    checked_at, hashed = record.stat().st_mtime_ns, False
    rows = csv.reader(record.read_text("utf-8").splitlines())
    files = [row for row in rows if row and row[0].startswith("iree/")]
    for name, digest, size in files:
        path = record.parents[1] / name
        status = path.stat()
        if status.st_size != int(size):
            return False
        if status.st_mtime_ns > checked_at:
            algorithm, _, expected = digest.partition("=")
            with path.open("rb") as file:
                found = hashlib.file_digest(file, algorithm).digest()
            if base64.urlsafe_b64encode(found).decode().rstrip("=") != expected:
                return False
            hashed = True
    if hashed:
        with suppress(OSError):  # The cache may be read-only.
            record.touch()
    return bool(files)
