"""Verdicts on one target, and the CPU time that goes on compiling and on running.

    python tools/target_cost.py TARGET [--checks N] [--seed S] [--out DIR]

Blocks of generated cases are checked as a sweep checks them, every other one under the default flag
set and the rest under the others in turn. With `--out`, each failure is saved as a case folder.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from mlirfuzz.campaign.plan import obstacle
from mlirfuzz.check.batch import CASES_PER_MODULE
from mlirfuzz.check.case import Case
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.folder import write_folder
from mlirfuzz.check.supply import open_menu, supply_case
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.runners import Runner
from mlirfuzz.toolchain import compile as compiling
from mlirfuzz.toolchain.catalog import DEFAULT, FlagSet, flag_sets
from mlirfuzz.toolchain.releases import find_iree

_seconds = {"compiling": 0.0, "running": 0.0}


def charge(owner: Any, name: str, account: str) -> None:
    """Charge the CPU time of a function, and of the children that end in it, to `account`."""
    function = getattr(owner, name)

    def charged(*arguments: Any, **named: Any) -> Any:
        before = sum(os.times()[:4])
        try:
            return function(*arguments, **named)
        finally:
            _seconds[account] += sum(os.times()[:4]) - before

    setattr(owner, name, charged)


def blocks(checker: Checker, seed: int) -> Iterator[tuple[FlagSet, list[Case]]]:
    menu, rng = open_menu(checker.iree), Random(seed)
    catalog = flag_sets(checker.target.family)
    default = catalog.pop(DEFAULT)
    others = sorted((x for x in catalog.values() if x.weight), key=lambda x: -x.weight)
    cases = (supply_case(rng, menu, index, checker.iree) for index in count())
    for other in cycle(x for x in others if not obstacle(checker, x, (), must_run=True)):
        for flag_set in default, other:
            affected = (x for x in cases if x.program and flag_set.affects(x.program))
            yield flag_set, list(islice(affected, CASES_PER_MODULE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--checks", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    charge(compiling, "_invoke", "compiling")
    for method in "call", "reset":
        charge(Runner, method, "running")

    verdicts: Counter[str] = Counter()
    with Checker(find_iree(), find_target(options.target)) as checker:
        for flag_set, cases in blocks(checker, options.seed):
            for case, outcome in zip(cases, checker.check(cases, flag_set.flags), strict=True):
                if outcome.verdict.is_bug and not outcome.failed_to_compile:
                    outcome = checker.confirm(case, flag_set.flags, seen_failing=True)
                verdicts[str(outcome.verdict)] += 1
                if outcome.verdict.is_bug:
                    print(verdicts.total(), flag_set.name, outcome.verdict, outcome.message[:200])
                    if options.out:
                        folder = options.out / str(verdicts.total())
                        write_folder(folder, checker, case, flag_set.flags, outcome)
            if verdicts.total() >= options.checks:
                break
    times = ", ".join(f"{seconds:.0f} s {account}" for account, seconds in _seconds.items())
    print(f"{options.target}: {verdicts.total()} checks, {dict(verdicts)}; {times}")


if __name__ == "__main__":
    main()
