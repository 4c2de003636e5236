"""Flag sets: named lists of flags, each with the programs whose code it can change."""

import tomllib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path

import msgspec

from mlirfuzz.errors import UserError
from mlirfuzz.program.affine import variables
from mlirfuzz.program.model import Program, Structured
from mlirfuzz.toolchain.flags import Flags, join_values

DEFAULT = "default"
_GREATEST_WEIGHT = 1_000_000


class FlagSet(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `flag_sets.toml`, whose header explains the fields."""

    name: str
    flags: Flags
    about: str = ""
    targets: tuple[str, ...] = ("*",)
    ops: tuple[str, ...] = ("*",)
    dtypes: tuple[str, ...] = ("*",)
    weight: float = 1
    early: bool = False

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("a flag set needs a name")
        if not self.weight <= _GREATEST_WEIGHT:
            raise ValueError(f"the weight of {self.name} may be {_GREATEST_WEIGHT} at most")

    def affects(self, program: Program) -> bool:
        dtypes = (node.type.dtype for node in program.all_nodes())
        return _any_match(_op_names(program), self.ops) and _any_match(dtypes, self.dtypes)


class _Catalog(msgspec.Struct, forbid_unknown_fields=True):
    sets: list[FlagSet] = msgspec.field(name="set")


def flag_sets(family: str, files: Iterable[Path] = ()) -> dict[str, FlagSet]:
    """The flag sets for a family of targets. Those in `files` add to ours, or replace them."""
    found: dict[str, FlagSet] = {}
    for file in [resources.files(__package__) / "flag_sets.toml", *files]:
        try:
            catalog = msgspec.convert(tomllib.loads(file.read_text("utf-8-sig")), _Catalog)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, UnicodeDecodeError) as error:
            raise UserError(f"{file}: {error}") from error
        for flag_set in (x for x in catalog.sets if _any_match([family], x.targets)):
            flags = join_values(flag_set.flags)
            found[flag_set.name] = msgspec.structs.replace(flag_set, flags=flags)
    return found


def _op_names(program: Program) -> Iterator[str]:
    """A generic op that reduces several inputs also goes by what it amounts to."""
    for part in program.parts():
        yield from part.op_names
    for op in program.all_nodes():
        if isinstance(op, Structured) and op.name == "generic" and any(op.reductions):
            sliding = any(len(variables(index)) > 1 for indexing in op.maps for index in indexing)
            if op.input_count > 1:
                yield "conv_generic" if sliding else "matmul_generic"


def _any_match(names: Iterable[str], globs: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, glob) for name in names for glob in globs)
