"""Finding the kernel that a stream op dispatches, and how the compiler decided to launch it."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.kernel.lanes import Grid, Hazard
from mlirfuzz.interpret.kernel.launch import launch_kernel
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.values import Shape, Value, integer

DISPATCH_CONFIG = "iree_codegen.dispatch_config"


@dataclass
class StreamDevice:
    """What runs the stream dialect's work. It is kept in `Machine.state` under its class."""

    executables: Mapping[str, Module] = field(default_factory=dict)
    """By name, executables to run in place of those in the host's module."""
    translated: Mapping[str, Module] = field(default_factory=dict)
    """The same executables at the end of code generation, when their exports say how to launch."""
    threaded: Container[str] = ()
    """The executables whose work is known to have been distributed to threads."""
    vscale: int | None = None
    in_place: bool = False
    """Whether an op overwrites the operand that its result is tied to, and makes no copy."""
    arguments: list[tuple[Span, bytes]] = field(default_factory=list)
    """The resource of each of the caller's tensors, and what it held when it was imported."""
    has_run: bool = False
    hazards: list[Hazard] = field(default_factory=list)

    def has_changed_argument(self) -> bool:
        return any(span.contents != before for span, before in self.arguments)


def device_of(machine: Machine) -> StreamDevice:
    device: StreamDevice = machine.state.setdefault(StreamDevice, StreamDevice())
    return device


def dispatch(
    machine: Machine,
    op: Op,
    workload: Sequence[Value],
    bindings: Sequence[Span],
    constants: Sequence[Value],
) -> None:
    device = device_of(machine)
    reference, *others = op.attr("entry_points")
    if others:
        raise CannotInterpret("it has a kernel for each of several targets")
    name, *inner = (word.strip('"') for word in reference[1:].split("::@"))
    if module := device.executables.get(name):
        machine, export = replace(machine, module=module), _nested(module.root, inner)
    else:
        export = op.lookup(reference)
    function = _function_of(export)
    geometry = Grid(vscale=device.vscale)
    if export.name == "hal.executable.export":
        final = device.translated.get(name)
        geometry = _geometry(
            machine, _nested(final.root, inner) if final else export, function, workload
        )
        geometry = replace(geometry, vscale=device.vscale, has_threads=name in device.threaded)
    device.has_run = True
    device.hazards += launch_kernel(machine, function, geometry, bindings, constants)


def _nested(op: Op, names: Sequence[str]) -> Op:
    for name in names:
        if name not in op.symbols:
            raise CannotInterpret(f"the executable has no @{name}")
        op = op.symbols[name]
    return op


def _function_of(export: Op) -> Op:
    assert export.parent is not None
    name = export.attr("function_ref", f"@{export.attr('sym_name')}")
    for module in export.parent.children():
        if (
            module.name == "builtin.module"
            and (function := module.lookup(name)).name == "func.func"
        ):
            return function
    raise CannotInterpret(f"{name} is not a function that can be interpreted")


def _geometry(machine: Machine, export: Op, function: Op, workload: Sequence[Value]) -> Grid:
    """Sizes move from the function's `translation_info` to a `dispatch_config`, then the export."""
    assert export.parent is not None
    target = export.parent.attributes["target"]
    info, name = function.attributes.get("translation_info", ""), f"@{export.attr('sym_name')}"
    if "workgroup_size" not in export.attributes:
        configs = (op for op in export.parent.walk() if op.name == DISPATCH_CONFIG)
        export = next((op for op in configs if op.attr("function_ref") == name), export)
    size = export.attr("workgroup_size", None) or _numbers(r"workgroup_size = \[(.*?)\]", info)
    subgroup_sizes = [
        *filter(None, [export.attr("subgroup_size", None)]),
        *_numbers(r"subgroup_size = (\d+)", info),
        *_numbers(r"subgroup_size_choices = \[(\d+)\]", target),
    ]
    chip = re.search(r'arch = "(\w+)"', target)
    return Grid(
        _workgroups(machine, export, workload),
        (*size, 1, 1)[:3] if size else None,
        next(iter(subgroup_sizes), None),
        chip=chip[1] if chip else "",
    )


def _numbers(pattern: str, text: str) -> Shape:
    found = re.search(pattern, text)
    return tuple(map(int, found[1].split(","))) if found else ()


def _workgroups(machine: Machine, export: Op, workload: Sequence[Value]) -> Shape | None:
    if not export.regions[0].blocks or any("workgroup_count" in op.name for op in export.walk()):
        return None
    # The first argument is the device.
    return tuple(map(integer, machine.call(export, [None, *workload])))
