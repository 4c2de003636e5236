"""`iree_linalg_ext`: attention and its relatives, in the steps of the `Attention` composite."""

from collections.abc import Sequence
from functools import partial

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.decompose import decomposed
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule
from mlirfuzz.interpret.structured import (
    LoopNest,
    loop_sizes,
    region_body,
    run_everywhere,
    run_loops,
)
from mlirfuzz.interpret.values import Value, shape_of
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composites.attention import Attention, rescaled
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import arith, function
from mlirfuzz.program.terms import Term, pointwise, reduction


def _loops(op: Op) -> list[tuple[int, ...]]:
    """The loop along each axis of each operand."""
    maps: list[AffineMap] = list(op.attr("indexing_maps"))
    if any(None in map_.loops for map_ in maps):
        raise CannotInterpret("an indexing map has an expression in it")
    return [tuple(loop for loop in map_.loops if loop is not None) for map_ in maps]


def _attention(frame: Frame, op: Op, *operands: Value) -> list[Bounded]:
    if op.attr("is_causal", False):
        raise CannotInterpret("it has the attribute is_causal")
    is_online, loops = op.name.endswith("online_attention"), _loops(op)
    dtypes = [type_.dtype for type_ in op.operand_types]
    first_init = len(operands) - (3 if is_online else 1)
    if len(loops) < len(operands):  # The first releases had no map for the scale.
        loops.insert(3, ())
    maps = [AffineMap.of_loops(op.attr("indexing_maps")[0].dims, each) for each in loops]
    loop_sizes(maps, [shape_of(operand) for operand in operands])
    if not op.attr("decomposition_config", {}).get("use_exp2", True) and is_online:
        raise CannotInterpret("it does not use base 2")
    query, key, value, _, *mask, result = loops[: first_init + 1]
    attention = Attention(query, key, value, result, dtypes[first_init], *mask)
    wide = dtypes[first_init] if is_online else DType.F32

    def score(build: Builder, nodes: Sequence[int]) -> list[int]:
        return [attention.scores(build, nodes, wide).node]

    def finish(build: Builder, nodes: Sequence[int]) -> Sequence[int]:
        scores = Term(nodes[-1], attention.score_loops)
        if not is_online:
            return [attention.weighted_mean(build, scores, nodes)]
        before = list(map(Term, nodes[first_init:-1], loops[first_init:]))
        return [term.node for term in attention.weighted_sums(build, scores, nodes, before)]

    [scores] = decomposed(frame, score, operands, dtypes)
    scores = _modified(frame, op, scores, attention.score_loops, wide)
    return decomposed(frame, finish, [*operands, scores], [*dtypes, wide])


def _modified(frame: Frame, op: Op, scores: Bounded, loops: Sequence[int], wide: DType) -> Bounded:
    """The scores after the op's region, which sees them as IREE does: scaled, and in base 2."""
    if not op.regions or len(op.regions[0].entry.ops) == 1 == len(op.regions[0].entry.arguments):
        return scores
    if op.regions[0].entry.argument_types[0].dtype is not wide:
        raise CannotInterpret(f"its region does not take {wide}")
    used = {inner.attr("dim") for inner in op.children() if inner.name.endswith(".index")}
    if not used <= set(loops):
        raise CannotInterpret("its region takes the index of a loop that the scores do not have")
    region = region_body(frame, op.regions[0])

    def body(elements: Sequence[Value], indices: Sequence[Value]) -> Sequence[Value]:
        by_loop = dict(zip(loops, indices, strict=True))
        return region(elements, [by_loop.get(loop) for loop in range(max(loops) + 1)])

    return run_everywhere(body, [scores], shape_of(scores))[0]


def _exp_reduction(frame: Frame, op: Op, *operands: Value) -> list[Bounded]:
    """A generic op whose first input is exponentiated, against the maximum in its first init."""
    loops, dtypes = _loops(op), [type_.dtype for type_ in op.operand_types]
    init_count = len(op.regions[0].entry.ops[-1].operands)
    first_init = len(operands) - init_count

    def prepare(build: Builder, nodes: Sequence[int]) -> list[int]:
        terms = list(map(Term, nodes, loops))
        scores, old_peak = terms[0], terms[first_init]
        peak = reduction(build, [scores], old_peak.loops, "max")
        terms[first_init] = peak = pointwise(build, [peak, old_peak], partial(arith, "max"))
        terms[0] = pointwise(
            build, [scores, peak], lambda x, top: function("math.exp2", arith("sub", x, top))
        )
        for number in op.attr("exp_reduced_operands"):
            terms[first_init + number] = rescaled(build, terms[first_init + number], old_peak, peak)
        return [term.node for term in terms]

    reductions = ["reduction" in str(kind) for kind in op.attr("iterator_types")]
    nest = LoopNest(op.attr("indexing_maps"), reductions, op.operand_types, init_count)
    loop_sizes(nest.maps, [shape_of(operand) for operand in operands])
    prepared = decomposed(frame, prepare, operands, dtypes)
    return run_loops(frame, nest, region_body(frame, op.regions[0]), prepared)


RULES: dict[str, Rule] = {
    "iree_linalg_ext.attention": _attention,
    "iree_linalg_ext.online_attention": _attention,
    "iree_linalg_ext.exp_reduction": _exp_reduction,
}
