"""Runs one launch of a kernel: gives every wave the state with which the hardware starts it."""

import math
import struct
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from mlirfuzz.amdgpu import scheduler
from mlirfuzz.amdgpu.code_object import Kernel, Property
from mlirfuzz.amdgpu.faults import too_slow
from mlirfuzz.amdgpu.isa.addressing import SCRATCH_DESCRIPTOR
from mlirfuzz.amdgpu.memory import Allocation, Memory, Monitor, Segment
from mlirfuzz.amdgpu.values import U32, Value
from mlirfuzz.amdgpu.waits import WaitChecker
from mlirfuzz.amdgpu.waves import EXEC, FIRST_TTMP, MODE, Storage, Waves

# Workgroups run in rounds, with at most so many lanes in a cohort and bytes of LDS and scratch.
# More lanes would not fit the processor's cache, and would save next to nothing in interpretation.
_COHORT_LANES = 1 << 15
_ROUND_BYTES = 1 << 26
# From here on an instruction takes longer to compute than to interpret.
_LARGE_COHORT_LANES = 1 << 12
# Before this, decoding may be most of the time that has passed.
_PACE_SECONDS = 0.5
# What a kernel gets beyond its fixed frame if its need for stack is not known beforehand.
_DYNAMIC_STACK_SIZE = 4096
# Scalar loads are merged and widened past the last argument.
_ARGUMENT_PADDING = 64
# HIP declares every grid to have three.
_GRID_AXES = 3
# Where TTMP8 holds the number of a wave in its workgroup.
_WAVE_ID_SHIFT = 25
_DISPATCH_PACKET = struct.Struct("<2x4H2x5I8xQ16x")

_USER_SGPR_SIZES = {
    Property.PRIVATE_SEGMENT_BUFFER: 4,
    Property.DISPATCH_POINTER: 2,
    Property.QUEUE_POINTER: 2,
    Property.ARGUMENT_POINTER: 2,
    Property.DISPATCH_ID: 2,
    Property.FLAT_SCRATCH_INIT: 2,
    Property.PRIVATE_SEGMENT_SIZE: 1,
}


class WaveOrder(Enum):
    """How the waves of a workgroup take turns between two barriers."""

    # They execute each instruction together, unless the launch is large. This hides most races.
    LOCKSTEP = auto()
    # Each reaches the barrier before the next starts.
    FIRST_TO_LAST = auto()
    LAST_TO_FIRST = auto()


@dataclass(frozen=True)
class Schedule:
    """An order in which hardware may run a launch, and what looks on while it runs."""

    order: WaveOrder = WaveOrder.LOCKSTEP
    # The linear number of a workgroup that ends before any other starts.
    first_workgroup: int | None = None
    monitor: Monitor = field(default_factory=Monitor)
    waits: WaitChecker | None = None


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    # In workgroups, and in work-items for each workgroup.
    grid: tuple[int, int, int]
    workgroup: tuple[int, int, int]
    # The bytes of each argument that the kernel's source declares.
    arguments: Sequence[bytes]
    dynamic_lds_size: int = 0

    @property
    def wave_size(self) -> int:
        return self.kernel.code.machine.wave_size

    @property
    def workgroup_count(self) -> int:
        return math.prod(self.grid)

    @property
    def waves_per_group(self) -> int:
        return -(-math.prod(self.workgroup) // self.wave_size)

    @property
    def lds_size(self) -> int:
        return self.kernel.lds_size + self.dynamic_lds_size

    @property
    def scratch_size(self) -> int:
        is_dynamic = Property.DYNAMIC_STACK in self.kernel.properties
        return self.kernel.scratch_size + (_DYNAMIC_STACK_SIZE if is_dynamic else 0)


def run(launch: Launch, memory: Memory, schedule: Schedule, limits: scheduler.Limits) -> None:
    kernel = launch.kernel
    arguments = Allocation.holding(_argument_segment(launch))
    packet = Allocation.holding(_dispatch_packet(launch, arguments.start))
    user_sgprs = _user_sgprs(launch, arguments, packet)
    memory.add(arguments)
    memory.add(packet)
    try:
        started = time.process_time()
        for groups in _rounds(launch, schedule):
            if schedule.first_workgroup is None and groups[0]:
                _give_up_if_hopeless(started, groups[0] / launch.workgroup_count, limits)
            cohorts = _start_waves(launch, groups, memory, user_sgprs, schedule)
            scheduler.run(cohorts, kernel.code, kernel.entry, limits, schedule.waits)
    finally:
        memory.remove(arguments.start)
        memory.remove(packet.start)


def _rounds(launch: Launch, schedule: Schedule) -> Iterator[Value]:
    """The linear numbers of the workgroups that run together, round by round."""
    total, per_round = launch.workgroup_count, _groups_per_round(launch, schedule.order)
    if schedule.first_workgroup is not None:
        yield np.array([schedule.first_workgroup])
    for first in range(0, total, per_round):
        groups = np.arange(first, min(first + per_round, total))
        if len(others := groups[groups != schedule.first_workgroup]):
            yield others


def _runs_by_position(launch: Launch, order: WaveOrder) -> bool:
    """Whether to make a cohort of each workgroup's first wave, one of its second, and so on.

    The waves of such a cohort agree on all that follows from work-item numbers alone, which is then
    computed once. In a large launch that outweighs the cost of more cohorts.
    """
    groups = min(launch.workgroup_count, _groups_that_fit(launch))
    is_large = groups * launch.wave_size >= _LARGE_COHORT_LANES
    return is_large or order is not WaveOrder.LOCKSTEP


def _groups_that_fit(launch: Launch) -> int:
    size = launch.waves_per_group * launch.wave_size * launch.scratch_size + launch.lds_size
    return _ROUND_BYTES // max(size, 1)


def _groups_per_round(launch: Launch, order: WaveOrder) -> int:
    waves = 1 if _runs_by_position(launch, order) else launch.waves_per_group
    return max(min(_COHORT_LANES // (waves * launch.wave_size), _groups_that_fit(launch)), 1)


def _give_up_if_hopeless(started: float, share_done: float, limits: scheduler.Limits) -> None:
    """Saves running into the deadline, once the pace of a launch is clear."""
    elapsed = time.process_time() - started
    if elapsed > _PACE_SECONDS and started + elapsed / share_done > limits.cpu_deadline:
        raise too_slow()


def _argument_segment(launch: Launch) -> bytearray:
    """The declared arguments, then the hidden ones. Those not named here are zero."""
    hidden = {
        **{f"hidden_block_count_{x}": n for x, n in zip("xyz", launch.grid, strict=True)},
        **{f"hidden_group_size_{x}": n for x, n in zip("xyz", launch.workgroup, strict=True)},
        "hidden_grid_dims": _GRID_AXES,
        "hidden_dynamic_lds_size": launch.dynamic_lds_size,
    }
    segment = bytearray(launch.kernel.argument_size + _ARGUMENT_PADDING)
    declared = iter(launch.arguments)
    for argument in launch.kernel.arguments:
        if argument.is_hidden:
            value = hidden.get(argument.value_kind, 0).to_bytes(argument.size, "little")
        else:
            value = next(declared)
        segment[argument.offset : argument.offset + argument.size] = value
    return segment


def _dispatch_packet(launch: Launch, arguments: int) -> bytes:
    """HSA's `hsa_kernel_dispatch_packet_t`."""
    sizes = [groups * size for groups, size in zip(launch.grid, launch.workgroup, strict=True)]
    return _DISPATCH_PACKET.pack(
        _GRID_AXES, *launch.workgroup, *sizes, launch.scratch_size, launch.lds_size, arguments
    )


def _user_sgprs(launch: Launch, arguments: Allocation, packet: Allocation) -> list[Value]:
    values = {
        Property.PRIVATE_SEGMENT_BUFFER: int.from_bytes(
            struct.pack("<4I", *SCRATCH_DESCRIPTOR), "little"
        ),
        Property.DISPATCH_POINTER: packet.start,
        Property.ARGUMENT_POINTER: arguments.start,
        Property.PRIVATE_SEGMENT_SIZE: launch.scratch_size,
    }
    requested = b"".join(
        values.get(wanted, 0).to_bytes(4 * size, "little")
        for wanted, size in _USER_SGPR_SIZES.items()
        if wanted in launch.kernel.properties
    )
    words = arguments.data.view(U32)
    return [*np.frombuffer(requested, U32), *(words[i] for i in launch.kernel.preloaded_words)]


def _start_waves(
    launch: Launch, groups: Value, memory: Memory, user_sgprs: list[Value], schedule: Schedule
) -> list[Waves]:
    """The waves of the workgroups with these linear numbers, in cohorts."""
    size = launch.wave_size
    group, wave = np.divmod(np.arange(len(groups) * launch.waves_per_group), launch.waves_per_group)
    lds = Segment("LDS", len(groups), launch.lds_size, is_shared=True)
    wave_ids = (groups[group] * launch.waves_per_group + wave)[:, None]
    turns = wave if _runs_by_position(launch, schedule.order) else np.zeros_like(wave)
    cohorts = []
    for turn in range(int(turns.max()) + 1):
        chosen = turns == turn
        count = int(chosen.sum())
        scratch = Segment("scratch", count * size, launch.scratch_size)
        lanes = np.arange(count * size).reshape(count, size)
        lds_starts = group[chosen, None] * lds.stride
        storage = Storage(
            memory,
            lds,
            lds_starts,
            scratch,
            lanes * scratch.stride,
            wave_ids[chosen],
            schedule.monitor,
        )
        waves = Waves(count, size, storage)
        waves.sgprs.update(enumerate(user_sgprs))
        waves.sgprs[MODE] = np.uint32(launch.kernel.float_mode)
        _set_positions(waves, launch, groups[group[chosen]], wave[chosen])
        cohorts.append(waves)
    return cohorts[::-1] if schedule.order is WaveOrder.LAST_TO_FIRST else cohorts


def _uniform_if_equal(by_wave: Value) -> Value:
    words = by_wave.astype(U32)
    return words[0] if (words == words[0]).all() else words[:, None]


def _set_positions(waves: Waves, launch: Launch, groups: Value, wave_in_group: Value) -> None:
    kernel = launch.kernel
    group_ids = np.unravel_index(groups, launch.grid, order="F")
    ids = [_uniform_if_equal(each) for each in group_ids]
    if kernel.code.machine.architecture.position_in_trap_registers:
        waves.sgprs[FIRST_TTMP + 7] = ids[1] | ids[2] << 16
        waves.sgprs[FIRST_TTMP + 8] = _uniform_if_equal(wave_in_group) << _WAVE_ID_SHIFT
        waves.sgprs[FIRST_TTMP + 9] = ids[0]
    else:
        values = [ids[axis] for axis in kernel.workgroup_id_axes]
        if kernel.has_scratch_offset:
            values.append(np.uint32(0))
        waves.sgprs.update(enumerate(values, kernel.user_sgpr_count))

    if (wave_in_group == wave_in_group[0]).all():
        wave_in_group = wave_in_group[:1]
    items = wave_in_group[:, None] * waves.size + waves.lane_ids
    count = math.prod(launch.workgroup)
    item_ids = np.unravel_index(items % count, launch.workgroup, order="F")
    packed: Value = sum(item_ids[axis] << 10 * axis for axis in range(kernel.workitem_id_axes))
    waves.vgprs[0] = packed.astype(U32)
    if count % waves.size:
        waves.set_mask(EXEC, items < count)
    else:
        waves.sgprs[EXEC] = waves.sgprs[EXEC + 1] = np.uint32(0xFFFFFFFF)
