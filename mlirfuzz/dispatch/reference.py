"""What one dispatch ought to return, on the operands that it really received."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mlirfuzz.dispatch.flow import Dispatch, Operand
from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.ir import Module
from mlirfuzz.interpret.machine import Frame, Machine
from mlirfuzz.interpret.run import element_types
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.interpret.values import Value, from_array, interleaved, lift, lower
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.exactness import Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.given import closely
from mlirfuzz.oracle.judge import expected_within, judge
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.program.dtypes import Array


@dataclass(frozen=True)
class DispatchJudge:
    """Its methods raise `Stopped` where the interpreter does. `seconds` is for one dispatch."""

    module: Module
    parameters: Callable[[str, str], Array] | None
    seconds: float

    def machine(self, numerics: Numerics = BOUNDS, started: float | None = None) -> Machine:
        started = time.process_time() if started is None else started
        return Machine(
            self.module, RULES, numerics, self.seconds, started, parameters=self.parameters
        )

    def operands(self, dispatch: Dispatch, variables: Mapping[str, Array]) -> dict[str, Value]:
        """The interpreter's values of all its operands."""
        return self._constants(dispatch, dispatch.operands) | {
            x.name: to_value(variables[x.name], x.type) for x in dispatch.variables
        }

    def likely_scalars(self, dispatch: Dispatch) -> dict[str, Array]:
        """Its scalar operands without a run: the constants, and 1 for each of the others."""
        scalars = [x for x in dispatch.operands if not x.is_tensor]
        values = dict.fromkeys((x.name for x in scalars), 1) | self._constants(dispatch, scalars)
        return {x.name: to_array(values[x.name], x.type) for x in scalars}

    def _constants(self, dispatch: Dispatch, operands: Iterable[Operand]) -> dict[str, Value]:
        frame = Frame(self.machine())
        for operand in operands:
            if operand.name in dispatch.constants:
                frame.step(dispatch.constants[operand.name])
        return frame.values

    def expected(
        self,
        dispatch: Dispatch,
        operands: Mapping[str, Value],
        exactness: Exactness,
        got: Sequence[Array] | None = None,
    ) -> list[Expected]:
        """If the results that it `got` are very close to the reference, that spares an estimate."""
        started = time.process_time()

        @lru_cache(maxsize=1)
        def run(numerics: Numerics) -> list[Bounded]:
            frame = Frame(self.machine(numerics, started), dict(operands))
            frame.step(dispatch.op)
            return [interleaved(frame.values[name]) for name in dispatch.op.results]

        in_use = element_types(Module(dispatch.executable))
        exactness, dtypes = exactness.for_types(in_use), [x.type.dtype for x in dispatch.results]
        with np.errstate(all="ignore"):
            proven = list(map(expected_within, run(Numerics(exactness)), dtypes))
        if got and all(np.isfinite(x.value).all() for x in proven):
            close = list(map(_narrowed, proven))
            if compare(close, got) is None:
                return close
        return judge(run, dtypes, exactness)


def _narrowed(proven: Expected) -> Expected:
    close = closely(proven.value).radius
    if proven.radius is None or close is None:
        return Expected(proven.value)
    return Expected(
        proven.value, np.where(np.isinf(proven.radius), np.inf, np.minimum(proven.radius, close))
    )


def to_value(array: Array, type_: IrType) -> Value:
    value = from_array(array, type_)
    return lower(value) if type_.kind is Kind.SCALAR else value


def to_array(value: Value, type_: IrType) -> Array:
    return np.asarray(lift(value).value).astype(
        np.complex64 if type_.is_complex else type_.dtype.numpy
    )


def comparable(array: Array) -> Array:
    """As the judge gives results: a complex number has a last axis for its two parts."""
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array
