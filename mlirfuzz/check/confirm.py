"""Running one case alone and repeatedly, to learn whether and how reliably it fails."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil

from mlirfuzz.cases.case import Case, Judge, ProgramCase
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.execute import make_call
from mlirfuzz.check.judge import call_failure, clean_outcome, not_run
from mlirfuzz.errors import InternalError
from mlirfuzz.oracle.compare import compare, differs_by_rounding
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.targets.device import Device, Fault, FaultKind, Returned
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.target import CannotRun

# Calls on each device that tell a mismatch from a flaky result.
_REPEATS = 5
# Calls on each device before a failure that was seen once is given up as not repeating.
_PATIENT_REPEATS = 100
# A failure at least this frequent is most unlikely to miss so many first calls by chance.
_TELLING_RATE, _RELOADS = 0.25, 20
# A flaky case gets the runs of `iree-run-module` in which it is expected to fail this many times.
_EXPECTED_FAILURES = 4


def confirm(
    runner: Runner,
    binary: bytes,
    case: Case,
    devices: Sequence[Device] | CannotRun,
    *,
    patient: bool,
) -> Outcome:
    """The first failure that IREE's own tools show, else the first of any kind, else a pass."""
    if isinstance(devices, CannotRun) or not case.input_sets:
        return not_run(devices)
    # An emulator is slow, and gives the same result every time.
    emulated = any(device.emulated for device in devices)
    if patient and not emulated:
        runner.reset()
    rounds = 1 if emulated else _PATIENT_REPEATS if patient else _REPEATS
    hidden: dict[int, Outcome] = {}
    rounded = False
    for repeat, number, device in product(range(rounds), range(len(case.input_sets)), devices):
        # Guard-page faults are deterministic, so one run is enough.
        if number in hidden or (repeat and (device.guard or hidden)):
            continue
        calls = _Calls(runner, binary, case, number)
        returned = calls.call(device)
        if failure := call_failure(case, number, device, returned):
            outcome = _characterize(calls, device, devices, returned, failure)
            if not outcome.hidden_from_tools:
                return outcome if outcome.verdict.is_bug or not hidden else _first(hidden)
            hidden[number] = outcome
        elif not isinstance(returned, Fault) and not rounded:
            expected = case.input_sets[number].expected(device.exactness)
            rounded = differs_by_rounding(expected, returned)
    return _first(hidden) if hidden else replace(clean_outcome(case, devices[0]), rounded=rounded)


@dataclass(frozen=True)
class _Calls:
    """Calls of a case that has a module to itself, on its input set `number`."""

    runner: Runner
    binary: bytes
    case: Case
    number: int

    def call(self, device: Device, *, reload: bool = False) -> Returned:
        call = make_call(self.case.function, [self.case], [self.number])
        return self.runner.call(self.binary, device, replace(call, fresh=call.fresh or reload))

    def is_bug(self, device: Device, returned: Returned) -> bool:
        failure = call_failure(self.case, self.number, device, returned)
        return failure is not None and failure.verdict.is_bug

    def fails(self, device: Device, *, reload: bool = False) -> bool:
        return self.is_bug(device, self.call(device, reload=reload))


def _characterize(
    calls: _Calls, device: Device, devices: Sequence[Device], first: Returned, outcome: Outcome
) -> Outcome:
    """Rule out our own faults, and add what more calls say about the failure."""
    if outcome.verdict.is_wrong_result:
        if calls.case.work(calls.case.input_sets[calls.number]) > device.trusted_work:
            return Outcome(Verdict.UNSUPPORTED, f"it is wrong, but {device.name} cuts loops short")
        _check_reference(calls.case, calls.number)
    if not outcome.verdict.is_bug or outcome.verdict is Verdict.TIMEOUT or device.emulated:
        return outcome
    outcome = _with_rate(calls, device, first, outcome)
    if _needs_earlier_call(calls, device, outcome):
        message = f"{outcome.message} (never in the first call after loading)"
        outcome = replace(outcome, later_call=True, message=message)
    if not outcome.guarded and outcome.verdict.may_be_overrun and _overruns(calls, devices):
        message = f"{outcome.message} (guard pages show an access outside a buffer)"
        outcome = replace(outcome, guarded=True, message=message)
    return replace(outcome, hidden_from_tools=not _tool_shows_it(calls, device, outcome))


def _check_reference(case: Case, number: int) -> None:
    if isinstance(case, ProgramCase) and case.judge is Judge.NUMPY:
        input_set = case.input_sets[number]
        if any(result.is_requested for result in input_set.expected()):
            return
        second_opinion = evaluate(case.program, input_set.inputs, blas=False)
        if compare(input_set.expected(), [result.value for result in second_opinion]):
            raise InternalError("NumPy gives different answers with BLAS and without it")


def _with_rate(calls: _Calls, device: Device, first: Returned, outcome: Outcome) -> Outcome:
    """Repeat a call that failed, to see whether it always fails in the same way."""
    results = [first, *(calls.call(device) for _ in range(_REPEATS - 1))]
    if len(set(map(_fingerprint, results))) == 1:
        return outcome
    if outcome.verdict.is_wrong_result:
        results += [calls.call(device) for _ in range(_PATIENT_REPEATS - _REPEATS)]
        outcome = replace(outcome, verdict=Verdict.FLAKY)
    failed = sum(calls.is_bug(device, returned) for returned in results)
    message = f"{outcome.message} (varies; failed in {failed} of {len(results)} runs)"
    return replace(outcome, message=message, rate=failed / len(results))


def _needs_earlier_call(calls: _Calls, device: Device, outcome: Outcome) -> bool:
    if not outcome.verdict.is_wrong_result or (outcome.rate or 1) < _TELLING_RATE:
        return False
    return not any(calls.fails(device, reload=True) for _ in range(_RELOADS))


def _overruns(calls: _Calls, devices: Sequence[Device]) -> bool:
    results = (calls.call(device) for device in devices if device.guard)
    return any(isinstance(x, Fault) and x.kind is FaultKind.CRASH for x in results)


def _tool_shows_it(calls: _Calls, device: Device, outcome: Outcome) -> bool:
    """Whether it fails in `iree-run-module`, which has a fresh heap and makes one call."""
    iree = calls.runner.iree
    if outcome.later_call or device.tool or not iree.packages:
        return not outcome.later_call
    stock = replace(device, guard=None, tool=(str(iree.run_module),))
    runs = min(ceil(_EXPECTED_FAILURES / outcome.rate), _PATIENT_REPEATS) if outcome.rate else 1
    return any(calls.fails(stock) for _ in range(runs))


def _first(outcomes: dict[int, Outcome]) -> Outcome:
    return next(iter(outcomes.values()))


def _fingerprint(returned: Returned) -> FaultKind | tuple[bytes, ...]:
    return returned.kind if isinstance(returned, Fault) else tuple(x.tobytes() for x in returned)
