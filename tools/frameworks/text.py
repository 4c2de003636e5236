"""Reading the few forms that the torch and ONNX templates write. Each op is on one line."""

import re
from collections.abc import Iterator

import numpy as np

from mlirfuzz.program.dtypes import Array, DType

VALUE = r"%[\w#]+"


def operations(text: str) -> Iterator[tuple[list[str], str]]:
    """The names of each op's results, and the rest of its line."""
    for name, count, rest in re.findall(r"^  (%\w+)(?::(\d+))? = (.*)$", text, re.M):
        yield [f"{name}#{n}" for n in range(int(count))] if count else [name], rest


def returned(text: str) -> list[str]:
    return re.findall(VALUE, text.rpartition("return ")[2])


def dense(text: str) -> Array:
    """The first `dense<...> : tensor<...>` in the text."""
    found = re.search(r"dense<(.*?)> : tensor<((?:\d+x)*)s?(\w+)>", text)
    assert found
    elements, dtype = found[1], DType(found[3]).numpy
    shape = [int(dim) for dim in found[2].split("x")[:-1]]
    if elements.startswith('"'):
        return np.frombuffer(bytes.fromhex(elements[3:-1]), dtype).reshape(shape).copy()
    values = np.array([_number(x, dtype) for x in re.findall(r"[^\[\], ]+", elements)], dtype)
    return np.full(shape, values[0]) if values.size == 1 else values.reshape(shape)


def number(word: str) -> float:
    return float(_number(word, np.dtype(np.float64)))


def _number(word: str, dtype: np.dtype[np.generic]) -> float:
    if word.startswith("0x"):
        return float(np.frombuffer(bytes.fromhex(word[2:])[::-1], dtype).item())
    if word in ("true", "false"):
        return word == "true"
    return float(word) if "." in word else int(word)
