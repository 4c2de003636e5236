"""Rules for `linalg.softmax` and for attention, which have no body and take several steps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from iree.compiler import ir

from mlirfuzz.program.affine import Expr, loop, loop_of
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.read.attributes import indexing_map
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Frame, Meaning, Rule, as_scalar
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.scalar import Apply, Element, Literal, Scalar, arith, cast, select


@dataclass(frozen=True)
class _Term:
    """A tensor, and the loop that runs along each of its axes, as in an einsum."""

    node: int
    loops: tuple[int, ...]


def _step(
    graph: Graph, terms: Sequence[_Term], loops: tuple[int, ...], body: Scalar, start: float = 0
) -> _Term:
    """A tensor over `loops`. The terms' other loops are reduced, from `start`."""
    sizes: dict[int, Expr] = {}
    for term in terms:
        sizes |= zip(term.loops, graph.shape(term.node), strict=True)
    order = list(dict.fromkeys([*loops, *sizes]))
    shape, reductions = [sizes[n] for n in loops], [n not in loops for n in order]
    init = (
        graph.fill(shape, start, body.dtype) if any(reductions) else graph.empty(shape, body.dtype)
    )
    operands = [*terms, _Term(init, loops)]
    maps = [tuple(loop(order.index(n)) for n in term.loops) for term in operands]
    nodes = [term.node for term in operands]
    return _Term(graph.linalg("generic", nodes, maps, reductions, body), loops)


def _softmax(frame: Frame, op: ir.Operation) -> Meaning:
    graph, source = frame.graph, frame.node(op.operands[0])
    dtype, every = graph.type(source).dtype, tuple(range(len(graph.shape(source))))
    rows = tuple(n for n in every if n != op.attributes["dimension"].value)
    a, b = Element(0, dtype), Element(1, dtype)
    scores = _Term(source, every)
    peak = _step(graph, [scores], rows, arith("max", a, b), -math.inf)
    powers = _step(graph, [scores, peak], every, Apply("math.exp", (arith("sub", a, b),), dtype))
    total = _step(graph, [powers], rows, arith("add", a, b))
    return _step(graph, [powers, total], every, Apply("arith.divf", (a, b), dtype)).node


def _attention(frame: Frame, op: ir.Operation) -> Meaning:
    """In IREE's steps, base 2 and sums in f32, so that the bounds cover its rounding."""
    graph, wide = frame.graph, DType.F32
    query, key, value, _, *masks, result = _attention_terms(frame, op)
    narrow = graph.type(query.node).dtype
    if narrow.bits not in (16, 32) or any(graph.type(x.node).dtype != narrow for x in (key, value)):
        raise Unreadable("operands of mixed or 8-bit types")
    every = tuple(
        n for n in dict.fromkeys(query.loops + key.loops) if n in result.loops + value.loops
    )
    rows = tuple(n for n in every if n in result.loops)
    a, b, log2e = Element(0, wide), Element(1, wide), math.log2(math.e)
    product = arith("mul", cast(Element(0, narrow), wide), cast(Element(1, narrow), wide))
    contract = arith("add", Element(2, wide), product)

    scale = arith("mul", cast(frame.scalar(op.operands[3]), narrow), Literal(log2e, narrow))
    query = _step(graph, [query], query.loops, arith("mul", Element(0, narrow), scale))
    scores = _step(graph, [query, key], every, contract)
    if as_scalar(frame.run(op.regions[0], [a])[0]) != a:
        raise Unreadable("a region that changes the scores")
    for mask in masks:
        bias = Element(1, graph.type(mask.node).dtype)
        if bias.dtype.is_float:
            masked = arith("add", a, arith("mul", cast(bias, wide), Literal(log2e, wide)))
        else:
            masked = select(cast(bias, DType.I1), a, Literal(-math.inf, wide))
        scores = _step(graph, [scores, mask], every, masked)
    peak = _step(graph, [scores], rows, arith("max", a, b), wide.limits[0])
    power = Apply("math.exp2", (cast(arith("sub", a, b), narrow),), narrow)
    powers = _step(graph, [scores, peak], every, power)
    total = _step(graph, [powers], rows, arith("add", cast(Element(0, narrow), wide), b))
    mixed = _step(graph, [powers, value], result.loops, contract)
    mean = cast(Apply("arith.divf", (a, b), wide), graph.type(result.node).dtype)
    return _step(graph, [mixed, total], result.loops, mean).node


def _attention_terms(frame: Frame, op: ir.Operation) -> list[_Term]:
    if "is_causal" in op.attributes:
        raise Unreadable("is_causal")
    terms = []
    for value, attribute in zip(op.operands, op.attributes["indexing_maps"], strict=True):
        indices = indexing_map(attribute.value)
        loops = tuple(n for index in indices if (n := loop_of(index)) is not None)
        if len(loops) != len(indices):
            raise Unreadable(f"the map {attribute.value}")
        terms.append(_Term(frame.node(value), loops))
    return terms


RULES: dict[str, Rule] = {"linalg.softmax": _softmax, "iree_linalg_ext.attention": _attention}
