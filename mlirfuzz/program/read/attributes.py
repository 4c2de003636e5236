"""MLIR's types, constants and affine maps, as ours."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from iree.compiler import ir

from mlirfuzz.program.affine import Expr, ceildiv, loop
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Attributes, IndexingMap
from mlirfuzz.program.read.errors import Unreadable

T = TypeVar("T")

_AFFINE_OPERATORS = {
    ir.AffineAddExpr: "+",
    ir.AffineMulExpr: "*",
    ir.AffineModExpr: "mod",
    ir.AffineFloorDivExpr: "floordiv",
    ir.AffineCeilDivExpr: "ceildiv",
}
_ON_EXPRS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": ceildiv,
}
# A resource's blob begins with its alignment.
_BLOB_HEADER = 4
# The attributes that a node holds in another form, or that MLIR derives from the others.
_INTERPRETED = re.compile(
    r"operandSegmentSizes|(linalg\.memoized_)?indexing_maps|iterator_types|strides|dilations|cast"
    r"|kind|permutation|dimensions?|dimension_map|is_stable|is_sorted|inclusive"
    r"|unique_indices|inner_dims_pos|outer_dims_perm|static_inner_tiles|mlirfuzz\..*"
)


def is_tensor(type_: ir.Type) -> bool:
    return isinstance(type_, ir.RankedTensorType)


def dtype_of(type_: ir.Type, *, signed: bool = False) -> DType:
    """The type of a scalar, or of a tensor's elements. A signature's integers may be `signed`."""
    if is_tensor(type_) and type_.encoding is not None:
        raise Unreadable("a tensor with an encoding")
    name = str(type_.element_type if is_tensor(type_) else type_)
    try:
        return DType(re.sub("^[su]i", "i", name) if signed else name)
    except ValueError:
        raise Unreadable(f"the type {name}") from None


def dims_of(type_: ir.Type) -> list[int | None]:
    """A tensor's dims, with None for the dynamic ones. A scalar has none."""
    return [static(dim) for dim in type_.shape] if is_tensor(type_) else []


def static(entry: int) -> int | None:
    return None if entry == ir.ShapedType.get_dynamic_size() else entry


def integers(op: ir.Operation, name: str) -> tuple[int, ...]:
    """An array attribute, which is empty if it is left out."""
    return tuple(map(int, op.attributes[name])) if name in op.attributes else ()


def uninterpreted(op: ir.Operation) -> Attributes:
    """The op's other attributes. MLIR prints an attribute alone with its aliases resolved."""
    names = (op.attributes[number].name for number in range(len(op.attributes)))
    return tuple(
        (
            name if re.fullmatch(r"[A-Za-z_][\w$.]*", name) else str(ir.StringAttr.get(name)),
            str(op.attributes[name]),
        )
        for name in sorted(names)
        if not _INTERPRETED.fullmatch(name)
    )


def fold_affine(
    map_: ir.AffineMap,
    operands: Sequence[T],
    constant: Callable[[int], T],
    combine: Callable[[str, T, T], T],
) -> list[T]:
    """The results of a map whose dims and symbols are `operands`, in any algebra."""

    def fold(expr: ir.AffineExpr) -> T:
        if isinstance(expr, ir.AffineConstantExpr):
            return constant(expr.value)
        if isinstance(expr, ir.AffineDimExpr):
            return operands[int(expr.position)]
        if isinstance(expr, ir.AffineSymbolExpr):
            return operands[int(map_.n_dims + expr.position)]
        return combine(_AFFINE_OPERATORS[type(expr)], fold(expr.lhs), fold(expr.rhs))

    return [fold(result) for result in map_.results]


def indexing_map(map_: ir.AffineMap) -> IndexingMap:
    loops: list[Expr] = [loop(number) for number in range(map_.n_dims)]
    return tuple(fold_affine(map_, loops, int, lambda op, a, b: _ON_EXPRS[op](a, b)))


def elements(attribute: ir.Attribute, owner: ir.Operation) -> Array:
    """The values of a constant, flat; just one for a scalar or a splat."""
    if isinstance(attribute, ir.DenseElementsAttr) and attribute.is_splat:
        attribute = attribute.get_splat_value()
    if isinstance(attribute, ir.FloatAttr | ir.IntegerAttr | ir.BoolAttr):
        return np.array([attribute.value]).astype(dtype_of(attribute.type).numpy)
    if not isinstance(attribute, ir.DenseElementsAttr):
        return _resource(attribute, owner)
    # The bindings have no buffer for the narrow types, so every type goes through MLIR's printer.
    dtype = dtype_of(attribute.type)
    text = str(attribute).removeprefix("dense<").partition(">")[0]
    if text.startswith('"0x'):
        return np.frombuffer(bytes.fromhex(text[3:-1]), dtype.numpy)
    return np.array([_number(word, dtype) for word in re.findall(r"[^][,\s]+", text)], dtype.numpy)


def _number(word: str, dtype: DType) -> Any:
    if word.startswith("0x"):
        bits = int(word, 16).to_bytes(dtype.numpy.itemsize, "little")
        return np.frombuffer(bits, dtype.numpy)[0]
    return word == "true" if dtype is DType.I1 else float(word) if dtype.is_float else int(word)


def _resource(attribute: ir.Attribute, owner: ir.Operation) -> Array:
    # The bindings cannot open a blob, but an op that stands alone is printed with those it uses.
    blob = re.search(r'\{-#.*?"0x([0-9A-F]*)"', owner.clone(ip=False).get_asm(), re.S)
    if not blob:
        raise Unreadable(f"the values of {str(attribute).partition(' :')[0]} are not in the file")
    dtype, data = dtype_of(attribute.type), bytes.fromhex(blob[1])[_BLOB_HEADER:]
    if len(data) != np.prod(attribute.type.shape) * dtype.numpy.itemsize:
        raise Unreadable(f"a resource of {len(data)} bytes for {attribute.type}")
    return np.frombuffer(data, dtype.numpy)
