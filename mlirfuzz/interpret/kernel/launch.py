"""Launching a kernel over its workgroups and threads."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.kernel.dialects import RULES, vmvx
from mlirfuzz.interpret.kernel.dialects.control import run_body
from mlirfuzz.interpret.kernel.dialects.gpu import THREAD_OPS
from mlirfuzz.interpret.kernel.dialects.hal import WORKGROUP_OPS
from mlirfuzz.interpret.kernel.dialects.structured import lane_by_lane
from mlirfuzz.interpret.kernel.lanes import MOST_LANES, Grid, Hazard, LaneLaunch, Lanes
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.values import Shape, Value, lift


def launch_kernel(
    machine: Machine,
    function: Op,
    geometry: Grid,
    bindings: Sequence[Span],
    constants: Sequence[Value],
) -> list[Hazard]:
    """Run a dispatch on its bindings, and return what it did that has no defined result.

    `machine` has the module that holds `function`.
    """
    launch = LaneLaunch(machine, RULES, lane_by_lane, geometry, bindings, constants)
    is_vmvx = any(x.text == vmvx.BUFFER for x in function.regions[0].entry.argument_types)
    has_workgroups = is_vmvx or _asks(function, WORKGROUP_OPS)
    workgroups = _count(has_workgroups, geometry.workgroups, "number of workgroups")
    has_threads = geometry.has_threads or _asks(function, THREAD_OPS)
    threads = _count(has_threads, geometry.workgroup_size, "size of a workgroup")
    launch.is_parallel = workgroups * threads > 1
    batch = max(MOST_LANES // threads, 1)
    for first in range(0, workgroups, batch):
        launch.workgroup_slots = min(batch, workgroups - first)
        launch.allocations.clear()
        lane = np.arange(launch.workgroup_slots * threads)
        slot, thread = np.divmod(lane, threads)
        ids = np.stack([first + slot, first + slot, thread, thread, slot, lane])
        lanes = Lanes(launch, ids)
        arguments = (
            vmvx.entry_arguments(lanes) if is_vmvx else _arguments(function, bindings, constants)
        )
        run_body(lanes, function, arguments)
    launch.forget_accesses()
    return list(launch.hazards.values())


def _asks(function: Op, names: Sequence[str]) -> bool:
    return not _op_names(function).isdisjoint(names)


def _count(is_distributed: bool, sizes: Shape | None, what: str) -> int:
    """How many copies of the kernel run. Until its work is distributed, a single copy does all."""
    if not is_distributed:
        return 1
    if sizes is None:
        raise CannotInterpret(f"the {what} is unknown")
    return prod(sizes)


@once_per_op
def _op_names(function: Op) -> set[str]:
    return {op.name for op in function.walk()}


def _arguments(function: Op, bindings: Sequence[Span], constants: Sequence[Value]) -> list[Value]:
    """Until its interface is materialized, a kernel takes its bindings and constants in order."""
    spans, numbers, arguments = iter(bindings), iter(constants), list[Value]()
    for type_ in function.regions[0].entry.argument_types:
        if type_.text == "!stream.binding":
            arguments.append(next(spans))
        elif type_.element:
            arguments.append(lift(next(numbers)).map(lambda array: array[None]))
        else:
            raise CannotInterpret(f"the kernel takes a {type_}")
    return arguments
