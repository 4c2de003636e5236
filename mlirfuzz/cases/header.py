"""The comment at the top of `case.mlir`, with which that file alone is a whole case."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from mlirfuzz.cases.arrays import format_array
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.toolchain.flags import Flags

INLINE_ELEMENTS = 20_000
"""Inputs with more elements than this, all told, are only in the folder."""
INLINE_FILE_BYTES = 1 << 16
"""So is a file that a flag names, if it is larger than this or is not text."""

_FIELD = re.compile(r"^[^\w\n]*//\s*mlirfuzz-(\w+):(.*)$", re.M)
_RELEASE = re.compile(r"// mlirfuzz: [^:\n]* on IREE (\d+\.[\d.]+(?:rc\d+)?)")
_LINE = re.compile(rb"^// mlirfuzz[-:].*\n", re.M)


@dataclass(frozen=True)
class Header:
    """`inputs` are in the notation of `--input`. `inputs_apart` says that they were too large.

    `seen_on` is the release on which the case was found. `files` has the text of the files that
    its flags name. `parameters` are as for `--parameters`, and their files lie beside the case.
    `program` is the record of what a front end's text was written from.
    """

    target: str | None = None
    flags: Flags = ()
    function: str | None = None
    inputs: tuple[str, ...] = ()
    inputs_apart: bool = False
    seen_on: str | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    parameters: tuple[str, ...] = ()
    program: str | None = None

    def flags_on(self, target: str) -> Flags:
        """Its flags are for its own target alone."""
        return self.flags if self.target in (None, target) else ()


def write_header(
    summary: str,
    target: str,
    flags: Flags,
    function: str,
    inputs: Sequence[Array],
    files: Mapping[str, bytes],
    parameters: Sequence[str] = (),
    program: str | None = None,
) -> bytes:
    inline = sum(array.size for array in inputs) <= INLINE_ELEMENTS
    texts = {}
    for name, data in files.items():
        with suppress(UnicodeDecodeError):
            if len(data) <= INLINE_FILE_BYTES:
                texts[name] = json.dumps(data.decode())
    text = TEMPLATES.get_template("header.mlir.j2").render(
        summary=" ".join(summary.split()),
        target=target,
        flags=shlex.join(flag.replace("\n", " ") for flag in flags),
        function=function,
        files=texts,
        parameters=parameters,
        program=program,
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
    files = dict(_inline_file(value) for key, value in fields if key == "file")
    parameters = tuple(value for key, value in fields if key == "parameters")
    apart = "inputs" in single
    return Header(
        single.get("target"),
        flags,
        function,
        inputs,
        apart,
        seen_on,
        files,
        parameters,
        single.get("program"),
    )


def _inline_file(line: str) -> tuple[str, str]:
    """A name, and then the file's text as a JSON string."""
    name, _, quoted = line.partition(" ")
    try:
        return name, str(json.loads(quoted))
    except ValueError as error:
        raise UserError(f"the mlirfuzz-file line of {name} cannot be read: {error}") from error


def without_header(source: bytes) -> bytes:
    return _LINE.sub(b"", source)
