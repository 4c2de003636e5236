"""`mlirfuzz check` and `mlirfuzz shrink`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.run_folder import new_folder
from mlirfuzz.check.checker import DEFAULT_TIMEOUT
from mlirfuzz.check.folder import write_folder
from mlirfuzz.check.load import Given
from mlirfuzz.cli import options
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.report import terminal
from mlirfuzz.report.data import judge_data, outcome_data
from mlirfuzz.toolchain.releases import find_iree


def check_command(
    context: typer.Context,
    path: options.CaseArgument,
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
    """Compile and run one case, and judge its result."""
    extra = options.case_flags(context, flagfile)
    given = Given(function, input or (), expected or (), extra, find_iree(iree), timeout)
    with options.opened(path, given, target, device) as (checker, case, flags):
        outcome = checker.confirm(case, flags)
    if json:
        options.print_json(outcome_data(outcome) | judge_data(case))
    else:
        terminal.print_outcome(outcome, case)
    options.finish([outcome.verdict], wrong=outcome.verdict.is_bug)


def shrink_command(
    context: typer.Context,
    path: options.CaseArgument,
    out: Annotated[Path | None, typer.Option(help="A new folder for the shrunk case.")] = None,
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
    extra = options.case_flags(context, flagfile)
    given = Given(function, input or (), expected or (), extra, find_iree(iree), timeout)
    with options.opened(path, given, target, device) as (checker, case, flags):
        outcome, folder = checker.confirm(case, flags), None
        if outcome.verdict.is_bug:
            folder = new_folder(out, f"{path.resolve().stem}-shrunk")
            with terminal.ERR.status("Shrinking"):
                shrunk = shrink(checker, Failing(case, flags, outcome))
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
