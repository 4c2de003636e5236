"""The interpreter as the judge of a user's function that no `Program` holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from mlirfuzz.cases.case import InputSet
from mlirfuzz.dispatch.printer import Printer
from mlirfuzz.errors import UserError
from mlirfuzz.generate.realistic import sharpest_inputs
from mlirfuzz.interpret.errors import (
    CannotInterpret,
    InvalidProgram,
    OverBudget,
    UnknownOp,
    Violation,
)
from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.run import expected_results, public_functions, signature
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.oracle.evaluate import MOST_ELEMENTS
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.affine import variable
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Type

LIKELY_SIZES = (13, 16, 64, 1)
"""For dynamic dims: a size that no tile divides, and then those that importers assert."""

_MOST_SIZES_TRIED = 16


class NoDefinedResult(NoReference):
    """On these inputs the function may return anything, so no other judge is of use either."""

    def __init__(self, error: InvalidProgram) -> None:
        super().__init__(f"its result is not defined: {error}")
        self.violation = error.violation


@dataclass(frozen=True, eq=False)
class Interpreted:
    """A public function of the module whose generic form is `text`.

    It is `lowered` if IREE's input conversion made that module.
    """

    text: bytes
    module: Module
    function: Op
    seconds: float
    lowered: bool = False
    parameters: Callable[[str, str], Array] | None = None

    @cached_property
    def input_types(self) -> list[Type]:
        return _passed(lambda: signature(self.function).arguments)

    @cached_property
    def result_types(self) -> list[Type]:
        return _passed(lambda: signature(self.function).results)

    def on(self, inputs: Sequence[Array]) -> InputSet:
        """The input set for the given inputs."""
        try:
            return self._input_set(inputs, self._expected(inputs))
        except CannotInterpret as error:
            raise NoReference(f"cannot interpret {error}") from None

    def made_up(self, shapes: Sequence[tuple[int, ...]] | None) -> InputSet:
        """The inputs on which the judge is sharpest, at the first likely shapes that suit."""
        problems: list[NoReference] = []
        doubtful: list[InputSet] = []
        for each in self._likely_shapes() if shapes is None else [shapes]:
            violations: set[Violation] = set()
            try:
                found = self._sharpest(each, violations)
            except NoReference as problem:
                problems.append(problem)
                continue
            except CannotInterpret as error:
                raise NoReference(f"cannot interpret {error}") from None
            # Inputs that merely steer clear of shapes that disagree leave some ops unchecked.
            if Violation.SHAPE_MISMATCH not in violations:
                return found
            doubtful.append(found)
        if doubtful:
            return doubtful[0]
        raise problems[0]

    def _sharpest(self, shapes: Sequence[tuple[int, ...]], violations: set[Violation]) -> InputSet:
        """It adds to `violations` what the function does wrong on the inputs that it tries."""

        def reference(inputs: list[Array]) -> list[Expected]:
            try:
                return self._expected(inputs)
            except NoDefinedResult as problem:
                violations.add(problem.violation)
                raise
            except (UnknownOp, OverBudget):
                raise  # Other inputs would fare no better.
            except CannotInterpret as error:
                raise NoReference(f"cannot interpret {error}") from None

        if max(map(prod, shapes), default=0) > MOST_ELEMENTS:
            raise NoReference(f"an input has more than {MOST_ELEMENTS} elements")
        types = [replace(x, shape=shape) for x, shape in zip(self.input_types, shapes, strict=True)]
        return self._input_set(*sharpest_inputs(types, reference))

    def _expected(self, inputs: Sequence[Array], exactness: Exactness = EXACT) -> list[Expected]:
        if not self.result_types:
            raise NoReference("it returns nothing")
        try:
            return expected_results(
                self.module,
                self.function,
                inputs,
                exactness,
                parameters=self.parameters,
                seconds=self.seconds,
            )
        except InvalidProgram as error:
            raise NoDefinedResult(error) from None

    def _input_set(self, inputs: Sequence[Array], expected: list[Expected]) -> InputSet:
        def reference(exactness: Exactness) -> list[Expected]:
            try:
                return expected if exactness == EXACT else self._expected(inputs, exactness)
            except (CannotInterpret, NoReference):
                # The device's own rounding may change which way the program goes.
                return [Expected(x.value, np.full(x.value.shape, np.inf)) for x in expected]

        return InputSet(inputs, reference)

    def _likely_shapes(self) -> Iterator[list[tuple[int, ...]]]:
        """One size for all dynamic dims. It may have to equal a static dim or fit an assumption."""
        sizes = list(LIKELY_SIZES)
        for op in self.module.root.walk():
            sizes += map(
                int, re.findall(r"(?:umin|udiv) = (\d+)", op.attributes.get("assumptions", ""))
            )
        for op in self.module.root.walk():
            sizes += (dim for type_ in op.operand_types for dim in type_.shape if dim)
        shapes = (
            tuple(
                tuple(x if isinstance(x, int) else size for x in y.shape) for y in self.input_types
            )
            for size in list(dict.fromkeys(filter(None, sizes)))[:_MOST_SIZES_TRIED]
        )
        return map(list, dict.fromkeys(shapes))


def entry_point(module: Module, name: str | None) -> Op:
    """The function with that name, or the only one. Torch's twin with fences does not count."""
    functions = public_functions(module)
    names = [
        x for x in functions if not (x.endswith("$async") and x.removesuffix("$async") in functions)
    ]
    if not names:
        raise NoReference("there is nothing to call")
    if name is None and len(names) > 1:
        raise UserError(f"there are several functions; choose with --function: {', '.join(names)}")
    if name is not None and name.removeprefix("@") not in names:
        raise UserError(f"there is no public function '{name}'; choose from {', '.join(names)}")
    return functions[names[0] if name is None else name.removeprefix("@")]


def returning_checked(test: Interpreted) -> bytes | None:
    """If it is one of IREE's tests, its module with the checked values returned instead."""
    function, block = test.function, test.function.regions[0].entry
    checks = [op for op in block.ops if op.name.startswith("check.expect_")]
    if not checks or len(function.regions[0].blocks) > 1:
        return None
    block.ops, end = [op for op in block.ops if op not in checks], block.ops[-1]
    for op in checks:
        end.operands += op.operands
        end.operand_types += op.operand_types
    arguments, results = (", ".join(map(str, x)) for x in (block.argument_types, end.operand_types))
    function.attributes = {**function.attributes, "function_type": f"({arguments}) -> ({results})"}
    for other in public_functions(test.module).values():
        if other is not function:
            other.attributes = {**other.attributes, "sym_visibility": '"private"'}
    return Printer(test.module).module_text().encode()


def _passed(types: Callable[[], Sequence[IrType]]) -> list[Type]:
    """Arguments or results as a runner passes them, with an extent for each dynamic dim."""
    passed = []
    try:
        for number, type_ in enumerate(types()):
            if type_.kind not in (Kind.TENSOR, Kind.SCALAR) or type_.is_complex or type_.attributes:
                raise NoReference(f"a {type_} cannot be passed in or out")
            dims = enumerate(type_.shape)
            shape = tuple(variable(f"s{number}_{axis}") if x is None else x for axis, x in dims)
            passed.append(Type(shape, type_.dtype, scalar=type_.kind is Kind.SCALAR))
    except CannotInterpret as error:
        raise NoReference(str(error)) from None
    return passed
