"""linalg's named convolution, pooling and matmul ops, a table row each."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from mlirfuzz.program.affine import Expr, coefficient, loop
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap
from mlirfuzz.program.scalar import Element, Scalar, arith, cast

# A capital letter in a row is a sliding window: its output loop, and its kernel loop.
WINDOWS = {"D": ("d", "z"), "H": ("h", "y"), "W": ("w", "x")}


class Family(StrEnum):
    MATMUL = "matmul"
    CONV = "conv"
    DEPTHWISE = "depthwise"
    POOLING = "pooling"


@dataclass(frozen=True)
class NamedOp:
    """`operands` is in einsum's notation, where an empty term is a zero point.

    The loops are the output's and then the second operand's, unless `order` lists them. An op with
    `free_maps` takes an `indexing_maps` attribute and a `cast`, and the row gives its default.
    MLIR builds the body of one that `ignores_cast` with signed casts, whatever the attribute says.
    """

    name: str
    operands: str
    order: str = ""
    combiner: str = "add"
    free_maps: bool = False
    ignores_cast: bool = False

    @cached_property
    def terms(self) -> list[str]:
        return self.operands.replace("->", ",").split(",")

    @cached_property
    def loops(self) -> str:
        return self.order or "".join(dict.fromkeys(self.terms[-1] + self.terms[1]))

    @cached_property
    def windows(self) -> list[str]:
        return [letter for letter in self.terms[0] if letter in WINDOWS]

    @cached_property
    def family(self) -> Family:
        return next((family for family in Family if self.name.startswith(family)), Family.MATMUL)

    @property
    def quantized(self) -> bool:
        return len(self.terms) == 5

    @property
    def strided(self) -> bool:
        """Whether it takes strides and dilations, as all windowed ops but the bare convs do."""
        return 0 < len(self.windows) < len(self.terms[0])

    @property
    def reductions(self) -> tuple[bool, ...]:
        return tuple(letter not in self.terms[-1] for letter in self.loops)

    def maps(
        self, strides: Sequence[int] = (1, 1, 1), dilations: Sequence[int] = (1, 1, 1)
    ) -> tuple[IndexingMap, ...]:
        indices: dict[str, Expr] = {letter: loop(n) for n, letter in enumerate(self.loops)}
        for window, stride, dilation in zip(self.windows, strides, dilations, strict=False):
            output, kernel = WINDOWS[window]
            indices[window] = indices[output] * stride + indices[kernel] * dilation
        return tuple(tuple(indices[letter] for letter in term) for term in self.terms)

    def steps(self, maps: Sequence[IndexingMap]) -> tuple[list[int], list[int]]:
        """The strides and the dilations that gave `maps`."""

        def step(window: str, letter: str) -> int:
            index = maps[0][self.terms[0].index(window)]
            return coefficient(index, f"d{self.loops.index(letter)}")

        strides = [step(window, WINDOWS[window][0]) for window in self.windows]
        return strides, [step(window, WINDOWS[window][1]) for window in self.windows]

    def body(self, dtypes: Sequence[DType], *, unsigned: bool = False) -> Scalar:
        """What one iteration yields, given each operand's element type."""
        unsigned = (unsigned and not self.ignores_cast) or self.combiner.endswith("u")
        *inputs, accumulator = (Element(number, dtype) for number, dtype in enumerate(dtypes))
        left, right, *zeros = (cast(x, accumulator.dtype, unsigned=unsigned) for x in inputs)
        if self.family is Family.POOLING:
            return arith(self.combiner, accumulator, left)
        if zeros:
            left, right = arith("sub", left, zeros[0]), arith("sub", right, zeros[1])
        return arith("add", accumulator, arith("mul", left, right))


_ROWS = [
    NamedOp("dot", "k,k->"),
    NamedOp("matvec", "mk,k->m"),
    NamedOp("vecmat", "k,kn->n"),
    NamedOp("matmul", "mk,kn->mn", free_maps=True),
    NamedOp("matmul_transpose_a", "km,kn->mn"),
    NamedOp("matmul_transpose_b", "mk,nk->mn"),
    NamedOp("quantized_matmul", "mk,kn,,->mn"),
    NamedOp("batch_matvec", "bmk,bk->bm"),
    NamedOp("batch_vecmat", "bk,bkn->bn"),
    NamedOp("batch_matmul", "bmk,bkn->bmn", free_maps=True),
    NamedOp("batch_matmul_transpose_a", "bkm,bkn->bmn"),
    NamedOp("batch_matmul_transpose_b", "bmk,bnk->bmn"),
    NamedOp("batch_reduce_matmul", "bmk,bkn->mn", order="bmnk", free_maps=True, ignores_cast=True),
    NamedOp("quantized_batch_matmul", "bmk,bkn,,->bmn"),
    NamedOp("mmt4d", "mkil,nkjl->mnij", order="mnkijl"),
    NamedOp("batch_mmt4d", "bmkil,bnkjl->bmnij", order="bmnkijl"),
    NamedOp("contract", "mk,kn->mn", free_maps=True),
    NamedOp("conv_1d", "W,x->w"),
    NamedOp("conv_1d_ncw_fcw", "ncW,fcx->nfw"),
    NamedOp("conv_1d_nwc_wcf", "nWc,xcf->nwf"),
    NamedOp("conv_2d", "HW,yx->hw"),
    NamedOp("conv_2d_nchw_fchw", "ncHW,fcyx->nfhw"),
    NamedOp("conv_2d_nchw_fchw_q", "ncHW,fcyx,,->nfhw"),
    NamedOp("conv_2d_ngchw_fgchw", "ngcHW,fgcyx->ngfhw"),
    NamedOp("conv_2d_ngchw_gfchw", "ngcHW,gfcyx->ngfhw"),
    NamedOp("conv_2d_ngchw_gfchw_q", "ngcHW,gfcyx,,->ngfhw"),
    NamedOp("conv_2d_nhwc_fhwc", "nHWc,fyxc->nhwf"),
    NamedOp("conv_2d_nhwc_fhwc_q", "nHWc,fyxc,,->nhwf"),
    NamedOp("conv_2d_nhwc_hwcf", "nHWc,yxcf->nhwf"),
    NamedOp("conv_2d_nhwc_hwcf_q", "nHWc,yxcf,,->nhwf"),
    NamedOp("conv_2d_nhwgc_gfhwc", "nHWgc,gfyxc->nhwgf"),
    NamedOp("conv_2d_nhwgc_gfhwc_q", "nHWgc,gfyxc,,->nhwgf"),
    NamedOp("conv_3d", "DHW,zyx->dhw"),
    NamedOp("conv_3d_ncdhw_fcdhw", "ncDHW,fczyx->nfdhw"),
    NamedOp("conv_3d_ndhwc_dhwcf", "nDHWc,zyxcf->ndhwf"),
    NamedOp("conv_3d_ndhwc_dhwcf_q", "nDHWc,zyxcf,,->ndhwf"),
    NamedOp("depthwise_conv_1d_ncw_cw", "ncW,cx->ncw", order="nwcx"),
    NamedOp("depthwise_conv_1d_nwc_wc", "nWc,xc->nwc"),
    NamedOp("depthwise_conv_1d_nwc_wcm", "nWc,xcf->nwcf"),
    NamedOp("depthwise_conv_2d_nchw_chw", "ncHW,cyx->nchw", order="nhwcyx"),
    NamedOp("depthwise_conv_2d_nhwc_hwc", "nHWc,yxc->nhwc"),
    NamedOp("depthwise_conv_2d_nhwc_hwc_q", "nHWc,yxc,,->nhwc"),
    NamedOp("depthwise_conv_2d_nhwc_hwcm", "nHWc,yxcf->nhwcf"),
    NamedOp("depthwise_conv_2d_nhwc_hwcm_q", "nHWc,yxcf,,->nhwcf"),
    NamedOp("depthwise_conv_3d_ncdhw_cdhw", "ncDHW,czyx->ncdhw", order="ndhwzyxc"),
    NamedOp("depthwise_conv_3d_ndhwc_dhwc", "nDHWc,zyxc->ndhwc", order="ndhwzyxc"),
    NamedOp("depthwise_conv_3d_ndhwc_dhwcm", "nDHWc,zyxcf->ndhwcf", order="ndhwfzyxc"),
    NamedOp("pooling_ncw_max", "ncW,x->ncw", combiner="max"),
    NamedOp("pooling_ncw_sum", "ncW,x->ncw"),
    NamedOp("pooling_nwc_max", "nWc,x->nwc", combiner="max"),
    NamedOp("pooling_nwc_max_unsigned", "nWc,x->nwc", combiner="maxu"),
    NamedOp("pooling_nwc_min", "nWc,x->nwc", combiner="min"),
    NamedOp("pooling_nwc_min_unsigned", "nWc,x->nwc", combiner="minu"),
    NamedOp("pooling_nwc_sum", "nWc,x->nwc"),
    NamedOp("pooling_nchw_max", "ncHW,yx->nchw", combiner="max"),
    NamedOp("pooling_nchw_sum", "ncHW,yx->nchw"),
    NamedOp("pooling_nhwc_max", "nHWc,yx->nhwc", combiner="max"),
    NamedOp("pooling_nhwc_max_unsigned", "nHWc,yx->nhwc", combiner="maxu"),
    NamedOp("pooling_nhwc_min", "nHWc,yx->nhwc", combiner="min"),
    NamedOp("pooling_nhwc_min_unsigned", "nHWc,yx->nhwc", combiner="minu"),
    NamedOp("pooling_nhwc_sum", "nHWc,yx->nhwc"),
    NamedOp("pooling_ndhwc_max", "nDHWc,zyx->ndhwc", combiner="max"),
    NamedOp("pooling_ndhwc_min", "nDHWc,zyx->ndhwc", combiner="min"),
    NamedOp("pooling_ndhwc_sum", "nDHWc,zyx->ndhwc"),
]
NAMED_OPS = {row.name: row for row in _ROWS}
