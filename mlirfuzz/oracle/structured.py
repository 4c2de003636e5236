"""Evaluating a structured op over its whole iteration space at once.

Every array here has one axis for each loop, of size 1 where it does not vary along that loop.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import prod

import numpy as np

from mlirfuzz.oracle.arithmetic import JUMPS, RULES, apply
from mlirfuzz.oracle.bounded import Bounded, exactly, together, undefined_where, widen
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.sums import Summation
from mlirfuzz.program import scalar
from mlirfuzz.program.affine import coefficient, is_linear, loop_of, substitute, variables
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import IndexingMap, Structured
from mlirfuzz.program.scalar import Apply, Element, Scalar

# An op whose temporaries would have more elements is evaluated in parts.
_PART_ELEMENTS = 1 << 22

_SUMS = {"arith.addi": "arith.muli", "arith.addf": "arith.mulf"}
# Reductions with these give the same result in any order.
ORDER_FREE = {"arith.andi", "arith.ori", "arith.xori", "arith.muli"} | {
    f"arith.{end}{kind}" for end in ("max", "min") for kind in ("si", "ui", "imumf", "numf")
}


class NoReference(Exception):
    """The oracle cannot say what this program returns."""


class OutOfBounds(NoReference):
    """The program reads or writes outside a tensor."""


def evaluate_structured(
    op: Structured, operands: list[Bounded], numerics: Numerics = BOUNDS
) -> list[Bounded]:
    for step in scalar.walk(*op.yields):
        if isinstance(step, Apply) and step.op not in RULES:
            raise NoReference(f"it has no rule for {step.op}")
    sizes = op.loop_sizes([operand.value.shape for operand in operands])
    ranges = [range(substitute(size, {})) for size in sizes]

    def compute(operands: list[Bounded], numerics: Numerics) -> list[Bounded]:
        return _in_parts(op, operands, ranges, numerics)

    results = (
        numerics.across_jump(compute, operands) if _is_search(op) else compute(operands, numerics)
    )
    return [
        _store(op, number, result, operands[op.input_count + number].value.shape)
        for number, result in enumerate(results)
    ]


def _is_search(op: Structured) -> bool:
    """Whether it is a reduction that compares floats as it goes, as an argmax does."""
    in_sequence = [step for number, step in enumerate(op.yields) if not _reduction(op, number)]
    steps = scalar.walk(*in_sequence) if any(op.reductions) else ()
    return any(isinstance(step, Apply) and step.op in JUMPS for step in steps)


def _in_parts(
    op: Structured, operands: list[Bounded], ranges: list[range], numerics: Numerics
) -> list[Bounded]:
    """Split the longest parallel loop of the largest temporary until that is small enough."""
    largest = max(_temporaries(op), key=lambda loops: prod(len(ranges[n]) for n in loops))
    splittable = [n for n in largest if not op.reductions[n] and len(ranges[n]) > 1]
    if prod(len(ranges[n]) for n in largest) <= _PART_ELEMENTS or not splittable:
        return _Space(op, operands, ranges, numerics).results()
    axis = max(splittable, key=lambda n: len(ranges[n]))
    middle = len(ranges[axis]) // 2
    halves = [
        _in_parts(op, operands, [*ranges[:axis], half, *ranges[axis + 1 :]], numerics)
        for half in (ranges[axis][:middle], ranges[axis][middle:])
    ]
    return [
        together(lambda *parts: np.concatenate(parts, axis), *pair)
        for pair in zip(*halves, strict=True)
    ]


def _temporaries(op: Structured) -> list[set[int]]:
    """The loops along which each array that evaluation will make varies."""
    found = [{n for n, reduces in enumerate(op.reductions) if not reduces}]
    for number in range(len(op.yields)):
        _, terms = _reduction(op, number) or ("", [])
        for term in terms:
            loops: set[int] = set()
            for step in scalar.walk(term):
                if isinstance(step, Element):
                    names = set[str]().union(*map(variables, op.maps[step.operand]))
                    loops |= {int(name[1:]) for name in names}
                elif isinstance(step, scalar.LoopIndex):
                    loops.add(step.loop)
            found.append(loops)
    return found


def _reduction(op: Structured, number: int) -> tuple[Apply, list[Scalar]] | None:
    """The combiner of a plain reduction, and what it takes in: for a sum, the factors of that."""
    step = op.yields[number]
    if isinstance(step, Apply) and step.op == "math.fma":
        addition = scalar.arith("add", scalar.arith("mul", *step.args[:2]), step.args[2])
        step = replace(addition, flags=step.flags)
    if not isinstance(step, Apply) or step.op not in {*_SUMS, *ORDER_FREE, "arith.mulf"}:
        return None
    terms = [arg for arg in step.args if arg != Element(op.input_count + number, step.dtype)]
    inner = (x for x in scalar.walk(*terms) if isinstance(x, Element))
    if len(terms) != 1 or any(x.operand >= op.input_count for x in inner):
        return None
    if isinstance(term := terms[0], Apply) and term.op == _SUMS.get(step.op):
        return replace(step, flags=step.flags | term.flags), list(term.args)
    return step, terms


class _Space:
    """A box of iterations."""

    def __init__(
        self, op: Structured, operands: list[Bounded], ranges: list[range], numerics: Numerics
    ) -> None:
        self.op = op
        self.operands = operands
        self.ranges = ranges
        self.numerics = numerics
        self.known: dict[Scalar, Bounded] = {}

    def results(self) -> list[Bounded]:
        op = self.op
        plain = [_reduction(op, number) for number in range(len(op.yields))]
        inits = [self.element(place) for place in range(op.input_count, len(op.maps))]
        if not any(op.reductions):
            results = [self.value(step) for step in op.yields]
        elif all(plain):
            pairs = zip(inits, filter(None, plain), strict=True)
            results = [self.reduce(init, *parts) for init, parts in pairs]
        else:
            # A compiler may reorder a plain reduction even where its neighbours read along.
            results = [
                self.reduce(init, *parts) if parts else last
                for init, parts, last in zip(inits, plain, self.in_sequence(inits), strict=True)
            ]
        shape = [
            1 if reduces else len(r) for r, reduces in zip(self.ranges, op.reductions, strict=True)
        ]
        return [result.map(lambda array: np.broadcast_to(array, shape)) for result in results]

    def reduce(self, init: Bounded, combiner: Apply, terms: list[Scalar]) -> Bounded:
        values = [self.value(term) for term in terms]
        sizes = [len(loop_range) for loop_range in self.ranges]
        summation = Summation(sizes, self.op.reductions, self.numerics)
        if combiner.op in _SUMS:
            return summation(init, values, combiner.dtype, combiner.flags)
        shape = [
            s if r else x
            for s, x, r in zip(sizes, values[0].value.shape, self.op.reductions, strict=True)
        ]
        rest = values[0].map(lambda array: np.broadcast_to(array, shape))
        if combiner.op == "arith.mulf":
            return summation.product(init, rest, combiner.dtype)
        for axis in itertools.compress(itertools.count(), self.op.reductions):
            rest = _fold(combiner, rest, axis)
        return apply(combiner, [init, rest])

    def in_sequence(self, state: list[Bounded]) -> list[Bounded]:
        """Run the reduction loops in order, as an argmax needs."""
        innermost = max(number for number, reduces in enumerate(self.op.reductions) if reduces)
        choices = [
            [range(i, i + 1) for i in loop_range] if reduces and n != innermost else [loop_range]
            for n, (loop_range, reduces) in enumerate(
                zip(self.ranges, self.op.reductions, strict=True)
            )
        ]
        for ranges in itertools.product(*choices):
            state = self.along(innermost, list(ranges), state)
        return state

    def along(self, axis: int, ranges: list[range], state: list[Bounded]) -> list[Bounded]:
        """Run one loop. Few iterations of a search change anything, so try many at a time."""
        op, rest, reach = self.op, ranges[axis], 1
        most = max(1, _PART_ELEMENTS // prod(len(r) for n, r in enumerate(ranges) if n != axis))
        while tried := rest[:reach]:
            space = _Space(
                op, self.operands, [*ranges[:axis], tried, *ranges[axis + 1 :]], self.numerics
            )
            for number, (step, value) in enumerate(zip(op.yields, state, strict=True)):
                space.known[Element(op.input_count + number, step.dtype)] = value
            after = [space.value(step) for step in op.yields]
            first = _first_change(state, after, axis) if reach > 1 else 0
            if first is None:
                rest, reach = rest[reach:], min(2 * reach, most)
            else:
                state = [_at(x, axis, first) for x in after]
                rest, reach = rest[first + 1 :], min(2 * first + 2, most)
        return state

    def value(self, step: Scalar) -> Bounded:
        if step not in self.known:
            for each in scalar.walk(step, known=self.known):
                self.known[each] = self.compute(each)
        return self.known[step]

    def compute(self, step: Scalar) -> Bounded:
        match step:
            case Element(operand):
                return self.element(operand)
            case scalar.Literal(value, dtype):
                return exactly(self.spread(widen(np.array(value, dtype.numpy), dtype)))
            case scalar.LoopIndex(number):
                return exactly(self.positions(number))
            case scalar.Gather(operand, args):
                return _gather(self.operands[operand], [self.value(x) for x in args]).map(
                    self.spread
                )
            case Apply(args=args):
                return apply(step, [self.value(arg) for arg in args], self.numerics).map(
                    self.spread
                )

    def spread(self, array: Array) -> Array:
        return array if array.ndim else array.reshape([1] * len(self.ranges))

    def positions(self, number: int) -> Array:
        shape = [-1 if axis == number else 1 for axis in range(len(self.ranges))]
        return np.array(self.ranges[number], np.int64).reshape(shape)

    def element(self, operand: int) -> Bounded:
        return self.operands[operand].map(lambda array: self.view(array, self.op.maps[operand]))

    def view(self, array: Array, indexing: IndexingMap) -> Array:
        names = [f"d{number}" for number in range(len(self.ranges))]
        if not all(map(is_linear, indexing)):
            grid = {name: self.positions(number) for number, name in enumerate(names)}
            return self.spread(array[tuple(substitute(index, grid) for index in indexing)])
        first = {
            name: loop_range.start for name, loop_range in zip(names, self.ranges, strict=True)
        }
        corner = np.asarray(array[tuple(slice(substitute(x, first), None) for x in indexing)])
        shape, strides = [], []
        for name, loop_range in zip(names, self.ranges, strict=True):
            steps = [coefficient(index, name) for index in indexing]
            shape.append(len(loop_range) if any(steps) else 1)
            strides.append(sum(a * b for a, b in zip(steps, array.strides, strict=True)))
        return np.lib.stride_tricks.as_strided(corner, shape, strides, writeable=False)


def _first_change(before: list[Bounded], after: list[Bounded], axis: int) -> int | None:
    """The first place along an axis at which any value or bound differs."""
    places = []
    for old, new in zip(before, after, strict=True):
        differs = (old.value != new.value) | (old.low != new.low) | (old.high != new.high)
        others = tuple(other for other in range(differs.ndim) if other != axis)
        places += np.flatnonzero(differs.any(others))[:1].tolist()
    return min(places, default=None)


def _at(x: Bounded, axis: int, place: int) -> Bounded:
    return x.map(lambda array: array.take([place if array.shape[axis] > 1 else 0], axis))


def _fold(combiner: Apply, x: Bounded, axis: int) -> Bounded:
    """Combine all the elements along an axis, by halves."""
    size = x.value.shape[axis]
    if size == 1:
        return x

    def part(start: int, stop: int) -> Bounded:
        return x.map(lambda array: array[(slice(None),) * axis + (slice(start, stop),)])

    half = size // 2
    folded = _fold(combiner, apply(combiner, [part(0, half), part(half, 2 * half)]), axis)
    return apply(combiner, [folded, part(size - 1, size)]) if size % 2 else folded


def _gather(source: Bounded, indices: list[Bounded]) -> Bounded:
    pairs = list(zip(indices, source.value.shape, strict=True))
    if any((index.value < 0).any() or (index.value >= size).any() for index, size in pairs):
        raise OutOfBounds("tensor.extract reads out of bounds")
    doubt = reduce(np.logical_or, (index.low != index.high for index in indices), np.array(False))
    return undefined_where(doubt, source.map(lambda a: a[tuple(x.value for x in indices)]))


def _store(op: Structured, number: int, result: Bounded, shape: Sequence[int]) -> Bounded:
    """From an axis for each loop to the axes of the op's init `number`."""
    indexing = op.maps[op.input_count + number]
    if any(variables(index) and loop_of(index) is None for index in indexing):
        raise NoReference("a structured op whose result is indexed by an expression")
    loops = [n for index in indexing if (n := loop_of(index)) is not None]
    others = [axis for axis in range(result.value.ndim) if axis not in loops]
    if any(result.value.shape[axis] > 1 for axis in others):
        # Parallel iterations write the same element, which is sound only if they all agree.
        steps = scalar.walk(op.yields[number])
        accumulates = any(isinstance(x, Element) and x.operand >= op.input_count for x in steps)
        first = reduce(lambda x, axis: _at(x, axis, 0), others, result)
        if accumulates or _first_change([first], [result], others[0]) is not None:
            raise NoReference("a structured op whose parallel iterations race")
        result = first
    if len(set(loops)) != len(loops) or result.value.size != prod(shape):
        raise NoReference("a structured op that writes only part of its result")
    return result.map(lambda array: array.transpose(loops + others).reshape(shape))
