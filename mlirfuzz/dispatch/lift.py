"""A dispatch's kernel as an ordinary function on tensors, which the shrinker can take."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from mlirfuzz.dispatch.printer import Printer, plain
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import DYNAMIC, Module, Op
from mlirfuzz.interpret.types import IrType, Kind

# These give their operands back, with facts or layouts that only code generation needs.
_HINTS = (
    ".dispatch.tie_shape",
    ".dispatch.workload.ordinal",
    "util.assume.int",
    "iree_encoding.set_encoding",
    "iree_encoding.unset_encoding",
    "amdgpu.fat_raw_buffer_cast",
    "memref.assume_alignment",
)
_LOADS = (".dispatch.tensor.load", "iree_codegen.load_from_buffer")
_STORES = (".dispatch.tensor.store", "iree_codegen.store_to_buffer")
_VIEWS = {
    "memref.subview": "tensor.extract_slice",
    "memref.expand_shape": "tensor.expand_shape",
    "memref.collapse_shape": "tensor.collapse_shape",
}
_WINDOW_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")


class Lifter(Printer):
    """Prints the body of `kernel`, with each binding as the tensor that it holds at that point.

    Encodings are dropped, since the flags that made them make them again. Its methods raise
    `CannotInterpret` if the kernel does not work on whole tensors.
    """

    def __init__(self, module: Module, kernel: Op) -> None:
        super().__init__(module)
        self.kernel = kernel
        self.contents: dict[str, str] = {}
        """For each binding, the name of the tensor that it now holds."""
        self.stored: set[str] = set()
        """The bindings that have been stored to."""
        self.loaded: set[str] = set()
        """The bindings that were loaded from before any store."""
        self._views: dict[str, Op] = {}
        self._printed: list[str] = []
        self._numbers = count()

    def body(self) -> list[str]:
        if len(self.kernel.regions[0].blocks) != 1:
            raise CannotInterpret("its kernel has branches")
        return [line for op in self.kernel.regions[0].entry.ops[:-1] for line in self.lines(op)]

    def type(self, type_: IrType) -> IrType:
        return plain(type_)

    def lines(self, op: Op) -> Iterator[str]:
        if op.name.endswith(_HINTS):
            self.names.update(zip(op.results, map(self.name, op.operands), strict=False))
        elif op.name in _VIEWS:
            self._views[op.results[0]] = op
        elif op.name.endswith(_LOADS):
            self.loaded |= {self._binding(op.operands[0])} - self.stored
            self.names[op.results[0]] = self._load(op)
        elif op.name.endswith(_STORES):
            if op.parent is not self.kernel:
                raise CannotInterpret("its kernel stores inside a loop or a branch")
            self.stored.add(self._binding(op.operands[1]))
            self._store(op)
        elif op.name.startswith(("flow.", "hal.", "stream.")) or _uses_buffer(op):
            raise CannotInterpret(f"{op.name} has no meaning outside a dispatch")
        else:
            yield from super().lines(op)
        printed, self._printed = self._printed, []
        yield from printed

    def _binding(self, buffer: str) -> str:
        view = self._views.get(self.name(buffer))
        return self._binding(view.operands[0]) if view else self.name(buffer)

    def _load(self, op: Op) -> str:
        tensor = self._read(op.operands[0])
        if "static_sizes" not in op.attributes or self._is_whole(op, op.type, op.operand_types[0]):
            return tensor
        operands = [(tensor, op.operand_types[0])]
        return self._emit(_slice_op(op, "tensor.extract_slice", operands, op.type))

    def _store(self, op: Op) -> None:
        (value, buffer), (part, whole) = op.operands[:2], op.operand_types[:2]
        if "static_sizes" in op.attributes and not self._is_whole(op, part, whole):
            operands = [(value, part), (self._read(buffer), whole)]
            value = self._emit(_slice_op(op, "tensor.insert_slice", operands, whole))
        self._write(buffer, value)

    def _read(self, buffer: str) -> str:
        """The tensor that a binding, or a view of a binding, holds."""
        if (view := self._views.get(self.name(buffer))) is None:
            return self.contents[self.name(buffer)]
        operands = (self._read(view.operands[0]), *view.operands[1:])
        return self._emit(replace(view, name=_VIEWS[view.name], operands=operands))

    def _write(self, buffer: str, value: str) -> None:
        if (view := self._views.get(self.name(buffer))) is None:
            self.contents[self.name(buffer)] = self.name(value)
            return
        parent, whole = view.operands[0], view.operand_types[0]
        if view.name == "memref.subview":
            operands = [(value, view.type), (self._read(parent), whole)]
            undone = _slice_op(view, "tensor.insert_slice", operands, whole)
        else:
            undone = _opposite_reshape(view, value)
        self._write(parent, self._emit(undone))

    def _emit(self, op: Op) -> str:
        """Print an op of our own, and return the name of its result."""
        name = f"%lifted{next(self._numbers)}"
        self._printed += super().lines(replace(op, results=(name,)))
        return name

    def _is_whole(self, op: Op, part: IrType, binding: IrType) -> bool:
        *_, dims, _, sizes, _ = op.segments([self.name(x) for x in op.operands])
        static = tuple(None if size == DYNAMIC else size for size in op.attr("static_sizes"))
        return not static or (part.shape == static == binding.shape and dims == sizes)


def _uses_buffer(op: Op) -> bool:
    return any(x.kind in (Kind.BINDING, Kind.MEMREF) for x in op.operand_types + op.result_types)


def _slice_op(op: Op, name: str, tensors: Sequence[tuple[str, IrType]], result: IrType) -> Op:
    """A slice op on `tensors`, with the offsets, sizes and strides of `op`."""
    groups = [len(group) for group in op.segments(op.operands)[-3:]]
    first_index = len(op.operands) - sum(groups)
    attributes = {key: op.attributes[key] for key in _WINDOW_ATTRIBUTES}
    attributes["operandSegmentSizes"] = _array("i32", [1] * len(tensors) + groups)
    return Op(
        name,
        operands=(*(value for value, _ in tensors), *op.operands[first_index:]),
        operand_types=(*(type_ for _, type_ in tensors), *op.operand_types[first_index:]),
        result_types=(result,),
        attributes=attributes,
    )


def _opposite_reshape(view: Op, value: str) -> Op:
    whole, attributes = view.operand_types[0], {"reassociation": view.attributes["reassociation"]}
    name = "tensor.collapse_shape"
    if view.name == "memref.collapse_shape":
        if None in whole.shape:
            raise CannotInterpret("its kernel stores through a dynamic reshape")
        name, attributes["static_output_shape"] = "tensor.expand_shape", _array("i64", whole.shape)
    return Op(
        name, (value,), attributes=attributes, operand_types=(view.type,), result_types=(whole,)
    )


def _array(element: str, numbers: Sequence[int | None]) -> str:
    return f"array<{element}: {', '.join(map(str, numbers))}>"
