"""The table entry for an instruction that computes its results from its sources alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import Reader, Writer
from mlirfuzz.amdgpu.values import BOOL, TYPES, DType, Value
from mlirfuzz.amdgpu.waves import Step, Waves

Function: TypeAlias = Callable[..., Value]


@dataclass(frozen=True)
class Slot:
    dtype: DType
    # The operand that is meant though the assembly leaves it out; `dst` and `src` stand for
    # the first and the last one written.
    implied: str | None


@dataclass(frozen=True)
class Operation:
    sources: tuple[Slot, ...]
    results: tuple[Slot, ...]
    # Returns exactly the results' types, as a tuple if there are several.
    compute: Function
    # Whether `clamp` saturates an integer result. If so, `compute` must also work on i64s.
    saturates: bool

    @cached_property
    def source_types(self) -> list[DType]:
        return [slot.dtype for slot in self.sources]

    @cached_property
    def result_types(self) -> list[DType]:
        return [slot.dtype for slot in self.results]

    def bind(self, instruction: Instruction) -> tuple[list[str], list[str]]:
        """The operands of the sources and of the results."""
        slots = self.results + self.sources
        if len(instruction.operands) != sum(slot.implied is None for slot in slots):
            raise unsupported(f"{instruction.mnemonic} with {len(instruction.operands)} operands")
        written = iter(instruction.operands)
        operands = [slot.implied or next(written) for slot in slots]
        aliases = {"dst": instruction.operands[0], "src": instruction.operands[-1]}
        operands = [aliases.get(text, text) for text in operands]
        return operands[len(self.results) :], operands[: len(self.results)]


def op(signature: str, compute: Function, *, saturates: bool = False) -> Operation:
    """An operation with a signature such as `f32 f32 f32@dst -> f32`.

    A slot is a type as mnemonics spell it, `mask` for a boolean in each lane, or `scc`. `@`
    names an operand that the assembly leaves out.
    """
    sources, results = (tuple(map(_slot, side.split())) for side in signature.split("->"))
    return Operation(sources, results, compute, saturates)


def uniform(type_name: str, arity: int, compute: Function, *, saturates: bool = False) -> Operation:
    """An operation whose sources and result all have one type."""
    return op(f"{type_name} " * arity + f"-> {type_name}", compute, saturates=saturates)


def _slot(text: str) -> Slot:
    if text == "scc":
        return Slot(BOOL, "scc")
    type_name, _, implied = text.partition("@")
    return Slot(BOOL if type_name == "mask" else TYPES[type_name], implied or None)


def evaluator(compute: Function, readers: Sequence[Reader]) -> Reader:
    """Applies `compute` to what `readers` read. The usual arities avoid a loop, for speed."""
    match readers:
        case [a]:
            return lambda waves: compute(a(waves))
        case [a, b]:
            return lambda waves: compute(a(waves), b(waves))
        case [a, b, c]:
            return lambda waves: compute(a(waves), b(waves), c(waves))
        case _:
            return lambda waves: compute(*[read(waves) for read in readers])


def assignment(writers: Sequence[Writer], evaluate: Reader) -> Step:
    """Writes what `evaluate` returns, so every source is read before any result is written."""
    if len(writers) == 1:
        (only,) = writers
        return lambda waves: only(waves, evaluate(waves))

    def step(waves: Waves) -> None:
        for write, value in zip(writers, evaluate(waves), strict=True):
            write(waves, value)

    return step
