"""Building a program from framework ops alone, on tensors whose axes are named by loops."""

from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from math import prod
from typing import TypeAlias

from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.ops import Convert
from mlirfuzz.frontends.write import can_write
from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, loop
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.scalar import Element
from mlirfuzz.program.terms import Term

Groups: TypeAlias = Sequence[Sequence[Hashable]]
"""For each axis of a tensor, the loops that it merges. An axis of no loops has size 1."""
Sizes: TypeAlias = Mapping[Hashable, Expr]


def alone(op: CompositeOp, operand_types: Sequence[Type]) -> Program:
    """A program of just this op."""
    build = Builder()
    operands = [build.add(model.Input(type_, ())) for type_ in operand_types]
    return build.finish(*build.composite(op, *operands))


class FrontEndBuilder(Builder):
    """`lacking` names the spellings that the compiler does not have."""

    def __init__(self, dialect: Dialect, lacking: Container[str] = ()) -> None:
        super().__init__()
        self.dialect = dialect
        self.lacking = lacking

    def has(self, op: CompositeOp, *operands: int) -> bool:
        """Whether the dialect can write the op on these operands."""
        program = alone(op, [self.type(operand) for operand in operands])
        return can_write(program, self.dialect, self.lacking)

    def convert(self, source: int, dtype: DType) -> int:
        return source if self.dtype(source) is dtype else self.composite(Convert(dtype), source)[0]

    def sizes(self, *terms: Term) -> dict[Hashable, Expr]:
        pairs = (zip(each.loops, self.shape(each.node), strict=True) for each in reversed(terms))
        return dict(chain(*pairs))

    def ordered(self, source: Term, order: Sequence[Hashable]) -> Term:
        """The term transposed so that its loops come as they do in `order`."""
        loops = tuple(name for name in order if name in source.loops)
        return self._moved("transpose", source, loops, self.sizes(source))

    def expanded(self, source: Term, loops: Sequence[Hashable], sizes: Sizes) -> Term:
        """The term transposed and broadcast so that it has just these loops."""
        return self._moved("broadcast", self.ordered(source, loops), tuple(loops), sizes)

    def _moved(self, name: str, source: Term, loops: tuple[Hashable, ...], sizes: Sizes) -> Term:
        if loops == source.loops:
            return source
        dtype, own = self.dtype(source.node), self.sizes(source)
        init = self.empty([own[x] if x in own else sizes[x] for x in loops], dtype)
        maps = tuple(loop(loops.index(x)) for x in source.loops), identity_map(len(loops))
        parallel = [False] * len(loops)
        node = self.structured(name, [source.node, init], maps, parallel, Element(0, dtype))
        return Term(node, loops)

    def grouped(self, source: Term, groups: Groups) -> int:
        """The term transposed and reshaped so that it has an axis for each group."""
        sizes, filled = self.sizes(source), [group for group in groups if group]
        node = self.ordered(source, list(chain(*groups))).node
        node = self._reshaped(node, _merged(filled, sizes), list(map(len, filled)))
        return self._reshaped(node, _merged(groups, sizes), _with_units(groups))

    def ungrouped(self, source: int, groups: Groups, sizes: Sizes) -> Term:
        """The opposite of `grouped`. Only the loops that share an axis need be in `sizes`."""
        axes = [pair for pair in zip(groups, self.shape(source), strict=True) if pair[0]]
        node = self._reshaped(source, [dim for _, dim in axes], _with_units(groups))
        shape = [sizes[x] if group[1:] else dim for group, dim in axes for x in group]
        node = self._reshaped(node, shape, [len(group) for group, _ in axes])
        return Term(node, tuple(chain(*groups)))

    def _reshaped(self, source: int, shape: Sequence[Expr], counts: Sequence[int]) -> int:
        """`counts` says how many axes of the higher rank make up each axis of the lower rank."""
        if len(shape) == len(self.shape(source)):
            return source
        ends = zip(accumulate(counts), counts, strict=True)
        groups = tuple(tuple(range(end - count, end)) for end, count in ends)
        type_ = replace(self.type(source), shape=tuple(shape))
        return self.add(model.Reshape(type_, (source,), groups))


def _merged(groups: Groups, sizes: Sizes) -> list[Expr]:
    return [prod(sizes[name] for name in group) for group in groups]


def _with_units(groups: Groups) -> list[int]:
    """For each group that has loops, 1 plus the number of empty groups that it takes along."""
    starts = [position for position, group in enumerate(groups) if group][1:]
    if not any(groups):
        return []
    return [end - start for start, end in zip([0, *starts], [*starts, len(groups)], strict=True)]
