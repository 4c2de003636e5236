"""Contractions and convolutions in any layout, as the ops that front ends have for them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from mlirfuzz.frontends.dialects import Unspellable
from mlirfuzz.frontends.ops import Einsum, IntegerConvolution
from mlirfuzz.frontends.terms import FrontEndBuilder, Groups, Sizes
from mlirfuzz.program import model
from mlirfuzz.program.composites.convolution import Convolution
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.terms import Term


@dataclass(frozen=True)
class WindowAxis:
    """An axis that is indexed by `output * stride + kernel * dilation`. It stands for a loop."""

    output: int
    kernel: int
    stride: int
    dilation: int


def contract(
    build: FrontEndBuilder,
    left: Term,
    right: Term,
    kept: Sequence[Hashable],
    zero_points: tuple[int, ...],
) -> Term:
    """The sum of products over the loops that are not `kept`."""
    batch, summed, rows, columns = _classify(left, right, kept)
    loops = (*batch, *rows, *columns)
    letters = dict(zip([*loops, *summed], ascii_lowercase, strict=False))
    names = ("".join(letters[x] for x in each) for each in (left.loops, right.loops, loops))
    op = Einsum(next(names), next(names), next(names), zero_points)
    if build.has(op, left.node, right.node):
        return Term(build.composite(op, left.node, right.node)[0], loops)
    # Every front end has a plain or a batched matmul.
    outer, b = ([batch], "b") if batch else ([], "")
    operands = (
        build.grouped(left, [*outer, rows, summed]),
        build.grouped(right, [*outer, summed, columns]),
    )
    [product] = build.composite(Einsum(f"{b}mk", f"{b}kn", f"{b}mn", zero_points), *operands)
    return build.ungrouped(product, [*outer, rows, columns], build.sizes(left, right))


def convolve(
    build: FrontEndBuilder,
    image: Term,
    weights: Term,
    kept: Sequence[Hashable],
    zero_points: tuple[int, ...],
    sizes: Sizes,
) -> Term:
    """As `contract`, where some of the image's axes are `WindowAxis`s. `sizes` has every loop."""
    windows = [x for x in image.loops if isinstance(x, WindowAxis)]
    kernels, outputs = [x.kernel for x in windows], [x.output for x in windows]
    plain_image = Term(image.node, tuple(x for x in image.loops if x not in windows))
    plain_weights = Term(weights.node, tuple(x for x in weights.loops if x not in kernels))
    group, channels, batch, features = _classify(plain_image, plain_weights, kept)
    loops = [*group, *channels, *batch, *features, *kernels, *outputs]
    groups = 1
    for size in (sizes[name] for name in group):
        if not isinstance(size, int):
            raise Unspellable("a dynamic number of groups")
        groups *= size
    if len(windows) > 3 or len(set(loops)) < len(loops) or not {*kernels} <= {*weights.loops}:
        raise Unspellable("an unusual window")

    image, low, high = _unpadded(build, image, windows, zero_points[0])
    operands = (
        build.grouped(image, [batch, [*group, *channels], *_singly(windows)]),
        build.grouped(weights, [[*group, *features], channels, *_singly(kernels)]),
    )
    steps = tuple(x.stride for x in windows), tuple(x.dilation for x in windows)
    op = (
        IntegerConvolution(*steps, low, high, groups, zero_points)
        if build.dtype(image.node) is DType.I8
        else Convolution(*steps, low, high, groups)
    )
    [result] = build.composite(op, *operands)
    # Front ends use every window that fits, and linalg may leave the last ones out.
    type_ = build.type(result)
    if (shape := (*type_.shape[:2], *(sizes[x] for x in outputs))) != type_.shape:
        part = (0,) * len(shape), (1,) * len(shape)
        result = build.add(model.Slice(replace(type_, shape=shape), (result,), *part))
    return build.ungrouped(result, [batch, [*group, *features], *_singly(outputs)], sizes)


def _classify(left: Term, right: Term, kept: Sequence[Hashable]) -> list[list[Hashable]]:
    """The loops of both that are kept, of both that are summed, of `left` and of `right`."""
    shared = [x for x in left.loops if x in right.loops]
    own = [[x for x in each.loops if x not in shared] for each in (left, right)]
    if not {*own[0], *own[1]} <= {*kept}:
        raise Unspellable("a sum over only one operand")
    return [[x for x in shared if x in kept], [x for x in shared if x not in kept], *own]


def _singly(loops: Sequence[Hashable]) -> Groups:
    return [[name] for name in loops]


def _unpadded(
    build: FrontEndBuilder, image: Term, windows: Sequence[WindowAxis], zero_point: int
) -> tuple[Term, tuple[int, ...], tuple[int, ...]]:
    """The image and the low and high pads, where a pad before it can be the convolution's own."""
    pad, none = build.nodes[image.node], (0,) * len(windows)
    if not isinstance(pad, model.Pad) or build.filled_with(pad.operands[1]) != zero_point:
        return image, none, none
    low, high = [], []
    for name, before, after in zip(image.loops, pad.low, pad.high, strict=True):
        if name in windows and isinstance(before, int) and isinstance(after, int):
            low.append(before)
            high.append(after)
        elif (before, after) != (0, 0):
            return image, none, none
    return Term(pad.operands[0], image.loops), tuple(low), tuple(high)
