import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.values import POISON
from tests.amdgpu.harness import CDNA3, WAVE32, Wave

BYTES = np.arange(0x80, 0x100, dtype=np.uint8)
RAW_BUFFER, UNCHECKED_BUFFER = 0x31027000, 0x21027000


def wave_with(array, machine=WAVE32, **registers):
    """A wave with the address of a copy of `array` in s[0:1], and the copy."""
    wave = Wave(machine, **registers)
    address, contents = wave.allocate(array)
    return wave.set(s0=address), contents


def lane_offsets(step, size=32):
    return np.arange(size, dtype=np.uint32) * step


@pytest.mark.parametrize(
    ("machine", "load", "result"),
    [
        (WAVE32, "b32", 0x84838281),
        (WAVE32, "u8", 0x81),
        (WAVE32, "i8", 0xFFFFFF81),
        (WAVE32, "u16", 0x8281),
        (WAVE32, "i16", 0xFFFF8281),
        (WAVE32, "d16_b16", 0xAAAA8281),
        (WAVE32, "d16_i8", 0xAAAAFF81),
        (WAVE32, "d16_hi_u8", 0x0081AAAA),
        (CDNA3, "dword", 0x84838281),
        (CDNA3, "sbyte", 0xFFFFFF81),
        (CDNA3, "ushort", 0x8281),
        (CDNA3, "sshort", 0xFFFF8281),
    ],
)
def test_loads_extend_and_need_no_alignment(machine, load, result):
    wave, _ = wave_with(BYTES, machine, v0=3, v1=0xAAAAAAAA)
    assert wave.run(f"global_load_{load} v1, v0, s[0:1] offset:-2")["v1"] == result


@pytest.mark.parametrize(
    ("store", "stored"),
    [
        ("b8 v0, v1", [1]),
        ("d16_hi_b16 v0, v1", [3, 4]),
        ("b64 v0, v[1:2]", [1, 2, 3, 4, 5, 6, 7, 8]),
    ],
)
def test_stores_write_only_their_bytes_from_active_lanes(store, stored):
    wave, memory = wave_with(np.zeros(16, np.uint8), v0=lane_offsets(1), exec_lo=0b10)
    wave.set(v1=0x04030201, v2=0x08070605).run(f"global_store_{store}, s[0:1]")
    assert memory.tolist() == [0, *stored] + [0] * (15 - len(stored))


def test_lanes_of_one_instruction_may_reach_different_buffers():
    wave = Wave()
    (first, a), (second, b) = wave.allocate(np.uint32([1])), wave.allocate(np.uint32([2]))
    wave.set(v0=np.resize([first, second], 32)).run("""
        global_load_b32 v2, v[0:1], off
        v_add_nc_u32 v2, 10, v2
        global_store_b32 v[0:1], v2, off
    """)
    assert (a[0], b[0]) == (11, 12)


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("global_store_b8 v0, v0, s[0:1] offset:10", "store outside any buffer"),
        ("global_store_b32 v0, v0, s[0:1] offset:7", "store outside any buffer"),
        ("global_load_u8 v1, v0, s[0:1] offset:-1", "load outside any buffer"),
        ("global_load_u8 v1, v0, s[0:1] offset:64", "load outside any buffer"),
        ("global_load_u8 v1, v[8:9], off", "load outside any buffer"),
        ("s_load_b32 s2, s[0:1], 64", "load outside any buffer"),
        ("ds_store_b32 v0, v0 offset:253", "store outside LDS"),
        ("scratch_store_b32 v0, v0, off offset:64", "store outside scratch"),
    ],
)
def test_a_stray_access_is_reported_with_its_instruction(line, what):
    wave, _ = wave_with(np.zeros(10, np.uint8), v0=0)
    with pytest.raises(GpuFault) as caught:
        wave.run(line)
    assert (caught.value.kind, caught.value.what) == (GpuFaultKind.OUT_OF_BOUNDS, what)
    assert line.split()[0] in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        "v_mov_b32 v1, v9",
        "v_mov_b32 v1, s9",
        "ds_load_b32 v1, v0",
        "ds_load_b32 v1, v0 offset:4000",
        "scratch_load_b32 v1, v0, off",
        "global_load_b32 v1, v0, s[0:1] offset:60",
    ],
)
def test_what_was_never_written_reads_as_poison(line):
    wave, _ = wave_with(np.zeros(10, np.uint8), v0=0, v1=0)
    assert wave.run(line)["v1"] == POISON


def test_inactive_lanes_may_hold_any_address():
    wave, _ = wave_with(BYTES, v0=lane_offsets(2**20), v1=0, exec_lo=1)
    assert wave.run("global_load_u8 v1, v0, s[0:1]").lanes("v1")[:2].tolist() == [0x80, 0]


def test_scalar_loads_add_a_register_and_an_immediate():
    wave, _ = wave_with(np.arange(32, dtype=np.uint32), s2=8)
    wave.run("s_load_b64 s[4:5], s[0:1], s2 offset:4\ns_load_b32 s0, s[0:1], 0x7c")
    assert (wave["s4"], wave["s5"], wave["s0"]) == (3, 4, 31)


@pytest.mark.parametrize(
    ("machine", "suffix", "flags"), [(WAVE32, "b64", RAW_BUFFER), (CDNA3, "dwordx2", 0x27000)]
)
def test_buffer_accesses_are_cut_off_word_by_word(machine, suffix, flags):
    wave, memory = wave_with(np.arange(1, 9, dtype=np.uint32), machine, s2=12, s3=flags)
    wave.set(v0=lane_offsets(8, machine.wave_size), v4=70, v5=80).run(f"""
        buffer_load_{suffix} v[2:3], v0, s[0:3], 0 offen
        buffer_store_{suffix} v[4:5], v0, s[0:3], 0 offen
    """)
    assert wave.lanes("v2", registers=2)[:3].tolist() == [[1, 2], [3, 0], [0, 0]]
    assert memory.tolist() == [70, 80, 70, 4, 5, 6, 7, 8]


def test_a_buffer_descriptor_can_turn_the_range_check_off():
    wave, _ = wave_with(BYTES, s2=1, s3=UNCHECKED_BUFFER, s4=5)
    assert wave.run("buffer_load_u8 v0, off, s[0:3], s4 offset:2")["v0"] == 0x87


def test_a_descriptor_that_overstates_its_buffer_does_not_hide_an_overrun():
    wave, _ = wave_with(BYTES, s2=1000, s3=RAW_BUFFER)
    with pytest.raises(GpuFault, match="4 bytes at offset 128 of a buffer of 128 bytes"):
        wave.run("buffer_store_b32 v0, off, s[0:3], 0 offset:128")


def test_a_structured_buffer_is_refused():
    wave = Wave(s0=0, s1=16 << 16, s2=4, s3=RAW_BUFFER)
    with pytest.raises(GpuFault, match="unsupported: a buffer descriptor with a stride"):
        wave.run("buffer_load_b32 v0, off, s[0:3], 0")


def test_lds_is_shared_and_two_address_forms_count_elements():
    wave = Wave(v0=lane_offsets(4), v1=lane_offsets(1), v2=lane_offsets(1) + 100).run("""
        ds_store_2addr_b32 v0, v1, v2 offset1:32
        v_mov_b32 v4, 4
        ds_load_2addr_b64 v[4:7], v4 offset0:1 offset1:16
    """)
    assert wave.lanes("v4", registers=4)[0].tolist() == [3, 4, 101, 102]


def test_scratch_is_private_to_each_lane():
    wave = Wave(v0=lane_offsets(1), v1=4, s0=8).run("""
        scratch_store_b32 v1, v0, s0
        scratch_load_b32 v2, off, off offset:12
    """)
    assert_array_equal(wave.lanes("v2"), lane_offsets(1))


def test_flat_addresses_reach_all_three_memories():
    wave, _ = wave_with(np.uint32([7]), v0=0, v1=8, v2=9)
    wave.run("""
        ds_store_b32 v0, v1
        scratch_store_b32 v0, v2, off
        s_mov_b64 s[2:3], src_shared_base
        s_mov_b64 s[4:5], src_private_base
    """)
    wave.set(v4=np.resize(np.uint64([wave["s[0:1]"], wave["s[2:3]"], wave["s[4:5]"]]), 32))
    assert wave.run("flat_load_b32 v3, v[4:5]").lanes("v3")[:3].tolist() == [7, 8, 9]


def test_a_load_can_go_straight_to_lds():
    wave, _ = wave_with(np.arange(64, dtype=np.uint32), CDNA3, m0=0, v1=0)
    wave.set(v0=lane_offsets(4, 64)[::-1])
    wave.run("global_load_lds_dword v0, s[0:1]\nds_read_b32 v1, v1 offset:8")
    assert wave["v1"] == 61


@pytest.mark.parametrize(
    ("machine", "line"),
    [
        (WAVE32, "global_atomic_add_u32 v2, v0, v1, s[0:1] glc"),
        (CDNA3, "global_atomic_add v2, v0, v1, s[0:1] sc0"),
        (WAVE32, "buffer_atomic_add_u32 v2, off, s[0:3], 0 glc"),
    ],
)
def test_atomic_lanes_see_each_others_updates(machine, line):
    wave, memory = wave_with(np.uint32([0]), machine, v0=0, v1=1, v2=1, s2=4, s3=RAW_BUFFER)
    assert sorted(wave.run(line).lanes("v2")) == list(range(machine.wave_size))
    assert memory[0] == machine.wave_size


def test_one_lane_wins_a_compare_and_swap():
    wave, memory = wave_with(np.uint32([0]), v0=0, v1=lane_offsets(1) + 1, v2=0)
    old = wave.run("global_atomic_cmpswap_b32 v3, v0, v[1:2], s[0:1] glc").lanes("v3")
    assert (old == 0).nonzero()[0].tolist() == [memory[0] - 1]


def test_lds_atomics():
    wave = Wave(v0=0, v1=lane_offsets(1)).run("""
        ds_store_b32 v0, v0
        ds_add_u32 v0, v1
        ds_max_rtn_i32 v2, v0, v1
    """)
    assert wave["v2"] == sum(range(32))
