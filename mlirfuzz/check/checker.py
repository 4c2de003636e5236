"""The one check that sweep, shrink, bisect and replay all go through."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product
from typing import Self

from mlirfuzz.cases.case import Case, Run
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.batch import CASES_PER_FUNCTION, Compiler, Module, Rejected
from mlirfuzz.errors import InternalError, UserError
from mlirfuzz.oracle.compare import compare, differs_by_rounding
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.device import Call, Device, Fault, FaultKind, Returned
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.support import Support, Use, uses_in
from mlirfuzz.targets.target import CannotRun, Target
from mlirfuzz.toolchain.diagnostics import Cause, generalize
from mlirfuzz.toolchain.flags import Flags, flag_value, override
from mlirfuzz.toolchain.probe import refusal, respell
from mlirfuzz.toolchain.releases import Iree

DEFAULT_TIMEOUT = 60.0
# Runs on each device that tell a mismatch from a flaky result.
_REPEATS = 5
# Runs on each device before a failure that was seen once is given up as not repeating.
_PATIENT_REPEATS = 100
# A failure at least this frequent is most unlikely to miss so many first calls by chance.
_TELLING_RATE, _RELOADS = 0.25, 20

_COMPILE_VERDICTS = {
    Cause.ERROR: Verdict.COMPILE_ERROR,
    Cause.CRASH: Verdict.COMPILE_CRASH,
    Cause.TIMEOUT: Verdict.TIMEOUT,
    Cause.BAD_SOURCE: Verdict.UNSUPPORTED,
    Cause.REFUSAL: Verdict.UNSUPPORTED,
}
_RUN_VERDICTS = {
    FaultKind.ERROR: Verdict.RUNTIME_ERROR,
    FaultKind.CRASH: Verdict.RUNTIME_CRASH,
    FaultKind.TIMEOUT: Verdict.TIMEOUT,
    FaultKind.UNSUPPORTED: Verdict.UNSUPPORTED,
}


class Checker:
    """Checks cases on one IREE and one target. `flags` are always those beyond the target's own.

    It keeps a child process, so use it in a `with`.
    """

    def __init__(self, iree: Iree, target: Target, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.iree = iree
        self.target = target
        self.target_flags = respell(iree, target.flags(iree))
        self.compiler = Compiler(iree, timeout)
        self.runner = Runner(iree, timeout)
        self._devices = cache(target.devices)
        self.support = Support(iree, target, self.target_flags)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.reset()

    def all_flags(self, flags: Flags) -> Flags:
        """What `iree-compile` is given."""
        return override(self.target_flags, respell(self.iree, flags))

    def require(self, flags: Flags) -> None:
        """Raise unless the compiler accepts these flags."""
        if reason := refusal(self.iree, self.all_flags(flags)):
            raise UserError(f"IREE {self.iree.name} rejects the flags: {reason}")

    def adopt(self, flags: Flags) -> Flags:
        """A user's flags as this IREE spells them, less the target's own. Raises as `require`."""
        self.require(flags)
        return tuple(x for x in respell(self.iree, flags) if x not in self.target_flags)

    def devices(self, flags: Flags) -> tuple[Device, ...] | CannotRun:
        if flag_value(flags, "--compile-to") not in (None, "end"):
            return CannotRun("--compile-to stops before there is a module")
        return self._devices(self.iree, self.all_flags(flags))

    def check(
        self,
        cases: Sequence[Case],
        flags: Flags,
        per_function: int = CASES_PER_FUNCTION,
        company: dict[Case, tuple[Case, ...]] | None = None,
    ) -> list[Outcome]:
        """An outcome for each case. A failure at run time is not a finding until confirmed.

        Each case that may have failed in a shared function is put in `company`, with the cases of
        that function.
        """
        outcomes = {case: x for case in cases if (x := self._unsupported(case, flags))}
        supported = [case for case in cases if case not in outcomes]
        again: list[Case] = []
        for built in self.compiler.together(supported, self.all_flags(flags), per_function):
            if isinstance(built, Rejected):
                outcomes[built.case] = _compile_outcome(built)
                continue
            for function, group in built.functions.items():
                started = time.monotonic()
                found = self._run(built, function, self.devices(flags))
                failed = [x for n, x in enumerate(group) if not found or found[n].verdict.is_bug]
                failed_together = bool(failed) and len(group) > 1
                if failed_together and company is not None:
                    company.update(dict.fromkeys(failed, group))
                if not found or (failed_together and self._has_guards(flags)):
                    again += group
                    continue
                seconds = built.seconds + (time.monotonic() - started) / len(group)
                for case, outcome in zip(group, found, strict=True):
                    outcomes[case] = replace(outcome, seconds=seconds)
        if again:
            outcomes.update(zip(again, self.check(again, flags, per_function=1), strict=True))
        return [outcomes[case] for case in cases]

    def confirm(self, case: Case, flags: Flags, *, seen_failing: bool = False) -> Outcome:
        """The outcome to report: compiled alone, and run several times on every device.

        With `seen_failing` it tries much longer before it says `pass`.
        """
        if unsupported := self._unsupported(case, flags):
            return unsupported
        built = self.compiler.alone(case, self.all_flags(flags))
        if isinstance(built, Rejected):
            return _compile_outcome(built)
        devices = self.devices(flags)
        if isinstance(devices, CannotRun) or not case.runs:
            return _not_run(devices)
        # An emulator is slow to start and to run, and has no chance in it.
        emulated = any(device.emulated for device in devices)
        if seen_failing and not emulated:
            self.runner.reset()
        rounds = 1 if emulated else _PATIENT_REPEATS if seen_failing else _REPEATS
        rounded = False
        for again, number, device in product(range(rounds), range(len(case.runs)), devices):
            if again and device.guard:  # An overrun has no chance in it either.
                continue
            first = self._call_alone(built, number, device)
            if _judge(case.runs[number], number, device, first).verdict is not Verdict.PASS:
                outcome = self._repeat(built, number, device, first)
                return self._with_overrun(self._on_reload(outcome, built, device), built, devices)
            if not isinstance(first, Fault) and not rounded:
                rounded = differs_by_rounding(case.runs[number].expected, first)
        return Outcome(Verdict.PASS, emulated=emulated, rounded=rounded)

    def _unsupported(self, case: Case, flags: Flags) -> Outcome | None:
        """The outcome of a case with types or values that the target does not have."""
        arrays = (array for run in case.runs[:1] for array in run.inputs)
        uses = uses_in(case.program) if case.program else (Use(DType.of(x)) for x in arrays)
        if use := self.support.lacking(uses, self.all_flags(flags)):
            return Outcome(Verdict.UNSUPPORTED, f"{self.target.name} has no {use}")
        devices = self.devices(flags)
        finite_only = isinstance(devices, tuple) and devices[0].finite_only
        if finite_only and case.runs and not any(run.finite for run in case.runs):
            reason = f"{self.target.name} promises nothing about infinities and NaNs"
            return Outcome(Verdict.UNSUPPORTED, reason)
        return None

    def _run(
        self, module: Module, function: str, devices: tuple[Device, ...] | CannotRun
    ) -> list[Outcome] | None:
        """The outcomes of a function's cases, or `None` if one of several caused a fault."""
        group = module.functions[function]
        if isinstance(devices, CannotRun) or not group[0].runs:
            return [_not_run(devices)] * len(group)
        outcomes = [Outcome(Verdict.PASS, emulated=devices[0].emulated)] * len(group)
        runs = max(len(case.runs) for case in group)
        # Real runs cost next to nothing, and each is another chance for a race to show.
        turns = max(runs, len(devices)) if devices[0].emulated else runs * len(devices)
        for turn in range(turns):
            device = devices[turn % len(devices)]
            numbers = [turn % len(case.runs) for case in group]
            returned = self.runner.call(module.binary, device, _call(function, group, numbers))
            if isinstance(returned, Fault):
                if len(group) == 1 and outcomes[0].verdict.is_bug:
                    return outcomes
                run = group[0].runs[numbers[0]]
                return [_judge(run, numbers[0], device, returned)] if len(group) == 1 else None
            results = iter(returned)
            for place, (case, number) in enumerate(zip(group, numbers, strict=True)):
                got = list(islice(results, len(case.runs[number].expected)))
                if outcomes[place].verdict is Verdict.PASS:
                    outcomes[place] = _judge(case.runs[number], number, device, got)
        return outcomes

    def _has_guards(self, flags: Flags) -> bool:
        """One case may have overrun into another, which guard pages show once they are apart."""
        devices = self.devices(flags)
        return isinstance(devices, tuple) and any(device.guard for device in devices)

    def _call_alone(
        self, module: Module, number: int, device: Device, *, reload: bool = False
    ) -> Returned:
        [(function, group)] = module.functions.items()
        call = _call(function, group, [number])
        return self.runner.call(module.binary, device, replace(call, fresh=call.fresh or reload))

    def _on_reload(self, outcome: Outcome, module: Module, device: Device) -> Outcome:
        """Mark a wrong result that takes an earlier call, which `iree-run-module` cannot make."""
        number, rate = outcome.run, outcome.rate or 1
        if number is None or not outcome.verdict.is_wrong_result or device.emulated:
            return outcome
        [[case]] = module.functions.values()
        firsts = (self._call_alone(module, number, device, reload=True) for _ in range(_RELOADS))
        judged = (_judge(case.runs[number], number, device, x) for x in firsts)
        if rate < _TELLING_RATE or any(x.verdict.is_bug for x in judged):
            return outcome
        message = f"{outcome.message} (never in the first call after loading)"
        return replace(outcome, later_call=True, message=message)

    def _with_overrun(self, outcome: Outcome, module: Module, devices: Sequence[Device]) -> Outcome:
        """Mark a failure that comes of an overrun."""
        if outcome.run is None or outcome.guarded or not outcome.verdict.may_be_overrun:
            return outcome
        calls = (self._call_alone(module, outcome.run, x) for x in devices if x.guard)
        if not any(isinstance(x, Fault) and x.kind is FaultKind.CRASH for x in calls):
            return outcome
        message = f"{outcome.message} (guard pages show an access outside a buffer)"
        return replace(outcome, guarded=True, message=message)

    def _repeat(self, module: Module, number: int, device: Device, first: Returned) -> Outcome:
        """Repeat a run that failed, to see whether it always fails in the same way."""
        [[case]] = module.functions.values()
        run = case.runs[number]
        outcome = _judge(run, number, device, first)
        if outcome.verdict.is_wrong_result and case.work(run) > device.trusted_work:
            return Outcome(Verdict.UNSUPPORTED, f"it is wrong, but {device.name} cuts loops short")
        if outcome.verdict.is_wrong_result and case.program and run.computed:
            second_opinion = evaluate(case.program, run.inputs, blas=False)
            if compare(run.expected, [result.value for result in second_opinion]):
                raise InternalError("NumPy gives different answers with BLAS and without it")
        if not outcome.verdict.is_bug or outcome.verdict is Verdict.TIMEOUT or device.emulated:
            return outcome

        def repeats(count: int) -> list[Returned]:
            return [self._call_alone(module, number, device) for _ in range(count)]

        results = [first, *repeats(_REPEATS - 1)]
        if len(set(map(_fingerprint, results))) == 1:
            return outcome
        results += repeats(_PATIENT_REPEATS - _REPEATS) if outcome.verdict.is_wrong_result else []
        wrong = sum(_judge(run, number, device, x).verdict.is_bug for x in results)
        verdict = Verdict.FLAKY if outcome.verdict.is_wrong_result else outcome.verdict
        message = f"{outcome.message} (varies; failed in {wrong} of {len(results)} runs)"
        return replace(outcome, verdict=verdict, message=message, rate=wrong / len(results))


def _call(function: str, group: Sequence[Case], numbers: Sequence[int]) -> Call:
    runs = [(case, case.runs[number]) for case, number in zip(group, numbers, strict=True)]
    return Call(
        function,
        tuple(argument for case, run in runs for argument in case.arguments(run)),
        tuple(type_ for case, run in runs for type_ in case.result_types(run)),
        sum(case.work(run) for case, run in runs),
        fresh=any(case.program is None for case in group),
        shared=len(group) > 1,
    )


def _judge(run: Run, number: int, device: Device, returned: Returned) -> Outcome:
    passed = Outcome(Verdict.PASS, emulated=device.emulated)
    failed = replace(
        passed, run=number, device=tuple(device.tool_flags), guarded=bool(device.guard)
    )
    if isinstance(returned, Fault):
        # A status starts with the line of IREE's source that raised it, and may end in a trace.
        message = re.sub(r"^.*?\.(c|cc|h):\d+: ", "", returned.message.partition("\n")[0])
        return replace(
            failed,
            verdict=_RUN_VERDICTS[returned.kind],
            message=message,
            signature=generalize(message.partition("; while ")[0]),
            log=returned.log or returned.message,
        )
    if device.finite_only and not run.finite:
        return passed
    if difference := compare(run.expected, returned):
        message = f"{difference} ({device.remark})" if device.remark else str(difference)
        wrong = replace(failed, verdict=Verdict.MISMATCH, message=message, difference=difference)
        return replace(wrong, got=tuple(returned))
    return passed


def _compile_outcome(rejected: Rejected) -> Outcome:
    failure = rejected.failure
    if failure.cause is Cause.BAD_FLAG:
        raise UserError(f"iree-compile rejects the flags: {failure.message}")
    verdict = _COMPILE_VERDICTS[failure.cause]
    # The parser has too many messages to know them all, but two parsers agreeing is proof enough.
    if failure.cause is Cause.ERROR and not failure.failing_pass and not rejected.case.parses:
        verdict = Verdict.UNSUPPORTED
    message = ": ".join(filter(None, [failure.failing_pass, failure.message]))
    return Outcome(
        verdict, message, failure.signature, failure.log, failing_pass=failure.failing_pass
    )


def _not_run(devices: tuple[Device, ...] | CannotRun) -> Outcome:
    reason = devices.reason if isinstance(devices, CannotRun) else "it has no inputs to run on"
    return Outcome(Verdict.COMPILED, f"not run: {reason}")


def _fingerprint(returned: Returned) -> FaultKind | tuple[bytes, ...]:
    return returned.kind if isinstance(returned, Fault) else tuple(x.tobytes() for x in returned)
