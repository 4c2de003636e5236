import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu.isa.rounding import fma
from tests.amdgpu.harness import CDNA3, WAVE64, Wave

NAN, INF = math.nan, math.inf


def rounded(exact, dtype):
    """To nearest, ties to even, with no rounding on the way."""
    guess = dtype(float(exact))
    candidates = [np.nextafter(guess, dtype(-INF)), guess, np.nextafter(guess, dtype(INF))]
    return min(
        candidates,
        key=lambda x: (abs(Fraction(float(x)) - exact), int(x.view(f"u{x.itemsize}")) & 1),
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_fma_rounds_once(dtype):
    rng = np.random.default_rng(0)
    a, b, c = rng.standard_normal((3, 600)).astype(dtype)
    c[:200] = -(a * b)[:200]
    c[200:400] *= dtype(2.0) ** -rng.integers(0, np.finfo(dtype).maxexp, 200).astype(dtype)
    exact = [Fraction(x) * Fraction(y) + Fraction(z) for x, y, z in np.array([a, b, c]).T.tolist()]
    with np.errstate(all="ignore"):
        assert_array_equal(fma(a, b, c), [rounded(value, dtype) for value in exact])


@pytest.mark.parametrize(
    ("dtype", "a", "b", "c"),
    [
        # The product is halfway between two floats, and only the tiny addend says which is nearer.
        (np.float32, 2**12 + 1, 2**12 + 1, 2.0**-60),
        (np.float64, 2**27 + 1, 2**26 + 1, 2.0**-600),
        # The product alone overflows.
        (np.float64, 2.0**512, 2.0**512, -(2.0**1023)),
    ],
)
def test_fma_survives_what_defeats_two_roundings(dtype, a, b, c):
    with np.errstate(all="ignore"):
        result = fma(dtype(a), dtype(b), dtype(c))
    assert result == rounded(Fraction(a) * Fraction(b) + Fraction(c), dtype)


@pytest.mark.parametrize(
    ("line", "a", "b", "result"),
    [
        ("v_subrev_f32 v2, v0, v1", 1.0, 5.0, 4.0),
        ("v_fmac_f32 v2, v0, v1", 2.0, 3.0, 16.0),
        ("v_fmamk_f32 v2, v0, 0x41200000, v1", 2.0, 3.0, 23.0),
        ("v_fmaak_f32 v2, v0, v1, 0x41200000", 2.0, 3.0, 16.0),
        ("v_add_f32 v2, -|v0|, |v1|", -2.0, -3.0, 1.0),
        ("v_add_f32 v2, v0, v1 clamp", 2.0, 3.0, 1.0),
        ("v_add_f32 v2, v0, v1 clamp", NAN, 3.0, 0.0),
        ("v_max_f32 v2, v0, v1", NAN, -3.0, -3.0),
        ("v_max_f32 v2, v0, v1", -0.0, 0.0, 0.0),
        ("v_min_f32 v2, v0, v1", 0.0, -0.0, -0.0),
        ("v_med3_f32 v2, v0, v1, v2", 20.0, 3.0, 10.0),
        ("v_med3_f32 v2, v0, v1, v2", NAN, 30.0, 10.0),
        ("v_rndne_f32 v2, v0", 2.5, 0, 2.0),
        ("v_fract_f32 v2, v0", -1e-20, 0, 1 - 2.0**-24),
        ("v_ldexp_f32 v2, v0, v1", 3.0, -2, 0.75),
        ("v_frexp_mant_f32 v2, v0", -12.0, 0, -0.75),
        ("v_exp_f32 v2, v0", 3.0, 0, 8.0),
        ("v_log_f32 v2, v0", 0.0, 0, -INF),
        ("v_rsq_f32 v2, v0", 16.0, 0, 0.25),
        ("v_sin_f32 v2, v0", 100.25, 0, 1.0),
        ("v_cvt_f32_u32 v2, v0", -1, 0, 2.0**32),
        ("v_cvt_f32_ubyte2 v2, v0", 0x01FE0304, 0, 254.0),
    ],
)
def test_f32_operations(line, a, b, result):
    wave = Wave(v0=a, v1=b, v2=10.0).run(line)
    assert wave["v2"] == np.float32(result).view(np.uint32)


@pytest.mark.parametrize(
    ("line", "a", "bits"),
    [
        ("v_cvt_i32_f32 v2, v0", -2.9, 2**32 - 2),
        ("v_cvt_i32_f32 v2, v0", 1e20, 2**31 - 1),
        ("v_cvt_i32_f32 v2, v0", NAN, 0),
        ("v_cvt_u32_f32 v2, v0", -5.0, 0),
        ("v_frexp_exp_i32_f32 v2, v0", -12.0, 4),
        ("v_cvt_f16_f32 v2, v0", 2049.0, 0x6800),
        ("v_cvt_f16_f32 v2, v0", 1e6, 0x7C00),
        ("v_cvt_pkrtz_f16_f32 v2, v0, 1.0", 1e6, 0x3C007BFF),
        ("v_cvt_pk_fp8_f32 v2, v0, 1.0", -2.0, 0xAAAA40C8),
        ("v_cvt_pk_bf8_f32 v2, v0, 1.0 op_sel:[0,0,1]", -2.0, 0x40C4AAAA),
        ("v_cvt_f32_fp8_sdwa v2, v0 src0_sel:BYTE_1", 0x4000, 0x3F800000),
    ],
)
def test_conversions_round_and_saturate(line, a, bits):
    assert Wave(CDNA3, v0=a, v2=0xAAAAAAAA).run(line)["v2"] == bits


def test_an_f64_literal_is_the_high_word():
    wave = Wave(v0=np.float64(0.5)).run("v_add_f64 v[2:3], 0x40080000, -v[0:1]")
    assert wave.lanes("v2", np.float64)[0] == 2.5


# The sequences that LLVM emits for an IEEE division of v0 or v[0:1] by v2 or v[2:3].
DIVISIONS = {
    np.float32: """
        v_div_scale_f32 v4, null, v2, v2, v0
        v_div_scale_f32 v6, vcc, v0, v2, v0
        v_rcp_f32 v8, v4
        v_fma_f32 v10, -v4, v8, 1.0
        v_fmac_f32 v8, v10, v8
        v_mul_f32 v12, v6, v8
        v_fma_f32 v10, -v4, v12, v6
        v_fmac_f32 v12, v10, v8
        v_fma_f32 v10, -v4, v12, v6
        v_div_fmas_f32 v10, v10, v8, v12
        v_div_fixup_f32 v10, v10, v2, v0
    """,
    np.float64: """
        v_div_scale_f64 v[4:5], null, v[2:3], v[2:3], v[0:1]
        v_div_scale_f64 v[6:7], vcc, v[0:1], v[2:3], v[0:1]
        v_rcp_f64 v[8:9], v[4:5]
        v_fma_f64 v[10:11], -v[4:5], v[8:9], 1.0
        v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9]
        v_fma_f64 v[10:11], -v[4:5], v[8:9], 1.0
        v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9]
        v_mul_f64 v[12:13], v[6:7], v[8:9]
        v_fma_f64 v[10:11], -v[4:5], v[12:13], v[6:7]
        v_div_fmas_f64 v[10:11], v[10:11], v[8:9], v[12:13]
        v_div_fixup_f64 v[10:11], v[10:11], v[2:3], v[0:1]
    """,
}


@pytest.mark.parametrize("dtype", DIVISIONS)
def test_llvms_division_is_correctly_rounded_over_the_whole_range(dtype):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    edges = np.array([0, INF, NAN, 1, -3, info.max, info.tiny, info.smallest_subnormal], dtype)
    random = np.frombuffer(rng.bytes(30 * 128 * info.bits // 8), dtype).reshape(30, 2, 64)
    for a, b in [(edges.repeat(8), np.tile(edges, 8)), *random]:
        quotient = Wave(WAVE64, v0=a, v2=b).run(DIVISIONS[dtype]).lanes("v10", dtype)
        with np.errstate(all="ignore"):
            assert_array_equal(quotient, a / b)


def test_trig_preop_gives_successive_bits_of_two_over_pi():
    wave = Wave(v0=np.float64(1), v2=np.arange(32, dtype=np.uint32))
    parts = wave.run("v_trig_preop_f64 v[4:5], v[0:1], v2").lanes("v4", np.float64)
    assert int(sum(map(Fraction, parts[:3])) * 2**128) == 0xA2F9836E4E441529FC2757D1F534DDC0
