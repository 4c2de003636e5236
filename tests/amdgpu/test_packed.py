import ml_dtypes
import numpy as np
import pytest

from tests.amdgpu.harness import CDNA3, WAVE32, Wave


def word(elements, dtype):
    return np.array(elements, dtype).view(np.uint32)[0]


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("v_pk_add_f16 v2, v0, v1", [11, 22]),
        ("v_pk_add_f16 v2, v0, v1 op_sel:[1,0] op_sel_hi:[0,0]", [12, 11]),
        ("v_pk_add_f16 v2, v0, v1 neg_lo:[1,0] neg_hi:[0,1]", [9, -18]),
        ("v_pk_mul_f16 v2, v0, 4.0 op_sel_hi:[1,0]", [4, 8]),
        ("v_pk_mul_f16 v2, v0, 4.0", [4, 0]),
        ("v_pk_fma_f16 v2, v0, v1, v0", [11, 42]),
        ("v_fma_mixlo_f16 v2, v0, v1, 0.5 op_sel:[1,0,0] op_sel_hi:[1,1,0]", [20.5, 7]),
        ("v_fma_mixhi_f16 v2, -v0, v1, 0.5 op_sel_hi:[1,1,1]", [7, -9.5]),
        ("v_dot2_f16_f16 v2.l, v0, v1, v2.l", [57, 7]),
    ],
)
def test_f16_pairs(line, result):
    wave = Wave(v0=word([1, 2], "f2"), v1=word([10, 20], "f2"), v2=word([7, 7], "f2")).run(line)
    assert wave.lanes("v2", np.float16)[0].tolist() == result


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("v_pk_add_u16 v2, v0, v1", [0, -32768]),
        ("v_pk_add_i16 v2, v0, v1 clamp", [0, 32767]),
        ("v_pk_max_i16 v2, v0, v1", [1, 32767]),
        ("v_pk_ashrrev_i16 v2, 8, v0 op_sel_hi:[0,1]", [-1, 127]),
        ("v_pk_sub_i16 v2, v1, -1", [2, 2]),
    ],
)
def test_i16_pairs_do_not_carry_into_each_other(line, result):
    wave = Wave(v0=word([-1, 32767], "i2"), v1=word([1, 1], "i2")).run(line)
    assert wave.lanes("v2", np.int16)[0].tolist() == result


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("v_pk_mul_f32 v[0:1], v[0:1], v[2:3]", [10, 40]),
        ("v_pk_fma_f32 v[0:1], v[0:1], v[2:3], 1.0 op_sel:[1,0,0] op_sel_hi:[0,1,0]", [21, 21]),
        ("v_pk_mov_b32 v[0:1], v[0:1], v[2:3] op_sel:[1,0]", [2, 10]),
    ],
)
def test_f32_pairs(line, result):
    wave = Wave(CDNA3, v0=1.0, v1=2.0, v2=10.0, v3=20.0).run(line)
    assert wave.lanes("v0", np.float32, 2)[0].tolist() == result


@pytest.mark.parametrize(
    ("machine", "line", "result"),
    [
        (WAVE32, "v_dot4_i32_iu8 v2, v0, v1, v2 neg_lo:[1,1,0]", 100 - 2 - 6 + 3),
        (WAVE32, "v_dot4_i32_iu8 v2, v0, v1, v2 neg_lo:[0,1,0]", 100 + 510 - 6 + 3),
        (WAVE32, "v_dot4_u32_u8 v2, v0, v1, v2", 100 + 510 + 506 + 3),
        (WAVE32, "v_dot4_u32_u8 v2, v0, v1, -1 clamp", 2**32 - 1),
        (WAVE32, "v_dot8_i32_iu4 v2, v0, v1, v2 neg_lo:[1,1,0]", 100 - 2 - 6 + 3),
        (CDNA3, "v_dot4c_i32_i8 v2, v0, v1", 100 - 2 - 6 + 3),
        (CDNA3, "v_dot2_i32_i16 v2, v0, v1, v2", 100 + 767 * -766 + 3),
    ],
)
def test_integer_dot_products(machine, line, result):
    wave = Wave(machine, v0=word([-1, 2, 3, 0], "i1"), v1=word([2, -3, 1, 0], "i1"), v2=100)
    assert wave.run(line)["v2"] == result % 2**32


@pytest.mark.parametrize(
    ("dtype", "line", "result"),
    [
        (np.float16, "v_dot2_f32_f16 v2, v0, v1, v2", 50.5),
        (np.float16, "v_dot2_f32_f16 v2, v0, v1, v2 neg_lo:[1,0,1]", 29.5),
        (np.float16, "v_dot2acc_f32_f16 v2, v0, v1", 50.5),
        (ml_dtypes.bfloat16, "v_dot2_f32_bf16 v2, v0, v1, v2", 50.5),
    ],
)
def test_float_dot_products(dtype, line, result):
    wave = Wave(v0=word([1, 2], dtype), v1=word([10, 20], dtype), v2=0.5).run(line)
    assert wave.lanes("v2", np.float32)[0] == result
