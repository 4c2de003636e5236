"""What `bisect-dispatches` found: as text, as JSON, and as a page with a plot."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mlirfuzz.bisect.dispatches.result import DispatchBisection, Origin
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.report.data import outcome_data
from mlirfuzz.report.terminal import OUT, outcome_text

PAGE_NAME = "dispatches.html"

_CAUSES = {
    Origin.BEFORE_DISPATCHES: "The fault comes before dispatches are formed; try bisect-passes",
    Origin.SCHEDULING: "Every dispatch is right, and the fault is in scheduling or allocation",
    Origin.ROUNDING: "Every dispatch is right, and the difference comes of rounding",
    Origin.OVERFLOW: "Every dispatch is right, and the difference comes of an overflow or a NaN",
    Origin.FRONT_END: "The expected values or the front end's lowering are wrong",
    Origin.UNKNOWN: "The cause was not found",
}
_STEPS_OF_GROWTH_SHOWN = 3
# The plot's range of errors, as powers of ten. Anything smaller, and no error, is on the axis.
_LEAST_POWER, _GREATEST_POWER = -9, 1


def dispatches_data(
    found: DispatchBisection, path: Path | None, page: Path | None
) -> dict[str, Any]:
    non_finite = found.first_non_finite
    return outcome_data(found.outcome) | {
        "dispatches": [asdict(dispatch) for dispatch in found.dispatches],
        "first_bad": found.culprit and found.culprit.name,
        "first_bad_index": found.first_bad,
        "fails_alone": found.fails_alone if found.alone else None,
        "cause": found.cause,
        "first_non_finite": None if non_finite is None else found.dispatches[non_finite].name,
        "conclusion": " ".join(conclusion(found)),
        "path": path and str(path),
        "page": page and str(page),
        "notes": found.notes,
    }


def print_dispatches(found: DispatchBisection, path: Path | None, page: Path | None) -> None:
    # Not a table, which would fold the long names that a user wants to copy.
    width = max((len(dispatch.location) for dispatch in found.dispatches), default=0)
    for number, dispatch in enumerate(found.dispatches):
        if found.outcome.failed_to_compile and not dispatch.verdict.is_bug:
            continue
        columns = f"{number:>4}  {dispatch.verdict:<13} {_number(dispatch.error):>7}"
        style = "red" if dispatch.verdict.is_bug else None
        OUT.print(f"{columns}  {dispatch.location:<{width}}  {dispatch.name}", style=style)
    OUT.print(outcome_text(found.outcome))
    for sentence in conclusion(found):
        OUT.print(f"  {sentence}")
    for note in found.notes:
        OUT.print(f"  {note}", style="yellow")
    if path:
        OUT.print(f"Saved in {path}")
    if path and found.fails_alone:
        OUT.print(f"Next: mlirfuzz shrink {shlex.quote(str(path))}")
    if page:
        OUT.print(f"The errors are plotted in {page}")


def write_page(page: Path, found: DispatchBisection, title: str) -> None:
    text = TEMPLATES.get_template("dispatches.html.j2").render(
        title=title,
        found=found,
        conclusion=list(conclusion(found)),
        powers=range(_LEAST_POWER, _GREATEST_POWER + 1),
        height_of=_height,
        number=_number,
    )
    page.write_text(text, "utf-8")


def conclusion(found: DispatchBisection) -> Iterator[str]:
    """The sentences that sum it up."""
    if found.dispatches and not found.outcome.failed_to_compile:
        counts = Counter(dispatch.verdict for dispatch in found.dispatches)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        yield f"Of {len(found.dispatches)} dispatches: {tally}."
    reasons = Counter(x.message for x in found.dispatches if x.verdict is Verdict.INCONCLUSIVE)
    for reason, count in reasons.most_common(1):
        yield f"{count} could not be judged: {reason}."
    if shared := sum(bool(x.baseline and x.baseline.is_bug) for x in found.dispatches):
        yield f"{shared} fail on the baseline too, and are passed over."
    if culprit := found.culprit:
        yield f"The first to fail is dispatch {found.first_bad}, at {culprit.location}."
        yield "It fails alone too." if found.fails_alone else "It fails only inside the model."
    elif found.cause:
        yield f"{_CAUSES[found.cause]}: {found.detail}."
    elif found.outcome.verdict is Verdict.INCONCLUSIVE and _all_pass(found):
        yield "A fault before or between the dispatches shows only in the model's own result."
    if found.cause is Origin.ROUNDING:
        yield from _growth(found)
    if (number := found.first_non_finite) is not None:
        first = found.dispatches[number]
        yield f"The first {first.non_finite} comes from dispatch {number}, at {first.location}."


def _all_pass(found: DispatchBisection) -> bool:
    return {dispatch.verdict for dispatch in found.dispatches} == {Verdict.PASS}


def _growth(found: DispatchBisection) -> Iterator[str]:
    """The dispatches that raise the greatest error so far by the most."""
    steps, worst = [], 0.0
    for number, dispatch in enumerate(found.dispatches):
        if (error := dispatch.accumulated or 0) > worst:
            steps.append((error - worst, number, worst))
            worst = error
    for _, number, before in sorted(steps, reverse=True)[:_STEPS_OF_GROWTH_SHOWN]:
        dispatch = found.dispatches[number]
        growth = f"from {_number(before)} to {_number(dispatch.accumulated)}"
        yield f"The error grows {growth} in dispatch {number}, at {dispatch.location}."


def _number(error: float | None) -> str:
    return "" if error is None else f"{error:.1e}" if error else "0"


def _height(error: float) -> float:
    """From 0 at the plot's axis to 1 at its top."""
    power = math.log10(max(error, 10.0**_LEAST_POWER))
    return min((power - _LEAST_POWER) / (_GREATEST_POWER - _LEAST_POWER), 1)
