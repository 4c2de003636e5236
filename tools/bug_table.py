"""The tables of docs/bugs.md: the corpus's bugs that the newest recorded release still has.

python tools/bug_table.py
"""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from mlirfuzz.cases.record import Record
from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree, release_order
from mlirfuzz.triage.corpus import entries, recorded_verdict

_CORPUS = Path(__file__).parents[1] / "corpus/bugs"


def first_bad(record: Record) -> str:
    newest_first = sorted(record.verdicts, key=release_order, reverse=True)
    *_, first = bad = list(takewhile(lambda x: record.verdicts[x].is_bug, newest_first))
    then, now = record.verdicts[first], record.verdicts[bad[0]]
    return first + " or earlier" * (bad == newest_first) + f", as {then}" * (then is not now)


def rows(records: dict[Path, Record]) -> Iterator[tuple[str, ...]]:
    yield "Entry", "What goes wrong", "Target", "Flags", "First bad release"
    yield ("---",) * 5
    for path, record in records.items():
        own = Checker(find_iree(), find_target(record.target)).target_flags
        flags = " ".join(f"`{flag}`" for flag in record.flags if flag not in own)
        link = f"[{path.name}](../corpus/bugs/{path.name})"
        yield link, record.summary, record.target, flags, first_bad(record)


def main() -> None:
    sections: dict[str, dict[Path, Record]] = {
        title: {} for title in ("Wrong results", "Faults at run time", "Failures to compile")
    }
    wrong, faults, others = sections.values()
    for path, record in entries(_CORPUS).items():
        verdict = recorded_verdict(record, None)
        if verdict.is_wrong_result:
            wrong[path] = record
        elif verdict.is_bug:
            (faults if verdict.startswith("runtime") else others)[path] = record
    for title, records in sections.items():
        print(f"\n## {title} ({len(records)})\n")
        print(*(f"| {' | '.join(row)} |" for row in rows(records)), sep="\n")


if __name__ == "__main__":
    main()
