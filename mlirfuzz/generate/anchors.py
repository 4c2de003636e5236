"""The convolution, pooling or matmul op at the heart of a program."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from mlirfuzz.generate import sizes
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import RUNS, Sketch
from mlirfuzz.generate.types import draw_types
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import WINDOWS, Family, NamedOp

# How each of the loop letters in `NAMED_OPS` is sized.
_MATMUL_LOOPS = {"b": sizes.batch, "m": sizes.wide, "n": sizes.wide, "k": sizes.deep}
_PACKED_LOOPS = {"b": sizes.batch} | dict.fromkeys("mnk", sizes.spatial)
_CONV_LOOPS = (
    dict.fromkeys("ng", sizes.batch)
    | dict.fromkeys("cf", sizes.wide)
    | dict.fromkeys("dhw", sizes.spatial)
    | dict.fromkeys("zyx", sizes.kernel)
)
# Loops that frameworks leave dynamic far less often than the others: kernels and inner tiles.
_SELDOM_DYNAMIC = "zyxijl"


def add_anchor(sketch: Sketch, op: NamedOp, dtypes: Sequence[DType]) -> int:
    """Add `op` with operands of its own, of `dtypes`."""
    rng = sketch.rng
    left, right, accumulator = draw_types(rng, op, dtypes)
    layout = _draw_layout(rng, op) if op.free_maps else op
    loops = _draw_sizes(rng, layout)
    pools = op.family is Family.POOLING
    dynamic = {
        letter
        for letter in (layout.loops if sketch.chance(0.15) else "")
        if sketch.chance(0.5 if letter not in _SELDOM_DYNAMIC else 0 if pools else 0.1)
    }
    outputs = [WINDOWS[window][0] for window in op.windows]
    dims: dict[str, Expr] = {
        letter: sketch.extent(_several(rng, size)) if letter in dynamic - {*outputs} else size
        for letter, size in loops.items()
    }

    strides = _draw_steps(rng, op, {1: 4, 2: 4, 3: 1, 4: 0.3})
    dilations = _draw_steps(rng, op, {1: 8, 2: 2, 3: 0.5})
    padded = sketch.chance(0.3)
    low, high = [0] * len(layout.terms[0]), [0] * len(layout.terms[0])
    for window, stride, dilation in zip(op.windows, strides, dilations, strict=True):
        output, kernel = WINDOWS[window]
        axis = layout.terms[0].index(window)
        if padded:
            low[axis], high[axis] = (weighted(rng, {0: 3, 1: 4, 2: 1, 3: 0.5}) for _ in range(2))
        # What the window spans beyond the input's own rows, at its first position.
        reach = (dims[kernel] - 1) * dilation + 1 - low[axis] - high[axis]
        counts = _several(rng, loops[output]) if output in dynamic else [loops[output]]
        rows = [
            max(1, (count - 1) * stride + max(sketch.sizes(reach)) + rng.randrange(stride))
            for count in counts
        ]
        dims[window] = sketch.extent(rows) if output in dynamic else rows[0]
        dims[output] = (dims[window] - reach) // stride + 1

    shapes = [[dims[letter] for letter in term] for term in layout.terms]
    source = sketch.input(shapes[0], left)
    if any(low + high):
        fill = neutral(op, left) if sketch.chance(0.8) else rng.randint(-3, 3)
        source = sketch.pad(source, low, high, sketch.scalar(fill, left))
    # A pooling op uses only the shape of its window.
    operands = [source, (sketch.empty if pools else sketch.input)(shapes[1], right)]
    if op.quantized:
        operands += [_zero_point(sketch), _zero_point(sketch)]
    operands.append(_accumulator(sketch, op, shapes[-1], accumulator))
    unsigned = op.free_maps and not accumulator.is_float and sketch.chance(0.2)
    return sketch.named(layout, operands, layout.maps(strides, dilations), unsigned=unsigned)


def neutral(op: NamedOp, dtype: DType) -> float:
    """The value that the op's reduction ignores."""
    least, greatest = (-np.inf, np.inf) if dtype.is_float else dtype.limits
    return {"max": least, "min": greatest, "minu": -1}.get(op.combiner, 0)


def _draw_layout(rng: Random, op: NamedOp) -> NamedOp:
    """An op that takes indexing maps, with its operands transposed or broadcast."""
    if op.name == "contract":
        batch, rows, columns = (
            rng.choice(x) for x in (["", "", "b"], ["m", "m", "mi"], ["n", "nj"])
        )
        inner = rng.choice(["k", "k", "kl"])
        terms = [batch + rows + inner, batch + inner + columns, batch + rows + columns]
        if rng.random() < 0.7:
            terms = ["".join(rng.sample(term, len(term))) for term in terms]
        return replace(op, operands="{},{}->{}".format(*terms))
    left, right, result = op.terms
    if "b" in result and rng.random() < 0.15:  # linalg lets no operand do both.
        left, right = rng.choice([(left[1:], right), (left, right[1:])])
    elif rng.random() < 0.5:
        left, right = (x[:-2] + x[:-3:-1] if rng.random() < 0.5 else x for x in (left, right))
    return replace(op, operands=f"{left},{right}->{result}", order=op.loops)


def _draw_sizes(rng: Random, op: NamedOp) -> dict[str, int]:
    draws = _CONV_LOOPS if op.windows else _PACKED_LOOPS if "mmt4d" in op.name else _MATMUL_LOOPS
    if op.family is Family.DEPTHWISE:
        draws = draws | {"f": sizes.batch}
    elif op.windows and not op.strided:
        draws = draws | dict.fromkeys("dhw", sizes.wide)
    loops = {letter: draws.get(letter, sizes.tile)(rng) for letter in op.loops}
    channels = [letter for letter in op.loops if draws.get(letter) in (sizes.wide, sizes.deep)]
    match weighted(rng, {"mixed": 6, "aligned": 2, "equal": 1, "small": 1, "point": 1}):
        case "aligned":
            loops |= {letter: sizes.aligned(rng) for letter in channels}
        case "equal":  # Equal dims let a swap of two of them pass the verifier.
            loops |= dict.fromkeys(channels, sizes.wide(rng))
        case "small":
            loops = {letter: min(size, rng.randint(1, 8)) for letter, size in loops.items()}
        case "point":
            loops |= {WINDOWS[window][0]: 1 for window in op.windows}
    sizes.fit(rng, loops, [term.lower() for term in op.terms])
    return loops


def _draw_steps(rng: Random, op: NamedOp, weights: dict[int, float]) -> list[int]:
    if not op.strided:
        return [1] * len(op.windows)
    shared = weighted(rng, weights)
    return [shared if rng.random() < 0.7 else weighted(rng, weights) for _ in op.windows]


def _several(rng: Random, size: int) -> list[int]:
    """The sizes of a dynamic extent: the one drawn, and others that split differently in tiles."""
    others = [1, size + 1, max(1, size - 1), rng.randint(1, size), rng.randint(1, size)]
    return [size, *rng.sample(others, RUNS - 1)]


def _zero_point(sketch: Sketch) -> int:
    if sketch.chance(0.35):
        return sketch.scalar_input(DType.I32)
    value = sketch.rng.choice(
        [0, -128, 127, sketch.rng.randint(-128, 127), sketch.rng.randint(1, 9)]
    )
    return sketch.scalar(value, DType.I32)


def _accumulator(sketch: Sketch, op: NamedOp, shape: Sequence[Expr], dtype: DType) -> int:
    match weighted(sketch.rng, {"neutral": 5, "constant": 1.5, "passed": 3.5}):
        case "neutral":
            return sketch.fill(shape, neutral(op, dtype), dtype)
        case "constant" if op.combiner == "add":
            return sketch.fill(shape, sketch.rng.choice([-3, -1, 1, 2, 7]), dtype)
    return sketch.input(shape, dtype)
