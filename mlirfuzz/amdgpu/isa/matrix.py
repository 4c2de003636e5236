"""Matrix multiplication across a wave: WMMA, MFMA, their sparse forms and scaled MFMA.

All ignore EXEC. Products are summed in f64 and rounded once, unless the machine is to round as
RDNA3 does. The manuals leave open the order in which the hardware adds them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from mlirfuzz.amdgpu.chips import Architecture
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.dot_rounding import as_rdna3_rounds
from mlirfuzz.amdgpu.isa.operands import Reader, constant, register, register_index, word_reader
from mlirfuzz.amdgpu.isa.packed import element_types, unpack
from mlirfuzz.amdgpu.isa.small_floats import power_of_two
from mlirfuzz.amdgpu.matrix_layouts import (
    ANY_SMALL_FLOAT,
    ELEMENT_BITS,
    INSTRUCTIONS,
    MatrixProduct,
    layout,
)
from mlirfuzz.amdgpu.values import F64, I32, I64, TYPES, U8, U32, Value, field, with_field
from mlirfuzz.amdgpu.waves import Step, Waves

# By the value of `cbsz` for A, and of `blgp` for B.
_SMALL_FLOATS = ("fp8", "bf8", "fp6", "bf6", "fp4")
# So many elements along K share a scale.
_SCALED_RUN = 32


def translators(architecture: Architecture) -> dict[str, Callable[[Instruction], Step]]:
    products = INSTRUCTIONS[architecture.name]
    return {name: partial(_translate, matrices) for name, matrices in products.items()}


def _translate(matrices: MatrixProduct, instruction: Instruction) -> Step:
    machine = instruction.machine
    matrices, a_type, b_type = _with_modifiers(matrices, instruction)
    destination, a_text, b_text, last, *scales = instruction.operands
    a_order, b_order, d_places, copies = _places(
        machine.architecture.name, matrices, machine.wave_size
    )
    count = a_order.size // machine.wave_size
    if matrices.sparse:
        read_a = _sparse_fragment(instruction, a_type, count)
    else:
        read_a = _fragment(instruction, a_text, a_type, count)
    read_a = _arranged(read_a, a_order)
    read_b = _arranged(_fragment(instruction, b_text, b_type, count), b_order)
    if scales:
        read_a, read_b = _scaled(instruction, read_a, 0), _scaled(instruction, read_b, 1)

    result = matrices.result_type
    saturates = "clamp" in instruction.modifiers
    is_inexact = machine.rounds_as_rdna3 and result != "i32"

    def multiply_add(waves: Waves, addend: Value) -> Value:
        a, b = read_a(waves), read_b(waves)
        if is_inexact:
            copy, row, column = np.unravel_index(d_places, (copies, 16, 16))
            return as_rdna3_rounds(a[:, copy, row], b[:, copy, column], addend)
        product = a.astype(F64) @ b.astype(F64).swapaxes(2, 3)
        return _accumulate(product.reshape(len(a), -1).take(d_places, axis=1), addend, saturates)

    first, results = register_index(destination), d_places.shape[1]
    c_text = destination if matrices.sparse else last
    if copies == 1 or ELEMENT_BITS[result] > 16:
        read_c = _fragment(instruction, c_text, result, results)
        return lambda waves: _write(waves, first, multiply_add(waves, read_c(waves)))

    # On RDNA3 a 16-bit result still takes a register for each element, and `op_sel` picks the half.
    read_both_halves = _fragment(instruction, c_text, result, 2 * results)
    half = instruction.flags("op_sel", 3)[2]

    def write_halves(waves: Waves) -> None:
        d = multiply_add(waves, read_both_halves(waves)[..., half::2])
        for index in range(results):
            waves.vgprs[first + index] = with_field(waves.vgprs[first + index], half, d[..., index])

    return write_halves


def _with_modifiers(
    matrices: MatrixProduct, instruction: Instruction
) -> tuple[MatrixProduct, str, str]:
    """The product and the types of its factors, as the instruction's modifiers make them."""
    allowed = ["abid", "index_key"] if matrices.sparse else []
    if matrices.a_type == ANY_SMALL_FLOAT:
        instruction.allow("cbsz", "blgp", "op_sel", "op_sel_hi")
        a_type, b_type = (_SMALL_FLOATS[instruction.number(name)] for name in ("cbsz", "blgp"))
        return replace(matrices, a_type=a_type, b_type=b_type), a_type, b_type
    if matrices.a_type.startswith("iu"):
        instruction.allow("neg_lo", "clamp", *allowed)
        a_type, b_type = element_types(instruction, matrices.a_type)
        return matrices, a_type, b_type
    instruction.allow(*allowed, *(["op_sel"] if ELEMENT_BITS[matrices.result_type] == 16 else []))
    return matrices, matrices.a_type, matrices.b_type


@cache
def _places(
    architecture: str, matrices: MatrixProduct, wave_size: int
) -> tuple[Value, Value, Value, int]:
    """Where in a wave's fragments each element of A and of B is, and D's element for each lane.

    Each copy of the factors counts as a block of its own. Last comes the number of copies.
    """
    found = layout(architecture, matrices, wave_size)
    size, k = matrices.size, matrices.k
    copy = np.arange(wave_size)[:, None] * found.copies // wave_size
    a, b = (np.argsort(factor + copy * size * k, axis=None) for factor in (found.a, found.b))
    d = found.d + copy * size * size
    return a.reshape(-1, size, k), b.reshape(-1, size, k), d, found.copies


def _arranged(read: Reader, order: Value) -> Reader:
    """Reads a factor as an array of (waves, blocks, rows or columns, K)."""
    return lambda waves: read(waves).reshape(waves.shape[0], -1).take(order, axis=1)


def _fragment(instruction: Instruction, text: str, element: str, count: int) -> Reader:
    """Reads `count` elements from each lane, as an array of (waves, lanes, count)."""
    if register(text) is None:
        dtype = TYPES[element]
        value = np.asarray(constant(text, dtype)).reshape(1).view(dtype)[0]
        return lambda waves: np.full((*waves.shape, count), value)
    first = register_index(text)
    size, spare_bits = divmod(count * ELEMENT_BITS[element], 32)
    if spare_bits:
        raise unsupported(f"{instruction.mnemonic} in wave64")
    architecture = instruction.machine.architecture

    def read(waves: Waves) -> Value:
        words = np.empty((*waves.shape, size), U32)
        for word in range(size):
            words[..., word] = waves.vgprs[first + word]
        return unpack(words, element, architecture)

    return read


def _sparse_fragment(instruction: Instruction, element: str, count: int) -> Reader:
    """Expands a fragment that keeps two of every four elements, with two bits for each place."""
    _, text, _, indices = instruction.operands
    kept, index_set = count // 2, instruction.number("abid") + instruction.number("index_key")
    if count * (index_set + 1) > 32:
        raise unsupported(f"index set {index_set} of a sparse matrix")
    read_values, read_indices = _fragment(instruction, text, element, kept), word_reader(indices)
    shifts = count * index_set + 2 * np.arange(kept)

    def read(waves: Waves) -> Value:
        places = waves.spread(read_indices(waves))[..., None] >> shifts & 3
        values = read_values(waves).astype(F64)
        placed = np.where(places[..., None] == np.arange(4), values[..., None], 0)
        return placed.reshape(*waves.shape, kept // 2, 2, 4).sum(axis=3).reshape(*waves.shape, -1)

    return read


def _scaled(instruction: Instruction, read: Reader, factor: int) -> Reader:
    """Scales A or B. Each group of lanes holds, for every row, the scale of one run along K."""
    text = instruction.operands[4 + factor]
    if register(text) is None:
        raise unsupported(f"a constant scale in {instruction.mnemonic}")
    byte = instruction.flags("op_sel", 2)[factor] + 2 * instruction.flags("op_sel_hi", 2)[factor]
    read_word = word_reader(text)

    def read_scaled(waves: Waves) -> Value:
        matrix = read(waves).astype(F64)
        scales = power_of_two(field(waves.spread(read_word(waves)), byte, U8))
        by_row = scales.reshape(len(matrix), 1, -1, matrix.shape[2]).swapaxes(2, 3)
        return matrix * by_row.repeat(_SCALED_RUN, axis=3)

    return read_scaled


def _write(waves: Waves, first: int, fragment: Value) -> None:
    words = np.ascontiguousarray(fragment).view(U32)
    for word in range(words.shape[-1]):
        waves.vgprs[first + word] = words[..., word]


def _accumulate(product: Value, addend: Value, saturates: bool) -> Value:
    if addend.dtype != I32:
        return (product + addend.astype(F64)).astype(addend.dtype)
    total = product.astype(I64) + addend
    return (np.clip(total, -(2**31), 2**31 - 1) if saturates else total).astype(I32)
