"""Steps waves through their code, together wherever they agree on the way."""

import itertools
import math
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.amdgpu.decoder import BasicBlock, Code
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind, too_slow
from mlirfuzz.amdgpu.isa.control import Stop
from mlirfuzz.amdgpu.isa.dependencies import Counter
from mlirfuzz.amdgpu.values import Value
from mlirfuzz.amdgpu.waits import InFlight, WaitChecker
from mlirfuzz.amdgpu.waves import Waves

_NOWHERE = 2**64
# Reading the CPU clock costs as much as an instruction.
_BLOCKS_PER_CLOCK_READING = 16


@dataclass(frozen=True)
class Limits:
    # More instructions than this in one wave count as an endless loop.
    steps: int = 10_000_000
    # The emulator gives up, which is no fault of the kernel's, at this `time.process_time()`, or
    # when its caller says that time is up.
    cpu_deadline: float = math.inf
    is_overdue: Callable[[], bool] = lambda: False


@dataclass(frozen=True)
class _WaveGroup:
    """Waves that are at one address: their rows in the register file, and what they await."""

    rows: Value
    in_flight: InFlight


class _Positions(dict[int, _WaveGroup]):
    """The waves that are at each address."""

    def add(self, address: int, group: _WaveGroup) -> None:
        if there := self.get(address):
            rows = np.sort(np.concatenate([there.rows, group.rows]))
            group = _WaveGroup(rows, there.in_flight.merged(group.in_flight))
        self[address] = group


class _Cohort:
    """Waves that share one register file.

    Where they part, those at the lowest address go first. Compilers lay code out so that the
    others then wait where the paths meet again.
    """

    def __init__(
        self, waves: Waves, code: Code, entry: int, limits: Limits, waits: WaitChecker | None
    ) -> None:
        self.waves = waves
        self.code = code
        self.limits = limits
        self.waits = waits
        self.ready = _Positions({entry: _WaveGroup(np.arange(waves.shape[0]), InFlight())})
        self.steps = np.zeros(waves.shape[0], np.int64)
        self.blocks = itertools.count()

    def run_to_barrier(self) -> None:
        parked = _Positions()
        while self.ready:
            address = min(self.ready)
            group = self.ready.pop(address)
            if len(group.rows) == len(self.steps):
                self.waves.update_active()
                self._run_together(self.waves, group, address, parked)
            else:
                with self.waves.only(group.rows) as part:
                    self._run_together(part, group, address, parked)
        self.ready = parked

    def _run_together(
        self, waves: Waves, group: _WaveGroup, address: int, parked: _Positions
    ) -> None:
        """Runs waves until they stop, part, or catch up with others."""
        meeting = min(self.ready, default=_NOWHERE)
        allowance, steps = self.limits.steps - int(self.steps[group.rows].max()), 0
        target: Value | Stop = address
        while isinstance(target, int) and target < meeting:
            block = self.code.block(target)
            count = bisect_left(block.addresses, meeting)
            steps += count + 1
            self._check_limits(steps > allowance)
            self._execute(waves, block, count, group.in_flight)
            target = _agreed(block.jump(waves, block.end)) if block.end <= meeting else meeting
        self.steps[group.rows] += steps
        if target is Stop.BARRIER:
            parked.add(block.end, group)
            if self.waits:
                self.waits.reach_barrier(group.in_flight)
        elif target is Stop.END:
            for counter in Counter:
                group.in_flight.wait(counter, 0)
        elif isinstance(target, int):
            self.ready.add(target, group)
        else:
            for each in np.unique(target).tolist():
                rows = group.rows[target[:, 0] == each]
                self.ready.add(each, _WaveGroup(rows, group.in_flight.copy()))

    def _execute(self, waves: Waves, block: BasicBlock, count: int, in_flight: InFlight) -> None:
        monitor, waits = waves.storage.monitor, self.waits
        for decoded, address in zip(block.instructions[:count], block.addresses, strict=False):
            monitor.instruction = address
            try:
                if waits:
                    waits.execute(waves, decoded, address, in_flight)
                elif decoded.step:
                    decoded.step(waves)
            except GpuFault as fault:
                fault.details.append(f"at {self.code.describe(address)}")
                raise
            except Exception as error:
                error.add_note(f"at {self.code.describe(address)}")
                raise

    def _check_limits(self, out_of_steps: bool) -> None:
        if out_of_steps:
            detail = f"a wave ran more than {self.limits.steps} instructions"
            raise GpuFault(GpuFaultKind.STEP_LIMIT, "the kernel does not end", detail)
        if next(self.blocks) % _BLOCKS_PER_CLOCK_READING == 0 and (
            time.process_time() > self.limits.cpu_deadline or self.limits.is_overdue()
        ):
            raise too_slow()


def _agreed(target: Value | Stop) -> Value | Stop:
    """An `int` in place of addresses that are all the same."""
    if isinstance(target, int | Stop):
        return target
    first = target.item(0)
    return target if (target != first).any() else first


def run(
    cohorts: Sequence[Waves],
    code: Code,
    entry: int,
    limits: Limits,
    waits: WaitChecker | None = None,
) -> None:
    """Runs each set of waves in turn up to its next barrier, until all have ended.

    A barrier opens once no wave of any workgroup can go on, which is later than it has to and so
    is always allowed. As on the hardware, it does not wait for waves that have ended.
    """
    unfinished = [_Cohort(waves, code, entry, limits, waits) for waves in cohorts]
    with np.errstate(all="ignore"):
        while unfinished:
            for cohort in unfinished:
                cohort.run_to_barrier()
            cohorts[0].storage.monitor.open_barrier()
            unfinished = [cohort for cohort in unfinished if cohort.ready]
