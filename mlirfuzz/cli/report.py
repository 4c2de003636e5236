"""`mlirfuzz report`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.open_run import campaign_of
from mlirfuzz.campaign.pipelines import pipelines
from mlirfuzz.campaign.run_folder import write_missing_folders
from mlirfuzz.campaign.store import Store
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.report import junit, terminal
from mlirfuzz.report.data import sweep_data
from mlirfuzz.report.page import write_report


def report_command(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The folder of a sweep.")],
    out: Annotated[
        Path | None, typer.Option(help="The page to write.", show_default="RUN_DIR/report.html")
    ] = None,
    sample: Annotated[
        int, typer.Option(min=0, help="Cases to compile again, to see which pipelines they take.")
    ] = 96,
    junit_file: options.JunitOption = None,
    json: options.JsonOption = False,
) -> None:
    """Write a sweep's findings and coverage as one HTML page, and an issue.md for each finding."""
    store, page = Store(run), out or run / "report.html"
    tally = Tally.of(store)
    write_missing_folders(store, tally)
    with terminal.ERR.status("Writing the report"):
        write_report(page, tally, *_pipelines(tally, sample))
    if junit_file:
        junit.write_sweep(junit_file, tally)
    if json:
        options.print_json(sweep_data(tally) | {"report": str(page)})
    else:
        terminal.OUT.print(f"Wrote {page}, and an issue.md in each finding's folder")


def _pipelines(tally: Tally, sample: int) -> tuple[dict[str, Counter[str]], str]:
    """The pipelines of each target, and a sentence on how they were counted."""
    blocks: list[range] = []
    for block in tally.done:
        if (left := sample - sum(map(len, blocks))) > 0:
            blocks.append(block[:left])
    if not blocks:
        return {}, "No cases were sampled."
    try:
        campaign = campaign_of(tally.info, tally.info.settings)
    except (UserError, OSError) as error:  # A report may be made far from where its sweep ran.
        return {}, f"The cases could not be compiled again: {error}."
    note = f"From the first {sum(map(len, blocks))} cases, under their flag sets."
    if campaign.fingerprint() != tally.info.fingerprint:
        note = (
            f"From {sum(map(len, blocks))} new cases with the run's settings."
            " They are not the run's own, since the generator has changed."
        )
    return {plan.target.name: pipelines(plan, blocks) for plan in campaign.plans}, note
