import math

import numpy as np
import pytest

from tests.amdgpu.harness import CDNA3, WAVE32, WAVE64, Wave

LESS, EQUAL, GREATER, UNORDERED = 1, 2, 4, 8


@pytest.mark.parametrize(
    ("relation", "holds_when"),
    [
        ("lt", LESS),
        ("eq", EQUAL),
        ("le", LESS | EQUAL),
        ("gt", GREATER),
        ("lg", LESS | GREATER),
        ("ge", GREATER | EQUAL),
        ("o", LESS | EQUAL | GREATER),
        ("u", UNORDERED),
        ("nge", LESS | UNORDERED),
        ("nlg", EQUAL | UNORDERED),
        ("ngt", LESS | EQUAL | UNORDERED),
        ("nle", GREATER | UNORDERED),
        ("neq", LESS | GREATER | UNORDERED),
        ("nlt", GREATER | EQUAL | UNORDERED),
    ],
)
def test_float_relations(relation, holds_when):
    values = np.resize(np.float32([0, 1, 2, math.nan]), 32)
    wave = Wave(v0=values, exec_lo=0xF).run(f"v_cmp_{relation}_f32 s0, v0, 1.0")
    assert wave["s0"] == holds_when


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("v_cmp_lt_i32 vcc_lo, v0, v2", True),
        ("v_cmp_lt_u32 vcc_lo, v0, v2", False),
        ("v_cmp_lt_i64 vcc_lo, v[0:1], v[2:3]", False),
        ("v_cmp_lt_i16 vcc_lo, v0.l, v2.l", True),
        ("v_cmp_lt_i16 vcc_lo, v0.h, v2.l", True),
        ("v_cmp_lt_u16 vcc_lo, v0.h, v2.l", False),
    ],
)
def test_integer_relations_heed_width_and_sign(line, holds):
    assert Wave(v0=2**31, v1=0, v2=np.uint64(1)).run(line)["vcc"] == holds * 0xFFFFFFFF


@pytest.mark.parametrize("index", range(10))
def test_each_class_bit_matches_one_kind_of_value(index):
    nans = np.uint32([0x7F800001, 0x7FC00000]).view(np.float32)
    numbers = np.float32([-math.inf, -1, -1e-40, -0.0, 0, 1e-40, 1, math.inf])
    wave = Wave(v0=np.resize(np.concatenate([nans, numbers]), 32), v1=1 << index, exec_lo=0x3FF)
    assert wave.run("v_cmp_class_f32 vcc_lo, v0, v1")["vcc"] == 1 << index


@pytest.mark.parametrize(
    ("machine", "line", "vcc"),
    [
        (WAVE32, "v_cmpx_gt_u32 3, v0", 0),
        (WAVE64, "v_cmpx_gt_u32 3, v0", 0),
        (CDNA3, "v_cmpx_gt_u32 vcc, 3, v0", 0b111),
    ],
)
def test_cmpx_writes_exec_and_only_on_cdna3_a_mask(machine, line, vcc):
    wave = Wave(machine, v0=np.arange(machine.wave_size, dtype=np.uint32), vcc=np.uint64(0))
    wave.run(line)
    assert (wave["exec"], wave["vcc"]) == (0b111, vcc)


def test_a_mask_selects_in_both_halves_of_a_wave64():
    wave = Wave(WAVE64, s0=np.uint64(2**63 + 2)).run("v_cndmask_b32 v0, 0, 1, s[0:1]")
    assert wave.lanes("v0").nonzero()[0].tolist() == [1, 63]
