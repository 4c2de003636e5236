"""Results as the objects that `--json` prints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.triage.findings import Finding
from mlirfuzz.triage.replay import Replayed


def outcome_data(outcome: Outcome) -> dict[str, Any]:
    return {
        "verdict": outcome.verdict,
        "message": outcome.message,
        "signature": outcome.signature,
        "difference": outcome.difference,
        "rounding_only": outcome.rounded,
        "judged": outcome.judged,
        "rate": outcome.rate,
        "emulated": outcome.emulated,
    }


def judge_data(case: Case) -> dict[str, Any]:
    return {"judge": case.judge, "notes": case.notes}


def sweep_data(tally: Tally) -> dict[str, Any]:
    info = tally.info
    return {
        "iree": info.iree,
        "target": ",".join(info.settings.targets),
        "seed": info.settings.seed,
        "path": str(tally.folder),
        "cases": tally.cases,
        "checks": tally.checks,
        "verdicts": dict(tally.verdicts),
        "findings": [_finding_data(tally, finding) for finding in tally.findings],
        "unconfirmed": tally.unconfirmed,
        "reasons": dict(tally.reasons),
        "skipped_flag_sets": info.skipped,
        "emulated": bool(tally.emulated),
        "interrupted": tally.interrupted,
        "seconds": round(tally.seconds, 1),
    }


def _finding_data(tally: Tally, finding: Finding) -> dict[str, Any]:
    diagnosis = finding.diagnosis
    return outcome_data(finding.outcome) | {
        "count": finding.count,
        "path": str(tally.path(finding)),
        "flags": finding.flags,
        "targets": finding.targets,
        "known": finding.known,
        "pass": finding.guilty_pass or None,
        "front_end": finding.front_end or None,
        "known_by": finding.known_by,
        "merged_by": finding.merged_by,
        "signatures": finding.signatures,
        "shrunk": diagnosis is not None,
        "needs": sorted(diagnosis.needs) if diagnosis else None,
        "passes_under": finding.cures,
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
