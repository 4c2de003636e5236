"""The body of a structured op: what one iteration computes, as a graph of scalar steps.

A body may be thousands of steps deep and use each step many times, so nothing here recurses, and
comparing or hashing a step takes constant time.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from mlirfuzz.program.dtypes import DType


@dataclass(frozen=True)
class Element:
    """The element of an operand that its indexing map selects."""

    operand: int
    dtype: DType


@dataclass(frozen=True)
class Literal:
    """Literals are compared as text, so that a NaN equals itself and the two zeros differ."""

    value: float = field(compare=False)
    dtype: DType
    _text: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        number = float(self.value) if self.dtype.is_float else int(self.value)
        object.__setattr__(self, "_text", repr(number))


@dataclass(frozen=True)
class LoopIndex:
    """`linalg.index`."""

    loop: int
    dtype: DType = DType.INDEX


class _Interned(type):
    """Makes equal steps the same object, so that comparing steps never visits their arguments."""

    def __call__(cls, *args: Any, **named: Any) -> Any:
        step = super().__call__(*args, **named)
        return _STEPS.setdefault((cls, *vars(step).values()), step)


_STEPS: WeakValueDictionary[tuple[Any, ...], _Step] = WeakValueDictionary()


class _Step(metaclass=_Interned):
    """A step that has arguments. It is pickled and printed as a flat list of steps."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_rows, (self._rows(),)

    def __repr__(self) -> str:
        return f"Steps({self._rows()})"

    def _rows(self) -> list[Any]:
        assert isinstance(self, Apply | Gather)
        numbers = {step: number for number, step in enumerate(walk(self))}
        return [
            (type(step), vars(step) | {"args": [numbers[arg] for arg in step.args]})
            if isinstance(step, Apply | Gather)
            else step
            for step in numbers
        ]


def _from_rows(rows: list[Any]) -> Scalar:
    steps: list[Scalar] = []
    for row in rows:
        if isinstance(row, tuple):
            kind, fields = row
            row = kind(**fields | {"args": tuple(steps[number] for number in fields["args"])})
        steps.append(row)
    return steps[-1]


@dataclass(frozen=True, eq=False, repr=False)
class Gather(_Step):
    """`tensor.extract` from a captured operand, at the indices `args`."""

    operand: int
    args: tuple[Scalar, ...]
    dtype: DType


@dataclass(frozen=True, eq=False, repr=False)
class Apply(_Step):
    """An `arith` or `math` op, under its full name. Only comparisons have a predicate.

    `flags` are the op's promises, such as `nsw`, `exact` and `nnan`.
    """

    op: str
    args: tuple[Scalar, ...]
    dtype: DType
    predicate: str = ""
    flags: frozenset[str] = frozenset()


Scalar: TypeAlias = Element | Literal | LoopIndex | Gather | Apply


def arith(stem: str, left: Scalar, right: Scalar) -> Apply:
    """`add`, `sub`, `mul`, `max`, `min`, `maxu` or `minu`, as linalg's named ops spell it."""
    for_floats, for_integers = _BINARY[stem]
    op = for_floats if left.dtype.is_float else for_integers
    return Apply(f"arith.{op}", (left, right), left.dtype)


_BINARY = {
    "add": ("addf", "addi"),
    "sub": ("subf", "subi"),
    "mul": ("mulf", "muli"),
    "max": ("maximumf", "maxsi"),
    "min": ("minimumf", "minsi"),
    "maxu": ("maximumf", "maxui"),
    "minu": ("minimumf", "minui"),
}


def compare(predicate: str, left: Scalar, right: Scalar) -> Apply:
    op = "arith.cmpf" if left.dtype.is_float else "arith.cmpi"
    return Apply(op, (left, right), DType.I1, predicate)


def ordering(dtype: DType, *, descending: bool) -> Apply:
    """Whether the first of two elements goes strictly before the second."""
    predicate = ("o" if dtype.is_float else "s") + ("gt" if descending else "lt")
    return compare(predicate, Element(0, dtype), Element(1, dtype))


def select(condition: Scalar, yes: Scalar, no: Scalar) -> Apply:
    return Apply("arith.select", (condition, yes, no), yes.dtype)


def cast(value: Scalar, to: DType, *, unsigned: bool = False) -> Scalar:
    """Convert as linalg's named ops do."""
    source, sign = value.dtype, "u" if unsigned else "s"
    if source is to:
        return value
    if source.is_float and to.is_float:
        if source.bits == to.bits:  # No one op converts between, say, f16 and bf16.
            return cast(cast(value, DType.F32), to)
        op = "extf" if source.bits < to.bits else "truncf"
    elif source.is_float:
        op = f"fpto{sign}i"
    elif source is DType.INDEX and to.is_float:
        return cast(cast(value, DType.I32), to)
    elif to.is_float:
        op = f"{sign}itofp"
    elif DType.INDEX in (source, to):
        op = "index_castui" if unsigned else "index_cast"
    else:
        op = f"ext{sign}i" if source.bits < to.bits else "trunci"
    return Apply(f"arith.{op}", (value,), to)


def function(name: str, *args: Scalar) -> Apply:
    """An op whose result has the type of its first argument, such as `math.exp`."""
    return Apply(name, args, args[0].dtype)


def walk(*roots: Scalar, known: Container[Scalar] = ()) -> Iterator[Scalar]:
    """Every distinct step, arguments before their uses. It does not enter the `known` steps."""
    seen: set[Scalar] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        step, arguments_done = stack.pop()
        if arguments_done:
            yield step
        elif step not in seen and step not in known:
            seen.add(step)
            stack.append((step, True))
            if isinstance(step, Apply | Gather):
                stack += [(arg, False) for arg in reversed(step.args)]


def rewrite(root: Scalar, change: Callable[[Scalar], Scalar]) -> Scalar:
    """Apply `change` once to every distinct step, arguments first."""
    changed: dict[Scalar, Scalar] = {}
    for step in walk(root):
        if isinstance(step, Apply | Gather):
            changed[step] = change(replace(step, args=tuple(changed[arg] for arg in step.args)))
        else:
            changed[step] = change(step)
    return changed[root]
