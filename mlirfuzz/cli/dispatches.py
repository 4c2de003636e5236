"""`mlirfuzz bisect-dispatches`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.bisect.dispatches.locate import bisect_dispatches
from mlirfuzz.cases.folder import new_folder, write_folder
from mlirfuzz.cases.open import case_file, open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.check.checker import Checker
from mlirfuzz.cli import options
from mlirfuzz.cli.case_options import CaseArgument, case_command
from mlirfuzz.report import dispatches as report
from mlirfuzz.report.progress import steps
from mlirfuzz.toolchain.releases import find_iree


@case_command
def dispatches_command(
    path: CaseArgument,
    given: CaseOptions,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the wrong dispatch and the plot.")
    ] = None,
    baseline_iree: Annotated[
        str | None, typer.Option(help="Pass over what this release or build gets wrong too.")
    ] = None,
    json: options.JsonOption = False,
) -> None:
    """Judge each dispatch of a model on the inputs it received, and save the first wrong one."""
    folder = out and new_folder(out, "")  # Refuse it before the work, not after.
    with steps(f"Reading {path}") as progress, ExitStack() as stack:
        opened = open_case(path, replace(given, typical_inputs=True))
        checker = stack.enter_context(Checker(given.iree, opened.target, given.timeout))
        baseline = None
        if baseline_iree:
            baseline = Checker(find_iree(baseline_iree), opened.target, given.timeout)
            stack.enter_context(baseline)
        flags, name = checker.adopt(opened.flags), str(case_file(path))
        found = bisect_dispatches(
            checker, opened, flags, baseline=baseline, file_name=name, progress=progress
        )
        if found.dispatches and found.outcome.verdict.is_bug:
            folder = folder or new_folder(None, f"{path.resolve().stem}-dispatches")
        if folder and (alone := found.alone):
            write_folder(folder, checker, alone.case, alone.flags, alone.outcome)
    saved_in, page = folder if found.alone else None, None
    if folder and found.dispatches:
        report.write_page(page := folder / report.PAGE_NAME, found, name)
    if json:
        options.print_json(report.dispatches_data(found, saved_in, page))
    else:
        report.print_dispatches(found, saved_in, page)
    options.finish([found.outcome.verdict], wrong=found.outcome.verdict.is_bug)
