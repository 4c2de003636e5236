"""The shrink passes over a program. Each yields edits to try, the boldest first."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from mlirfuzz.reduce import bodies, composites, graph, natural, sizes
from mlirfuzz.reduce.subject import Edit, Subject

Pass: TypeAlias = Callable[[Subject], Iterator[Edit]]

PASSES: list[Pass] = [
    graph.return_earlier,
    graph.pass_in_values,
    graph.bypass_ops,
    composites.simplify_composites,
    composites.shrink_bodies,
    bodies.drop_attributes,
    sizes.make_static,
    bodies.drop_zero_points,
    sizes.make_sizes_one,
    sizes.lower_steps,
    sizes.lower_sizes,
    bodies.use_plain_dtypes,
    bodies.simplify_bodies,
    bodies.simplify_constants,
    sizes.trim_sizes,
    natural.prefer_named_ops,
    natural.drop_unit_dims,
    natural.straighten_maps,
    composites.decompose,
]
