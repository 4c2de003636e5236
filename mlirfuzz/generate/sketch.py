"""A program being drawn, with the sizes at which its dynamic extents will run."""

from collections.abc import Callable, Sequence
from math import prod
from random import Random
from typing import TypeAlias

from mlirfuzz.generate import sizes
from mlirfuzz.generate.data import Style, draw_inputs, is_approximate
from mlirfuzz.generate.options import OPERAND_TYPES, GeneratorOptions
from mlirfuzz.program import scalar
from mlirfuzz.program.affine import Expr, loop, name_of, substitute, variable
from mlirfuzz.program.composite import Drawing, SizeKind
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import normalize, prune, without_unused_inputs
from mlirfuzz.program.model import Extents, Input, Program, Shape, Type
from mlirfuzz.program.roles import input_roles
from mlirfuzz.program.scalar import Element, LoopIndex, Scalar
from mlirfuzz.program.shapes import extents_of

RUNS = 3
"""The input sets of a case. Each has its own sizes for the dynamic extents."""

# The share of the dims of layers that are dynamic.
_DYNAMIC = 0.07
# The dims that may come before a row, from the innermost outward.
_ROW_KINDS: dict[tuple[SizeKind, ...], float] = {
    (): 1,
    ("wide",): 4,
    ("spatial", "batch"): 2,
    ("wide", "wide"): 1,
    ("spatial", "spatial", "batch"): 1,
}
# Few ops keep the type of a given tensor, as those in a loop must.
_TRANSFORM_TRIES = 12

Producer: TypeAlias = Callable[["Sketch", Shape, DType], int | None]
"""Adds ops that give a tensor of a shape and type, or returns `None` if it cannot."""
Consumer: TypeAlias = Callable[["Sketch", int], int | None]
"""Adds ops that use a tensor and returns their result, or `None` if it cannot."""
Step: TypeAlias = Callable[["Sketch", int], Sequence[int]]
"""Adds ops that use a tensor and returns their results, or nothing if it cannot."""
Along: TypeAlias = tuple[int, Sequence[int | None]]
"""An operand of an elementwise op, with the result's axis for each of its own (`None`: size 1)."""


class Sketch(Drawing):
    """`producers` are those switched on for this program, and `steps` the ops still to come.

    `transforms` draws the ops of nested programs. In a nested sketch, the first `given` inputs
    stand for values of the outer sketch.
    """

    def __init__(
        self, rng: Random, options: GeneratorOptions, transforms: "Step | None" = None
    ) -> None:
        super().__init__()
        self.rng = rng
        self.options = options
        self.extents: list[dict[str, int]] = [{} for _ in range(RUNS)]
        self.producers: list[Producer] = []
        self.steps = 0
        self.transforms = transforms
        self.depth = 0
        self.given = 0
        self.has_exact_inputs = True

    def size(self, kind: SizeKind, most: int) -> int:
        size = sizes.KINDS[kind](self.rng)
        while size > max(most, 1):
            size = (size + 1) // 2  # An aligned size stays aligned.
        return size

    def dim(self, kind: SizeKind, most: int) -> Expr:
        size = self.size(kind, most)
        return self.extent(sizes.several(self.rng, size, RUNS)) if self.chance(_DYNAMIC) else size

    def rows(self) -> list[Expr]:
        shape = [self.dim("deep", 4200)]
        for kind in sizes.weighted(self.rng, _ROW_KINDS):
            shape.insert(0, self.dim(kind, sizes.MAX_ELEMENTS // 2 // self.elements(shape)))
        return shape

    def nested(self, *arguments: int) -> "Sketch":
        body = Sketch(self.rng, self.options, self.transforms)
        body.extents, body.depth, body.given = self.extents, self.depth + 1, len(arguments)
        body.has_exact_inputs = all(map(self.is_exact, arguments))
        for argument in arguments:
            body.add(Input(self.type(argument), ()))
        return body

    def close(self, body: Drawing, *results: int) -> tuple[Program, list[int]]:
        assert isinstance(body, Sketch)
        [program], _ = without_unused_inputs([body.finish(*results)], body.given)
        roles, captured = input_roles(program), []
        for number, type_ in list(enumerate(program.input_types))[body.given :]:
            value = self.add(Input(type_, ()))
            # The compiler owns a tensor that is computed, and so may write into it.
            if number not in roles and type_.dtype in OPERAND_TYPES and self.chance(0.5):
                value = self.elementwise(type_.shape, [value], lambda x: scalar.arith("add", x, x))
            captured.append(value)
        return program, captured

    def transform(self, value: int, *, keep_type: bool) -> int:
        if self.transforms is None or self.dtype(value) not in OPERAND_TYPES:
            return value
        for _ in range(_TRANSFORM_TRIES):
            for result in self.transforms(self, value)[:1]:
                if self.type(result) == self.type(value) or not keep_type:
                    return result
        return value

    def is_exact(self, value: int) -> bool:
        return self.has_exact_inputs and not is_approximate(prune(self.finish(value)))

    def allows(self, dtype: DType) -> bool:
        return dtype in self.options.dtypes

    def extent(self, each_run: Sequence[int]) -> Expr:
        """A new dynamic extent, given its size in each run."""
        name = f"s{len(self.extents[0])}"
        for extents, size in zip(self.extents, each_run, strict=True):
            extents[name] = size
        return variable(name)

    def sizes(self, dim: Expr) -> list[int]:
        return [substitute(dim, extents) for extents in self.extents]

    def elements(self, shape: Sequence[Expr]) -> int:
        return prod(max(self.sizes(dim)) for dim in shape)

    def input(self, shape: Sequence[Expr], dtype: DType) -> int:
        """An argument. A dim that is worked out from extents becomes an extent of its own."""
        dims = [
            x if isinstance(x, int) or name_of(x) else self.extent(self.sizes(x)) for x in shape
        ]
        return super().input(dims, dtype)

    def operand(self, shape: Sequence[Expr], dtype: DType) -> int:
        """A tensor to feed an op: what one of the producers makes, or else an argument."""
        if self.steps and self.producers and self.chance(0.5):
            self.steps -= 1
            made = self.rng.choice(self.producers)(self, tuple(shape), dtype)
            if made is not None:
                return made
            self.steps += 1
        return self.input(shape, dtype)

    def elementwise(
        self,
        shape: Sequence[Expr],
        operands: Sequence[int | Along],
        body: Callable[..., Scalar],
        captures: Sequence[int] = (),
    ) -> int:
        """A generic op of `body`, which takes an element of each operand.

        In the body a `LoopIndex` stands for an axis of the result. The loops may be in any order.
        """
        axes = range(len(shape))
        order = self.rng.sample(axes, len(axes)) if self.chance(0.1) else axes
        along: list[Along] = [(x, axes) if isinstance(x, int) else x for x in operands]
        step = body(*(Element(n, self.type(x).dtype) for n, (x, _) in enumerate(along)))
        step = scalar.rewrite(
            step, lambda x: LoopIndex(order[x.loop]) if isinstance(x, LoopIndex) else x
        )
        along.append((self.empty(shape, step.dtype), axes))
        maps = [tuple(0 if x is None else loop(order[x]) for x in own) for _, own in along]
        values = [*(value for value, _ in along), *captures]
        return self.structured("generic", values, maps, [False] * len(shape), step)

    def draft(self, *results: int) -> tuple[Program, list[Extents]]:
        """The program of these results, and its extents in each run."""
        # A slice or a broadcast may use an extent that no operand has. Unneeded ones drop out.
        carriers = [
            Input(Type((variable(x),), self.options.dtypes[0]), ()) for x in self.extents[0]
        ]
        drawn = Program((*self.nodes, *carriers), results)
        program, kept = normalize(drawn)
        types = [drawn.input_types[number] for number in kept]
        return program, [extents_of(program, [x.sized(run) for x in types]) for run in self.extents]

    def sample(self, value: int) -> Array:
        """What `value` comes to on typical inputs, by which to choose a scale or a threshold."""
        program, extents = self.draft(value)
        [expected] = draw_inputs(self.rng, program, extents[0], Style.DENSE)[1]
        return expected.value.astype(float)
