"""Finds a Python runtime for a build folder's modules, for a device that the tools cannot reach."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.render import render
from mlirfuzz.program.scalar import Element, arith
from mlirfuzz.targets.device import Call, Device, Fault, FaultKind
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.support import PROBE_ELEMENTS, elementwise_probe
from mlirfuzz.targets.target import CannotRun, tell_once
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree, downloaded_releases, find_iree

_TIMEOUT = 60
# Where a build tree and an install tree keep the package `iree.runtime`.
_OWN_PLACES = ("runtime/bindings/python", "python_packages/iree_runtime")


def runtime_for_build(build: Iree, flags: Flags, device: Device) -> Path | CannotRun:
    """The folder of the first runtime that runs, on `device`, what `build` makes with `flags`."""
    refusals = []
    for name, packages in _candidates(build):
        if not (refusal := _refusal(build, flags, device, packages)):
            tell_once(f"The emulator runs the modules of {build.name} on {name}.")
            return packages
        refusals.append(f"{name}: {refusal}")
    return CannotRun(
        "emulation needs a Python runtime that accepts this build's modules. Build one with"
        f" -DIREE_BUILD_PYTHON_BINDINGS=ON -DIREE_HAL_DRIVER_HIP=ON. Tried {refusals[0]}"
    )


def _candidates(build: Iree) -> Iterator[tuple[str, Path]]:
    """The build's own runtime, then the installed release's, then those of downloaded releases."""
    tools = build.compiler.parent
    for folder in (root / place for root in (tools.parent, tools) for place in _OWN_PLACES):
        if (folder / "iree" / "_runtime_libs").is_dir():
            yield "its own Python runtime", folder
    for release in (find_iree(), *downloaded_releases()):
        if release.packages:
            yield f"the runtime of IREE {release.name}", release.packages


def _refusal(build: Iree, flags: Flags, device: Device, packages: Path) -> str:
    """Why the runtime in `packages` cannot run the build's modules, or else an empty string."""
    libraries = sorted(packages.glob("iree/_runtime_libs/_runtime*"))
    stamps = [(str(path), path.stat().st_mtime_ns) for path in libraries]
    ask = partial(_try_trivial_module, build, flags, replace(device, packages=packages))
    return remembered(["runtime", build.identity, flags, stamps], str, ask)


def _try_trivial_module(build: Iree, flags: Flags, device: Device) -> str:
    element = Element(0, DType.F32)
    program = elementwise_probe(DType.F32, arith("mul", element, element))
    module = compile_source(build, render(program, (), "main").encode(), flags, _TIMEOUT)
    if not isinstance(module, bytes):
        return ""  # No runtime is to blame, and the checks will report what is.
    call = Call("main", (np.ones(PROBE_ELEMENTS, np.float32),), None)
    runner = Runner(build, _TIMEOUT)
    try:
        returned = runner.call(module, device, call)
    except UserError as error:
        return str(error)
    finally:
        runner.reset()
    # A module whose kernel goes astray has been accepted. That is a bug of the build's.
    if isinstance(returned, Fault) and returned.kind in (FaultKind.ERROR, FaultKind.UNSUPPORTED):
        return returned.message.partition("\n")[0]
    return ""
