"""What a composite op is. Each op is a class in `composites/`, whose fields are its attributes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import ClassVar, Literal, Protocol, Self, TypeAlias

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Adjustable, IndexingMap, Program, Type
from mlirfuzz.program.scalar import Scalar

SizeKind: TypeAlias = Literal["batch", "kernel", "spatial", "wide", "deep"]
"""The distributions of sizes, from the smallest to the largest. See `generate/sizes.py`."""
FLOATS = frozenset({DType.F16, DType.BF16, DType.F32, DType.F64})
INTEGERS = frozenset({DType.I8, DType.I16, DType.I32, DType.I64})
Variant: TypeAlias = tuple["CompositeOp", Sequence[int]]
"""An op, with the operand nodes that it takes."""


@dataclass(frozen=True)
class Mask:
    """A mask over the last axis. Only with `empty_rows` may it hide a whole row."""

    empty_rows: bool


@dataclass(frozen=True)
class Between:
    """Integers that stand for something else, such as exponents, within these limits."""

    least: int
    greatest: int


@dataclass(frozen=True)
class Indices:
    """Positions along an axis of size `bound`."""

    bound: Expr
    unique: bool = False


Role: TypeAlias = Mask | Between | Indices


@dataclass(frozen=True)
class CompositeOp(Adjustable, ABC):
    """An op that means what its decomposition computes.

    The oracle evaluates the decomposition, and the result types and all demands on shapes follow
    from it. In a dialect that has no such op, the decomposition is rendered instead.
    """

    name: ClassVar[str]
    """What `--ops` and reports call it, and the name of its macro in the templates."""
    weight: ClassVar[float] = 1
    """How often it is drawn, relative to the other composites."""
    source_types: ClassVar[frozenset[DType]] = FLOATS | INTEGERS
    """The element types of the sources that it is drawn on."""
    needs_exact_source: ClassVar[bool] = False
    """Whether a rounding error in its source can change its result altogether, as in a sort."""

    @abstractmethod
    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        """Add the nodes that compute the op, which may be other composites. Returns its results.

        Resizing calls this with a variable for every dim. So take sizes from the operands and the
        attributes, and never test them.
        """

    @classmethod
    @abstractmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        """Apply a random op of this kind to `source`, drawing its other operands.

        Returns its results, or nothing if the op does not suit the source.
        """

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        """A typical source, for a program that starts with this op."""
        return sketch.operand(sketch.rows(), dtype)

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        """Simpler ops for the shrinker to try."""
        return iter(())

    def roles(self) -> Mapping[int, Role]:
        """The operands that cannot take just any values, by number, other than indices."""
        return {}

    def bodies(self) -> dict[str, Program]:
        """The fields that are nested programs. Each takes the last of the op's operands."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Program)}

    def carried(self) -> int:
        """How many of the first inputs of its nested programs must stay, even if unused."""
        return 0

    def own_extents(self) -> set[str]:
        """The extents that it gives to its nested programs, as a loop gives its counter."""
        return set()

    def decomposition(self, operand_types: tuple[Type, ...]) -> Program:
        return _decomposition(self, operand_types)


@dataclass(frozen=True)
class SpelledOp(CompositeOp):
    """A composite that has a macro under its name in `templates/composites.mlir.j2`."""

    syntaxes: ClassVar[tuple[str, ...]] = ("current",)
    """The ways in which IREE's releases write it, the newest first. Its macro is told which."""


@dataclass(frozen=True)
class NativeOp(SpelledOp):
    """A composite that is one op of linalg or `iree_linalg_ext`, and is read back as itself."""

    mlir_name: ClassVar[str]

    @classmethod
    @abstractmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        """The op and its operand nodes. Raises `Unreadable` for a form that it cannot express."""


@lru_cache(maxsize=1024)
def _decomposition(op: CompositeOp, operand_types: tuple[Type, ...]) -> Program:
    build = Builder()
    operands = [build.add(model.Input(type_, ())) for type_ in operand_types]
    return build.finish(*op.decompose(build, operands))


class ParsedOp(Protocol):
    """An MLIR operation that is being read."""

    @property
    def build(self) -> Builder:
        """The program so far."""

    @property
    def operand_count(self) -> int: ...

    def operand(self, number: int) -> int:
        """The node of an operand."""

    def has(self, attribute: str) -> bool: ...

    def integer(self, attribute: str) -> int: ...

    def integers(self, attribute: str) -> tuple[int, ...]: ...

    def indexing_maps(self) -> list[IndexingMap]: ...

    def body(self, *arguments: Scalar) -> list[Scalar]:
        """What the op's region yields for these block arguments."""


class Drawing(Builder, ABC):
    """A random program that is being built, as the `draw` methods see it."""

    rng: Random
    depth: int
    """How many drawings this one is nested in."""

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def divisor(self, size: int) -> int:
        return self.rng.choice([x for x in range(1, size + 1) if size % x == 0])

    def image(self, dtype: DType) -> int:
        """A channels-first tensor with one to three spatial dims."""
        shape = [self.dim("batch", 3), self.size("wide", 64)]
        for left in range(self.rng.choice([1, 2, 2, 2, 3]), 0, -1):
            shape.append(self.dim("spatial", int((8192 / self.elements(shape)) ** (1 / left))))
        return self.operand(shape, dtype)

    def axis(self, value: int) -> int:
        """One of a tensor's axes, most often the last."""
        rank = len(self.shape(value))
        return rank - 1 if self.chance(0.6) else self.rng.randrange(rank)

    @abstractmethod
    def operand(self, shape: Sequence[Expr], dtype: DType) -> int:
        """A tensor to feed an op: an argument, or the result of a few other ops."""

    @abstractmethod
    def size(self, kind: SizeKind, most: int) -> int:
        """A static size that leans to where tiling breaks."""

    @abstractmethod
    def dim(self, kind: SizeKind, most: int) -> Expr:
        """As `size`, but now and then dynamic."""

    @abstractmethod
    def sizes(self, dim: Expr) -> list[int]:
        """The size of a dim in each run of the program."""

    @abstractmethod
    def elements(self, shape: Sequence[Expr]) -> int:
        """The most elements that a tensor of this shape has in any run."""

    @abstractmethod
    def rows(self) -> list[Expr]:
        """A shape of one to four dims, of which the last may be long."""

    @abstractmethod
    def nested(self, *arguments: int) -> Drawing:
        """A drawing for the body of a loop or the like. Its first nodes stand for `arguments`."""

    @abstractmethod
    def close(self, body: Drawing, *results: int) -> tuple[Program, list[int]]:
        """The program of a nested drawing, and our nodes for the inputs that it has added."""

    @abstractmethod
    def transform(self, value: int, *, keep_type: bool) -> int:
        """Apply any one op to a tensor."""

    @abstractmethod
    def is_exact(self, value: int) -> bool:
        """Whether the value is computed without approximate functions such as `exp`."""

    @abstractmethod
    def allows(self, dtype: DType) -> bool:
        """Whether the user has selected this type."""
