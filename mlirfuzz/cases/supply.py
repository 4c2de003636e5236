"""The cases of a sweep: from the generator, from the user's shapes, or from their templates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from mlirfuzz.cases.case import Judge, ProgramCase, draw_case
from mlirfuzz.cases.dialect_mix import LINALG_ONLY, DialectMix, DrawnProgram
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.errors import UserError
from mlirfuzz.generate.descriptors import read_problems
from mlirfuzz.generate.options import GeneratorOptions, select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.generate.user_templates import case_templates, expand, read_templates
from mlirfuzz.program.model import Program
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.process import scratch
from mlirfuzz.toolchain.releases import Iree

# The elements of their largest tensors that the cases in one worker may have between them. A case
# with more than this has a single input set.
_ELEMENTS_AT_ONCE = 1 << 22
_CASES_PER_SHAPE = 6
# How many programs in a row the named dialects may fail to spell.
_MOST_DRAWS = 400


def open_generator_options(
    iree: Iree,
    ops: Sequence[str] = (),
    dtypes: Sequence[str] = (),
    shapes: Path | None = None,
    templates: Path | None = None,
) -> GeneratorOptions:
    """The generator options of a sweep. Files that cannot be used are refused at once."""
    if shapes and templates:
        raise UserError("--shapes and --templates cannot be used together")
    options = replace(
        select(ops, dtypes, lacking_spellings(iree)),
        problems=read_problems(shapes) if shapes else (),
        templates=read_templates(templates) if templates else (),
    )
    for index in range(len(case_templates(options.templates))):
        supply_case(Random(0), options, index, iree)
    return options


def supply_case(
    rng: Random,
    options: GeneratorOptions,
    index: int,
    iree: Iree,
    dialects: DialectMix = LINALG_ONLY,
) -> ProgramCase:
    """Case number `index`. The user's shapes or templates take turns."""
    if names := case_templates(options.templates):
        return _from_template(rng, options, names[index % len(names)], iree)
    draft = _draft(rng, options, index, iree, dialects)
    large = (
        options.problems
        and options.problems[index % len(options.problems)].elements > _ELEMENTS_AT_ONCE
    )
    return draw_case(
        rng, draft.program, draft.extents[:1] if large else draft.extents, draft.dialect
    )


def supply_program(
    rng: Random,
    options: GeneratorOptions,
    index: int,
    iree: Iree,
    dialects: DialectMix = LINALG_ONLY,
) -> Program:
    """The program of `supply_case`, without the cost of its inputs where that can be spared."""
    program = supply_case(rng, options, index, iree).program if options.templates else None
    return program or _draft(rng, options, index, iree, dialects).program


def _draft(
    rng: Random, options: GeneratorOptions, index: int, iree: Iree, dialects: DialectMix
) -> DrawnProgram:
    """Draw until a dialect can spell the program. A user's shape gives way to its variants."""
    for attempt in range(_MOST_DRAWS):
        drawn = DrawnProgram(*draw_program(rng, options, index + attempt * len(options.problems)))
        if draft := dialects.write(rng, drawn, iree):
            return draft
    raise UserError(
        f"IREE {iree.name} has no way to write the selected ops and types in "
        f"{' or '.join(dialects.named)}; add linalg to --dialects"
    )


def cases_at_once(options: GeneratorOptions, other_sizes: Sequence[int] = ()) -> int:
    """How many cases one worker may hold in memory together, given their largest tensors."""
    largest = max([*(problem.elements for problem in options.problems), *other_sizes], default=1)
    return max(1, _ELEMENTS_AT_ONCE // largest)


def usual_count(options: GeneratorOptions) -> int | None:
    """The cases that cover the user's shapes and some neighbours of each, if there are shapes."""
    return _CASES_PER_SHAPE * len(options.problems) or None


def _from_template(rng: Random, options: GeneratorOptions, name: str, iree: Iree) -> ProgramCase:
    text = expand(rng, options, name)
    with scratch() as folder:
        (folder / "drawn.mlir").write_text(text, "utf-8")
        try:
            case = open_case(folder / "drawn.mlir", CaseOptions(iree=iree)).case
        except UserError as error:
            reason = str(error).replace(f"{folder}/", "")
            raise UserError(f"template {name} gave IR that cannot be used: {reason}") from error
    if not isinstance(case, ProgramCase) or case.judge is not Judge.NUMPY:
        raise UserError(f"template {name} gave IR that cannot be used: {case.notes[0]}")
    return case
