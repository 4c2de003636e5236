"""The verdict on one run of a dispatch."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlirfuzz.bisect.dispatches.result import DispatchResult
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.dispatch.reference import DispatchJudge, comparable
from mlirfuzz.dispatch.tracing import Execution
from mlirfuzz.interpret.errors import InvalidProgram, Stopped
from mlirfuzz.interpret.values import interleaved, lift
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.exactness import EXACT
from mlirfuzz.oracle.expected import Expected, is_conclusive, judged_share, scale
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.device import Device


def judge_execution(
    judge: DispatchJudge, execution: Execution, device: Device, location: str
) -> DispatchResult:
    dispatch = execution.dispatch
    result = DispatchResult(dispatch.name, location, Verdict.INCONCLUSIVE)
    got = list(map(comparable, execution.results()))
    try:
        operands = judge.operands(dispatch, execution.variables())
        inputs = [interleaved(lift(value)).value for value in operands.values()]
        result = replace(result, non_finite=_new_non_finite(inputs, got))
        expected = judge.expected(dispatch, operands, device.exactness, got)
    except Stopped as reason:
        return replace(result, message=str(reason))
    values = [each.value for each in expected]
    if device.finite_only and not all(np.isfinite(x).all() for x in [*inputs, *values]):
        return replace(result, message="the device promises nothing about infinities and NaNs")
    result = replace(result, error=relative_error(expected, got), allowed=_allowed(expected))
    if difference := compare(expected, got):
        # No loop nest has more iterations than its result's elements times its largest input's.
        most_work = max(x.size for x in values) * max((x.size for x in inputs), default=1)
        if most_work > device.trusted_work:
            return replace(result, message=f"it is wrong, but {device.name} cuts loops short")
        return replace(result, verdict=Verdict.MISMATCH, message=str(difference))
    if is_conclusive(expected):
        return replace(result, verdict=Verdict.PASS)
    share = judged_share(expected)
    return replace(result, message=f"a fault could have shown in {share:.0%} of the elements")


def undefined_behaviour(judge: DispatchJudge, execution: Execution) -> str | None:
    """Why the inputs are to blame for a dispatch that did not finish, if they are."""
    try:
        operands = judge.operands(execution.dispatch, execution.variables())
        judge.expected(execution.dispatch, operands, EXACT)
    except InvalidProgram as error:
        return f"its result is not defined on these inputs: {error}"
    except Stopped:
        pass
    return None


def relative_error(expected: Sequence[Expected], got: Sequence[Array]) -> float:
    """The greatest error of any defined element, as a share of its size. A stray NaN is 1."""
    greatest = 0.0
    for reference, array in zip(expected, got, strict=True):
        value, found = (x.astype(np.float64) for x in (reference.value, array))
        if value.shape != found.shape:
            return 1.0
        differs = (found != value) & ~(np.isnan(found) & np.isnan(value))
        if reference.radius is not None:
            differs &= np.isfinite(reference.radius)
        with np.errstate(all="ignore"):
            errors = (abs(found - value) / scale(value))[differs]
        greatest = max(greatest, np.nan_to_num(errors, nan=1, posinf=1).max(initial=0))
    return float(greatest)


def _allowed(expected: Sequence[Expected]) -> float:
    """The median among the elements that may be rounded at all."""
    with np.errstate(all="ignore"):
        shares = [
            (x.radius / scale(x.value))[x.radius > 0] for x in expected if x.radius is not None
        ]
    medians = [np.median(share) for share in shares if share.size]
    return float(np.nan_to_num(max(medians, default=0), nan=1, posinf=1))


def _new_non_finite(inputs: Sequence[Array], results: Sequence[Array]) -> str:
    def has(test: np.ufunc, arrays: Iterable[Array]) -> bool:
        return any(test(array).any() for array in arrays)

    if has(np.isnan, results):
        return "" if has(np.isnan, inputs) else "NaN"
    return "infinity" if has(np.isinf, results) and not has(np.isinf, inputs) else ""
