"""A quick reference for a model, which can show that it passes but never that it fails.

The full reference samples many legal implementations. A result that is as close to one evaluation
as those are to each other would pass anyway, and most right results are.
"""

from collections.abc import Sequence
from dataclasses import replace

from mlirfuzz.cases.case import Case, InputSet, Judge
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.source import Source, open_interpreted
from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import Stopped
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.run import run_function
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.given import closely
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array


def with_quick_reference(
    case: Case,
    source: Source,
    inputs: Sequence[Array],
    given: Sequence[Expected] | None,
    options: CaseOptions,
) -> Case | None:
    """The case with a narrow radius around the given results, or else around one evaluation."""
    if options.atol is not None or options.rtol is not None:
        return None
    try:
        values = [x.value for x in given] if given else _evaluated(source, inputs, options)
    except (NoReference, Stopped):
        return None
    expected = list(map(closely, values))
    judge = Judge.GIVEN if given else Judge.INTERPRETER
    return replace(case, input_sets=(InputSet(inputs, lambda _: expected),), judge=judge)


def _evaluated(source: Source, inputs: Sequence[Array], options: CaseOptions) -> list[Array]:
    found = source.interpreted or open_interpreted(
        source.linalg,
        source.function,
        options.iree,
        options.flags,
        options.timeout,
        lowered=source.lowered,
    )
    machine = Machine(found.module, RULES, seconds=options.timeout, parameters=source.parameters)
    results = zip(run_function(machine, found.function, inputs), found.result_types, strict=True)
    return [result.value.astype(type_.dtype.numpy) for result, type_ in results]
