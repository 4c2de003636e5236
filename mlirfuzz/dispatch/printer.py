"""Printing the interpreter's ops in MLIR's generic form, which every release parses."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from mlirfuzz.interpret.ir import Block, Module, Op
from mlirfuzz.interpret.types import IrType, Kind, parse_type
from mlirfuzz.program.templates import TEMPLATES

FRAGMENTS: Any = TEMPLATES.get_template("dispatch.mlir.j2").module
"""The macros for the IR that this package writes."""

_BLOB = re.compile(r'"(blob \d+)"')


class Printer:
    """`names` has the SSA values that are to be printed under another name."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.names: dict[str, str] = {}

    def text(self, op: Op) -> str:
        return "\n".join(self.lines(op))

    def module_text(self) -> str:
        """The whole module, with the resources that it still uses."""
        text = self.text(self.module.root)
        used = {name.strip('"') for name in re.findall(r"dense_resource<([^>]*)>", text)}
        blobs = [f'"{x}": {y}' for x, y in self.module.resources.items() if x in used]
        if blobs:
            entries = _BLOB.sub(self._hex_string, ",\n".join(blobs))
            text += f"\n{{-# dialect_resources: {{builtin: {{\n{entries}\n}}}} #-}}"
        return text

    def lines(self, op: Op) -> Iterator[str]:
        """A subclass may print other ops, or none, in the place of `op`."""
        groups = dict.fromkeys(name.partition("#")[0] for name in op.results)
        counts = {x: sum(name.startswith(f"{x}#") for name in op.results) for x in groups}
        results = ", ".join(f"{x}:{count}" if count else x for x, count in counts.items())
        head = f"{results} = " if results else ""
        head += f'"{op.name}"({", ".join(map(self.name, op.operands))})'
        head += f"[{', '.join(op.successors)}]" if op.successors else ""
        entries = ", ".join(f'"{key}" = {value}' for key, value in op.attributes.items())
        tail = f" {{{_BLOB.sub(self._hex_string, entries)}}}" if entries else ""
        tail += f" : ({self._types(op.operand_types)}) -> ({self._types(op.result_types)})"
        if not op.regions:
            yield head + tail
            return
        for number, region in enumerate(op.regions):
            yield "}, {" if number else head + " ({"
            for block in region.blocks:
                yield from self._block(block)
        yield "})" + tail

    def name(self, value: str) -> str:
        return self.names.get(value, value)

    def type(self, type_: IrType) -> IrType:
        return type_

    def _block(self, block: Block) -> Iterator[str]:
        if block.label:
            pairs = zip(block.arguments, block.argument_types, strict=True)
            yield f"{block.label}({', '.join(f'{x}: {self.type(t)}' for x, t in pairs)}):"
        for op in block.ops:
            yield from self.lines(op)

    def _types(self, types: Iterable[IrType]) -> str:
        return ", ".join(str(self.type(type_)) for type_ in types)

    def _hex_string(self, match: re.Match[str]) -> str:
        return f'"0x{bytes(self.module.blobs[match[1]]).decode()}"'


def tensor_type(shape: Iterable[int | None], element: str) -> IrType:
    dims = "".join("?x" if size is None else f"{size}x" for size in shape)
    return parse_type(f"tensor<{dims}{element}>")


def plain(type_: IrType) -> IrType:
    """A tensor without its encoding, or the tensor that a buffer holds. Other types stay."""
    is_tensor = type_.kind in (Kind.TENSOR, Kind.BINDING, Kind.MEMREF)
    return tensor_type(type_.shape, type_.element) if is_tensor else type_
