"""Users' own Jinja templates of IR, for `--templates`."""

import traceback
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mlirfuzz.errors import UserError
from mlirfuzz.generate import sizes
from mlirfuzz.generate.options import OPERAND_TYPES, GeneratorOptions
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.terms import accumulator_of

_SUFFIXES = (".j2", ".jinja", ".jinja2", ".mlir")
_TRIES = 100


def read_templates(folder: Path) -> tuple[tuple[str, str], ...]:
    """The name and text of each template. Those named `_*` are only for others to include."""
    paths = [folder] if folder.is_file() else sorted(folder.iterdir())
    chosen = (x for x in paths if x.suffix.lower() in _SUFFIXES and not x.name.startswith("."))
    found = tuple((path.name, path.read_text("utf-8-sig", errors="replace")) for path in chosen)
    if not case_templates(found):
        raise UserError(f"there is no template in {folder}: name them *.mlir.j2")
    return found


def case_templates(templates: tuple[tuple[str, str], ...]) -> list[str]:
    return [name for name, _ in templates if not name.startswith("_")]


def expand(rng: Random, options: GeneratorOptions, name: str) -> str:
    """The IR that one template gives for this draw."""
    try:
        return (
            _environment(options.templates)
            .get_template(name, globals=_functions(rng, options))
            .render()
        )
    except jinja2.TemplateSyntaxError as error:
        raise UserError(f"{error.name}:{error.lineno}: {error.message}") from error
    except Exception as error:  # A template's own expressions can raise anything.
        lines = [
            x.lineno
            for x in traceback.extract_tb(error.__traceback__)
            if x.filename == "<template>"
        ]
        raise UserError(
            f"{name}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}"
        ) from error


@cache
def _environment(templates: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    # Uncached, since a macro that is imported would keep the functions of the first draw.
    loader = jinja2.DictLoader(dict(templates))
    return SandboxedEnvironment(loader=loader, undefined=jinja2.StrictUndefined, cache_size=0)


def _functions(rng: Random, options: GeneratorOptions) -> dict[str, Any]:
    def size(min: int = 1, max: int = 256, multiple_of: int = 1) -> int:
        allowed = range(-(-min // multiple_of) * multiple_of, max + 1, multiple_of)
        leaning = (sizes.deep(rng) for _ in range(_TRIES))
        return next((x for x in leaning if x in allowed), 0) or rng.choice(allowed)

    def dtype(*among: str) -> str:
        wanted = [x for x in among or OPERAND_TYPES if x in options.dtypes]
        return str(rng.choice(wanted or among))

    return {
        "size": size,
        "kernel": lambda: sizes.kernel(rng),
        "dtype": dtype,
        "accumulator": lambda operand: str(accumulator_of(DType(operand))),
        "is_float": lambda name: DType(name).is_float,
        "choice": lambda *choices: rng.choice(choices),
        "randint": rng.randint,
        "chance": lambda probability: rng.random() < probability,
    }
