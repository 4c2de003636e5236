"""Choosing the dialect in which each drawn program is written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from random import Random

from mlirfuzz.frontends.dialects import FRONT_ENDS, Dialect, Unspellable, parse_dialects
from mlirfuzz.frontends.examples import examples
from mlirfuzz.frontends.restate import restate
from mlirfuzz.frontends.write import spelling
from mlirfuzz.program.composite import SpelledOp
from mlirfuzz.program.composites.softmax import Softmax
from mlirfuzz.program.model import Composite, Extents, Program
from mlirfuzz.program.shapes import extents_of
from mlirfuzz.toolchain.front_ends import lacking_ops
from mlirfuzz.toolchain.releases import Iree

# How often each front end is tried first. Most of IREE's users come through torch-mlir.
_WEIGHTS = {Dialect.TORCH: 5, Dialect.ONNX: 3, Dialect.STABLEHLO: 1.2, Dialect.TOSA: 0.8}
# The share of programs that the default mix tries in a front end: of those with a framework's
# layer, whose lowering only a front end tests, and of the rest.
_LAYER_SHARE, _CORE_SHARE = 0.8, 0.12
# A front end has this much of its weight if it must take one of the program's layers apart.
_DECOMPOSING = 0.15


@dataclass(frozen=True)
class DrawnProgram:
    """A program in its dialect, with the sizes of its dynamic extents in each run."""

    program: Program
    extents: Sequence[Extents]
    dialect: Dialect = Dialect.LINALG


@dataclass(frozen=True)
class DialectMix:
    """The dialects that the user named are equally likely. None means the default mix.

    With `keeps_core_ops`, the default mix leaves a program in linalg unless it has a framework's
    layer. That is for users who ask for particular linalg ops or shapes.
    """

    named: tuple[Dialect, ...] = ()
    keeps_core_ops: bool = False

    def write(self, rng: Random, drawn: DrawnProgram, iree: Iree) -> DrawnProgram | None:
        """The program in one of the dialects, or `None` if none of them can spell it."""
        for dialect in self._order(rng, drawn.program):
            if dialect is Dialect.LINALG:
                return drawn
            with suppress(Unspellable):
                program, kept = restate(drawn.program, dialect, lacking_ops(iree, dialect))
                types = [drawn.program.input_types[number] for number in kept]
                runs = [extents_of(program, [x.sized(run) for x in types]) for run in drawn.extents]
                return DrawnProgram(program, runs, dialect)
        return None

    def _order(self, rng: Random, program: Program) -> Iterator[Dialect]:
        if self.named:
            yield from rng.sample(self.named, len(self.named))
            return
        core_share = 0 if self.keeps_core_ops else _CORE_SHARE
        if rng.random() < (_LAYER_SHARE if _has_layer(program) else core_share):
            yield from sorted(FRONT_ENDS, key=lambda x: rng.expovariate(_weight(x, program)))
        yield Dialect.LINALG


LINALG_ONLY = DialectMix((Dialect.LINALG,))


def dialect_mix(names: Sequence[str], *, keeps_core_ops: bool) -> DialectMix:
    """The mix that `--dialects` asks for."""
    return DialectMix(parse_dialects(names), keeps_core_ops)


def _weight(dialect: Dialect, program: Program) -> float:
    layers = {spelling(node, dialect) for node in program.nodes if isinstance(node, Composite)}
    return _WEIGHTS[dialect] * (1 if layers <= _spellings(dialect) else _DECOMPOSING)


@cache
def _spellings(dialect: Dialect) -> frozenset[str]:
    return frozenset(examples(dialect))


def _has_layer(program: Program) -> bool:
    """Whether it has a framework's layer, and none of the ops that only IREE has."""
    ops = [node.op for node in program.nodes if isinstance(node, Composite)]
    return bool(ops) and all(isinstance(op, Softmax) or not isinstance(op, SpelledOp) for op in ops)
