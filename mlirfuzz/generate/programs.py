"""Drawing a whole program."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from random import Random

from mlirfuzz.errors import UserError
from mlirfuzz.generate.anchors import add_anchor
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.generate.types import OPERAND_TYPES, operand_types
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import normalize
from mlirfuzz.program.model import Extents, Program
from mlirfuzz.program.named import NAMED_OPS, Family, NamedOp
from mlirfuzz.program.shapes import extents_of

# Matmuls and plain convs have the most code generation behind them.
_FAMILIES = {Family.MATMUL: 4.0, Family.CONV: 3.5, Family.DEPTHWISE: 1.5, Family.POOLING: 1.0}


@dataclass(frozen=True)
class Menu:
    """The named ops and the operand types that programs are drawn from."""

    ops: tuple[NamedOp, ...]
    dtypes: tuple[DType, ...]


def select(
    ops: Sequence[str] = (), dtypes: Sequence[str] = (), lacking: Container[str] = ()
) -> Menu:
    """The menu of op globs and type names; none means all. Leaves out the `lacking` ops."""
    known = [name for name in NAMED_OPS if name not in lacking]
    for glob in ops:
        if not any(fnmatchcase(name, glob.removeprefix("linalg.")) for name in known):
            raise UserError(f"no op of this IREE matches '{glob}'; `mlirfuzz list ops` shows them")
    for name in dtypes:
        if name not in OPERAND_TYPES:
            raise UserError(f"unknown dtype '{name}'; choose from {', '.join(OPERAND_TYPES)}")
    types = tuple(dtype for dtype in OPERAND_TYPES if dtype in dtypes or not dtypes)
    rows = tuple(
        NAMED_OPS[name]
        for name in known
        if any(fnmatchcase(name, glob.removeprefix("linalg.")) for glob in ops or "*")
        and operand_types(NAMED_OPS[name], types)
    )
    if not rows:
        raise UserError(f"{', '.join(ops)} takes integers only, not {', '.join(types)}")
    return Menu(rows, types)


def draw_program(rng: Random, menu: Menu) -> tuple[Program, list[Extents]]:
    """A valid program, and for each of its runs the sizes of its dynamic extents."""
    families = {op.family for op in menu.ops}
    family = weighted(rng, {x: weight for x, weight in _FAMILIES.items() if x in families})
    op = weighted(rng, {op: _weight(op) for op in menu.ops if op.family is family})
    sketch = Sketch(rng)
    drawn = sketch.finish(add_anchor(sketch, op, menu.dtypes))
    program, kept = normalize(drawn)
    types = [drawn.input_types[number] for number in kept]
    return program, [extents_of(program, [x.sized(run) for x in types]) for run in sketch.extents]


def _weight(op: NamedOp) -> float:
    """The forms that models use most, 2-D and with free maps, have the most special cases."""
    common = op.free_maps or (len(op.windows) == 2 and op.strided and not op.quantized)
    return 3 if common else 1
