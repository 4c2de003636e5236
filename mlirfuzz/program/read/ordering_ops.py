"""Rules for the sort, top-k, scan and scatter ops of `iree_linalg_ext`."""

from iree.compiler import ir

from mlirfuzz.program import model
from mlirfuzz.program.composites.indexing import batch_rank
from mlirfuzz.program.read.attributes import uninterpreted
from mlirfuzz.program.read.composite_ops import Parsed
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule
from mlirfuzz.program.scalar import Element


def _operands(parsed: Parsed) -> list[int]:
    return [parsed.operand(number) for number in range(parsed.operand_count)]


def _add(parsed: Parsed, node: model.Ordering, *later: int) -> list[Meaning]:
    """The results of the node. Those after the first have the types of the nodes `later`."""
    graph = parsed.build
    first = graph.annotate(graph.add(node), uninterpreted(parsed.op))
    return [*graph.results(first, [graph.type(x) for x in later])]


def _sort(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    parsed, graph = Parsed(frame, op), frame.graph
    data = _operands(parsed)[: len(op.results)]
    [region] = parsed.body(*(Element(n, graph.dtype(data[n // 2])) for n in range(2 * len(data))))
    stable = parsed.has("is_stable") and bool(parsed.integer("is_stable"))
    node = model.Sort(graph.type(data[0]), tuple(data), parsed.integer("dimension"), region, stable)
    return _add(parsed, node, *data[1:])


def _top_k(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    parsed, graph = Parsed(frame, op), frame.graph
    first_wins = op.name == "iree_linalg_ext.topk"
    if parsed.operand_count != 3 or len(op.results) != 2:
        raise Unreadable("it is given indices, or returns none")
    if not first_wins and not parsed.has("is_sorted"):
        raise Unreadable("its results are in no order")
    source, values, indices = _operands(parsed)
    [region] = parsed.body(Element(0, graph.dtype(source)), Element(1, graph.dtype(source)))
    axis = parsed.integer("dimension")
    node = model.TopK(graph.type(values), (source, values, indices), axis, region, first_wins)
    return _add(parsed, node, indices)


def _scan(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    parsed, graph = Parsed(frame, op), frame.graph
    source, _, start = _operands(parsed)
    [region] = parsed.body(Element(0, graph.dtype(source)), Element(1, graph.dtype(source)))
    axis, inclusive = parsed.integer("dimension"), bool(parsed.integer("inclusive"))
    node = model.Scan(graph.type(source), (source, start), axis, region, inclusive)
    return [*_add(parsed, node), Unreadable("its accumulator is used", op.name)]


def _scatter(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    parsed, graph = Parsed(frame, op), frame.graph
    if parsed.operand_count != 3 or parsed.integers("dimension_map") != (0,):
        raise Unreadable("a mask, or indices into several axes")
    updates, indices, original = _operands(parsed)
    dtype, picks = graph.dtype(original), graph.shape(indices)
    if len(picks) == batch_rank(graph.shape(original), graph.shape(updates)):
        indices = graph.split(indices, len(picks) - 1, picks[-1], 1)
    [region] = parsed.body(Element(0, dtype), Element(1, dtype))
    unique = bool(parsed.integer("unique_indices"))
    return _add(
        parsed, model.Scatter(graph.type(original), (updates, indices, original), region, unique)
    )


RULES: dict[str, Rule] = {
    "iree_linalg_ext.scan": _scan,
    "iree_linalg_ext.scatter": _scatter,
    "iree_linalg_ext.sort": _sort,
    "iree_linalg_ext.topk": _top_k,
    "iree_linalg_ext.topk_v2": _top_k,
}
