"""Rules for `linalg`. A structured op's maps and body are MLIR's own, whatever its name."""

from contextlib import suppress
from dataclasses import replace

from iree.compiler import ir
from iree.compiler.dialects import linalg

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import variables
from mlirfuzz.program.build import identity_map
from mlirfuzz.program.composites.reductions import ArgCompare
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Structured
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read.attributes import indexing_map, integers, uninterpreted
from mlirfuzz.program.read.composite_ops import read_composite
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, as_scalar, result_type, segments
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.read.retired import SPELLING
from mlirfuzz.program.scalar import Element, LoopIndex


def _structured(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    graph, attributes = frame.graph, linalg.get_indexing_maps(op)
    if attributes is None:
        raise Unreadable
    if not len(op.results):
        raise Unreadable("it writes to a buffer")
    maps = [indexing_map(attribute.value) for attribute in attributes]
    operands = [frame.node(value) for value in op.operands]
    dtypes = [graph.type(operand).dtype for operand in operands]
    body = frame.run(op.regions[0], [Element(n, dtype) for n, dtype in enumerate(dtypes)])
    if op.name == "linalg.generic":
        reductions = ["reduction" in str(kind) for kind in op.attributes["iterator_types"]]
    else:
        kept = set[str]().union(*map(variables, maps[-1]))
        reductions = [f"d{n}" not in kept for n in range(attributes[0].value.n_dims)]
    index = graph.linalg("generic", operands, maps, reductions, *map(as_scalar, body))

    node = graph.nodes[index]
    assert isinstance(node, Structured)
    name = op.attributes[SPELLING].value if SPELLING in op.attributes else op.name
    if _may_be_spelled(name := name.removeprefix("linalg."), node, dtypes):
        graph.nodes[index] = replace(node, name=name)
    graph.annotate(index, uninterpreted(op))
    return _results(graph, index, operands[node.input_count :])


def _results(graph: Graph, index: int, inits: list[int]) -> list[Meaning]:
    return [*graph.results(index, [graph.type(init) for init in inits[1:]])]


def _may_be_spelled(name: str, op: Structured, dtypes: list[DType]) -> bool:
    """Whether rendering the op under `name` would give these maps and this body again."""
    if row := NAMED_OPS.get(name):
        bodies = [(row.body(dtypes, unsigned=x),) for x in {False, row.free_maps}]
        return op.yields in bodies and (row.free_maps or op.maps == row.maps(*row.steps(op.maps)))
    moves = name in ("fill", "copy", "transpose", "broadcast")
    return moves and op.yields == (scalar.cast(Element(0, dtypes[0]), dtypes[-1]),)


def _arg_compare(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    with suppress(Unreadable):
        return read_composite(ArgCompare, frame, op)
    graph, axis = frame.graph, op.attributes["dimension"].value
    values, positions, best, best_position, base = segments(op)
    operands = [frame.node(value) for value in values + positions + best + best_position]
    new, *given, old, old_position = (
        Element(n, graph.type(x).dtype) for n, x in enumerate(operands)
    )
    counted = (
        scalar.arith("add", frame.scalar(base[0]), LoopIndex(axis)) if base else LoopIndex(axis)
    )
    position = given[0] if given else scalar.cast(counted, old_position.dtype)
    wins = as_scalar(frame.run(op.regions[0], [new, old])[0])
    yields = scalar.select(wins, new, old), scalar.select(wins, position, old_position)
    every = identity_map(len(graph.shape(operands[0])))
    maps = [every] * (len(operands) - 2) + [every[:axis] + every[axis + 1 :]] * 2
    index = graph.linalg("generic", operands, maps, [n == axis for n in range(len(every))], *yields)
    return _results(graph, index, operands[-2:])


def _loop_index(_: ReadFrame, op: ir.Operation) -> Meaning:
    return LoopIndex(op.attributes["dim"].value)


def _tiled(frame: ReadFrame, op: ir.Operation) -> Meaning:
    packs = op.name == "linalg.pack"
    source, into = op.operands[0], op.operands[1]
    operands = tuple(map(frame.node, [source, *(segments(op)[2] if packs else [])]))
    rank = len(frame.shape(source if packs else into))
    order = integers(op, "outer_dims_perm") or tuple(range(rank))
    kind = model.Pack if packs else model.Unpack
    type_ = result_type(op, frame.shape(into))
    axes = integers(op, "inner_dims_pos")
    return frame.graph.add(kind(type_, operands, axes, order, attributes=uninterpreted(op)))


RULES: dict[str, Rule] = {
    "linalg": _structured,
    "linalg.index": _loop_index,
    "iree_linalg_ext.index": _loop_index,
    "linalg.pack": _tiled,
    "linalg.unpack": _tiled,
    "iree_linalg_ext.arg_compare": _arg_compare,
}
