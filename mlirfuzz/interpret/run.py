"""Running a module's function on arrays."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import CannotInterpret, Stopped
from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.machine import Machine, Rule
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.interpret.values import (
    BufferView,
    Value,
    from_array,
    interleaved,
    lift,
    lower,
    require_shape,
)
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.judge import judge
from mlirfuzz.oracle.numerics import Numerics
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array, DType

_BUFFER_VIEW = "!hal.buffer_view"
_FUNCTIONS = ("func.func", "util.func")
_IMPORTED_AS = {"hal.tensor.import": "target_encoding", "stream.tensor.import": "result_encoding"}
_EXPORTS = ("hal.tensor.export", "stream.tensor.export")
_CALLS = ("func.call", "util.call")


@dataclass(frozen=True)
class Signature:
    """What a caller passes and gets, with each buffer view as the tensor that it holds."""

    arguments: tuple[IrType, ...]
    results: tuple[IrType, ...]


def public_functions(module: Module) -> dict[str, Op]:
    return {
        name: op
        for name, op in module.root.symbols.items()
        if op.name in _FUNCTIONS
        and op.regions[0].blocks
        and op.attr("sym_visibility", "public") == "public"
    }


def signature(function: Op) -> Signature:
    entry = function.regions[0].entry
    arguments = [
        _imported_as(function, name) or type_ if type_.text == _BUFFER_VIEW else type_
        for name, type_ in zip(entry.arguments, entry.argument_types, strict=True)
    ]
    return Signature(tuple(arguments), _result_types(function))


def _imported_as(function: Op, name: str) -> IrType | None:
    for op in function.walk():
        if name not in op.operands:
            continue
        if op.name in _IMPORTED_AS:
            encoding: IrType = op.attr(_IMPORTED_AS[op.name])
            return encoding
        if op.name == "hal.tensor.alias":
            return op.type
        if op.name in _CALLS and (callee := op.lookup(op.attr("callee"))).regions[0].blocks:
            parameter = callee.regions[0].entry.arguments[op.operands.index(name)]
            if type_ := _imported_as(callee, parameter):
                return type_
    return None


def _result_types(function: Op) -> tuple[IrType, ...]:
    returns = [op for op in function.children() if op.name.endswith(".return")]
    if not returns:
        raise CannotInterpret("the function never returns")
    pairs = zip(returns[0].operands, returns[0].operand_types, strict=True)
    return tuple(
        _exported_as(function, name) or type_ if type_.text == _BUFFER_VIEW else type_
        for name, type_ in pairs
    )


def _exported_as(function: Op, name: str) -> IrType | None:
    for op in function.children():
        if name in op.results and op.name in _EXPORTS:
            encoding: IrType = op.attr("source_encoding")
            return encoding
        if name in op.results and op.name in _CALLS:
            return _result_types(op.lookup(op.attr("callee")))[op.results.index(name)]
    return _imported_as(function, name)


def run_function(machine: Machine, function: Op, inputs: Sequence[Array]) -> list[Bounded]:
    """Run the module's initializers and then the function, on a machine that has run nothing.

    A complex result has a last axis for its real and imaginary parts.
    """
    declared = function.regions[0].entry.argument_types
    typed = zip(inputs, signature(function).arguments, declared, strict=True)
    arguments = [_argument(*each) for each in typed]
    for op in machine.module.root.children():
        if op.name == "util.initializer":
            machine.call(op, ())
    results = machine.call(function, arguments)
    return [interleaved(x.contents if isinstance(x, BufferView) else lift(x)) for x in results]


def _argument(array: Array, type_: IrType, declared: IrType) -> Value:
    if type_.kind is Kind.OTHER:
        return None
    value = from_array(array, type_)
    if declared.text == _BUFFER_VIEW:
        return BufferView(value, type_)
    require_shape(array.shape, type_.shape)
    return lower(value) if type_.kind is Kind.SCALAR else value


def expected_results(
    module: Module,
    function: Op,
    inputs: Sequence[Array],
    exactness: Exactness = EXACT,
    *,
    rules: Mapping[str, Rule] = RULES,
    parameters: Callable[[str, str], Array] | None = None,
    seconds: float = math.inf,
    blas: bool = True,
) -> list[Expected]:
    """What the function must return on a device, within `seconds` of CPU time."""
    started = time.process_time()

    def run(numerics: Numerics) -> list[Bounded]:
        machine = Machine(module, rules, numerics, seconds, started, parameters=parameters)
        try:
            return run_function(machine, function, inputs)
        except Stopped as error:
            if numerics.implementation is None:
                raise
            raise NoReference(str(error)) from None  # The proven bounds stand.

    dtypes = [type_.dtype for type_ in signature(function).results]
    return judge(run, dtypes, exactness.for_types(element_types(module)), blas=blas)


def element_types(module: Module) -> set[DType]:
    types = {type_ for op in module.root.walk() for type_ in op.operand_types + op.result_types}
    names = {word for type_ in types for word in re.findall(r"\w+", type_.element)}
    return {dtype for dtype in DType if dtype in names}


def unwritten_elements(run: Callable[[int], Sequence[Bounded]]) -> list[Array]:
    """For each result, a mask of the elements that depend on memory that nothing wrote.

    `run` takes the `filler` of a new machine. Bounds alone cannot tell such elements from those
    that are open for other reasons, such as a division by a number that may be zero.
    """
    pairs = zip(run(0), run(1), strict=True)
    return [
        (a.value != b.value) & ~(np.isnan(a.value) & np.isnan(b.value))
        if a.value.shape == b.value.shape
        else np.ones(a.value.shape, bool)
        for a, b in pairs
    ]
