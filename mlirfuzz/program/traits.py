"""What a program has that a bug might need, read from its maps and bodies and not its names."""

from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Affine, loop_of, substitute, variables
from mlirfuzz.program.composites.control import Loop
from mlirfuzz.program.dtypes import PLAIN_DTYPES, DType
from mlirfuzz.program.model import Program, Structured

Traits: TypeAlias = frozenset[str]

DTYPES: Traits = frozenset(x.value for x in DType if x not in PLAIN_DTYPES)
"""The shrinker turns every type that does not matter into a plain one, so those are no traits."""
KINDS: Traits = frozenset({"contraction", "conv", "depthwise", "pooling", "reduction"})
SIZES: Traits = frozenset({"wide", "deep"})
DETAILS: Traits = DTYPES | SIZES | {"strided", "dilated", "several reductions"}
"""The shrinker is often left with these although the bug does not need them."""
COMMON: Traits = KINDS | {"dynamic", "broadcast", "transpose"}
"""So many programs have these that sharing one says little about two failures."""
FORMS: Traits = frozenset(
    {"quantized", "unsigned", "packed", "several reductions", "dynamic", "separate parts"}
)
"""These tend to send an op down another path through the compiler."""

# A loop this long is tiled or vectorized, and a shorter one may not be.
_LONG = 8
# Scalar ops that have a lowering of their own, beyond one instruction.
_NOTABLE = ("math.", "arith.div", "arith.rem", "arith.ceildiv", "arith.floordiv", "arith.fpto")


def traits(program: Program) -> Traits:
    found: set[str] = set()
    for part in program.parts():
        for node in part.nodes:
            found |= {node.type.dtype.value} & DTYPES
            found.update(name for name, _ in node.attributes)
            if not all(isinstance(dim, int) for dim in node.type.shape):
                found.add("dynamic")
            if isinstance(node, Structured):
                found.update(_structure(part, node), _body(node))
            elif not isinstance(node, model.Supply):
                found.add(node.label)
            if isinstance(node, model.Composite) and isinstance(node.op, Loop):
                found.add(f"{node.op.form} loop")
    if _has_separate_parts(program):
        found.add("separate parts")
    return frozenset(found)


def _has_separate_parts(program: Program) -> bool:
    """Whether two results have no value in common, so that IREE may compute them at once."""
    # For each node, a bit for every result that depends on it.
    users = [0] * len(program.nodes)
    for number, result in enumerate(program.results):
        users[result] |= 1 << number
    for index in reversed(range(len(program.nodes))):
        for operand in program.nodes[index].operands:
            users[operand] |= users[index]
    distinct = set(users)
    pairs = (1 << a | 1 << b for a, b in combinations(range(len(program.results)), 2))
    return any(all(bits & pair != pair for bits in distinct) for pair in pairs)


def _structure(program: Program, node: Structured) -> Iterator[str]:
    sizes = node.loop_sizes(program.operand_shapes(node))
    for size, reduced in zip(sizes, node.reductions, strict=True):
        if not isinstance(size, int) or size >= _LONG:
            yield "deep" if reduced else "wide"
    inputs = node.maps[: node.input_count]
    if not any(node.reductions):
        for loops in ([x for x in map(loop_of, each) if x is not None] for each in inputs):
            if 0 < len(loops) < len(sizes):
                yield "broadcast"
            if loops != sorted(loops):
                yield "transpose"
        return
    reduced_loops = {f"d{number}" for number, reduced in enumerate(node.reductions) if reduced}
    yield (kind := _kind(node, reduced_loops))
    if kind == "contraction" and len(reduced_loops) > 1:
        yield "several reductions"
    steps = {x.op for x in scalar.walk(*node.yields) if isinstance(x, scalar.Apply)}
    if "arith.extui" in steps:
        yield "unsigned"
    indices = (x for indexing in inputs for x in indexing if isinstance(x, Affine))
    for atom, factor in (term for index in indices for term in index.terms):
        if factor != 1:
            yield "dilated" if atom in reduced_loops else "strided"
    if _leaves_input_unused(program, node):
        yield "unused input"
    if len(inputs) > 2 and () in inputs:
        yield "quantized"
    if "mmt4d" in node.name:  # Only under that name does it get ukernels.
        yield "packed"
    init = program.nodes[node.operands[node.input_count]]
    if isinstance(init, Structured) and init.name != "fill":
        yield "computed init"


def _leaves_input_unused(program: Program, node: Structured) -> bool:
    """Whether its windows may stop short of the end of an operand, as a stride can make them."""
    shapes = program.operand_shapes(node)
    last = {f"d{number}": size - 1 for number, size in enumerate(node.loop_sizes(shapes))}
    return any(
        len(variables(index)) > 1 and substitute(index, last) + 1 != dim
        for indexing, shape in zip(node.maps, shapes, strict=False)
        for index, dim in zip(indexing, shape, strict=True)
    )


def _kind(node: Structured, reduced: set[str]) -> str:
    read = {x.operand for x in scalar.walk(*node.yields) if isinstance(x, scalar.Element)}
    factors = [x for n, x in enumerate(node.maps[: node.input_count]) if x and n in read]
    images = [x for x in factors if any(len(variables(index)) > 1 for index in x)]
    if len(factors) < 2:
        return "pooling" if images else "reduction"
    if not images:
        return "contraction"
    channels = [index for index in images[0] if variables(index) <= reduced]
    shared = set(images[0]).intersection(*factors)
    return "depthwise" if shared and not channels else "conv"


def _body(node: Structured) -> Iterator[str]:
    for part in scalar.walk(*node.yields):
        yield from {part.dtype.value} & DTYPES
        match part:
            case scalar.LoopIndex():
                yield "index"
            case scalar.Gather():
                yield "gather"
            case scalar.Apply(op) if op.startswith(_NOTABLE):
                yield op
