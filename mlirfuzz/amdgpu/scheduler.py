"""Steps waves through their code, together wherever they agree on the way."""

import itertools
import math
import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.amdgpu.decoder import Block, Code
from mlirfuzz.amdgpu.faults import GpuFault, GpuFaultKind, too_slow
from mlirfuzz.amdgpu.isa.control import Stop
from mlirfuzz.amdgpu.values import Value
from mlirfuzz.amdgpu.waves import Waves

_NOWHERE = 2**64
# Reading the CPU clock costs as much as an instruction.
_BLOCKS_PER_CLOCK_READING = 16


@dataclass(frozen=True)
class Limits:
    # More instructions than this in one wave count as an endless loop.
    steps: int = 10_000_000
    # The `time.process_time()` and the `time.monotonic()` at which the emulator gives up, which is
    # no fault of the kernel's.
    cpu_deadline: float = math.inf
    deadline: float = math.inf


class _Positions(dict[int, Value]):
    """The numbers of the waves that are at each address."""

    def add(self, address: int, rows: Value) -> None:
        self[address] = np.sort(np.concatenate([self[address], rows])) if address in self else rows


class _Cohort:
    """Waves that share one register file.

    Where they part, those at the lowest address go first. Compilers lay code out so that the
    others then wait where the paths meet again.
    """

    def __init__(self, waves: Waves, code: Code, entry: int, limits: Limits) -> None:
        self.waves = waves
        self.code = code
        self.limits = limits
        self.ready = _Positions({entry: np.arange(waves.shape[0])})
        self.steps = np.zeros(waves.shape[0], np.int64)
        self.blocks = itertools.count()

    def run_to_barrier(self) -> None:
        parked = _Positions()
        while self.ready:
            address = min(self.ready)
            rows = self.ready.pop(address)
            if len(rows) == len(self.steps):
                self.waves.update_active()
                self._run_together(self.waves, rows, address, parked)
            else:
                with self.waves.only(rows) as part:
                    self._run_together(part, rows, address, parked)
        self.ready = parked

    def _run_together(self, waves: Waves, rows: Value, address: int, parked: _Positions) -> None:
        """Runs waves until they stop, part, or catch up with others."""
        meeting = min(self.ready, default=_NOWHERE)
        allowance, steps = self.limits.steps - int(self.steps[rows].max()), 0
        target: Value | Stop = address
        while isinstance(target, int) and target < meeting:
            block = self.code.block(target)
            count = bisect_left(block.addresses, meeting)
            steps += count + 1
            self._check_limits(steps > allowance)
            self._execute(waves, block, count)
            target = _agreed(block.jump(waves, block.end)) if block.end <= meeting else meeting
        self.steps[rows] += steps
        if target is Stop.BARRIER:
            parked.add(block.end, rows)
        elif isinstance(target, int):
            self.ready.add(target, rows)
        elif target is not Stop.END:
            for each in np.unique(target).tolist():
                self.ready.add(each, rows[target[:, 0] == each])

    def _execute(self, waves: Waves, block: Block, count: int) -> None:
        for step, address in zip(block.steps[:count], block.addresses, strict=False):
            try:
                step(waves)
            except GpuFault as fault:
                fault.details.append(self.code.describe(address))
                raise
            except Exception as error:
                error.add_note(self.code.describe(address))
                raise

    def _check_limits(self, out_of_steps: bool) -> None:
        if out_of_steps:
            detail = f"a wave ran more than {self.limits.steps} instructions"
            raise GpuFault(GpuFaultKind.STEP_LIMIT, "the kernel does not end", detail)
        if next(self.blocks) % _BLOCKS_PER_CLOCK_READING == 0 and (
            time.process_time() > self.limits.cpu_deadline
            or time.monotonic() > self.limits.deadline
        ):
            raise too_slow()


def _agreed(target: Value | Stop) -> Value | Stop:
    """An `int` in place of addresses that are all the same."""
    if isinstance(target, int | Stop):
        return target
    first = target.item(0)
    return target if (target != first).any() else first


def run(cohorts: Sequence[Waves], code: Code, entry: int, limits: Limits) -> None:
    """Runs each set of waves in turn up to its next barrier, until all have ended.

    A barrier opens once no wave of any workgroup can go on, which is later than it has to and so
    is always allowed. As on the hardware, it does not wait for waves that have ended.
    """
    unfinished = [_Cohort(waves, code, entry, limits) for waves in cohorts]
    with np.errstate(all="ignore"):
        while unfinished:
            for cohort in unfinished:
                cohort.run_to_barrier()
            unfinished = [cohort for cohort in unfinished if cohort.ready]
