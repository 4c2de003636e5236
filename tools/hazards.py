"""Deletes barriers and waits at random from compiled kernels, and counts what the emulator catches.

    python tools/hazards.py CHIP [--cases N] [--deletions N] [--seed S] [--ops GLOBS]

A deletion was needed if brute force changes the results: every launch is run in all the orders
that the emulator has and in shuffled ones, whether or not anything is suspected.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any
from unittest.mock import patch

import typer
from elftools.elf.elffile import ELFFile

from mlirfuzz.amdgpu import dispatch, reordering
from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.disassembler import MAX_INSTRUCTION_BYTES, Disassembler
from mlirfuzz.amdgpu.dispatch import Launch, Schedule, WaveOrder
from mlirfuzz.amdgpu.isa.dependencies import dependencies
from mlirfuzz.cases.supply import open_generator_options, supply_case
from mlirfuzz.targets import child
from mlirfuzz.targets.device import Call, Device, ExplainedResults, Fault
from mlirfuzz.targets.rocm import EMULATOR, Rocm
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree

S_NOP = bytes.fromhex("000080bf")
SHUFFLED_ORDERS = 3
SECONDS = 600.0
# Larger cases only take longer.
MOST_WORK = 400_000


def deletable(module: bytes, machine: IsaContext) -> Iterator[tuple[str, int]]:
    """The kind of each barrier and wait, and its offset in the module."""
    disassembler = Disassembler(machine.chip, machine.llvm_features)
    for found in re.finditer(b"\x7fELF", module):
        text = ELFFile(io.BytesIO(module[found.start() :])).get_section_by_name(".text")
        offset = found.start() + text["sh_offset"]
        end = offset + text["sh_size"]
        while offset < end:
            code = module[offset : offset + MAX_INSTRUCTION_BYTES]
            line, size = disassembler.first_instruction(code)
            if line.partition(" ")[0] in ("s_barrier", "s_barrier_wait"):
                yield "barrier", offset
            elif line.startswith("s_wait") and dependencies(line, machine).waits:
                yield "wait", offset
            offset += size


def run(module: bytes, device: Device, call: Call) -> tuple[list[bytes] | None, bool]:
    """The results, unless there is a fault, and whether the emulator names a hazard."""
    returned = device.invoke(partial(child._Loaded(module).call, device, call), call, SECONDS)
    if isinstance(returned, Fault):
        return None, bool(re.search("a race between|a missing wait", returned.log))
    return [array.tobytes() for array in returned], isinstance(returned, ExplainedResults)


def run_by_brute_force(module: bytes, device: Device, call: Call) -> list[bytes] | None:
    rng, start_waves = Random(0), dispatch._start_waves
    shuffled = [Schedule(WaveOrder.FIRST_TO_LAST) for _ in range(SHUFFLED_ORDERS)]

    def every_schedule(launch: Launch, *_: object) -> Iterator[tuple[Schedule, None]]:
        for order in WaveOrder:
            waits = reordering._wait_checker(launch, late=True)
            yield Schedule(order, monitor=waits, waits=waits), None
            yield Schedule(order), None
        yield from ((schedule, None) for schedule in shuffled)

    def start_in_any_order(*arguments: Any) -> Any:
        cohorts = start_waves(*arguments)
        if any(arguments[-1] is schedule for schedule in shuffled):
            rng.shuffle(cohorts)
        return cohorts

    with (
        patch.object(reordering, "_suspects", every_schedule),
        patch.object(dispatch, "_start_waves", start_in_any_order),
    ):
        return run(module, device, call)[0]


def main(chip: str, cases: int = 40, deletions: int = 3, seed: int = 1, ops: str = "*") -> None:
    iree = find_iree()
    setup, generator_options = (
        Setup(iree, Rocm(chip, EMULATOR)),
        open_generator_options(iree, ops.split(",")),
    )
    devices = setup.devices(())
    assert isinstance(devices, tuple)
    machine = IsaContext(chip, 32 if chip.startswith("gfx1") else 64)
    counts: Counter[tuple[str, str]] = Counter()
    for index in range(cases):
        rng = Random(f"{seed} case {index}")
        case = supply_case(rng, generator_options, index, iree)
        inputs = case.input_sets[0]
        if case.work(inputs) > MOST_WORK:
            continue
        source = case.text(lacking_spellings(iree))
        module = compile_source(iree, source, setup.all_flags(()), SECONDS)
        if not isinstance(module, bytes):
            continue
        call = Call(case.function, tuple(case.arguments(inputs)), None, case.work(inputs))
        sound, alarm = run(module, devices[0], call)
        if sound is None or alarm:
            print(f"case {index} is not sound as compiled", flush=True)
            continue
        places = list(deletable(module, machine))
        for kind in ("barrier", "wait"):
            offsets = [offset for each, offset in places if each == kind]
            for offset in rng.sample(offsets, min(deletions, len(offsets))):
                changed = module[:offset] + S_NOP + module[offset + len(S_NOP) :]
                results, named = run(changed, devices[0], call)
                if results != sound:
                    outcome = "caught and named" if named else "caught"
                elif run_by_brute_force(changed, devices[0], call) != sound:
                    outcome = "MISSED"
                    print(f"case {index}: missed the {kind} at {offset:#x}", flush=True)
                else:
                    outcome = "not needed"
                counts[kind, outcome] += 1
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind}: {count} {outcome}")


if __name__ == "__main__":
    typer.run(main)
