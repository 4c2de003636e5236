"""A module of IR in plain Python. An SSA value is its name, such as `%3` or `%4#1`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

from mlirfuzz.interpret.attributes import DialectAttribute, parse_attribute, unescape
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.syntax import STRING
from mlirfuzz.interpret.types import IrType

T = TypeVar("T")

DYNAMIC = -(2**63)
"""Marks the entries of `static_sizes` and the like that an operand supplies."""

_REQUIRED: Any = object()


@dataclass(eq=False)
class Block:
    label: str = ""
    arguments: tuple[str, ...] = ()
    argument_types: tuple[IrType, ...] = ()
    ops: list[Op] = field(default_factory=list)


@dataclass(eq=False)
class Region:
    blocks: list[Block] = field(default_factory=list)

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    @cached_property
    def by_label(self) -> dict[str, Block]:
        return {block.label: block for block in self.blocks}


@dataclass(eq=False, repr=False)
class Op:
    name: str
    operands: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    successors: tuple[str, ...] = ()
    line: int = 0
    parent: Op | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    """The text of its properties and of its other attributes."""
    operand_types: tuple[IrType, ...] = ()
    result_types: tuple[IrType, ...] = ()
    regions: list[Region] = field(default_factory=list)
    location: str = ""
    memo: dict[object, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{self.name} on line {self.line}>"

    @property
    def type(self) -> IrType:
        """The type of its first result."""
        return self.result_types[0]

    def attr(self, name: str, default: Any = _REQUIRED) -> Any:
        """An attribute, as `parse_attribute` gives it."""
        if name in self.attributes:
            return parse_attribute(self.attributes[name])
        if default is _REQUIRED:
            raise CannotInterpret(f"it has no attribute {name}")
        return default

    def keyword(self, name: str, default: Any = _REQUIRED) -> str:
        """An enum attribute: `add` for `#vector.kind<add>` or for `#gpu<all_reduce_op add>`."""
        value = self.attr(name, default)
        return value.body.split()[-1] if isinstance(value, DialectAttribute) else str(value)

    def integers(self, name: str, count: int = 1) -> tuple[int, ...]:
        """An array of integers, however it is spelled. A splat is repeated `count` times."""
        value = self.attr(name, ())
        if not isinstance(value, DialectAttribute):
            return tuple(value)
        numbers = tuple(map(int, re.findall(r"-?\d+", value.body)))
        return numbers * count if len(numbers) == 1 else numbers

    def segments(self, operands: Sequence[T]) -> list[Sequence[T]]:
        """Anything that it has one of for each operand, in the op's groups of operands."""
        ends = itertools.accumulate(self.attr("operandSegmentSizes"), initial=0)
        return [operands[start:end] for start, end in itertools.pairwise(ends)]

    def children(self) -> Iterator[Op]:
        return (op for region in self.regions for block in region.blocks for op in block.ops)

    def walk(self) -> Iterator[Op]:
        """This op and all the ops inside it, in the order of the text."""
        yield self
        for child in self.children():
            yield from child.walk()

    @cached_property
    def symbols(self) -> dict[str, Op]:
        """The ops directly inside it that have a name."""
        return {op.attr("sym_name"): op for op in self.children() if "sym_name" in op.attributes}

    def lookup(self, reference: str) -> Op:
        """The op that `@name` or `@outer::@inner` refers to, as seen from this op."""
        words = re.findall(rf"@({STRING}|[^:]+)", reference)
        first, *rest = (unescape(word.strip('"')) for word in words)
        found: Op | None = self
        while found and first not in found.symbols:
            found = found.parent
        for name in (first, *rest):
            found = found.symbols.get(name) if found else None
        if found is None:
            raise CannotInterpret(f"{reference} is not defined in this IR")
        return found


@dataclass(eq=False)
class Module:
    root: Op
    """The op at the top of the text: a module, or what a nested pass ran on."""
    blobs: dict[str, memoryview] = field(default_factory=dict)
    """The digits of each long hex string, by the short string that replaces it in attributes."""
    resources: dict[str, str] = field(default_factory=dict)
    """The string that holds each `dense_resource`."""
    locations: dict[str, str] = field(default_factory=dict)
    """What each alias such as `#loc3` stands for."""


def once_per_op(function: Callable[[Op], T]) -> Callable[[Op], T]:
    """Remember what a function works out from an op, since an op in a loop runs many times."""

    @wraps(function)
    def remembered(op: Op) -> T:
        if function not in op.memo:
            op.memo[function] = function(op)
        result: T = op.memo[function]
        return result

    return remembered
