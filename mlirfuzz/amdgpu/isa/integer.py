"""Integer and bit operations of the vector ALU."""

import operator

import numpy as np

from mlirfuzz.amdgpu.isa import bitwise
from mlirfuzz.amdgpu.isa.operation import Function, Operation, op, uniform
from mlirfuzz.amdgpu.values import I32, TYPES, U8, U32, U64, DType, Value, field, join


def _reversed(compute: Function) -> Function:
    """The `rev` forms exchange their first two sources."""
    return lambda a, b, *rest: compute(b, a, *rest)


def _multiply_add(a: Value, b: Value, c: Value) -> Value:
    return a * b + c


def _median(a: Value, b: Value, c: Value) -> Value:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _unsigned_24(a: Value) -> Value:
    return a & 0xFFFFFF


def _signed_24(a: Value) -> Value:
    return a << 8 >> 8


def _widening_multiply_add(a: Value, b: Value, c: Value) -> tuple[Value, Value]:
    """`a * b + c`, and bit 64 of the exact result."""
    product = a.astype(c.dtype) * b.astype(c.dtype)
    total = product + c
    if c.dtype == U64:
        return total, total < c
    return total, (product & c | (product ^ c) & total) < 0


def _permute_bytes(high: Value, low: Value, selectors: Value) -> Value:
    if selectors.ndim == 0:
        return _permute_bytes_uniformly(high, low, int(selectors))
    pair = join(low, high)
    result = np.uint32(0)
    for position in range(4):
        selector = field(selectors, position, U8).astype(U64)
        copied = pair >> 8 * selector & 0xFF
        sign = (pair >> 16 * (selector - 8) + 15 & 1) * 0xFF
        fixed = (selector > 12) * np.uint64(0xFF)
        byte = np.where(selector < 8, copied, np.where(selector < 12, sign, fixed))
        result = result | byte.astype(U32) << 8 * position
    return result


def _permute_bytes_uniformly(high: Value, low: Value, selectors: int) -> Value:
    """The common case, which packs the operands of dot products in inner loops."""
    result: Value = np.uint32(0)
    for position, selector in enumerate(selectors.to_bytes(4, "little")):
        if selector < 8:
            word = high if selector >= 4 else low
            distance = 8 * (position - selector % 4)
            byte = word << distance if distance > 0 else word >> -distance if distance else word
        elif selector < 12:
            word = high if selector >= 10 else low
            byte = (word >> 16 * (selector % 2) + 15 & 1) * 0xFFFFFFFF
        elif selector == 12:
            continue
        else:
            byte = np.uint32(0xFFFFFFFF)
        result = result | byte & 0xFF << 8 * position
    return result


def _by_type(t: str) -> dict[str, Operation]:
    return {
        f"v_add_nc_{t}": uniform(t, 2, operator.add, saturates=True),
        f"v_sub_nc_{t}": uniform(t, 2, operator.sub, saturates=True),
        f"v_subrev_nc_{t}": uniform(t, 2, _reversed(operator.sub), saturates=True),
        f"v_min_{t}": uniform(t, 2, np.minimum),
        f"v_max_{t}": uniform(t, 2, np.maximum),
        f"v_min3_{t}": uniform(t, 3, lambda a, b, c: np.minimum(np.minimum(a, b), c)),
        f"v_max3_{t}": uniform(t, 3, lambda a, b, c: np.maximum(np.maximum(a, b), c)),
        f"v_minmax_{t}": uniform(t, 3, lambda a, b, c: np.maximum(np.minimum(a, b), c)),
        f"v_maxmin_{t}": uniform(t, 3, lambda a, b, c: np.minimum(np.maximum(a, b), c)),
        f"v_med3_{t}": uniform(t, 3, _median),
    }


def _by_width(n: int) -> dict[str, Operation]:
    b, i, count = f"b{n}", f"i{n}", f"u{min(n, 32)}"
    return {
        f"v_mov_{b}": uniform(b, 1, lambda a: a),
        f"v_not_{b}": uniform(b, 1, operator.invert),
        f"v_and_{b}": uniform(b, 2, operator.and_),
        f"v_or_{b}": uniform(b, 2, operator.or_),
        f"v_xor_{b}": uniform(b, 2, operator.xor),
        f"v_lshlrev_{b}": op(f"{count} {b} -> {b}", lambda by, a: bitwise.shift_left(a, by)),
        f"v_lshrrev_{b}": op(f"{count} {b} -> {b}", lambda by, a: bitwise.shift_right(a, by)),
        f"v_ashrrev_{i}": op(f"{count} {i} -> {i}", lambda by, a: bitwise.shift_right(a, by)),
    }


def _multiplies(sign: str, low_24: Function) -> dict[str, Operation]:
    half, word, double = f"{sign}16", f"{sign}32", f"{sign}64"
    return {
        f"v_mad_{half}": uniform(half, 3, _multiply_add, saturates=True),
        f"v_mad_legacy_{half}": uniform(half, 3, _multiply_add, saturates=True),
        f"v_mad_{word}_{half}": op(
            f"{half} {half} {word} -> {word}",
            lambda a, b, c: a.astype(c.dtype) * b + c,
            saturates=True,
        ),
        f"v_mul_{word}_{sign}24": uniform(word, 2, lambda a, b: low_24(a) * low_24(b)),
        f"v_mad_{word}_{sign}24": uniform(word, 3, lambda a, b, c: low_24(a) * low_24(b) + c),
        f"v_mul_hi_{word}_{sign}24": uniform(
            word, 2, lambda a, b: bitwise.multiply_high(low_24(a), low_24(b))
        ),
        f"v_mul_hi_{word}": uniform(word, 2, bitwise.multiply_high),
        f"v_mad_{double}_{word}": op(
            f"{word} {word} {double} -> {double} mask", _widening_multiply_add
        ),
    }


def _sum_of_differences(element: DType) -> Operation:
    def compute(a: Value, b: Value, c: Value) -> Value:
        for index in range(4 // element.itemsize):
            x, y = field(a, index, element), field(b, index, element)
            c = c + (np.maximum(x, y) - np.minimum(x, y))
        return c

    return uniform("u32", 3, compute)


def _pack_saturated(t: str) -> Operation:
    half = TYPES[f"{t}16"]
    limits = np.iinfo(half)
    return op(
        f"{t}32 {t}32 -> b32",
        lambda *pair: join(*(np.clip(x, limits.min, limits.max).astype(half) for x in pair)),
    )


def _shift_and_pack(t: str) -> Operation:
    byte = TYPES[t]
    limits = np.iinfo(byte)

    def compute(a: Value, b: Value, count: Value) -> Value:
        shifted = (bitwise.shift_right(x, count) for x in (a, b))
        return join(*(np.clip(x, limits.min, limits.max).astype(byte) for x in shifted))

    return op("i32 i32 u32 -> b16", compute)


_CARRY = "u32 u32 -> u32 mask"
_CARRY_IN = "u32 u32 mask -> u32 mask"

OPERATIONS: dict[str, Operation] = {
    **_by_type("u16"),
    **_by_type("i16"),
    **_by_type("u32"),
    **_by_type("i32"),
    **_by_width(16),
    **_by_width(32),
    **_by_width(64),
    **_multiplies("u", _unsigned_24),
    **_multiplies("i", _signed_24),
    "v_mul_lo_u16": uniform("u16", 2, operator.mul),
    "v_mul_lo_u32": uniform("u32", 2, operator.mul),
    "v_add_co_u32": op(_CARRY, bitwise.add_with_carry),
    "v_sub_co_u32": op(_CARRY, bitwise.subtract_with_borrow),
    "v_subrev_co_u32": op(_CARRY, _reversed(bitwise.subtract_with_borrow)),
    "v_add_co_ci_u32": op(_CARRY_IN, bitwise.add_with_carry),
    "v_sub_co_ci_u32": op(_CARRY_IN, bitwise.subtract_with_borrow),
    "v_subrev_co_ci_u32": op(_CARRY_IN, _reversed(bitwise.subtract_with_borrow)),
    "v_cndmask_b16": op("b16 b16 mask -> b16", lambda a, b, chosen: np.where(chosen, b, a)),
    "v_cndmask_b32": op("b32 b32 mask -> b32", lambda a, b, chosen: np.where(chosen, b, a)),
    "v_swap_b16": op("b16@dst b16@src -> b16 b16", lambda a, b: (b, a)),
    "v_swap_b32": op("b32@dst b32@src -> b32 b32", lambda a, b: (b, a)),
    "v_xnor_b32": uniform("b32", 2, lambda a, b: ~(a ^ b)),
    "v_add3_u32": uniform("u32", 3, lambda a, b, c: a + b + c),
    "v_or3_b32": uniform("b32", 3, lambda a, b, c: a | b | c),
    "v_xor3_b32": uniform("b32", 3, lambda a, b, c: a ^ b ^ c),
    "v_and_or_b32": uniform("b32", 3, lambda a, b, c: a & b | c),
    "v_xad_u32": uniform("u32", 3, lambda a, b, c: (a ^ b) + c),
    "v_lshl_or_b32": uniform("b32", 3, lambda a, b, c: a << (b & 31) | c),
    "v_lshl_add_u32": uniform("u32", 3, lambda a, b, c: (a << (b & 31)) + c),
    "v_add_lshl_u32": uniform("u32", 3, lambda a, b, c: a + b << (c & 31)),
    "v_lshl_add_u64": op("u64 u32 u64 -> u64", lambda a, b, c: (a << (b & 7)) + c),
    "v_bfe_u32": op("u32 u32 u32 -> u32", lambda a, at, width: bitwise.extract(a, at, width & 31)),
    "v_bfe_i32": op("i32 u32 u32 -> i32", lambda a, at, width: bitwise.extract(a, at, width & 31)),
    "v_bfi_b32": uniform("b32", 3, lambda mask, a, b: mask & a | ~mask & b),
    "v_bfm_b32": uniform("b32", 2, lambda width, at: bitwise.low_ones(width & 31) << (at & 31)),
    "v_alignbit_b32": uniform("b32", 3, lambda a, b, c: (join(b, a) >> (c & 31)).astype(U32)),
    "v_alignbyte_b32": uniform("b32", 3, lambda a, b, c: (join(b, a) >> 8 * (c & 3)).astype(U32)),
    "v_perm_b32": uniform("b32", 3, _permute_bytes),
    "v_bfrev_b32": uniform("b32", 1, bitwise.reverse_bits),
    "v_bcnt_u32_b32": uniform("u32", 2, lambda a, b: bitwise.count_ones(a) + b),
    "v_clz_i32_u32": op("u32 -> i32", bitwise.leading_zeros),
    "v_ctz_i32_b32": op("u32 -> i32", bitwise.trailing_zeros),
    "v_cls_i32": op("i32 -> i32", bitwise.leading_signs),
    **{f"v_sad_{t}": _sum_of_differences(TYPES[t]) for t in ("u8", "u16", "u32")},
    "v_cvt_u32_u16": op("u16 -> u32", lambda a: a.astype(U32)),
    "v_cvt_i32_i16": op("i16 -> i32", lambda a: a.astype(I32)),
    "v_cvt_pk_u16_u32": _pack_saturated("u"),
    "v_cvt_pk_i16_i32": _pack_saturated("i"),
    **{f"v_ashr_pk_{t}_i32": _shift_and_pack(t) for t in ("i8", "u8")},
}
