"""A run as one HTML page that needs no other file, and each finding as the text of an issue."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.report import phrases
from mlirfuzz.report.exhibit import Exhibit, read_exhibit, tokens
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.triage.findings import Finding

# GitHub takes 65,536 characters in an issue.
_INLINE_CHARACTERS = 40_000
_TITLE_CHARACTERS = 140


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
    for finding in tally.findings:
        folder, exhibit, issue = tally.path(finding), None, ""
        if folder.is_dir():  # The user may have moved it to a corpus.
            exhibit = read_exhibit(folder, finding.outcome.difference)
            issue = issue_text(tally, finding, exhibit)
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


def issue_text(tally: Tally, finding: Finding, exhibit: Exhibit) -> str:
    return TEMPLATES.get_template("issue.md.j2").render(
        finding=finding,
        exhibit=exhibit,
        title=title(finding),
        release=tally.info.iree if tally.info.iree == tally.info.compiler else None,
        command=shlex.join(["iree-compile", "case.mlir", *exhibit.flags, "-o", "case.vmfb"]),
        inline=len(exhibit.case) <= _INLINE_CHARACTERS,
        block=_block,
        code=_code,
    )


def title(finding: Finding) -> str:
    outcome = finding.outcome
    text = outcome.message
    if outcome.verdict.is_wrong_result:
        ops = finding.diagnosis.form.partition(" on ")[0] if finding.diagnosis else "a program"
        text = f"{'Varying' if outcome.verdict is Verdict.FLAKY else 'Wrong'} result from {ops}"
    return text[:_TITLE_CHARACTERS] + "…" * (len(text) > _TITLE_CHARACTERS)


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


def _ticks(text: str, least: int) -> str:
    """More backticks than `text` has in a row, so that nothing in it is read as Markdown."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _block(text: str, language: str = "") -> str:
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _code(text: str) -> str:
    space = " " * ("`" in text)
    return f"{_ticks(text, 1)}{space}{' '.join(text.split())}{space}{_ticks(text, 1)}"


def _write(path: Path, text: str) -> None:
    with staged(path) as file:
        file.write_text(text, "utf-8", errors="replace")
