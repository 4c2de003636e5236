"""The syntax that not every IREE release parses, with a tiny program to probe for each."""

from random import Random

from mlirfuzz.generate.layers import add_layer
from mlirfuzz.generate.options import select
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.program import model
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.composites.ordering import TopKOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap, Program, Structured, Type
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.registry import COMPOSITES, SPELLED_OPS
from mlirfuzz.program.render import render, spelling


def probes() -> dict[str, str]:
    """A function for each spelling, which a compiler parses only if it has that spelling."""
    found = {"pack": render(_pack(), function="pack")}

    def add(name: str, program: Program, lacking: list[str]) -> None:
        found.setdefault(name, render(program, lacking, f"probe{len(found)}"))

    for row in NAMED_OPS.values():
        left, *others = row.maps()
        transposed = (*left[:-2], *left[:-3:-1])
        for first in [left, transposed] if row.free_maps else [left]:
            program = unit_op(row, (first, *others))
            op = program.nodes[-1]
            assert isinstance(op, Structured)
            add(spelling(op), program, [])
    for kind in SPELLED_OPS:
        names = [f"{kind.name} {syntax}" for syntax in kind.syntaxes]
        for number, name in enumerate(names):
            add(name, _example(kind), names[:number])
    # Under its own name, an op that a release lacks is not drawn at all.
    for name in "scatter", "scan":
        add(name, _example(COMPOSITES[name]), [])
    add("sort ins", _example(COMPOSITES["sort"]), [])
    build = Builder()
    add(
        "topk_v2",
        build.finish(*build.composite(TopKOp(0, 1, True, False), build.input([2], DType.F32))),
        [],
    )
    return found


def _example(kind: type[CompositeOp]) -> Program:
    sketch = Sketch(Random(0), select(dtypes=["f32", "i8"]))
    return sketch.draft(*add_layer(sketch, kind))[0]


def unit_op(row: NamedOp, maps: tuple[IndexingMap, ...]) -> Program:
    """The op alone, with every dim of size 1."""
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
