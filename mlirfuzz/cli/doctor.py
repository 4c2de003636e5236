"""`mlirfuzz doctor`."""

from typing import Annotated

import typer

from mlirfuzz.cli import options
from mlirfuzz.doctor import examine
from mlirfuzz.report import terminal
from mlirfuzz.report.targets import health_data, print_health
from mlirfuzz.targets.registry import EXAMPLES, find_target
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.releases import find_iree


def doctor_command(
    target: Annotated[
        list[str] | None, typer.Option(help="Only this target. Repeatable.", show_default="all")
    ] = None,
    iree: options.IreeOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Say how each target would run here, try it, and say how to install what is missing."""
    targets, tools, found = [find_target(x) for x in target or EXAMPLES], find_iree(iree), []
    with terminal.ERR.status("Checking") as status:
        for chosen in targets:
            status.update(f"Checking {chosen.name}")
            found.append(examine(tools, chosen, timeout))
    if json:
        options.print_json(health_data(tools.name, found))
    else:
        print_health(tools.name, found)
    verdicts = [health.outcome.verdict for health in found]
    options.finish(verdicts, wrong=any(verdict.is_bug for verdict in verdicts))
