"""`mlirfuzz sweep`."""

import random
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.plan import Plan, choose_flag_sets
from mlirfuzz.campaign.sweep import Limits, sweep
from mlirfuzz.check.checker import DEFAULT_TIMEOUT, Checker
from mlirfuzz.cli import options
from mlirfuzz.generate.menu import select
from mlirfuzz.report import terminal
from mlirfuzz.report.data import sweep_data
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree

_DEFAULT_TIME = "2m"


def sweep_command(
    context: typer.Context,
    target: options.TargetOption = None,
    cases: Annotated[int | None, typer.Option(min=1, help="Stop after this many cases.")] = None,
    time: Annotated[
        str | None,
        typer.Option(help="Start no checks after this long: 45s, 10m.", show_default=_DEFAULT_TIME),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the cases.", show_default="random")
    ] = None,
    jobs: options.JobsOption = None,
    ops: Annotated[str | None, typer.Option(help="Globs over op names: 'conv_2d*,matmul'.")] = None,
    dtypes: Annotated[str | None, typer.Option(help="Operand types: i8,f16.")] = None,
    flag_sets: Annotated[
        str | None, typer.Option(help="Check every case under each of these, or under 'all'.")
    ] = None,
    flag_set_file: options.FlagSetFileOption = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for the run.")] = None,
    no_shrink: Annotated[
        bool, typer.Option("--no-shrink", help="Leave findings as found.")
    ] = False,
    save_all: Annotated[
        bool, typer.Option("--save-all", help="Keep every case, and list them in checks.jsonl.")
    ] = False,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Generate cases, check them under several flag sets, and shrink what fails."""
    seconds = options.duration(time or _DEFAULT_TIME) if time or not cases else None
    limits = Limits(cases, seconds, jobs or options.cores(), not no_shrink, save_all)
    chosen = find_target(target or DEFAULT_TARGET, device)
    checker = Checker(find_iree(iree), chosen, timeout)
    lacking = lacking_spellings(checker.iree)
    menu = select(options.comma_list(ops), options.comma_list(dtypes), lacking)
    flags, names = options.compiler_flags(context), options.comma_list(flag_sets)
    sets, skipped = choose_flag_sets(checker, names, flag_set_file or [], flags)
    seed = random.randrange(10**6) if seed is None else seed
    plan = Plan(checker.iree, chosen, timeout, seed, menu, sets, bool(names), flags)

    terminal.ERR.print(f"Sweeping {chosen.name} on IREE {checker.iree.name} with seed {seed}")
    for name, reason in skipped.items():
        terminal.ERR.print(f"Skipping flag set {name}: {reason}", style="dim")
    with terminal.sweep_progress(limits) as progress:
        tally = sweep(plan, limits, out, progress)
    if json:
        options.print_json(sweep_data(plan, tally, skipped))
    else:
        terminal.print_sweep(plan, tally, ["--iree", iree] if iree else [])
    options.finish(tally.verdicts, wrong=any(tally.findings))
