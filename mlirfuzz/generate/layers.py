"""Drawing composite ops: alone, after other ops, and chained as the blocks of a model."""

from collections.abc import Sequence

from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.generate.types import draw_source_type
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.composites.convolution import Convolution, Linear, Pool
from mlirfuzz.program.composites.elementwise import Binary, Unary
from mlirfuzz.program.composites.norms import BatchNorm, GroupNorm, LayerNorm, RmsNorm
from mlirfuzz.program.composites.sdpa import ScaledDotProductAttention
from mlirfuzz.program.terms import pointwise, term

_ACTIVATIONS = ["relu", "gelu", "gelu_tanh", "silu", "tanh"]


def draw_kind(sketch: Sketch) -> type[CompositeOp]:
    return weighted(sketch.rng, {kind: kind.weight for kind in sketch.options.layers})


def add_layer(sketch: Sketch, kind: type[CompositeOp]) -> Sequence[int]:
    """An op of this kind on a source of its own choosing. Returns its results."""
    while True:  # Sources that do not suit stay unused, and drop out of the program.
        source = kind.draw_source(sketch, draw_source_type(sketch.rng, sketch.options, kind))
        if results := apply_layer(kind, sketch, source):
            return results


def apply_layer(kind: type[CompositeOp], sketch: Sketch, value: int) -> Sequence[int]:
    """An op of this kind on `value`. Returns its results, or nothing if it does not suit."""
    if sketch.dtype(value) not in kind.source_types:
        return ()
    if kind.needs_exact_source and not sketch.is_exact(value):
        return ()
    return kind.draw(sketch, value)


def add_transformer_block(sketch: Sketch) -> int:
    """Self-attention, an MLP or both, each after a norm and with a residual."""
    rng = sketch.rng
    dtype = draw_source_type(rng, sketch.options, ScaledDotProductAttention)
    heads, head_width = rng.randint(1, 4), rng.choice([4, 8, 16, 16])
    width = heads * head_width
    value = sketch.input([sketch.dim("batch", 2), sketch.dim("wide", 20), width], dtype)

    def linear(source: int, outputs: int) -> int:
        weights = sketch.input([outputs, sketch.shape(source)[-1]], dtype)
        bias = [sketch.input([outputs], dtype)] if sketch.chance(0.5) else []
        return sketch.composite(Linear(), source, weights, *bias)[0]

    def attend(source: int) -> int:
        projections = (sketch.split(linear(source, width), 2, heads, head_width) for _ in range(3))
        operands = [_swap_heads(sketch, projection) for projection in projections]
        op = ScaledDotProductAttention(head_width**-0.5, sketch.chance(0.5), 1)
        return sketch.merge(_swap_heads(sketch, sketch.composite(op, *operands)[0]), 2)

    def expand(source: int) -> int:
        hidden = _activation(sketch, linear(source, 2 * width))
        is_gated = sketch.chance(0.5)
        return _binary(sketch, "mul", hidden, linear(source, 2 * width)) if is_gated else hidden

    for branch in rng.choice([[attend], [expand], [attend, expand]]):
        norm = rng.choice([LayerNorm, RmsNorm])(1, 1e-5)
        [normal] = sketch.composite(norm, value, sketch.input([width], dtype))
        value = _binary(sketch, "add", value, linear(branch(normal), width))
    return value


def add_convolution_block(sketch: Sketch) -> int:
    """Two convolutions that keep the size, with norms, activations and a residual."""
    rng, dtype = sketch.rng, draw_source_type(sketch.rng, sketch.options, Convolution)
    channels = sketch.size("wide", 24)
    shape: list[Expr] = [
        sketch.dim("batch", 2),
        channels,
        *(sketch.dim("spatial", 9) for _ in "hw"),
    ]
    value = source = sketch.input(shape, dtype)
    for is_last in False, True:
        kernel, groups = rng.choice([1, 3, 3]), rng.choice([1, 1, channels])
        pads = (kernel // 2,) * 2
        weights = sketch.input([channels, channels // groups, kernel, kernel], dtype)
        [value] = sketch.composite(Convolution((1, 1), (1, 1), pads, pads, groups), value, weights)
        norms: list[type[CompositeOp]] = [BatchNorm, BatchNorm, GroupNorm]
        [value] = apply_layer(rng.choice(norms), sketch, value) or [value]
        value = _activation(sketch, _binary(sketch, "add", value, source) if is_last else value)
    return apply_layer(Pool, sketch, value)[0] if sketch.chance(0.4) else value


def _activation(sketch: Sketch, value: int) -> int:
    return sketch.composite(Unary(sketch.rng.choice(_ACTIVATIONS)), value)[0]


def _binary(sketch: Sketch, kind: str, left: int, right: int) -> int:
    return sketch.composite(Binary(kind, tuple(range(len(sketch.shape(left))))), left, right)[0]


def _swap_heads(sketch: Sketch, value: int) -> int:
    """Exchange the axis of heads with that of positions."""
    return pointwise(sketch, [term(sketch, value)], lambda x: x, (0, 2, 1, 3)).node
