"""A worker's job of shrinking a sighting, to learn what its bug needs."""

from dataclasses import replace

from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.results import ShrinkResult
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.folder import CaseFiles, case_files, write_files
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.toolchain import process
from mlirfuzz.triage.diagnose import diagnose
from mlirfuzz.triage.sighting import Sighting, digest_of


def shrink_sighting(
    campaign: Campaign, sighting: Sighting, files: CaseFiles, seconds: float
) -> ShrinkResult:
    """Shrink for about `seconds` the case that the store has as `files`."""
    plan = campaign.plan(sighting.check.target)
    case = drawn_again(plan, sighting) or _opened(plan, files)
    input_set = None if sighting.outcome.input_set is None else 0
    log = files.get("log.txt", b"").decode(errors="replace")
    failing = Failing(case, sighting.flags, replace(sighting.outcome, input_set=input_set, log=log))
    baseline = campaign.baseline_checker(plan)
    found = diagnose(plan.checker(), failing, seconds, baseline)
    return ShrinkResult(sighting.check, found.diagnosis, dict(found.files))


def drawn_again(plan: Plan, sighting: Sighting) -> Case | None:
    """The sighting's case from the generator, if that still gives the very case that was stored.

    The generator's program can hold more than one that is read back from text.
    """
    case = plan.case(sighting.check.case)
    if (sighting.outcome.input_set or 0) >= len(case.input_sets):
        return None
    files = case_files(plan.checker(), case, sighting.flags, sighting.outcome)
    return case.only(sighting.outcome.input_set) if digest_of(files) == sighting.digest else None


def _opened(plan: Plan, files: CaseFiles) -> Case:
    with process.scratch() as scratch:
        write_files(scratch / "case", files)
        return open_case(scratch / "case", CaseOptions(iree=plan.iree, timeout=plan.timeout)).case
