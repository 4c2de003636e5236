import numpy as np
import pytest

from tests.amdgpu.harness import CDNA3, WAVE64, Wave

ONES = 0xFFFFFFFF
EDGES = [0, 1, 31, 32, 0x7FFFFF, 0x800000, 2**31 - 1, 2**31, ONES]


def signed(value, width=32):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def operands(seed):
    """Three words for each lane, a third of them edge cases."""
    rng = np.random.default_rng(seed)
    words = rng.integers(2**32, size=(3, 64), dtype=np.uint32)
    return np.where(rng.random((3, 64)) < 1 / 3, rng.choice(np.uint32(EDGES), (3, 64)), words)


def permuted(a, b, selectors):
    source = (a << 32 | b).to_bytes(8, "little")
    choices = [*source, *(255 * (byte >> 7) for byte in source[1::2]), 0]
    picked = [choices[s] if s < 13 else 255 for s in selectors.to_bytes(4, "little")]
    return int.from_bytes(picked, "little")


# In Python's unbounded integers.
MODELS = {
    "v_sub_nc_u32 v3, v0, v1": lambda a, b, c: a - b,
    "v_subrev_nc_u32 v3, v0, v1": lambda a, b, c: b - a,
    "v_add_nc_u32 v3, v0, v1 clamp": lambda a, b, c: min(a + b, ONES),
    "v_sub_nc_u32 v3, v0, v1 clamp": lambda a, b, c: max(a - b, 0),
    "v_add_nc_i32 v3, v0, v1 clamp": lambda a, b, c: sorted(
        [-(2**31), signed(a) + signed(b), 2**31 - 1]
    )[1],
    "v_mul_lo_u32 v3, v0, v1": lambda a, b, c: a * b,
    "v_mul_hi_u32 v3, v0, v1": lambda a, b, c: a * b >> 32,
    "v_mul_hi_i32 v3, v0, v1": lambda a, b, c: signed(a) * signed(b) >> 32,
    "v_mad_u32_u24 v3, v0, v1, v2": lambda a, b, c: a % 2**24 * (b % 2**24) + c,
    "v_mad_i32_i24 v3, v0, v1, v2": lambda a, b, c: signed(a, 24) * signed(b, 24) + c,
    "v_mul_hi_i32_i24 v3, v0, v1": lambda a, b, c: signed(a, 24) * signed(b, 24) >> 32,
    "v_mad_i32_i16 v3, v0.h, v1.l, v2": lambda a, b, c: signed(a >> 16, 16) * signed(b, 16) + c,
    "v_lshlrev_b32 v3, v0, v1": lambda a, b, c: b << a % 32,
    "v_lshrrev_b32 v3, v0, v1": lambda a, b, c: b >> a % 32,
    "v_ashrrev_i32 v3, v0, v1": lambda a, b, c: signed(b) >> a % 32,
    "v_lshl_add_u32 v3, v0, v1, v2": lambda a, b, c: (a << b % 32) + c,
    "v_add_lshl_u32 v3, v0, v1, v2": lambda a, b, c: (a + b) << c % 32,
    "v_lshl_or_b32 v3, v0, v1, v2": lambda a, b, c: (a << b % 32) | c,
    "v_xad_u32 v3, v0, v1, v2": lambda a, b, c: (a ^ b) + c,
    "v_bfe_u32 v3, v0, v1, v2": lambda a, b, c: (a >> b % 32) % 2 ** (c % 32),
    "v_bfe_i32 v3, v0, v1, v2": lambda a, b, c: c % 32 and signed(signed(a) >> b % 32, c % 32),
    "v_bfi_b32 v3, v0, v1, v2": lambda a, b, c: c ^ (a & (b ^ c)),
    "v_alignbit_b32 v3, v0, v1, v2": lambda a, b, c: (a << 32 | b) >> c % 32,
    "v_med3_i32 v3, v0, v1, v2": lambda *all: sorted(map(signed, all))[1],
    "v_max3_u32 v3, v0, v1, v2": max,
    "v_minmax_i32 v3, v0, v1, v2": lambda a, b, c: max(min(signed(a), signed(b)), signed(c)),
    "v_sad_u32 v3, v0, v1, v2": lambda a, b, c: abs(a - b) + c,
    "v_bcnt_u32_b32 v3, v0, v1": lambda a, b, c: a.bit_count() + b,
    "v_clz_i32_u32 v3, v0": lambda a, b, c: 32 - a.bit_length() if a else -1,
    "v_ctz_i32_b32 v3, v0": lambda a, b, c: (a & -a).bit_length() - 1,
    "v_bfrev_b32 v3, v0": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
    "v_cvt_pk_u16_u32 v3, v0, v1": lambda a, b, c: min(a, 0xFFFF) | min(b, 0xFFFF) << 16,
    "v_and_b32 v3, 0x0f0f0f0f, v2\nv_perm_b32 v3, v0, v1, v3": lambda a, b, c: permuted(
        a, b, c & 0x0F0F0F0F
    ),
    "v_perm_b32 v3, v0, v1, 0x0c070004": lambda a, b, c: permuted(a, b, 0x0C070004),
    "v_perm_b32 v3, v0, v1, 0xff0b0908": lambda a, b, c: permuted(a, b, 0xFF0B0908),
}


@pytest.mark.parametrize("text", MODELS)
def test_operations_agree_with_unbounded_integers(text):
    a, b, c = words = operands(0)
    wave = Wave(WAVE64, v0=a, v1=b, v2=c).run(text)
    assert wave.lanes("v3").tolist() == [MODELS[text](*lane) % 2**32 for lane in words.T.tolist()]


@pytest.mark.parametrize(
    ("machine", "low", "high", "sign"),
    [
        (WAVE64, "v_add_co_u32", "v_add_co_ci_u32", 1),
        (WAVE64, "v_sub_co_u32", "v_sub_co_ci_u32", -1),
        (CDNA3, "v_add_co_u32", "v_addc_co_u32", 1),
        (CDNA3, "v_sub_co_u32", "v_subb_co_u32", -1),
    ],
)
def test_carries_chain_into_64_bit_sums(machine, low, high, sign):
    a, b = (np.ascontiguousarray(operands(seed)[:2].T).view(np.uint64)[:, 0] for seed in (1, 2))
    wave = Wave(machine, v0=a, v2=b).run(f"{low} v4, vcc, v0, v2\n{high} v5, vcc, v1, v3, vcc")
    exact = [x + sign * y for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    assert wave.lanes("v4", np.uint64).tolist() == [total % 2**64 for total in exact]
    assert wave["vcc"] == sum((total >> 64 & 1) << lane for lane, total in enumerate(exact))


@pytest.mark.parametrize(("kind", "read"), [("u", lambda x, width: x), ("i", signed)])
def test_widening_multiply_add_gives_65_bits(kind, read):
    a, b, _ = operands(3)
    c = np.ascontiguousarray(operands(4)[:2].T).view(np.uint64)[:, 0]
    wave = Wave(WAVE64, v0=a, v1=b, v2=c)
    wave.run(f"v_mad_{kind}64_{kind}32 v[4:5], s[0:1], v0, v1, v[2:3]")
    lanes = zip(a.tolist(), b.tolist(), c.tolist(), strict=True)
    exact = [read(x, 32) * read(y, 32) + read(z, 64) for x, y, z in lanes]
    assert wave.lanes("v4", np.uint64).tolist() == [total % 2**64 for total in exact]
    assert wave["s[0:1]"] == sum((total >> 64 & 1) << lane for lane, total in enumerate(exact))


def test_64_bit_shifts():
    wave = Wave(CDNA3, v0=np.uint64(2**63 + 3)).run("""
        v_ashrrev_i64 v[2:3], 33, v[0:1]
        v_lshl_add_u64 v[4:5], v[0:1], 2, -1
    """)
    assert (wave["v[2:3]"], wave["v[4:5]"]) == (2**64 - 2**30, 11)


def test_swap_exchanges_two_registers():
    wave = Wave(v0=1, v128=2).run("v_swap_b32 v0, v128")
    assert (wave["v0"], wave["v128"]) == (2, 1)
