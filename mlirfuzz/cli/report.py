"""`mlirfuzz report`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.open_run import campaign_of
from mlirfuzz.campaign.pipelines import pipelines
from mlirfuzz.campaign.run_folder import write_missing_folders
from mlirfuzz.campaign.store import Store
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.folder import new_folder, save_folder
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.record import RECORD_FILE, read_record
from mlirfuzz.check.checker import Checker
from mlirfuzz.cli import options
from mlirfuzz.cli.case_options import case_command
from mlirfuzz.errors import UserError
from mlirfuzz.report import junit, terminal
from mlirfuzz.report.case_report import case_issue
from mlirfuzz.report.data import sweep_data
from mlirfuzz.report.page import write_report
from mlirfuzz.report.progress import steps
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.corpus import newest_failing


@case_command
def report_command(
    path: Annotated[
        Path, typer.Argument(metavar="RUN_DIR|CASE", help="The folder of a sweep, or one case.")
    ],
    given: CaseOptions,
    out: Annotated[
        Path | None,
        typer.Option(help="The file to write.", show_default="report.html or issue.md, in there"),
    ] = None,
    sample: Annotated[
        int, typer.Option(min=0, help="Cases to compile again, to see which pipelines they take.")
    ] = 96,
    junit_file: options.JunitOption = None,
    iree: Annotated[
        str | None,
        typer.Option(
            help="For a case: an IREE that fails it.", show_default="the newest on record"
        ),
    ] = None,
    json: options.JsonOption = False,
) -> None:
    """Write a sweep's findings as one HTML page, or the text of an IREE issue for one case."""
    if path.is_file() or (path / "case.mlir").exists():
        issue = _report_case(path, given, iree, out)
        if json:
            options.print_json({"report": str(issue)})
        else:
            terminal.OUT.print(f"Wrote {issue}")
        return
    store, page = Store(path), out or path / "report.html"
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


def _report_case(path: Path, given: CaseOptions, iree: str | None, out: Path | None) -> Path:
    """Unless the case's own folder has the inputs to attach, they are saved in a new folder."""
    record = read_record(path) if (path / RECORD_FILE).exists() else None
    given = replace(given, iree=find_iree(iree or (newest_failing(record) if record else None)))
    opened = open_case(path, given)
    with Checker(given.iree, opened.target, given.timeout) as checker, steps("Bisecting"):
        text, files = case_issue(checker, opened, record)
    folder = path
    if not record or given.inputs:
        save_folder(folder := new_folder(None, f"{path.resolve().stem}-issue"), files)
    issue = out or folder / "issue.md"
    issue.parent.mkdir(parents=True, exist_ok=True)
    with staged(issue) as file:
        file.write_text(text, "utf-8", errors="replace")
    return issue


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
