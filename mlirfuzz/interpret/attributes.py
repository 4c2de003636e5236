"""MLIR's attributes as Python values."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mlirfuzz.interpret.affine_maps import parse_map, parse_set
from mlirfuzz.interpret.syntax import STRING, closing, entries, split
from mlirfuzz.interpret.types import IrType, parse_type


@dataclass(frozen=True)
class DialectAttribute:
    """`#name<body>`, or a builtin attribute of that form such as `strided<[4, 1]>`."""

    name: str
    body: str = ""
    type: IrType | None = None

    @cached_property
    def fields(self) -> dict[str, Any]:
        """For a body of the form `a = 1, b = [2]`, with or without braces around it."""
        body = self.body[1:-1] if self.body.startswith("{") else self.body
        return {key: parse_attribute(text) for key, text in entries(body).items()}


_NUMBER = re.compile(r"(-?\d[\w.+-]*)(?: : (\w+))?")
_BRACKETED = re.compile(r"#?([\w.]+)<")
_TYPE = re.compile(r"!|(tensor|vector|memref|complex)<|(index|[su]?i\d+|b?f\d\w*)$")
_WORDS = {"true": True, "false": False, "unit": True}


@lru_cache(maxsize=1 << 14)
def parse_attribute(text: str) -> Any:
    """A number, `bool`, `str`, `tuple`, `dict`, `IrType`, affine map or set, or `DialectAttribute`.

    A symbol is its text, `@outer::@inner`. Dense elements are a `DialectAttribute`, which
    `constants.py` decodes. Text that is none of these comes back as it is.
    """
    if text in _WORDS:
        return _WORDS[text]
    if match := _NUMBER.fullmatch(text):
        return _number(match[1], match[2])
    if text.startswith('"') and (match := re.match(STRING, text)):
        return unescape(match[0][1:-1])
    if text.startswith("["):
        return tuple(map(parse_attribute, split(text[1:-1])))
    if text.startswith("{"):
        return {key: parse_attribute(value) for key, value in entries(text[1:-1]).items()}
    if _TYPE.match(text):
        return parse_type(text)
    if match := _BRACKETED.match(text):
        end = closing(text, 0)
        return _bracketed(match[1], text[match.end() : end - 1], text[end:].removeprefix(" : "))
    if text.startswith("#"):
        name, _, type_text = text[1:].partition(" : ")
        return _bracketed(name, "", type_text)
    return text


def unescape(text: str) -> str:
    """The characters of a string literal, in which MLIR writes special bytes as `\\22`."""
    data = re.sub(
        rb"\\(\\|\w\w)", lambda x: x[1] if x[1] == b"\\" else bytes([int(x[1], 16)]), text.encode()
    )
    return data.decode(errors="replace")


def _number(digits: str, type_name: str | None) -> int | float | str:
    if type_name and type_name[0] in "fb" and digits.startswith("0x"):
        numpy = parse_type(type_name).dtype.numpy
        return float(np.frombuffer(int(digits, 16).to_bytes(numpy.itemsize, "little"), numpy)[0])
    try:
        return float(digits) if "." in digits else int(digits, 0)
    except ValueError:
        return digits  # A dialect's own syntax, such as the shape 16x16.


def _bracketed(name: str, body: str, type_text: str) -> Any:
    if name == "affine_map":
        return parse_map(body)
    if name == "affine_set":
        return parse_set(body)
    if name == "array":
        return tuple(map(parse_attribute, split(body.partition(":")[2])))
    return DialectAttribute(name, body, parse_type(type_text) if type_text else None)
