"""Shrinking a failure, and gathering the evidence by which its bug is told from others."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from mlirfuzz.bisect.flags import relevant_sets
from mlirfuzz.bisect.search import Answer, answer
from mlirfuzz.bisect.trial import try_case
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.folder import CaseFiles, case_files
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.traits import Traits, traits
from mlirfuzz.reduce.shrink import Invariant, Shrunk, shrink
from mlirfuzz.toolchain.flags import override
from mlirfuzz.toolchain.releases import find_iree
from mlirfuzz.triage.sighting import Diagnosis, digest_of

# Only the flag sets that a sweep tries this often are tried as cures.
_LEAST_CURE_WEIGHT = 1


@dataclass(frozen=True)
class Diagnosed:
    """A shrunk case, its diagnosis, and its case folder."""

    shrunk: Shrunk
    diagnosis: Diagnosis
    files: CaseFiles


def diagnose(
    checker: Checker, failing: Failing, seconds: float, baselines: Sequence[Checker] = ()
) -> Diagnosed:
    """Shrink for about `seconds`. A baseline that gets the case right gets the shrunk one right."""
    invariants = [_passes_on(baseline) for baseline in baselines]
    shrunk = shrink(checker, failing, seconds, invariants)
    cures = find_cures(checker, shrunk)
    listed = None if cures is None else tuple(sorted(cures))
    files = case_files(checker, shrunk.case, shrunk.flags, shrunk.outcome, cures=listed)
    diagnosis = Diagnosis(
        checker.target.name,
        shrunk.flags,
        replace(shrunk.outcome, log="", got=()),
        traits_of(shrunk.case),
        _form(shrunk.case),
        cures,
        shrunk.minimal,
        digest=digest_of(files),
    )
    return Diagnosed(shrunk, diagnosis, files)


def diagnose_alone(checker: Checker, failing: Failing, seconds: float) -> Diagnosed:
    """Outside a sweep, the installed IREE is the baseline of any other IREE."""
    installed = find_iree()
    if checker.iree.identity == installed.identity:
        return diagnose(checker, failing, seconds)
    with Checker(installed, checker.target, checker.timeout) as baseline:
        return diagnose(checker, failing, seconds, [baseline])


def find_cures(
    checker: Checker, failing: Failing, among: Container[str] | None = None
) -> frozenset[str] | None:
    """The flag sets under which a steady failure at run time is gone. `None` for other failures.

    A compiler's diagnostic says more than its cures would, and a flaky result may pass by luck.
    """
    outcome, case = failing.outcome, failing.case.only(failing.outcome.input_set)
    if outcome.failed_to_compile or outcome.rate or outcome.verdict is Verdict.TIMEOUT:
        return None
    return frozenset(
        flag_set.name
        for flag_set in relevant_sets(checker, case)
        if (flag_set.weight >= _LEAST_CURE_WEIGHT if among is None else flag_set.name in among)
        and try_case(checker, case, override(failing.flags, flag_set.flags)).verdict.ran_cleanly
    )


def answer_of(baseline: Checker, failing: Failing) -> Answer:
    """What another IREE does with a failing case."""
    flaky = failing.outcome.verdict is Verdict.FLAKY
    return answer(failing.outcome, try_case(baseline, failing.case, failing.flags, patient=flaky))


def traits_of(case: Case) -> Traits:
    return traits(case.program) if isinstance(case, ProgramCase) else frozenset()


def _passes_on(baseline: Checker) -> Invariant:
    return lambda failing: answer_of(baseline, failing) is Answer.PASS


def _form(case: Case) -> str:
    if not isinstance(case, ProgramCase):
        return f"{len(case.text().splitlines())} lines of IR"
    program = case.program
    return f"{', '.join(program.op_names)} on {', '.join(map(str, program.input_types))}"
