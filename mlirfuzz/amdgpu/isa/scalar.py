"""The scalar ALU."""

import operator
from dataclasses import replace

import numpy as np

from mlirfuzz.amdgpu.isa import bitwise, float_mode, scalar_float
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import reader, writer
from mlirfuzz.amdgpu.isa.operation import Function, Operation, assignment, evaluator, op, uniform
from mlirfuzz.amdgpu.values import I8, I16, I32, U16, U32, U64, Value, field, join
from mlirfuzz.amdgpu.waves import Step

_LOGIC: dict[str, Function] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "and_not0": lambda a, b: ~a & b,
    "or_not0": lambda a, b: ~a | b,
    "and_not1": lambda a, b: a & ~b,
    "or_not1": lambda a, b: a | ~b,
}
_RELATIONS = bitwise.RELATIONS | {"lg": operator.ne}


def _tested(signature: str, compute: Function) -> Operation:
    """An operation that also sets SCC to whether its result is nonzero."""

    def compute_and_test(*sources: Value) -> tuple[Value, Value]:
        result = compute(*sources)
        return result, result != 0

    return op(f"{signature} scc", compute_and_test)


def _save_exec(type_name: str, combine: Function) -> Operation:
    def compute(mask: Value, old: Value) -> tuple[Value, Value, Value]:
        new = combine(mask, old)
        return old, new, new != 0

    return op(f"{type_name} {type_name}@exec -> {type_name} {type_name}@exec scc", compute)


def _add_signed(a: Value, b: Value) -> tuple[Value, Value]:
    total = a + b
    return total, (a ^ total) & (b ^ total) >= 2**31


def _subtract_signed(a: Value, b: Value) -> tuple[Value, Value]:
    difference = a - b
    return difference, (a ^ b) & (a ^ difference) >= 2**31


def _shift_and_add(count: int) -> Operation:
    def compute(a: Value, b: Value) -> tuple[Value, Value]:
        total = (a.astype(U64) << count) + b
        return total.astype(U32), total >= 2**32

    return op("u32 u32 -> u32 scc", compute)


def _select(a: Value, b: Value, condition: Value) -> Value:
    if condition.ndim == 0:
        return a if condition else b
    return np.where(condition, a, b)


def _extract(value: Value, spec: Value) -> Value:
    return bitwise.extract(value, spec, spec >> 16 & 0x7F)


def _bit(like: Value, index: Value) -> Value:
    return bitwise.shift_left(like.dtype.type(1), index)


def _pack(low_half: int, high_half: int) -> Operation:
    return uniform("b32", 2, lambda a, b: join(field(a, low_half, U16), field(b, high_half, U16)))


def _by_width(n: int) -> dict[str, Operation]:
    b, i = f"b{n}", f"i{n}"
    return {
        f"s_mov_{b}": uniform(b, 1, lambda a: a),
        f"s_cmov_{b}": op(f"{b} {b}@dst scc -> {b}", _select),
        f"s_cselect_{b}": op(f"{b} {b} scc -> {b}", _select),
        f"s_not_{b}": _tested(f"{b} -> {b}", operator.invert),
        **{f"s_{name}_{b}": _tested(f"{b} {b} -> {b}", f) for name, f in _LOGIC.items()},
        **{f"s_{name}_saveexec_{b}": _save_exec(b, f) for name, f in _LOGIC.items()},
        f"s_lshl_{b}": _tested(f"{b} u32 -> {b}", bitwise.shift_left),
        f"s_lshr_{b}": _tested(f"{b} u32 -> {b}", bitwise.shift_right),
        f"s_ashr_{i}": _tested(f"{i} u32 -> {i}", bitwise.shift_right),
        f"s_bfe_u{n}": _tested(f"{b} u32 -> {b}", _extract),
        f"s_bfe_{i}": _tested(f"{i} u32 -> {i}", _extract),
        f"s_bfm_{b}": op(
            f"u32 u32 -> {b}",
            lambda width, offset: bitwise.shift_left(
                bitwise.low_ones((width & n - 1).astype(f"uint{n}")), offset
            ),
        ),
        f"s_brev_{b}": uniform(b, 1, bitwise.reverse_bits),
        f"s_bcnt1_i32_{b}": _tested(f"{b} -> u32", bitwise.count_ones),
        f"s_ctz_i32_{b}": op(f"{b} -> i32", bitwise.trailing_zeros),
        f"s_clz_i32_u{n}": op(f"{b} -> i32", bitwise.leading_zeros),
        f"s_bitset0_{b}": op(f"u32 {b}@dst -> {b}", lambda index, a: a & ~_bit(a, index)),
        f"s_bitset1_{b}": op(f"u32 {b}@dst -> {b}", lambda index, a: a | _bit(a, index)),
        f"s_bitcmp0_{b}": op(f"{b} u32 -> scc", lambda a, index: a & _bit(a, index) == 0),
        f"s_bitcmp1_{b}": op(f"{b} u32 -> scc", lambda a, index: a & _bit(a, index) != 0),
    }


OPERATIONS: dict[str, Operation] = {
    **scalar_float.OPERATIONS,
    **_by_width(32),
    **_by_width(64),
    "s_add_u32": op("u32 u32 -> u32 scc", bitwise.add_with_carry),
    "s_addc_u32": op("u32 u32 scc -> u32 scc", bitwise.add_with_carry),
    "s_sub_u32": op("u32 u32 -> u32 scc", bitwise.subtract_with_borrow),
    "s_subb_u32": op("u32 u32 scc -> u32 scc", bitwise.subtract_with_borrow),
    "s_add_i32": op("b32 b32 -> b32 scc", _add_signed),
    "s_sub_i32": op("b32 b32 -> b32 scc", _subtract_signed),
    **{f"s_lshl{count}_add_u32": _shift_and_add(count) for count in (1, 2, 3, 4)},
    "s_add_nc_u64": uniform("u64", 2, operator.add),
    "s_sub_nc_u64": uniform("u64", 2, operator.sub),
    "s_mul_u64": uniform("u64", 2, operator.mul),
    "s_mul_i32": uniform("b32", 2, operator.mul),
    "s_mul_hi_u32": uniform("u32", 2, bitwise.multiply_high),
    "s_mul_hi_i32": uniform("i32", 2, bitwise.multiply_high),
    "s_abs_i32": _tested("i32 -> i32", np.abs),
    "s_absdiff_i32": _tested("i32 i32 -> i32", lambda a, b: np.abs(a - b)),
    **{
        f"s_min_{t}": op(f"{t} {t} -> {t} scc", lambda a, b: (np.minimum(a, b), a < b))
        for t in ("i32", "u32")
    },
    **{
        f"s_max_{t}": op(f"{t} {t} -> {t} scc", lambda a, b: (np.maximum(a, b), a >= b))
        for t in ("i32", "u32")
    },
    "s_cls_i32": op("i32 -> i32", bitwise.leading_signs),
    "s_cls_i32_i64": op("i64 -> i32", bitwise.leading_signs),
    "s_sext_i32_i8": op("b32 -> i32", lambda a: a.astype(I8).astype(I32)),
    "s_sext_i32_i16": op("b32 -> i32", lambda a: a.astype(I16).astype(I32)),
    "s_pack_ll_b32_b16": _pack(0, 0),
    "s_pack_lh_b32_b16": _pack(0, 1),
    "s_pack_hl_b32_b16": _pack(1, 0),
    "s_pack_hh_b32_b16": _pack(1, 1),
    **{
        f"s_{compare}_{name}_{t}": op(f"{t} {t} -> scc", relation)
        for name, relation in _RELATIONS.items()
        for compare, types in (("cmp", ("i32", "u32", "u64")), ("cmpk", ("i32", "u32")))
        for t in types
    },
    "s_movk_i32": uniform("b32", 1, lambda a: a),
    "s_cmovk_i32": op("b32 b32@dst scc -> b32", _select),
    "s_addk_i32": op("b32@dst b32 -> b32 scc", _add_signed),
    "s_mulk_i32": op("b32@dst b32 -> b32", operator.mul),
}


def translate(instruction: Instruction) -> Step:
    instruction.allow()
    operation = OPERATIONS[instruction.name]
    sources, results = operation.bind(_with_extended_immediate(instruction))
    readers = [reader(*pair) for pair in zip(sources, operation.source_types, strict=True)]
    writers = [writer(*pair) for pair in zip(results, operation.result_types, strict=True)]
    readers = list(map(float_mode.flushing_reader, readers, operation.source_types))
    writers = list(map(float_mode.flushing_writer, writers, operation.result_types))
    return assignment(writers, evaluator(operation.compute, readers))


def _with_extended_immediate(instruction: Instruction) -> Instruction:
    """The forms with a `k` end in 16 bits, which are printed unsigned even where they are not."""
    name = instruction.name
    if name.split("_")[1] in ("movk", "cmovk", "addk", "mulk", "cmpk") and name.endswith("i32"):
        first, immediate = instruction.operands
        return replace(instruction, operands=(first, str(signed_16(immediate))))
    return instruction


def signed_16(text: str) -> int:
    return (int(text, 0) + 2**15) % 2**16 - 2**15
