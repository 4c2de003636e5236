"""A rule for each composite op that IREE's dialects have, which hands it to the op's own `read`."""

from dataclasses import dataclass
from functools import partial

from iree.compiler import ir

from mlirfuzz.program.composite import NativeOp
from mlirfuzz.program.model import IndexingMap
from mlirfuzz.program.read.attributes import indexing_map, integers, uninterpreted
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, as_scalar
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.registry import NATIVE_OPS
from mlirfuzz.program.scalar import Gather, Scalar, walk


@dataclass(frozen=True)
class Parsed:
    """The `ParsedOp` of an operation."""

    frame: ReadFrame
    op: ir.Operation

    @property
    def build(self) -> Graph:
        return self.frame.graph

    @property
    def operand_count(self) -> int:
        return len(self.op.operands)

    def operand(self, number: int) -> int:
        return self.frame.node(self.op.operands[number])

    def has(self, attribute: str) -> bool:
        return attribute in self.op.attributes

    def integer(self, attribute: str) -> int:
        return int(self.op.attributes[attribute].value)

    def integers(self, attribute: str) -> tuple[int, ...]:
        return integers(self.op, attribute)

    def indexing_maps(self) -> list[IndexingMap]:
        return [indexing_map(entry.value) for entry in self.op.attributes["indexing_maps"]]

    def body(self, *arguments: Scalar) -> list[Scalar]:
        yields = [as_scalar(x) for x in self.frame.run(self.op.regions[0], arguments)]
        if any(isinstance(step, Gather) for step in walk(*yields)):
            raise Unreadable("a region that uses a value from outside")
        return yields


def read_composite(kind: type[NativeOp], frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    if not len(op.results):
        raise Unreadable("it writes to a buffer")
    composite, operands = kind.read(Parsed(frame, op))
    results = frame.graph.composite(composite, *operands)
    frame.graph.annotate(results[0], uninterpreted(op))
    return [*results]


RULES: dict[str, Rule] = {kind.mlir_name: partial(read_composite, kind) for kind in NATIVE_OPS}
