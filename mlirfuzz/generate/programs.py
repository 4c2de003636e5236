"""Drawing a whole program: an anchor, and the ops around it."""

from collections.abc import Sequence
from functools import partial
from random import Random

from mlirfuzz.generate import consumers, producers
from mlirfuzz.generate.anchors import add_op, draw_layout, shuffled
from mlirfuzz.generate.backward import FORWARD_OPS, add_backward_data, add_backward_weights
from mlirfuzz.generate.geometry import draw_geometry
from mlirfuzz.generate.given import add_problem
from mlirfuzz.generate.large import add_large_aligned
from mlirfuzz.generate.layers import (
    add_convolution_block,
    add_layer,
    add_transformer_block,
    apply_layer,
    draw_kind,
)
from mlirfuzz.generate.options import OPERAND_TYPES, GeneratorOptions
from mlirfuzz.generate.quantized import add_int8_pipeline
from mlirfuzz.generate.sizes import MAX_ELEMENTS, weighted
from mlirfuzz.generate.sketch import Consumer, Sketch, Step
from mlirfuzz.generate.types import draw_types
from mlirfuzz.generate.wrappers import wrapped
from mlirfuzz.program.model import Extents, LaterResult, Program
from mlirfuzz.program.named import NAMED_OPS, Family, NamedOp

# Matmuls and plain convs have the most code generation behind them.
_FAMILIES = {Family.MATMUL: 4.5, Family.CONV: 3.0, Family.DEPTHWISE: 1.7, Family.POOLING: 0.8}
# How often each kind of anchor is drawn. Over half of all programs keep a conv or a matmul.
_NAMED, _LAYERS = 78, 80
_RECIPES = {
    "generic": 11,
    "backward_weights": 4,
    "backward_data": 2,
    "int8_pipeline": 4,
    "large_aligned": 1.5,
    "transformer_block": 1.2,
    "convolution_block": 0.8,
}
# The share of layers among the ops that follow an anchor.
_LAYERS_AFTER_LAYER, _LAYERS_AFTER_OTHERS = 0.6, 0.15
# How many producers and consumers join the anchor. Most bugs need one or two, and each costs time.
_STEPS = {0: 25, 1: 42, 2: 21, 3: 7, 4: 3, 6: 2}
# The share of programs whose inputs and outputs are in another memory order.
_PERMUTED = 0.05
# The share of programs that are put whole into a loop, a branch or a function.
_WRAPPED = 0.03
# Loops, branches and calls are nested at most this deep.
_DEEPEST = 2


def draw_program(
    rng: Random, options: GeneratorOptions, index: int = 0
) -> tuple[Program, list[Extents]]:
    """A valid program, and for each of its runs the sizes of its dynamic extents.

    `index` counts the cases of a sweep, and says whose turn it is among the user's own shapes.
    """
    sketch = Sketch(rng, options, draw_nested_op)
    if options.problems:
        turn, number = divmod(index, len(options.problems))
        return sketch.draft(add_problem(sketch, options.problems[number], exact=turn == 0))
    anchor = _draw_anchor(sketch)
    after = _switch_on(sketch, _LAYERS_AFTER_LAYER if anchor == "layer" else _LAYERS_AFTER_OTHERS)
    values = list(_add_anchor(sketch, anchor))
    for _ in range(3 * sketch.steps if after else 0):  # A consumer may not suit the value.
        # Now and then a value has two users.
        value = values[-2] if len(values) > 1 and sketch.chance(0.12) else values[-1]
        type_ = sketch.type(value)
        is_large = sketch.elements(type_.shape) > 2 * MAX_ELEMENTS
        if not sketch.steps or type_.dtype not in OPERAND_TYPES or is_large:
            break
        sketch.steps -= 1
        values += (results := rng.choice(after)(sketch, value))
        if not results:
            sketch.steps += 1
    used = {x for node in sketch.nodes if not isinstance(node, LaterResult) for x in node.operands}
    results = [x for x in values if x not in used or sketch.chance(0.08)]
    return sketch.draft(*(wrapped(sketch, results) if sketch.chance(_WRAPPED) else results))


def draw_nested_op(sketch: Sketch, value: int) -> Sequence[int]:
    """Any one op for the body of a loop, a branch or a function."""
    if sketch.elements(sketch.shape(value)) > MAX_ELEMENTS:
        return ()
    if sketch.options.layers and sketch.depth < _DEEPEST and sketch.chance(0.4):
        return apply_layer(draw_kind(sketch), sketch, value)
    # Requantizing needs a sample of the values, which a nested program does not know.
    weights = consumers.CONSUMERS | {consumers.requantize: 0}
    return _consume(weighted(sketch.rng, weights), sketch, value)


def _switch_on(sketch: Sketch, layer_share: float) -> list[Step]:
    """Switch on a few kinds of op, so that rare kinds meet. Returns those after the anchor."""
    rng = sketch.rng
    if sketch.chance(_PERMUTED):
        sketch.steps, sketch.producers = 3, [producers.transpose]
        return [partial(_consume, consumers.transpose)]
    sketch.steps = weighted(rng, _STEPS)
    kinds = rng.randint(1, sketch.steps + 1)
    before = sum(sketch.chance(0.35) for _ in range(kinds))
    sketch.producers = [weighted(rng, producers.PRODUCERS) for _ in range(before)]
    return [
        partial(apply_layer, draw_kind(sketch))
        if sketch.options.layers and sketch.chance(layer_share)
        else partial(_consume, weighted(rng, consumers.CONSUMERS))
        for _ in range(kinds - before)
    ]


def _consume(consumer: Consumer, sketch: Sketch, value: int) -> Sequence[int]:
    result = consumer(sketch, value)
    return () if result is None else (result,)


def _draw_anchor(sketch: Sketch) -> str:
    options = sketch.options
    weights = {recipe: _RECIPES[recipe] for recipe in options.recipes}
    if options.ops:
        weights["named"] = _NAMED
    if options.layers:
        weights["layer"] = _LAYERS
    return weighted(sketch.rng, weights)


def _add_anchor(sketch: Sketch, anchor: str) -> Sequence[int]:
    rng, options = sketch.rng, sketch.options
    match anchor:
        case "named":
            op = draw_layout(rng, _draw_op(rng, options.ops))
            return [add_op(sketch, op, draw_geometry(sketch, op), draw_types(rng, op, options))]
        case "generic":
            rows = [row for row in NAMED_OPS.values() if options.operand_types(row)]
            op = shuffled(rng, draw_layout(rng, _draw_op(rng, rows)))
            types = draw_types(rng, op, options)
            return [add_op(sketch, op, draw_geometry(sketch, op), types, generic=True)]
        case "backward_weights":
            op = _draw_op(rng, FORWARD_OPS)
            geometry = draw_geometry(sketch, op)
            return [add_backward_weights(sketch, op, geometry, draw_types(rng, op, options))]
        case "backward_data":
            op = _draw_op(rng, FORWARD_OPS)
            geometry = draw_geometry(sketch, op, dynamic=0)
            return [add_backward_data(sketch, op, geometry, draw_types(rng, op, options))]
        case "int8_pipeline":
            return [add_int8_pipeline(sketch)]
        case "large_aligned":
            return add_large_aligned(sketch)
        case "transformer_block":
            return [add_transformer_block(sketch)]
        case "convolution_block":
            return [add_convolution_block(sketch)]
        case "layer":
            return add_layer(sketch, draw_kind(sketch))
    raise AssertionError(f"nothing draws the anchor {anchor}")


def _draw_op(rng: Random, ops: Sequence[NamedOp]) -> NamedOp:
    families = {op.family for op in ops}
    family = weighted(rng, {x: weight for x, weight in _FAMILIES.items() if x in families})
    return weighted(rng, {op: _weight(op) for op in ops if op.family is family})


def _weight(op: NamedOp) -> float:
    """The forms that models use most have the most special cases in a compiler."""
    if op.name in ("matmul", "batch_matmul"):
        return 7
    return (
        3
        if op.name == "contract" or (len(op.windows) == 2 and op.strided and not op.quantized)
        else 1
    )
