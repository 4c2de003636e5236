"""What programs are drawn from: the user's choice of ops, types, shapes and templates."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from mlirfuzz.errors import UserError
from mlirfuzz.generate.problems import Problem
from mlirfuzz.program.composite import FLOATS, CompositeOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.registry import COMPOSITES

OPERAND_TYPES = tuple(map(DType, ["i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"]))
STORAGE_TYPES = tuple(map(DType, ["i4", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ"]))
"""Types that programs only widen from, or narrow to."""

RECIPES = {
    "generic": "any of the named ops as a linalg.generic, with its dims in any order",
    "backward_weights": "the gradient of a convolution for its filter",
    "backward_data": "the gradient of a convolution for its input",
    "int8_pipeline": "a batched int8 matmul with zero points, scales, bias and requantization",
    "large_aligned": "a matmul, convolution or reduction of a real model's size, in whole tiles",
    "transformer_block": "norms, self-attention and an MLP, with residuals",
    "convolution_block": "convolutions, norms, activations and pooling, with a residual",
}
"""What `--ops` can select besides the named ops and the composites."""
# The types of which a recipe needs one.
_RECIPE_TYPES = {
    "int8_pipeline": {DType.I8},
    "transformer_block": FLOATS - {DType.F64},
    "convolution_block": FLOATS,
}


@dataclass(frozen=True)
class GeneratorOptions:
    """With `problems` or `templates`, cases come from those alone.

    A template is the name and the text of a file.
    """

    ops: tuple[NamedOp, ...]
    recipes: tuple[str, ...]
    dtypes: tuple[DType, ...]
    layers: tuple[type[CompositeOp], ...] = ()
    problems: tuple[Problem, ...] = ()
    templates: tuple[tuple[str, str], ...] = ()

    def operand_types(self, op: NamedOp) -> list[DType]:
        integers_only = op.quantized or op.combiner.endswith("u")
        allowed = (dtype for dtype in OPERAND_TYPES if dtype in self.dtypes)
        return [dtype for dtype in allowed if not (integers_only and dtype.is_float)]

    def has(self, name: str) -> bool:
        return name in [*self.recipes, *(x.name for x in self.ops), *(x.name for x in self.layers)]


def select(
    ops: Sequence[str] = (), dtypes: Sequence[str] = (), lacking: Container[str] = ()
) -> GeneratorOptions:
    """The options for op globs and type names; none means all. Leaves out the `lacking` ops."""
    known = [name for name in [*NAMED_OPS, *RECIPES, *COMPOSITES] if name not in lacking]
    globs = [glob.removeprefix("linalg.") for glob in ops] or ["*"]
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in known):
            raise UserError(f"no op of this IREE matches '{glob}'; `mlirfuzz list ops` shows them")
    every_type = OPERAND_TYPES + STORAGE_TYPES
    for name in dtypes:
        if name not in every_type:
            raise UserError(f"unknown dtype '{name}'; choose from {', '.join(every_type)}")
    types = tuple(dtype for dtype in every_type if dtype in dtypes or not dtypes)
    if not set(types) & set(OPERAND_TYPES):
        raise UserError(
            f"{', '.join(types)} must be widened for use: add i8, f16 or f32 to --dtypes"
        )

    names = [name for name in known if any(fnmatchcase(name, glob) for glob in globs)]
    typed = GeneratorOptions((), (), types)
    rows = tuple(
        NAMED_OPS[x] for x in names if x in NAMED_OPS and typed.operand_types(NAMED_OPS[x])
    )
    recipes = tuple(x for x in names if x in RECIPES and {*types} & _RECIPE_TYPES.get(x, {*types}))
    layers = tuple(COMPOSITES[x] for x in names if x in COMPOSITES)
    layers = tuple(kind for kind in layers if kind.source_types.intersection(types))
    if not rows and not recipes and not layers:
        raise UserError(f"{', '.join(ops)} does not take {', '.join(types)}; change --dtypes")
    return GeneratorOptions(rows, recipes, types, layers)
