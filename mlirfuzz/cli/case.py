"""`mlirfuzz check` and `mlirfuzz shrink`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.bisect.dispatches.start import is_large, narrowed
from mlirfuzz.campaign.settings import words
from mlirfuzz.cases.folder import new_folder, save_folder
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cli import options
from mlirfuzz.cli.case_options import CaseArgument, case_command, checking
from mlirfuzz.errors import UserError
from mlirfuzz.report import terminal
from mlirfuzz.report.data import judge_data, outcome_data
from mlirfuzz.report.progress import steps
from mlirfuzz.report.targets import outcomes_data, print_outcomes
from mlirfuzz.targets.registry import DEFAULT_TARGET
from mlirfuzz.triage.diagnose import diagnose_alone


@case_command
def check_command(
    path: CaseArgument,
    given: CaseOptions,
    target: Annotated[
        list[str] | None,
        typer.Option(help="llvm-cpu, gfx1100, ... Repeatable.", show_default=DEFAULT_TARGET),
    ] = None,
    json: options.JsonOption = False,
) -> None:
    """Compile and run one case, and judge its result."""
    names: list[str | None] = [*dict.fromkeys(words(target))] or [None]
    if given.device and len(names) > 1:
        raise UserError("--device names a device of one target, and there are several")
    outcomes = {}
    for name in names:
        with checking(path, replace(given, target=name)) as (checker, case, flags):
            outcomes[checker.target.name] = outcome = checker.confirm(case, flags)
    if json:
        options.print_json(outcomes_data(outcomes) | judge_data(case))
    elif len(outcomes) > 1:
        print_outcomes(outcomes)
        terminal.print_notes(case)
    else:
        terminal.print_outcome(outcome, case)
        if is_large(case) and (outcome.verdict.is_bug or outcome.verdict is Verdict.INCONCLUSIVE):
            terminal.OUT.print(
                "To judge it a dispatch at a time, use `mlirfuzz bisect-dispatches`."
            )
    verdicts = [outcome.verdict for outcome in outcomes.values()]
    # A pass on one target does not make up for a result that was not judged on another.
    unjudged = [verdict for verdict in verdicts if verdict is Verdict.INCONCLUSIVE]
    options.finish(unjudged or verdicts, wrong=any(verdict.is_bug for verdict in verdicts))


@case_command
def shrink_command(
    path: CaseArgument,
    given: CaseOptions,
    out: Annotated[Path | None, typer.Option(help="A new folder for the shrunk case.")] = None,
    time: Annotated[str, typer.Option(help="Settle for the smallest case by then.")] = "10m",
    json: options.JsonOption = False,
) -> None:
    """Shrink a failing case to a small one that fails in the same way."""
    seconds, folder, unchanged = options.duration(time), None, ""
    with checking(path, given) as (checker, case, flags):
        outcome = checker.confirm(case, flags)
        if outcome.verdict.is_bug:
            folder = new_folder(out, f"{path.resolve().stem}-shrunk")
            with steps("Shrinking") as progress:
                start = narrowed(checker, Failing(case, flags, outcome), progress)
                progress("Shrinking")
                found = diagnose_alone(checker, start, seconds)
            outcome, unchanged = found.shrunk.outcome, found.shrunk.unchanged_because
            save_folder(folder, found.files)
    if json:
        saved = {"path": folder and str(folder), "shrunk": bool(folder) and not unchanged}
        reason = {"unchanged_because": unchanged or None}
        options.print_json(outcome_data(outcome) | judge_data(case) | saved | reason)
    else:
        terminal.print_outcome(outcome, case)
        if unchanged:
            terminal.OUT.print(f"Nothing shrank: {unchanged}.")
        terminal.OUT.print(f"Saved in {folder}" if folder else "There is nothing to shrink.")
    options.finish([outcome.verdict], wrong=outcome.verdict.is_bug)
