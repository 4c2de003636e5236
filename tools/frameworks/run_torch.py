"""The torch dialect in PyTorch, whose `aten` ops have the same names and arguments."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from frameworks.text import VALUE, dense, number, operations, returned
from mlirfuzz.program.dtypes import Array, DType

TAKES_DYNAMIC_SHAPES = True
_BF16 = DType.BF16.numpy


def run(text: str, inputs: Sequence[Array]) -> list[Array]:
    values: dict[str, Any] = {f"%arg{n}": _tensor(array) for n, array in enumerate(inputs)}
    for names, line in operations(text):
        result = _apply(line, [values[name] for name in re.findall(VALUE, line)])
        if isinstance(result, torch.Tensor):  # _int_mm misreads the strides of some views.
            result = result.clone(memory_format=torch.contiguous_format)
        values |= zip(names, result if names[1:] else [result], strict=True)
    return [_array(values[name]) for name in returned(text)]


def _apply(line: str, operands: list[Any]) -> Any:
    name, _, rest = line.removeprefix("torch.").partition(" ")
    match name.split("."):
        case ["constant", "none"]:
            return None
        case ["constant", "bool"]:
            return rest == "true"
        case ["constant", "int"]:
            return int(rest)
        case ["constant", "float"]:
            return number(rest)
        case ["constant", "str"]:
            return rest.strip('"')
        case ["prim", "ListConstruct"]:
            return operands
        case ["aten", op, *overload]:
            function = getattr(getattr(torch.ops.aten, op), overload[0] if overload else "default")
            pairs = list(zip(function._schema.arguments, operands, strict=False))
            named = {argument.name: x for argument, x in pairs if argument.kwarg_only}
            return function(*(x for argument, x in pairs if not argument.kwarg_only), **named)
    return _tensor(dense(line))


def _tensor(array: Array) -> Any:
    if array.dtype == _BF16:
        return torch.tensor(array.astype(np.float32)).bfloat16()
    return torch.tensor(array)


def _array(tensor: Any) -> Array:
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.float().numpy(), _BF16)
    return np.asarray(tensor.numpy())
