"""A worker's job of shrinking a sighting, to learn what its bug needs."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlirfuzz.bisect.trial import try_case
from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.checkers import excuse, kept_checker
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.reduce.minimize import minimize
from mlirfuzz.reduce.shrink import Failing, shrink
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.flags import override
from mlirfuzz.triage.evidence import Diagnosis, Place, Sighting
from mlirfuzz.triage.traits import traits


@dataclass(frozen=True)
class Shrunk:
    """The diagnosis of the sighting at `place`, and the files of its case folder."""

    place: Place
    diagnosis: Diagnosis
    files: dict[str, bytes]


def diagnose(campaign: Campaign, sighting: Sighting, seconds: float) -> Shrunk:
    """Shrink a sighting for about `seconds`, and look for the cures of a wrong result."""
    plan = campaign.plan(sighting.place.target)
    checker = kept_checker(plan.iree, plan.target, plan.timeout)
    checker.compiler.expect(())
    deadline = time.monotonic() + seconds
    found = _fewest_cases(plan, checker, sighting)
    shrunk = shrink(checker, found, deadline - time.monotonic())
    minimal = time.monotonic() < deadline
    if not found.outcome.same_failure(shrunk.outcome) or excuse(campaign, plan, shrunk):
        # It has slipped into another bug, or into one that the baseline has too.
        shrunk, minimal = found, False
    program, outcome = shrunk.case.known_program, shrunk.outcome
    # A diagnostic says more than its cures would, and a flaky result may pass by luck.
    is_steady = outcome.verdict is Verdict.MISMATCH
    cures = frozenset(_cures(plan, checker, shrunk)) if is_steady else None
    form = f"{', '.join(program.op_names)} on {', '.join(map(str, program.input_types))}"
    brief = replace(outcome, log="", got=())
    diagnosis = Diagnosis(
        plan.target.name, shrunk.flags, brief, traits(program), form, cures, minimal
    )
    with process.scratch() as scratch:
        write_folder(scratch / "case", checker, shrunk.case, shrunk.flags, outcome)
        files = {path.name: path.read_bytes() for path in (scratch / "case").iterdir()}
    return Shrunk(sighting.place, diagnosis, files)


def _fewest_cases(plan: Plan, checker: Checker, sighting: Sighting) -> Failing:
    """A failure that takes a shared function seldom takes more than two of its cases."""
    found = Failing(plan.case(*sighting.cases), sighting.flags, sighting.outcome)

    def fails(indices: tuple[int, ...]) -> bool:
        nonlocal found
        if len(indices) < 2:
            return False
        case = plan.case(*indices)
        outcome = checker.confirm(case, found.flags)
        if same := found.outcome.same_failure(outcome):
            found = Failing(case, found.flags, outcome)
        return same

    minimize(sighting.company, fails)
    return found


def _cures(plan: Plan, checker: Checker, failing: Failing) -> Iterator[str]:
    for flag_set in (x for x in plan.flag_sets if x.flags and x.weight >= 1):
        flags = override(failing.flags, flag_set.flags)
        if try_case(checker, failing.case, flags).verdict is Verdict.PASS:
            yield flag_set.name
