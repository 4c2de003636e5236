"""The syntax that not every IREE release parses, with a tiny program to probe for each."""

from mlirfuzz.program import model
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap, Program, Structured, Type
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.render import spelling


def probes() -> dict[str, Program]:
    """A program for each spelling, which a compiler parses only if it has that spelling."""
    found = {"pack": _pack()}
    for row in NAMED_OPS.values():
        left, *others = row.maps()
        for maps in [(left, *others), ((*left[:-2], *left[:-3:-1]), *others)][: 1 + row.free_maps]:
            program = _unit_op(row, maps)
            op = program.nodes[-1]
            assert isinstance(op, Structured)
            found.setdefault(spelling(op), program)
    return found


def _unit_op(row: NamedOp, maps: tuple[IndexingMap, ...]) -> Program:
    build = Builder()
    operands = [
        build.scalar(0, DType.I32)
        if row.quantized and not indexing
        else build.input([1] * len(indexing), DType.I32)
        for indexing in maps
    ]
    return build.finish(build.named(row, operands, maps))


def _pack() -> Program:
    build = Builder()
    source = build.input([1], DType.I32)
    return build.finish(build.add(model.Pack(Type((1, 1), DType.I32), (source,), (0,), (0,))))
