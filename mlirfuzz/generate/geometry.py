"""The sizes, strides and pads of a convolution, pooling or matmul."""

from dataclasses import dataclass, field
from random import Random

from mlirfuzz.generate import sizes
from mlirfuzz.generate.problems import Window
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import RUNS, Sketch
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.named import WINDOWS, Family, NamedOp

# How each of the loop letters in `NAMED_OPS` is sized.
_MATMUL_LOOPS = dict.fromkeys("ab", sizes.batch) | {
    "m": sizes.wide,
    "n": sizes.wide,
    "k": sizes.deep,
}
_PACKED_LOOPS = {"b": sizes.batch} | dict.fromkeys("mnk", sizes.spatial)
_CONV_LOOPS = (
    dict.fromkeys("ng", sizes.batch)
    | dict.fromkeys("cf", sizes.wide)
    | dict.fromkeys("dhw", sizes.spatial)
    | dict.fromkeys("zyx", sizes.kernel)
)
# Loops that frameworks leave dynamic far less often than the others: kernels and inner tiles.
_SELDOM_DYNAMIC = "zyxijl"
# How many are drawn to be dynamic. Each one that IREE peels doubles the code, and the compile time.
_DYNAMIC_LOOPS = {1: 10, 2: 7, 3: 2, 6: 1}


@dataclass(frozen=True)
class Geometry:
    """`dims` has a size for each letter of an op. A window's is that of the input, unpadded."""

    dims: dict[str, Expr]
    windows: dict[str, Window] = field(default_factory=dict)

    def shape(self, term: str) -> list[Expr]:
        return [self.dims[letter] for letter in term]


def draw_geometry(sketch: Sketch, op: NamedOp, *, dynamic: float = 0.11) -> Geometry:
    """Sizes for `op`. With probability `dynamic`, some of them are only known at run time."""
    rng = sketch.rng
    loops = _draw_sizes(rng, op)
    # No input would supply the extent of a pooling window.
    seldom = 0 if op.family is Family.POOLING else 0.2
    weights = [seldom if letter in _SELDOM_DYNAMIC else 1 for letter in op.loops]
    count = weighted(rng, _DYNAMIC_LOOPS) if sketch.chance(dynamic) else 0
    unknown = set(rng.choices(op.loops, weights, k=count))
    outputs = {WINDOWS[letter][0] for letter in op.windows}
    dims: dict[str, Expr] = {
        letter: sketch.extent(sizes.several(rng, size, RUNS))
        if letter in unknown - outputs
        else size
        for letter, size in loops.items()
    }
    windows = _draw_windows(rng, op)
    for letter, window in windows.items():
        output, kernel = WINDOWS[letter]
        # What the window spans beyond the input's own rows, at its first position.
        reach = (dims[kernel] - 1) * window.dilation + 1 - window.low - window.high
        counts = sizes.several(rng, loops[output], RUNS) if output in unknown else [loops[output]]
        needed = ((count - 1) * window.stride + max(sketch.sizes(reach)) for count in counts)
        rows = [max(1, least + rng.randrange(window.stride)) for least in needed]
        dims[letter] = sketch.extent(rows) if output in unknown else rows[0]
        dims[output] = (dims[letter] - reach) // window.stride + 1
    return Geometry(dims, windows)


def _draw_sizes(rng: Random, op: NamedOp) -> dict[str, int]:
    draws = _CONV_LOOPS if op.windows else _PACKED_LOOPS if "mmt4d" in op.name else _MATMUL_LOOPS
    if op.family is Family.DEPTHWISE:
        draws = draws | {"f": sizes.batch}
    elif op.windows and not op.strided:
        draws = draws | dict.fromkeys("dhw", sizes.wide)
    loops = {letter: draws.get(letter, sizes.tile)(rng) for letter in op.loops}
    channels = [letter for letter in op.loops if draws.get(letter) in (sizes.wide, sizes.deep)]
    match weighted(rng, {"mixed": 6, "aligned": 2, "equal": 1, "small": 2, "point": 1}):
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


def _draw_windows(rng: Random, op: NamedOp) -> dict[str, Window]:
    def steps(weights: dict[int, float]) -> list[int]:
        shared = weighted(rng, weights)
        drawn = [shared if rng.random() < 0.7 else weighted(rng, weights) for _ in op.windows]
        return drawn if op.strided else [1] * len(drawn)

    def pads() -> list[int]:
        return [padded * weighted(rng, {0: 3, 1: 4, 2: 1, 3: 0.5}) for _ in op.windows]

    padded = rng.random() < 0.25
    parts = steps({1: 5, 2: 4, 3: 1, 4: 0.3}), steps({1: 8, 2: 2, 3: 0.5}), pads(), pads()
    return dict(zip(op.windows, map(Window, *parts), strict=True))
