"""A project's defaults: `mlirfuzz.toml`, with a table of options for each command."""

import tomllib
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec
import typer

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.flags import join_values, override

FILE_NAME = "mlirfuzz.toml"


def apply_defaults(
    context: typer.Context,
    config: Annotated[
        Path | None, typer.Option(help="A TOML file of defaults.", show_default=FILE_NAME)
    ] = None,
) -> None:
    path = config or Path(FILE_NAME)
    if config is None and not path.exists():
        return
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: {error}") from error
    commands = getattr(context.command, "commands", {})
    context.default_map = {}
    for name, table in tables.items():
        if name not in commands or not isinstance(table, dict):
            raise UserError(f"{path}: '{name}' is not the table of a command, such as [sweep]")
        flags = table.pop("flags", [])
        if not isinstance(flags, list) or not all(isinstance(flag, str) for flag in flags):
            raise UserError(f"{path}: [{name}] flags must be a list of strings")
        if name == context.invoked_subcommand:
            context.obj = override(join_values(flags), context.obj)
        options = {word[2:]: x for x in commands[name].params for word in x.opts if "--" in word}
        hints = get_type_hints(commands[name].callback) if options else {}
        defaults = context.default_map[name] = {}
        for key, value in table.items():
            if (option := options.get(key.replace("_", "-"))) is None:
                raise UserError(f"{path}: `mlirfuzz {name}` has no option --{key}")
            try:
                defaults[option.name] = _value(option.name, hints[option.name], value, path.parent)
            except msgspec.ValidationError as error:
                raise UserError(f"{path}: [{name}] {key}: {value!r}: {error}") from error


def _value(name: str, hint: Any, value: object, folder: Path) -> object:
    """A value as it would be typed, with its paths taken from the folder of the file."""
    kind = get_args(hint)[0] if NoneType in get_args(hint) else hint
    repeats = get_origin(kind) is list
    kind = get_args(kind)[0] if repeats else kind
    words = [str(x) for x in (value if isinstance(value, list) else [value])]
    if kind is Path or (name.endswith("iree") and all((folder / x).is_dir() for x in words)):
        words = [str(folder / Path(word).expanduser()) for word in words]
    elif not repeats:
        msgspec.convert(",".join(words), kind, strict=False)
    return words if repeats else ",".join(words)
