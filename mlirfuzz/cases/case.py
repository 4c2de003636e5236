"""A `Case`: IR and inputs, with a program and expected values where there are any."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import cycle, zip_longest
from math import prod
from random import Random

import numpy as np

from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.oracle.evaluate import Expected, evaluate
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.edit import side_by_side
from mlirfuzz.program.model import Extents, Program, Structured, Type
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import extents_of


class Judge(StrEnum):
    """Where a case's expected values come from."""

    NUMPY = "numpy"
    GIVEN = "expected"
    PLAIN_BUILD = "plain-cpu"
    NONE = "none"


@dataclass(frozen=True, eq=False)
class Run:
    """One set of inputs. `computed` says that `expected` is the oracle's, and was not given."""

    inputs: Sequence[Array]
    expected: Sequence[Expected]
    computed: bool = True

    @classmethod
    def of(cls, program: Program, inputs: Sequence[Array]) -> "Run":
        return cls(inputs, evaluate(program, inputs))

    @cached_property
    def finite(self) -> bool:
        arrays = [*self.inputs, *(result.value for result in self.expected)]
        return all(np.isfinite(x).all() for x in arrays if DType.of(x).is_float)


@dataclass(frozen=True, eq=False)
class Case:
    """A user's `source` is compiled as it is. Without one, the program is rendered.

    A case with no runs is only compiled. `scalars` marks the arguments that are no tensors, where
    there is no program to say so. `parses` is what the installed MLIR makes of the source.
    `notes` tell the user what the judge is worth.
    """

    program: Program | None
    runs: tuple[Run, ...]
    source: bytes | None = None
    function: str = "main"
    scalars: tuple[bool, ...] = ()
    parses: bool = True
    judge: Judge = Judge.NUMPY
    notes: tuple[str, ...] = ()

    @property
    def known_program(self) -> Program:
        """The program of a case that must have one, as all those of a sweep do."""
        assert self.program is not None
        return self.program

    def text(self, lacking: Container[str]) -> bytes:
        if self.source is not None:
            return self.source
        return render(self.known_program, lacking, self.function).encode()

    def only(self, run: int | None) -> "Case":
        """The case with just one of its runs: the first, if `run` is `None`."""
        return replace(self, runs=self.runs[run or 0 :][:1])

    def arguments(self, run: Run) -> list[Array | int | float]:
        """The inputs as a function takes them."""
        scalars = [x.scalar for x in self.program.input_types] if self.program else self.scalars
        return [x.item() if scalar else x for x, scalar in zip_longest(run.inputs, scalars)]

    def work(self, run: Run) -> int:
        """The iterations of all loops or, without a program, the elements of all inputs."""
        if self.program is None:
            return sum(array.size for array in run.inputs)
        extents = extents_of(self.program, (array.shape for array in run.inputs))
        return sum(
            self.program.iterations(node, extents)
            if isinstance(node, Structured)
            else prod(node.type.sized(extents))
            for node in self.program.nodes
        )

    def result_types(self, run: Run) -> list[Type]:
        declared = self.program.result_types if self.program else None
        return [
            Type(x.value.shape, DType.of(x.value), bool(declared and declared[number].scalar))
            for number, x in enumerate(run.expected)
        ]


def joined(cases: Sequence[Case]) -> Case:
    """The case that these make when they share a function."""
    if len(cases) == 1:
        return cases[0]
    runs = []
    for turn in range(max(len(case.runs) for case in cases)):
        parts = [case.runs[turn % len(case.runs)] for case in cases]
        inputs = [x for part in parts for x in part.inputs]
        expected = [x for part in parts for x in part.expected]
        runs.append(Run(inputs, expected, all(part.computed for part in parts)))
    return Case(side_by_side(case.known_program for case in cases), tuple(runs))


def draw_case(rng: Random, program: Program, extents: Sequence[Extents]) -> Case:
    """A case of `program` with a run for each of `extents`, in the styles of input by turns."""
    styles = zip(extents, cycle(Style), strict=False)
    return Case(program, tuple(Run(*draw_inputs(rng, program, *pair)) for pair in styles))
