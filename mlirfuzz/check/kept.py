"""The checkers that a worker keeps from one job to the next."""

import threading

from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.releases import Iree

_worker = threading.local()


def kept_checker(iree: Iree, target: Target, timeout: float) -> Checker:
    """Each thread has its own, and with it a runner's child that is already started."""
    checkers: dict[object, Checker] = vars(_worker).setdefault("checkers", {})
    if (key := (iree, target, timeout)) not in checkers:
        checkers[key] = Checker(*key)
    return checkers[key]
