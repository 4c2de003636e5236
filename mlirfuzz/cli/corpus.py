"""`mlirfuzz replay`, `mlirfuzz add` and `mlirfuzz refresh`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.report import junit, terminal
from mlirfuzz.report.data import replay_data
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.pool import cores, local_pool
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.corpus import add_entry, entries
from mlirfuzz.triage.refresh import refresh_entry
from mlirfuzz.triage.replay import Change, record_verdicts, replay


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
    if junit_file:
        junit.write_replay(junit_file, results)
    if json:
        options.print_json(replay_data(results))
    else:
        terminal.print_replay(results)
    regressed = any(result.change is Change.REGRESSION for result in results)
    verdicts = [result.outcome.verdict for result in results]
    if not all(verdict.is_judged for verdict in verdicts):
        # Known compile failures alone do not make up for entries that could not be run.
        verdicts = [verdict for verdict in verdicts if verdict.is_judged_run]
    options.finish(verdicts, wrong=regressed)


def add_command(
    finding: Annotated[Path, typer.Argument(help="A finding's folder.")],
    corpus: Annotated[Path, typer.Argument(help="The corpus.")] = Path("corpus"),
    name: Annotated[str | None, typer.Option(help="The entry's name.")] = None,
) -> None:
    """Add a finding to a corpus."""
    terminal.OUT.print(f"Added {add_entry(finding, corpus, name)}")


def refresh_command(
    corpus: Annotated[Path, typer.Argument(metavar="DIR", help="A corpus, or one case folder.")],
    jobs: options.JobsOption = None,
    iree: Annotated[
        str | None,
        typer.Option(
            help="A release or build that has the bugs.", show_default="each entry's newest"
        ),
    ] = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
) -> None:
    """Rewrite each failing entry's repro.sh, and record the evidence that --known goes by."""
    tools, left = find_iree(iree) if iree else None, 0
    with local_pool(jobs or cores()) as pool, terminal.ERR.status("Refreshing"):
        futures = {x: pool.submit(refresh_entry, x, tools, timeout) for x in entries(corpus)}
        for path, future in futures.items():
            if reason := future.result():
                terminal.OUT.print(f"{path} is unchanged: {reason}")
                left += 1
    terminal.OUT.print(f"Refreshed {len(futures) - left} of {len(futures)} entries")
    if left:
        raise typer.Exit(2)
