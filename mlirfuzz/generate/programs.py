"""Drawing a whole program: an anchor, and the ops around it."""

from collections.abc import Sequence
from random import Random

from mlirfuzz.generate import consumers, producers
from mlirfuzz.generate.anchors import add_op, draw_layout, shuffled
from mlirfuzz.generate.backward import FORWARD_OPS, add_backward_data, add_backward_weights
from mlirfuzz.generate.geometry import draw_geometry
from mlirfuzz.generate.given import add_problem
from mlirfuzz.generate.menu import STORAGE_TYPES, Menu
from mlirfuzz.generate.quantized import add_int8_pipeline
from mlirfuzz.generate.sizes import MAX_ELEMENTS, weighted
from mlirfuzz.generate.sketch import Consumer, Sketch
from mlirfuzz.generate.types import draw_types
from mlirfuzz.program.model import Extents, Program
from mlirfuzz.program.named import NAMED_OPS, Family, NamedOp

# Matmuls and plain convs have the most code generation behind them.
_FAMILIES = {Family.MATMUL: 4.5, Family.CONV: 3.0, Family.DEPTHWISE: 1.7, Family.POOLING: 0.8}
_ANCHORS = {
    "named": 78,
    "generic": 11,
    "backward_weights": 4,
    "backward_data": 2,
    "int8_pipeline": 4,
}
# How many producers and consumers join the anchor. Most bugs need one or two, and each costs time.
_STEPS = {0: 25, 1: 42, 2: 21, 3: 7, 4: 3, 6: 2}
# The share of programs whose inputs and outputs are in another memory order.
_PERMUTED = 0.05


def draw_program(rng: Random, menu: Menu, index: int = 0) -> tuple[Program, list[Extents]]:
    """A valid program, and for each of its runs the sizes of its dynamic extents.

    `index` counts the cases of a sweep, and says whose turn it is among the user's own shapes.
    """
    sketch = Sketch(rng, menu)
    if menu.problems:
        turn, number = divmod(index, len(menu.problems))
        return sketch.draft(add_problem(sketch, menu.problems[number], exact=turn == 0))
    after = _switch_on(sketch)
    values = [_add_anchor(sketch)]
    for _ in range(3 * sketch.steps if after else 0):  # A consumer may not suit the value.
        type_ = sketch.type(values[-1])
        if (
            not sketch.steps
            or type_.dtype in STORAGE_TYPES
            or sketch.elements(type_.shape) > 2 * MAX_ELEMENTS
        ):
            break
        sketch.steps -= 1
        # Now and then a value has two users.
        branch = len(values) > 1 and sketch.chance(0.12)
        if (value := rng.choice(after)(sketch, values[-1 - branch])) is None:
            sketch.steps += 1
        else:
            values.append(value)
    used = {operand for node in sketch.nodes for operand in node.operands}
    return sketch.draft(*(x for x in values if x not in used or sketch.chance(0.08)))


def _switch_on(sketch: Sketch) -> list[Consumer]:
    """Switch on a few kinds of op, so that rare ones meet each other. Returns the consumers."""
    rng = sketch.rng
    if sketch.chance(_PERMUTED):
        sketch.steps, sketch.producers = 3, [producers.transpose]
        return [consumers.transpose]
    sketch.steps = weighted(rng, _STEPS)
    kinds = rng.randint(1, sketch.steps + 1)
    before = sum(sketch.chance(0.35) for _ in range(kinds))
    sketch.producers = [weighted(rng, producers.PRODUCERS) for _ in range(before)]
    return [weighted(rng, consumers.CONSUMERS) for _ in range(kinds - before)]


def _add_anchor(sketch: Sketch) -> int:
    rng, menu = sketch.rng, sketch.menu
    kinds = {*menu.recipes, "named"} if menu.ops else set(menu.recipes)
    match weighted(rng, {kind: weight for kind, weight in _ANCHORS.items() if kind in kinds}):
        case "named":
            op = draw_layout(rng, _draw_op(rng, menu.ops))
            return add_op(sketch, op, draw_geometry(sketch, op), draw_types(rng, op, menu))
        case "generic":
            rows = [row for row in NAMED_OPS.values() if menu.operand_types(row)]
            op = shuffled(rng, draw_layout(rng, _draw_op(rng, rows)))
            types = draw_types(rng, op, menu)
            return add_op(sketch, op, draw_geometry(sketch, op), types, generic=True)
        case "backward_weights":
            op = _draw_op(rng, FORWARD_OPS)
            return add_backward_weights(
                sketch, op, draw_geometry(sketch, op), draw_types(rng, op, menu)
            )
        case "backward_data":
            op = _draw_op(rng, FORWARD_OPS)
            geometry = draw_geometry(sketch, op, dynamic=0)
            return add_backward_data(sketch, op, geometry, draw_types(rng, op, menu))
    return add_int8_pipeline(sketch)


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
