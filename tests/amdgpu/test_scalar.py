import numpy as np
import pytest

from tests.amdgpu.harness import CDNA3, Wave

ONES = 0xFFFFFFFF


@pytest.mark.parametrize(
    ("instruction", "a", "b", "result", "scc"),
    [
        ("s_add_u32", ONES, 2, 1, 1),
        ("s_add_u32", 2**31 - 1, 1, 2**31, 0),
        ("s_add_i32", ONES, 2, 1, 0),
        ("s_add_i32", 2**31 - 1, 1, 2**31, 1),
        ("s_sub_u32", 1, 2, ONES, 1),
        ("s_sub_i32", 2**31, 1, 2**31 - 1, 1),
        ("s_addc_u32", ONES, 0, 0, 1),
        ("s_subb_u32", 5, 5, ONES, 1),
        ("s_lshl2_add_u32", 2**30 + 1, 3, 7, 1),
        ("s_min_i32", -1, 1, ONES, 1),
        ("s_min_u32", -1, 1, 1, 0),
        ("s_max_i32", -1, 1, 1, 0),
        ("s_and_not1_b32", 0b1100, 0b1010, 0b0100, 1),
        ("s_or_not1_b32", 0, ONES, 0, 0),
        ("s_xnor_b32", 1, 3, ONES - 2, 1),
        ("s_lshl_b32", 1, 33, 2, 1),
        ("s_lshr_b32", 2**31, 31, 1, 1),
        ("s_ashr_i32", 2**31, 31, ONES, 1),
        ("s_bfe_u32", 0xABCD, 0x80004, 0xBC, 1),
        ("s_bfe_i32", 0xABCD, 0x80004, 0xFFFFFFBC, 1),
        ("s_bfe_i32", 0x80000000, 0x200000, 0x80000000, 1),
        ("s_bfe_i32", ONES, 4, 0, 0),
        ("s_absdiff_i32", 3, 10, 7, 1),
        # These leave SCC as it was.
        ("s_mul_i32", 2**31, 2, 0, 1),
        ("s_mul_hi_u32", ONES, 2, 1, 1),
        ("s_mul_hi_i32", ONES, 2, ONES, 1),
        ("s_bfm_b32", 3, 4, 0x70, 1),
        ("s_cselect_b32", 7, 8, 7, 1),
        ("s_pack_lh_b32_b16", 0x11112222, 0x33334444, 0x33332222, 1),
    ],
)
def test_binary_operations(instruction, a, b, result, scc):
    wave = Wave(s0=a, s1=b, scc=1).run(f"{instruction} s2, s0, s1")
    assert (wave["s2"], wave["scc"]) == (result, scc)


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("s_movk_i32 s2, 0x8000", 0xFFFF8000),
        ("s_addk_i32 s2, 0xfffe", 8),
        ("s_mulk_i32 s2, 0xffff", 2**32 - 10),
        ("s_brev_b32 s2, 6", 0x60000000),
        ("s_bcnt1_i32_b64 s2, -1", 64),
        ("s_clz_i32_u32 s2, 1", 31),
        ("s_clz_i32_u64 s2, 1", 63),
        ("s_clz_i32_u32 s2, 0", ONES),
        ("s_ctz_i32_b32 s2, 40", 3),
        ("s_cls_i32 s2, -4", 30),
        ("s_sext_i32_i8 s2, 0x180", 0xFFFFFF80),
        ("s_bitset0_b32 s2, 1", 8),
        ("s_mov_b32 s2, 1.0", 0x3F800000),
        ("s_mov_b32 s2, 0.15915494", 0x3E22F983),
    ],
)
def test_unary_operations_and_immediates(line, result):
    assert Wave(s2=10).run(line)["s2"] == result


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("s_mov_b64 s[2:3], -1", 2**64 - 1),
        ("s_mov_b64 s[2:3], 0xfffffff0", 0xFFFFFFF0),
        ("s_mov_b64 s[2:3], 1.0", 0x3FF << 52),
        ("s_mov_b64 s[2:3], 0.15915494309189532", 0x3FC45F306DC9C882),
        ("s_lshl_b64 s[2:3], s[0:1], 1", 2),
        ("s_ashr_i64 s[2:3], s[0:1], 62", 2**64 - 2),
        ("s_bfe_i64 s[2:3], s[0:1], 0x200000", 1),
    ],
)
def test_64_bit_operations(line, result):
    assert Wave(s0=np.uint64(2**63 + 1)).run(line)["s[2:3]"] == result


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("s_cmp_lt_i32 s0, 0", True),
        ("s_cmp_lt_u32 s0, 0", False),
        ("s_cmp_lg_u64 s[0:1], -1", True),
        ("s_cmpk_eq_i32 s0, 0xffff", True),
        ("s_cmpk_eq_u32 s0, 0xffff", False),
        ("s_bitcmp1_b64 s[0:1], 32", False),
    ],
)
def test_comparisons(line, holds):
    assert Wave(s0=-1, s1=0, scc=not holds).run(line)["scc"] == holds


def test_saving_exec_narrows_later_writes():
    wave = Wave(s0=0b0110, v0=0).run("s_and_saveexec_b32 s0, s0\nv_mov_b32 v0, 1")
    assert (wave["s0"], wave["exec"]) == (ONES, 0b0110)
    assert wave.lanes("v0").nonzero()[0].tolist() == [1, 2]


def test_cdna3_spellings_mean_the_same():
    wave = Wave(CDNA3, s0=np.uint64(2**40 + 1)).run("""
        s_mov_b64 exec, 1
        s_andn2_saveexec_b64 s[2:3], s[0:1]
        s_ff1_i32_b64 s4, exec
    """)
    assert (wave["s[2:3]"], wave["exec"], wave["s4"]) == (1, 2**40, 40)
