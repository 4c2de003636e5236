"""From a failing case to the flags that it needs, the flags that cure it, and the pass at fault."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from mlirfuzz.bisect.llvm import LlvmPass, blame_llvm_pass
from mlirfuzz.bisect.search import Answer
from mlirfuzz.bisect.trial import Trials, try_case
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.toolchain.catalog import FlagSet, flag_sets
from mlirfuzz.toolchain.flags import Flags, flag_name, override
from mlirfuzz.toolchain.probe import respell

# A case that fails less often than this passes all its repeats by chance too often to bisect.
_LEAST_RATE = 0.05
# LLVM's passes that most often bring in a fault, and that an option of their own turns off.
_PASS_DISABLES = (
    "--disable-cgp",
    "--disable-machine-cse",
    "--disable-machine-licm",
    "--disable-machine-sink",
    "--disable-peephole",
    "--enable-misched=false",
)
_OPPOSITES = {"": "false", "true": "false", "1": "false", "false": "true", "0": "true"}


@dataclass(frozen=True)
class FlagBisection:
    """`flags` are those with which the case had `outcome`: the user's, or those of `flag_set`.

    `without` says what the case does when each culprit is left out. `doubts` make it inconclusive.
    """

    outcome: Outcome
    flags: Flags
    flag_set: str | None = None
    sets_tried: int = 0
    culprits: Flags = ()
    without: dict[str, Answer] = field(default_factory=dict)
    cures: Flags = ()
    llvm_pass: LlvmPass | None = None
    doubts: tuple[str, ...] = ()


def bisect_flags(
    checker: Checker, case: Case, flags: Flags, jobs: int, progress: Callable[[str], None]
) -> FlagBisection:
    found = FlagBisection(checker.confirm(case, flags), flags)
    if found.outcome.verdict.ran_cleanly and not flags:
        progress("Searching the catalog for flags that make it fail")
        found = _search_catalog(checker, case, found)
    outcome, flags = found.outcome, found.flags
    if not outcome.verdict.is_bug:
        return found
    if outcome.rate is not None and outcome.rate < _LEAST_RATE:
        doubt = f"it fails in only {outcome.rate:.0%} of runs, too few to tell a cure from luck"
        return replace(found, culprits=flags, doubts=(doubt,))

    progress("Looking for the fewest flags that fail")
    trials = Trials(checker, Failing(case, flags, outcome))
    culprits = trials.fewest(flags)
    if trials.allow_for_variation(culprits):
        culprits = trials.fewest(flags)
    without = {x: trials.answer(tuple(y for y in culprits if y != x)) for x in culprits}
    doubts = [f"without {x} it cannot be judged" for x in culprits if without[x] is Answer.UNKNOWN]
    if trials.compiles > 1:
        doubts.append(
            f"it fails in some compiles only, and {trials.compiles} passes counted as a cure"
        )

    # A failure in one of MLIR's own passes comes before LLVM has run at all.
    in_mlir = outcome.failing_pass and "Serialize" not in outcome.failing_pass
    progress("Bisecting LLVM's passes")
    llvm_pass = None if in_mlir else blame_llvm_pass(trials, culprits)
    if llvm_pass and not llvm_pass.certain:
        doubts.append(
            f"LLVM's passes {llvm_pass.last_good + 1} to {llvm_pass.number} cannot be told apart"
        )

    progress("Looking for cures")
    candidates = respell(checker.iree, tuple(_remedies(checker, case, culprits, llvm_pass)))
    untried = [
        flag
        for flag in dict.fromkeys(candidates)
        if flag not in checker.all_flags(flags) and (flag.startswith("--iree-") or not in_mlir)
    ]
    answers = trials.answers([override(flags, (flag,)) for flag in untried], jobs)
    cures = [flag for flag, x in zip(untried, answers, strict=True) if x is Answer.PASS]
    found = replace(found, culprits=culprits, without=without, cures=tuple(cures))
    return replace(found, llvm_pass=llvm_pass, doubts=tuple(doubts))


def relevant_sets(checker: Checker, case: Case) -> list[FlagSet]:
    """The sets that a sweep would try on the case, those that it tries most often first."""
    sets = (x for x in flag_sets(checker.target.family).values() if x.flags and x.weight)
    relevant = [x for x in sets if not isinstance(case, ProgramCase) or x.affects(case.program)]
    return sorted(relevant, key=lambda each: -each.weight)


def _search_catalog(checker: Checker, case: Case, passed: FlagBisection) -> FlagBisection:
    tried = 0
    for flag_set in relevant_sets(checker, case):
        flags = respell(checker.iree, flag_set.flags)
        outcome = try_case(checker, case, flags)
        tried += outcome.verdict is not Verdict.UNSUPPORTED
        if outcome.verdict.is_bug:
            return FlagBisection(outcome, flags, flag_set.name, tried)
    return replace(passed, sets_tried=tried)


def _remedies(
    checker: Checker, case: Case, culprits: Flags, llvm_pass: LlvmPass | None
) -> Iterator[str]:
    """Single flags worth trying: the culprits turned off, LLVM's passes, and the catalog's."""
    for flag in culprits:
        if opposite := _OPPOSITES.get(flag.partition("=")[2].lower()):
            yield f"{flag_name(flag)}={opposite}"
    if llvm_pass:
        if " " not in llvm_pass.name:
            yield f"--opt-disable={llvm_pass.name}"
        yield from _PASS_DISABLES
    for flag_set in relevant_sets(checker, case):
        for flag in flag_set.flags:
            yield flag
            # What one release has to be asked for, another does unless it is asked not to.
            if flag.endswith("=true"):
                yield f"{flag_name(flag)}=false"
