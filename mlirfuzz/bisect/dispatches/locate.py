"""Running a model once with its dispatches traced, and judging each on what it really received.

Rounding errors then do not build up with depth, so the bounds stay sharp in a model of any size.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import zip_longest

from mlirfuzz.bisect.dispatches.alone import check_alone
from mlirfuzz.bisect.dispatches.cause import WrongResult, explain
from mlirfuzz.bisect.dispatches.result import DispatchBisection, DispatchResult, Origin
from mlirfuzz.bisect.dispatches.verdicts import judge_execution, undefined_behaviour
from mlirfuzz.bisect.trial import try_case
from mlirfuzz.cases.case import Case, InputSet
from mlirfuzz.cases.open import OpenedCase
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.cases.parameters import open_parameters
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.judge import call_failure, compile_outcome, not_run
from mlirfuzz.dispatch.flow import Dispatch, FlowModel, from_flow, to_flow
from mlirfuzz.dispatch.reference import DispatchJudge
from mlirfuzz.dispatch.tracing import Trace, is_traceable, read_trace, with_traces
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.device import Call, Device, Fault
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.diagnostics import SOURCE_NAME, Failure
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.process import scratch

Progress = Callable[[str], None]


def bisect_dispatches(
    checker: Checker,
    opened: OpenedCase,
    flags: Flags,
    *,
    baseline: Checker | None = None,
    file_name: str = SOURCE_NAME,
    progress: Progress = lambda _: None,
) -> DispatchBisection:
    """With a `baseline`, a dispatch counts only if that IREE gets it right."""
    case, iree, timeout = opened.unjudged, checker.iree, checker.timeout
    progress("Forming dispatches")
    model = to_flow(iree, case.text(), checker.all_flags(flags), timeout)
    if isinstance(model, Failure):
        outcome = compile_outcome(case, model)
        cause = Origin.BEFORE_DISPATCHES if outcome.verdict.is_bug else None
        return DispatchBisection(outcome, cause=cause, detail="the compiler fails before that")
    parameters = open_parameters(case.parameters, {}, timeout) if case.parameters else None
    judge = DispatchJudge(model.module, parameters, timeout)
    search = _Search(checker, baseline, opened, flags, model, judge, file_name, progress)
    progress(f"Compiling {len(model.dispatches)} dispatches with tracing")
    binary = from_flow(iree, with_traces(model), checker.all_flags(flags), timeout)
    return search.in_compiler(binary) if isinstance(binary, Failure) else search.at_run_time(binary)


@dataclass(frozen=True)
class _Search:
    checker: Checker
    baseline: Checker | None
    opened: OpenedCase
    flags: Flags
    model: FlowModel
    judge: DispatchJudge
    file_name: str
    progress: Progress

    def in_compiler(self, failure: Failure) -> DispatchBisection:
        """Find the dispatch that does not compile. Those that the log names are tried first."""
        self.progress("Compiling without tracing")
        outcome = self.checker.confirm(replace(self.opened.unjudged, input_sets=()), self.flags)
        if not outcome.failed_to_compile:
            message = f"it does not compile with tracing: {failure.message}"
            return DispatchBisection(Outcome(Verdict.UNSUPPORTED, message))
        dispatches = self.model.dispatches
        results = [
            self._result(x, Verdict.UNSUPPORTED, "the model does not compile") for x in dispatches
        ]
        first_uses = {x.name: number for number, x in reversed(list(enumerate(dispatches)))}
        for name in sorted(first_uses, key=lambda x: (x not in failure.log, first_uses[x])):
            number = first_uses[name]
            self.progress(f"Compiling {name} alone")
            alone = check_alone(
                self.checker, self.flags, self.judge, dispatches[number], None, outcome.verdict
            )
            verdict, message = alone.outcome.verdict, alone.outcome.message
            results[number] = self._with_baseline(
                self._result(dispatches[number], verdict, message), alone
            )
            if verdict is outcome.verdict and self._counts(results[number]):
                return DispatchBisection(outcome, tuple(results), number, alone, Origin.DISPATCH)
        detail = "no dispatch fails alone in the same way"
        return self._against_baseline(
            DispatchBisection(outcome, tuple(results), None, None, Origin.UNKNOWN, detail)
        )

    def at_run_time(self, binary: bytes) -> DispatchBisection:
        devices, inputs = self.checker.devices(self.flags), self._first_inputs()
        if isinstance(devices, CannotRun) or inputs is None:
            return DispatchBisection(not_run(devices), notes=self.opened.case.notes)
        with ExitStack() as traces:
            device = devices[0]
            trace, fault = traces.enter_context(self._traced(binary, device, inputs))
            found = self._judge_dispatches(trace, fault, device)
            if found.first_bad is not None or (fault and not found.outcome.verdict.is_bug):
                return found
            case, outcome = self._check_whole()
            if fault and not outcome.verdict.is_bug:
                message = f"it fails only with tracing: {fault.message}"
                unsupported = Outcome(Verdict.UNSUPPORTED, message)
                return replace(found, outcome=unsupported, cause=None, detail="")
            if fault:
                return self._against_baseline(replace(found, outcome=outcome))
            if not outcome.verdict.is_bug:
                return replace(found, outcome=outcome, notes=case.notes)
            # It may have failed on other inputs, on a thread pool or with waves in another order.
            inputs = case.input_sets[outcome.input_set or 0].inputs
            suspects = [x for x in devices if tuple(x.tool_flags) == outcome.device and not x.guard]
            for device in (x for x in suspects if x is not devices[0] or outcome.input_set):
                trace, fault = traces.enter_context(self._traced(binary, device, inputs))
                found = self._judge_dispatches(trace, fault, device)
                if found.first_bad is not None or fault:
                    return found
            return self._explain(found, outcome, trace, device)

    def _check_whole(self) -> tuple[Case, Outcome]:
        """The model with a reference, and its outcome as the user compiles it, without tracing."""
        cache = CompileCache()

        def checked(case: Case) -> Outcome:
            self.progress("Checking the model without tracing")
            return self.checker.check([case], self.flags, cache=cache).outcomes[case]

        self.progress("Working out the model's result")
        quick = self.opened.add_quick_reference()
        if quick and (outcome := checked(quick)).verdict is Verdict.PASS:
            return quick, outcome
        self.progress("Working out how much the model's result may vary")
        return self.opened.case, checked(self.opened.case)

    def _first_inputs(self) -> Sequence[Array] | None:
        if self.opened.inputs is not None:
            return self.opened.inputs
        self.progress("Making up inputs")
        return next((input_set.inputs for input_set in self.opened.case.input_sets), None)

    @contextmanager
    def _traced(
        self, binary: bytes, device: Device, inputs: Sequence[Array]
    ) -> Iterator[tuple[Trace, Outcome | None]]:
        """The trace of one call, and the outcome of that call if it did not return."""
        self.progress(f"Running on {device.name or device.chip or device.uri}")
        case = self.opened.unjudged
        input_set = InputSet(inputs, lambda _: ())
        arguments, work = tuple(case.arguments(input_set)), case.work(input_set)
        with scratch() as folder:
            call = Call(
                case.function,
                arguments,
                (),
                work,
                fresh=True,
                parameters=case.parameters,
                trace=folder,
            )
            returned = self.checker.runner.call(binary, device, call)
            self.checker.runner.reset()  # It holds the weights.
            fault = call_failure(case, 0, device, returned) if isinstance(returned, Fault) else None
            yield read_trace(self.model, folder), fault

    def _judge_dispatches(
        self, trace: Trace, fault: Outcome | None, device: Device
    ) -> DispatchBisection:
        results: list[DispatchResult] = []
        first_bad, first_alone = None, None
        # A kernel that the baseline gets wrong once is not tried on it again.
        baseline_verdicts: dict[str, Verdict | None] = {}
        for number, execution in enumerate(trace.executions):
            dispatch = execution.dispatch
            self.progress(f"Judging dispatch {number + 1} of {len(trace.executions)}")
            if execution.after is None:
                if fault and (reason := undefined_behaviour(self.judge, execution)):
                    fault = Outcome(Verdict.INCONCLUSIVE, reason)
                stop = fault or Outcome(Verdict.INCONCLUSIVE, "its results were not traced")
                result = self._result(dispatch, stop.verdict, stop.message)
            else:
                result = judge_execution(self.judge, execution, device, self._location(dispatch))
            if result.verdict.is_bug and dispatch.name in baseline_verdicts:
                result = replace(result, baseline=baseline_verdicts[dispatch.name])
            elif result.verdict.is_bug and first_bad is None:
                self.progress(f"Checking {dispatch.name} alone")
                alone = check_alone(
                    self.checker,
                    self.flags,
                    self.judge,
                    dispatch,
                    execution.variables(),
                    result.verdict,
                )
                if fault and device.emulated and not alone.outcome.verdict.is_wrong_result:
                    # The emulator stopped in this dispatch, and ran none of the later ones.
                    results.append(self._result(dispatch, fault.verdict, fault.message))
                    first_bad, first_alone = (
                        (number, alone) if fault.verdict.is_bug else (None, None)
                    )
                    break
                result = self._with_baseline(result, alone)
                baseline_verdicts[dispatch.name] = result.baseline
                if self._counts(result):
                    first_bad, first_alone = number, alone
            results.append(result)
        untraced = (x for x in self.model.dispatches if not is_traceable(x))
        results += (
            self._result(x, Verdict.INCONCLUSIVE, "its types cannot be traced") for x in untraced
        )
        if first_bad is None:
            outcome = fault or Outcome(Verdict.PASS, emulated=device.emulated)
            cause = Origin.UNKNOWN if outcome.verdict.is_bug else None
            detail = "the module stops outside its dispatches" if cause else ""
            return DispatchBisection(outcome, tuple(results), cause=cause, detail=detail)
        culprit = results[first_bad]
        message = f"{culprit.name}: {culprit.message}"
        outcome = Outcome(culprit.verdict, message, input_set=0, emulated=device.emulated)
        return DispatchBisection(outcome, tuple(results), first_bad, first_alone, Origin.DISPATCH)

    def _explain(
        self, found: DispatchBisection, outcome: Outcome, trace: Trace, device: Device
    ) -> DispatchBisection:
        """Say why the model fails without tracing, where no dispatch is to blame."""
        case = self.opened.case
        found = self._against_baseline(replace(found, outcome=outcome, notes=case.notes))
        if not found.outcome.verdict.is_bug:
            return found
        if not outcome.verdict.is_wrong_result:
            detail = "it fails only with guard pages, or only without tracing"
            return replace(
                found, cause=Origin.UNKNOWN if outcome.guarded else Origin.SCHEDULING, detail=detail
            )
        self.progress("Following the error through the model")
        why = explain(WrongResult(case, self.flags, outcome, device.exactness, trace, self.judge))
        errors = [why.accumulated.get(execution) for execution in trace.executions]
        results = [replace(x, accumulated=y) for x, y in zip_longest(found.dispatches, errors)]
        unjudged = sum(result.verdict is not Verdict.PASS for result in results)
        if unjudged and why.cause is Origin.ROUNDING:
            detail = f"it is rounding, or one of the {unjudged} dispatches that did not pass"
            why = replace(why, cause=Origin.UNKNOWN, detail=detail)
        return replace(found, dispatches=tuple(results), cause=why.cause, detail=why.detail)

    def _against_baseline(self, found: DispatchBisection) -> DispatchBisection:
        """A failure of the whole model that the baseline shares is not reported."""
        if self.baseline is None:
            return found
        self.progress(f"Checking the model on IREE {self.baseline.iree.name}")
        theirs = try_case(self.baseline, self.opened.case, self.flags)
        if not theirs.verdict.is_bug:
            return found
        message = f"IREE {self.baseline.iree.name} fails too: {found.outcome.message}"
        outcome = Outcome(Verdict.INCONCLUSIVE, message)
        return replace(found, outcome=outcome, cause=None, detail="")

    def _with_baseline(self, result: DispatchResult, alone: Failing) -> DispatchResult:
        if self.baseline is None or not result.verdict.is_bug:
            return result
        return replace(result, baseline=try_case(self.baseline, alone.case, self.flags).verdict)

    @staticmethod
    def _counts(result: DispatchResult) -> bool:
        return result.baseline is None or not result.baseline.is_bug

    def _result(self, dispatch: Dispatch, verdict: Verdict, message: str) -> DispatchResult:
        return DispatchResult(dispatch.name, self._location(dispatch), verdict, message)

    def _location(self, dispatch: Dispatch) -> str:
        return self.model.location(dispatch, self.file_name)
