"""A bisection of MLIR's passes, as text for a terminal and as the object that `--json` prints."""

from pathlib import Path
from typing import Any

from rich.text import Text

from mlirfuzz.bisect.passes.result import PassBisection
from mlirfuzz.report.bisect import llvm_pass_data, print_rows
from mlirfuzz.report.data import outcome_data
from mlirfuzz.report.terminal import OUT

_MOST_DIFF_LINES = 60
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def passes_data(found: PassBisection, folder: Path | None) -> dict[str, Any]:
    llvm_files = (
        [folder / name for name in found.llvm_pass.files] if folder and found.llvm_pass else []
    )
    return outcome_data(found.outcome) | {
        "last_good": found.last_good,
        "first_bad": found.first_bad,
        "pass": found.culprit,
        "path": folder and str(folder),
        "skipped": found.skipped,
        "executable": found.executable,
        "symptom": found.symptom or None,
        "hazards": found.hazards,
        "same_as_device": found.same_as_device,
        "command": found.excerpt and found.excerpt.command,
        "lowering": found.lowering,
        "suspects": found.suspects,
        "llvm_pass": llvm_pass_data(found.llvm_pass, llvm_files),
        "config": found.config,
        "warnings": found.warnings,
        "stages": found.stages,
        "interpreted": found.interpreted,
        "unjudged": found.unjudged,
        "note": found.note or None,
    }


def conclusion(found: PassBisection) -> str:
    """One or two sentences that say where the fault is."""
    where = f", in @{found.executable}" if found.executable else ""
    noticed = found.outcome.failing_pass
    if found.culprit and not found.symptom:
        return f"{found.culprit} fails{where}, and no earlier stage was found wrong."
    if found.culprit:
        later = f" {noticed} only notices." if noticed and noticed != found.culprit else ""
        return f"The IR is right until {found.culprit}{where}.{later}"
    if found.first_bad:
        start = f"right after {found.last_good} and " if found.last_good else ""
        return f"The IR is {start}wrong after {found.first_bad}{where}."
    if found.suspects:
        lowering = f", from {found.lowering} on" if found.lowering else ""
        names = [x + (lowering if x == "the back end" else "") for x in found.suspects]
        return f"The IR is still right after {found.last_good}. That leaves {'; or '.join(names)}."
    return "No pass can be named." if found.outcome.verdict.is_bug else "No pass is at fault."


def print_passes(found: PassBisection, folder: Path | None) -> None:
    OUT.print(conclusion(found), style="bold")
    llvm, excerpt = found.llvm_pass, found.excerpt
    confirmed = ["the device gives the same wrong values"] if found.same_as_device else []
    rows = {
        "note": [found.note],
        "symptom": [found.symptom, *found.hazards, *confirmed],
        "skipped": [", ".join(found.skipped)],
        "LLVM pass": [str(llvm)] if llvm else [],
        "config": found.config,
        "warnings": found.warnings,
        "stages": [
            f"{found.interpreted} of {found.stages} interpreted" if found.stages else "",
            *(f"{count} not: {reason}" for reason, count in found.unjudged.items()),
        ],
        "files": [str(path) for path in sorted(folder.iterdir())] if folder else [],
        "repeat": [excerpt.command or ""] if excerpt else [],
    }
    for label, lines in rows.items():
        print_rows(label, list(filter(None, lines)))
    if excerpt and found.first_bad:
        _print_diff(excerpt.diff.splitlines()[2:])


def _print_diff(lines: list[str]) -> None:
    for line in lines[:_MOST_DIFF_LINES]:
        OUT.print(Text(line, _DIFF_STYLES.get(line[:1], "")))
    if len(lines) > _MOST_DIFF_LINES:
        OUT.print(f"... and {len(lines) - _MOST_DIFF_LINES} more lines in changes.diff")
