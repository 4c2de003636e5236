"""The push constants to run a dumped kernel with. They give its sizes and its offsets."""

from itertools import count

from mlirfuzz.interpret.ir import Op

CONSTANT_LOAD = "hal.interface.constant.load"
SUBSPAN = "hal.interface.binding.subspan"

_DISPATCHES = ("hal.command_buffer.dispatch", "flow.dispatch")
# No tile divides it.
_USUAL_SIZE = 13
# Tensors at made-up offsets lie this far apart.
_OFFSET_STEP = 1 << 22
_ONE_AS_F32 = 0x3F800000


def push_constants(root: Op, kernel: Op) -> list[int]:
    """Those that the module passes, as a benchmark does. Else those that the kernel assumes."""
    for function in (op for op in root.children() if op.name.endswith(".func")):
        ops = list(function.walk())
        values = {op.results[0]: op.attr("value") for op in ops if op.name == "arith.constant"}
        names_kernel = any(
            kernel.attr("sym_name") in text for op in ops for text in op.attributes.values()
        )
        for op in (op for op in ops if op.name in _DISPATCHES and names_kernel):
            typed = zip(op.operands, op.operand_types, strict=True)
            passed = [values.get(name) for name, type_ in typed if type_.text == "i32"]
            if len(passed) >= _constant_count(kernel) and None not in passed:
                return [int(value or 0) for value in passed]
    return _made_up(kernel)


def _constant_count(kernel: Op) -> int:
    loads = [op for op in kernel.walk() if op.name == CONSTANT_LOAD]
    return max((op.attr("layout").fields.get("constants", 0) for op in loads), default=0)


def _made_up(kernel: Op) -> list[int]:
    """A 64-bit value comes as two constants, of which the high one stays zero."""
    constants = [0] * _constant_count(kernel)
    # For each value that is a constant but for its type, the ordinal of that constant.
    ordinals: dict[str, int] = {}
    known: set[int] = set()
    offsets = count(_OFFSET_STEP, _OFFSET_STEP)
    for op in kernel.children():
        sources = [ordinals[name] for name in op.operands if name in ordinals]
        if op.name == CONSTANT_LOAD:
            ordinals[op.results[0]] = op.attr("ordinal")
            constants[op.attr("ordinal")] = _USUAL_SIZE
        elif not sources:
            continue
        elif op.name == "arith.shli":
            constants[sources[0]] = 0
        elif op.name == "arith.bitcast":
            constants[sources[0]] = _ONE_AS_F32 >> 32 - min(op.type.dtype.bits, 32)
        elif op.name == "util.assume.int":
            for operand, result, options in zip(
                op.operands, op.results, op.attr("assumptions"), strict=True
            ):
                if operand in ordinals and options:
                    ordinals[result] = ordinal = ordinals[operand]
                    # There is an option for each place that dispatches the kernel.
                    limits = options[0].fields
                    constants[ordinal] = _within(limits)
                    known |= {ordinal} if limits.get("umin", 0) == limits.get("umax") else set()
        elif op.name == SUBSPAN:
            offset = op.segments(op.operands)[0]
            if offset and offset[0] in ordinals and ordinals[offset[0]] not in known:
                constants[ordinals[offset[0]]] = next(offsets)
        elif op.name.startswith(("arith.ext", "arith.index_cast", "arith.ori", "arith.trunci")):
            ordinals[op.results[0]] = sources[0]
    return constants


def _within(limits: dict[str, int]) -> int:
    step = limits.get("udiv") or 1
    size = -(-max(_USUAL_SIZE, limits.get("umin", 0)) // step) * step
    return min(size, limits.get("umax", size) // step * step)
