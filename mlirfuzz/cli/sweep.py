"""`mlirfuzz sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.campaign.open_run import open_run
from mlirfuzz.campaign.settings import settings_given, words
from mlirfuzz.campaign.sweep import sweep
from mlirfuzz.campaign.workers import workers_for
from mlirfuzz.cli import options
from mlirfuzz.errors import UserError
from mlirfuzz.report import junit, terminal
from mlirfuzz.report.data import sweep_data
from mlirfuzz.targets.registry import DEFAULT_TARGET
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT


def sweep_command(
    context: typer.Context,
    target: Annotated[
        list[str] | None,
        typer.Option(help="llvm-cpu, gfx1100, ... Repeatable.", show_default=DEFAULT_TARGET),
    ] = None,
    cases: Annotated[int | None, typer.Option(min=1, help="Stop after this many cases.")] = None,
    time: Annotated[
        str | None,
        typer.Option(help="Start no checks after this long: 45s, 10m.", show_default="2m"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the cases.", show_default="random")
    ] = None,
    jobs: options.JobsOption = None,
    ops: Annotated[str | None, typer.Option(help="Globs over op names: 'conv_2d*,matmul'.")] = None,
    dtypes: Annotated[str | None, typer.Option(help="Operand types: i8,f16.")] = None,
    dialects: Annotated[
        str | None,
        typer.Option(help="Write cases in linalg,torch,onnx,stablehlo,tosa.", show_default="a mix"),
    ] = None,
    shapes: Annotated[
        Path | None,
        typer.Option(
            help="benchdnn descriptors or MIOpen driver lines to test, with their neighbours."
        ),
    ] = None,
    templates: Annotated[Path | None, typer.Option(help="Your own Jinja templates of IR.")] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            help="A model, dumps or a corpus, whose kernels to test with their neighbours."
        ),
    ] = None,
    configs: Annotated[
        bool, typer.Option("--configs", help="Draw lowering configs as the tuner does (AMD GPUs).")
    ] = False,
    flag_sets: Annotated[
        str | None, typer.Option(help="Check every case under each of these, or under 'all'.")
    ] = None,
    flag_set_file: options.FlagSetFileOption = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for the run.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or else the latest.")
    ] = False,
    known: Annotated[
        list[Path] | None,
        typer.Option("--known", "--baseline", help="A corpus or an earlier run. Repeatable."),
    ] = None,
    baseline_iree: Annotated[
        str | None, typer.Option(help="Report only what this release or build gets right.")
    ] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Check one part of N.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")
    ] = None,
    no_shrink: Annotated[
        bool, typer.Option("--no-shrink", help="Leave findings as found.")
    ] = False,
    save_all: Annotated[
        bool, typer.Option("--save-all", help="Keep every case, and list them in checks.jsonl.")
    ] = False,
    junit_file: options.JunitOption = None,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
    json: options.JsonOption = False,
) -> None:
    """Generate cases, check them under several flag sets, and shrink what fails."""
    given = settings_given(
        targets=words(target),
        cases=cases,
        seconds=options.duration(time) if time else None,
        seed=seed,
        ops=words(ops),
        dtypes=words(dtypes),
        dialects=words(dialects),
        shapes=shapes,
        templates=templates,
        model=model,
        configs=configs or None,
        flag_sets=words(flag_sets),
        flag_set_files=flag_set_file,
        flags=options.compiler_flags(context),
        known=known,
        iree=iree,
        baseline_iree=baseline_iree,
        device=device,
        shard=shard,
        shrink=not no_shrink,
        save_all=save_all or None,
        timeout=None if timeout == DEFAULT_TIMEOUT else timeout,
    )
    with open_run(given, out, resume=resume) as run:
        terminal.print_start(run.tally)
        if unused := run.campaign.unused_inputs:
            what = "kernels" if run.campaign.settings.model else "lines"
            terminal.ERR.print(
                f"Skipping {len(unused)} {what}, such as {unused[0]}", style="yellow"
            )
        try:
            with (
                workers_for(run.campaign, jobs, scheduler) as workers,
                terminal.sweep_progress(run.tally) as progress,
            ):
                tally = sweep(run, workers, progress)
        finally:
            if junit_file:
                junit.write_sweep(junit_file, run.tally)
    if json:
        options.print_json(sweep_data(tally) | {"skipped_inputs": unused})
    else:
        terminal.print_sweep(tally)
    if tally.new_findings:
        raise typer.Exit(1)
    if tally.interrupted:
        raise UserError("the sweep was interrupted, so it does not say that nothing is wrong")
    if tally.idle_targets:
        raise UserError(f"nothing was executed on {', '.join(tally.idle_targets)}")
