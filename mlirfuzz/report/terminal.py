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

from mlirfuzz.campaign.corpus import Change, Replayed
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.sweep import Limits, Tally
from mlirfuzz.check.case import Case
from mlirfuzz.check.outcome import Outcome, Verdict

# Diagnostics and paths are printed as they are: never read as markup, and never wrapped.
OUT = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
ERR = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_MESSAGE_CHARACTERS = 300
_REASONS_SHOWN = 5


def outcome_text(outcome: Outcome) -> Text:
    verdict = outcome.verdict
    colour = "red" if verdict.is_bug else "green" if verdict is Verdict.PASS else "yellow"
    text = Text.assemble((verdict, f"bold {colour}"), " (emulated)" * outcome.emulated)
    message = outcome.message
    cut = message[:_MESSAGE_CHARACTERS] + "..." * (len(message) > _MESSAGE_CHARACTERS)
    return text.append(f": {cut}") if message else text


def print_outcome(outcome: Outcome, case: Case) -> None:
    """The outcome of a user's case, with what the user should know of how it was judged."""
    OUT.print(outcome_text(outcome))
    if outcome.rounded:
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


@contextmanager
def sweep_progress(limits: Limits) -> Iterator[Callable[[Tally], None]]:
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=ERR, transient=True, disable=not ERR.is_terminal) as progress:
        task = progress.add_task("starting", total=1)

        def update(tally: Tally) -> None:
            shares = tally.cases / (limits.cases or inf), tally.seconds / (limits.seconds or inf)
            status = f"{tally.verdicts.total()} checks, {len(list(tally.findings))} findings"
            status += ", finishing" * (max(shares) >= 1)
            progress.update(task, completed=min(max(shares), 0.99), description=status)

        yield update


def print_sweep(plan: Plan, tally: Tally, options: Sequence[str]) -> None:
    """`options` are the words with which another command gets the same IREE."""
    findings = list(tally.findings)
    for finding in findings:
        times = "once" if finding.count == 1 else f"{finding.count} times"
        path = str(finding.path)
        OUT.print(outcome_text(finding.outcome))
        if finding.shrunk and (program := finding.shrunk.case.program):
            types = ", ".join(map(str, program.input_types))
            OUT.print(f"  shrunk to  {', '.join(program.op_names)} on {types}")
        OUT.print(f"  flags      {shlex.join(finding.flags) or 'the defaults'}")
        OUT.print(f"  seen       {times}, saved in {path}")
        command = "bisect-flags" if finding.shrunk else "shrink"
        OUT.print(f"  next       {shlex.join(['mlirfuzz', command, path, *options])}\n")
    verdicts = sorted(tally.verdicts.items(), key=lambda item: -item[1])
    OUT.print(
        f"{'Interrupted after ' * tally.interrupted}{tally.verdicts.total()} checks of"
        f" {tally.cases} cases in {tally.seconds:.0f} s, seed {plan.seed}:"
        f" {', '.join(f'{count} {verdict}' for verdict, count in verdicts) or 'none finished'}."
    )
    for reason, count in tally.reasons.most_common(_REASONS_SHOWN):
        OUT.print(f"  {count} {reason}", style="dim")
    if tally.emulated:
        OUT.print(f"{plan.target.name} was emulated: no GPU ran this code.", style="yellow")
    OUT.print(
        f"{len(findings) or 'No'} finding{'s' * (len(findings) != 1)} in {tally.folder}",
        style="bold",
    )


def print_replay(results: Sequence[Replayed]) -> None:
    order = list(Change)[::-1]
    for result in sorted(results, key=lambda x: order.index(x.change)):
        if result.change is not Change.PASS:
            colour = {Change.REGRESSION: "bold red", Change.FIXED: "bold green"}
            label = (f"{result.change:<11}", colour.get(result.change, "dim"))
            was = f" (recorded: {result.recorded})" * (result.change in colour)
            OUT.print(
                Text.assemble(label, f"{result.path}{was}\n{'':11}", outcome_text(result.outcome))
            )
    changes = Counter(result.change for result in results)
    OUT.print(
        f"{len(results)} entries: {', '.join(f'{changes[x]} {x}' for x in Change if changes[x])}"
    )
    if changes[Change.FIXED]:
        OUT.print("Run again with --update to record the fixes, so that a relapse is a regression.")
