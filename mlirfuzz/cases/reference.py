"""What a user's function ought to return, from the best judge that there is."""

import re
from collections.abc import Sequence

import numpy as np

from mlirfuzz.cases.case import Case, Run
from mlirfuzz.cases.source import Source, conversion_flags
from mlirfuzz.check.batch import Rejected
from mlirfuzz.check.checker import Checker
from mlirfuzz.oracle.evaluate import Expected
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.targets.cpu import LOCAL_DEVICES
from mlirfuzz.targets.device import Call, Fault
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree, find_iree

_PLAIN = ("--iree-llvmcpu-target-cpu=generic", "--iree-opt-data-tiling=false")


def around_given(
    source: Source, values: Sequence[Array], computed: Sequence[Expected] | None
) -> list[Expected]:
    """The user's values, which have rounding errors of their own, with a radius for each."""
    if computed is None:
        return [Expected(value, _tolerance(source, value)) for value in values]
    expected = []
    for value, ours in zip(values, computed, strict=True):
        # Theirs and IREE's may lie on opposite sides of the true result.
        radii = [] if ours.radius is None else [2 * ours.radius]
        # A framework need not use the formula that IREE lowers its op to.
        if source.lowered and (tolerance := _tolerance(source, value)) is not None:
            radii.append(tolerance)
        expected.append(Expected(value, np.max(radii, axis=0) if radii else None))
    return expected


def plain_build(
    source: Source, case: Case, run: Run, iree: Iree | None, flags: Flags, timeout: float
) -> list[Expected]:
    """What the source returns when built for a generic CPU, with the user's input conversion."""
    # Only the Python runtime can return results whose types are not known beforehand.
    iree = iree if iree and iree.packages else find_iree()
    with Checker(iree, find_target(DEFAULT_TARGET), timeout) as checker:
        built = checker.compiler.alone(case, checker.all_flags(_PLAIN + conversion_flags(flags)))
        if isinstance(built, Rejected):
            raise NoReference("a plain CPU build does not compile")
        call = Call(case.function, tuple(case.arguments(run)), None)
        returned = checker.runner.call(built.binary, LOCAL_DEVICES[0], call)
    if isinstance(returned, Fault):
        raise NoReference(f"a plain CPU build does not run: {returned.message.splitlines()[0]}")
    if not returned:
        raise NoReference("it returns nothing")
    return [Expected(value, _tolerance(source, value)) for value in returned]


def _tolerance(source: Source, value: Array) -> Array | None:
    """With no error bound, floats must agree in half the digits of the narrowest type in use."""
    if not DType.of(value).is_float:
        return None
    named = set(re.findall(rb"b?f16|f8E\w+|f32", source.linalg))
    in_use = [DType.of(value), *(dtype for dtype in DType if dtype.encode() in named)]
    size = np.nan_to_num(abs(value.astype(np.float64)), posinf=0)
    precision = min(dtype.precision for dtype in in_use)
    return np.asarray((size + size.sum() / max(size.size, 1)) * 2 ** (-precision / 2))
