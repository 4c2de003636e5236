"""Reading the `CASE` that a user names: a `.mlir` file or a case folder."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from math import prod
from pathlib import Path
from typing import TypeVar

from mlirfuzz.cases.arrays import MOST_INPUT_ELEMENTS, load_array, parse_array
from mlirfuzz.cases.case import Case, Judge, Run
from mlirfuzz.cases.header import Header, read_header, without_header
from mlirfuzz.cases.reference import around_given, plain_build
from mlirfuzz.cases.source import Source, open_source
from mlirfuzz.check.checker import DEFAULT_TIMEOUT
from mlirfuzz.errors import UserError
from mlirfuzz.generate.extents import choose_extents
from mlirfuzz.generate.realistic import input_sets, typical_inputs
from mlirfuzz.oracle.compare import compare, unjudged_share
from mlirfuzz.oracle.evaluate import Expected, evaluate, require_affordable
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.affine import variables
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.read import Unreadable
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import extents_of, is_valid
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.releases import Iree

T = TypeVar("T")
Shapes = list[tuple[int, ...]]

MOST_SOURCE_BYTES = 1 << 30
# Sizes to try for dynamic dims: one that no tile divides, and then those that importers assert.
_LIKELY_SIZES = (13, 16, 64, 1)
_UNJUDGED_WORTH_A_NOTE = 0.1
_LOWERED = "NumPy judged the linalg that IREE lowers this to; the lowering itself was not checked."


@dataclass(frozen=True)
class Given:
    """What the command line says of a case. Arrays are in the notation of `iree-run-module`."""

    function: str | None = None
    inputs: Sequence[str] = ()
    expected: Sequence[str] = ()
    flags: Flags = ()
    iree: Iree | None = None
    timeout: float = DEFAULT_TIMEOUT


def load_case(path: Path, given: Given | None = None) -> tuple[Case, Header]:
    """The case, and the target and flags that it asks for."""
    file, given = path / "case.mlir" if path.is_dir() else path, given or Given()
    if file.stat().st_size > MOST_SOURCE_BYTES:
        raise UserError(
            f"{file} is larger than {MOST_SOURCE_BYTES >> 30} GiB, the most that is read"
        )
    text = file.read_bytes().removeprefix(BOM_UTF8)
    header = read_header(text)
    given = replace(given, flags=override(header.flags, given.flags))
    function = given.function or header.function
    source = open_source(text, function, given.iree, given.flags, given.timeout)
    folder = file.parent if file.name == "case.mlir" or header.inputs_apart else None

    inputs = _given_inputs(source, given, folder, header)
    if inputs is None and (header.inputs_apart or given.expected):
        raise UserError(f"the inputs of {file} are missing: give them with --input")
    source, shapes = _sized(source, None if inputs is None else [x.shape for x in inputs])
    # Our own text is rendered anew, so that it suits whichever release compiles it.
    ours = header.target and source.program and render(source.program, function=source.function)
    case = Case(
        source.program,
        (),
        None if ours and without_header(text) == ours.encode() else source.text,
        source.function,
        tuple(type_.scalar for type_ in source.input_types or ()),
        source.parses,
    )
    if inputs is not None and (run := _given_run(source, inputs, given, folder)):
        case = _against_given(source, case, run)
    else:
        case = _against_computed(source, case, inputs, shapes, given)
    share = unjudged_share([result for run in case.runs for result in run.expected])
    if share > _UNJUDGED_WORTH_A_NOTE:
        note = f"{share:.0%} of the elements are NaN, or have a bound too wide to show a fault."
        case = replace(case, notes=(*case.notes, note))
    return case, header


def _given_inputs(
    source: Source, given: Given, folder: Path | None, header: Header
) -> list[Array] | None:
    types = source.input_types
    if given.inputs:
        return _arrays("input", given.inputs, types, parse_array)
    if stored := _numbered(folder, "input"):
        return _arrays("input", stored, types, load_array)
    if header.inputs or types == []:
        return _arrays("input", header.inputs, types, parse_array)
    return None


def _sized(source: Source, given: Shapes | None) -> tuple[Source, Shapes | None]:
    """The shapes to run at, if any are known to suit, and the source as read at those shapes."""
    types = source.input_types
    if types is None or not any(variables(dim) for type_ in types for dim in type_.shape):
        return source, given if types is None else [type_.sized({}) for type_ in types]
    for shapes in [given] if given else _likely_shapes(source, types):
        try:
            static = source.at_shapes(shapes)
            # Text that needs no more than affine sizes stays dynamic, since a fault may need that.
            program = source.program or static
            if is_valid(static, {}):
                return replace(source, program=program, problem=None), shapes
            misfit = "the shapes of the inputs do not fit one another"
        except Unreadable as problem:
            if problem.op != "cf.assert":
                return source, given
            misfit = f"the shapes of the inputs do not suit the function: {problem.reason}"
        if given and all(map(prod, given)):
            raise UserError(misfit)
    return source, given


def _likely_shapes(source: Source, types: Sequence[Type]) -> Iterator[Shapes]:
    for size in _LIKELY_SIZES:
        if source.program and (extents := choose_extents(source.program, size)):
            yield [type_.sized(extents) for type_ in source.program.input_types]
        yield [tuple(x if isinstance(x, int) else size for x in type_.shape) for type_ in types]


def _given_run(
    source: Source, inputs: list[Array], given: Given, folder: Path | None
) -> Run | None:
    """The run whose results the user gave, or the folder holds. Only the folder has radii."""
    types = source.program.result_types if source.program else None
    if given.expected:
        values = _arrays("expected value", given.expected, types, parse_array)
        return Run(inputs, [Expected(value) for value in values], computed=False)
    if given.inputs or not (files := _numbered(folder, "expected")):
        return None
    radii = [file.with_name(file.name.replace("expected", "radius")) for file in files]
    expected = [
        Expected(value, load_array(radius, DType.F64) if radius.exists() else None)
        for value, radius in zip(
            _arrays("expected value", files, types, load_array), radii, strict=True
        )
    ]
    return Run(inputs, expected, computed=False)


def _against_given(source: Source, case: Case, run: Run) -> Case:
    if any(result.radius is not None for result in run.expected):
        return replace(case, runs=(run,), judge=Judge.GIVEN)
    values, notes = [result.value for result in run.expected], []
    try:
        computed = evaluate(_judged(source, [x.shape for x in run.inputs]), run.inputs)
    except NoReference as reason:
        notes.append(f"NumPy cannot judge this: {reason}.")
        notes.append("The expected values judge it, with no error bound, which is weaker.")
        computed = None
    for number, (value, ours) in enumerate(zip(values, computed or (), strict=False)):
        if value.shape != ours.value.shape:
            shapes = f"{list(value.shape)}, but these inputs give {list(ours.value.shape)}"
            raise UserError(f"expected value {number} has shape {shapes}")
    expected = around_given(source, values, computed)
    if computed and (difference := compare(expected, [result.value for result in computed])):
        notes.append(f"The expected values may be wrong, since NumPy differs too: {difference}.")
    runs = (replace(run, expected=expected),)
    return replace(case, runs=runs, judge=Judge.GIVEN, notes=tuple(notes))


def _against_computed(
    source: Source, case: Case, inputs: list[Array] | None, shapes: Shapes | None, given: Given
) -> Case:
    """Judged by NumPy, or else by a plain build, or else only compiled."""
    try:
        program = _judged(source, shapes)
        if inputs is None:
            runs = [Run(*pair) for pair in input_sets(program, extents_of(program, shapes or []))]
        else:
            runs = [Run.of(program, inputs)]
        return replace(case, runs=tuple(runs), notes=(_LOWERED,) * source.lowered)
    except NoReference as reason:
        first = f"NumPy cannot judge this: {reason}."
    try:
        run = Run(_made_up(source, shapes) if inputs is None else inputs, (), computed=False)
        expected = plain_build(source, case, run, given.iree, given.flags, given.timeout)
    except NoReference as reason:
        return replace(
            case, judge=Judge.NONE, notes=(first, f"It is only compiled, since {reason}.")
        )
    notes = first, "It is judged against a plain CPU build, which is weaker: both may be wrong."
    runs = [replace(run, expected=expected)]
    return replace(case, runs=tuple(runs), judge=Judge.PLAIN_BUILD, notes=notes)


def _judged(source: Source, shapes: Shapes | None) -> Program:
    """The program, if the oracle can evaluate it at these shapes."""
    if source.program is None:
        raise NoReference(source.problem)
    if shapes is None:
        raise NoReference("no sizes were found that suit its dynamic dims")
    extents = extents_of(source.program, shapes)
    if not is_valid(source.program, extents):
        raise NoReference("it has an empty tensor, or reads out of bounds")
    require_affordable(source.program, extents)
    return source.program


def _made_up(source: Source, shapes: Shapes | None) -> list[Array]:
    if source.parses and source.problem and not source.problem.op:
        raise NoReference("there is nothing to call")
    if source.input_types is None or shapes is None:
        raise NoReference("suitable inputs are not known; give them with --input")
    if sum(map(prod, shapes)) > MOST_INPUT_ELEMENTS:
        raise NoReference(f"its inputs have more than {MOST_INPUT_ELEMENTS} elements")
    types = [replace(type_, shape=x) for type_, x in zip(source.input_types, shapes, strict=True)]
    return typical_inputs(types, {})


def _numbered(folder: Path | None, stem: str) -> list[Path]:
    if folder is None:
        return []
    return list(takewhile(Path.exists, (folder / f"{stem}_{number}.npy" for number in count())))


def _arrays(
    what: str,
    sources: Sequence[T],
    types: Sequence[Type] | None,
    load: Callable[[T, DType | None], Array],
) -> list[Array]:
    if types is None:
        return [load(source, None) for source in sources]
    if len(sources) != len(types):
        wanted = f"{len(types)} {what}{'s' * (len(types) != 1)}"
        raise UserError(f"the function needs {wanted}, not {len(sources)}")
    arrays = [load(source, type_.dtype) for source, type_ in zip(sources, types, strict=True)]
    for number, (array, type_) in enumerate(zip(arrays, types, strict=True)):
        dims = zip(array.shape, type_.shape, strict=False)
        if array.ndim != len(type_.shape) or any(isinstance(b, int) and a != b for a, b in dims):
            raise UserError(f"{what} {number} has shape {list(array.shape)}, not that of {type_}")
    return arrays
