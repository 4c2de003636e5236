"""Programs for the shapes that a user gives, and for their neighbours."""

from dataclasses import replace
from random import Random

from mlirfuzz.generate.anchors import add_op
from mlirfuzz.generate.backward import FORWARD_OPS, add_backward_data, add_backward_weights
from mlirfuzz.generate.geometry import Geometry
from mlirfuzz.generate.problems import Direction, Problem
from mlirfuzz.generate.quantized import int8_pipeline
from mlirfuzz.generate.sizes import MAX_ELEMENTS
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.generate.types import Types, draw_types
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS, WINDOWS, NamedOp
from mlirfuzz.program.terms import accumulator_of


def add_problem(sketch: Sketch, problem: Problem, *, exact: bool) -> int:
    """The problem as it was given if `exact`. Else, more often than not, a neighbour."""
    rng = sketch.rng
    if not exact and sketch.chance(0.6):
        problem = _neighbour(rng, problem)
    op = _spelling(sketch, problem)
    types = _types(sketch, op, problem, exact=exact)
    geometry = Geometry(dict(problem.dims), dict(problem.windows))
    if not problem.windows:
        if types[0] is DType.I8 and not exact and problem.elements <= 16 * MAX_ELEMENTS:
            quantized = replace(op, operands=op.operands.replace("->", ",,->"), free_maps=False)
            return int8_pipeline(sketch, quantized, geometry)
    else:
        match problem.directions[0] if exact else rng.choice(problem.directions):
            case Direction.BACKWARD_WEIGHTS:
                return add_backward_weights(sketch, op, geometry, types)
            case Direction.BACKWARD_DATA:
                return add_backward_data(sketch, op, geometry, types)
    return add_op(sketch, op, geometry, types, generic=op.name == "generic")


def _spelling(sketch: Sketch, problem: Problem) -> NamedOp:
    """A named op with just the dims that the problem needs, or else a generic one."""
    generic = NamedOp("generic", problem.operands)
    if not problem.windows:
        return next((x for x in NAMED_OPS.values() if x.operands == problem.operands), generic)
    dims = problem.dims
    depthwise = dims["c"] == 1 < dims["g"]

    def suits(op: NamedOp) -> bool:
        kind = op.name.startswith("depthwise") == depthwise and op.windows == list(problem.windows)
        letters = (
            (dims["f"] == 1 or "f" in op.loops)
            if depthwise
            else ("g" in op.loops) == (dims["g"] > 1)
        )
        return kind and letters and problem.channels_last in (None, op.terms[0][-1] == "c")

    if not (rows := list(filter(suits, FORWARD_OPS))):
        return generic
    rows = [op for op in rows if sketch.options.has(op.name)] or rows
    if depthwise and dims["f"] == 1:
        rows = [op for op in rows if "f" not in op.loops] or rows
    op = sketch.rng.choice(rows)
    # A depthwise op calls its groups channels.
    return (
        replace(op, operands=op.operands.replace("c", "g"), order=op.loops.replace("c", "g"))
        if depthwise
        else op
    )


def _types(sketch: Sketch, op: NamedOp, problem: Problem, *, exact: bool) -> Types:
    if problem.dtypes:
        left, right = problem.dtypes
        return left, right, accumulator_of(left if left.is_float else right)
    # Unusual types are far too slow at the sizes of real layers.
    if exact or problem.elements > 16 * MAX_ELEMENTS:
        allowed = sketch.options.operand_types(op)
        dtype = next((x for x in (DType.F32, DType.I8) if x in allowed), allowed[0])
        return dtype, dtype, accumulator_of(dtype)
    return draw_types(sketch.rng, op, sketch.options)


def _neighbour(rng: Random, problem: Problem) -> Problem:
    """The problem with one size, or one pad, changed by one."""
    dims, windows = dict(problem.dims), dict(problem.windows)
    outputs = {WINDOWS[letter][0] for letter in windows}
    change = rng.choice([-1, 1])
    if windows and rng.random() < 0.25:
        window = windows[letter := rng.choice(list(windows))]
        side = rng.choice(["low", "high"])
        windows[letter] = replace(window, **{side: abs(getattr(window, side) + change)})
    else:
        letter = rng.choice([x for x in dims if x not in outputs])
        dims[letter] = dims[letter] + change or 2
    for letter, window in windows.items():
        output, kernel = WINDOWS[letter]
        room = dims[letter] + window.low + window.high - (dims[kernel] - 1) * window.dilation
        dims[output] = (room - 1) // window.stride + 1
    changed = replace(problem, dims=dims, windows=windows)
    return changed if min(dims.values()) > 0 and changed.within_limits else problem
