"""Rewrites the tables of docs/bugs.md: a row for each cause that the newest release still has.

python tools/bug_table.py
"""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from mlirfuzz.cases.record import Record
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import find_iree, release_order
from mlirfuzz.triage.corpus import entries, recorded_verdict

_ROOT = Path(__file__).parents[1]
_WRONG, _FAULTS, _COMPILE = "Wrong results", "Faults at run time", "Failures to compile"
_DELIBERATE = "Deliberate, and not counted"


def section(record: Record) -> str:
    verdict = recorded_verdict(record, None)
    if record.deliberate:
        return _DELIBERATE
    if verdict.is_wrong_result:
        return _WRONG
    return _FAULTS if verdict.startswith("runtime") else _COMPILE


def extra_flags(record: Record) -> Flags:
    return Setup(find_iree(), find_target(record.target)).extra_flags(record.flags)


def first_bad(record: Record) -> str:
    """Empty if the entry has been tried on one release only."""
    newest_first = sorted(record.verdicts, key=release_order, reverse=True)
    *_, first = bad = list(takewhile(lambda x: record.verdicts[x].is_bug, newest_first))
    if len(newest_first) == 1:
        return ""
    return f"{first} or earlier" if bad == newest_first else first


def reached_by(records: list[Record]) -> str:
    """A front end in which the cause shows under the default flags."""
    return next((x.front_end for x in records if x.front_end and not extra_flags(x)), "")


def row(cause: dict[str, Record]) -> tuple[str, ...]:
    """The first entry stands for the cause."""
    records = [*cause.values()]
    record = records[0]
    failing_pass = record.signature.partition(": ")[0]
    blamed = record.guilty_pass or (failing_pass if failing_pass.endswith("Pass") else "")
    report = next((f" [Reported]({x.source})." for x in records if x.source), "")
    return (
        ", ".join(f"[{name}](../corpus/bugs/{name})" for name in cause),
        record.summary + report,
        blamed,
        reached_by(records),
        " ".join([record.target, *(f"`{flag}`" for flag in extra_flags(record))]),
        first_bad(record),
    )


def tables() -> Iterator[str]:
    bugs = {
        path.name: record
        for path, record in entries(_ROOT / "corpus/bugs").items()
        if recorded_verdict(record, None).is_bug
    }
    causes = [
        {name: record} | {other: x for other, x in bugs.items() if x.same_as == name}
        for name, record in bugs.items()
        if not record.same_as
    ]
    for title in _WRONG, _FAULTS, _COMPILE, _DELIBERATE:
        chosen = [cause for cause in causes if section(next(iter(cause.values()))) == title]
        chosen.sort(key=lambda cause: not reached_by([*cause.values()]))
        header = "Entries", "What goes wrong", "Pass", "Front end", "Target and flags", "Since"
        rows = [header, ("---",) * len(header), *map(row, chosen)]
        yield f"## {title} ({len(chosen)})\n\n" + "".join(f"| {' | '.join(x)} |\n" for x in rows)


def main() -> None:
    page = _ROOT / "docs/bugs.md"
    introduction = page.read_text("utf-8").partition("## ")[0]
    page.write_text(introduction + "\n".join(tables()), "utf-8")


if __name__ == "__main__":
    main()
