"""The gradients of convolutions, as training frameworks emit them."""

from dataclasses import replace

from mlirfuzz.generate.anchors import add_op
from mlirfuzz.generate.geometry import Geometry
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.generate.types import Types
from mlirfuzz.program import model
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS, WINDOWS, Family, NamedOp
from mlirfuzz.program.scalar import Gather, Literal, LoopIndex, Scalar, arith

FORWARD_OPS = [
    op
    for op in NAMED_OPS.values()
    if op.strided and not op.quantized and op.family is not Family.POOLING
]


def add_backward_weights(sketch: Sketch, forward: NamedOp, geometry: Geometry, types: Types) -> int:
    """The forward op's loops, reducing over the batch and the positions instead of the kernel."""
    source, weights, result = forward.terms
    op = replace(forward, operands=f"{source},{result}->{weights}", order="")
    return add_op(sketch, op, geometry, types, generic=True)


def add_backward_data(sketch: Sketch, forward: NamedOp, geometry: Geometry, types: Types) -> int:
    """Spread the gradient out by the stride, pad it, and convolve it with the mirrored filter."""
    source, weights, result = forward.terms
    by_output = {WINDOWS[letter][0]: letter for letter in forward.windows}
    spread = "".join(by_output.get(letter, letter) for letter in result)
    op = replace(forward, operands=f"{spread},{weights}->{source.lower()}", order="")

    dims, offsets, strides = dict(geometry.dims), dict.fromkeys(spread, 0), dict.fromkeys(spread, 1)
    for letter, window in geometry.windows.items():
        output, kernel = WINDOWS[letter]
        rows, count, taps = (sketch.sizes(geometry.dims[x])[0] for x in (letter, output, kernel))
        reach = (taps - 1) * window.dilation
        offsets[letter], strides[letter] = max(0, reach - window.low), window.stride
        # A pad wider than the kernel gives positions that see no input; there is room for them.
        dims[letter] = max(rows + reach, offsets[letter] + (count - 1) * window.stride + 1)
        dims[output] = rows

    gradient = sketch.operand(geometry.shape(result), types[0])
    zeros = sketch.fill([dims[letter] for letter in spread], 0, types[0])
    placing = tuple(offsets.values()), tuple(strides.values())
    operands = [
        sketch.add(model.Insert(sketch.type(zeros), (gradient, zeros), *placing)),
        _mirrored(sketch, sketch.operand(geometry.shape(weights), types[1]), weights),
        sketch.fill([dims[letter] for letter in op.terms[-1]], 0, types[2]),
    ]
    maps = op.maps(dilations=[geometry.windows[letter].dilation for letter in op.windows])
    return sketch.structured("generic", operands, maps, op.reductions, op.body(types))


def _mirrored(sketch: Sketch, weights: int, term: str) -> int:
    type_ = sketch.type(weights)

    def index(axis: int) -> Scalar:
        if term[axis] not in "zyx":
            return LoopIndex(axis)
        last = Literal(sketch.sizes(type_.shape[axis])[0] - 1, DType.INDEX)
        return arith("sub", last, LoopIndex(axis))

    element = Gather(1, tuple(map(index, range(len(term)))), type_.dtype)
    return sketch.elementwise(type_.shape, [], lambda: element, [weights])
