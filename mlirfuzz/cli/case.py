"""`mlirfuzz check` and `mlirfuzz shrink`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.run_folder import new_folder
from mlirfuzz.campaign.settings import words
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.load import Given
from mlirfuzz.check.checker import DEFAULT_TIMEOUT
from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.report import terminal
from mlirfuzz.report.data import judge_data, outcome_data
from mlirfuzz.report.targets import outcomes_data, print_outcomes
from mlirfuzz.targets.registry import DEFAULT_TARGET
from mlirfuzz.toolchain.releases import find_iree


def check_command(
    context: typer.Context,
    path: options.CaseArgument,
    input: options.InputOption = None,
    expected: options.ExpectedOption = None,
    function: options.FunctionOption = None,
    flagfile: options.FlagFileOption = None,
    target: Annotated[
        list[str] | None,
        typer.Option(help="llvm-cpu, gfx1100, ... Repeatable.", show_default=DEFAULT_TARGET),
    ] = None,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Compile and run one case, and judge its result."""
    extra = options.case_flags(context, flagfile)
    given = Given(function, input or (), expected or (), extra, find_iree(iree), timeout)
    names: list[str | None] = [*dict.fromkeys(words(target))] or [None]
    if device and len(names) > 1:
        raise UserError("--device names a device of one target, and there are several")
    outcomes = {}
    for name in names:
        with options.opened(path, given, name, device) as (checker, case, flags):
            outcomes[checker.target.name] = outcome = checker.confirm(case, flags)
    if json:
        options.print_json(outcomes_data(outcomes) | judge_data(case))
    elif len(outcomes) > 1:
        print_outcomes(outcomes)
        terminal.print_notes(case)
    else:
        terminal.print_outcome(outcome, case)
    verdicts = [outcome.verdict for outcome in outcomes.values()]
    options.finish(verdicts, wrong=any(verdict.is_bug for verdict in verdicts))


def shrink_command(
    context: typer.Context,
    path: options.CaseArgument,
    out: Annotated[Path | None, typer.Option(help="A new folder for the shrunk case.")] = None,
    time: Annotated[str, typer.Option(help="Settle for the smallest case by then.")] = "10m",
    input: options.InputOption = None,
    expected: options.ExpectedOption = None,
    function: options.FunctionOption = None,
    flagfile: options.FlagFileOption = None,
    target: options.TargetOption = None,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Shrink a failing case to a small one that fails in the same way."""
    seconds, extra = options.duration(time), options.case_flags(context, flagfile)
    given = Given(function, input or (), expected or (), extra, find_iree(iree), timeout)
    with options.opened(path, given, target, device) as (checker, case, flags):
        outcome, folder = checker.confirm(case, flags), None
        if outcome.verdict.is_bug:
            folder = new_folder(out, f"{path.resolve().stem}-shrunk")
            with terminal.ERR.status("Shrinking"):
                shrunk = shrink(checker, Failing(case, flags, outcome), seconds)
            outcome = shrunk.outcome
            write_folder(folder, checker, shrunk.case, shrunk.flags, outcome)
    if json:
        options.print_json(
            outcome_data(outcome) | judge_data(case) | {"path": folder and str(folder)}
        )
    else:
        terminal.print_outcome(outcome, case)
        terminal.OUT.print(f"Saved in {folder}" if folder else "There is nothing to shrink.")
    options.finish([outcome.verdict], wrong=outcome.verdict.is_bug)
