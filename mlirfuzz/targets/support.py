"""Which element types a target has, found by compiling the least that uses each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Structured
from mlirfuzz.program.render import render_together
from mlirfuzz.program.scalar import Apply, Element, Scalar, arith, cast, walk
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import ProbeFailed, probe_compile
from mlirfuzz.toolchain.releases import Iree

PROBE_ELEMENTS = 8


@dataclass(frozen=True, order=True)
class Use:
    """A target may be able to store and convert a type, and yet have no `arithmetic` on it."""

    dtype: DType
    arithmetic: bool = False

    def __str__(self) -> str:
        return f"{self.dtype} arithmetic" if self.arithmetic else self.dtype


def uses_in(program: Program) -> Iterator[Use]:
    for node in program.all_nodes():
        yield Use(node.type.dtype)
        for scalar in walk(*node.yields) if isinstance(node, Structured) else ():
            yield Use(scalar.dtype)
            if isinstance(scalar, Apply) and not _converts(scalar):
                yield Use(scalar.args[-1].dtype, arithmetic=True)


class Support:
    """`flags` are the target's own."""

    def __init__(self, iree: Iree, target: Target, flags: Flags) -> None:
        self.iree = iree
        self.target = target
        self.flags = flags
        self._optional = tuple(
            Use(dtype, arithmetic)
            for dtype in sorted(target.optional_types)
            for arithmetic in (False, True)
        )

    def lacking(self, uses: Iterable[Use], all_flags: Flags) -> Use | None:
        """The first of `uses` that the target does not have, compiled with `all_flags`."""
        optional = sorted({use for use in uses if use.dtype in self.target.optional_types})
        return next((use for use in optional if self._lacks(use, all_flags)), None)

    def _lacks(self, use: Use, all_flags: Flags) -> bool:
        if self.target.rules_out(self.iree, all_flags, use.dtype):
            return True
        # The cheapest question comes first: most targets have every type. A flag may add a type,
        # but one that takes a type away has found a bug. So has a compiler that fails on f32 too.
        return (
            _rejects(self.iree, self.flags, self._optional)
            and _rejects(self.iree, self.flags, (use,))
            and _rejects(self.iree, all_flags, (use,))
            and not _rejects(self.iree, all_flags, (Use(DType.F32, arithmetic=True),))
        )


@cache
def _rejects(iree: Iree, flags: Flags, uses: tuple[Use, ...]) -> bool:
    source, _ = render_together([x for use in uses for x in _probes(use)], (), "main")

    def ask() -> bool:
        output = probe_compile(iree, source.encode(), flags)
        # A compiler that refuses a type in so many words will do so for the case itself.
        return isinstance(output, Failure) and (len(uses) > 1 or output.cause is not Cause.REFUSAL)

    try:
        return remembered([iree.identity, "rejects", flags, source], bool, ask)
    except ProbeFailed:
        # A crash is a bug whatever the type, which the case itself will show. Among many types it
        # hides the errors of the others, so each must then be asked about alone.
        return len(uses) > 1


def _probes(use: Use) -> list[Program]:
    if use.dtype.is_float and use.dtype.bits < 8:  # No function can take or return these.
        inner = cast(Element(0, DType.F32), use.dtype)
        inner = arith("mul", inner, inner) if use.arithmetic else inner
        return [elementwise_probe(DType.F32, cast(inner, DType.F32))]
    narrow = Element(0, use.dtype)
    if use.arithmetic:
        return [elementwise_probe(use.dtype, arith("mul", narrow, narrow))]
    usual = Element(0, DType.F32 if use.dtype.is_float else DType.I32)
    return [
        elementwise_probe(a.dtype, cast(a, b.dtype)) for a, b in [(narrow, usual), (usual, narrow)]
    ]


def elementwise_probe(operand: DType, body: Scalar) -> Program:
    build = Builder()
    operands = build.input([PROBE_ELEMENTS], operand), build.empty([PROBE_ELEMENTS], body.dtype)
    return build.finish(build.structured("generic", operands, [identity_map(1)] * 2, [False], body))


def _converts(scalar: Apply) -> bool:
    return len(scalar.args) == 1 and scalar.args[0].dtype is not scalar.dtype
