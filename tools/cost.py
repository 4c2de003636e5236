"""Where a default sweep's CPU time goes, and how much of what compiles is executed.

    python tools/cost.py TARGET --out DIR [--time 5m | --cases N] [--seed S] [--iree RELEASE]
        [--ops GLOBS] [--flag-sets NAMES] [--no-shrink]

`DIR` is an ordinary run folder.
"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import typer
from metered_sweep import metered, sweep_here

from mlirfuzz.campaign import block
from mlirfuzz.campaign.follow_up import Checked
from mlirfuzz.campaign.settings import settings_given, words
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cli.options import duration
from mlirfuzz.report.terminal import print_sweep


def main(
    target: str,
    out: Annotated[Path, typer.Option()],
    time: str = "5m",
    cases: int | None = None,
    seed: int = 1,
    iree: str | None = None,
    ops: str = "",
    flag_sets: str = "",
    shrink: bool = True,
) -> None:
    executed: Counter[bool] = Counter()
    blamed_on_timing: list[str] = []
    count = block._Summary._count

    def counted(summary: Any, checked: Checked) -> None:
        outcome = checked.outcome
        if outcome.verdict.ran_cleanly or outcome.input_set is not None:
            executed[outcome.verdict is not Verdict.UNSUPPORTED] += 1
        if "a race between" in outcome.message or "a missing wait" in outcome.message:
            blamed_on_timing.append(f"case {checked.check.case}: {outcome.message}")
        count(summary, checked)

    given: dict[str, Any] = {"seed": seed, "iree": iree, "shrink": shrink}
    given |= {"ops": words(ops), "flag_sets": words(flag_sets)}
    given |= {"cases": cases} if cases else {"seconds": duration(time)}
    with metered() as meter, patch.object(block._Summary, "_count", counted):
        tally = sweep_here(settings_given(targets=[target], **given), out)
        parts = {"compiling": meter.compiling, "running": meter.running, "Python": meter.python}
    print_sweep(tally)
    offered = {name for _, axis, name in tally.info.offered if axis == "flag set"}
    met = {name for _, axis, name, _ in tally.coverage if axis == "flag set"}
    print(f"flag sets: {len(met)} of {len(offered)}; not met: {', '.join(sorted(offered - met))}")
    share = executed[True] / executed.total()
    print(f"executed: {executed[True]} of the {executed.total()} that compiled, {share:.2%}")
    print(f"races and missing waits: {len(blamed_on_timing)}", *blamed_on_timing, sep="\n  ")
    total = sum(parts.values())
    shares = (f"{seconds:.0f} s {name} ({seconds / total:.0%})" for name, seconds in parts.items())
    print(f"CPU: {total:.0f} s, of which {', '.join(shares)}")


if __name__ == "__main__":
    typer.run(main)
