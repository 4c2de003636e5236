"""`mlirfuzz compare-emulator`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.check.checker import Checker
from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.report import terminal
from mlirfuzz.report.cross_check import cross_check_data, print_cross_check
from mlirfuzz.targets.rocm import EMULATOR, Rocm, why_no_gpu
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.cross_check import cross_check


def compare_command(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A corpus, or any .mlir files.")],
    target: Annotated[str, typer.Option(help="The chip of your GPU: gfx1100, gfx942, ...")],
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Run cases on an AMD GPU and on the emulator, and show where the two differ."""
    tools, flags = find_iree(iree), options.compiler_flags(context)
    with (
        Checker(tools, Rocm(target, device), timeout) as hardware,
        Checker(tools, Rocm(target, EMULATOR), timeout) as emulator,
    ):
        hardware.require(flags)
        if isinstance(emulated := emulator.devices(flags), CannotRun):
            raise UserError(emulated.reason)
        if hardware.devices(flags) == emulated:
            reason = why_no_gpu(tools, target)
            raise UserError(f"there is no GPU to compare the emulator with: {reason}")
        with terminal.ERR.status("Comparing"):
            results = list(cross_check(folder, hardware, emulator, flags))
    if json:
        options.print_json(cross_check_data(results))
    else:
        print_cross_check(results)
    compared = (result.hardware.verdict for result in results if result.ran_on_both)
    options.finish(compared, wrong=any(result.differs for result in results))
