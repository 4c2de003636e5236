"""Splits a line of LLVM's assembly syntax into its parts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.faults import unsupported

# Generations rename instructions. These rewrites, in order, give RDNA3's name for another's.
_RENAMINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"^ds_read", "ds_load"),
    (r"^ds_write", "ds_store"),
    (r"^(ds_load|ds_store)2st64", r"\1_2addr_stride64"),
    (r"^(ds_load|ds_store)2", r"\1_2addr"),
    (r"_dwordx(\d+)$", lambda match: f"_b{32 * int(match[1])}"),
    (r"_dword$", "_b32"),
    (r"_ubyte(_d16|_d16_hi|)$", r"\1_u8"),
    (r"_sbyte(_d16|_d16_hi|)$", r"\1_i8"),
    (r"_byte(_d16_hi|)$", r"\1_b8"),
    (r"_short(_d16|_d16_hi|)$", r"\1_b16"),
    (r"_ushort$", "_u16"),
    (r"_sshort$", "_i16"),
    (r"^(ds_\w+)_([uib]8|[ub]16)(_d16|_d16_hi)$", r"\1\3_\2"),
    (r"^(ds_load_d16(_hi)?)_u16$", r"\1_b16"),
    (r"_atomic_(swap|cmpswap|and|or|xor)$", r"_atomic_\1_b32"),
    (r"_atomic_(swap|cmpswap|and|or|xor)_x2$", r"_atomic_\1_b64"),
    (r"_atomic_(add|sub|umin|umax|smin|smax)$", r"_atomic_\1_u32"),
    (r"_atomic_(add|sub|umin|umax|smin|smax)_x2$", r"_atomic_\1_u64"),
    (r"_atomic_u(min|max)_u", r"_atomic_\1_u"),
    (r"_atomic_s(min|max)_u", r"_atomic_\1_i"),
    (r"^s_(and|or)n2_", r"s_\1_not1_"),
    (r"^s_(and|or)n1_", r"s_\1_not0_"),
    (r"^s_ff1_", "s_ctz_"),
    (r"^s_flbit_i32_b", "s_clz_i32_u"),
    (r"^s_flbit_i32", "s_cls_i32"),
    (r"^v_(add|sub|subrev)_([iu](16|32))$", r"v_\1_nc_\2"),
    (r"^v_addc_co_", "v_add_co_ci_"),
    (r"^v_subb(rev|)_co_", r"v_sub\1_co_ci_"),
    (r"^v_ffbh_u32", "v_clz_i32_u32"),
    (r"^v_ffbh_i32", "v_cls_i32"),
    (r"^v_ffbl_b32", "v_ctz_i32_b32"),
    (r"^v_cvt_flr_", "v_cvt_floor_"),
    (r"^v_cvt_pkrtz_", "v_cvt_pk_rtz_"),
    (r"^v_mad_mix", "v_fma_mix"),
    (r"^v_dot2c_f32_f16", "v_dot2acc_f32_f16"),
    (r"^v_accvgpr_(read|write|mov)_b32", "v_mov_b32"),
    (r"^v_dot2c_f32_bf16", "v_dot2acc_f32_bf16"),
    (r"^s_(add|sub)_co_ci_", lambda match: {"add": "s_addc_", "sub": "s_subb_"}[match[1]]),
    (r"^(s_add|s_sub|s_addk|v_mad)_co_", r"\1_"),
    (r"_num_(f16|f32|f64)$", r"_\1"),
]
_ENCODING = re.compile(r"(_e32|_e64)?(_dpp|_sdwa)?$")


@dataclass(frozen=True, slots=True)
class Instruction:
    machine: IsaContext
    # As the disassembler spelled it.
    mnemonic: str
    # As the tables spell it, and the suffix that was taken off, such as `_e32` or `_sdwa`.
    name: str
    encoding: str
    operands: tuple[str, ...]
    # `offset:4 glc` is {"offset": "4", "glc": ""}.
    modifiers: Mapping[str, str]

    def allow(self, *known: str) -> None:
        """Refuses any other modifier, since to ignore one would give a wrong result."""
        for modifier in self.modifiers:
            if modifier not in known:
                raise unsupported(f"modifier {modifier} of {self.mnemonic}")

    def without(self, modifier: str) -> "Instruction":
        others = {name: text for name, text in self.modifiers.items() if name != modifier}
        return replace(self, modifiers=others)

    def number(self, modifier: str, default: int = 0) -> int:
        text = self.modifiers.get(modifier)
        return default if text is None else int(text, 0)

    def flags(self, modifier: str, count: int, default: int = 0) -> list[int]:
        """A list such as `op_sel:[0,1]`, padded to `count` entries."""
        text = self.modifiers.get(modifier)
        given = [int(flag) for flag in text[1:-1].split(",")] if text else []
        return given + [default] * (count - len(given))


def parse(text: str, machine: IsaContext) -> Instruction:
    mnemonic, _, rest = text.partition(" ")
    *operands, last = rest.split(", ")
    last, *words = last.split(" ")
    if last:
        operands.append(last)
    modifiers = dict(word.partition(":")[::2] for word in words)
    return Instruction(machine, mnemonic, *_split_mnemonic(mnemonic), tuple(operands), modifiers)


@cache
def _split_mnemonic(mnemonic: str) -> tuple[str, str]:
    name = _ENCODING.sub("", mnemonic, count=1)
    encoding = mnemonic[len(name) :]
    for pattern, replacement in _RENAMINGS:
        name = re.sub(pattern, replacement, name)
    return name, encoding
