"""Flushing subnormals as the MODE register says, and RDNA3's own rounding of dot products."""

from dataclasses import replace

import numpy as np
import pytest

from mlirfuzz.amdgpu import GpuFault, GpuFaultKind
from tests.amdgpu.harness import CDNA3, WAVE32, Wave

INEXACT = replace(WAVE32, inexact=True)
SUBNORMAL, NORMAL = -(2.0**-127), -(2.0**-126)


@pytest.mark.parametrize(
    ("machine", "setting"),
    [
        (WAVE32, "s_denorm_mode {mode} + 12"),
        (CDNA3, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {mode}"),
    ],
)
@pytest.mark.parametrize("mode", range(4))
def test_one_bit_keeps_subnormal_sources_and_another_results(machine, setting, mode):
    wave = Wave(machine, v0=SUBNORMAL, v1=NORMAL).run(f"""
        {setting.format(mode=mode)}
        v_mul_f32 v2, 2.0, v0
        v_mul_f32 v3, 0.5, v1
        v_mov_b32 v4, v0
    """)
    expected = [NORMAL if mode & 1 else -0.0, SUBNORMAL if mode & 2 else -0.0, SUBNORMAL]
    assert [wave[f"v{n}"] for n in (2, 3, 4)] == np.float32(expected).view(np.uint32).tolist()


def test_each_precision_has_its_own_mode():
    wave = Wave(v0=0x00010001)
    wave.run("s_denorm_mode 12\nv_pk_add_f16 v1, v0, v0\ns_denorm_mode 3\nv_pk_add_f16 v2, v0, v0")
    assert (wave["v1"], wave["v2"]) == (0x00020002, 0)


def test_a_class_test_sees_subnormals_that_a_comparison_does_not():
    wave = Wave(v0=SUBNORMAL)
    wave.run("s_denorm_mode 0\nv_cmp_class_f32 s0, v0, 16\nv_cmp_lt_f32 s1, v0, 0")
    assert (wave["s0"], wave["s1"]) == (0xFFFFFFFF, 0)


def test_directed_rounding_is_refused():
    with pytest.raises(GpuFault) as caught:
        Wave().run("s_round_mode 3")
    assert caught.value.kind is GpuFaultKind.UNSUPPORTED


@pytest.mark.parametrize(("addend", "error"), [(1.0, 0), (-1.0, 2.0**-18)])
def test_rdna3_errs_where_products_and_addend_differ_in_sign(addend, error):
    a, b = (np.tile(np.float16(pair), (32, 1)) for pair in ([3, 8], [8, 4]))
    for machine, expected in [(WAVE32, addend + 56), (INEXACT, addend + 56 + error)]:
        wave = Wave(machine, v0=a, v1=b, v2=addend).run("v_dot2_f32_f16 v3, v0, v1, v2")
        assert (wave.lanes("v3", np.float32) == expected).all()


def test_inexact_wmma_is_close_to_the_exact_product_and_not_equal():
    a, b = np.random.default_rng(0).integers(-8, 9, (2, 16, 16)).astype(np.float16)
    exact, inexact = (
        Wave(machine, v0=np.tile(a, (2, 1)), v8=np.tile(b, (2, 1)))
        .run("v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0")
        .lanes("v16", np.float32, 8)
        for machine in (WAVE32, INEXACT)
    )
    assert 0 < np.abs(exact - inexact).max() < 2.0**-12
