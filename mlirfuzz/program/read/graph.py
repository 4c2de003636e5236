"""The program being read, and the ways of saying other ops with its few kinds of node.

While reading, a tensor is a node and a scalar is an expression, in which a `Gather` names a node
by its index in the whole graph. So scalar code reads the same inside a linalg body and outside.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Affine, Expr, name_of, variable
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import extent_names, prune, substitute_extents
from mlirfuzz.program.model import IndexingMap, Program, Type
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.limits import MOST_OPS
from mlirfuzz.program.read.sizes import fold
from mlirfuzz.program.scalar import Apply, Gather, Literal, Scalar
from mlirfuzz.program.shapes import program_demands


class Graph(Builder):
    def __init__(self) -> None:
        super().__init__()
        self.sizes: dict[Scalar, Expr | None] = {}
        self.asserted_equal: list[tuple[Expr, Expr]] = []
        self.step_count = 0

    def size(self, value: Scalar) -> Expr | None:
        """An integer in terms of the extents, if it depends on nothing else."""
        for step in scalar.walk(value, known=self.sizes):
            self.sizes[step] = None if step.dtype.is_float else self._fold(step)
        return self.sizes[value]

    def _fold(self, value: Scalar) -> Expr | None:
        if not isinstance(value, Apply | Gather):
            return int(value.value) if isinstance(value, Literal) else None
        args = [size for arg in value.args if (size := self.size(arg)) is not None]
        if len(args) < len(value.args):
            return None
        if isinstance(value, Apply):
            return fold(value, args)
        source, indices = self.nodes[value.operand], self.fixed_indices(value)
        if isinstance(source, model.Constant) and indices is not None:
            return int(source.array[indices])
        return None

    def fixed_indices(self, gather: Gather) -> tuple[int, ...] | None:
        """Where it reads, if that is one element and not known to be out of bounds."""
        indices = []
        for arg, dim in zip(gather.args, self.shape(gather.operand), strict=True):
            index = self.size(arg)
            if not isinstance(index, int) or index < 0 or (isinstance(dim, int) and index >= dim):
                return None
            indices.append(index)
        return tuple(indices)

    def dim(self, size: Expr) -> Scalar:
        """A size as a scalar."""
        if isinstance(size, int):
            return Literal(size, DType.INDEX)
        value = Gather(self.size_value(size), (), DType.INDEX)
        self.sizes[value] = size
        return value

    def node(self, value: Scalar) -> int:
        """A node that holds a scalar."""
        if isinstance(value, Literal):
            return self.scalar(value.value, value.dtype)
        if isinstance(value, Gather) and self.type(value.operand).scalar:
            return value.operand
        if value.dtype.bits >= 32 and isinstance(size := self.size(value), Affine):
            return self.size_value(size, value.dtype)
        if isinstance(value, Gather) and (indices := self.fixed_indices(value)) is not None:
            source = value.operand
        else:
            source, indices = self.map((), [], value), ()
        return self.add(model.Extract(Type((), value.dtype, scalar=True), (source,), indices))

    def linalg(
        self,
        name: str,
        operands: Sequence[int],
        maps: Sequence[IndexingMap],
        reductions: Sequence[bool],
        *yields: Scalar,
    ) -> int:
        """A structured op, which captures the nodes that its body gathers from."""
        # Bodies that share a long scalar computation each get a copy of it.
        if self.step_count > MOST_OPS:
            raise Unreadable(f"the bodies of its ops have more than {MOST_OPS:,} steps")
        steps = list(scalar.walk(*yields))
        self.step_count += sum(isinstance(step, Apply) for step in steps)
        gathered = dict.fromkeys(step.operand for step in steps if isinstance(step, Gather))
        captured = {node: number for number, node in enumerate(gathered, len(operands))}

        def localize(step: Scalar) -> Scalar:
            if isinstance(step, Gather):
                return replace(step, operand=captured[step.operand])
            return step

        tensors = [self.splat((), x) if self.type(x).scalar else x for x in captured]
        body = [scalar.rewrite(step, localize) for step in yields] if captured else yields
        return self.structured(name, [*operands, *tensors], maps, reductions, *body)

    def map(self, shape: Sequence[Expr], inputs: Sequence[int], body: Scalar) -> int:
        """A tensor whose every element is `body`, of the same element of each of `inputs`."""
        operands = [*inputs, self.empty(shape, body.dtype)]
        maps = [identity_map(len(shape))] * len(operands)
        return self.linalg("generic", operands, maps, [False] * len(shape), body)

    def annotate(self, index: int, attributes: model.Attributes) -> int:
        """Give a node the attributes that we do not interpret."""
        self.nodes[index] = replace(self.nodes[index], attributes=attributes)
        return index

    def reshape_freely(self, source: int, shape: Sequence[Expr]) -> int:
        """Any change of shape, by way of one long row."""
        if self.shape(source) == tuple(shape):
            return source
        for target in (prod(self.shape(source)),), tuple(shape):
            ranks = len(self.shape(source)), len(target)
            if ranks != (1, 1):
                groups = (tuple(range(max(ranks))),) if min(ranks) else ()
                type_ = Type(target, self.type(source).dtype)
                source = self.add(model.Reshape(type_, (source,), groups))
        return source

    def program(self, results: Sequence[int]) -> Program:
        """The finished program, with one extent for all the dims that must be equal."""
        program = prune(self.finish(*results))
        demands = program_demands(program, [node.type.shape for node in program.nodes])
        pairs = [(demand.have, demand.need) for demand in demands if not demand.room]
        names = extent_names(program)
        first = {name: name for name in names}
        for left, right in pairs + self.asserted_equal:
            if (a := name_of(left)) and (b := name_of(right)):
                kept, merged = sorted((first[a], first[b]), key=names.index)
                first = {name: kept if to == merged else to for name, to in first.items()}
        return substitute_extents(program, {name: variable(to) for name, to in first.items()})


def literal(values: Array, dtype: DType) -> Literal:
    return Literal(values.astype(np.float64 if dtype.is_float else np.int64).item(), dtype)
