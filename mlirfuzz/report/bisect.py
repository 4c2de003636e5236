"""Bisections, as text for a terminal and as the objects that `--json` prints."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.text import Text

from mlirfuzz.bisect.flags import FlagBisection
from mlirfuzz.bisect.llvm import LlvmPass
from mlirfuzz.bisect.releases import ReleaseBisection
from mlirfuzz.bisect.search import Answer
from mlirfuzz.report.data import outcome_data
from mlirfuzz.report.terminal import OUT, outcome_text

_LABEL_WIDTH = 11


def flags_data(found: FlagBisection, files: Sequence[Path]) -> dict[str, Any]:
    return outcome_data(found.outcome) | {
        "flags": found.flags,
        "flag_set": found.flag_set,
        "culprits": found.culprits,
        "without": found.without,
        "cures": found.cures,
        "mlir_pass": found.outcome.failing_pass or None,
        "llvm_pass": llvm_pass_data(found.llvm_pass, files),
        "inconclusive": found.doubts,
    }


def llvm_pass_data(llvm: LlvmPass | None, files: Sequence[Path]) -> dict[str, Any] | None:
    if llvm is None:
        return None
    position = {"name": llvm.name, "on": llvm.unit, "number": llvm.number, "of": llvm.total}
    return position | {"files": list(map(str, files))}


def print_flags(found: FlagBisection, files: Sequence[Path]) -> None:
    outcome = found.outcome
    if not outcome.verdict.is_bug:
        searched = f"It fails under none of {found.sets_tried} flag sets from the catalog."
        OUT.print(searched if found.sets_tried else "There is nothing to bisect.")
        return
    if found.flag_set:
        print_rows("flag set", [f"{found.flag_set}, from the catalog; the default build passes"])
    culprits = [
        shlex.quote(flag) + (f"  (without it: {found.without[flag]})" if found.without else "")
        for flag in found.culprits
    ]
    print_rows("culprits", culprits or ["none: it fails with the target's own flags"])
    if found.without or not found.doubts:
        print_rows("cures", [*map(shlex.quote, found.cures)] or ["no single flag makes it pass"])
    print_rows("MLIR pass", [outcome.failing_pass] * bool(outcome.failing_pass))
    if llvm := found.llvm_pass:
        print_rows("LLVM pass", [str(llvm), *map(str, files)])
    for doubt in found.doubts:
        OUT.print(f"Inconclusive: {doubt}.", style="yellow")


def print_rows(label: str, lines: Sequence[str]) -> None:
    for number, line in enumerate(lines):
        OUT.print(Text.assemble((f"  {'' if number else label:<{_LABEL_WIDTH}}", "bold"), line))


def releases_data(found: ReleaseBisection) -> dict[str, Any]:
    return {
        "releases": {release: x.verdict for release, x in found.outcomes.items()},
        "messages": {release: x.message for release, x in found.outcomes.items() if x.message},
        "other_failures": [x for x, answer in found.answers.items() if answer is Answer.OTHER],
        "start": found.start,
        "last_good": found.last_good,
        "first_bad": found.first_bad,
        "oldest_bad": found.oldest_bad,
        "newest_bad": found.newest_bad,
        "fixed_in": found.fixed_in,
        "next_good": found.next_good,
    }


def print_releases(found: ReleaseBisection) -> None:
    width = max(map(len, found.outcomes))
    for release, outcome in found.outcomes.items():
        other = " (fails another way)" if found.answers.get(release) is Answer.OTHER else ""
        OUT.print(Text.assemble(f"{release:<{width}}  ", outcome_text(outcome), (other, "yellow")))
    if found.start is None:
        OUT.print("It fails on none of these, so there is nothing to bisect.")
        return
    if found.first_bad:
        broke = f"First bad: {found.first_bad}; it passes on {found.last_good}."
    elif found.last_good:
        broke = f"It broke {_between(found.last_good, found.oldest_bad)}."
    else:
        broke = f"It fails as far back as {found.oldest_bad}, and passes on nothing older."
    if found.fixed_in:
        fixed = f"Fixed in: {found.fixed_in}."
    elif found.next_good:
        fixed = f"It was fixed {_between(found.newest_bad, found.next_good)}."
    else:
        fixed = f"Not fixed: it fails on {found.newest_bad}, and passes on nothing newer."
    OUT.print(f"{broke}\n{fixed}", style="bold")


def _between(older: str | None, newer: str | None) -> str:
    return f"after {older} and by {newer}; the releases between cannot be judged"
