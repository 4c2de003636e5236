"""`mlirfuzz replay` and `mlirfuzz add`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.pool import cores
from mlirfuzz.check.checker import DEFAULT_TIMEOUT
from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.report import junit, terminal
from mlirfuzz.report.data import replay_data
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.corpus import Change, add_entry, record_verdicts, replay


def replay_command(
    context: typer.Context,
    corpus: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of case folders.")],
    target: Annotated[str | None, typer.Option(help="Replay only this target's entries.")] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Record this release's verdicts in the entries.")
    ] = False,
    jobs: options.JobsOption = None,
    junit_file: options.JunitOption = None,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Check a corpus against its recorded verdicts. Only a regression fails."""
    only, flags = find_target(target) if target else None, options.compiler_flags(context)
    tools = find_iree(iree)
    if update and (tools.release is None or flags):
        raise UserError("--update records what a release does with each entry's own flags")
    with terminal.ERR.status("Replaying"):
        workers = jobs or cores()
        results = replay(
            corpus, tools, target=only, flags=flags, timeout=timeout, jobs=workers, device=device
        )
    if update and tools.release:
        record_verdicts(results, tools.release)
    if json:
        options.print_json(replay_data(results))
    else:
        terminal.print_replay(results)
    if junit_file:
        junit.write_replay(junit_file, results)
    regressed = any(result.change is Change.REGRESSION for result in results)
    options.finish((result.outcome.verdict for result in results), wrong=regressed)


def add_command(
    finding: Annotated[Path, typer.Argument(help="A finding's folder.")],
    corpus: Annotated[Path, typer.Argument(help="The corpus.")] = Path("corpus"),
    name: Annotated[str | None, typer.Option(help="The entry's name.")] = None,
) -> None:
    """Add a finding to a corpus."""
    terminal.OUT.print(f"Added {add_entry(finding, corpus, name)}")
