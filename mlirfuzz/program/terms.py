"""Writing generic ops as an einsum does: by naming the loop that runs along each axis."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mlirfuzz.program import scalar
from mlirfuzz.program.affine import Expr, loop
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Element, Scalar

Loops: TypeAlias = tuple[Hashable, ...]
Body: TypeAlias = Callable[..., Scalar]
"""Takes an element of each term."""


@dataclass(frozen=True)
class Term:
    """A node, and the loop along each of its axes. A scalar has no loops."""

    node: int
    loops: Loops = ()


def _same(element: Scalar) -> Scalar:
    return element


def term(build: Builder, node: int) -> Term:
    """A node whose loops are named by the numbers of its axes."""
    return Term(node, tuple(range(len(build.shape(node)))))


def other_loops(source: Term, axis: int) -> Loops:
    """The loops that a reduction along `axis` keeps. An axis counts from 0, never from the end."""
    if not 0 <= axis < len(source.loops):
        raise ValueError(f"a tensor of rank {len(source.loops)} has no axis {axis}")
    return source.loops[:axis] + source.loops[axis + 1 :]


def pointwise(
    build: Builder,
    terms: Sequence[Term],
    body: Body,
    loops: Loops | None = None,
    tables: Sequence[int] = (),
) -> Term:
    """`body` at every point of `loops`, which are those of the first term unless given.

    In the body, a `LoopIndex` counts along an axis of the result. The `tables` that it gathers from
    are the operands after the terms and the init.
    """
    loops = terms[0].loops if loops is None else loops
    value = body(*_elements(build, terms))
    init = build.empty(_shape(build, terms, loops), value.dtype)
    return _generic(build, terms, Term(init, loops), loops, value, tables)


def reduction(
    build: Builder,
    terms: Sequence[Term],
    kept: Iterable[Hashable],
    combiner: str,
    body: Body = _same,
    start: float | None = None,
) -> Term:
    """Combine `body` over all the terms' loops but those `kept`, by `add`, `max` or `min`."""
    kept, value = tuple(kept), body(*_elements(build, terms))
    start = neutral(combiner, value.dtype) if start is None else start
    init = build.fill(_shape(build, terms, kept), start, value.dtype)
    combined = scalar.arith(combiner, value, Element(len(terms), value.dtype))
    order = tuple(dict.fromkeys([*kept, *(name for each in terms for name in each.loops)]))
    # Front ends keep the order of a single operand's axes, wherever the reduced axes are.
    order = terms[0].loops if len(terms[0].loops) == len(order) else order
    return _generic(build, terms, Term(init, kept), order, combined)


def mean(
    build: Builder, terms: Sequence[Term], kept: Iterable[Hashable], body: Body = _same
) -> Term:
    """The average of `body` over the first term's loops but those `kept`."""
    total = reduction(build, terms, kept, "add", body)
    count = math.prod(
        _shape(build, terms, tuple(x for x in terms[0].loops if x not in total.loops))
    )
    return pointwise(
        build,
        [total, Term(build.size_value(count, DType.I32))],
        lambda x, size: scalar.function("arith.divf", x, scalar.cast(size, x.dtype)),
    )


def converted(build: Builder, node: int, dtype: DType) -> int:
    """The tensor in another element type."""
    if build.dtype(node) is dtype:
        return node
    return pointwise(build, [term(build, node)], lambda x: scalar.cast(x, dtype)).node


def accumulator_of(operand: DType) -> DType:
    """The type in which frameworks sum elements of this type."""
    return operand if operand.bits >= 32 else DType.F32 if operand.is_float else DType.I32


def neutral(combiner: str, dtype: DType) -> float:
    """The value that a reduction ignores."""
    least, greatest = (-math.inf, math.inf) if dtype.is_float else dtype.limits
    return {"add": 0, "mul": 1, "max": least, "min": greatest, "maxu": 0, "minu": -1}[combiner]


def _elements(build: Builder, terms: Sequence[Term]) -> list[Element]:
    return [Element(number, build.dtype(each.node)) for number, each in enumerate(terms)]


def _shape(build: Builder, terms: Sequence[Term], loops: Loops) -> list[Expr]:
    sizes: dict[Hashable, Expr] = {}
    for each in reversed(terms):
        sizes |= zip(each.loops, build.shape(each.node), strict=True)
    return [sizes[name] for name in loops]


def _generic(
    build: Builder,
    terms: Sequence[Term],
    init: Term,
    order: Loops,
    body: Scalar,
    tables: Sequence[int] = (),
) -> Term:
    operands = [*terms, init]
    maps = [tuple(loop(order.index(name)) for name in each.loops) for each in operands]
    reductions = [name not in init.loops for name in order]
    nodes = [*(each.node for each in operands), *tables]
    return Term(build.structured("generic", nodes, maps, reductions, body), init.loops)
