"""What RDNA4, CDNA2 and CDNA4 add, and the mnemonics whose meaning depends on the architecture."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu.isa.addressing import SCRATCH_DESCRIPTOR
from tests.amdgpu.harness import CDNA2, CDNA3, CDNA4, RDNA4, WAVE64, Wave

RDNA4_WAVE64 = replace(RDNA4, wave_size=64)
LANES = np.arange(64, dtype=np.uint32)


def f32_bits(value):
    return int(np.float32(value).view(np.uint32))


@pytest.mark.parametrize(("machine", "value"), [(CDNA3, 1.0), (CDNA4, 2.0), (RDNA4, 2.0)])
def test_fp8_is_the_architectures_own_format(machine, value):
    assert Wave(machine, v0=0x40).run("v_cvt_f32_fp8 v1, v0")["v1"] == f32_bits(value)


@pytest.mark.parametrize(("machine", "lane"), [(WAVE64, 8), (RDNA4_WAVE64, 40), (CDNA2, 40)])
def test_a_permute_reaches_as_far_as_the_architecture_allows(machine, lane):
    assert Wave(machine, v0=4 * 40, v1=LANES).run("ds_bpermute_b32 v2, v0, v1")["v2"] == lane


@pytest.mark.parametrize(
    ("machine", "line", "register", "result"),
    [
        (RDNA4, "s_fmac_f32 s0, s1, 4.0", "s0", f32_bits(13.0)),
        (RDNA4, "s_cvt_f16_f32 s0, s1", "s0", 0x4200),
        (RDNA4, "v_s_rcp_f32 s0, -4.0", "s0", f32_bits(-0.25)),
        (RDNA4, "s_cmp_lt_f32 s0, s1\ns_cselect_b32 s0, 5, 6", "s0", 5),
        (RDNA4, "s_mul_u64 s[0:1], s[2:3], 16", "s[0:1]", 0xF_FFFF_FFF0),
        (RDNA4, "s_add_co_u32 s0, s2, 1\ns_add_co_ci_u32 s0, 0, 0", "s0", 1),
        (RDNA4, "v_max_num_f32 v0, s2, 1.0", "v0", f32_bits(1.0)),
        (RDNA4, "v_maximum_f32 v0, s2, 1.0\nv_cmp_u_f32 s0, v0, v0", "s0", 2**32 - 1),
        (RDNA4, "v_cvt_f32_bf8 v0, v1 byte_sel:1", "v0", f32_bits(2.0)),
        (CDNA4, "v_bitop3_b32 v0, v1, 0xf, 1 bitop3:0xea", "v0", 0x3),
        (CDNA4, "v_cvt_pk_bf16_f32 v0, s1, 1.0", "v0", 0x3F80_4040),
        (CDNA4, "v_ashr_pk_u8_i32 v0, v1, s2, 1", "v0", 0x7FF5_00FF),
        (CDNA4, "v_cvt_scalef32_pk_f16_fp4 v0, v1, 4.0 op_sel:[1,0,0]", "v0", 0x4800_0000),
        (CDNA4, "v_cvt_scalef32_f32_fp8 v0, v1, s1 op_sel:[1,0,0]", "v0", f32_bits(4.0)),
        (CDNA2, "v_mad_f32 v0, s1, s1, 1.0", "v0", f32_bits(10.0)),
    ],
)
def test_instructions_of_one_architecture(machine, line, register, result):
    wave = Wave(machine, s0=1.0, s1=3.0, s2=2**32 - 1, s3=0, v1=0x4032)
    assert wave.run(line)[register] == result


@pytest.mark.parametrize(
    ("span", "rows"), [(16, ([0, 4, 2, 6], [1, 5, 3, 7])), (32, ([0, 1, 4, 5], [2, 3, 6, 7]))]
)
def test_rows_are_swapped_between_two_registers(span, rows):
    wave = Wave(CDNA4, v0=LANES // 16, v1=LANES // 16 + 4).run(f"v_permlane{span}_swap_b32 v0, v1")
    assert (wave.lanes("v0")[::16].tolist(), wave.lanes("v1")[::16].tolist()) == rows


def test_cdna2_reaches_scratch_through_a_buffer_whose_scalar_offset_counts_a_whole_wave():
    wave = Wave(CDNA2, s0=np.uint32(SCRATCH_DESCRIPTOR), s4=8 * 64, v0=LANES, v1=12).run("""
        buffer_store_dword v0, off, s[0:3], s4 offset:4
        buffer_load_dword v2, v1, s[0:3], 0 offen
    """)
    assert_array_equal(wave.lanes("v2"), LANES)


def test_a_wide_load_to_lds_gives_each_lane_four_words():
    wave = Wave(CDNA4, v0=16 * LANES[::-1] % 256, v1=4 * LANES, exec_lo=0xFFFF, exec_hi=0, m0=0)
    address, _ = wave.allocate(LANES)
    wave.set(s0=address).run("""
        global_load_lds_dwordx4 v0, s[0:1]
        s_mov_b64 exec, -1
        ds_read_b32 v2, v1
    """)
    assert_array_equal(wave.lanes("v2"), LANES.reshape(16, 4)[::-1].ravel())


def test_a_transposing_load_gives_each_lane_a_column():
    tile = np.arange(64, dtype=np.uint16).reshape(4, 16)
    wave = Wave(CDNA4, v0=8 * (LANES % 16), v2=np.tile(tile.reshape(16, 4), (4, 1)))
    wave.run("ds_write_b64 v0, v[2:3]\nds_read_b64_tr_b16 v[4:5], v0")
    assert_array_equal(wave.lanes("v4", np.uint16, 2)[16:32], tile.T)


def test_rdna4_wmma_shares_k_and_the_rows_between_two_halves_of_a_wave():
    a, b = np.random.default_rng(0).integers(-3, 4, (2, 16, 16))
    factors = np.zeros((2, 32, 8), np.float16)
    for i, k in np.ndindex(16, 16):
        factors[:, k // 4 % 2 * 16 + i, k // 8 * 4 + k % 4] = a[i, k], b[k, i]
    wave = Wave(RDNA4, v0=factors[0], v4=factors[1])
    wave.run("v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], 0")
    expected = np.concatenate([(a @ b)[:8].T, (a @ b)[8:].T])
    assert_array_equal(wave.lanes("v8", np.float32, 8), expected)


def test_scaled_mfma_mixes_formats_and_scales_each_run_of_32():
    rng = np.random.default_rng(0)
    a, b = rng.integers(-3, 4, (2, 16, 128))
    a_scales, b_scales = rng.integers(-2, 3, (2, 16, 4))
    fp4, fp8 = np.zeros((64, 32), ml_dtypes.float4_e2m1fn), np.zeros((64, 32), np.float32)
    for i, k in np.ndindex(16, 128):
        fp4[k // 32 * 16 + i, k % 32] = float(a[i, k])
        fp8[k // 16 % 4 * 16 + i, k // 64 * 16 + k % 16] = b[i, k]
    codes = fp4.view(np.uint8)
    wave = Wave(
        CDNA4,
        v0=codes[:, ::2] | codes[:, 1::2] << 4,
        v4=fp8.astype(ml_dtypes.float8_e4m3fn),
        v12=(a_scales.T.ravel() + 127 << 8).astype(np.uint32),
        v13=(b_scales.T.ravel() + 127 << 16).astype(np.uint32),
    ).run(
        "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[4:11], 0, v12, v13"
        " op_sel:[1,0,0] op_sel_hi:[0,1,0] cbsz:4"
    )
    product = (a * 2.0 ** a_scales.repeat(32, 1)) @ (b * 2.0 ** b_scales.repeat(32, 1)).T
    expected = product.reshape(4, 4, 16).swapaxes(1, 2).reshape(64, 4)
    assert_array_equal(wave.lanes("a0", np.float32, 4), expected)
