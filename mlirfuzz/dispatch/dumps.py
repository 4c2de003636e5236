"""Making a dumped `hal.executable` runnable, and saying what it computes.

Dumps come from `--iree-hal-dump-executable-sources-to`, `-configurations-to` and `-benchmarks-to`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

from mlirfuzz.dispatch.flow import Operand
from mlirfuzz.dispatch.lift import Lifter
from mlirfuzz.dispatch.printer import FRAGMENTS, Printer, plain, tensor_type
from mlirfuzz.dispatch.push_constants import CONSTANT_LOAD, SUBSPAN, push_constants
from mlirfuzz.errors import UserError
from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import CannotInterpret, Stopped
from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.machine import Frame, Machine
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.toolchain.flags import Flags

# Marks the function that we add, so that a saved case is still taken for a dump.
_WRAPPER = "mlirfuzz.dump"
_EXPORT = re.compile(rb"hal\.executable\.export")
_HOST_FUNCTION = re.compile(rb'^ {0,2}"?(?:func|util)\.func\b(?! private)', re.M)
_TARGET = re.compile(rb'(?:target\(|#hal\.executable\.target)<"([\w-]+)", .*')


@dataclass(frozen=True)
class Dump:
    """Two modules whose `main` takes the tensors that the kernel reads, and returns what it writes.

    `runnable` dispatches the executable as it was dumped. `lifted` has only the kernel's ops.
    """

    runnable: bytes
    lifted: bytes


@dataclass(frozen=True)
class _Span:
    """A tensor in one of the kernel's bindings."""

    binding: int
    offset: int
    type: IrType

    @property
    def size(self) -> int:
        bits = 8 if self.type.element == "i1" else self.type.dtype.bits << self.type.is_complex
        return -(-prod(size or 0 for size in self.type.shape) * bits // 8)


def is_dump(text: bytes) -> bool:
    """Whether it has executables, and no program of the user's that calls them."""
    if not _EXPORT.search(text):
        return False
    is_generated = _WRAPPER.encode() in text or b'iree.benchmark = "dispatch"' in text
    return is_generated or not _HOST_FUNCTION.search(text)


def dump_target(text: bytes) -> tuple[str, Flags] | None:
    """The `--target` that a dump was made for, and the flags that select its very machine."""
    if not (found := _TARGET.search(text)):
        return None
    back_end = found[1].decode()
    fields = dict(re.findall(r'(\w+) = "([^"]*)"', found[0].decode(errors="replace")))
    if back_end in ("rocm", "cuda") and "arch" in fields:
        return fields["arch"], ()
    if back_end == "vulkan-spirv" and "arch" in fields:
        return "vulkan", (f"--iree-vulkan-target={fields['arch']}",)
    if back_end == "llvm-cpu":
        cpu = f"--iree-llvmcpu-target-cpu={fields.get('cpu') or 'generic'}"
        features = f"--iree-llvmcpu-target-cpu-features={fields.get('cpu_features', '')}"
        is_arm = fields.get("target_triple", "").startswith(("aarch64", "arm64"))
        return "aarch64" if is_arm else "llvm-cpu", (cpu, features)
    return ("vmvx", ()) if back_end == "vmvx" else None


def open_dump(module: Module, name: str | None) -> Dump:
    """The kernel `name`, or the only kernel. Raises `Stopped` if it cannot be made runnable."""
    export = _choose_export(module, name)
    assert export.parent and export.parent.parent
    variant, executable = export.parent, export.parent.parent
    functions = {x.attr("sym_name"): x for x in variant.walk() if x.name == "func.func"}
    if (kernel := functions.get(export.attr("sym_name"))) is None:
        raise CannotInterpret("its kernel has been compiled already")
    constants = push_constants(module.root, kernel)
    scalars = _scalar_values(module, kernel, constants)
    spans = {op.results[0]: _span(op, scalars) for op in kernel.walk() if op.name == SUBSPAN}
    lifted, inputs, outputs = _lift(module, kernel, spans, scalars)

    ordinals = (op for op in kernel.walk() if op.name.endswith("dispatch.workload.ordinal"))
    sizes = {op.attr("ordinal"): _known(scalars, op.results[0]) for op in ordinals}
    count_arguments = export.regions[0].entry.arguments[1:] if export.regions[0].blocks else ()
    buffer_sizes = [1] * len(export.attr("layout").fields["bindings"])
    for span in spans.values():
        buffer_sizes[span.binding] = max(buffer_sizes[span.binding], span.offset + span.size)
    wrapper = FRAGMENTS.dump_wrapper(
        entry_point="::".join(f'@"{x.attr("sym_name")}"' for x in (executable, variant, export)),
        workload=[sizes.get(number, 1) for number in range(len(count_arguments))],
        constants=constants,
        buffer_sizes=buffer_sizes,
        inputs=inputs,
        outputs=outputs,
        attribute=f'{_WRAPPER} = "{export.attr("sym_name")}"',
    )
    return Dump(f"{Printer(module).text(executable)}\n{wrapper}".encode(), lifted)


def _choose_export(module: Module, name: str | None) -> Op:
    ops = list(module.root.walk())
    exports = {x.attr("sym_name"): x for x in ops if x.name == "hal.executable.export"}
    name = next((x.attr(_WRAPPER) for x in ops if _WRAPPER in x.attributes), name)
    # The name of a benchmark holds that of its kernel.
    wanted = [x for x in exports if name is None or x in name]
    if name is None and len(wanted) > 1:
        raise UserError(f"there are several kernels; choose with --function: {', '.join(exports)}")
    if not wanted:
        raise UserError(f"there is no kernel '{name}'; choose from {', '.join(exports)}")
    return exports[max(wanted, key=len)]


def _scalar_values(module: Module, kernel: Op, constants: list[int]) -> dict[str, object]:
    """The kernel's scalars that follow from its push constants alone."""
    rules = {**RULES, CONSTANT_LOAD: lambda frame, op: constants[op.attr("ordinal")]}
    frame = Frame(Machine(module, rules))
    for op in kernel.children():
        is_scalar = all(type_.kind is Kind.SCALAR for type_ in op.result_types)
        if op.results and is_scalar and frame.values.keys() >= set(op.operands):
            with suppress(Stopped):
                frame.step(op)
    return frame.values


def _known(scalars: dict[str, object], name: str) -> int:
    if not isinstance(value := scalars.get(name), int):
        raise CannotInterpret("a size or an offset of its kernel is not known")
    return value


def _span(op: Op, scalars: dict[str, object]) -> _Span:
    if any("iree_encoding" in attribute for attribute in op.type.attributes):
        raise CannotInterpret("its tensors have encodings")
    offset, dims = op.segments(op.operands)
    sizes = (_known(scalars, dim) for dim in dims)
    shape = [next(sizes) if size is None else size for size in op.type.shape]
    start = _known(scalars, offset[0]) if offset else 0
    return _Span(op.attr("binding"), start, tensor_type(shape, op.type.element))


def _lift(
    module: Module, kernel: Op, spans: dict[str, _Span], scalars: dict[str, object]
) -> tuple[bytes, list[_Span], list[_Span]]:
    """The lifted module, the spans that it takes, and the spans that it returns."""
    lifter = _DumpLifter(module, kernel, spans, scalars)
    body = lifter.body()
    tensors = lifter.first_tensors
    inputs = [span for span in tensors if any(spans[x] == span for x in lifter.loaded)]
    stored = {spans[name]: name for name in spans if name in lifter.stored}
    if not stored:
        raise CannotInterpret("its kernel stores nothing")
    empties = [FRAGMENTS.empty(tensor) for span, tensor in tensors.items() if span not in inputs]
    results = [Operand(f"%result{number}", span.type) for number, span in enumerate(stored)]
    casts = [
        FRAGMENTS.cast(result, Operand(lifter.contents[name], lifter.declared[name]))
        for result, name in zip(results, stored.values(), strict=True)
    ]
    text = FRAGMENTS.function([tensors[x] for x in inputs], [*empties, *body, *casts], results)
    return str(text).encode(), inputs, list(stored)


class _DumpLifter(Lifter):
    """Puts values in the place of the ops through which a kernel learns its arguments."""

    def __init__(
        self, module: Module, kernel: Op, spans: dict[str, _Span], scalars: dict[str, object]
    ) -> None:
        super().__init__(module, kernel)
        self.spans = spans
        self.scalars = scalars
        self.first_tensors = {
            span: Operand(f"%tensor{number}", span.type)
            for number, span in enumerate(dict.fromkeys(spans.values()))
        }
        self.declared: dict[str, IrType] = {}
        """The type of each span as the kernel has it, which may be dynamic."""

    def lines(self, op: Op) -> Iterator[str]:
        if len(op.results) == 1 and isinstance(value := self.scalars.get(op.results[0]), int):
            yield FRAGMENTS.constant(Operand(op.results[0], op.type), value)
        elif op.name == SUBSPAN:
            [name] = op.results
            self.contents[name], self.declared[name] = name, plain(op.type)
            tensor = self.first_tensors[self.spans[name]]
            yield FRAGMENTS.cast(Operand(name, self.declared[name]), tensor)
        else:
            yield from super().lines(self._with_config(op))

    def _with_config(self, op: Op) -> Op:
        """Outside a dispatch, an op carries its lowering config and its function's together."""
        translation = self.kernel.attributes.get("translation_info")
        if not translation or "lowering_config" not in op.attributes:
            return op
        attributes = dict(op.attributes)
        config = FRAGMENTS.compilation_info(attributes.pop("lowering_config"), translation)
        return replace(op, attributes={**attributes, "compilation_info": config})
