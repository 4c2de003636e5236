"""The convolution, pooling or matmul op at the heart of a program."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from mlirfuzz.generate.geometry import Geometry
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.generate.types import Types
from mlirfuzz.program import scalar
from mlirfuzz.program.affine import Expr, loop, substitute, variables
from mlirfuzz.program.build import identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap, Slice
from mlirfuzz.program.named import WINDOWS, Family, NamedOp
from mlirfuzz.program.scalar import Apply, Element, Scalar
from mlirfuzz.program.terms import neutral


def add_op(
    sketch: Sketch, op: NamedOp, geometry: Geometry, types: Types, *, generic: bool = False
) -> int:
    """Add `op` and its operands. In `generic` form it may lose unit dims and mix signedness."""
    left, right, accumulator = types
    folded = _unit_loops(op, geometry) if generic and sketch.chance(0.5) else ""
    terms = ["".join(letter for letter in term if letter not in folded) for term in op.terms]
    source = sketch.operand(geometry.shape(terms[0]), left)
    # A pooling op uses only the shape of its window.
    second = sketch.empty if op.family is Family.POOLING else sketch.operand
    operands = [
        _padded(sketch, op, source, terms[0], geometry),
        second(geometry.shape(terms[1]), right),
    ]
    if op.quantized:
        operands += [zero_point(sketch), zero_point(sketch)]
    operands.append(_accumulator(sketch, op, terms[-1], geometry, accumulator))

    windows = [geometry.windows[letter] for letter in op.windows]
    maps = op.maps([x.stride for x in windows], [x.dilation for x in windows])
    if not generic:
        takes_cast = op.free_maps and not op.ignores_cast and not accumulator.is_float
        return sketch.named(op, operands, maps, unsigned=takes_cast and sketch.chance(0.2))
    body = op.body([sketch.type(operand).dtype for operand in operands])
    if sketch.chance(0.3):
        body = _one_operand_unsigned(sketch.rng, body)
    reductions = [
        x for x, letter in zip(op.reductions, op.loops, strict=True) if letter not in folded
    ]
    return sketch.structured("generic", operands, _without(op, maps, folded), reductions, body)


def draw_layout(rng: Random, op: NamedOp) -> NamedOp:
    """An op that takes indexing maps, with its operands transposed or broadcast."""
    if not op.free_maps:
        return op
    if op.name == "contract":
        choices = ["", "", "b"], ["m", "m", "mi"], ["n", "nj"], ["k", "k", "kl"]
        batch, rows, columns, inner = map(rng.choice, choices)
        terms = batch + rows + inner, batch + inner + columns, batch + rows + columns
        plain = replace(op, operands="{},{}->{}".format(*terms))
        return replace(shuffled(rng, plain), order="")
    left, right, result = op.terms
    if "b" in result and rng.random() < 0.15:  # linalg lets no operand do both.
        left, right = rng.choice([(left[1:], right), (left, right[1:])])
    elif rng.random() < 0.5:
        left, right = (x[:-2] + x[:-3:-1] if rng.random() < 0.5 else x for x in (left, right))
    return replace(op, operands=f"{left},{right}->{result}", order=op.loops)


def shuffled(rng: Random, op: NamedOp) -> NamedOp:
    """The op with the dims of some of its operands, and perhaps its loops, in another order."""
    *inputs, output, loops = (
        "".join(rng.sample(letters, len(letters))) if rng.random() < 0.4 else letters
        for letters in [*op.terms, op.loops]
    )
    return replace(op, operands=f"{','.join(inputs)}->{output}", order=loops)


def zero_point(sketch: Sketch) -> int:
    if sketch.chance(0.35):
        return sketch.scalar_input(DType.I32)
    rng = sketch.rng
    value = rng.choice([0, -128, 127, rng.randint(-128, 127), rng.randint(1, 9)])
    return sketch.scalar(value, DType.I32)


def vector(sketch: Sketch, size: Expr, dtype: DType) -> int:
    """A bias: an argument, or a constant of small numbers."""
    if isinstance(size, int) and sketch.chance(0.4):
        return sketch.constant([sketch.rng.randint(-9, 9) or 1 for _ in range(size)], dtype)
    return sketch.input([size], dtype)


def _padded(sketch: Sketch, op: NamedOp, source: int, term: str, geometry: Geometry) -> int:
    windows = [geometry.windows.get(letter) for letter in term]
    low, high = [x.low if x else 0 for x in windows], [x.high if x else 0 for x in windows]
    if min(low, default=0) < 0:  # A negative pad, which only a user's shape has, crops the input.
        skipped, whole = tuple(max(0, -x) for x in low), sketch.type(source)
        shape = tuple(size - rows for size, rows in zip(whole.shape, skipped, strict=True))
        cropped = Slice(replace(whole, shape=shape), (source,), skipped, (1,) * len(term))
        source, low = sketch.add(cropped), [max(0, x) for x in low]
    if not any(low + high):
        return source
    dtype = sketch.type(source).dtype
    fill = neutral(op.combiner, dtype) if sketch.chance(0.8) else sketch.rng.randint(-3, 3)
    return sketch.pad(source, low, high, sketch.scalar(fill, dtype))


def _accumulator(sketch: Sketch, op: NamedOp, term: str, geometry: Geometry, dtype: DType) -> int:
    shape = geometry.shape(term)
    channel = next((term.index(letter) for letter in "fcnm" if letter in term), None)
    match weighted(sketch.rng, {"neutral": 6, "constant": 0.8, "bias": 2.2, "passed": 2.2}):
        case "neutral":
            return sketch.fill(shape, neutral(op.combiner, dtype), dtype)
        case "constant" if op.combiner == "add":
            return sketch.fill(shape, sketch.rng.choice([-3, -1, 1, 2, 7]), dtype)
        case "bias" if channel is not None and len(shape) > 1:
            operands = vector(sketch, shape[channel], dtype), sketch.empty(shape, dtype)
            maps = (loop(channel),), identity_map(len(shape))
            name = sketch.rng.choice(["broadcast", "generic"])
            return sketch.structured(name, operands, maps, [False] * len(shape), Element(0, dtype))
    return sketch.operand(shape, dtype)


def _unit_loops(op: NamedOp, geometry: Geometry) -> str:
    sliding = {letter for window in op.windows for letter in WINDOWS[window]}
    return "".join(x for x in op.loops if geometry.dims[x] == 1 and x not in sliding)


def _without(op: NamedOp, maps: Sequence[IndexingMap], folded: str) -> list[IndexingMap]:
    """The maps with the `folded` loops, and the dims that they index, taken out."""
    kept = [f"d{number}" for number, letter in enumerate(op.loops) if letter not in folded]
    renumbered = {name: loop(number) for number, name in enumerate(kept)}
    return [
        tuple(substitute(index, renumbered) for index in indexing if variables(index) <= {*kept})
        for indexing in maps
    ]


def _one_operand_unsigned(rng: Random, body: Scalar) -> Scalar:
    operand = rng.randrange(2)

    def change(step: Scalar) -> Scalar:
        match step:
            case Apply("arith.extsi", (Element(number) as element,)) if number == operand:
                return scalar.cast(element, step.dtype, unsigned=True)
        return step

    return scalar.rewrite(body, change)
