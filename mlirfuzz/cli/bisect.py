"""`mlirfuzz bisect-flags`, `mlirfuzz bisect-passes` and `mlirfuzz bisect-releases`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mlirfuzz.bisect.flags import bisect_flags
from mlirfuzz.bisect.passes.locate import DEFAULT_SECONDS, bisect_passes
from mlirfuzz.bisect.releases import Releases, bisect_releases, known_releases, newest_first
from mlirfuzz.campaign.settings import words
from mlirfuzz.cases.folder import new_folder
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.cli import options
from mlirfuzz.cli.case_options import CaseArgument, case_command, checking
from mlirfuzz.errors import UserError
from mlirfuzz.report import bisect as report
from mlirfuzz.report import terminal
from mlirfuzz.report.data import judge_data
from mlirfuzz.report.passes import passes_data, print_passes
from mlirfuzz.toolchain.pool import cores
from mlirfuzz.toolchain.releases import find_iree, release_order

# There are only a few dozen cures to try, and each job starts a runtime of its own.
_MOST_JOBS = 8


@case_command
def flags_command(
    path: CaseArgument,
    given: CaseOptions,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the code around an LLVM pass.")
    ] = None,
    jobs: options.JobsOption = None,
    json: options.JsonOption = False,
) -> None:
    """Find the flags that a failure needs, the flags that cure it, and the pass at fault."""
    folder = out and new_folder(out, "")  # Refuse it before the work, not after.
    with (
        checking(path, given) as (checker, case, flags),
        terminal.ERR.status("Checking") as status,
    ):
        found = bisect_flags(checker, case, flags, jobs or min(cores(), _MOST_JOBS), status.update)
    files = []
    if (llvm_pass := found.llvm_pass) and llvm_pass.before:
        files = _save(llvm_pass.files, folder or new_folder(None, f"{path.resolve().stem}-llvm"))
    if json:
        options.print_json(report.flags_data(found, files) | judge_data(case))
    else:
        terminal.print_outcome(found.outcome, case)
        report.print_flags(found, files)
    options.finish([found.outcome.verdict], wrong=found.outcome.verdict.is_bug)


@case_command
def passes_command(
    path: CaseArgument,
    given: CaseOptions,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the IR before and after the pass.")
    ] = None,
    time: Annotated[
        str, typer.Option(help="The most CPU time to spend on interpreting.")
    ] = f"{DEFAULT_SECONDS:g}s",
    json: options.JsonOption = False,
) -> None:
    """Find the MLIR pass after which the program computes something else."""
    seconds, folder = options.duration(time), out and new_folder(out, "")
    with (
        checking(path, given) as (checker, case, flags),
        terminal.ERR.status("Checking") as status,
    ):
        found = bisect_passes(checker, case, flags, seconds, status.update)
    if found.files:
        folder = folder or new_folder(None, f"{path.resolve().stem}-passes")
        _save(found.files, folder)
    saved_in = folder if found.files else None
    if json:
        options.print_json(passes_data(found, saved_in) | judge_data(case))
    else:
        terminal.print_outcome(found.outcome, case)
        print_passes(found, saved_in)
    options.finish([found.outcome.verdict], wrong=found.outcome.verdict.is_bug)


def _save(files: Mapping[str, str], folder: Path) -> list[Path]:
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in files]


@case_command
def releases_command(
    path: CaseArgument,
    given: CaseOptions,
    releases: Annotated[
        str | None,
        typer.Option(help="Releases or build folders, oldest first.", show_default="all stable"),
    ] = None,
    iree: Annotated[
        str | None,
        typer.Option(help="A release on which it fails.", show_default="the newest found"),
    ] = None,
    json: options.JsonOption = False,
) -> None:
    """Find the release of IREE that broke a case, and the one that fixed it."""
    opened = open_case(path, replace(given, iree=find_iree(iree)))
    case, seen_on = opened.case, opened.seen_on
    line = words(releases)
    if line and iree and iree not in line:
        raise UserError(f"--iree {iree} is not among --releases")
    line = line or _stable_and(iree or seen_on)
    hinted = [seen_on] if seen_on in line else []
    checks = Releases(case, opened.flags, opened.target, given.timeout)
    with terminal.ERR.status("Checking") as status:

        def check(release: str, start: str | None) -> Outcome:
            status.update(f"Checking on {release}")
            return checks.check(release, start)

        found = bisect_releases(line, [iree] if iree else hinted + newest_first(line), check)
    if json:
        options.print_json(report.releases_data(found) | judge_data(case))
    else:
        report.print_releases(found)
        terminal.print_notes(case)
    options.finish([x.verdict for x in found.outcomes.values()], wrong=found.start is not None)


def _stable_and(other: str | None) -> list[str]:
    """The stable releases with the installed one and `other`. A build folder counts as newest."""
    installed = find_iree().name
    builds = [other] if other and Path(other).expanduser().is_dir() else []
    names = {*known_releases(installed), installed, other or installed} - {*builds}
    return sorted(names, key=release_order) + builds
