"""Parsing what `--mlir-print-op-generic` prints.

That form is the same for every op and every release. The printer puts each op, block label and
end of a region on a line of its own, so this parser works by lines, and remembers the lines that
it has seen: successive dumps of one compile have most of their text in common.
"""

import re
from functools import lru_cache

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Block, Module, Op, Region
from mlirfuzz.interpret.syntax import STRING, closing, entries, split
from mlirfuzz.interpret.types import IrType, parse_signature, parse_type

_OP = re.compile(r'(?:(%[^"]*) = )?"([^"]+)"\(([^)]*)\)(?:\[([^]]*)\])? ?')
_LABEL = re.compile(r"(\^\w+)(?:\((.*)\))?:(?:\s*//.*)?")
_ALIAS_DEFINITION = re.compile(r"([#!][\w$]+) = (.*)")
_ALIAS_USE = re.compile(STRING + r"|[#!][\w$]+(?![\w$.<])")
_RESOURCE = re.compile(rf"({STRING}|\S+): ({STRING}),?")
# Longer hex strings are left in the source until they are needed, and are never copied as text.
_LONGEST_INLINE_HEX = 1024


def parse(source: bytes | str) -> Module:
    text, blobs = _set_blobs_aside(source.encode() if isinstance(source, str) else source)
    parser = _Parser(Module(Op("builtin.module", regions=[Region()]), blobs))
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.strip()
        if line and not line.startswith("//"):
            parser.read(line, number)
    return parser.finish()


def _set_blobs_aside(data: bytes) -> tuple[str, dict[str, memoryview]]:
    pieces, blobs, copied, end = [], {}, 0, 0
    while (start := data.find(b'"0x', end)) >= 0 and (end := data.find(b'"', start + 1)) >= 0:
        if end - start > _LONGEST_INLINE_HEX:
            name = f"blob {start}"
            blobs[name] = memoryview(data)[start + 3 : end]
            pieces += [data[copied : start + 1], name.encode()]
            copied = end
    return b"".join([*pieces, data[copied:]]).decode(errors="replace"), blobs


class _Parser:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.open_ops = [module.root]
        self.aliases: dict[str, str] = {}
        self.in_resources = False

    def read(self, line: str, number: int) -> None:
        parent = self.open_ops[-1]
        if self.in_resources:
            if match := _RESOURCE.fullmatch(line):
                self.module.resources[match[1].strip('"')] = match[2]
        elif match := _OP.match(line):
            op = Op(
                match[2], _names(match[3]), _results(match[1]), _names(match[4]), number, parent
            )
            blocks = parent.regions[-1].blocks
            if not blocks:
                blocks.append(Block())
            blocks[-1].ops.append(op)
            self.continue_op(op, line[match.end() :])
        elif line == "}, {":
            parent.regions.append(Region())
        elif line.startswith("})") and len(self.open_ops) > 1:
            self.continue_op(self.open_ops.pop(), line[2:].lstrip())
        elif match := _LABEL.fullmatch(line):
            arguments = _block_arguments(self.expand(match[2] or ""))
            parent.regions[-1].blocks.append(Block(match[1], *arguments))
        elif match := _ALIAS_DEFINITION.fullmatch(line):
            if match[2].startswith("loc("):
                self.module.locations[match[1]] = match[2]
            else:
                self.aliases[match[1]] = self.expand(match[2])
        elif line == "{-#":
            self.in_resources = True
        else:
            raise CannotInterpret(f"line {number} is not in MLIR's generic form: {line[:80]}")

    def continue_op(self, op: Op, text: str) -> None:
        """Take in the text after an op's operands, or after its regions."""
        attributes, signature, op.location = _tail(self.expand(text))
        op.attributes = {**op.attributes, **attributes} if op.attributes else attributes
        if signature:
            op.operand_types, op.result_types = signature
        else:
            op.regions.append(Region())
            self.open_ops.append(op)

    def expand(self, text: str) -> str:
        if not self.aliases:
            return text
        return _ALIAS_USE.sub(lambda match: self.aliases.get(match[0], match[0]), text)

    def finish(self) -> Module:
        top_ops = list(self.module.root.children())
        if len(self.open_ops) > 1 or not top_ops:
            raise CannotInterpret("the IR is cut short")
        if len(top_ops) == 1:
            self.module.root = top_ops[0]
            self.module.root.parent = None
        return self.module


@lru_cache(maxsize=1 << 15)
def _tail(
    text: str,
) -> tuple[dict[str, str], tuple[tuple[IrType, ...], tuple[IrType, ...]] | None, str]:
    """The attributes, types and location. There are no types yet if a region opens instead."""
    attributes: dict[str, str] = {}
    for opening in "<{", "{":
        if text.startswith(opening):
            end = closing(text, 0)
            attributes |= entries(text[len(opening) : end - len(opening)])
            text = text[end:].lstrip()
    if text == "({":
        return attributes, None, ""
    signature, separator, location = text.removeprefix(": ").partition(" loc(")
    return attributes, parse_signature(signature), separator.lstrip() + location


def _names(text: str | None) -> tuple[str, ...]:
    return tuple(text.split(", ")) if text else ()


@lru_cache(maxsize=1 << 12)
def _results(text: str | None) -> tuple[str, ...]:
    names = []
    for group in _names(text):
        name, _, count = group.partition(":")
        names += [f"{name}#{number}" for number in range(int(count))] if count else [name]
    return tuple(names)


def _block_arguments(text: str) -> tuple[tuple[str, ...], tuple[IrType, ...]]:
    pairs = [item.partition(" loc(")[0].split(": ", 1) for item in split(text)]
    return tuple(name for name, _ in pairs), tuple(parse_type(type_) for _, type_ in pairs)
