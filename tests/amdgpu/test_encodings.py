"""Halves of registers, SDWA, dual issue, and what happens to anything unknown."""

from itertools import product

import numpy as np
import pytest

from mlirfuzz.amdgpu import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.disassembler import Disassembler
from mlirfuzz.amdgpu.isa import scalar, vector
from tests.amdgpu.assembler import assemble
from tests.amdgpu.harness import CDNA3, WAVE32, Wave

REGISTERS = {"v0": 0x00050003, "v1": 0x80F00010, "v2": 0xAAAABBBB, "s0": 0x00070001}


@pytest.mark.parametrize(
    ("machine", "line", "result"),
    [
        (WAVE32, "v_add_nc_u16 v2.l, v0.l, v1.l", 0xAAAA0013),
        (WAVE32, "v_add_nc_u16 v2.h, v0.h, v1.l", 0x0015BBBB),
        (WAVE32, "v_add_nc_u16 v2.l, s0, v1.l op_sel:[1,0,0]", 0xAAAA0017),
        (WAVE32, "v_mov_b16 v2.h, v1.l", 0x0010BBBB),
        (WAVE32, "v_add_f16 v2.l, 0x4000, v0.l", 0xAAAA4000),
        (WAVE32, "v_mul_f16_e64 v2.h, 2.0, -4.0", 0xC800BBBB),
        (WAVE32, "v_fmac_f16_e64 v2.h, 0, 0", 0xAAAABBBB),
        (WAVE32, "v_ashrrev_i16 v2.l, 20, v1.h", 0xAAAAF80F),
        (CDNA3, "v_add_u16 v2, v0, v1", 0x00000013),
        (CDNA3, "v_mad_legacy_u16 v2, v0, v1, 1", 0x00000031),
        (CDNA3, "v_mad_u16 v2, v0, v1, 1", 0xAAAA0031),
        (CDNA3, "v_mad_u16 v2, v0, v1, 1 op_sel:[1,0,0,1]", 0x0051BBBB),
    ],
)
def test_16_bit_operations_use_the_right_halves(machine, line, result):
    assert Wave(machine, **REGISTERS).run(line)["v2"] == result


@pytest.mark.parametrize(
    ("operands", "selections", "result"),
    [
        ("v0, v1", "dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:BYTE_2", 0xF5),
        ("v0, sext(v1)", "dst_sel:DWORD dst_unused:UNUSED_PAD src1_sel:BYTE_2", 0x0004FFF3),
        ("v0, v1", "dst_sel:BYTE_1 dst_unused:UNUSED_PAD", 0x00001300),
        ("v0, v1", "dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", 0xAAAA13BB),
        ("v0, v1", "dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src1_sel:BYTE_2", 0xFFFFF300),
    ],
)
def test_sdwa_selects_parts_of_registers(operands, selections, result):
    wave = Wave(CDNA3, **REGISTERS).run(f"v_add_u32_sdwa v2, {operands} {selections}")
    assert wave["v2"] == result


def test_dual_issue_reads_before_it_writes():
    wave = Wave(v0=1, v1=2, v2=3, vcc_lo=0b10)
    wave.run("v_dual_mov_b32 v0, v1 :: v_dual_cndmask_b32 v1, v0, v2")
    assert (wave["v0"], wave.lanes("v1")[:2].tolist()) == (2, [1, 3])


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("v_cubeid_f32 v0, v1, v2, v3", "instruction v_cubeid_f32"),
        ("s_sendmsg sendmsg(MSG_INTERRUPT)", "instruction s_sendmsg"),
        ("v_add_f32 v0, v1, v2 mul:2", "modifier mul of v_add_f32_e64"),
        ("v_add_co_u32 v0, s0, v1, v2 clamp", "modifier clamp of v_add_co_u32"),
        ("buffer_load_b32 v0, v1, s[0:3], 0 idxen", "modifier idxen of buffer_load_b32"),
        ("ds_store_b32 v0, v1 gds", "modifier gds of ds_store_b32"),
        ("s_mov_b32 s0, ttmp0", "operand ttmp0"),
        (".long 0xffffffff", "an encoding that LLVM cannot disassemble"),
    ],
)
def test_anything_unknown_is_refused_by_name(line, named):
    with pytest.raises(GpuFault) as caught:
        Wave().run(line)
    assert (caught.value.kind, caught.value.what) == (GpuFaultKind.UNSUPPORTED, named)


def test_unknown_code_that_is_never_reached_does_no_harm():
    assert Wave().run("s_branch over\n.long 0xffffffff\nover: s_mov_b32 s0, 1")["s0"] == 1


def test_a_zero_constant_in_an_unused_source_is_ignored():
    code = int.from_bytes(assemble("v_mul_lo_u32 v0, 0, v2", WAVE32)[:8], "little") | 0x80 << 50
    decoded = Disassembler("gfx1100", WAVE32.llvm_features).first_instruction(
        code.to_bytes(8, "little")
    )
    assert decoded == ("v_mul_lo_u32 v0, 0, v2", 8)


def test_every_operation_gives_its_declared_types_for_uniform_and_varying_sources():
    rng = np.random.default_rng(0)
    for name, operation in (scalar.OPERATIONS | vector.OPERATIONS).items():
        arrays = [
            rng.random((2, 4)) < 0.5
            if dtype.kind == "b"
            else np.frombuffer(rng.bytes(8 * dtype.itemsize), dtype).reshape(2, 4)
            for dtype in operation.source_types
        ]
        for sources in product(*[(array, array[0, 0]) for array in arrays]):
            with np.errstate(all="ignore"):
                results = operation.compute(*sources)
            results = results if isinstance(results, tuple) else (results,)
            assert [result.dtype for result in results] == operation.result_types, name
