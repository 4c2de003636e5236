"""Races and missing waits change the results and are named. Sound kernels are left alone."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu import Reordering
from tests.amdgpu.harness import CDNA3, CDNA4, RDNA4, WAVE32, examine

ITEMS = np.arange(128, dtype=np.uint32)
WORKGROUP = {"workgroup": (128, 1, 1)}

# Reverses the buffer through LDS. Each placeholder is a line that the kernel needs.
REVERSE = """
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v2, v1, s[0:1]
    {load_wait}
    ds_write_b32 v1, v2
    {write_wait}
    {barrier}
    v_xor_b32 v3, 508, v1
    ds_read_b32 v3, v3
    {read_wait}
    global_store_dword v1, v3, s[0:1]
"""
LINES = {
    "load_wait": "s_waitcnt vmcnt(0)",
    "write_wait": "s_waitcnt lgkmcnt(0)",
    "barrier": "s_barrier",
    "read_wait": "s_waitcnt lgkmcnt(0)",
}
RDNA4_LINES = {
    "load_wait": "s_wait_loadcnt_dscnt 0x3f",
    "write_wait": "s_wait_storecnt_dscnt 0x3f00",
    "barrier": "s_barrier_signal -1\ns_barrier_wait -1",
    "read_wait": "s_wait_dscnt 0",
}
each_isa = pytest.mark.parametrize(
    ("machine", "lines"), [(WAVE32, LINES), (CDNA3, LINES), (RDNA4, RDNA4_LINES)]
)


@each_isa
def test_a_sound_kernel_raises_no_alarm(machine, lines):
    result, hazard = examine(REVERSE.format(**lines), ITEMS, machine=machine, **WORKGROUP)
    assert (result.tolist(), hazard) == (ITEMS[::-1].tolist(), None)


@each_isa
@pytest.mark.parametrize(
    ("deleted", "what", "instructions"),
    [
        ("load_wait", "a missing wait", ["v1, v2`", "global_load"]),
        ("write_wait", "a missing wait", ["v3, v3`", "v1, v2`"]),
        ("barrier", "a race between waves on LDS", ["v1, v2`", "v3, v3`"]),
        ("read_wait", "a missing wait", ["global_store", "v3, v3`"]),
    ],
)
def test_each_deleted_line_is_caught_and_named(machine, lines, deleted, what, instructions):
    text = REVERSE.format(**{**lines, deleted: ""})
    result, hazard = examine(text, ITEMS, machine=machine, **WORKGROUP)
    assert (result != ITEMS[::-1]).any()
    assert hazard.what == what
    assert hazard.details.index(instructions[0]) < hazard.details.index(instructions[1])


def test_the_usual_orders_results_can_be_kept():
    text = REVERSE.format(**{**LINES, "barrier": ""})
    result, hazard = examine(text, ITEMS, keep=Reordering.KEEP_USUAL, **WORKGROUP)
    assert_array_equal(result, ITEMS[::-1])
    assert hazard


@pytest.mark.parametrize(
    ("machine", "between", "is_sound"),
    [
        (WAVE32, "global_load_dword v3, v1, s[0:1]\ns_waitcnt vmcnt(1)", True),
        (WAVE32, "global_load_dword v3, v1, s[0:1]\ns_waitcnt vmcnt(2)", False),
        # Only CDNA counts stores in order with loads.
        (CDNA3, "global_store_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(1)", True),
        (WAVE32, "global_store_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(1)", False),
        # A late load would overwrite what the move wrote.
        (WAVE32, "v_mov_b32 v2, 7\ns_waitcnt vmcnt(0)", False),
        # An early use whose result goes nowhere is harmless.
        (WAVE32, "v_mov_b32 v3, v2\ns_waitcnt vmcnt(0)", True),
    ],
)
def test_a_wait_covers_only_what_its_count_allows(machine, between, is_sound):
    text = f"""
        v_lshlrev_b32 v1, 2, v0
        global_load_dword v2, v1, s[0:1]
        {between}
        global_store_dword v1, v2, s[0:1]
    """
    assert (examine(text, ITEMS, machine=machine)[1] is None) == is_sound


def test_scalar_loads_may_complete_out_of_order():
    text = """
        s_load_b32 s5, s[0:1], 4
        s_load_b32 s6, s[0:1], 8
        s_waitcnt lgkmcnt(1)
        v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, s5
        global_store_b32 v0, v1, s[0:1]
    """
    assert "s_load_b32 s5" in examine(text, ITEMS)[1].details


def test_a_load_stays_in_flight_where_waves_come_together_again():
    text = """
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v2, 0
        v_cmp_gt_u32 vcc_lo, 32, v0
        s_cbranch_vccz skip
        global_load_b32 v2, v1, s[0:1]
    skip:
        global_store_b32 v1, v2, s[0:1]
    """
    assert examine(text, ITEMS, **WORKGROUP)[1].what == "a missing wait"


@pytest.mark.parametrize(("in_flight", "is_sound"), [(1, True), (2, False)])
def test_a_load_to_lds_is_visible_only_after_its_wait(in_flight, is_sound):
    text = f"""
        v_lshlrev_b32 v1, 2, v0
        s_mov_b32 m0, 0
        global_load_lds_dword v1, s[0:1]
        s_mov_b32 m0, 256
        global_load_lds_dword v1, s[0:1]
        s_waitcnt vmcnt({in_flight})
        ds_read_b32 v2, v1
        s_waitcnt lgkmcnt(0)
        global_store_dword v1, v2, s[0:1]
    """
    result, hazard = examine(text, ITEMS, machine=CDNA4, workgroup=(64, 1, 1))
    assert (result == ITEMS).all() == (hazard is None) == is_sound


INCREMENT = """
    v_mov_b32 v0, 0
    global_load_b32 v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    {between}
    v_add_nc_u32 v1, 1, v1
    global_store_b32 v0, v1, s[0:1]
"""


@pytest.mark.parametrize("between", ["", "s_barrier"])
def test_no_barrier_orders_workgroups(between):
    result, hazard = examine(INCREMENT.format(between=between), np.uint32([0]), grid=(2, 1, 1))
    assert (result[0], hazard.what) == (2, "a race between workgroups on global memory")


@pytest.mark.parametrize(("value", "is_sound"), [("5", True), ("v0", False)])
def test_writes_race_only_if_their_values_differ(value, is_sound):
    text = f"""
        v_and_b32 v1, 31, v0
        v_lshlrev_b32 v1, 2, v1
        v_mov_b32 v2, {value}
        global_store_b32 v1, v2, s[0:1]
    """
    assert (examine(text, ITEMS, **WORKGROUP)[1] is None) == is_sound
