"""Checking a corpus against its recorded verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import msgspec

from mlirfuzz.cases.flag_files import with_absolute_files
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.cases.record import Record, read_record, write_record
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.module_sizes import CASES_PER_MODULE
from mlirfuzz.check.same_failure import Question, same_failure
from mlirfuzz.errors import UserError
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.pool import local_pool
from mlirfuzz.toolchain.releases import Iree, release_order
from mlirfuzz.triage.corpus import entries, recorded_verdict, releases_up_to


class Change(StrEnum):
    REGRESSION = "regression"
    FIXED = "fixed"
    KNOWN = "known"
    PASS = "pass"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Replayed:
    path: Path
    recorded: Verdict
    outcome: Outcome

    @property
    def change(self) -> Change:
        if self.outcome.verdict is Verdict.PASS:
            return Change.FIXED if self.recorded.is_bug else Change.PASS
        if not self.outcome.verdict.is_bug:
            return Change.SKIPPED
        same = same_failure(Outcome(self.recorded), self.outcome, Question.RELEASE)
        return Change.KNOWN if same else Change.REGRESSION


def replay(
    corpus: Path,
    iree: Iree,
    *,
    target: Target | None,
    flags: Flags,
    timeout: float,
    jobs: int,
    device: str | None = None,
) -> list[Replayed]:
    """Check every entry, or only those of `target`, with `flags` added to its own."""
    records = {x: r for x, r in entries(corpus).items() if not target or r.target == target.name}
    if not records:
        raise UserError(f"{corpus} has no entry for that target")
    flags = with_absolute_files(flags, Path.cwd())
    groups: dict[tuple[str, Flags], list[Path]] = defaultdict(list)
    for path, record in records.items():
        groups[record.target, override(with_absolute_files(record.flags, path), flags)].append(path)
    for name in {name for name, _ in groups}:
        setup = Setup(iree, find_target(name, device), timeout)
        setup.require(flags)
        # Finding the devices may tell the user how the target is run, which workers do not.
        setup.devices(flags)
    with local_pool(jobs) as pool:
        futures = []
        for (name, all_flags), paths in groups.items():
            step = min(CASES_PER_MODULE, -(-len(paths) // jobs))
            for start in range(0, len(paths), step):
                job = iree, find_target(name, device), timeout, all_flags
                futures.append(pool.submit(_replay_entries, *job, paths[start : start + step]))
        results = {result.path: result for future in futures for result in future.result()}
    return [results[path] for path in records]


def replay_entry(path: Path, iree: Iree, timeout: float) -> Replayed:
    """Check one entry in this process."""
    record = read_record(path)
    flags = with_absolute_files(record.flags, path)
    return _replay_entries(iree, find_target(record.target), timeout, flags, [path])[0]


def record_verdicts(results: Sequence[Replayed], release: str) -> None:
    """Note in each entry that was judged what `release` did with it."""
    for result in (x for x in results if x.change is not Change.SKIPPED):
        record = read_record(result.path)
        verdicts = record.verdicts | {release: result.outcome.verdict}
        ordered = {x: verdicts[x] for x in sorted(verdicts, key=release_order)}
        write_record(result.path, msgspec.structs.replace(record, verdicts=ordered))


def _replay_entries(
    iree: Iree, target: Target, timeout: float, flags: Flags, paths: Sequence[Path]
) -> list[Replayed]:
    """Entries that have the same target and flags."""
    records = [read_record(path) for path in paths]
    with Checker(iree, target, timeout) as checker:
        if reason := checker.refusal(flags):
            outcomes = [Outcome(Verdict.UNSUPPORTED, reason)] * len(paths)
        else:
            outcomes = _check(checker, flags, paths, records)
    return [_compared(*each, iree.release) for each in zip(paths, records, outcomes, strict=True)]


def _check(
    checker: Checker, flags: Flags, paths: Sequence[Path], records: Sequence[Record]
) -> list[Outcome]:
    options = CaseOptions(iree=checker.iree, timeout=checker.timeout)
    verdicts = {open_case(x, options).case: r.verdict for x, r in zip(paths, records, strict=True)}
    # An entry for a bug is checked as it was found: alone, and many times if it is flaky.
    plain = [case for case, verdict in verdicts.items() if not verdict.is_bug]
    batched = checker.check(plain, flags).outcomes
    return [
        batched[case]
        if case in batched and not batched[case].verdict.is_bug
        else checker.confirm(case, flags, seen_failing=case in batched or verdict is Verdict.FLAKY)
        for case, verdict in verdicts.items()
    ]


def _compared(path: Path, record: Record, outcome: Outcome, release: str | None) -> Replayed:
    """A refusal is an error if this IREE, or an earlier one, is on record as running the case."""
    earlier = [record.verdicts[x] for x in releases_up_to(record, release)]
    has_run = any(x.is_judged_run for x in (earlier if record.verdicts else [record.verdict]))
    recorded = recorded_verdict(record, release)
    return Replayed(path, recorded, outcome.as_regression() if has_run else outcome)
