"""`linalg`. In the generic form every structured op has its body, but few have their maps."""

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.decompose import decomposed
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.machine import Frame, Rule, leave
from mlirfuzz.interpret.structured import LoopNest, region_body, run_loops
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import Value, require_shape, shape_of, single
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.affine import variables
from mlirfuzz.program.composites.softmax import Softmax
from mlirfuzz.program.named import NAMED_OPS

_WITH_MAPS = "generic elementwise scaled_contract"
_ALONG_THE_RESULT = (
    "abs add ceil copy div div_unsigned elemwise_binary elemwise_unary erf exp fill fill_rng_2d"
    " floor log map max min mul negf powf reciprocal round rsqrt select sqrt square sub tanh"
)


@once_per_op
def loop_nest(op: Op) -> LoopNest:
    init_count = len(op.regions[0].entry.ops[-1].operands)
    maps = _maps(op)
    if "iterator_types" in op.attributes:
        reductions = ["reduction" in str(kind) for kind in op.attr("iterator_types")]
    else:
        kept = set[str]().union(*map(variables, maps[-1].results))
        reductions = [f"d{loop}" not in kept for loop in range(maps[0].dims)]
    return LoopNest(maps, reductions, op.operand_types, init_count)


def _maps(op: Op) -> list[AffineMap]:
    name = op.name.removeprefix("linalg.")
    if op.attr("indexing_maps", ()):
        return list(op.attr("indexing_maps"))
    if row := NAMED_OPS.get(name):
        steps = (op.integers(x, len(row.windows)) or (1, 1, 1) for x in ("strides", "dilations"))
        return [AffineMap(len(row.loops), 0, tuple(map(str, x))) for x in row.maps(*steps)]
    ranks = [len(type_.shape) for type_ in op.operand_types]
    every = tuple(range(max(ranks)))
    if name == "transpose":
        loops = [tuple(map(op.attr("permutation").index, every)), every]
    else:
        # The smaller operands of a broadcast or a reduction lack `dimensions`.
        fewer = tuple(loop for loop in every if loop not in op.attr("dimensions", every))
        loops = [every if rank == len(every) else fewer for rank in ranks]
    return [AffineMap.of_loops(len(every), x) for x in loops]


def structured(frame: Frame, op: Op, *operands: Value) -> list[Bounded]:
    for operand, type_ in zip(operands, op.operand_types, strict=True):
        if type_.kind is Kind.SCALAR:
            single(operand)
    return run_loops(frame, loop_nest(op), region_body(frame, op.regions[0]), operands)


def _softmax(frame: Frame, op: Op, source: Bounded, init: Bounded) -> Value:
    require_shape(shape_of(init), shape_of(source))
    softmax = Softmax(op.attr("dimension"))
    return decomposed(frame, softmax.decompose, [source], [op.operand_types[0].dtype])


def loop_index(frame: Frame, op: Op) -> Value:
    return frame.machine.loop_indices[op.attr("dim")]


_STRUCTURED = [*NAMED_OPS, *f"{_WITH_MAPS} {_ALONG_THE_RESULT} broadcast reduce transpose".split()]

RULES: dict[str, Rule] = {
    **{f"linalg.{name}": structured for name in _STRUCTURED},
    "linalg.index": loop_index,
    "linalg.softmax": _softmax,
    "linalg.yield": leave,
}
