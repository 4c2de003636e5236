"""Runs a launch again in the orders that could expose what its first run made us suspect.

Hardware may choose any of these orders, so a correct kernel gives a correct result in each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from mlirfuzz.amdgpu import dispatch
from mlirfuzz.amdgpu.dispatch import Launch, Schedule, WaveOrder
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind
from mlirfuzz.amdgpu.memory import Memory
from mlirfuzz.amdgpu.races import AccessLog, Conflict
from mlirfuzz.amdgpu.scheduler import Limits
from mlirfuzz.amdgpu.waits import WaitChecker

_ONE_WAVE_AT_A_TIME = (WaveOrder.FIRST_TO_LAST, WaveOrder.LAST_TO_FIRST)


class Reordering(Enum):
    """What to do about a launch whose results depend on the order in which things happen."""

    # Do not look for other orders.
    IGNORE = auto()
    # Say so, and leave the results of the usual order in memory.
    KEEP_USUAL = auto()
    # Say so, and leave the results of the other order in memory.
    KEEP_OTHER = auto()


@dataclass(frozen=True)
class TimingHazard:
    """Why a launch's results depend on timing, with the two instructions in `details`."""

    what: str
    details: str

    def __str__(self) -> str:
        return f"{self.what}: {self.details}"


def run(
    launch: Launch, memory: Memory, reordering: Reordering, limits: Limits
) -> TimingHazard | None:
    if reordering is Reordering.IGNORE:
        dispatch.run(launch, memory, Schedule(), limits)
        return None
    log = AccessLog(launch.waves_per_group, launch.workgroup_count)
    waits = _wait_checker(launch, late=False)
    with memory.journal() as journal:
        dispatch.run(launch, memory, Schedule(monitor=log, waits=waits), limits)
        log.finish()
        suspects = list(_suspects(launch, list(log.conflicts.values()), waits.lateness_may_matter))
        usual = journal.changes() if suspects else {}
        for schedule, conflict in suspects:
            journal.undo()
            try:
                dispatch.run(launch, memory, schedule, limits)
            except GpuFault as fault:
                if fault.kind not in (GpuFaultKind.TOO_SLOW, GpuFaultKind.INTERNAL):
                    fault.details.append(str(_hazard(launch, schedule, conflict)))
                raise
            if journal.changes() != usual:
                if reordering is Reordering.KEEP_USUAL:
                    journal.undo()
                    journal.redo(usual)
                return _hazard(launch, schedule, conflict)
    return None


def _wait_checker(launch: Launch, *, late: bool) -> WaitChecker:
    return WaitChecker(launch.kernel.code.machine.architecture.lds_counter_limit, late=late)


def _suspects(
    launch: Launch, conflicts: list[Conflict], lateness_may_matter: bool
) -> Iterator[tuple[Schedule, Conflict | None]]:
    """Schedules to try, each with the conflict whose two accesses it puts in a certain order."""
    within = [x for x in conflicts if x.workgroups[0] == x.workgroups[1]]
    for conflict in within[:1]:
        for order in _ONE_WAVE_AT_A_TIME:
            yield Schedule(order), conflict
    between = {group: x for x in conflicts[::-1] if x not in within for group in x.workgroups}
    for group in list(between)[-2:]:
        yield Schedule(first_workgroup=group), between[group]
    if lateness_may_matter:
        # A wave that runs ahead sees the LDS writes that the others have not waited for.
        for order in _ONE_WAVE_AT_A_TIME[: launch.waves_per_group]:
            waits = _wait_checker(launch, late=True)
            yield Schedule(order, monitor=waits, waits=waits), None


def _hazard(launch: Launch, schedule: Schedule, conflict: Conflict | None) -> TimingHazard:
    def quote(address: int) -> str:
        return f"`{launch.kernel.code.describe(address)}`"

    where = f"in {launch.kernel.name}"
    if conflict:
        parties = "waves" if conflict.workgroups[0] == conflict.workgroups[1] else "workgroups"
        return TimingHazard(
            f"a race between {parties} on {'LDS' if conflict.in_lds else 'global memory'}",
            f"{quote(conflict.write)} and {quote(conflict.other)} {where}",
        )
    for use in schedule.waits.early_uses if schedule.waits else ():
        return TimingHazard(
            "a missing wait", f"{quote(use.user)} needs {quote(use.issued)} {where}"
        )
    return TimingHazard("a missing wait", f"a write to LDS may land too late {where}")
