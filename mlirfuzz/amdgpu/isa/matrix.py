"""Matrix multiplication across a wave: RDNA3's WMMA, CDNA3's MFMA and its sparse form.

All three ignore EXEC. Products are summed in f64 and rounded once; the manuals leave open the
order in which the hardware adds them.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.dot_rounding import as_rdna3_rounds
from mlirfuzz.amdgpu.isa.operands import Reader, constant, register, register_index, word_reader
from mlirfuzz.amdgpu.isa.packed import element_types, unpack
from mlirfuzz.amdgpu.values import F64, I32, I64, TYPES, U32, Value, with_field
from mlirfuzz.amdgpu.waves import Step, Waves


def _element_bits(element: str) -> int:
    return 4 if element in ("i4", "u4") else 8 * TYPES[element].itemsize


def _fragment(text: str, element: str, count: int) -> Reader:
    """Reads `count` elements from each lane, as an array of (waves, lanes, count)."""
    if register(text) is None:
        dtype = TYPES[element]
        value = np.asarray(constant(text, dtype)).reshape(1).view(dtype)[0]
        return lambda waves: np.full((*waves.shape, count), value)
    first, size = register_index(text), count * _element_bits(element) // 32

    def read(waves: Waves) -> Value:
        words = np.empty((*waves.shape, size), U32)
        for word in range(size):
            words[..., word] = waves.vgprs[first + word]
        return unpack(words, element)

    return read


def _write(waves: Waves, first: int, fragment: Value) -> None:
    words = np.ascontiguousarray(fragment).view(U32)
    for word in range(words.shape[-1]):
        waves.vgprs[first + word] = words[..., word]


def _accumulate(product: Value, addend: Value, saturate: bool = False) -> Value:
    if addend.dtype != I32:
        return (product + addend.astype(F64)).astype(addend.dtype)
    total = product.astype(I64) + addend
    return (np.clip(total, -(2**31), 2**31 - 1) if saturate else total).astype(I32)


def _wmma(instruction: Instruction) -> Step:
    """D = A B + C on 16x16 matrices.

    Every 16 lanes hold a copy of A, a row to a lane, and of B, a column to a lane. With `n`
    copies, copy `g` computes the rows g, g + n, ... of D, one to a register.
    """
    _, _, result, _, element = instruction.name.split("_")
    is_narrow = TYPES[result].itemsize == 2
    instruction.allow(
        *(["op_sel"] if is_narrow else ["neg_lo", "clamp"] if result == "i32" else [])
    )
    destination, a_text, b_text, c_text = instruction.operands
    a_type, b_type = element_types(instruction, element)
    copies = instruction.machine.wave_size // 16
    rows = 16 // copies
    read_a, read_b = _fragment(a_text, a_type, 16), _fragment(b_text, b_type, 16)
    # A 16-bit result still takes a register for each element, and `op_sel` picks the half.
    read_c = _fragment(c_text, result, 2 * rows if is_narrow else rows)
    half = instruction.flags("op_sel", 3)[2]
    first, saturate = register_index(destination), "clamp" in instruction.modifiers
    copy = np.arange(copies)[:, None]
    own_rows = 16 * copy + copy + copies * np.arange(rows)

    def multiply_add(waves: Waves, addend: Value) -> Value:
        if instruction.machine.rounds_as_rdna3 and result != "i32":
            a = read_a(waves)[:, own_rows].repeat(16, axis=1)
            return as_rdna3_rounds(a, read_b(waves)[:, :, None], addend)
        a = read_a(waves)[:, own_rows].astype(F64)
        b = read_b(waves).astype(F64).reshape(-1, copies, 16, 16)
        product = (b @ a.swapaxes(2, 3)).reshape(*waves.shape, rows)
        return _accumulate(product, addend, saturate)

    def step(waves: Waves) -> None:
        if not is_narrow:
            _write(waves, first, multiply_add(waves, read_c(waves)))
            return
        d = multiply_add(waves, read_c(waves)[..., half::2])
        for row in range(rows):
            waves.vgprs[first + row] = with_field(waves.vgprs[first + row], half, d[..., row])

    return step


def _mfma(instruction: Instruction) -> Step:
    """D = A B + C with square D, for one or several independent blocks. A may be sparse.

    Consecutive lanes hold the rows of A and the columns of B, block after block. Where that leaves
    lanes over, they hold the next run along K.
    """
    _, family, result, shape, *elements = instruction.name.split("_")
    blocks = int(elements.pop(0)[:-1]) if elements[0][0].isdigit() else 1
    is_sparse = family == "smfmac"
    instruction.allow(*(["abid"] if is_sparse else []))
    destination, a_text, b_text, last = instruction.operands
    n, _, k = map(int, shape.split("x"))
    depth = blocks * n * k // 64
    layout = _result_layout(blocks, n, run=1 if result == "f64" else 4)
    if is_sparse:
        read_a = _sparse_fragment(a_text, elements[0], depth, last, instruction.number("abid"))
    else:
        read_a = _fragment(a_text, elements[0], depth)
    read_b = _fragment(b_text, elements[-1], depth)
    read_c = _fragment(destination if is_sparse else last, result, layout.shape[1])
    first = register_index(destination)

    def matrices(fragment: Value) -> Value:
        runs = fragment.astype(F64).reshape(-1, k // depth, blocks * n, depth)
        return runs.swapaxes(1, 2).reshape(-1, n, k)

    def step(waves: Waves) -> None:
        product = matrices(read_a(waves)) @ matrices(read_b(waves)).swapaxes(1, 2)
        dealt = product.reshape(waves.shape[0], -1).take(layout, axis=1)
        _write(waves, first, _accumulate(dealt, read_c(waves)))

    return step


@cache
def _result_layout(blocks: int, n: int, run: int) -> Value:
    """For each lane and each of its results, a flat index into (blocks, rows, columns).

    A lane keeps to one column. Runs of rows are dealt out to groups of `n` lanes in turn.
    """
    numbers = np.arange(blocks * n * n).reshape(blocks, n // run, run, n)
    if n * n // run < 64:
        # Blocks too small to fill a register lie side by side in it.
        numbers = numbers.swapaxes(0, 1)
    return numbers.reshape(-1, 64 // n, run, n).transpose(1, 3, 0, 2).reshape(64, -1)


def _sparse_fragment(text: str, element: str, count: int, indices: str, index_set: int) -> Reader:
    """Expands a fragment that keeps two of every four elements, with two bits for each place."""
    kept = count // 2
    if count * (index_set + 1) > 32:
        raise unsupported(f"index set {index_set} of a sparse matrix")
    read_values, read_indices = _fragment(text, element, kept), word_reader(indices)
    shifts = count * index_set + 2 * np.arange(kept)

    def read(waves: Waves) -> Value:
        places = waves.spread(read_indices(waves))[..., None] >> shifts & 3
        values = read_values(waves).astype(F64)
        placed = np.where(places[..., None] == np.arange(4), values[..., None], 0)
        return placed.reshape(*waves.shape, kept // 2, 2, 4).sum(axis=3).reshape(*waves.shape, -1)

    return read


_SMALL_FLOATS = ("fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8")
# The result, the factors, and K for a dense 16x16 result. A 32x32 result halves K, and sparsity
# doubles it.
_MFMA_TYPES = [
    ("f32", "f32", 4),
    ("f32", "f16", 16),
    ("f32", "bf16", 16),
    ("i32", "i8", 32),
    *(("f32", factors, 32) for factors in _SMALL_FLOATS),
]

TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    **{
        f"v_wmma_{result}_16x16x16_{element}": _wmma
        for result, element in [
            ("f32", "f16"), ("f32", "bf16"), ("f16", "f16"), ("bf16", "bf16"),
            ("i32", "iu8"), ("i32", "iu4"),
        ]
    },
    **{
        f"v_{family}_{result}_{n}x{n}x{k * density * 16 // n}_{factors}": _mfma
        for family, density in (("mfma", 1), ("smfmac", 2))
        for result, factors, k in _MFMA_TYPES
        for n in (16, 32)
    },
    **{
        f"v_mfma_{result}_{n}x{n}x{k}_{64 // n}b_{factors}": _mfma
        for result, factors, k in [
            ("f32", "f32", 1), ("f32", "f16", 4), ("f32", "bf16", 4), ("i32", "i8", 4),
        ]
        for n in (4, 16, 32)
    },
    "v_mfma_f64_16x16x4_f64": _mfma,
    "v_mfma_f64_4x4x4_4b_f64": _mfma,
}  # fmt: skip
