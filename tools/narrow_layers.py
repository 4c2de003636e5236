"""Layers in linalg that compute and accumulate in their own type, which is hardest on the judge.

PyTorch's layers accumulate in f32, but those of StableHLO and hand-written IR need not.
"""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import loop
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Program
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.scalar import Apply, Element, Literal, Scalar

_ROW = (loop(0),)


class Network(Builder):
    """Builds a program on matrices, and draws inputs as a trained network would have them."""

    def __init__(self, dtype: DType, seed: int) -> None:
        super().__init__()
        self.element = dtype
        self.random = np.random.default_rng(seed)
        self.inputs: list[Array] = []

    def normal(self, rows: int, columns: int, deviation: float = 1) -> int:
        values = self.random.normal(0, deviation, (rows, columns))
        self.inputs.append(values.astype(self.element.numpy))
        return self.input((rows, columns), self.element)

    def size(self, x: int, axis: int) -> int:
        return self.type(x).sized({})[axis]

    def each(self, body: Callable[..., Scalar], x: int, *others: int) -> int:
        """An elementwise op. A vector among `others` has an element for each row."""
        step = body(*(Element(number, self.element) for number in range(1 + len(others))))
        operands = x, *others, self.empty(self.shape(x), step.dtype)
        maps = [identity_map(len(self.shape(operand))) for operand in operands]
        return self.structured("generic", operands, maps, [False] * len(maps[0]), step)

    def op(self, name: str, *operands: int | float) -> int:
        """One scalar op on tensors, and on constants, which are given as floats and come last."""
        tensors = [x for x in operands if isinstance(x, int)]
        constants = [Literal(x, self.element) for x in operands if isinstance(x, float)]
        return self.each(lambda *args: Apply(name, (*args, *constants), self.element), *tensors)

    def rows(self, combiner: str, start: float, x: int) -> int:
        """Reduce each row."""
        operands = x, self.fill(self.shape(x)[:1], start, self.element)
        step = Apply(combiner, (Element(0, self.element), Element(1, self.element)), self.element)
        return self.structured("generic", operands, [identity_map(2), _ROW], [False, True], step)

    def mean(self, x: int) -> int:
        return self.op("arith.divf", self.rows("arith.addf", 0, x), float(self.size(x, 1)))

    def matmul(self, left: int, right: int) -> int:
        start = self.fill((self.size(left, 0), self.size(right, 1)), 0, self.dtype(left))
        return self.named(NAMED_OPS["matmul"], (left, right, start), NAMED_OPS["matmul"].maps())

    def dense(self, x: int, width: int) -> int:
        return self.matmul(x, self.normal(self.size(x, 1), width, (2 / self.size(x, 1)) ** 0.5))

    def softmax(self, x: int) -> int:
        powers = self.op("math.exp", self.op("arith.subf", x, self.rows("arith.maxnumf", -inf, x)))
        return self.op("arith.divf", powers, self.rows("arith.addf", 0, powers))

    def layer_norm(self, x: int) -> int:
        centred = self.op("arith.subf", x, self.mean(x))
        variance = self.mean(self.op("arith.mulf", centred, centred))
        scale = self.op("math.rsqrt", self.op("arith.addf", variance, 2.0**-12))
        return self.op("arith.mulf", centred, scale)

    def mlp(self, x: int, depth: int) -> int:
        for _ in range(depth - 1):
            x = self.op("arith.maximumf", self.dense(x, self.size(x, 1)), 0.0)
        return self.dense(x, self.size(x, 1))

    def attention(self, x: int) -> int:
        """Over as many keys as `x` has columns."""
        queries, keys = self.dense(x, 32), self.normal(32, self.size(x, 1), 32**-0.5)
        weights = self.softmax(self.matmul(queries, keys))
        return self.matmul(weights, self.normal(self.size(x, 1), self.size(x, 1)))

    def block(self, x: int) -> int:
        x = self.op("arith.addf", x, self.attention(self.layer_norm(x)))
        return self.op("arith.addf", x, self.mlp(self.layer_norm(x), 2))

    def quantized(self, x: int) -> int:
        """Two layers, each of whose results is rounded to eighths."""
        for _ in range(2):
            eighths = self.op("arith.mulf", self.dense(x, self.size(x, 1)), 8.0)
            x = self.op("arith.mulf", self.op("math.roundeven", eighths), 0.125)
        return x

    def argmax(self, x: int) -> int:
        new, best = Element(0, self.element), Element(1, self.element)
        column = scalar.cast(scalar.LoopIndex(1), DType.I32)
        winner = scalar.select(scalar.compare("ogt", new, best), column, Element(2, DType.I32))
        shape = self.shape(x)[:1]
        starts = self.fill(shape, -inf, self.element), self.fill(shape, 0, DType.I32)
        maps, greatest = [identity_map(2), _ROW, _ROW], scalar.arith("max", new, best)
        both = self.structured("generic", (x, *starts), maps, [False, True], greatest, winner)
        return self.add(model.LaterResult(self.type(starts[1]), (both,), 1))


def _signs(net: Network, x: int) -> int:
    positive = partial(scalar.compare, "ogt", right=Literal(0, net.element))
    return net.each(lambda value: scalar.cast(positive(value), DType.I32, unsigned=True), x)


LAYERS: dict[str, Callable[[Network, int], int]] = {
    "softmax": Network.softmax,
    "layer-norm": Network.layer_norm,
    "mlp": lambda net, x: net.mlp(x, 6),
    "attention": Network.attention,
    "block": Network.block,
    "quantized": Network.quantized,
    "signs": lambda net, x: _signs(net, net.mlp(x, 3)),
    "argmax": lambda net, x: net.argmax(net.mlp(x, 3)),
}


def narrow_layer(
    name: str, dtype: DType, rows: int, width: int, seed: int = 0
) -> tuple[Program, list[Array]]:
    net = Network(dtype, seed)
    return net.finish(LAYERS[name](net, net.normal(rows, width))), net.inputs
