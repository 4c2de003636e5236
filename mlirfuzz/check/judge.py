"""From what the compiler and the runner did to an `Outcome`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mlirfuzz.cases.case import Case, Judge, OpaqueCase, ProgramCase
from mlirfuzz.cases.configs import has_drawn_config
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.errors import UserError
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.expected import is_conclusive, judged_share
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.device import Device, Fault, FaultKind, Returned
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.support import Use, uses_in
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.diagnostics import Cause, Failure, generalize
from mlirfuzz.toolchain.flags import Flags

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


def unsupported(setup: Setup, case: Case, flags: Flags) -> Outcome | None:
    """The outcome of a case with types or values that the target does not have."""
    if isinstance(case, ProgramCase):
        uses = list(uses_in(case.program))
    else:
        uses = [Use(DType.of(array)) for first in case.input_sets[:1] for array in first.inputs]
    all_flags, target = setup.all_flags(flags), setup.target
    if use := setup.support.lacking(uses, all_flags):
        refused = not target.rules_out(setup.iree, all_flags, use.dtype)
        message = f"{target.name} has no {use}"
        return Outcome(Verdict.UNSUPPORTED, message, message * refused, refused=refused)
    devices = setup.devices(flags)
    finite_only = isinstance(devices, tuple) and devices[0].finite_only
    if finite_only and case.input_sets and not any(x.finite for x in case.input_sets):
        reason = f"{target.name} promises nothing about infinities and NaNs"
        return Outcome(Verdict.UNSUPPORTED, reason)
    return None


def compile_outcome(case: Case, failure: Failure) -> Outcome:
    if failure.cause is Cause.BAD_FLAG:
        raise UserError(f"iree-compile rejects the flags: {failure.message}")
    verdict = _COMPILE_VERDICTS[failure.cause]
    # The parser has too many messages to know them all, but two parsers agreeing is proof enough.
    unparsed = isinstance(case, OpaqueCase) and not case.parses
    if failure.cause is Cause.ERROR and not failure.failing_pass and unparsed:
        verdict = Verdict.UNSUPPORTED
    # The tuner's constraints are a search space, and no promise that every config compiles.
    if isinstance(case, ProgramCase) and has_drawn_config(case.program):
        reason = f"the compiler refuses the config, in {failure.failing_pass or 'no known pass'}"
        return Outcome(Verdict.UNSUPPORTED, reason, log=failure.log)
    is_parse_error = verdict is Verdict.UNSUPPORTED and not failure.failing_pass and failure.lines
    where = f"line {failure.lines[0]}" if is_parse_error else failure.failing_pass
    return Outcome(
        verdict,
        ": ".join(filter(None, [where, failure.message])),
        failure.signature,
        failure.log,
        failure.failing_pass,
        refused=failure.cause is Cause.REFUSAL,
    )


def not_run(devices: Sequence[Device] | CannotRun) -> Outcome:
    reason = devices.reason if isinstance(devices, CannotRun) else "it has no inputs to run on"
    return Outcome(Verdict.COMPILED, f"not run: {reason}")


def call_failure(case: Case, number: int, device: Device, returned: Returned) -> Outcome | None:
    """What is wrong with one call of `case` on its input set `number`, if anything is."""
    failed = Outcome(
        Verdict.MISMATCH,
        input_set=number,
        device=tuple(device.tool_flags),
        emulated=device.emulated,
        guarded=bool(device.guard),
        hidden_from_tools=bool(device.guard),  # Until confirming it shows otherwise.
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
    input_set = case.input_sets[number]
    if device.finite_only and not input_set.finite:
        return None
    expected = input_set.expected(device.exactness)
    if (difference := compare(expected, returned)) is None:
        return None
    return replace(
        failed,
        message=device.explain(str(difference), returned),
        difference=difference,
        got=tuple(returned),
        judged=judged_share(expected),
    )


def clean_outcome(case: Case, device: Device) -> Outcome:
    """The outcome of a case none of whose calls failed: a pass, if a fault could have shown."""
    inconclusive = Outcome(Verdict.INCONCLUSIVE, emulated=device.emulated)
    if case.judge is Judge.PLAIN_BUILD:
        message = "it agrees with a plain CPU build, which may be wrong in the same way"
        return replace(inconclusive, message=message, judged=0.0)
    judged = 0.0
    for input_set in (x for x in case.input_sets if not device.finite_only or x.finite):
        expected = input_set.expected(device.exactness)
        if is_conclusive(expected):
            return Outcome(Verdict.PASS, emulated=device.emulated, judged=judged_share(expected))
        judged = max(judged, judged_share(expected))
    signature = "too little of the result can be judged"
    message = f"{signature}: a fault could have shown in {judged:.0%} of the elements"
    return replace(inconclusive, message=message, signature=signature, judged=judged)
