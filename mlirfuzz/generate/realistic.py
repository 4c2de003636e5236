"""Inputs for a program that we did not draw, and so may divide by them or index with them.

Several kinds of input are tried, and the kind on which the judge is sharpest is kept.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import prod
from random import Random
from typing import TypeAlias

import numpy as np

from mlirfuzz.generate.data import Style, draw_inputs
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.expected import Expected, contrast, scale
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Extents, Program, Type

Judged: TypeAlias = tuple[list[Array], list[Expected]]
"""Inputs, and the reference for their results."""

# Ops for which some values are undefined behaviour, or so large that all results look alike.
_CHOOSY = re.compile(r"^math\.|div|rem|sh[lr]|fpto")
# Inputs with this `_sharpness` end the search.
_SHARP_ENOUGH = 0.9


class Floats(Enum):
    NORMAL = auto()
    WEIGHTS = auto()
    """Each tensor of rank 2 or more but the first is scaled as a layer's weights are."""
    STATISTICS = auto()
    """As `WEIGHTS`, and vectors are positive, as a batch norm's variance is."""
    POSITIVE = auto()
    """All are between 0 and 1, as the arguments of a root, a logarithm or an arcsine must be."""


class Integers(Enum):
    SMALL = auto()
    """Bytes take any value but 0, which may be a divisor. Wider types may be indices: 1 to 9."""
    BITS = auto()
    """0 or 1, as a mask is."""
    DISTINCT = auto()
    """Each number from 0 up once, as the keys of a sort or the indices of a scatter should be."""
    EIGHTS = auto()
    """Small multiples of 8, as an exact division or shift needs."""
    ZEROS = auto()
    """Within the bounds of any tensor that they index."""


@dataclass(frozen=True)
class Recipe:
    floats: Floats = Floats.NORMAL
    integers: Integers = Integers.SMALL


def input_sets(program: Program, extents: Extents) -> list[Judged]:
    """Inputs whose results can be checked exactly, and typical inputs if those tell too little."""
    rng, found = Random(0), []
    for style in Style if _takes_any_values(program) else ():
        inputs, expected = draw_inputs(rng, program, extents, style)
        if any(result.radius is not None for result in expected):
            break
        found.append((inputs, expected))
    if any(_sharpness(expected) >= _SHARP_ENOUGH for _, expected in found):
        return found
    types = [replace(type_, shape=type_.sized(extents)) for type_ in program.input_types]
    return [*found, sharpest_inputs(types, lambda inputs: evaluate(program, inputs))]


def sharpest_inputs(
    types: Sequence[Type], reference: Callable[[list[Array]], list[Expected]]
) -> Judged:
    """The best typical inputs of these static types: first the integers, and then the floats.

    `reference` raises `NoReference` for inputs that do not suit, such as indices out of bounds.
    """
    tried: dict[Recipe, tuple[float, Judged]] = {}
    problems: list[NoReference] = []

    def best(recipes: Sequence[Recipe]) -> Recipe:
        for recipe in recipes:
            if any(sharpness >= _SHARP_ENOUGH for sharpness, _ in tried.values()):
                break
            inputs = typical_inputs(types, recipe)
            if any(all(map(np.array_equal, inputs, other)) for _, (other, _) in tried.values()):
                continue
            try:
                expected = reference(inputs)
                tried[recipe] = _sharpness(expected), (inputs, expected)
            except NoReference as problem:
                problems.append(problem)
        if not tried:
            raise problems[0]
        return max(tried, key=lambda recipe: tried[recipe][0])

    has_integers = not all(type_.dtype.is_float for type_ in types)
    chosen = best([Recipe(integers=kind) for kind in Integers] if has_integers else [Recipe()])
    return tried[best([replace(chosen, floats=kind) for kind in Floats])][1]


def typical_inputs(types: Sequence[Type], recipe: Recipe) -> list[Array]:
    numbers = np.random.default_rng(0)
    first_matrix = next((n for n, type_ in enumerate(types) if len(type_.shape) > 1), None)
    inputs = []
    for number, type_ in enumerate(types):
        shape, dtype = type_.sized({}), type_.dtype
        if dtype.is_float:
            values = _floats(numbers, shape, recipe.floats, is_first=number == first_matrix)
        else:
            values = _integers(numbers, shape, dtype, recipe.integers)
        inputs.append(np.asarray(values).astype(dtype.numpy))
    return inputs


def _floats(
    numbers: np.random.Generator, shape: tuple[int, ...], kind: Floats, *, is_first: bool
) -> Array:
    if kind is Floats.POSITIVE or (kind is Floats.STATISTICS and len(shape) < 2):
        return np.asarray(0.25 + 0.75 * numbers.random(shape, np.float32))
    values = np.asarray(numbers.standard_normal(shape, np.float32))
    if kind is Floats.NORMAL or is_first or len(shape) < 2 or not values.size:
        return values
    # The longest dim is likeliest to be that of the layer's outputs, and it sums over the others.
    return np.asarray(values * (max(shape) / prod(shape)) ** 0.5)


def _integers(
    numbers: np.random.Generator, shape: tuple[int, ...], dtype: DType, kind: Integers
) -> Array:
    if kind is Integers.ZEROS:
        return np.zeros(shape, np.int64)
    if kind is Integers.BITS or dtype.bits == 1:
        return np.asarray(numbers.integers(0, 1, shape, endpoint=True))
    if kind is Integers.DISTINCT:
        return numbers.permutation(prod(shape)).reshape(shape)
    if kind is Integers.EIGHTS:
        return np.asarray(8 * numbers.integers(1, 4, shape, endpoint=True))
    least, most = map(int, dtype.limits) if dtype.bits <= 8 else (1, 9)
    values = numbers.integers(least, most, shape, endpoint=True)
    return np.where(values == 0, 1, values)


def _sharpness(expected: Sequence[Expected]) -> float:
    """In the worst result, the share of elements that are finite and closely bounded.

    Radii are measured against the differences between elements, so that a misplaced element shows.
    A result that is mostly zeros counts for less, since computing nothing gets those right.
    """

    def of(result: Expected) -> float:
        value = result.value.astype(np.float64)
        radius = 0 if result.radius is None else result.radius
        visible = np.maximum(contrast(value), scale(value) / 64)
        limits = scale(value) / 2, visible / 2, visible / 4
        sharp = np.mean([np.isfinite(value) & (radius <= limit) for limit in limits])
        return float(sharp * min(1, 0.1 + 4 * (value != 0).mean()))

    return min((of(result) for result in expected if result.value.size), default=1)


def _takes_any_values(program: Program) -> bool:
    return bool(program.inputs) and not any(
        (isinstance(step, scalar.Gather) and step.args)
        or (isinstance(step, scalar.Apply) and (step.flags or _CHOOSY.search(step.op)))
        for step in program.scalar_steps()
    )
