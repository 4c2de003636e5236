import numpy as np
import pytest

from tests.amdgpu.harness import CDNA3, WAVE32, WAVE64, Wave

KEPT = 999


def wave_of_lane_numbers(machine, **registers):
    """v0 holds 100 more than the lane's number, so that a 0 can be told from lane 0."""
    lanes = np.arange(machine.wave_size, dtype=np.uint32)
    return Wave(machine, v0=100 + lanes, v1=KEPT, v2=lanes, **registers)


@pytest.mark.parametrize(
    ("machine", "line", "expected"),
    [
        (WAVE32, "v_mov_b32 v1, v0 quad_perm:[1,0,3,3]", {0: 101, 5: 104, 6: 107, 7: 107}),
        (WAVE32, "v_mov_b32 v1, v0 row_shl:2", {0: 102, 14: KEPT, 16: 118}),
        (WAVE32, "v_mov_b32 v1, v0 row_shr:2 bound_ctrl:1", {1: 0, 2: 100, 17: 0}),
        (WAVE32, "v_mov_b32 v1, v0 row_ror:1", {0: 115, 17: 116}),
        (WAVE32, "v_mov_b32 v1, v0 row_mirror", {0: 115, 17: 130}),
        (WAVE32, "v_mov_b32 v1, v0 row_half_mirror", {0: 107, 9: 114}),
        (WAVE32, "v_mov_b32 v1, v0 row_share:3", {0: 103, 31: 119}),
        (
            WAVE32,
            "v_mov_b32 v1, v0 row_xmask:5 row_mask:2 bank_mask:1",
            {0: KEPT, 16: 121, 20: KEPT},
        ),
        (WAVE32, "v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,1]", {0: 107, 15: 109}),
        (WAVE32, "v_sub_nc_u32 v1, v0, v2 row_mirror", {0: 115, 15: 85}),
        (
            CDNA3,
            "v_mov_b32 v1, v0 row_bcast:15 row_mask:0xa",
            {0: KEPT, 16: 115, 32: KEPT, 63: 147},
        ),
        (CDNA3, "v_mov_b32 v1, v0 row_bcast:31 row_mask:0xc", {31: KEPT, 32: 131, 63: 131}),
        (CDNA3, "v_mov_b32 v1, v0 wave_shr:1", {0: KEPT, 16: 115}),
        (WAVE32, "v_permlane16_b32 v1, v0, 0x12, 3", {0: 102, 1: 101, 8: 103, 16: 118}),
        (WAVE32, "v_permlanex16_b32 v1, v0, -1, -1", {0: 131, 16: 115}),
        (WAVE64, "v_permlanex16_b32 v1, v0, 0, 0", {32: 148, 63: 132}),
        (WAVE64, "v_permlane64_b32 v1, v0", {0: 132, 63: 131}),
        (WAVE32, "v_permlane64_b32 v1, v0", {0: KEPT}),
        (CDNA3, "v_mul_u32_u24 v2, 8, v2\nds_bpermute_b32 v1, v2, v0 offset:4", {1: 103, 20: 141}),
        (WAVE64, "v_mul_u32_u24 v2, 8, v2\nds_bpermute_b32 v1, v2, v0", {20: 108, 33: 134}),
        (CDNA3, "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)", {1: 117, 33: 149}),
        (CDNA3, "ds_swizzle_b32 v1, v0 offset:swizzle(REVERSE,8)", {1: 106}),
        (CDNA3, "ds_swizzle_b32 v1, v0 offset:swizzle(BROADCAST,4,2)", {5: 106}),
        (CDNA3, 'ds_swizzle_b32 v1, v0 offset:swizzle(BITMASK_PERM,"01pip")', {53: 147}),
        (
            WAVE64,
            "v_mbcnt_lo_u32_b32 v1, -1, 0\nv_mbcnt_hi_u32_b32 v1, 5, v1",
            {7: 7, 34: 33, 63: 34},
        ),
    ],
)
def test_each_lane_reads_the_lane_that_the_pattern_names(machine, line, expected):
    result = wave_of_lane_numbers(machine).run(line).lanes("v1")
    assert {lane: result[lane] for lane in expected} == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("v_mov_b32 v1, v0 row_shl:1", KEPT),
        ("v_mov_b32 v1, v0 row_shl:1 bound_ctrl:1", 0),
        ("v_mov_b32 v1, v0 row_shl:1 fi:1", 101),
        ("v_permlane16_b32 v1, v0, 1, 0", KEPT),
        ("v_permlane16_b32 v1, v0, 1, 0 op_sel:[0,1]", 0),
        ("v_permlane16_b32 v1, v0, 1, 0 op_sel:[1,0]", 101),
        ("ds_bpermute_b32 v1, v2, v0 offset:4", 0),
    ],
)
def test_reading_an_inactive_lane(line, expected):
    assert wave_of_lane_numbers(WAVE32, exec_lo=1).run(line)["v1"] == expected


def test_single_lanes_are_read_and_written_whatever_exec_says():
    wave = wave_of_lane_numbers(WAVE32, exec_lo=0b11000).run("""
        v_readfirstlane_b32 s0, v0
        v_readlane_b32 s1, v0, 39
        v_writelane_b32 v1, s0, 1
    """)
    assert (wave["s0"], wave["s1"]) == (103, 107)
    assert wave.lanes("v1")[:4].tolist() == [KEPT, 103, KEPT, KEPT]


@pytest.mark.parametrize(
    ("machine", "text"),
    [
        (WAVE32, "s_mov_b32 m0, s0\nv_movrels_b32 v0, v1\nv_movreld_b32 v4, v0"),
        (
            CDNA3,
            """
            s_set_gpr_idx_on s0, gpr_idx(SRC0)
            v_mov_b32 v0, v1
            s_set_gpr_idx_off
            s_set_gpr_idx_on s0, gpr_idx(DST)
            v_mov_b32 v4, v0
            s_set_gpr_idx_off
            """,
        ),
    ],
)
def test_registers_can_be_indexed_at_run_time(machine, text):
    wave = Wave(machine, s0=2, v1=1, v2=2, v3=3, v4=4).run(text + "\nv_mov_b32 v7, v1")
    assert [wave[name] for name in ("v0", "v4", "v6", "v7")] == [3, 4, 3, 1]
