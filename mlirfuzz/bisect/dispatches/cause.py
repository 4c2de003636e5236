"""Why a model's result is wrong although none of its dispatches is."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mlirfuzz.bisect.dispatches.result import Origin
from mlirfuzz.bisect.dispatches.verdicts import relative_error
from mlirfuzz.cases.case import Case, Judge
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.cases.source import conversion_flags
from mlirfuzz.dispatch.reference import DispatchJudge, comparable, to_value
from mlirfuzz.dispatch.tracing import Execution, Trace
from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import CannotInterpret, Stopped
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import expected_results, public_functions, run_function
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import Value, interleaved, lift
from mlirfuzz.oracle.bounded import Bounded, exactly, is_undefined, undefined_where
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.exactness import Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.judge import expected_within
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.target import KEEP_F64
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import find_iree

_TO_LINALG = ("--compile-to=input", "--mlir-print-op-generic")


@dataclass(frozen=True)
class Explanation:
    """`accumulated` has the error that has built up by each execution, if that was worked out."""

    cause: Origin
    detail: str
    accumulated: dict[Execution, float] = field(default_factory=dict)


@dataclass(frozen=True)
class WrongResult:
    """A model's wrong `outcome`, and the trace of a run on the same inputs and device."""

    case: Case
    flags: Flags
    outcome: Outcome
    exactness: Exactness
    trace: Trace
    judge: DispatchJudge

    @property
    def inputs(self) -> Sequence[Array]:
        return self.case.input_sets[self.outcome.input_set or 0].inputs


class _BadHandover(Exception):
    """A value was not what the ops between the dispatches make of the dispatches' results."""


def explain(wrong: WrongResult) -> Explanation:
    """If each dispatch is right and received what it should, the result is a legal one for the IR
    at the flow level. Then either that IR is not the source's equal, or rounding is to blame."""
    exported = {wrong.trace.exported(op).tobytes() for op in wrong.trace.exports}
    if any(x.ndim and x.tobytes() not in exported for x in wrong.outcome.got):
        detail = "the result changes with tracing, which adds waits and keeps buffers apart"
        return Explanation(Origin.SCHEDULING, detail)
    accumulated: dict[Execution, float] = {}
    try:
        _replay(wrong)
        results = _interpret_flow(wrong, accumulated)
        return Explanation(*_compare_with_source(wrong, results), accumulated)
    except _BadHandover as handover:
        return Explanation(Origin.SCHEDULING, str(handover))
    except Stopped as reason:
        return Explanation(
            Origin.UNKNOWN, f"the model cannot be interpreted: {reason}", accumulated
        )


def _compare_with_source(wrong: WrongResult, flow_results: list[Array]) -> tuple[Origin, str]:
    case = wrong.case
    given = case.input_sets[wrong.outcome.input_set or 0].expected(wrong.exactness)
    source = given if case.judge in (Judge.NUMPY, Judge.INTERPRETER) else _source_results(wrong)
    if difference := compare(source, flow_results):
        return Origin.BEFORE_DISPATCHES, f"the IR at the flow level is wrong already: {difference}"
    if _are_finite([x.value for x in given]) and not _are_finite(wrong.outcome.got):
        return Origin.OVERFLOW, "the IR's own types cannot hold its values"
    if difference := compare(source, [x.value for x in given]):
        return Origin.FRONT_END, f"the linalg that IREE makes of it differs from them: {difference}"
    return Origin.ROUNDING, "every step is within its rounding, and these errors add up"


def _source_results(wrong: WrongResult) -> list[Expected]:
    """By the installed IREE's input conversion, which a fault of another IREE cannot reach."""
    judge, flags = wrong.judge, override((KEEP_F64,), conversion_flags(wrong.flags), _TO_LINALG)
    text = compile_source(find_iree(), wrong.case.text(), flags, judge.seconds, stack=False)
    if not isinstance(text, bytes):
        raise CannotInterpret("the installed IREE cannot lower it")
    function = public_functions(module := parse(text))[wrong.case.function]
    return expected_results(
        module, function, wrong.inputs, wrong.exactness, parameters=judge.parameters
    )


def _replay(wrong: WrongResult) -> None:
    """Run the ops between the dispatches on what the dispatches really returned."""

    def dispatch(
        frame: Frame, op: Op, execution: Execution, operands: Sequence[Value]
    ) -> list[Value]:
        values, received = dict(zip(op.operands, operands, strict=True)), execution.variables()
        for number, operand in enumerate(execution.dispatch.operands):
            if operand.name in received and (
                difference := _difference(
                    values[operand.name], operand.type, received[operand.name]
                )
            ):
                position = wrong.trace.executions.index(execution)
                place = f"dispatch {position}, {execution.dispatch.name}"
                raise _BadHandover(f"{place}, received a wrong operand {number}: {difference}")
        return list(map(to_value, execution.results(), op.result_types))

    def export(frame: Frame, op: Op, *operands: Value) -> Value:
        if op in wrong.trace.exports and (
            difference := _difference(operands[0], op.operand_types[0], wrong.trace.exported(op))
        ):
            raise _BadHandover(f"a result is not what the last dispatches gave: {difference}")
        return RULES[op.name](frame, op, *operands)

    _run(wrong, dispatch, {"hal.tensor.export": export})


def _interpret_flow(wrong: WrongResult, accumulated: dict[Execution, float]) -> list[Array]:
    """The results by the interpreter alone, and the device's distance from it at each step."""

    def dispatch(
        frame: Frame, op: Op, execution: Execution, operands: Sequence[Value]
    ) -> list[Value]:
        # Bounds would soon be wider than the values, and only cost time.
        results = list(map(_without_bounds, RULES[op.name](frame, op, *operands)))
        expected = list(map(_expected, results, op.result_types))
        accumulated[execution] = relative_error(expected, [*map(comparable, execution.results())])
        return results

    results = zip(_run(wrong, dispatch, {}), wrong.outcome.got, strict=True)
    return [result.value.astype(got.dtype) for result, got in results]


def _run(
    wrong: WrongResult,
    traced_rule: Callable[[Frame, Op, Execution, Sequence[Value]], list[Value]],
    rules: dict[str, Rule],
) -> list[Bounded]:
    """Interpret the model at the flow level, with `traced_rule` for each traced dispatch."""
    waiting: dict[Op, deque[Execution]] = defaultdict(deque)
    for execution in wrong.trace.executions:
        waiting[execution.dispatch.op].append(execution)

    def dispatch(frame: Frame, op: Op, *operands: Value) -> Value:
        frame.machine.started = time.process_time()  # The time limit is for each dispatch.
        if waiting[op]:
            return traced_rule(frame, op, waiting[op].popleft(), operands)
        return RULES[op.name](frame, op, *operands)

    machine = replace(wrong.judge.machine(), rules={**RULES, **rules, "flow.dispatch": dispatch})
    function = public_functions(machine.module)[wrong.case.function]
    return run_function(machine, function, wrong.inputs)


def _difference(value: Value, type_: IrType, found: Array) -> str | None:
    difference = compare([_expected(value, type_)], [comparable(found)])
    return str(difference).removeprefix("result 0").lstrip(": ") if difference else None


def _expected(value: Value, type_: IrType) -> Expected:
    return expected_within(interleaved(lift(value)), type_.dtype)


def _without_bounds(value: Bounded) -> Bounded:
    return undefined_where(is_undefined(value), exactly(value.value))


def _are_finite(arrays: Sequence[Array]) -> bool:
    return all(np.isfinite(array).all() for array in arrays)
