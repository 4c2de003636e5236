"""The kinds of case: IR to compile, the inputs to run it on, and what it ought to return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from itertools import chain, cycle, repeat, zip_longest
from random import Random
from typing import Self, TypeAlias

import numpy as np

from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.restate import leaves_non_finite_open
from mlirfuzz.frontends.write import write
from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.oracle.evaluate import evaluate, exactness_for
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import side_by_side
from mlirfuzz.program.model import Extents, Program, Type
from mlirfuzz.program.shapes import extents_of
from mlirfuzz.targets.parameters import Parameters

Reference: TypeAlias = Callable[[Exactness], Sequence[Expected]]
"""Gives the expected results, with the bounds for a device of that exactness."""


class Judge(StrEnum):
    """Where a case's expected values come from."""

    NUMPY = "numpy"
    INTERPRETER = "interpreter"
    GIVEN = "expected"
    ONNX = "onnx"
    PLAIN_BUILD = "plain-cpu"
    NONE = "none"


@dataclass(frozen=True, eq=False)
class InputSet:
    """The inputs of one call, and the reference for its results.

    The `program`, if given, spares asking for the reference again on a device whose inexactness
    does not concern its types.
    """

    inputs: Sequence[Array]
    reference: Reference
    program: Program | None = field(default=None, repr=False)
    _computed: dict[Exactness, Sequence[Expected]] = field(
        default_factory=dict, init=False, repr=False
    )

    @classmethod
    def of(
        cls, program: Program, inputs: Sequence[Array], expected: Sequence[Expected] | None = None
    ) -> Self:
        """Judged by the oracle. `expected` spares evaluating it again for an exact device."""
        input_set = cls(inputs, partial(evaluate, program, inputs), program)
        input_set._computed[EXACT] = evaluate(program, inputs) if expected is None else expected
        return input_set

    def expected(self, exactness: Exactness = EXACT) -> Sequence[Expected]:
        if exactness not in self._computed:
            relevant = exactness_for(self.program, exactness) if self.program else exactness
            self._computed[exactness] = self._computed.get(relevant) or self.reference(relevant)
        return self._computed[exactness]

    @cached_property
    def finite(self) -> bool:
        arrays = [*self.inputs, *(result.value for result in self.expected())]
        return all(np.isfinite(x).all() for x in arrays if DType.of(x).is_float)


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(ABC):
    """A case with no input sets is only compiled. `notes` tell the user what its judge is worth."""

    input_sets: tuple[InputSet, ...] = ()
    function: str = "main"
    judge: Judge = Judge.NUMPY
    notes: tuple[str, ...] = ()
    parameters: Parameters = ()

    @abstractmethod
    def text(self, lacking: Container[str] = ()) -> bytes:
        """The IR, for a compiler that is `lacking` some spellings."""

    @abstractmethod
    def arguments(self, input_set: InputSet) -> list[Array | int | float]:
        """The inputs as the function takes them."""

    @abstractmethod
    def result_types(self, input_set: InputSet) -> list[Type]:
        """The static types of the results."""

    @abstractmethod
    def work(self, input_set: InputSet) -> int:
        """About how many scalar operations a call stands for."""

    def only(self, number: int | None) -> Self:
        """The case with just one of its input sets: the first, if `number` is `None`."""
        return replace(self, input_sets=self.input_sets[number or 0 :][:1])


@dataclass(frozen=True, eq=False)
class ProgramCase(Case):
    """A case whose meaning a `Program` holds, so that every shrink pass applies to it.

    In a front end's `dialect`, the program is what the text was written from.
    """

    program: Program
    dialect: Dialect = field(default=Dialect.LINALG, kw_only=True)

    def arguments(self, input_set: InputSet) -> list[Array | int | float]:
        return _arguments(input_set, [type_.scalar for type_ in self.program.input_types])

    def result_types(self, input_set: InputSet) -> list[Type]:
        pairs = zip(input_set.expected(), self.program.result_types, strict=True)
        return [Type(x.value.shape, DType.of(x.value), declared.scalar) for x, declared in pairs]

    def work(self, input_set: InputSet) -> int:
        return self.program.work(extents_of(self.program, (x.shape for x in input_set.inputs)))


@dataclass(frozen=True, eq=False)
class GeneratedCase(ProgramCase):
    """Its text is rendered for each compiler, and so it can share a module with other cases."""

    def text(self, lacking: Container[str] = ()) -> bytes:
        return write(self.program, self.dialect, lacking, self.function).encode()


@dataclass(frozen=True, eq=False)
class ReadableCase(ProgramCase):
    """A user's IR, which is compiled as it is written, and the program that was read from it."""

    source: bytes

    def text(self, lacking: Container[str] = ()) -> bytes:
        return self.source

    def rendered(self) -> GeneratedCase:
        """The same program in our own spelling."""
        return GeneratedCase(
            self.program,
            dialect=self.dialect,
            input_sets=self.input_sets,
            function=self.function,
            judge=self.judge,
        )


@dataclass(frozen=True, eq=False)
class OpaqueCase(Case):
    """IR that no `Program` holds.

    `scalars` marks the arguments that are not tensors, and `scalar_results` such results. `parses`
    says whether the installed MLIR accepts the source.
    """

    source: bytes
    scalars: tuple[bool, ...] = ()
    parses: bool = True
    scalar_results: tuple[bool, ...] = ()

    def text(self, lacking: Container[str] = ()) -> bytes:
        return self.source

    def arguments(self, input_set: InputSet) -> list[Array | int | float]:
        return _arguments(input_set, self.scalars)

    def result_types(self, input_set: InputSet) -> list[Type]:
        pairs = zip(input_set.expected(), chain(self.scalar_results, repeat(False)), strict=False)
        return [Type(x.value.shape, DType.of(x.value), scalar) for x, scalar in pairs]

    def work(self, input_set: InputSet) -> int:
        """Each input and each weight is used at least once."""
        weight_bytes = len(self.source) // 2 + sum(x.path.stat().st_size for x in self.parameters)
        return sum(array.size for array in input_set.inputs) + weight_bytes // 4


def draw_case(
    rng: Random, program: Program, extents: Sequence[Extents], dialect: Dialect = Dialect.LINALG
) -> GeneratedCase:
    """A case of `program` with an input set for each of `extents`, in each style by turns."""
    styles = zip(extents, cycle(Style), strict=False)
    input_sets = [InputSet.of(program, *draw_inputs(rng, program, *pair)) for pair in styles]
    if dialect is not Dialect.LINALG and leaves_non_finite_open(program, dialect):
        input_sets = [input_set for input_set in input_sets if input_set.finite] or input_sets[:1]
    return GeneratedCase(program, dialect=dialect, input_sets=tuple(input_sets))


def joined(cases: Sequence[ProgramCase]) -> GeneratedCase:
    """The case that these make when they share a function."""
    input_sets = [
        _joined_inputs([case.input_sets[turn % len(case.input_sets)] for case in cases])
        for turn in range(max(len(case.input_sets) for case in cases))
    ]
    program = side_by_side(case.program for case in cases)
    return GeneratedCase(program, dialect=cases[0].dialect, input_sets=tuple(input_sets))


def _joined_inputs(parts: Sequence[InputSet]) -> InputSet:
    def reference(exactness: Exactness) -> list[Expected]:
        return [result for part in parts for result in part.expected(exactness)]

    return InputSet([array for part in parts for array in part.inputs], reference)


def _arguments(input_set: InputSet, scalars: Sequence[bool]) -> list[Array | int | float]:
    return [x.item() if scalar else x for x, scalar in zip_longest(input_set.inputs, scalars)]
