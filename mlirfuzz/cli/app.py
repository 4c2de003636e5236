"""The commands."""

import typer

from mlirfuzz.cli import (
    bisect,
    case,
    config,
    corpus,
    dispatches,
    doctor,
    emulator,
    listing,
    report,
    sweep,
)

app = typer.Typer(
    help="A correctness fuzzer for the IREE compiler. Words after -- go to iree-compile.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(config.apply_defaults)
app.command("sweep")(sweep.sweep_command)
app.command("check")(case.check_command)
app.command("shrink")(case.shrink_command)
app.command("bisect-flags")(bisect.flags_command)
app.command("bisect-passes")(bisect.passes_command)
app.command("bisect-dispatches")(dispatches.dispatches_command)
app.command("bisect-releases")(bisect.releases_command)
app.command("replay")(corpus.replay_command)
app.command("report")(report.report_command)
app.command("add")(corpus.add_command)
app.command("refresh")(corpus.refresh_command)
app.command("compare-emulator")(emulator.compare_command)
app.command("doctor")(doctor.doctor_command)
app.add_typer(listing.app, name="list")
