"""Whether a model can meet a failure, and whether the failure needs its front end."""

from collections.abc import Iterator
from contextlib import suppress

from mlirfuzz.cases.case import Case, GeneratedCase, InputSet, ProgramCase
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.frontends.dialects import FRONT_ENDS, Dialect, Unspellable
from mlirfuzz.frontends.restate import leaves_non_finite_open, restate
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.traits import Traits
from mlirfuzz.toolchain.front_ends import lacking_ops


def dialect_of(case: Case) -> Dialect:
    return case.dialect if isinstance(case, ProgramCase) else Dialect.LINALG


def dialect_traits(dialect: Dialect) -> Traits:
    """The front ends whose lowerings a case goes through. IREE lowers ONNX by way of torch."""
    passed = {dialect, Dialect.TORCH} if dialect is Dialect.ONNX else {dialect}
    return frozenset(x.value for x in passed - {Dialect.LINALG})


def front_end_in(traits: Traits) -> str:
    """The front end that a case of these traits is written in, or an empty string."""
    return next((x.value for x in reversed(FRONT_ENDS) if x in traits), "")


def through_front_end(checker: Checker, failing: Failing) -> Failing | None:
    """The same failure in a front end: the case itself, or else the first restated case with it."""
    case = failing.case.only(failing.outcome.input_set)
    if dialect_of(case) is not Dialect.LINALG:
        return failing
    # Each try at a compile that hangs would take the whole timeout.
    if not isinstance(case, ProgramCase) or failing.outcome.verdict is Verdict.TIMEOUT:
        return None
    tries = (_failing_alike(checker, failing, other) for other in _restated(checker, case))
    return next(filter(None, tries), None)


def needs_front_end(checker: Checker, failing: Failing) -> bool:
    """Whether the case is in a front end, and the same program in linalg does not fail alike."""
    case = failing.case
    if not isinstance(case, ProgramCase) or case.dialect is Dialect.LINALG:
        return False
    in_linalg = GeneratedCase(case.program, input_sets=case.input_sets)
    return _failing_alike(checker, failing, in_linalg) is None


def _restated(checker: Checker, case: ProgramCase) -> Iterator[Case]:
    if any(node.attributes for node in case.program.nodes):  # No front end has lowering configs.
        return
    for dialect in FRONT_ENDS:
        with suppress(Unspellable, NoReference):
            program, kept = restate(case.program, dialect, lacking_ops(checker.iree, dialect))
            input_sets = [
                InputSet.of(program, [x.inputs[n] for n in kept]) for x in case.input_sets
            ]
            if all(x.finite for x in input_sets) or not leaves_non_finite_open(program, dialect):
                yield GeneratedCase(program, dialect=dialect, input_sets=tuple(input_sets))


def _failing_alike(checker: Checker, failing: Failing, other: Case) -> Failing | None:
    flaky = failing.outcome.verdict is Verdict.FLAKY
    outcome = checker.confirm(other, failing.flags, seen_failing=flaky)
    if not outcome.verdict.is_bug or not same_failure(failing.outcome, outcome):
        return None
    return Failing(other, failing.flags, outcome)
