"""A model as IREE has it once its dispatches are formed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.lifetimes import is_constant
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.diagnostics import SOURCE_NAME, Failure
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import Iree
from mlirfuzz.toolchain.reprint import GENERIC, reprint

_TO_FLOW = "--compile-to=flow"
_PRINTING = (GENERIC, "--mlir-print-debuginfo")
_FILE_LOCATION = re.compile(r'"([^"]*)":(\d+):(\d+)')


@dataclass(frozen=True)
class Operand:
    """An SSA value, with the values of its dynamic dims."""

    name: str
    type: IrType
    dims: tuple[str, ...] = ()

    @property
    def is_tensor(self) -> bool:
        return self.type.kind is Kind.TENSOR


@dataclass(frozen=True, eq=False)
class Dispatch:
    """A `flow.dispatch` op. `constants` has the ops that define those operands that never vary.

    Weights are most of what dispatches read, and need no tracing.
    """

    op: Op
    constants: dict[str, Op]

    @property
    def name(self) -> str:
        """The name of its kernel, which several dispatches may share."""
        return str(self.op.attr("entry_points")[0].rpartition("@")[2].strip('"'))

    @property
    def executable(self) -> Op:
        return self.op.lookup(self.op.attr("entry_points")[0].partition("::")[0])

    @cached_property
    def arguments(self) -> list[Operand]:
        _, names, dims, _ = self.op.segments(self.op.operands)
        return operands_of(names, self.op.segments(self.op.operand_types)[1], dims)

    @cached_property
    def results(self) -> list[Operand]:
        return operands_of(
            self.op.results, self.op.result_types, self.op.segments(self.op.operands)[3]
        )

    @cached_property
    def operands(self) -> list[Operand]:
        """Its arguments, and then its other sizes, each once."""
        scalars = map(Operand, self.op.operands, self.op.operand_types)
        found = {x.name: x for x in self.arguments}
        return [*found.values(), *{x.name: x for x in scalars if x.name not in found}.values()]

    @cached_property
    def variables(self) -> list[Operand]:
        """The operands whose values only a run can tell."""
        return [x for x in self.operands if x.name not in self.constants]


@dataclass(frozen=True, eq=False)
class FlowModel:
    """`text` is in the generic form, and the ops of `module` know their lines in it."""

    text: bytes
    module: Module

    @cached_property
    def dispatches(self) -> list[Dispatch]:
        found = []
        for function in self.host_functions():
            ops = list(function.walk())
            constants = {op.results[0]: op for op in ops if is_constant(op)}
            for op in (op for op in ops if op.name == "flow.dispatch"):
                found.append(Dispatch(op, {x: constants[x] for x in op.operands if x in constants}))
        return found

    def host_functions(self) -> Iterator[Op]:
        return (
            x for x in self.module.root.children() if x.name.endswith((".func", ".initializer"))
        )

    def location(self, dispatch: Dispatch, file_name: str) -> str:
        """Where its main op is in the user's file, or in the file that its locations name."""
        text = dispatch.op.location
        while not (place := _FILE_LOCATION.search(text)):
            expanded = re.sub(r"#loc\d*", lambda x: self.module.locations.get(x[0], ""), text)
            if expanded == text:
                return text.removeprefix("loc(").removesuffix(")").strip('"')
            text = expanded
        is_ours = re.search(rf"/mlirfuzz-\w+/{SOURCE_NAME}$", place[1])
        return f"{file_name if is_ours else place[1]}:{place[2]}:{place[3]}"


def to_flow(iree: Iree, source: bytes, flags: Flags, timeout: float) -> FlowModel | Failure:
    text = compile_source(iree, source, override(flags, (_TO_FLOW, *_PRINTING)), timeout)
    if isinstance(text, bytes) and b"dense_resource<" in text and b"\n{-#" not in text:
        # Older releases leave the weights out of their text, but not out of their bytecode.
        as_bytecode = override(flags, (_TO_FLOW, "--emit-mlir-bytecode"))
        if isinstance(bytecode := compile_source(iree, source, as_bytecode, timeout), bytes):
            text = reprint(iree, bytecode, timeout, *_PRINTING) or text
    return text if isinstance(text, Failure) else FlowModel(text, parse(text))


def from_flow(iree: Iree, text: bytes, flags: Flags, timeout: float) -> bytes | Failure:
    """Finish the compile of a `FlowModel`'s text."""
    return compile_source(iree, text, override(flags, ("--compile-from=flow",)), timeout)


def operands_of(
    names: Sequence[str], types: Sequence[IrType], dims: Sequence[str]
) -> list[Operand]:
    """`dims` has the dynamic dims of all the values, one after another."""
    left = iter(dims)
    return [
        Operand(name, type_, tuple(islice(left, type_.shape.count(None))))
        for name, type_ in zip(names, types, strict=True)
    ]
