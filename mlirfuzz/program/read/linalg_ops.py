"""Rules for `linalg`. A structured op's maps and body are MLIR's own, whatever its name."""

from dataclasses import replace

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import linalg

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import variables
from mlirfuzz.program.build import identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Structured
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read.attributes import indexing_map, integers
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Frame, Meaning, Rule, as_scalar, result_type, segments
from mlirfuzz.program.read.retired import SPELLING
from mlirfuzz.program.scalar import Apply, Element, LoopIndex


def _structured(frame: Frame, op: ir.Operation) -> list[Meaning]:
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
    place = graph.linalg("generic", operands, maps, reductions, *map(as_scalar, body))

    node = graph.nodes[place]
    assert isinstance(node, Structured)
    name = op.attributes[SPELLING].value if SPELLING in op.attributes else op.name
    if _may_be_spelled(name := name.removeprefix("linalg."), node, dtypes):
        graph.nodes[place] = replace(node, name=name)
    later = enumerate(operands[node.input_count + 1 :], 1)
    return [place, *(graph.add(model.LaterResult(graph.type(x), (place,), n)) for n, x in later)]


def _may_be_spelled(name: str, op: Structured, dtypes: list[DType]) -> bool:
    """Whether rendering the op under `name` would give these maps and this body again."""
    if row := NAMED_OPS.get(name):
        bodies = [(row.body(dtypes, unsigned=x),) for x in {False, row.free_maps}]
        return op.yields in bodies and (row.free_maps or op.maps == row.maps(*row.steps(op.maps)))
    moves = name in ("fill", "copy", "transpose", "broadcast")
    return moves and op.yields == (scalar.cast(Element(0, dtypes[0]), dtypes[-1]),)


def _softmax(frame: Frame, op: ir.Operation) -> Meaning:
    graph, source = frame.graph, frame.node(op.operands[0])
    shape, dtype = graph.shape(source), graph.type(source).dtype
    axis = op.attributes["dimension"].value
    every = identity_map(len(shape))
    others, row_shape = (x[:axis] + x[axis + 1 :] for x in (every, shape))
    first, second = Element(0, dtype), Element(1, dtype)

    def reduce(tensor: int, stem: str, start: float) -> int:
        operands = tensor, graph.fill(row_shape, start, dtype)
        reductions = [number == axis for number in range(len(shape))]
        body = scalar.arith(stem, first, second)
        return graph.structured("generic", operands, [every, others], reductions, body)

    def by_row(tensor: int, rows: int, body: Apply) -> int:
        operands = tensor, rows, graph.empty(shape, dtype)
        maps = every, others, every
        return graph.structured("generic", operands, maps, [False] * len(shape), body)

    power = Apply("math.exp", (scalar.arith("sub", first, second),), dtype)
    powers = by_row(source, reduce(source, "max", -np.inf), power)
    return by_row(powers, reduce(powers, "add", 0), Apply("arith.divf", (first, second), dtype))


def _tiled(frame: Frame, op: ir.Operation) -> Meaning:
    packs = op.name == "linalg.pack"
    source, into = op.operands[0], op.operands[1]
    operands = tuple(map(frame.node, [source, *(segments(op)[2] if packs else [])]))
    rank = len(frame.shape(source if packs else into))
    order = integers(op, "outer_dims_perm") or tuple(range(rank))
    kind = model.Pack if packs else model.Unpack
    type_ = result_type(op, frame.shape(into))
    return frame.graph.add(kind(type_, operands, integers(op, "inner_dims_pos"), order))


RULES: dict[str, Rule] = {
    "linalg": _structured,
    "linalg.index": lambda _, op: LoopIndex(op.attributes["dim"].value),
    "linalg.softmax": _softmax,
    "linalg.pack": _tiled,
    "linalg.unpack": _tiled,
}
