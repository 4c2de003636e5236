"""Loads that transpose a tile across lanes, so that it arrives as a matrix instruction wants it.

Each lane loads as usual. Then, within a group of lanes, all the elements are read as a matrix with
a row for each element of a lane, and each lane receives one column.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa import transfer
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import register_index
from mlirfuzz.amdgpu.values import U8, U32
from mlirfuzz.amdgpu.waves import Step, Waves


def _translate(plain: str, element_bits: int, group: int, instruction: Instruction) -> Step:
    if plain.startswith("global") and instruction.machine.wave_size == 64:
        raise unsupported(f"{instruction.mnemonic} in wave64")
    load = transfer.TRANSLATORS[plain](replace(instruction, name=plain))
    first = register_index(instruction.operands[0])
    lane_bits = int(plain.rpartition("_b")[2])
    registers = range(first, first + lane_bits // 32)

    def step(waves: Waves) -> None:
        if waves.active is not None:
            if waves.active.any():
                raise unsupported(f"{instruction.mnemonic} with inactive lanes")
            return
        load(waves)
        data = np.stack([waves.spread(waves.vgprs[index]) for index in registers], axis=-1).view(U8)
        if element_bits % 8:
            single_bits = np.unpackbits(data, axis=-1, bitorder="little")
            tiles = single_bits.reshape(-1, lane_bits // element_bits, group, element_bits)
            moved = np.packbits(tiles.swapaxes(1, 2), bitorder="little")
        else:
            tiles = data.reshape(-1, lane_bits // element_bits, group, element_bits // 8)
            moved = tiles.swapaxes(1, 2).ravel()
        words = moved.view(U32).reshape(*waves.shape, -1)
        for word, index in enumerate(registers):
            waves.vgprs[index] = words[..., word]

    return step


TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    "ds_load_b64_tr_b16": partial(_translate, "ds_load_b64", 16, 16),
    "ds_load_b64_tr_b8": partial(_translate, "ds_load_b64", 8, 16),
    "ds_load_b64_tr_b4": partial(_translate, "ds_load_b64", 4, 16),
    "ds_load_b96_tr_b6": partial(_translate, "ds_load_b96", 6, 16),
    "global_load_tr_b128": partial(_translate, "global_load_b128", 16, 8),
    "global_load_tr_b64": partial(_translate, "global_load_b64", 8, 8),
}
