"""Loops, branches and calls. Each holds nested programs, whose inputs stand for its operands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from mlirfuzz.program import model
from mlirfuzz.program.affine import Expr, variable
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import Drawing, SpelledOp, Variant
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import fitted, prune, substitute_extents
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.scalar import (
    Literal,
    arith,
    cast,
    compare,
    select,
)
from mlirfuzz.program.terms import (
    Term,
    pointwise,
    term,
)


@dataclass(frozen=True)
class FunctionCall(SpelledOp):
    """A call of a private function, which IREE may or may not inline."""

    name = "function_call"
    weight = 0.7

    body: Program
    inlined: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        return _include(build, self.body, operands)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        body, value = sketch.nested(source), 0
        for _ in range(sketch.rng.randint(1, 2)):
            value = (
                _draw_update(body, value)
                if sketch.chance(0.3)
                else body.transform(value, keep_type=False)
            )
        # Returning an argument as it is makes the caller's tensors alias.
        program, captured = sketch.close(body, *([value, 0] if sketch.chance(0.15) else [value]))
        return sketch.composite(cls(program, sketch.chance(0.2)), source, *captured)


@dataclass(frozen=True)
class Branch(SpelledOp):
    """`scf.if`. The first operand is the condition, and both programs take the others."""

    name = "branch"
    weight = 1.5

    taken: Program
    other: Program

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        condition, *arguments = operands
        arms = (_include(build, body, arguments) for body in (self.taken, self.other))
        return [
            pointwise(
                build,
                [term(build, yes), term(build, no), Term(condition)],
                lambda x, y, c: select(c, x, y),
            ).node
            for yes, no in zip(*arms, strict=True)
        ]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        for body in self.taken, self.other:
            yield FunctionCall(body, inlined=True), operands[1:]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        body = sketch.nested(source)
        arms = [_draw_step(body, 0), _draw_step(body, 0) if sketch.chance(0.6) else 0]
        sketch.rng.shuffle(arms)
        both, captured = sketch.close(body, *arms)
        taken, other = (prune(replace(both, results=(result,))) for result in both.results)
        return sketch.composite(
            cls(taken, other), _draw_condition(sketch, source), source, *captured
        )


@dataclass(frozen=True)
class Loop(SpelledOp):
    """A loop of a fixed number of trips, which carries tensors and captures others.

    The body returns the next value of each of its first inputs. In it, the extent named `counter`
    is the number of the trip. `form` is `for`, `while`, or `global` to carry the tensors in mutable
    globals. With `hidden`, the compiler cannot see the number of trips.
    """

    name = "repeat"
    weight = 4
    least: ClassVar = {"trips": 1}

    body: Program
    trips: int
    counter: str
    form: str = "for"
    hidden: bool = False

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        count = self.carried()
        body = fitted(self.body, [build.type(operand) for operand in operands])
        carried = operands[:count]
        for trip in range(self.trips):
            this_trip = substitute_extents(body, {self.counter: trip})
            carried = build.include(this_trip, [*carried, *operands[count:]])
        # Each trip must keep the shapes, and the results have the types of the operands.
        pairs = zip(operands, carried, strict=False)
        return [
            last
            if build.type(last) == build.type(first)
            else build.add(model.Cast(build.type(first), (last,)))
            for first, last in pairs
        ]

    def carried(self) -> int:
        return len(self.body.results)

    def own_extents(self) -> set[str]:
        return {self.counter}

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        if len(self.body.results) > 1:
            yield (
                replace(self, body=prune(replace(self.body, results=self.body.results[:-1]))),
                operands,
            )
        yield replace(self, form="for"), operands
        yield replace(self, hidden=False), operands

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        rng, counter = sketch.rng, f"t{sketch.depth + 1}"
        trips = rng.choice([1, 2, 2, 3, 3, 4, 5])
        if trips * sketch.elements(sketch.shape(source)) > 1 << 16:
            return ()
        carried = [source]
        if sketch.chance(0.3):
            carried.append(
                source
                if sketch.chance(0.3)
                else sketch.operand(sketch.shape(source), sketch.dtype(source))
            )
        body = sketch.nested(*carried)
        values = list(range(len(carried)))
        for _ in range(rng.randint(1, 3)):
            number = rng.randrange(len(values))
            if sketch.chance(0.55):
                values[number] = _draw_trip_step(body, values[number], variable(counter), trips)
            elif len(values) > 1 and sketch.chance(0.5):
                values[number] = _combined(body, *values)
            else:
                values[number] = _draw_step(body, values[number])
        if sketch.chance(0.4):
            values.reverse()
        program, captured = sketch.close(body, *values)
        op = cls(program, trips, counter, draw_form(sketch, source), sketch.chance(0.4))
        return sketch.composite(op, *carried, *captured)


def draw_form(sketch: Drawing, *carried: int) -> str:
    is_static = all(isinstance(dim, int) for value in carried for dim in sketch.shape(value))
    return (
        "global"
        if is_static and sketch.chance(0.08)
        else sketch.rng.choice(["for", "for", "while"])
    )


def _draw_condition(sketch: Drawing, source: int) -> int:
    """An argument, or a test of an element of `source`, for which the host must wait."""
    if sketch.chance(0.5) or not sketch.is_exact(source):
        return sketch.scalar_input(DType.I1)
    dtype = sketch.dtype(source)
    predicate = "ogt" if dtype.is_float else "sgt"
    positive = pointwise(
        sketch, [term(sketch, source)], lambda x: compare(predicate, x, Literal(0, dtype))
    )
    first = (0,) * len(positive.loops)
    return sketch.add(model.Extract(Type((), DType.I1, scalar=True), (positive.node,), first))


def _include(build: Builder, body: Program, operands: Sequence[int]) -> list[int]:
    return build.include(fitted(body, [build.type(operand) for operand in operands]), operands)


def _combined(body: Drawing, left: int, right: int) -> int:
    stem = body.rng.choice(["add", "add", "sub"])
    terms = term(body, left), term(body, right)
    return pointwise(body, terms, lambda x, y: arith(stem, x, y)).node


def _draw_step(body: Drawing, value: int) -> int:
    return _draw_update(body, value) if body.chance(0.35) else body.transform(value, keep_type=True)


def _draw_update(body: Drawing, value: int, trip: Expr = 0, trips: int = 1) -> int:
    """Write a patch into the value, or into a captured tensor that is then added to it.

    A compiler does such writes in place, which is right only if nothing else reads the tensor.
    """
    shape, dtype, rng = body.shape(value), body.dtype(value), body.rng
    if not shape:
        return _combined(body, value, body.input(shape, dtype))
    axis = 0 if body.chance(0.6) else body.axis(value)
    size = min(body.sizes(shape[axis]))
    step = rng.randint(1, size // trips) if size >= trips else 0
    start = rng.randint(0, size - max(step, 1) * trips) if step else 0
    patch = body.input([*shape[:axis], max(step, 1), *shape[axis + 1 :]], dtype)
    offsets = tuple(trip * step + start if x == axis else 0 for x in range(len(shape)))
    into = value if body.chance(0.4) else body.input(shape, dtype)
    updated = body.add(model.Insert(body.type(into), (patch, into), offsets, (1,) * len(shape)))
    return updated if into == value and body.chance(0.7) else _combined(body, value, updated)


def _draw_trip_step(body: Drawing, value: int, trip: Expr, trips: int) -> int:
    """A step that differs from one trip to the next."""
    shape, dtype = body.shape(value), body.dtype(value)
    match body.rng.choice(["update", "update", "slice", "count"]):
        case "update":
            return _draw_update(body, value, trip, trips)
        case "slice":  # As a recurrent layer reads its sequence.
            sequence = body.input([trips, *shape], dtype)
            type_ = Type(body.shape(sequence)[1:], dtype)
            placing = (trip, *[0] * len(shape)), (1,) * (len(shape) + 1), (0,)
            return _combined(body, value, body.add(model.Slice(type_, (sequence,), *placing)))
    terms = term(body, value), Term(body.size_value(trip, DType.I32))
    return pointwise(body, terms, lambda x, count: arith("add", x, cast(count, dtype))).node
