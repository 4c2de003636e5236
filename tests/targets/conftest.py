import os

import pytest

from mlirfuzz.check.checker import Checker
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.target import CannotRun


@pytest.fixture(scope="session")
def checker_for(iree):
    """The checker of a target. One that apt could make run here must run in CI."""
    checkers = {}

    def find(name):
        if name not in checkers:
            checkers[name] = Checker(iree, find_target(name))
        devices = checkers[name].devices(())
        if isinstance(devices, CannotRun) and devices.install:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs `{devices.install}`")
        return checkers[name]

    yield find
    for checker in checkers.values():
        checker.runner.reset()
