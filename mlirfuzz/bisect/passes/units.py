"""IR in MLIR's generic form, as a tree of the ops that passes run on.

A dump shows only the op that its pass ran on, such as one function. Putting that op in the place of
its earlier self gives the whole module after each pass, and the states share all unchanged text.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, pairwise

MODULE = "builtin.module"
EXECUTABLE = "hal.executable"
VARIANT = "hal.executable.variant"
_CONTAINERS = (MODULE, EXECUTABLE, VARIANT, "flow.executable", "stream.executable")
_FUNCTIONS = ("func.func", "util.func")

_OP_NAME = re.compile(r'"([\w.]+)"\(')
_SYMBOL = re.compile(r'sym_name = "([^"]*)"')
_STORED_GLOBAL = re.compile(r'"util\.global\.store".*global = @([^\s,}]+)')
_CHILD_START = re.compile(r'^(?=  ["%])', re.M)
_SSA_NAME = re.compile(r"%\w+")
_ENCODED_BINDING = re.compile(r'"hal\.interface\.binding\.subspan".*#iree_encoding\.')
_LLVM_OR_LOWER = re.compile(r'"(llvm\.func|spirv\.module|vm\.module)"\(')


@dataclass(frozen=True, eq=False)
class Unit:
    """An op with its text. A container has its first and last lines in `head` and `tail`."""

    op: str
    head: str
    children: tuple["Unit", ...] = ()
    tail: str = ""

    @classmethod
    def parse(cls, text: str) -> "Unit":
        name = _OP_NAME.search(text)
        op = name[1] if name else ""
        if op not in _CONTAINERS or text.count("\n") < 2:
            return cls(op, text)
        head, *bodies = _CHILD_START.split(text[: text.rindex("\n})") + 1])
        children = tuple(cls.parse(body[2:].replace("\n  ", "\n")) for body in bodies)
        return cls(op, head, children, text[text.rindex("\n})") + 1 :])

    @property
    def text(self) -> str:
        inside = "".join(textwrap.indent(child.text, "  ") for child in self.children)
        return self.head + inside + self.tail

    @cached_property
    def symbol(self) -> str:
        """Its name. An initializer has none, and is known by the globals that it sets."""
        if self.op == "util.initializer":
            return " ".join(sorted(_STORED_GLOBAL.findall(self.head)))
        # It is a property, on the first line, or in older releases an attribute, on the last.
        lines = (self.head + self.tail).splitlines()
        name = _SYMBOL.search(lines[0]) or _SYMBOL.search(lines[-1])
        return name[1] if name else ""

    @cached_property
    def is_lowered(self) -> bool:
        """Whether it has reached the dialect of LLVM, SPIR-V or the VM."""
        return bool(_LLVM_OR_LOWER.search(self.head)) or any(x.is_lowered for x in self.children)

    @cached_property
    def has_encoded_bindings(self) -> bool:
        return any(_ENCODED_BINDING.search(unit.head) for unit in self.walk())

    def walk(self) -> Iterator["Unit"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def named(self, *ops: str) -> dict[str, "Unit"]:
        """The children that are one of `ops`, by their names."""
        return {child.symbol: child for child in self.children if child.op in ops}

    def with_child(self, old: "Unit", new: "Unit") -> "Unit":
        return replace(self, children=tuple(new if x is old else x for x in self.children))

    def same_as(self, other: "Unit") -> bool:
        """Whether they differ only in the numbers of their values, or a container's attributes."""
        if self is other:
            return True
        if len(self.children) != len(other.children):
            return False
        same_head = self.head == other.head or (
            self.head.count("\n") == other.head.count("\n")
            and renumbered(self.head) == renumbered(other.head)
        )
        return same_head and all(map(Unit.same_as, self.children, other.children))


def renumbered(text: str) -> str:
    """The text with its values numbered in order of appearance."""
    numbers: dict[str, str] = {}
    fresh = count()

    def number(name: re.Match[str]) -> str:
        if name[0] not in numbers:
            numbers[name[0]] = f"%{next(fresh)}"
        return numbers[name[0]]

    return _SSA_NAME.sub(number, text)


def find_path(module: Unit, dumped: Unit) -> tuple[Unit, ...]:
    """The ops from `module` down to the earlier self of `dumped`.

    It is empty for a dump of some other program, such as the one that evaluates constants.
    """
    functions = dumped.named(*_FUNCTIONS).keys()
    if dumped.op == MODULE and functions & module.named(*_FUNCTIONS).keys():
        return (module,)
    return _find_below(module, dumped)


def _find_below(parent: Unit, dumped: Unit) -> tuple[Unit, ...]:
    for child in parent.children:
        if child.op == dumped.op and _is_earlier_self(parent, child, dumped):
            return parent, child
        if path := _find_below(child, dumped):
            return parent, *path
    return ()


def _is_earlier_self(parent: Unit, child: Unit, dumped: Unit) -> bool:
    if child.op not in (MODULE, VARIANT):
        return child.symbol == dumped.symbol
    # Modules have no names, and the variants of all executables share one. Their exports differ.
    owner = parent if child.op == MODULE else child
    exports = {x.symbol for x in owner.children if x.op.endswith(".export")}
    names = {name for x in dumped.walk() for name in _SYMBOL.findall(x.head)}
    return bool(exports & names) and child.symbol == dumped.symbol


def spliced(path: tuple[Unit, ...], dumped: Unit) -> Unit:
    """The module at the start of `path`, with `dumped` in place of the op at its end."""
    for parent, child in reversed(list(pairwise(path))):
        dumped = parent.with_child(child, dumped)
    return dumped
