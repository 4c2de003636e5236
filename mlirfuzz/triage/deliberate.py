"""Wrong results that IREE gives on purpose. They are labelled, and are not counted as bugs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mlirfuzz.cases.case import ProgramCase
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.expected import is_conclusive
from mlirfuzz.program import scalar
from mlirfuzz.program.edit import inline
from mlirfuzz.program.model import Node, Program, Structured
from mlirfuzz.targets.target import Target


@dataclass(frozen=True)
class _Substitution:
    """On one family of targets, IREE computes each of some scalar ops as another."""

    family: str
    ops: Mapping[str, str]
    reason: str


_SUBSTITUTIONS = [
    _Substitution(
        "rocm",
        {"arith.maximumf": "arith.maxnumf", "arith.minimumf": "arith.minnumf"},
        "ConvertToROCDL drops NaNs from maximumf and minimumf, to work around a fault in LLVM",
    ),
]


def deliberate_reason(target: Target, failing: Failing) -> str:
    """Why IREE means to give this very result, if it does."""
    case, outcome = failing.case, failing.outcome
    if not isinstance(case, ProgramCase) or not outcome.got:
        return ""
    [input_set] = case.only(outcome.input_set).input_sets
    for each in (x for x in _SUBSTITUTIONS if x.family == target.family):
        program = inline(case.program)
        changed = Program(tuple(_substituted(x, each.ops) for x in program.nodes), program.results)
        expected = evaluate(changed, input_set.inputs) if changed != program else None
        if expected and is_conclusive(expected) and not compare(expected, outcome.got):
            return each.reason
    return ""


def _substituted(node: Node, ops: Mapping[str, str]) -> Node:
    def change(step: scalar.Scalar) -> scalar.Scalar:
        if isinstance(step, scalar.Apply) and step.op in ops:
            return replace(step, op=ops[step.op])
        return step

    if not isinstance(node, Structured):
        return node
    return replace(node, yields=tuple(scalar.rewrite(step, change) for step in node.yields))
