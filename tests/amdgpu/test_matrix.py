"""Operands are laid out element by element, as AMD's matrix instruction calculator gives them."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlirfuzz.amdgpu.values import TYPES
from tests.amdgpu.harness import CDNA3, WAVE32, WAVE64, Wave


def matrices(n, k):
    rng = np.random.default_rng(0)
    return rng.integers(-3, 4, (n, k)), rng.integers(-3, 4, (k, n)), rng.integers(-9, 10, (n, n))


def registers(first, fragment, file="v"):
    count = fragment[0].nbytes // 4
    return f"{file}{first}" if count == 1 else f"{file}[{first}:{first + count - 1}]"


def wmma_accumulator(matrix, size, dtype):
    fragment = np.zeros((size, 256 // size), dtype)
    for (i, j), value in np.ndenumerate(matrix):
        fragment[(16 * i + j) % size, 16 * i // size] = value
    return fragment


@pytest.mark.parametrize("machine", [WAVE32, WAVE64])
@pytest.mark.parametrize(
    ("name", "dtype", "result", "modifiers"),
    [
        ("f32_16x16x16_f16", np.float16, np.float32, ""),
        ("f32_16x16x16_bf16", ml_dtypes.bfloat16, np.float32, ""),
        ("i32_16x16x16_iu8", np.int8, np.int32, "neg_lo:[1,1,0]"),
    ],
)
def test_wmma_multiplies_whatever_exec_says(machine, name, dtype, result, modifiers):
    a, b, c = matrices(16, 16)
    size = machine.wave_size
    rows, columns = (np.tile(x, (size // 16, 1)).astype(dtype) for x in (a, b.T))
    addend = wmma_accumulator(c, size, result)
    operands = [registers(32, addend), registers(0, rows), registers(8, columns)]
    wave = Wave(machine, v0=rows, v8=columns, v16=addend, exec_lo=1)
    wave.run(f"v_wmma_{name} {', '.join(operands)}, {registers(16, addend)} {modifiers}")
    assert_array_equal(
        wave.lanes("v32", result, 256 // size), wmma_accumulator(a @ b + c, size, result)
    )


def test_wmma_reads_bytes_as_unsigned_unless_told():
    wave = Wave(v0=np.full((32, 16), -1, np.int8), v4=np.full((32, 16), -2, np.int8))
    wave.run("v_wmma_i32_16x16x16_iu8 v[8:15], v[0:3], v[4:7], 1 neg_lo:[0,1,0]")
    assert (wave.lanes("v8", np.int32, 8) == 16 * 255 * -2 + 1).all()


@pytest.mark.parametrize("half", [0, 1])
def test_wmma_with_a_narrow_result_uses_one_half_of_each_register(half):
    a, b, c = matrices(16, 16)
    addend = wmma_accumulator(c, 32, np.float16).repeat(2, axis=1)
    wave = Wave(
        v0=np.tile(a, (2, 1)).astype("f2"), v8=np.tile(b.T, (2, 1)).astype("f2"), v16=addend
    )
    wave.run(f"v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23] op_sel:[0,0,{half}]")
    expected = addend.copy()
    expected[:, half::2] = wmma_accumulator(a @ b + c, 32, np.float16)
    assert_array_equal(wave.lanes("v16", np.float16, 8), expected)


def mfma_factor(matrix, dtype):
    n, k = matrix.shape
    depth = n * k // 64
    fragment = np.zeros((64, depth), np.float32)
    for (i, position), value in np.ndenumerate(matrix):
        fragment[position // depth * n + i, position % depth] = value
    return fragment.astype(dtype)


def mfma_accumulator(matrix, dtype):
    n, height = len(matrix), 1 if dtype == np.float64 else 4
    fragment = np.zeros((64, n * n // 64), dtype)
    for (i, j), value in np.ndenumerate(matrix):
        band = i // height
        fragment[band % (64 // n) * n + j, band // (64 // n) * height + i % height] = value
    return fragment


def shape_and_types(name, machine=CDNA3):
    result, shape, *factors = name.split("_")
    n, _, k = map(int, shape.split("x"))
    return n, k, *map(machine.architecture.element_type, (factors[0], factors[-1], result))


@pytest.mark.parametrize(
    "name",
    [
        "f32_16x16x4_f32",
        "f32_32x32x2_f32",
        "f32_16x16x16_f16",
        "f32_32x32x8_bf16",
        "i32_16x16x32_i8",
        "i32_32x32x16_i8",
        "f32_16x16x32_fp8_bf8",
        "f64_16x16x4_f64",
    ],
)
def test_mfma_multiplies_into_accumulation_registers(name):
    n, k, a_type, b_type, result = shape_and_types(name)
    a, b, c = matrices(n, k)
    rows, columns = mfma_factor(a, a_type), mfma_factor(b.T, b_type)
    addend = mfma_accumulator(c, result)
    d = registers(0, addend, "a")
    wave = Wave(CDNA3, v0=rows, v4=columns, a0=addend)
    wave.run(f"v_mfma_{name} {d}, {registers(0, rows)}, {registers(4, columns)}, {d}")
    expected = mfma_accumulator(a @ b + c, result)
    assert_array_equal(wave.lanes("a0", result, addend[0].nbytes // 4), expected)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        # The lane and the register of row i and column j of block b.
        ("f32_4x4x1_16b_f32", lambda b, i, j: (4 * b + j, i)),
        ("f32_16x16x4_4b_f16", lambda b, i, j: (16 * (i // 4) + j, 4 * b + i % 4)),
        ("i32_32x32x4_2b_i8", lambda b, i, j: (i // 4 % 2 * 32 + j, 16 * b + i // 8 * 4 + i % 4)),
        ("f64_4x4x4_4b_f64", lambda b, i, j: (16 * i + 4 * b + j, 0)),
    ],
)
def test_mfma_multiplies_several_blocks_at_once(name, place):
    result, shape, blocks, element = name.split("_")
    (n, _, k), blocks = map(int, shape.split("x")), int(blocks[:-1])
    a, b = np.random.default_rng(0).integers(-3, 4, (2, blocks, n, k))
    rows, columns = (mfma_factor(x.reshape(-1, k), TYPES[element]) for x in (a, b))
    expected = np.zeros((64, blocks * n * n // 64), TYPES[result])
    for index, value in np.ndenumerate(a @ b.swapaxes(1, 2)):
        expected[place(*index)] = value
    operands = registers(0, expected, "a"), registers(0, rows), registers(4, columns)
    wave = Wave(CDNA3, v0=rows, v4=columns).run(f"v_mfma_{name} {', '.join(operands)}, 0")
    got = wave.lanes("a0", TYPES[result], expected[0].nbytes // 4)
    assert_array_equal(got.reshape(64, -1), expected)


@pytest.mark.parametrize("index_set", [0, 1])
@pytest.mark.parametrize("name", ["f32_16x16x32_f16", "f32_32x32x16_bf16", "i32_16x16x64_i8"])
def test_smfmac_places_two_of_every_four_elements(name, index_set):
    n, k, a_type, b_type, result = shape_and_types(name)
    a, b, c = matrices(n, k)
    kept = a[:, : k // 2]
    orders = np.random.default_rng(1).random((n, k // 4, 4)).argsort()
    places = np.sort(orders[..., :2]).reshape(n, -1)
    dense = np.zeros_like(a)
    np.put_along_axis(dense, np.arange(k // 2) // 2 * 4 + places, kept, axis=1)
    pairs = mfma_factor(places, np.uint32)
    count = pairs.shape[1]
    indices = (pairs << 2 * (np.arange(count) + count * index_set)).sum(axis=1).astype(np.uint32)
    addend = mfma_accumulator(c, result)
    wave = Wave(CDNA3, v0=mfma_factor(kept, a_type), v4=mfma_factor(b.T, b_type), v8=indices)
    wave.set(v16=addend)
    wave.run(f"v_smfmac_{name} {registers(16, addend)}, v[0:1], v[4:7], v8 abid:{index_set}")
    expected = mfma_accumulator(dense @ b + c, result)
    assert_array_equal(wave.lanes("v16", result, addend.shape[1]), expected)
