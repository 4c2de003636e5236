"""Where a GPU and the emulator differ."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from mlirfuzz.report.data import outcome_data
from mlirfuzz.report.terminal import OUT, outcome_text
from mlirfuzz.triage.cross_check import CrossCheck


def print_cross_check(results: Sequence[CrossCheck]) -> None:
    differing = [result for result in results if result.differs]
    for result in differing:
        OUT.print(str(result.path), style="bold")
        OUT.print(Text.assemble("  GPU       ", outcome_text(result.hardware)))
        OUT.print(Text.assemble("  emulator  ", outcome_text(result.emulator)))
    compared = sum(result.ran_on_both for result in results)
    OUT.print(f"{compared} of {len(results)} cases ran on both, and {len(differing)} differ.")


def cross_check_data(results: Sequence[CrossCheck]) -> dict[str, Any]:
    return {
        "compared": sum(result.ran_on_both for result in results),
        "differing": sum(result.differs for result in results),
        "cases": [
            {
                "path": str(result.path),
                "differs": result.differs,
                "hardware": outcome_data(result.hardware),
                "emulator": outcome_data(result.emulator),
            }
            for result in results
        ],
    }
