"""A function in MLIR's generic form that is being edited, with the inputs to run it on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from mlirfuzz.dispatch.printer import Printer
from mlirfuzz.interpret.ir import Block, Op, Region
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.types import IrType
from mlirfuzz.program.dtypes import Array


@dataclass(frozen=True, eq=False)
class IrSubject:
    """What the shrinker holds: verified IR in the generic form, and inputs for its `function`."""

    text: bytes
    function: str
    inputs: Sequence[Array]


class Draft:
    """A subject's IR, parsed anew so that it can be changed. Nothing verifies it until printed.

    `passes` are options for `iree-opt` that are to be applied last.
    """

    def __init__(self, subject: IrSubject) -> None:
        self.module = parse(subject.text)
        self.function = self.module.root.symbols[subject.function]
        self.inputs = list(subject.inputs)
        self.passes: tuple[str, ...] = ()
        self.by_line = {op.line: op for op in self.module.root.walk()}
        self._names = (f"%new{number}" for number in count())

    @property
    def entry(self) -> Block:
        return self.function.regions[0].entry

    def returns(self) -> list[Op]:
        return [op for op in self.function.children() if op.name.endswith(".return")]

    def place(self, op: Op) -> tuple[Region, Block]:
        assert op.parent is not None
        pairs = ((region, block) for region in op.parent.regions for block in region.blocks)
        return next(pair for pair in pairs if op in pair[1].ops)

    def replace(self, op: Op, results: Sequence[str], ops: Sequence[Op] = ()) -> None:
        """Put `ops` in the place of `op`, and let its users have `results` instead of its own."""
        region, block = self.place(op)
        position = block.ops.index(op)
        block.ops[position : position + 1] = ops
        for each in ops:
            each.parent = op.parent
        rename(region, dict(zip(op.results, results, strict=False)))

    def new_op(
        self, name: str, type_: IrType, operands: Mapping[str, IrType], **attributes: str
    ) -> Op:
        return Op(
            name,
            tuple(operands),
            (next(self._names),),
            attributes=attributes,
            operand_types=tuple(operands.values()),
            result_types=(type_,),
        )

    def constant(self, value: int, type_: IrType) -> Op:
        literal = f"{value}.0" if type_.dtype.is_float else str(value)
        return self.new_op("arith.constant", type_, {}, value=f"{literal} : {type_}")

    def add_argument(self, type_: IrType, value: Array) -> str:
        self.entry.label = self.entry.label or "^entry"
        self.entry.arguments += (next(self._names),)
        self.entry.argument_types += (type_,)
        self.inputs.append(value)
        return self.entry.arguments[-1]

    def set_results(self, results: Mapping[str, IrType]) -> None:
        """For a function of one block."""
        end = self.entry.ops[-1]
        end.operands, end.operand_types = tuple(results), tuple(results.values())

    def text(self) -> bytes:
        """The IR without what nothing uses any more. That also drops some of `inputs`."""
        for op in self.module.root.children():
            for region in op.regions:
                _drop_unused(region)
        entry, used = self.entry, uses(self.function.children())
        kept = [number for number, name in enumerate(entry.arguments) if name in used]
        entry.arguments = tuple(entry.arguments[number] for number in kept)
        entry.argument_types = tuple(entry.argument_types[number] for number in kept)
        self.inputs = [self.inputs[number] for number in kept]
        self._restate_type()
        return Printer(self.module).module_text().encode()

    def _restate_type(self) -> None:
        sides = self.entry.argument_types, self.returns()[0].operand_types
        arguments, results = (", ".join(map(str, types)) for types in sides)
        stated = f"({arguments}) -> ({results})"
        attributes = dict(self.function.attributes)
        if attributes["function_type"] not in (stated, f"({arguments}) -> {results}"):
            for positional in "arg_attrs", "res_attrs", "tied_operands":
                attributes.pop(positional, None)
        self.function.attributes = attributes | {"function_type": stated}


def uses(ops: Collection[Op] | Iterator[Op]) -> set[str]:
    return {name for op in ops for inner in op.walk() for name in inner.operands}


def rename(region: Region, names: Mapping[str, str]) -> None:
    for block in region.blocks:
        for op in (inner for outer in block.ops for inner in outer.walk()):
            op.operands = tuple(names.get(name, name) for name in op.operands)


def _drop_unused(region: Region) -> None:
    """An op with unused results goes even if it has effects, since the draft is judged anew."""
    for block in reversed(region.blocks):
        used = uses([op for other in region.blocks if other is not block for op in other.ops])
        kept = []
        for op in reversed(block.ops):
            if not op.results or not used.isdisjoint(op.results):
                for inner in op.regions:
                    _drop_unused(inner)
                used |= uses([op])
                kept.append(op)
        block.ops = kept[::-1]
