"""The checkers that a worker keeps: of the IREE under test, and of the baseline."""

import threading

from mlirfuzz.bisect.search import Answer, answer
from mlirfuzz.bisect.trial import try_case
from mlirfuzz.campaign.campaign import Campaign
from mlirfuzz.campaign.plan import Plan
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.reduce.shrink import Failing
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.releases import Iree

_worker = threading.local()


def kept_checker(iree: Iree, target: Target, timeout: float) -> Checker:
    """A thread keeps its checkers, and so their runners' children, from one job to the next."""
    checkers: dict[object, Checker] = vars(_worker).setdefault("checkers", {})
    if (key := (iree, target, timeout)) not in checkers:
        checkers[key] = Checker(*key)
    checkers[key].compiler.forget()
    return checkers[key]


def excuse(campaign: Campaign, plan: Plan, failing: Failing) -> str | None:
    """Why a failure is not reported, if there is a baseline and it does not get the case right."""
    if campaign.baseline is None:
        return None
    flaky = failing.outcome.verdict is Verdict.FLAKY
    baseline = kept_checker(campaign.baseline, plan.target, plan.timeout)
    there = try_case(baseline, failing.case, failing.flags, patient=flaky)
    match answer(failing.outcome, there):
        case Answer.PASS:
            return None
        case Answer.UNKNOWN:
            return "the baseline cannot judge it"
    return "it fails on the baseline too"
