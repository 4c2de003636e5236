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


def print_passes(found: PassBisection, folder: Path | None) -> None:
    OUT.print(found.conclusion, style="bold")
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
