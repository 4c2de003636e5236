"""The options that several commands share, and what they come to."""

import math
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.errors import UserError
from mlirfuzz.targets.registry import DEFAULT_TARGET
from mlirfuzz.toolchain.flags import Flags, join_values, override


def _positive(seconds: float) -> float:
    if not 0 < seconds < 1e6:
        raise UserError(f"--timeout must be a positive number of seconds, not {seconds:g}")
    return seconds


TargetOption = Annotated[
    str | None, typer.Option("--target", help="llvm-cpu, gfx1100, ...", show_default=DEFAULT_TARGET)
]
DeviceOption = Annotated[
    str | None, typer.Option("--device", help="The device to run on, as IREE's device URI.")
]
IreeOption = Annotated[
    str | None,
    typer.Option("--iree", help="A release, or a build folder.", show_default="installed wheels"),
]
TimeoutOption = Annotated[
    float, typer.Option("--timeout", help="Seconds for one compile or run.", callback=_positive)
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Workers.", show_default="one a core")
]
JunitOption = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML to this file.")
]
FlagSetFileOption = Annotated[
    list[Path] | None, typer.Option("--flag-set-file", help="A TOML file of more flag sets.")
]


def compiler_flags(context: typer.Context) -> Flags:
    """The words after `--`."""
    return tuple(context.obj)


def duration(text: str) -> float:
    """Seconds, from `90`, `45s`, `10m` or `1h30m`."""
    parts = re.findall(r"(\d+(?:\.\d+)?)([smh]?)", text)
    seconds = math.fsum(float(x) * {"h": 3600, "m": 60}.get(unit, 1) for x, unit in parts)
    if "".join(x + unit for x, unit in parts) != text or not seconds:
        raise UserError(f"cannot read the time '{text}': write it as 45s, 10m or 1h30m")
    return seconds


def case_flags(context: typer.Context, files: Sequence[Path] | None) -> Flags:
    """The flags of `--flagfile` and those after `--`, where `@FILE` stands for a file's."""
    flags: list[str] = []
    for word in compiler_flags(context):
        file = re.match("@|--flagfile=", word)
        flags += _flags_in(Path(word[file.end() :])) if file else [word]
    return override((), *map(_flags_in, files or ()), tuple(flags))


def _flags_in(file: Path) -> Flags:
    text = file.read_text("utf-8-sig", errors="replace").replace("\\\n", " ")
    try:
        return join_values(shlex.split(re.sub(r"(?m)(^|\s)(#|//(?=\s|-)).*", "", text)))
    except ValueError as error:
        raise UserError(f"{file}: {error}") from error


def print_json(data: dict[str, Any]) -> None:
    print(msgspec.json.format(msgspec.json.encode(data)).decode())


def finish(verdicts: Iterable[Verdict], *, wrong: bool) -> None:
    """Exit with 1 if something is `wrong`, and with 2 if nothing was judged either way."""
    if wrong:
        raise typer.Exit(1)
    found = set(verdicts)
    if any(verdict.is_judged for verdict in found):
        return
    if Verdict.INCONCLUSIVE in found:
        raise UserError("the result could not be judged; give the right one with --expected")
    raise UserError("nothing was executed, so nothing was checked")
