"""Reading a `--shapes` file: benchdnn's problem descriptors and MIOpen's driver lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from mlirfuzz.errors import UserError
from mlirfuzz.generate.problems import MOST_ELEMENTS, MOST_ITERATIONS, Direction, Problem, Window
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import WINDOWS

_FOREIGN = "is neither a benchdnn descriptor nor an MIOpen driver line"
_MATMUL = re.compile(r"(\d+(?:x\d+)+):(\d+(?:x\d+)+)(?::[\dx]+)?(?:_?n.*)?")
_CONV_FIELD = re.compile(r"(g|mb|ic|oc|[ioksdp][dhw])(\d+)_*")
# The drivers whose descriptors look like those of a conv or a matmul.
_BENCHDNN_DRIVERS = {
    f"--{name}"
    for name in (
        "conv",
        "matmul",
        "deconv",
        "pool",
        "ip",
        "brgemm",
        "binary",
        "prelu",
        "reduction",
        "concat",
    )
}
_BENCHDNN_TYPES = {
    "s8": "i8",
    "u8": "i8",
    "s32": "i32",
    **{x: x for x in ("f16", "bf16", "f32", "f64")},
}
_OTHER_BENCHDNN_TYPES = re.compile(r"[su]4|f[48]_e\dm\d|e8m0")
_BENCHDNN_DIRECTIONS = {
    "FWD": Direction.FORWARD,
    "BWD_D": Direction.BACKWARD_DATA,
    "BWD_W": Direction.BACKWARD_WEIGHTS,
}

_MIOPEN_TYPES = {"conv": "f32", "convfp16": "f16", "convbfp16": "bf16", "convint8": "i8"}
# Each option of MIOpenDriver that shapes a convolution: its letter, and its default.
_MIOPEN_OPTIONS = {
    "batchsize": ("n", "100"),
    "in_channels": ("c", "3"),
    "out_channels": ("k", "32"),
    "group_count": ("g", "1"),
    "spatial_dim": ("_", "2"),
    "forw": ("F", "0"),
    "mode": ("m", "conv"),
    "pad_mode": ("z", "default"),
    "in_layout": ("I", ""),
    **{f"in_{x}": (letter, "32") for x, letter in zip("dhw", "!HW", strict=True)},
    **{f"fil_{x}": (letter, "3") for x, letter in zip("dhw", "@yx", strict=True)},
    **{f"conv_stride_{x}": (letter, "1") for x, letter in zip("dhw", "#uv", strict=True)},
    **{f"pad_{x}": (letter, "0") for x, letter in zip("dhw", "$pq", strict=True)},
    **{f"dilation_{x}": (letter, "1") for x, letter in zip("dhw", "^lj", strict=True)},
}


@dataclass(frozen=True)
class ShapeList:
    """The problems of a file. `skipped` has the place and the reason of each line left out."""

    problems: tuple[Problem, ...]
    skipped: tuple[str, ...]


def read_shapes(path: Path) -> ShapeList:
    """A log has other lines among its shapes, so only a file with no usable line is refused."""
    problems: list[Problem] = []
    skipped = []
    # As in benchdnn's batch files, an option holds until it is given again or reset.
    options: dict[str, str] = {}
    for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        words = re.split(r"(?:^|\s)(?:#|//)", line)[0].replace('"', "").split()
        found = list(_line(words, options))
        problems += (x for x in found if isinstance(x, Problem))
        if reasons := [x for x in found if isinstance(x, ValueError)]:
            skipped.append(f"{path}:{number}: {reasons[0]}")
    if not problems:
        raise UserError(skipped[0] if skipped else f"{path} lists no shapes")
    return ShapeList(tuple(problems), tuple(skipped))


def read_problems(path: Path) -> tuple[Problem, ...]:
    return read_shapes(path).problems


def _line(words: list[str], options: dict[str, str]) -> Iterator[Problem | ValueError]:
    """A line's problems, and the reason for each that cannot be used. It may change `options`."""
    for index, word in enumerate(words):
        if word in _MIOPEN_TYPES and (index == 0 or "MIOpenDriver" in words[index - 1]):
            yield from _attempt(partial(_miopen, words[index:]))
            return
    # A whole command, or the line that benchdnn logs to repeat one, starts from the defaults.
    if starts := [n for n, x in enumerate(words) if x.endswith(("benchdnn", "__REPRO:"))]:
        words = ["--reset", *words[starts[-1] + 1 :]]
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--reset":
            for option in options.keys() - {"driver"}:
                del options[option]
        elif name == "--batch":
            yield ValueError("--batch is not followed; list the shapes themselves")
        elif word in _BENCHDNN_DRIVERS:
            options.clear()
            options["driver"] = word
        elif word.startswith("-"):
            options |= {name: value} if equals else {}
        elif _MATMUL.fullmatch(word) or _CONV_FIELD.match(word):
            yield from _attempt(partial(_benchdnn, word, options))
        elif word != "\\":
            # The rest of a foreign line may look like options, which must not take effect.
            yield ValueError(f"'{word[:60]}' {_FOREIGN}")
            return


def _attempt(read: Callable[[], list[Problem]]) -> Iterator[Problem | ValueError]:
    try:
        problems = read()
    except ValueError as error:
        yield error
        return
    for problem in problems:
        reason = _unusable(problem)
        yield ValueError(reason) if reason else problem


def _benchdnn(word: str, options: dict[str, str]) -> list[Problem]:
    """A problem for each combination of the values that the options list, as benchdnn runs."""
    if options.get("driver", "--conv") not in ("--conv", "--matmul"):
        raise ValueError(f"benchdnn's {options['driver']} is not supported")
    batches, directions, types = (options.get(x, "").split(",") for x in ("--mb", "--dir", "--dt"))
    if matmul := _MATMUL.fullmatch(word):
        shapes, directions = [_matmul(matmul[1], matmul[2])], [""]
    else:
        shapes = [_benchdnn_conv(word, batch) for batch in batches]
    return [_configured(*combination) for combination in product(shapes, directions, types)]


def _configured(problem: Problem, direction: str, types: str) -> Problem:
    """The problem with one value of `--dir` and one of `--dt`. An empty value leaves it open."""
    directions = [x for name, x in _BENCHDNN_DIRECTIONS.items() if name in direction.upper()]
    if direction and not directions:
        raise ValueError(f"--dir={direction} is no direction; choose from FWD_D, BWD_D and BWD_W")
    source, weights, destination = _benchdnn_types(types)
    if not directions and problem.windows and not source == weights == destination:
        directions = [Direction.FORWARD]  # benchdnn's default, for which these types were chosen.
    # A backward conv reads the gradient of the destination.
    left, right = {
        Direction.FORWARD: (source, weights),
        Direction.BACKWARD_DATA: (destination, weights),
        Direction.BACKWARD_WEIGHTS: (source, destination),
    }[directions[0] if directions else Direction.FORWARD]
    dtypes = (DType(left), DType(right)) if left and right else None
    return replace(problem, directions=tuple(directions or Direction), dtypes=dtypes)


def _benchdnn_types(given: str) -> list[str | None]:
    """The types of the source, the weights and the destination. `None` is one that we lack."""
    names = given.lower().split(":")
    for name in filter(None, names):
        if name not in _BENCHDNN_TYPES and not _OTHER_BENCHDNN_TYPES.fullmatch(name):
            raise ValueError(f"--dt has no type '{name}'; choose from {', '.join(_BENCHDNN_TYPES)}")
    if len(names) not in (1, 3):
        raise ValueError(f"--dt={given} must be one type, or three as SRC:WEI:DST")
    return [_BENCHDNN_TYPES.get(name) for name in (names * 3)[:3]]


def _matmul(source: str, weights: str) -> Problem:
    (*left, m, k), (*right, inner, n) = ([int(x) for x in s.split("x")] for s in (source, weights))
    if (
        k != inner
        or len(left) != len(right)
        or any(a != b and 1 not in (a, b) for a, b in zip(left, right, strict=True))
    ):
        raise ValueError(f"{source} and {weights} cannot be multiplied")
    if len(left) > 4:
        raise ValueError("a matmul may have at most four batch dims")
    batch = dict(zip("bauv", map(max, left, right), strict=False))
    terms = (
        "".join(x for x, size in zip(batch, sizes, strict=True) if size == batch[x])
        for sizes in (left, right)
    )
    operands = "{}mk,{}kn->{}mn".format(*terms, "".join(batch))
    return Problem(operands, batch | {"m": m, "n": n, "k": k}, {})


def _benchdnn_conv(word: str, batch: str) -> Problem:
    text = word.partition("n")[0]  # The rest is its name.
    fields = {name: int(value) for name, value in _CONV_FIELD.findall(text)}
    if _CONV_FIELD.sub("", text).strip("_") or not {"ic", "oc"} <= fields.keys():
        raise ValueError(f"'{word[:60]}' {_FOREIGN}")
    axes = [axis for axis in "dhw" if f"i{axis}" in fields]
    if not axes or not all(f"k{axis}" in fields for axis in axes):
        raise ValueError(f"'{word[:60]}' lacks the size of its input or of its kernel")
    # Sizes given for the height alone, or for the depth alone, hold for the later axes too.
    later = "dhw"["dhw".index(axes[0]) :]
    spatial = {}
    for axis in later:
        like = axis if axis in axes else axes[0]
        size, kernel, stride = (
            fields[f"i{like}"],
            fields[f"k{like}"],
            fields.get(f"s{like}", 1) or 1,
        )
        dilation = fields.get(f"d{like}", 0) + 1  # benchdnn counts the gaps.
        span = (kernel - 1) * dilation + 1
        output = (
            fields.get(f"o{like}") or (size + 2 * fields.get(f"p{like}", 0) - span) // stride + 1
        )
        needed = (output - 1) * stride + span
        # benchdnn divides as C does. A negative pad skips the first rows of the input.
        low = fields.get(f"p{like}", int((needed - size) / 2))
        # The pad is the same on both sides even where the last rows go unused.
        window = Window(stride, dilation, low, max(0, low, needed - size - low))
        spatial[axis.upper()] = size, output, kernel, window
    if batch and not batch.isdigit():
        raise ValueError(f"--mb has '{batch}', which is not a size")
    images = int(batch or 0) or fields.get("mb", 2)
    return _conv(images, fields.get("g", 1), fields["ic"], fields["oc"], spatial)


def _miopen(words: list[str]) -> list[Problem]:
    names = {f"-{letter}": name for name, (letter, _) in _MIOPEN_OPTIONS.items()}
    given = {name: default for name, (_, default) in _MIOPEN_OPTIONS.items()}
    if len(words) % 2 == 0 or not all(word.startswith("-") for word in words[1::2]):
        raise ValueError("an option of this MIOpen driver line lacks its value")
    given |= {names.get(x, x.lstrip("-")): y for x, y in zip(words[1::2], words[2::2], strict=True)}
    if given["mode"] != "conv" or given["pad_mode"] != "default":
        raise ValueError("only --mode conv and --pad_mode default are supported")

    def number(name: str) -> int:
        if not given[name].isdigit():
            raise ValueError(f"--{name} is '{given[name]}', which is not a size")
        return int(given[name])

    spatial = {}
    for axis in "dhw"[number("spatial_dim") != 3 :]:
        size, kernel, stride, pad, dilation = (
            number(f"{x}_{axis}") for x in ("in", "fil", "conv_stride", "pad", "dilation")
        )
        output = (size + 2 * pad - (kernel - 1) * dilation - 1) // max(stride, 1) + 1
        spatial[axis.upper()] = size, output, kernel, Window(stride, dilation, pad, pad)
    sizes = map(number, ("batchsize", "group_count", "in_channels", "out_channels"))
    directions = tuple(x for bit, x in enumerate(Direction) if (number("forw") or 7) >> bit & 1)
    dtype = DType(_MIOPEN_TYPES[words[0]])
    problem = replace(
        _conv(next(sizes), next(sizes), next(sizes), next(sizes), spatial),
        directions=directions or tuple(Direction),
        dtypes=(dtype, dtype),
        channels_last=given["in_layout"].endswith("C"),
    )
    return [problem]


def _conv(
    batch: int,
    groups: int,
    channels: int,
    filters: int,
    spatial: dict[str, tuple[int, int, int, Window]],
) -> Problem:
    """`spatial` has for each window the size of the input, the output and the kernel."""
    groups = groups or 1
    if channels % groups or filters % groups:
        raise ValueError(f"{channels} and {filters} channels do not divide into {groups} groups")
    dims = {"n": batch, "g": groups, "c": channels // groups, "f": filters // groups}
    for letter, (*sizes, _) in spatial.items():
        dims |= dict(zip((letter, *WINDOWS[letter]), sizes, strict=True))
    rows, kernel = "".join(spatial), "".join(WINDOWS[letter][1] for letter in spatial)
    operands = f"ngc{rows},gfc{kernel}->ngf{rows.lower()}"
    return Problem(operands, dims, {letter: sizes[-1] for letter, sizes in spatial.items()})


def _unusable(problem: Problem) -> str | None:
    steps = (x for window in problem.windows.values() for x in (window.stride, window.dilation))
    if min(*problem.dims.values(), *steps) < 1:
        return "this shape has a size or a stride of 0, or a kernel larger than its input"
    if not problem.within_limits:
        return (
            f"this shape is past the limit of {MOST_ELEMENTS:,} elements a tensor"
            f" and {MOST_ITERATIONS:,} multiply-adds"
        )
    return None
