"""Floating-point operations and conversions of the vector ALU.

An instruction that the manuals only bound, such as `v_rcp_f32` or `v_exp_f32`, returns the
rounded exact result here, which lies within any such bound.
"""

import operator
from functools import cache

import numpy as np

from mlirfuzz.amdgpu.isa.float_mode import without_subnormals
from mlirfuzz.amdgpu.isa.operation import Function, Operation, op, uniform
from mlirfuzz.amdgpu.isa.rounding import fma, to_integer, toward_zero
from mlirfuzz.amdgpu.values import (
    BF16,
    F16,
    F32,
    F64,
    I32,
    TYPES,
    U8,
    U32,
    DType,
    Value,
    bits,
    field,
    join,
)


def minimum(a: Value, b: Value) -> Value:
    """Prefers a number to a NaN, and -0 to +0."""
    return np.where(a == b, (bits(a) | bits(b)).view(a.dtype), _skip_nan(a, b, a < b))


def maximum(a: Value, b: Value) -> Value:
    return np.where(a == b, (bits(a) & bits(b)).view(a.dtype), _skip_nan(a, b, a > b))


def _skip_nan(a: Value, b: Value, a_wins: Value) -> Value:
    # What np.fmin and np.fmax make of a signaling NaN depends on the length of the array.
    return np.where(a_wins | np.isnan(b), a, b)


def _keeping_nan(choose: Function) -> Function:
    """IEEE 754's `minimum` or `maximum`, which prefers a NaN to a number."""
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), a + b, choose(a, b))


def _extrema(t: str, low: str, high: str, least: Function, most: Function) -> dict[str, Operation]:
    return {
        f"v_{low}_{t}": uniform(t, 2, least),
        f"v_{high}_{t}": uniform(t, 2, most),
        f"v_{low}3_{t}": uniform(t, 3, lambda a, b, c: least(least(a, b), c)),
        f"v_{high}3_{t}": uniform(t, 3, lambda a, b, c: most(most(a, b), c)),
        f"v_{low}{high}_{t}": uniform(t, 3, lambda a, b, c: most(least(a, b), c)),
        f"v_{high}{low}_{t}": uniform(t, 3, lambda a, b, c: least(most(a, b), c)),
    }


def _median(a: Value, b: Value, c: Value) -> Value:
    middle = maximum(minimum(a, b), minimum(maximum(a, b), c))
    return np.where(np.isnan(a) | np.isnan(b) | np.isnan(c), minimum(minimum(a, b), c), middle)


def _in_f64(compute: Function) -> Function:
    return lambda a: compute(a.astype(F64)).astype(a.dtype)


def _of_turns(compute: Function) -> Function:
    """The hardware measures angles in whole turns."""
    return _in_f64(lambda turns: compute(2 * np.pi * (turns - np.rint(turns))))


def _fraction(a: Value) -> Value:
    below_one = np.nextafter(a.dtype.type(1), a.dtype.type(0))
    return np.minimum(a - np.floor(a), below_one)


def _exponent(a: Value) -> Value:
    return np.where(np.isfinite(a), np.frexp(a)[1], 0)


def _biased_exponent(a: Value) -> Value:
    return (bits(np.abs(a)) >> np.finfo(a.dtype).nmant).astype(I32)


def _division_shift(dtype: DType) -> int:
    return 64 if dtype == F32 else 128


def _scale_for_division(value: Value, denominator: Value, numerator: Value) -> tuple[Value, Value]:
    """Scales one side of a division so that Newton's iteration meets no subnormal.

    The mask tells `v_div_fmas` where the quotient has been scaled too.
    """
    info = np.finfo(value.dtype)
    shift = _division_shift(value.dtype)
    top, bottom = _biased_exponent(numerator), _biased_exponent(denominator)
    tiny_reciprocal = np.abs(1 / denominator) < info.smallest_normal
    tiny_quotient = np.abs(numerator / denominator) < info.smallest_normal
    # The first that holds decides: a condition, then the numerator's and denominator's shifts.
    rules = [
        (top - bottom >= info.maxexp * 3 // 4, 0, shift),
        (bottom == 0, shift, shift),
        (tiny_reciprocal & tiny_quotient, 0, -shift),
        (tiny_reciprocal, -shift, -shift),
        (tiny_quotient, shift, 0),
        (top <= info.nmant + 1, shift, shift),
    ]
    conditions, top_shifts, bottom_shifts = zip(*rules, strict=True)
    top_shift, bottom_shift = (
        np.select(conditions, top_shifts),
        np.select(conditions, bottom_shifts),
    )
    scaled = np.ldexp(value, np.where(value == denominator, bottom_shift, top_shift))
    undefined = (numerator == 0) | (denominator == 0)
    return np.where(undefined, np.nan, scaled), (top_shift != bottom_shift) & ~undefined


def _fma_and_unscale(a: Value, b: Value, quotient: Value, scaled: Value) -> Value:
    """A quotient was scaled towards 1, so its size tells which way to scale it back."""
    shift = _division_shift(a.dtype)
    exponent = np.where(scaled, np.where(np.abs(quotient) >= 1, shift, -shift), 0)
    return np.ldexp(fma(a, b, quotient), exponent)


def _fix_up_division(quotient: Value, denominator: Value, numerator: Value) -> Value:
    """Gives the quotient its sign, and replaces it where iteration cannot find it.

    That includes a subnormal one here: the hardware's `v_div_fmas` scales before it rounds, and
    ours rounds twice.
    """
    exact = numerator / denominator
    special = ~np.isfinite(exact) | (np.abs(exact) < np.finfo(exact.dtype).smallest_normal)
    return np.where(special, exact, np.copysign(quotient, exact))


@cache
def _two_over_pi(digits: int) -> int:
    """2/pi times 2**digits, by Machin's formula."""
    one = 1 << digits + 64

    def arctan_of_inverse(n: int) -> int:
        terms = range(1, digits, 2)
        return sum((one // n**k // k) * (1 if k % 4 == 1 else -1) for k in terms)

    return (2 * one << digits) // (16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239))


def _segment_of_two_over_pi(exponent: int, segment: int) -> float:
    """The 53 bits of 2/pi that reducing an angle with this biased exponent needs next."""
    digits = 1200
    shift = 53 * segment + max(exponent - 1077, 0)
    significand = (_two_over_pi(digits) << shift + 53 >> digits) % 2**53
    return float(np.ldexp(float(significand), -53 - shift + (128 if exponent >= 1968 else 0)))


def _trig_preop(angle: Value, segment: Value) -> Value:
    lookup = np.vectorize(_segment_of_two_over_pi, otypes=[F64])
    return lookup(_biased_exponent(angle).astype(object), (segment & 31).astype(object))


def _by_type(t: str) -> dict[str, Operation]:
    integer = "i16" if t == "f16" else "i32"
    return {
        f"v_add_{t}": uniform(t, 2, operator.add),
        f"v_sub_{t}": uniform(t, 2, operator.sub),
        f"v_subrev_{t}": uniform(t, 2, lambda a, b: b - a),
        f"v_mul_{t}": uniform(t, 2, operator.mul),
        # The `ak` and `mk` forms differ only in where the literal is encoded.
        **{f"v_{name}_{t}": uniform(t, 3, fma) for name in ("fma", "fmaak", "fmamk")},
        f"v_fmac_{t}": op(f"{t} {t} {t}@dst -> {t}", fma),
        **_extrema(t, "min", "max", minimum, maximum),
        **_extrema(t, "minimum", "maximum", _keeping_nan(minimum), _keeping_nan(maximum)),
        f"v_med3_{t}": uniform(t, 3, _median),
        f"v_floor_{t}": uniform(t, 1, np.floor),
        f"v_ceil_{t}": uniform(t, 1, np.ceil),
        f"v_trunc_{t}": uniform(t, 1, np.trunc),
        f"v_rndne_{t}": uniform(t, 1, np.rint),
        f"v_fract_{t}": uniform(t, 1, _fraction),
        f"v_ldexp_{t}": op(f"{t} {integer} -> {t}", np.ldexp),
        f"v_frexp_mant_{t}": uniform(t, 1, lambda a: np.frexp(a)[0]),
        f"v_frexp_exp_{integer}_{t}": op(
            f"{t} -> {integer}", lambda a: _exponent(a).astype(TYPES[integer])
        ),
        f"v_rcp_{t}": uniform(t, 1, np.reciprocal),
        f"v_sqrt_{t}": uniform(t, 1, np.sqrt),
        f"v_rsq_{t}": uniform(t, 1, _in_f64(lambda a: 1 / np.sqrt(a))),
        f"v_exp_{t}": uniform(t, 1, _in_f64(np.exp2)),
        f"v_log_{t}": uniform(t, 1, _in_f64(np.log2)),
        f"v_sin_{t}": uniform(t, 1, _of_turns(np.sin)),
        f"v_cos_{t}": uniform(t, 1, _of_turns(np.cos)),
        f"v_div_scale_{t}": op(f"{t} {t} {t} -> {t} mask", _scale_for_division),
        f"v_div_fmas_{t}": op(f"{t} {t} {t} mask@vcc -> {t}", _fma_and_unscale),
        f"v_div_fixup_{t}": uniform(t, 3, _fix_up_division),
    }


def _conversion(result: str, source: str) -> Operation:
    dtype = TYPES[result]
    if dtype.kind in "iu":
        return op(f"{source} -> {result}", lambda a: to_integer(a, dtype))
    return op(f"{source} -> {result}", lambda a: a.astype(dtype))


def _byte_to_float(index: int) -> Operation:
    return op("b32 -> f32", lambda a: field(a, index, U8).astype(F32))


def _rounded_pair(dtype: DType) -> Operation:
    return op("f32 f32 -> b32", lambda *pair: join(*(np.asarray(x).astype(dtype) for x in pair)))


def _unfused(a: Value, b: Value, c: Value) -> Value:
    """CDNA2's multiply and add, which rounds twice and has no subnormals in any mode."""
    a, b, c = map(without_subnormals, (a, b, c))
    return without_subnormals(without_subnormals(a * b) + c)


_CONVERTIBLE = [
    ("f32", "f16"), ("f32", "f64"),
    ("f16", "i16"), ("f16", "u16"), ("f32", "i32"), ("f32", "u32"), ("f64", "i32"), ("f64", "u32"),
]  # fmt: skip

OPERATIONS: dict[str, Operation] = {
    **_by_type("f16"),
    **_by_type("f32"),
    **_by_type("f64"),
    "v_rcp_iflag_f32": uniform("f32", 1, np.reciprocal),
    "v_fma_legacy_f16": uniform("f16", 3, fma),
    "v_div_fixup_legacy_f16": uniform("f16", 3, _fix_up_division),
    "v_trig_preop_f64": op("f64 u32 -> f64", _trig_preop),
    **{f"v_cvt_{a}_{b}": _conversion(a, b) for a, b in _CONVERTIBLE},
    **{f"v_cvt_{b}_{a}": _conversion(b, a) for a, b in _CONVERTIBLE},
    **{f"v_cvt_f32_ubyte{index}": _byte_to_float(index) for index in range(4)},
    **{f"v_{name}_f32": uniform("f32", 3, _unfused) for name in ("mad", "madak", "madmk")},
    "v_mac_f32": op("f32 f32 f32@dst -> f32", _unfused),
    "v_cvt_pk_f16_f32": _rounded_pair(F16),
    "v_cvt_pk_bf16_f32": _rounded_pair(BF16),
    "v_cvt_f32_bf16": op("b16 -> b32", lambda a: a.astype(U32) << 16),
    "v_cvt_floor_i32_f32": op("f32 -> i32", lambda a: to_integer(np.floor(a), I32)),
    "v_cvt_pk_rtz_f16_f32": op(
        "f32 f32 -> b32", lambda a, b: join(toward_zero(a, F16), toward_zero(b, F16))
    ),
    "v_pack_b32_f16": op("f16 f16 -> b32", join),
}
