"""One dispatch of a model as a case of its own."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from mlirfuzz.bisect.dispatches.result import fails_alike
from mlirfuzz.cases.case import InputSet, Judge, OpaqueCase
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.dispatch.alone import as_dispatch, as_function, tensor_operands
from mlirfuzz.dispatch.flow import Dispatch
from mlirfuzz.dispatch.reference import DispatchJudge, to_array
from mlirfuzz.interpret.errors import Stopped
from mlirfuzz.program.dtypes import Array
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.reprint import reprint


def check_alone(
    checker: Checker,
    flags: Flags,
    judge: DispatchJudge,
    dispatch: Dispatch,
    variables: Mapping[str, Array] | None,
    verdict: Verdict,
) -> Failing:
    """The plainest form of the dispatch that has this verdict, or else its most faithful form.

    Without `variables`, the values that it received, it is only compiled.
    """
    values, input_sets = judge.likely_scalars(dispatch), list[InputSet]()
    if variables is not None:
        with suppress(Stopped):
            operands = judge.operands(dispatch, variables)
            values = {x.name: to_array(operands[x.name], x.type) for x in dispatch.operands}
            inputs = [values[operand.name] for operand in tensor_operands(dispatch)]
            input_set = InputSet(inputs, partial(judge.expected, dispatch, operands))
            input_set.expected()
            input_sets.append(input_set)
    for text in _forms(checker, judge, dispatch, values):
        case = OpaqueCase(
            text, input_sets=tuple(input_sets), judge=Judge.NUMPY if input_sets else Judge.NONE
        )
        outcome = checker.confirm(case, flags)
        if fails_alike(verdict, outcome.verdict):
            break
    return Failing(case, flags, outcome)


def _forms(
    checker: Checker, judge: DispatchJudge, dispatch: Dispatch, values: Mapping[str, Array]
) -> Iterator[bytes]:
    for form in as_function, as_dispatch:
        with suppress(Stopped):
            generic = form(judge.module, dispatch, values)
            yield reprint(checker.iree, generic, checker.timeout) or generic
