"""Running ops, blocks, regions and functions."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from mlirfuzz.interpret.errors import (
    CannotInterpret,
    InvalidProgram,
    OverBudget,
    Stopped,
    UnknownOp,
    Violation,
)
from mlirfuzz.interpret.ir import Block, Module, Op, Region
from mlirfuzz.interpret.lifetimes import schedule
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import Shape, Value, broadcast, make_complex
from mlirfuzz.oracle import bounded
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.evaluate import MOST_ELEMENTS
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.structured import NoReference, OutOfBounds
from mlirfuzz.program.dtypes import Array

Rule: TypeAlias = Callable[..., Any]
"""Takes the frame, the op and its operands' values. Returns a value or a `list` of the results.

A terminator returns `Leave` or `Jump`. An op with no results may return `None`.
"""

_DEEPEST_CALL = 64
_STEPS_BETWEEN_CLOCK_READINGS = 16


@dataclass(frozen=True, slots=True)
class Leave:
    """The region ends and gives these values to the op that holds it."""

    values: Sequence[Value]


@dataclass(frozen=True, slots=True)
class Jump:
    label: str
    arguments: Sequence[Value]


def same_rule(names: Iterable[str], rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names, rule)


def leave(frame: Frame, op: Op, *values: Value) -> Leave:
    """The rule of a plain terminator."""
    return Leave(values)


def identity(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """The rule of an op whose results are its first operands."""
    return list(operands[: len(op.results)])


def ignore(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """The rule of an op that changes no number, and whose results, if any, are mere handles."""
    return [None] * len(op.results)


@dataclass(eq=False)
class Machine:
    """What the frames of one run share."""

    module: Module
    rules: Mapping[str, Rule]
    numerics: Numerics = BOUNDS
    seconds: float = math.inf
    """The CPU time that the run may take, counted from `started`."""
    started: float = field(default_factory=time.process_time)
    filler: int = 0
    """What an element holds before it is written. A result that changes with it is undefined."""
    parameters: Callable[[str, str], Array] | None = None
    """Gives the bytes of a named parameter, as uint8, from its scope and its key."""
    globals: dict[Op, Value] = field(default_factory=dict)
    state: dict[Any, Any] = field(default_factory=dict)
    """What the rules of a dialect need to keep between ops."""
    loop_indices: Sequence[Value] = ()
    """The indices of the structured op whose body is running."""
    guard: Value = 1
    """Of the iterations that run together, those that took the branch that is running."""
    steps: int = 0
    _call_depth: int = 0

    def call(self, function: Op, arguments: Sequence[Value]) -> list[Value]:
        """Run a function, or any op whose first region sees no value from outside."""
        if not function.regions[0].blocks:
            raise CannotInterpret(f"@{function.attr('sym_name')} is defined elsewhere")
        if len(arguments) != len(function.regions[0].entry.arguments):
            raise CannotInterpret(f"the function does not take {len(arguments)} arguments")
        if self._call_depth >= _DEEPEST_CALL:
            raise OverBudget(f"calls nest more than {_DEEPEST_CALL} deep")
        self._call_depth += 1
        try:
            with np.errstate(all="ignore"):
                return Frame(self).run_function(function, arguments)
        finally:
            self._call_depth -= 1

    def check_clock(self) -> None:
        if time.process_time() - self.started > self.seconds:
            raise OverBudget(f"interpreting takes more than {self.seconds:g} s")

    def undefined(self, shape: Shape, type_: IrType) -> Bounded:
        """Elements of `type_`'s element type that nothing has written yet."""
        if min(shape, default=0) < 0:
            raise InvalidProgram(Violation.SHAPE_MISMATCH, f"{list(shape)} has a negative size")
        require_affordable(shape)
        anything = bounded.undefined((), type_.dtype)
        filler = np.array(self.filler, anything.value.dtype)
        element = Bounded(filler, anything.low, anything.high)
        return broadcast(make_complex(element, element) if type_.is_complex else element, shape)


def require_affordable(shape: Sequence[int], most: int = MOST_ELEMENTS) -> None:
    if math.prod(shape) > most:
        raise OverBudget(f"{list(shape)} has more than {most} elements")


class Frame:
    """The SSA values of one call."""

    __slots__ = ("machine", "values")

    def __init__(self, machine: Machine, values: dict[str, Value] | None = None) -> None:
        self.machine = machine
        self.values = {} if values is None else values

    def fork(self) -> Frame:
        """A frame that begins with the same values, and goes its own way."""
        return Frame(self.machine, self.values.copy())

    def run(self, region: Region, arguments: Sequence[Value] = ()) -> list[Value]:
        """Run a region until it is left, and return the operands of its last terminator."""
        outcome = self.run_block(region.entry, arguments)
        while isinstance(outcome, Jump):
            outcome = self.run_block(region.by_label[outcome.label], outcome.arguments)
        return list(outcome.values)

    def run_function(self, function: Op, arguments: Sequence[Value]) -> list[Value]:
        """As `run`, but it forgets each value after its last use, so memory does not grow."""
        region = function.regions[0]
        if len(region.blocks) > 1:
            return self.run(region, arguments)
        self.values.update(zip(region.entry.arguments, arguments, strict=True))
        for op, dead in schedule(function):
            if isinstance(outcome := self.step(op), Leave):
                return list(outcome.values)
            for name in dead:
                self.values.pop(name, None)
        return []

    def run_block(self, block: Block, arguments: Sequence[Value]) -> Leave | Jump:
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            if outcome := self.step(op):
                return outcome
        return Leave(())

    def step(self, op: Op) -> Leave | Jump | None:
        """Run one op. A terminator says where to go, and any other op defines its results."""
        machine, values = self.machine, self.values
        try:
            machine.steps += 1
            if not machine.steps % _STEPS_BETWEEN_CLOCK_READINGS:
                machine.check_clock()
            rule = machine.rules.get(op.name)
            if rule is None:
                raise UnknownOp
            try:
                result = rule(self, op, *[values[name] for name in op.operands])
            except OutOfBounds as error:
                raise InvalidProgram(Violation.OUT_OF_BOUNDS, str(error)) from None
            except NoReference as error:
                raise CannotInterpret(str(error)) from None
        except Stopped as stopped:
            if not stopped.op:
                stopped.op, stopped.line = op.name, op.line
            raise
        kind = type(result)
        if kind is list:
            values.update(zip(op.results, result, strict=True))
        elif kind is Leave or kind is Jump:
            return result  # type: ignore[no-any-return]
        elif op.results:
            values[op.results[0]] = result
        return None
