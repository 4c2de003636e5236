"""Linear layers, convolutions and pools as frameworks state them, on channels-first tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import ClassVar

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import FLOATS, CompositeOp, Drawing, Variant
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Shape
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.scalar import (
    Element,
    Gather,
    LoopIndex,
    arith,
    cast,
    function,
)
from mlirfuzz.program.terms import (
    Term,
    accumulator_of,
    converted,
    neutral,
    pointwise,
    reduction,
    term,
)

_MOST_ITERATIONS = 1 << 20
_MOST_ELEMENTS = 1 << 15


@dataclass(frozen=True)
class Linear(CompositeOp):
    """`source @ weights.T + bias`. The bias may be left out."""

    name = "linear"
    source_types = FLOATS
    weight = 2

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, weights, *bias = operands
        *rows, inner = term(build, source).loops
        wide = accumulator_of(build.dtype(source))
        product = reduction(
            build,
            [term(build, source), Term(weights, ("n", inner))],
            [*rows, "n"],
            "add",
            lambda x, y: arith("mul", cast(x, wide), cast(y, wide)),
        )
        return [_with_bias(build, product.node, bias, len(rows), build.dtype(source))]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield self, operands[:2]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if not shape:
            return ()
        larger = max(sketch.elements(shape[:-1]), sketch.elements(shape[-1:]))
        most = min(_MOST_ITERATIONS // sketch.elements(shape), _MOST_ELEMENTS // larger)
        outputs = sketch.size("wide", most)
        weights = sketch.operand([outputs, shape[-1]], dtype)
        return sketch.composite(cls(), source, weights, *_draw_bias(sketch, outputs, dtype))


@dataclass(frozen=True)
class Convolution(CompositeOp):
    """A convolution in one to three dims, with padding, groups and perhaps a bias.

    The weights are `[outputs, inputs / groups, *kernel]`.
    """

    name = "convolution"
    source_types = FLOATS
    weight = 4
    least: ClassVar = {"strides": 1, "dilations": 1, "low": 0, "high": 0}

    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    low: tuple[int, ...]
    high: tuple[int, ...]
    groups: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, weights, *bias = operands
        padded = _padded(build, source, self.low, self.high, 0)
        if self.groups > 1:
            weights = _grouped(build, weights, 0, self.groups)
        result = self.convolve(build, padded, weights, "fc", self.strides)
        return [_with_bias(build, result, bias, 1, build.dtype(source))]

    def convolve(
        self, build: Builder, source: int, weights: int, channels: str, strides: Sequence[int]
    ) -> int:
        """`channels` is the order of the weights' channel axes, which follow any axis of groups."""
        rank, group = len(strides), "g" if self.groups > 1 else ""
        if group:
            source = _grouped(build, source, 1, self.groups)
        windows, kernel = "DHW"[-rank:], "zyx"[-rank:]
        operands = f"n{group}c{windows},{group}{channels}{kernel}->n{group}f{windows.lower()}"
        rows = (op for op in NAMED_OPS.values() if op.operands == operands)
        op = next(rows, NamedOp("generic", operands))
        reaches = _reaches(build.shape(weights)[-rank:], self.dilations)
        outputs = build.shape(weights)[len(group) + channels.index("f")]
        positions = _positions(build.shape(source)[-rank:], reaches, strides)
        shape = [*build.shape(source)[: 1 + len(group)], outputs, *positions]
        init = build.fill(shape, 0, accumulator_of(build.dtype(source)))
        result = build.named(op, [source, weights, init], op.maps(strides, self.dilations))
        return build.merge(result, 1) if group else result

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield self, operands[:2]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.image(dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if not _is_image(sketch, source) or not isinstance(channels := shape[1], int):
            return ()
        groups = sketch.rng.choice([1, 1, channels, sketch.divisor(channels)])
        kernel, strides, dilations, low, high = _draw_windows(sketch, shape[2:])
        work = sketch.elements(shape) * prod(kernel)
        most = min(
            _MOST_ITERATIONS // work, _MOST_ELEMENTS * channels // groups // sketch.elements(shape)
        )
        outputs = groups * sketch.size("wide" if groups == 1 else "batch", most)
        weights = sketch.operand([outputs, channels // groups, *kernel], dtype)
        op = cls(strides, dilations, low, high, groups)
        return sketch.composite(op, source, weights, *_draw_bias(sketch, outputs, dtype))


@dataclass(frozen=True)
class TransposedConvolution(Convolution):
    """The transposed convolution. Its weights are `[inputs, outputs / groups, *kernel]`.

    `low` and `high` are cut off the result, and `extra` is then added at its end.
    """

    name = "transposed_convolution"
    weight = 2
    least: ClassVar = {**Convolution.least, "extra": 0}

    extra: tuple[int, ...] = ()

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, weights, *bias = operands
        shape, dtype = build.shape(source), build.dtype(source)
        reaches = _reaches(build.shape(weights)[2:], self.dilations)
        offsets = [reach - 1 - low for reach, low in zip(reaches, self.low, strict=True)]
        parts = zip(shape[2:], self.strides, offsets, reaches, self.high, self.extra, strict=True)
        sizes = [
            offset + (size - 1) * stride + reach - high + extra
            for size, stride, offset, reach, high, extra in parts
        ]
        zeros = build.fill([*shape[:2], *sizes], 0, dtype)
        placing = (0, 0, *offsets), (1, 1, *self.strides)
        spread = build.add(model.Insert(build.type(zeros), (source, zeros), *placing))
        weights = _mirrored(build, weights)
        if self.groups > 1:
            weights = _grouped(build, weights, 0, self.groups)
        result = self.convolve(build, spread, weights, "cf", [1] * len(sizes))
        return [_with_bias(build, result, bias, 1, dtype)]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype, rng = sketch.shape(source), sketch.dtype(source), sketch.rng
        if not _is_image(sketch, source) or not isinstance(channels := shape[1], int):
            return ()
        groups = rng.choice([1, 1, 1, channels, sketch.divisor(channels)])
        kernel = [sketch.size("kernel", 4) for _ in shape[2:]]
        strides = tuple(rng.choice([1, 2, 2, 3]) for _ in kernel)
        dilations = tuple(rng.choice([1, 1, 1, 2]) for _ in kernel)
        pads = tuple(rng.randint(0, (size - 1) // 2) for size in kernel)
        extra = tuple(rng.randrange(stride) for stride in strides)
        spread = sketch.elements(shape) * prod(strides)
        if spread * prod(kernel) > _MOST_ITERATIONS // 2:
            return ()
        most = min(
            _MOST_ITERATIONS // 2 // (spread * prod(kernel)),
            _MOST_ELEMENTS * channels // groups // spread,
        )
        each = sketch.size("wide" if groups == 1 else "batch", most)
        weights = sketch.operand([channels, each, *kernel], dtype)
        op = cls(strides, dilations, pads, pads, groups, extra)
        return sketch.composite(op, source, weights, *_draw_bias(sketch, each * groups, dtype))


@dataclass(frozen=True)
class Pool(CompositeOp):
    """Max or average pooling in one to three dims, with the same padding at both ends.

    With `ceil_mode` a last window may overhang, if it starts within the source. An average counts
    the padding only with `counts_padding`, and never counts the overhang.
    """

    name = "pool"
    source_types = FLOATS
    weight = 2
    least: ClassVar = {"kernel": 1, "strides": 1, "dilations": 1, "padding": 0}

    kind: str
    kernel: tuple[int, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    padding: tuple[int, ...]
    ceil_mode: bool
    counts_padding: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        [source], dtype = operands, build.dtype(operands[0])
        reaches = _reaches(self.kernel, self.dilations)
        overhang = [
            max(0, min(stride - 1, reach - 1 - pad)) if self.ceil_mode else 0
            for stride, reach, pad in zip(self.strides, reaches, self.padding, strict=True)
            if isinstance(reach, int)
        ]
        high = [pad + more for pad, more in zip(self.padding, overhang, strict=True)]
        if self.kind == "max":
            padded = _padded(build, source, self.padding, high, neutral("max", dtype))
            return [self._windows(build, padded, "max", dtype)]
        wide = accumulator_of(dtype)
        total = self._windows(build, _padded(build, source, self.padding, high, 0), "add", wide)
        if not any(overhang) and (self.counts_padding or not any(self.padding)):
            count = Term(build.scalar(prod(self.kernel), wide))
        else:
            counts = self._counts(build, source, overhang)
            count = Term(counts, term(build, total).loops[2:])
        average = pointwise(
            build,
            [term(build, total), count],
            lambda x, n: cast(function("arith.divf", x, n), dtype),
        )
        return [average.node]

    def _counts(self, build: Builder, source: int, overhang: Sequence[int]) -> int:
        """How many elements each window averages, by its position."""
        wide = accumulator_of(build.dtype(source))
        ones = build.fill([1, 1, *build.shape(source)[2:]], 1, wide)
        ones = _padded(build, ones, self.padding, self.padding, int(self.counts_padding))
        ones = _padded(build, ones, [0] * len(overhang), overhang, 0)
        return build.merge(build.merge(self._windows(build, ones, "add", wide), 0), 0)

    def _windows(self, build: Builder, source: int, combiner: str, dtype: DType) -> int:
        rank, shape = len(self.kernel), build.shape(source)
        windows = "DHW"[-rank:]
        operands = f"nc{windows},{'zyx'[-rank:]}->nc{windows.lower()}"
        name = f"pooling_nc{windows.lower()}_{'sum' if combiner == 'add' else combiner}"
        op = NamedOp(name, operands, combiner=combiner)
        positions = _positions(shape[2:], _reaches(self.kernel, self.dilations), self.strides)
        init = build.fill([*shape[:2], *positions], neutral(combiner, dtype), dtype)
        nodes = source, build.empty(self.kernel, dtype), init
        body = op.body([build.dtype(node) for node in nodes])
        maps = op.maps(self.strides, self.dilations)
        return build.structured(
            name if name in NAMED_OPS else "generic", nodes, maps, op.reductions, body
        )

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield replace(self, ceil_mode=False), operands

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.image(dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not _is_image(sketch, source):
            return ()
        kind = sketch.rng.choice(["max", "average"])
        # Frameworks dilate no average, and pad by at most half a window.
        kernel, strides, dilations, low, _ = _draw_windows(
            sketch, sketch.shape(source)[2:], pool=True
        )
        op = cls(kind, kernel, strides, dilations, low, sketch.chance(0.5), sketch.chance(0.5))
        if kind == "average":
            op = replace(op, dilations=(1,) * len(kernel))
        return sketch.composite(op, source)


def _is_image(sketch: Drawing, source: int) -> bool:
    return 3 <= len(sketch.shape(source)) <= 5


def _draw_windows(sketch: Drawing, sizes: Shape, *, pool: bool = False) -> list[tuple[int, ...]]:
    """A kernel, strides, dilations, and low and high pads, with which a window fits the sizes."""
    rng, axes = sketch.rng, []
    is_even = pool or sketch.chance(0.75)
    for size in (min(sketch.sizes(dim)) for dim in sizes):
        kernel, dilation = sketch.size("kernel", 7), rng.choice([1, 1, 1, 2])
        low = rng.choice([0, kernel // 2, kernel // 2, 1])
        low = min(low, kernel // 2) if pool else low
        high = low if is_even else rng.randint(0, 2)
        if (kernel - 1) * dilation >= size + low + high or (pool and dilation > size):
            kernel, dilation = min(kernel, size + low + high), 1
            low, high = (min(low, kernel // 2),) * 2 if pool else (low, high)
        axes.append((kernel, rng.choice([1, 1, 2, 2, 3]), dilation, low, high))
    return list(zip(*axes, strict=True))


def _draw_bias(sketch: Drawing, size: int, dtype: DType) -> list[int]:
    return [sketch.operand([size], dtype)] if sketch.chance(0.6) else []


def _reaches(kernel: Shape, dilations: Sequence[int]) -> list[Expr]:
    return [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations, strict=True)]


def _positions(sizes: Shape, reaches: Sequence[Expr], strides: Sequence[int]) -> list[Expr]:
    parts = zip(sizes, reaches, strides, strict=True)
    return [(size - reach) // stride + 1 for size, reach, stride in parts]


def _padded(
    build: Builder, source: int, low: Sequence[int], high: Sequence[int], value: float
) -> int:
    if not any([*low, *high]):
        return source
    return build.pad(source, [0, 0, *low], [0, 0, *high], build.scalar(value, build.dtype(source)))


def _grouped(build: Builder, source: int, axis: int, groups: int) -> int:
    return build.split(source, axis, groups, build.shape(source)[axis] // groups)


def _mirrored(build: Builder, weights: int) -> int:
    shape, dtype = build.shape(weights), build.dtype(weights)
    lasts = [build.size_value(size - 1) for size in shape[2:]]
    backward = (arith("sub", Element(n, DType.INDEX), LoopIndex(n + 2)) for n in range(len(lasts)))
    body = Gather(len(lasts) + 1, (LoopIndex(0), LoopIndex(1), *backward), dtype)
    maps = [*(() for _ in lasts), identity_map(len(shape))]
    operands = [*lasts, build.empty(shape, dtype), weights]
    return build.structured("generic", operands, maps, [False] * len(shape), body)


def _with_bias(build: Builder, sums: int, bias: Sequence[int], axis: int, dtype: DType) -> int:
    if not bias:
        return converted(build, sums, dtype)
    terms = term(build, sums), Term(bias[0], (axis,))
    return pointwise(build, terms, lambda x, y: cast(arith("add", x, cast(y, x.dtype)), dtype)).node
