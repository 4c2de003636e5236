"""MLIR's affine maps and sets, as functions of their dims and symbols."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.syntax import split
from mlirfuzz.program.affine import Expr, ceildiv, loop, loop_of, variable

Operators: TypeAlias = Mapping[str, Callable[[Any, Any], Any]]
"""The functions for `+`, `-`, `*`, `floordiv`, `ceildiv` and `mod`."""

_PYTHON_OPERATORS: Operators = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": ceildiv,
    "mod": operator.mod,
}
# Python parses an affine expression once its words are swapped for operators of equal precedence.
_SPELLINGS = {"floordiv": "//", "ceildiv": "/", "mod": "%"}
_NAMES: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "floordiv",
    ast.Div: "ceildiv",
    ast.Mod: "mod",
}
_PARTS = re.compile(r"\((.*?)\)(?:\[(.*?)\])? (?:->|:) \((.*)\)")


@dataclass(frozen=True)
class AffineMap:
    dims: int
    symbols: int
    expressions: tuple[str, ...]

    @staticmethod
    @lru_cache(maxsize=1 << 10)
    def of_loops(dims: int, loops: tuple[int, ...]) -> "AffineMap":
        return AffineMap(dims, 0, tuple(f"d{number}" for number in loops))

    def __call__(self, *operands: Any) -> list[Any]:
        """The results for dims and then symbols that are integers, arrays or `Affine` terms."""
        return [function(operands) for function in self._functions]

    def evaluate(self, operands: Sequence[Any], operators: Operators) -> list[Any]:
        """The results in another algebra, whose operators also take `int`."""
        return [self._compile(tree, operators)(operands) for tree in self._trees]

    @cached_property
    def results(self) -> tuple[Expr, ...]:
        symbols = (variable(f"s{number}") for number in range(self.symbols))
        return tuple(self(*map(loop, range(self.dims)), *symbols))

    @cached_property
    def loops(self) -> tuple[int | None, ...]:
        """For each result, the dim that it is, or `None` if it is any other expression."""
        return tuple(map(loop_of, self.results))

    @cached_property
    def _trees(self) -> list[ast.expr]:
        spelled = (re.sub("[a-z]{3,}", lambda x: _SPELLINGS[x[0]], e) for e in self.expressions)
        return [ast.parse(text, mode="eval").body for text in spelled]

    @cached_property
    def _functions(self) -> list[Callable[[Sequence[Any]], Any]]:
        return [self._compile(tree, _PYTHON_OPERATORS) for tree in self._trees]

    def _compile(self, tree: ast.expr, operators: Operators) -> Callable[[Sequence[Any]], Any]:
        match tree:
            case ast.Constant(value):
                return lambda _: value
            case ast.Name(name):
                return operator.itemgetter(int(name[1:]) + (self.dims if name[0] == "s" else 0))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(size))):
                return lambda _: -size
            case ast.UnaryOp(ast.USub(), operand):
                return self._compile(ast.BinOp(operand, ast.Mult(), ast.Constant(-1)), operators)
            case ast.BinOp(left, op, right):
                combine = operators[_NAMES[type(op)]]
                first, second = self._compile(left, operators), self._compile(right, operators)
                return lambda operands: combine(first(operands), second(operands))
        raise CannotInterpret(f"the affine expression {ast.unparse(tree)} is unknown")


@dataclass(frozen=True)
class AffineSet:
    """The points at which every constraint is at least 0, or is 0 if it is an equality."""

    constraints: AffineMap
    equalities: tuple[bool, ...]

    def contains(self, *operands: int) -> bool:
        pairs = zip(self.constraints(*operands), self.equalities, strict=True)
        return all(value == 0 if equality else value >= 0 for value, equality in pairs)


def parse_map(text: str) -> AffineMap:
    """From `(d0, d1)[s0] -> (d0 + s0, d1)`."""
    if not (match := _PARTS.fullmatch(text)):
        raise CannotInterpret(f"{text} is not an affine map")
    return AffineMap(len(split(match[1])), len(split(match[2] or "")), tuple(split(match[3])))


def parse_set(text: str) -> AffineSet:
    """From `(d0)[s0] : (d0 - s0 >= 0, d0 == 0)`."""
    equalities = tuple(sign == "==" for sign in re.findall("[>=]=", text))
    return AffineSet(parse_map(re.sub(" [>=]= 0", "", text)), equalities)
