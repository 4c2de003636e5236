"""The comment at the top of `case.mlir`, with which that file alone is a whole case."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from mlirfuzz.cases.arrays import format_array
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.toolchain.flags import Flags

INLINE_ELEMENTS = 20_000
"""Inputs with more elements than this, all told, are only in the folder."""

_FIELD = re.compile(r"^[^\w\n]*//\s*mlirfuzz-(\w+):(.*)$", re.M)
_RELEASE = re.compile(r"// mlirfuzz: [^:\n]* on IREE (\d+\.[\d.]+(?:rc\d+)?)")
_LINE = re.compile(rb"^// mlirfuzz[-:].*\n", re.M)


@dataclass(frozen=True)
class Header:
    """`inputs` are in the notation of `--input`. `inputs_apart` says that they were too large.

    `seen_on` is the release on which the case was found.
    """

    target: str | None = None
    flags: Flags = ()
    function: str | None = None
    inputs: tuple[str, ...] = ()
    inputs_apart: bool = False
    seen_on: str | None = None

    def flags_on(self, target: str) -> Flags:
        """Its flags are for its own target alone."""
        return self.flags if self.target in (None, target) else ()


def write_header(
    summary: str, target: str, flags: Flags, function: str, inputs: Sequence[Array]
) -> bytes:
    inline = sum(array.size for array in inputs) <= INLINE_ELEMENTS
    text = TEMPLATES.get_template("header.mlir.j2").render(
        summary=" ".join(summary.split()),
        target=target,
        flags=shlex.join(flag.replace("\n", " ") for flag in flags),
        function=function,
        inputs=list(map(format_array, inputs)) if inline else None,
    )
    return text.encode()


def read_header(source: bytes) -> Header:
    text = source.decode(errors="replace").replace("\r", "\n") if b"mlirfuzz" in source else ""
    fields = [(key, x.strip()) for key, x in _FIELD.findall(text)]
    single = dict(fields)
    try:
        flags = tuple(shlex.split(single.get("flags", "")))
    except ValueError as error:
        raise UserError(f"the mlirfuzz-flags line cannot be read: {error}") from error
    inputs = tuple(value for key, value in fields if key == "input")
    function, release = single.get("function"), _RELEASE.search(text)
    seen_on = release[1] if release else None
    return Header(single.get("target"), flags, function, inputs, "inputs" in single, seen_on)


def without_header(source: bytes) -> bytes:
    return _LINE.sub(b"", source)
