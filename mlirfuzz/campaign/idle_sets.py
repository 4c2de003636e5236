"""Finding the flag sets that only ask for what a compiler does by default.

`iree-compile` does not print its defaults. But if a switch leaves a sample's binary as it is, and
its opposite changes the binary, then the switch has its default value.
"""

import hashlib
from functools import cache

from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.render import render
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.flags import Flags, flag_name, override

_OPPOSITES = {"": "false", "true": "false", "false": "true"}
# Locations name the source's temporary folder, which differs from one compile to the next.
_NO_LOCATIONS = ("--iree-preprocessing-pass-pipeline=builtin.module(strip-debuginfo)",)
# For matrix instructions, and for code that is left scalar: an op, its types and its shapes.
_SAMPLE_OPS: list[tuple[str, DType, DType, list[tuple[int, ...]]]] = [
    ("conv_2d_nhwc_hwcf", DType.F16, DType.F32, [(1, 6, 6, 16), (3, 3, 16, 16), (1, 4, 4, 16)]),
    ("matmul", DType.F16, DType.F32, [(16, 32), (32, 16), (16, 16)]),
    ("conv_2d", DType.I16, DType.I16, [(9, 5), (1, 3), (9, 3)]),
]


def restates_defaults(setup: Setup, flags: Flags, base: Flags) -> bool:
    """Whether all the `flags` are switches that are known to have those values under `base`."""
    values = {flag_name(flag): flag.partition("=")[2] for flag in flags}
    if not values or not all(value in _OPPOSITES for value in values.values()):
        return False
    usual = _binary_digest(setup, base)
    if not usual or _binary_digest(setup, override(flags, base)) != usual:
        return False
    opposites = ((f"{name}={_OPPOSITES[value]}",) for name, value in values.items())
    return all(_binary_digest(setup, override(base, flag)) != usual for flag in opposites)


def _binary_digest(setup: Setup, flags: Flags) -> str:
    """Empty if the sample does not compile."""
    all_flags = setup.all_flags(override(flags, _NO_LOCATIONS))

    def ask() -> str:
        binary = compile_source(setup.iree, _sample(), all_flags, setup.timeout, stack=False)
        return hashlib.sha256(binary).hexdigest() if isinstance(binary, bytes) else ""

    return remembered([setup.iree.identity, all_flags, _sample().decode()], str, ask)


@cache
def _sample() -> bytes:
    build, results = Builder(), []
    for name, dtype, accumulator, (left, right, result) in _SAMPLE_OPS:
        op = NAMED_OPS[name]
        inputs = [build.input(shape, dtype) for shape in (left, right)]
        results.append(build.named(op, [*inputs, build.fill(result, 0, accumulator)], op.maps()))
    return render(build.finish(*results)).encode()
