"""Whole launches: positions, branches that part waves, barriers and endless loops."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu import GpuFault, GpuFaultKind, scheduler
from mlirfuzz.amdgpu.dispatch import WaveOrder
from tests.amdgpu.harness import CODE_START, WAVE32, Wave, code_of, launch

any_order = pytest.mark.parametrize("order", WaveOrder)


@any_order
def test_every_work_item_learns_its_position(order):
    # 45 work-items leave the second wave of each workgroup partly empty.
    result = launch(
        """
        v_and_b32 v1, 0x3ff, v0
        v_bfe_u32 v2, v0, 10, 10
        v_bfe_u32 v3, v0, 20, 10
        v_mad_u32_u24 v4, s4, 3, s3
        v_mad_u32_u24 v4, v4, 2, s2
        v_mad_u32_u24 v4, v4, 3, v3
        v_mad_u32_u24 v4, v4, 3, v2
        v_mad_u32_u24 v4, v4, 5, v1
        v_lshlrev_b32 v4, 2, v4
        v_mov_b32 v5, 1
        global_atomic_add_u32 v4, v5, s[0:1]
        """,
        np.zeros(2 * 3 * 100 * 45, np.uint32),
        grid=(2, 3, 100),
        workgroup=(5, 3, 3),
        order=order,
    )
    assert (result == 1).all()


@any_order
def test_waves_that_part_keep_their_own_registers(order):
    # Workgroup n loops n times, and calls a function in every other round.
    result = launch(
        """
            v_mov_b32 v1, v0
            s_mov_b32 s5, s2
        loop:
            s_cmp_eq_u32 s5, 0
            s_cbranch_scc1 done
            v_add_nc_u32 v1, 1, v1
            s_sub_u32 s5, s5, 1
            s_bitcmp1_b32 s5, 0
            s_cbranch_scc0 loop
            s_getpc_b64 s[6:7]
        here:
            s_add_u32 s6, s6, function - here
            s_swappc_b64 s[8:9], s[6:7]
            s_branch loop
        function:
            v_add_nc_u32 v1, 100, v1
            s_setpc_b64 s[8:9]
        done:
            v_lshl_add_u32 v0, s2, 5, v0
            v_lshlrev_b32 v0, 2, v0
            global_store_b32 v0, v1, s[0:1]
        """,
        np.zeros(7 * 32, np.uint32),
        grid=(7, 1, 1),
        order=order,
    )
    n = np.arange(7)[:, None]
    assert_array_equal(result.reshape(7, 32), np.arange(32) + n + n // 2 * 100)


def reverse_through_lds(order, groups):
    return launch(
        """
        v_lshlrev_b32 v1, 2, v0
        v_lshl_add_u32 v2, s2, 7, v0
        ds_store_b32 v1, v2
        s_barrier
        v_sub_nc_u32 v1, 508, v1
        ds_load_b32 v3, v1
        v_lshlrev_b32 v2, 2, v2
        global_store_b32 v2, v3, s[0:1]
        """,
        np.zeros(groups * 128, np.uint32),
        grid=(groups, 1, 1),
        workgroup=(128, 1, 1),
        order=order,
    )


@any_order
@pytest.mark.parametrize("groups", [2, 100, 1500])
def test_a_barrier_orders_the_waves_of_a_workgroup(order, groups):
    expected = np.arange(groups * 128).reshape(groups, 128)[:, ::-1].ravel()
    assert_array_equal(reverse_through_lds(order, groups), expected)


@any_order
def test_a_barrier_does_not_wait_for_waves_that_have_ended(order):
    result = launch(
        """
            v_cmp_gt_u32 vcc_lo, 32, v0
            s_cbranch_vccz end
            s_barrier
            v_lshlrev_b32 v1, 2, v0
            global_store_b32 v1, v0, s[0:1]
        end:
        """,
        np.zeros(32, np.uint32),
        workgroup=(96, 1, 1),
        order=order,
    )
    assert_array_equal(result, np.arange(32))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("again: s_branch again", GpuFaultKind.STEP_LIMIT),
        ("again: s_barrier\ns_cmp_eq_u32 s2, 1\ns_cbranch_scc1 again", GpuFaultKind.STEP_LIMIT),
        ("s_trap 2", GpuFaultKind.TRAP),
        ("s_setpc_b64 s[20:21]", GpuFaultKind.OUT_OF_BOUNDS),
    ],
)
def test_a_kernel_that_goes_astray_is_stopped(text, kind):
    with pytest.raises(GpuFault) as caught:
        launch(text, np.uint32([0]), grid=(2, 1, 1), steps=1000)
    assert caught.value.kind is kind


def test_running_out_of_time_is_not_blamed_on_the_kernel():
    with pytest.raises(GpuFault) as caught:
        scheduler.run(
            [Wave().waves], code_of("", WAVE32), CODE_START, scheduler.Limits(cpu_deadline=0)
        )
    assert caught.value.kind is GpuFaultKind.TOO_SLOW
