"""One dispatch of a model as a module of its own, whose `main` takes the tensors that it read."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

from mlirfuzz.dispatch.flow import Dispatch, Operand
from mlirfuzz.dispatch.lift import Lifter
from mlirfuzz.dispatch.printer import FRAGMENTS, Printer, plain
from mlirfuzz.interpret.dialects.flow import dispatched_function
from mlirfuzz.interpret.ir import Module
from mlirfuzz.program.dtypes import Array


def tensor_operands(dispatch: Dispatch) -> list[Operand]:
    """What `main` takes, in order."""
    return [operand for operand in dispatch.operands if operand.is_tensor]


def as_function(module: Module, dispatch: Dispatch, values: Mapping[str, Array]) -> bytes:
    """The kernel's ops in a plain function, from which IREE forms a dispatch anew.

    `values` has the dispatch's scalar operands. Raises `CannotInterpret` if it cannot be done.
    """
    _, kernel = dispatched_function(dispatch.op)
    names, inputs, lines = _entry(dispatch, values)
    lifter = Lifter(module, kernel)
    parameters = iter(kernel.regions[0].entry.arguments)
    bindings = [next(parameters) for _ in dispatch.arguments]
    for binding, argument in zip(bindings, dispatch.arguments, strict=True):
        (lifter.contents if argument.is_tensor else lifter.names)[binding] = names[argument.name]
    outputs = []
    for result, tied in zip_longest(dispatch.results, dispatch.op.attr("tied_operands", ())):
        if tied is None or tied < 0:
            outputs.append(binding := next(parameters))
            lifter.contents[binding] = empty = f"%output{len(outputs)}"
            dims = tuple(names[dim] for dim in result.dims)
            lines.append(FRAGMENTS.empty(Operand(empty, plain(result.type), dims)))
        else:
            outputs.append(bindings[tied])
    lines += lifter.body()
    pairs = zip(outputs, dispatch.results, strict=True)
    results = [Operand(lifter.contents[binding], plain(result.type)) for binding, result in pairs]
    return str(FRAGMENTS.function(inputs, lines, results)).encode()


def as_dispatch(module: Module, dispatch: Dispatch, values: Mapping[str, Array]) -> bytes:
    """The very same executable, under its own name, and a function that dispatches it."""
    names, inputs, lines = _entry(dispatch, values)

    def renamed(operand: Operand, name: str, *, encoded: bool) -> Operand:
        type_ = operand.type if encoded else plain(operand.type)
        return Operand(name, type_, tuple(names[dim] for dim in operand.dims))

    for number, operand in enumerate(tensor_operands(dispatch)):
        if operand.type.attributes:
            source = renamed(operand, names[operand.name], encoded=False)
            names[operand.name] = name = f"%encoded{number}"
            lines.append(FRAGMENTS.encode(renamed(operand, name, encoded=True), source))
    printer = Printer(module)
    executable = printer.text(dispatch.executable)
    printer.names = names
    result_names = tuple(f"%output{number}" for number in range(len(dispatch.results)))
    # An affinity names a device of the model, and this module has only the default device.
    attributes = {key: x for key, x in dispatch.op.attributes.items() if "affinity" not in key}
    lines += printer.lines(replace(dispatch.op, results=result_names, attributes=attributes))
    results = []
    for name, result in zip(result_names, dispatch.results, strict=True):
        results.append(output := renamed(result, name, encoded=True))
        if result.type.attributes:
            results[-1] = renamed(result, f"{name}_decoded", encoded=False)
            lines.append(FRAGMENTS.encode(results[-1], output))
    text = f"{executable}\n{FRAGMENTS.function(inputs, lines, results)}"
    # IREE adds a summary of its ops to a kernel's name, and would now add that a second time.
    base_name = dispatch.executable.attr("sym_name")
    is_annotated = dispatch.name.startswith(f"{base_name}_")
    return (text.replace(dispatch.name, base_name) if is_annotated else text).encode()


def _entry(
    dispatch: Dispatch, values: Mapping[str, Array]
) -> tuple[dict[str, str], list[Operand], list[str]]:
    """The new name of each operand, the arguments of `main`, and the ops that define the scalars.

    A scalar that is a dim of an input is read from that input, so that the dim stays dynamic.
    """
    names, inputs, lines = {}, [], []
    for number, operand in enumerate(tensor_operands(dispatch)):
        names[operand.name] = f"%input{number}"
        inputs.append(Operand(f"%input{number}", plain(operand.type)))
        axes = (axis for axis, size in enumerate(operand.type.shape) if size is None)
        for axis, dim in zip(axes, operand.dims, strict=True):
            if dim not in names:
                names[dim] = f"%input{number}_dim{axis}"
                lines.append(FRAGMENTS.dim(names[dim], inputs[-1], axis))
    for number, operand in enumerate(dispatch.operands):
        if operand.name not in names:
            names[operand.name] = f"%scalar{number}"
            scalar = Operand(f"%scalar{number}", operand.type)
            lines.append(FRAGMENTS.constant(scalar, _literal(values[operand.name])))
    return names, inputs, lines


def _literal(scalar: Array) -> str:
    """A float is written as its bits, which also serves for infinities and NaNs."""
    if scalar.dtype.kind in "iub":
        return str(int(scalar))
    return hex(int.from_bytes(scalar.tobytes(), "little"))
