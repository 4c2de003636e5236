"""What several targets came to: for `doctor`, and for `check` with more than one."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text

from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.doctor import Health
from mlirfuzz.report.data import outcome_data
from mlirfuzz.report.terminal import OUT, outcome_text, print_table


def print_health(iree: str, found: Sequence[Health]) -> None:
    OUT.print(f"IREE {iree}", style="bold")
    rows = [[x.target, x.mode, x.outcome.verdict, x.device] for x in found]
    print_table(["target", "runs", "tiny check", "on"], rows)
    for health in found:
        if health.outcome.message:
            OUT.print(f"{health.target}: {health.outcome.message}")
    if commands := list(dict.fromkeys(x.install for x in found if x.install)):
        OUT.print("\n  ".join(["To install what is missing:", *commands]))


def health_data(iree: str, found: Sequence[Health]) -> dict[str, Any]:
    targets = {
        x.target: {"mode": x.mode, "device": x.device, "install": x.install}
        | outcome_data(x.outcome)
        for x in found
    }
    return {"iree": iree, "targets": targets}


def print_outcomes(outcomes: Mapping[str, Outcome]) -> None:
    width = max(map(len, outcomes))
    for target, outcome in outcomes.items():
        OUT.print(Text.assemble(f"{target:{width}}  ", outcome_text(outcome)))
    if affected := _affected(outcomes):
        OUT.print(f"It affects {', '.join(affected)}.")


def outcomes_data(outcomes: Mapping[str, Outcome]) -> dict[str, Any]:
    """The keys of a single outcome are those of the gravest."""
    gravest = min(outcomes.values(), key=lambda outcome: outcome.verdict.rank)
    each = {target: outcome_data(outcome) for target, outcome in outcomes.items()}
    return outcome_data(gravest) | {"targets": each, "affects": _affected(outcomes)}


def _affected(outcomes: Mapping[str, Outcome]) -> list[str]:
    return [target for target, outcome in outcomes.items() if outcome.verdict.is_bug]
