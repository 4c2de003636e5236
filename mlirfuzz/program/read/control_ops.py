"""Rules for `scf` loops and branches."""

from collections.abc import Sequence
from dataclasses import replace

from iree.compiler import ir

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import variable, variables
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composites.control import Branch, Loop
from mlirfuzz.program.edit import without_unused_inputs
from mlirfuzz.program.model import Program
from mlirfuzz.program.read.attributes import is_tensor
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, as_scalar, known
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.read.limits import MOST_UNROLLED
from mlirfuzz.program.scalar import Apply, Gather


def _for(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    low, high, step, *inits = op.operands
    first, end, stride = map(frame.size, (low, high, step))
    if not (isinstance(first, int) and isinstance(end, int) and isinstance(stride, int)):
        raise Unreadable("the number of its trips is not a constant")
    if str(low.type) != "index" or not 0 <= first < end or stride <= 0:
        raise Unreadable("it does not count up an index from zero or more")
    body = _LoopBody(frame, inits)
    counter = frame.graph.dim(variable(body.counter) * stride + first)
    results = frame.run(op.regions[0], [counter, *body.carried])
    return body.loop(results, len(range(first, end, stride)), "for", high)


def _while(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    """Only a loop whose last value counts from 0 up to a constant."""
    graph, (*inits, first) = frame.graph, op.operands
    if str(first.type) != "index" or frame.size(first) != 0:
        raise Unreadable("its last value is not a counter")
    body = _LoopBody(frame, inits)
    trip = variable(body.counter)
    state: list[Meaning] = [*body.carried, graph.dim(trip)]
    condition, *passed = frame.run(op.regions[0], state)
    test = as_scalar(condition)
    counts = isinstance(test, Apply) and test.predicate == "slt" and test.args[0] == state[-1]
    trips = graph.size(test.args[1]) if isinstance(test, Apply) and counts else None
    if passed != state or not isinstance(trips, int) or trips < 1:
        raise Unreadable("the number of its trips is not a constant")
    *results, following = frame.run(op.regions[1], state)
    if graph.size(as_scalar(following)) != trip + 1:
        raise Unreadable("its last value is not a counter")
    comparison = list(op.regions[0].blocks[0])[-1].operands[0].owner
    return [
        *body.loop(results, trips, "while", comparison.operands[1]),
        graph.dim(trips),
    ]


class _LoopBody:
    """Stands in for the carried tensors while a loop's regions are read."""

    def __init__(self, frame: ReadFrame, inits: Sequence[ir.Value]) -> None:
        if not inits or not all(is_tensor(init.type) for init in inits):
            raise Unreadable("it carries scalars, or nothing")
        self.graph = graph = frame.graph
        self.inits = [frame.node(init) for init in inits]
        self.counter = f"t{frame.reading.nesting}"
        self.start = len(graph.nodes)
        self.carried = [graph.add(model.Empty(graph.type(init), ())) for init in self.inits]

    def loop(self, results: list[Meaning], trips: int, form: str, bound: ir.Value) -> list[Meaning]:
        [body], captured = _outline(self.graph, self.start, self.carried, [results])
        if any(self.counter in variables(dim) for node in body.nodes for dim in node.type.shape):
            raise Unreadable("a shape changes from one trip to the next")
        if trips * sum(1 for _ in body.all_nodes()) > MOST_UNROLLED:
            raise Unreadable(f"unrolled, it has more than {MOST_UNROLLED:,} ops")
        hidden = getattr(bound.owner, "name", "") == "util.optimization_barrier"
        op = Loop(body, trips, self.counter, form, hidden)
        return [*self.graph.composite(op, *self.inits, *captured)]


def _if(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    graph, condition = frame.graph, frame.scalar(op.operands[0])
    if not len(op.results):
        raise Unreadable("it is there for its effects")
    if isinstance(fixed := graph.size(condition), int):
        return frame.run(op.regions[0 if fixed else 1], [])
    sources = [graph.nodes[x.operand] for x in scalar.walk(condition) if isinstance(x, Gather)]
    # Both arms must be valid at once, which they need not be if a size chooses between them.
    if not sources or any(isinstance(node, model.Size) for node in sources):
        raise Unreadable("its condition depends on a size or an index")
    if not all(is_tensor(result.type) for result in op.results):
        raise Unreadable("it returns a scalar")
    test, start = frame.node(op.operands[0]), len(graph.nodes)
    arms = [frame.run(region, []) for region in op.regions]
    (taken, other), captured = _outline(graph, start, [], arms)
    return [*graph.composite(Branch(taken, other), test, *captured)]


def _outline(
    graph: Graph, start: int, parameters: list[int], arms: Sequence[Sequence[Meaning]]
) -> tuple[list[Program], list[int]]:
    """A program for each list of results, made of the nodes from index `start` on.

    The programs take the `parameters`, and then the earlier nodes that they use. Returns those too.
    """
    results = [[known(meaning) for meaning in arm] for arm in arms]
    ends = [[x for x in arm if isinstance(x, int)] for arm in results]
    inside = [index for index in range(start, len(graph.nodes)) if index not in parameters]
    used = [
        *(x for index in inside for x in graph.nodes[index].operands),
        *(x for arm in ends for x in arm),
    ]
    captured = list(dict.fromkeys(index for index in used if index < start))
    build = Builder()
    copies = {x: build.add(model.Input(graph.type(x), ())) for x in [*parameters, *captured]}
    for index in inside:
        node = graph.nodes[index]
        copies[index] = build.add(replace(node, operands=tuple(copies[x] for x in node.operands)))
    bodies = [build.finish(*(copies[x] for x in arm)) for arm in ends]
    bodies, kept = without_unused_inputs(bodies, len(parameters))
    return bodies, [captured[number - len(parameters)] for number in kept[len(parameters) :]]


RULES: dict[str, Rule] = {"scf.for": _for, "scf.if": _if, "scf.while": _while}
