"""Opening the `CASE` that a user names: a `.mlir` file or a case folder."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar

import numpy as np

from mlirfuzz.cases.arrays import as_dtype, load_array, parse_array
from mlirfuzz.cases.case import Case, GeneratedCase, Judge, OpaqueCase, ReadableCase
from mlirfuzz.cases.flag_files import find_flag_files, with_absolute_files
from mlirfuzz.cases.header import Header, read_header, without_header
from mlirfuzz.cases.onnx_models import import_onnx, is_onnx, onnx_results
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.parameters import needed_parameters, open_parameters
from mlirfuzz.cases.quick import with_quick_reference
from mlirfuzz.cases.reference import typical_model_inputs, with_reference
from mlirfuzz.cases.sizes import choose_sizes
from mlirfuzz.cases.source import Source, open_source, recorded_source
from mlirfuzz.cases.tuning import SPEC_FLAG, tuning_notes
from mlirfuzz.dispatch.dumps import dump_target, is_dump
from mlirfuzz.errors import UserError
from mlirfuzz.frontends.record import StaleRecord
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Type
from mlirfuzz.targets.parameters import ParameterFile, Parameters
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.flags import Flags, flag_value, override

T = TypeVar("T")

MOST_SOURCE_BYTES = 1 << 30
# A larger file is taken for a model, with weights.
_MODEL_BYTES = 1 << 20


@dataclass(frozen=True)
class OpenedCase:
    """`flags` are the case's own and then the user's. `seen_on` is the release that it names.

    A model's reference takes long to work out, so that waits until `case` is asked for. `unjudged`
    is the case before that, with no input sets, and `inputs` are its inputs if they are known.
    """

    unjudged: Case
    add_reference: Callable[[], Case]
    target: Target
    flags: Flags
    seen_on: str | None = None
    inputs: Sequence[Array] | None = None
    add_quick_reference: Callable[[], Case | None] = lambda: None

    @cached_property
    def case(self) -> Case:
        return self.add_reference()


def open_case(case: Case | Path, options: CaseOptions | None = None) -> OpenedCase:
    """Every command and the Python API open a case here."""
    options = options or CaseOptions()
    user_flags = with_absolute_files(options.flags, Path.cwd())
    if isinstance(case, Case):
        if options.inputs or options.expected or options.function or options.parameters:
            raise UserError("inputs, results, parameters and a function go with a file, not a Case")
        target = find_target(options.target or DEFAULT_TARGET, options.device)
        return OpenedCase(case, lambda: case, target, user_flags)

    file = case_file(case)
    text = read_ir(file, options.timeout)
    header = _with_dump_target(read_header(text), text, options)
    target = find_target(options.target or header.target or DEFAULT_TARGET, options.device)
    flags = override(header.flags_on(target.name), user_flags)
    options = replace(options, flags=find_flag_files(flags, file.parent, header.files))
    return _read(file, text, header, target, options)


def case_file(case: Path) -> Path:
    return case / "case.mlir" if case.is_dir() else case


def read_ir(file: Path, timeout: float) -> bytes:
    if file.stat().st_size > MOST_SOURCE_BYTES:
        limit = f"{MOST_SOURCE_BYTES >> 30} GiB"
        raise UserError(f"{file} is larger than {limit}, the most that is read")
    return import_onnx(file, timeout) if is_onnx(file) else file.read_bytes().removeprefix(BOM_UTF8)


def _with_dump_target(header: Header, text: bytes, options: CaseOptions) -> Header:
    """A dumped executable names its target, and can be compiled for no other."""
    if not is_dump(text) or not (found := dump_target(text)):
        return header
    target, flags = found
    if options.target and options.target.partition("-sve")[0] != target:
        raise UserError(f"this executable was dumped for {target}, not for {options.target}")
    if header.target:
        return header
    return replace(header, target=options.target or target, flags=flags)


def _read(
    file: Path, text: bytes, header: Header, target: Target, options: CaseOptions
) -> OpenedCase:
    source, source_notes = _source(text, header, options)
    folder = file.parent if file.name == "case.mlir" or header.inputs_apart else None
    inputs = _given_inputs(source, options, folder, header)
    if inputs is None and (header.inputs_apart or options.expected):
        raise UserError(f"the inputs of {file} are missing: give them with --input")
    source, shapes = choose_sizes(source, None if inputs is None else [x.shape for x in inputs])
    expected = None if inputs is None else _given_expected(source, options, folder)
    parameters = _parameter_files(file, header, options)
    needed = needed_parameters(source.text, options.timeout)
    if parameters:
        source = replace(source, parameters=open_parameters(parameters, needed, options.timeout))
    case = _of_its_kind(source, without_header(text) if header.target else None)
    case = replace(case, parameters=parameters)
    lacks_parameters = bool(needed) and not parameters
    if inputs is None and options.typical_inputs and (parameters or len(text) > _MODEL_BYTES):
        inputs = typical_model_inputs(source, shapes)

    def add_reference() -> Case:
        if lacks_parameters:
            note = f"It is only compiled: give its {len(needed)} parameters with --parameters."
            judged = replace(case, judge=Judge.NONE, notes=(note,))
        else:
            judged = with_reference(case, source, shapes, inputs, expected, options)
        if is_onnx(file) and expected is None and judged.input_sets:
            judged = _judged_by_onnx(judged, file, source, options)
        if flag_value(options.flags, SPEC_FLAG):
            setup = Setup(options.iree, target, options.timeout)
            notes = tuning_notes(setup, source.text, options.flags)
            judged = replace(judged, notes=(*judged.notes, *notes))
        return replace(judged, notes=(*source_notes, *judged.notes))

    def add_quick_reference() -> Case | None:
        by_onnx = is_onnx(file) and expected is None
        if inputs is None or by_onnx or flag_value(options.flags, SPEC_FLAG):
            return None
        return with_quick_reference(case, source, inputs, expected, options)

    opened = OpenedCase(case, add_reference, target, options.flags, header.seen_on)
    if lacks_parameters:
        return opened
    return replace(opened, inputs=inputs, add_quick_reference=add_quick_reference)


def _source(text: bytes, header: Header, options: CaseOptions) -> tuple[Source, list[str]]:
    """What the text means, and a note if that is not what its header records."""
    function, notes = options.function or header.function, []
    if header.program and function in (header.function, header.function or "main"):
        try:
            name = function or "main"
            return recorded_source(text, header.program, name, options.flags, options.timeout), []
        except StaleRecord as reason:
            notes.append(f"The program that it was written from no longer judges it: {reason}.")
    return open_source(text, function, options.iree, options.flags, options.timeout), notes


def _parameter_files(file: Path, header: Header, options: CaseOptions) -> Parameters:
    """The user's, or else the case's own. The compiler may have been told to embed some too."""
    embedded = flag_value(options.flags, "--iree-opt-import-parameters")
    given = [*options.parameters, *([embedded] if embedded else [])]
    own = () if options.parameters else header.parameters
    return (
        *(ParameterFile.parse(text, file.parent) for text in own),
        *(ParameterFile.parse(text, Path.cwd()) for text in given),
    )


def _judged_by_onnx(case: Case, file: Path, source: Source, options: CaseOptions) -> Case:
    """ONNX's reference owes nothing to IREE's lowering, so it checks that too."""
    inputs = list(case.input_sets[0].inputs)
    try:
        results = onnx_results(file, inputs, options.timeout)
    except NoReference as reason:
        return replace(case, notes=(f"ONNX's reference cannot run this: {reason}.", *case.notes))
    expected = [Expected(as_dtype(result, None, "ONNX's result")) for result in results]
    shapes = [array.shape for array in inputs]
    return replace(
        with_reference(case, source, shapes, inputs, expected, options), judge=Judge.ONNX
    )


def _of_its_kind(source: Source, saved_text: bytes | None) -> Case:
    """The case without its inputs. `saved_text` is the IR, if mlirfuzz wrote the file."""
    if source.program is None:
        scalars = tuple(type_.scalar for type_ in source.input_types or ())
        scalar_results = tuple(type_.scalar for type_ in source.result_types or ())
        return OpaqueCase(
            source.text, scalars, source.parses, scalar_results, function=source.function
        )
    # Our own text is rendered anew, so that it suits whichever release compiles it.
    generated = GeneratedCase(source.program, dialect=source.dialect, function=source.function)
    if saved_text is not None and saved_text == generated.text():
        return generated
    return ReadableCase(
        source.program, source.text, dialect=source.dialect, function=source.function
    )


def _given_inputs(
    source: Source, options: CaseOptions, folder: Path | None, header: Header
) -> list[Array] | None:
    types = source.input_types
    if options.inputs:
        return _arrays("input", options.inputs, types, _given_array)
    if stored := _numbered(folder, "input"):
        return _arrays("input", stored, types, load_array)
    if header.inputs or types == []:
        return _arrays("input", header.inputs, types, parse_array)
    return None


def _given_expected(
    source: Source, options: CaseOptions, folder: Path | None
) -> list[Expected] | None:
    """The results that the user gave, or that the folder holds. Only the folder has radii."""
    types = source.result_types
    if options.expected:
        values = _arrays("expected value", options.expected, types, _given_array)
        return [Expected(value) for value in values]
    if options.inputs or not (files := _numbered(folder, "expected")):
        return None
    radii = [file.with_name(file.name.replace("expected", "radius")) for file in files]
    values = _arrays("expected value", files, types, load_array)
    return [
        Expected(value, load_array(radius, DType.F64) if radius.exists() else None)
        for value, radius in zip(values, radii, strict=True)
    ]


def _given_array(given: str | Array, dtype: DType | None) -> Array:
    return (
        parse_array(given, dtype)
        if isinstance(given, str)
        else as_dtype(np.asarray(given), dtype, "an array")
    )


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
