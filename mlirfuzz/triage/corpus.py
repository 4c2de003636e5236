"""A corpus: case folders, each with the verdicts that releases are known to give it."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import msgspec

from mlirfuzz.campaign.pool import local_pool
from mlirfuzz.cases.folder import Record, read_record, write_record
from mlirfuzz.cases.load import Given, load_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.module_sizes import CASES_PER_MODULE
from mlirfuzz.errors import UserError
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.probe import refusal
from mlirfuzz.toolchain.releases import Iree, release_order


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
        now, before = self.outcome.verdict, self.recorded
        if now is Verdict.PASS:
            return Change.FIXED if before.is_bug else Change.PASS
        if not now.is_bug:
            return Change.SKIPPED
        same = now is before or (now.is_wrong_result and before.is_wrong_result)
        same |= self.outcome.guarded and before.may_be_overrun
        return Change.KNOWN if same else Change.REGRESSION


def entries(corpus: Path) -> dict[Path, Record]:
    """Every case folder in or under `corpus`."""
    if not corpus.is_dir():
        raise UserError(f"{corpus} is not a folder")
    folders = {path.parent for name in ("case.json", "case.mlir") for path in corpus.rglob(name)}
    found = {x: read_record(x) for x in sorted(folders) if not x.parent.name.startswith(".partial")}
    if not found:
        raise UserError(f"there is no case folder in {corpus}")
    return found


def recorded_verdict(record: Record, release: str | None) -> Verdict:
    """The verdict of this release, else of the nearest before it. A build counts as the newest."""
    releases = sorted(record.verdicts, key=release_order)
    earlier = [x for x in releases if not release or release_order(x) <= release_order(release)]
    return record.verdicts[(earlier or releases[:1])[-1]] if releases else record.verdict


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
    groups: dict[tuple[str, Flags], list[Path]] = defaultdict(list)
    for path, record in records.items():
        groups[record.target, override(record.flags, flags)].append(path)
    for name in {name for name, _ in groups}:
        Checker(iree, find_target(name, device), timeout).require(flags)
    with local_pool(jobs) as pool:
        futures = {}
        for (name, all_flags), paths in groups.items():
            step = min(CASES_PER_MODULE, -(-len(paths) // jobs))
            for part in (tuple(paths[x : x + step]) for x in range(0, len(paths), step)):
                job = iree, find_target(name, device), timeout, all_flags, part
                futures[part] = pool.submit(_check_entries, *job)
        outcomes = {
            path: outcome
            for part, future in futures.items()
            for path, outcome in zip(part, future.result(), strict=True)
        }
    return [
        Replayed(path, recorded_verdict(record, iree.release), outcomes[path])
        for path, record in records.items()
    ]


def replay_entry(path: Path, iree: Iree, timeout: float) -> Replayed:
    """Check one entry in this process."""
    record = read_record(path)
    [outcome] = _check_entries(iree, find_target(record.target), timeout, record.flags, [path])
    return Replayed(path, recorded_verdict(record, iree.release), outcome)


def record_verdicts(results: Sequence[Replayed], release: str) -> None:
    """Note in each entry that was judged what `release` did with it."""
    for result in (x for x in results if x.change is not Change.SKIPPED):
        record = read_record(result.path)
        verdicts = record.verdicts | {release: result.outcome.verdict}
        ordered = {x: verdicts[x] for x in sorted(verdicts, key=release_order)}
        write_record(result.path, msgspec.structs.replace(record, verdicts=ordered))


def add_entry(finding: Path, corpus: Path, name: str | None) -> Path:
    """Copy a case folder into the corpus."""
    read_record(finding)
    load_case(finding)
    entry = corpus / (name or finding.resolve().name.lstrip("0123456789-") or finding.name)
    if entry.exists():
        raise UserError(f"{entry} already exists; choose another --name")
    entry.parent.mkdir(parents=True, exist_ok=True)
    with staged(entry) as partial:
        # A log has the paths of the machine that wrote it, and the rest is about one release.
        shutil.copytree(
            finding, partial, ignore=shutil.ignore_patterns("log.txt", "got_*", "issue.md")
        )
    return entry


def _check_entries(
    iree: Iree, target: Target, timeout: float, flags: Flags, paths: Sequence[Path]
) -> list[Outcome]:
    with Checker(iree, target, timeout) as checker:
        if reason := refusal(iree, checker.all_flags(flags)):
            return [Outcome(Verdict.UNSUPPORTED, reason)] * len(paths)
        cases = [load_case(path, Given(iree=iree, timeout=timeout))[0] for path in paths]
        # An entry for a bug is checked as it was found: alone, and many times if it is flaky.
        verdicts = [read_record(path).verdict for path in paths]
        plain = [case for case, verdict in zip(cases, verdicts, strict=True) if not verdict.is_bug]
        batched = dict(zip(plain, checker.check(plain, flags), strict=True))
        return [
            batched[case]
            if case in batched and not batched[case].verdict.is_bug
            else checker.confirm(
                case, flags, seen_failing=case in batched or verdict is Verdict.FLAKY
            )
            for case, verdict in zip(cases, verdicts, strict=True)
        ]
