"""What the user asked of a sweep, in a form that the run store keeps."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from mlirfuzz.cases.flag_files import with_absolute_files
from mlirfuzz.check.module_sizes import CASES_PER_MODULE
from mlirfuzz.errors import UserError
from mlirfuzz.targets.registry import DEFAULT_TARGET
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.flags import Flags

BLOCK = CASES_PER_MODULE
"""Cases in a block share their flag sets, so that they can share modules."""

Words: TypeAlias = str | Sequence[str]
"""A list, or one string with commas as on the command line."""


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of `mlirfuzz sweep`. Paths are absolute, so that a run resumes from anywhere."""

    seed: int
    targets: tuple[str, ...] = (DEFAULT_TARGET,)
    device: str | None = None
    iree: str | None = None
    baseline_iree: str | None = None
    ops: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    dialects: tuple[str, ...] = ()
    shapes: str | None = None
    templates: str | None = None
    model: str | None = None
    flag_sets: tuple[str, ...] = ()
    flag_set_files: tuple[str, ...] = ()
    flags: Flags = ()
    configs: bool = False
    shard: str = "1/1"
    save_all: bool = False

    cases: int | None = None
    seconds: float | None = None
    timeout: float = DEFAULT_TIMEOUT
    shrink: bool = True
    known: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("cases", "seconds", "timeout"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UserError(f"{name} must be positive, not {value}")

    def resumed(self, given: Mapping[str, Any]) -> "Settings":
        """These settings with those given to `--resume`, which may not change what is checked."""
        free = {"seconds", "timeout", "shrink", "known"}
        # A number of cases is what the shards divide.
        free |= {"cases"} if Shard.parse(self.shard).count == 1 else set()
        for name in sorted(given.keys() - free):
            if given[name] != (was := getattr(self, name)):
                words = ",".join(was) if isinstance(was, tuple) else was
                option = name.replace("_", " ")
                raise UserError(f"cannot change the {option} of a run, which has {words or 'none'}")
        unlimited = dict.fromkeys({"cases", "seconds"} & free)
        limits = unlimited if given.keys() & unlimited else {}
        return msgspec.structs.replace(self, **{**limits, **given})


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UserError(f"cannot read the shard '{text}': write it as I/N, from 1/N to N/N")
        return cls(int(found[1]), int(found[2]))

    def share(self, cases: int) -> range:
        return range(cases * (self.number - 1) // self.count, cases * self.number // self.count)

    def blocks(self, cases: int | None) -> Iterator[range]:
        """Its cases, block by block: a slice of `cases`, or else every Nth block without end."""
        if cases is None:
            starts = range((self.number - 1) * BLOCK, sys.maxsize, self.count * BLOCK)
            return (range(start, start + BLOCK) for start in starts)
        share = self.share(cases)
        starts = range(share.start - share.start % BLOCK, share.stop, BLOCK)
        return (range(max(x, share.start), min(x + BLOCK, share.stop)) for x in starts)


def words(given: Words | None) -> list[str]:
    parts = [given] if isinstance(given, str) else given or ()
    return [word.strip() for part in parts for word in part.split(",") if word.strip()]


def settings_given(**options: object) -> dict[str, Any]:
    """Fields of `Settings` from a caller's options, leaving out the `None` and the empty."""

    def plain(value: object) -> object:
        if isinstance(value, list | tuple):
            return tuple(map(plain, value))
        return str(value.resolve()) if isinstance(value, Path) else value

    if isinstance(flags := options.get("flags"), tuple):
        options["flags"] = with_absolute_files(flags, Path.cwd())
    for name in ("iree", "baseline_iree"):
        if isinstance(tools := options.get(name), str) and Path(tools).expanduser().is_dir():
            options[name] = Path(tools).expanduser()
    return {name: plain(x) for name, x in options.items() if plain(x) not in (None, ())}
