"""A structured op as elementwise ops, a reduction, a contraction or a convolution."""

from collections.abc import Hashable, Sequence

from mlirfuzz.frontends.contractions import WindowAxis, contract, convolve
from mlirfuzz.frontends.dialects import Unspellable
from mlirfuzz.frontends.formulas import BINARY_KINDS, CONVERSIONS, Formulas
from mlirfuzz.frontends.terms import FrontEndBuilder
from mlirfuzz.program.affine import Affine, Expr, is_linear, loop_of
from mlirfuzz.program.composites.reductions import Reduce
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap, Shape, Structured
from mlirfuzz.program.scalar import Apply, Element, Literal, Scalar, walk
from mlirfuzz.program.terms import Term, neutral


def restate_structured(
    build: FrontEndBuilder,
    op: Structured,
    shapes: list[Shape],
    operands: Sequence[int | None],
    numbers: Sequence[float | None],
) -> int:
    """`operands` has `None` for an empty tensor. `numbers` has the value of each uniform one."""
    if len(op.yields) > 1:
        raise Unspellable("an op with several results")
    kept = [loop_of(index) for index in op.maps[-1]]
    if None in kept or len(set(kept)) != op.reductions.count(False):
        raise Unspellable("an unusual indexing map")
    sizes: dict[Hashable, Expr] = dict(enumerate(op.loop_sizes(shapes)))
    terms = [
        None if operand is None else _term(build, operand, indexing, kept)
        for operand, indexing in zip(operands, op.maps, strict=False)
    ]
    order = [*kept, *(name for name in sizes if name not in kept)]
    formulas = Formulas(build, [None if _slides(x) else x for x in terms], order, sizes)
    if any(op.reductions):
        result = _Reduction(op, formulas, terms, numbers, kept).restate()
    else:
        result = formulas.term(op.yields[0])
    return build.expanded(result, kept, sizes).node


def _term(
    build: FrontEndBuilder, operand: int, indexing: IndexingMap, kept: Sequence[Hashable]
) -> Term | None:
    """The operand with a loop or a window for each axis, less the unit axes that have neither."""
    axes: list[list[Hashable]] = []
    for index, dim in zip(indexing, build.shape(operand), strict=True):
        if (name := loop_of(index)) is not None:
            axes.append([name])
        elif window := _window(index, kept):
            axes.append([window])
        elif (index, dim) == (0, 1):
            axes.append([])
        else:
            return None
    found = build.ungrouped(operand, axes, {})
    return found if len(set(found.loops)) == len(found.loops) else None


def _window(index: Expr, kept: Sequence[Hashable]) -> WindowAxis | None:
    if not isinstance(index, Affine) or index.constant or not is_linear(index):
        return None
    steps = {int(str(atom)[1:]): factor for atom, factor in index.terms}
    outputs, kernels = [x for x in steps if x in kept], [x for x in steps if x not in kept]
    if len(outputs) != 1 or len(kernels) != 1 or min(steps.values()) < 1:
        return None
    return WindowAxis(outputs[0], kernels[0], steps[outputs[0]], steps[kernels[0]])


def _slides(term: Term | None) -> bool:
    return term is not None and any(isinstance(name, WindowAxis) for name in term.loops)


class _Reduction:
    """An op that combines a formula, over its reduction loops, into its init."""

    def __init__(
        self,
        op: Structured,
        formulas: Formulas,
        terms: Sequence[Term | None],
        numbers: Sequence[float | None],
        kept: Sequence[Hashable],
    ) -> None:
        self.op, self.formulas, self.build = op, formulas, formulas.build
        self.terms, self.numbers, self.kept = terms, numbers, kept

    def restate(self) -> Term:
        [body], init = self.op.yields, Element(self.op.input_count, self.op.type.dtype)
        kind = BINARY_KINDS.get(body.op) if isinstance(body, Apply) else None
        if not isinstance(body, Apply) or kind not in ("add", "max", "min"):
            raise Unspellable("an unusual reduction")
        value = body.args[body.args[0] == init]
        if init not in body.args or init in walk(value):
            raise Unspellable("an unusual reduction")
        contracted = self._contraction(value) if kind == "add" else None
        result = contracted or self._reduction(kind, value)
        result = Term(self.build.convert(result.node, init.dtype), result.loops)
        if self.numbers[init.operand] == neutral(kind, init.dtype):
            return result
        result = self.build.ordered(result, self.kept)
        return self.formulas.binary(kind, result, self.formulas.term(init))

    def _reduction(self, kind: str, value: Scalar) -> Term:
        # The loops stay in the op's own order, so that an outer reduction remains one.
        sizes = self.formulas.sizes
        formulas = Formulas(self.build, self.formulas.operands, list(sizes), sizes)
        source = self.build.expanded(formulas.term(value), list(sizes), sizes)
        axes = tuple(axis for axis, name in enumerate(source.loops) if name not in self.kept)
        op, dtype = Reduce("sum" if kind == "add" else kind, axes), self.build.dtype(source.node)
        is_narrow_sum = kind == "add" and dtype.is_float and dtype.bits < 32
        widened = self.build.convert(source.node, DType.F32 if is_narrow_sum else dtype)
        loops = tuple(name for name in source.loops if name in self.kept)
        return Term(self.build.composite(op, widened)[0], loops)

    def _contraction(self, value: Scalar) -> Term | None:
        if not isinstance(value, Apply) or BINARY_KINDS.get(value.op) != "mul":
            return None
        if value.args[0] == value.args[1]:
            return None
        factors = [self._factor(arg) or (self.formulas.term(arg), 0) for arg in value.args]
        [(left, left_zero), (right, right_zero)] = sorted(
            factors, key=lambda factor: not _slides(factor[0])
        )
        is_plain = left.loops and right.loops and {*left.loops} ^ {*right.loops} <= {*self.kept}
        if _slides(right) or not (_slides(left) or is_plain):
            return None
        zero_points, dtypes = (
            (left_zero, right_zero),
            {self.build.dtype(x.node) for x in (left, right)},
        )
        # Front ends widen i8 to i32 and sum narrow floats in f32. Other types are converted first.
        if dtypes != {DType.I8} and not (len(dtypes) == 1 and all(x.is_float for x in dtypes)):
            left, right = map(self._converted, (left, right), zero_points)
            zero_points = 0, 0
        if _slides(left):
            return convolve(self.build, left, right, self.kept, zero_points, self.formulas.sizes)
        return contract(self.build, left, right, self.kept, zero_points)

    def _factor(self, formula: Scalar) -> tuple[Term, int] | None:
        """The operand, in its own type, and its zero point, if the formula is no more than that."""
        zero_point: float | None = 0
        if isinstance(formula, Apply) and formula.op == "arith.subi":
            zero_point = self._number(_unconverted(formula.args[1]))
            formula = formula.args[0]
        element = _unconverted(formula)
        if not isinstance(element, Element) or zero_point is None or not -128 <= zero_point < 128:
            return None
        term = self.terms[element.operand]
        return (term, int(zero_point)) if term else None

    def _number(self, formula: Scalar) -> float | None:
        if isinstance(formula, Literal):
            return formula.value
        return self.numbers[formula.operand] if isinstance(formula, Element) else None

    def _converted(self, source: Term, zero_point: int) -> Term:
        dtype = self.op.type.dtype
        converted = Term(self.build.convert(source.node, dtype), source.loops)
        if not zero_point:
            return converted
        formulas = Formulas(self.build, (), source.loops, {})
        return formulas.binary("sub", converted, formulas.term(Literal(zero_point, dtype)))


def _unconverted(formula: Scalar) -> Scalar:
    while isinstance(formula, Apply) and formula.op in CONVERSIONS:
        formula = formula.args[0]
    return formula
