"""Putting a whole program into a loop, a branch or a function."""

from collections.abc import Sequence

from mlirfuzz.generate.options import OPERAND_TYPES
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.program import model
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composites.control import Branch, FunctionCall, Loop, draw_form
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import without_unused_inputs
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.scalar import arith, function
from mlirfuzz.program.terms import pointwise, term


def wrapped(sketch: Sketch, results: Sequence[int]) -> Sequence[int]:
    """The results, as computed inside one of the forms that the user has selected, if any is."""
    kinds = [kind for kind in (FunctionCall, Branch, Loop) if kind in sketch.options.layers]
    whole = sketch.finish(*results)
    if not kinds or any(type_.dtype not in OPERAND_TYPES for type_ in whole.result_types):
        return results
    [body], kept = without_unused_inputs([whole])
    operands, kind = [whole.inputs[number] for number in kept], sketch.rng.choice(kinds)
    if kind is FunctionCall:
        return sketch.composite(FunctionCall(body, inlined=False), *operands)
    if kind is Branch:
        op = Branch(body, _zeros(body))
        return sketch.composite(op, _usually_true(sketch), *operands)
    totals = [sketch.fill(type_.shape, 0, type_.dtype) for type_ in whole.result_types]
    loop = Loop(_accumulating(body), 2, "t0", draw_form(sketch, *totals), sketch.chance(0.5))
    return sketch.composite(loop, *totals, *operands)


def _usually_true(sketch: Sketch) -> int:
    """A branch that is seldom taken would test little."""
    either = pointwise(
        sketch,
        [term(sketch, sketch.input((), DType.I1)) for _ in range(2)],
        lambda x, y: function("arith.ori", x, y),
    )
    return sketch.add(model.Extract(Type((), DType.I1, scalar=True), (either.node,), ()))


def _inputs(build: Builder, types: Sequence[Type]) -> list[int]:
    return [build.add(model.Input(type_, ())) for type_ in types]


def _zeros(body: Program) -> Program:
    build = Builder()
    _inputs(build, body.input_types)
    return build.finish(*(build.fill(x.shape, 0, x.dtype) for x in body.result_types))


def _accumulating(body: Program) -> Program:
    """A loop body that adds the program's results to its first inputs."""
    build = Builder()
    totals = _inputs(build, body.result_types)
    pairs = zip(totals, build.include(body, _inputs(build, body.input_types)), strict=True)
    sums = (
        pointwise(build, [term(build, x), term(build, y)], lambda a, b: arith("add", a, b))
        for x, y in pairs
    )
    return build.finish(*(total.node for total in sums))
