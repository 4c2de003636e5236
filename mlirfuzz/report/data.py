"""Results as the objects that `--json` prints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mlirfuzz.campaign.corpus import Replayed
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.sweep import Tally
from mlirfuzz.check.case import Case
from mlirfuzz.check.outcome import Outcome


def outcome_data(outcome: Outcome) -> dict[str, Any]:
    return {
        "verdict": outcome.verdict,
        "message": outcome.message,
        "signature": outcome.signature,
        "difference": outcome.difference,
        "rounding_only": outcome.rounded,
        "rate": outcome.rate,
        "emulated": outcome.emulated,
    }


def judge_data(case: Case) -> dict[str, Any]:
    return {"judge": case.judge, "notes": case.notes}


def sweep_data(plan: Plan, tally: Tally, skipped: dict[str, str]) -> dict[str, Any]:
    return {
        "iree": plan.iree.name,
        "target": plan.target.name,
        "seed": plan.seed,
        "path": str(tally.folder),
        "cases": tally.cases,
        "checks": tally.verdicts.total(),
        "verdicts": dict(tally.verdicts),
        "findings": [
            outcome_data(finding.outcome)
            | {"count": finding.count, "path": str(finding.path), "flags": finding.flags}
            | {"shrunk": finding.shrunk is not None}
            for finding in tally.findings
        ],
        "reasons": dict(tally.reasons),
        "skipped_flag_sets": skipped,
        "emulated": tally.emulated,
        "interrupted": tally.interrupted,
        "seconds": round(tally.seconds, 1),
    }


def replay_data(results: Sequence[Replayed]) -> dict[str, Any]:
    return {
        "changes": dict(Counter(result.change for result in results)),
        "entries": [
            outcome_data(result.outcome)
            | {"path": str(result.path), "recorded": result.recorded, "change": result.change}
            for result in results
        ],
    }
