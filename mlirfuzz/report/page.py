"""A run as one HTML page that needs no other file, and each finding as the text of an issue."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.errors import UserError
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.report import phrases
from mlirfuzz.report.exhibit import read_exhibit, tokens
from mlirfuzz.report.issue import issue_text, title
from mlirfuzz.toolchain.cache import staged


@dataclass(frozen=True)
class Row:
    """The checks of one op, dtype or flag set. It is a hole if none of them was judged."""

    name: str
    passed: int
    failed: int
    unjudged: int

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.unjudged

    @property
    def is_hole(self) -> bool:
        return not (self.passed or self.failed)


def write_report(
    path: Path, tally: Tally, pipelines: Mapping[str, Counter[str]], note: str
) -> None:
    """Write the page, and an `issue.md` for each finding. `note` says how `pipelines` were had."""
    findings = []
    release = tally.info.iree if tally.info.iree == tally.info.compiler else None
    for finding in tally.findings:
        folder, exhibit, issue = tally.path(finding), None, ""
        # The user may have moved the folder, or a file that its flags name.
        with suppress(FileNotFoundError, UserError):
            exhibit = read_exhibit(folder, finding.outcome.difference)
            flags, shrunk = finding.flags, finding.diagnosis is not None
            issue = issue_text(
                exhibit, finding.outcome, flags, fewest_flags=shrunk, release=release
            )
            _write(folder / "issue.md", issue)
        findings.append((finding, exhibit, issue))
    page = TEMPLATES.get_template("report.html.j2").render(
        tally=tally,
        settings=tally.info.settings,
        findings=findings,
        coverage=coverage(tally),
        pipelines=pipelines,
        note=note,
        phrases=phrases,
        tokens=tokens,
        title=title,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    _write(path, page)


def coverage(tally: Tally) -> dict[str, dict[str, list[Row]]]:
    """By target and by axis, a row for all that was checked and all that could have been."""
    counts: dict[tuple[str, str, str], Counter[Verdict]] = defaultdict(Counter)
    for key in tally.info.offered:
        counts[key].clear()
    for (target, axis, name, verdict), count in tally.coverage.items():
        counts[target, axis, name][verdict] += count
    tables: dict[str, dict[str, list[Row]]] = {
        target: {"op": [], "dtype": [], "flag set": []} for target in tally.info.settings.targets
    }
    for (target, axis, name), each in sorted(counts.items(), key=lambda x: (-x[1].total(), x[0])):
        passed, failed = each[Verdict.PASS], sum(n for x, n in each.items() if x.is_bug)
        tables[target][axis].append(Row(name, passed, failed, each.total() - passed - failed))
    return tables


def _write(path: Path, text: str) -> None:
    with staged(path) as file:
        file.write_text(text, "utf-8", errors="replace")
