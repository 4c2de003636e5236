"""Running a kernel as it is written in a test."""

from dataclasses import dataclass

import numpy as np

from mlirfuzz.interpret import stream
from mlirfuzz.interpret.kernel.buffers import Buffer, Span
from mlirfuzz.interpret.kernel.lanes import Grid
from mlirfuzz.interpret.kernel.launch import launch_kernel
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.parse import parse
from mlirfuzz.program.dtypes import DType
from tests.interpret.harness import generic

_SMALL_NUMBERS = (*range(9), 16, 32)
_CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in _SMALL_NUMBERS)


@dataclass
class Ran:
    """`out` is a nested list, with `None` for each undefined element."""

    out: list
    violations: set


def memref(array):
    return f"memref<{''.join(f'{dim}x' for dim in array.shape)}{DType.of(array)}>"


def run(body, out, *, threads=1, workgroups=1, chip="", subgroup=4, vscale=None, **inputs):
    """The body sees each input as a memref of its name, `%out`, and index constants such as `%c1`.

    `out` gives the shape and the type of the output, which begins unwritten. `!name` is the type
    of the memref `%name`.
    """
    arrays = {**{name: np.asarray(x) for name, x in inputs.items()}, "out": out}
    aliases = "".join(f"!{name} = {memref(array)}\n" for name, array in arrays.items())
    arguments = ", ".join(f"%{name}_binding: !stream.binding" for name in arrays)
    views = "\n".join(
        f"%{name} = stream.binding.subspan %{name}_binding[%c0] : !stream.binding -> !{name}"
        for name in arrays
    )
    text = f"{aliases}func.func @kernel({arguments}) {{\n{_CONSTANTS}\n{views}\n{body}\nreturn\n}}"
    module = parse(generic(text))
    spans = [Span(Buffer(array.nbytes), 0, array.nbytes) for array in arrays.values()]
    for span, array in zip(spans[:-1], arrays.values(), strict=False):
        span.buffer.data[: span.length] = np.frombuffer(array.tobytes(), np.uint8)
        span.buffer.unset[:] = 0
    geometry = Grid((workgroups, 1, 1), (threads, 1, 1), subgroup, vscale, chip)
    with np.errstate(all="ignore"):
        machine = Machine(module, stream.RULES)
        hazards = launch_kernel(machine, module.root.symbols["kernel"], geometry, spans, [])
    values, unset = spans[-1].buffer.read(np.arange(out.size) * 8 * out.itemsize, DType.of(out))
    result = np.ma.array(values, mask=unset).reshape(out.shape)
    return Ran(result.tolist(), {hazard.violation for hazard in hazards})


def integers(*shape):
    return np.zeros(shape, np.int32)
