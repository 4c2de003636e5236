"""Results as text for a terminal."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from mlirfuzz.campaign.settings import Shard
from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.report.phrases import caveats, command, times
from mlirfuzz.triage.findings import Finding
from mlirfuzz.triage.known import DELIBERATE
from mlirfuzz.triage.replay import Change, Replayed

# Diagnostics and paths are printed as they are: never read as markup, and never wrapped.
OUT = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
ERR = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_MESSAGE_CHARACTERS = 300
_REASONS_SHOWN = 5


def outcome_text(outcome: Outcome) -> Text:
    verdict = outcome.verdict
    colour = "red" if verdict.is_bug else "green" if verdict is Verdict.PASS else "yellow"
    text = Text.assemble((verdict, f"bold {colour}"), " (emulated)" if outcome.emulated else "")
    message = outcome.message
    cut = f"{message[:_MESSAGE_CHARACTERS]}..." if len(message) > _MESSAGE_CHARACTERS else message
    return text.append(f": {cut}") if message else text


def print_outcome(outcome: Outcome, case: Case) -> None:
    """The outcome of a user's case, with what the user should know of how it was judged."""
    OUT.print(outcome_text(outcome))
    if outcome.rounded and outcome.verdict is Verdict.PASS:
        OUT.print("  It differs from the reference, but by no more than rounding allows.")
    elif outcome.difference and "±" in outcome.difference.expected:
        OUT.print("  The difference is more than rounding explains.")
    if not outcome.failed_to_compile and outcome.verdict is not Verdict.UNSUPPORTED:
        print_notes(case)


def print_notes(case: Case) -> None:
    for note in case.notes:
        OUT.print(f"  {note}", style="yellow")


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    OUT.print(table, soft_wrap=False)


def print_start(tally: Tally) -> None:
    info, settings = tally.info, tally.info.settings
    verb = f"Resuming after {tally.cases} cases:" if tally.cases else "Sweeping"
    targets = ", ".join(settings.targets)
    ERR.print(f"{verb} {targets} on IREE {info.iree} with seed {settings.seed}")
    for name, reason in info.skipped.items() if settings.flag_sets else ():
        ERR.print(f"Skipping flag set {name}: {reason}", style="dim")


@contextmanager
def sweep_progress(start: Tally) -> Iterator[Callable[[Tally], None]]:
    """A line for each finding as it is found or shrunk, and on a terminal a bar as well."""
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=ERR, transient=True, disable=not ERR.is_terminal) as progress:
        task = progress.add_task("starting", total=1)
        announced = {finding.name for finding in start.findings}

        def update(tally: Tally) -> None:
            for finding in (x for x in tally.new_findings if x.name not in announced):
                announced.add(finding.name)
                ERR.print(_announcement(tally, finding))
            settings = tally.info.settings
            cases = len(Shard.parse(settings.shard).share(settings.cases or 0))
            share = max(tally.cases / (cases or inf), tally.seconds / (settings.seconds or inf))
            status = f"{tally.checks} checks, {len(tally.new_findings)} findings"
            status += ", finishing" if share >= 1 else ""
            progress.update(task, completed=min(share, 0.99), description=status)

        yield update


def _announcement(tally: Tally, finding: Finding) -> Text:
    verb = "shrunk" if finding.diagnosis else "found"
    guilty = f" after {finding.guilty_pass}" if finding.guilty_pass else ""
    line = f"[{tally.seconds:.0f} s] {verb}: {finding.outcome.verdict}{guilty}"
    return Text(f"{line}, in {tally.path(finding)}")


def print_sweep(tally: Tally) -> None:
    new, known = tally.new_findings, [x for x in tally.findings if x.known]
    for finding in new:
        _print_finding(tally, finding)
    for finding in known:
        seen = f"{finding.outcome.verdict}, seen {times(finding.count)}"
        label = "deliberate, since" if finding.known_by == DELIBERATE else "known from"
        OUT.print(f"{label} {finding.known}: {seen}", style="dim")
    stopped = "Interrupted after " if tally.interrupted else ""
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in tally.verdicts.most_common())
    OUT.print(
        f"{stopped}{tally.checks} checks of {tally.cases} cases in"
        f" {tally.seconds:.0f} s, seed {tally.info.settings.seed}: {verdicts or 'none finished'}."
    )
    for reason, count in tally.reasons.most_common(_REASONS_SHOWN):
        OUT.print(f"  {count} {reason}", style="dim")
    for caveat in caveats(tally):
        OUT.print(caveat, style="yellow")
    plural = "" if len(new) == 1 else "s"
    besides = f", besides {len(known)} known," if known else ""
    OUT.print(f"{len(new) or 'No'} finding{plural}{besides} in {tally.folder}", style="bold")
    if tally.interrupted:
        OUT.print(f"To go on: mlirfuzz sweep --resume --out {shlex.quote(str(tally.folder))}")
    elif new:
        OUT.print(f"For a report: mlirfuzz report {shlex.quote(str(tally.folder))}")


def _print_finding(tally: Tally, finding: Finding) -> None:
    OUT.print(outcome_text(finding.outcome))
    if finding.guilty_pass:
        OUT.print(f"  pass       {finding.guilty_pass}")
    if finding.diagnosis:
        OUT.print(f"  shrunk to  {finding.diagnosis.form}")
    if finding.front_end:
        OUT.print(f"  front end  fails in {finding.front_end}, so a model can meet it")
    if len(tally.info.settings.targets) > 1:
        OUT.print(f"  targets    {', '.join(finding.targets)}")
    OUT.print(f"  flags      {shlex.join(finding.flags) or 'the defaults'}")
    OUT.print(f"  seen       {times(finding.count)}, saved in {tally.path(finding)}")
    step = "bisect-flags" if finding.diagnosis else "shrink"
    OUT.print(f"  next       {command(step, tally, finding)}\n")


def print_replay(results: Sequence[Replayed]) -> None:
    order = list(Change)[::-1]
    for result in sorted(results, key=lambda x: order.index(x.change)):
        if result.change is not Change.PASS:
            colour = {Change.REGRESSION: "bold red", Change.FIXED: "bold green"}
            label = (f"{result.change:<11}", colour.get(result.change, "dim"))
            was = f" (recorded: {result.recorded})" if result.change in colour else ""
            OUT.print(
                Text.assemble(label, f"{result.path}{was}\n{'':11}", outcome_text(result.outcome))
            )
    changes = Counter(result.change for result in results)
    OUT.print(
        f"{len(results)} entries: {', '.join(f'{changes[x]} {x}' for x in Change if changes[x])}"
    )
    if changes[Change.FIXED]:
        OUT.print("Run again with --update to record the fixes, so that a relapse is a regression.")
