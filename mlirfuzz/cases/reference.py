"""What a user's function ought to return, from the best judge that there is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.cases.arrays import MOST_INPUT_ELEMENTS
from mlirfuzz.cases.case import Case, InputSet, Judge
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.sizes import Shapes
from mlirfuzz.cases.source import Source, conversion_flags
from mlirfuzz.errors import UserError
from mlirfuzz.generate.realistic import input_sets, typical_inputs
from mlirfuzz.oracle.compare import compare, unjudged_share
from mlirfuzz.oracle.evaluate import evaluate, require_affordable
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.model import Program
from mlirfuzz.program.shapes import extents_of, is_valid
from mlirfuzz.targets.cpu import LOCAL_DEVICES
from mlirfuzz.targets.device import Call, Fault
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.releases import find_iree

_PLAIN = ("--iree-llvmcpu-target-cpu=generic", "--iree-opt-data-tiling=false")
_UNJUDGED_WORTH_A_NOTE = 0.1
_LOWERED = "NumPy judged the linalg that IREE lowers this to; the lowering itself was not checked."


def with_reference(
    case: Case,
    source: Source,
    shapes: Shapes | None,
    inputs: list[Array] | None,
    expected: list[Expected] | None,
    options: CaseOptions,
) -> Case:
    """The case with its input sets and its judge. Inputs that are not given are made up."""
    if inputs is not None and expected is not None:
        case = _against_given(case, source, inputs, expected, options)
    else:
        case = _against_computed(case, source, inputs, shapes, options)
    share = unjudged_share([x for input_set in case.input_sets for x in input_set.expected()])
    if share > _UNJUDGED_WORTH_A_NOTE:
        note = f"{share:.0%} of the elements are NaN, or have a bound too wide to show a fault."
        case = replace(case, notes=(*case.notes, note))
    return case


def _against_given(
    case: Case, source: Source, inputs: list[Array], given: list[Expected], options: CaseOptions
) -> Case:
    """Judged by the user's values, or by those of a case folder, which may come with radii."""
    values, notes = [result.value for result in given], []
    stored_radii = any(result.radius is not None for result in given)
    program: Program | None
    try:
        program = _judged(source, [x.shape for x in inputs])
        computed = None if stored_radii else evaluate(program, inputs)
    except NoReference as reason:
        program = computed = None
        if not stored_radii:
            notes.append(f"NumPy cannot judge this: {reason}.")
            notes.append("The expected values judge it, with no error bound, which is weaker.")
    for number, (value, ours) in enumerate(zip(values, computed or (), strict=False)):
        if value.shape != ours.value.shape:
            shapes = f"{list(value.shape)}, but these inputs give {list(ours.value.shape)}"
            raise UserError(f"expected value {number} has shape {shapes}")

    def reference(exactness: Exactness) -> Sequence[Expected]:
        on_device = evaluate(program, inputs, exactness) if program and exactness != EXACT else None
        if not stored_radii:
            return _around_given(source, values, on_device or computed)
        return list(map(_wider, given, on_device or given))

    input_set = InputSet(inputs, reference)
    if computed and (difference := compare(input_set.expected(), [x.value for x in computed])):
        notes.append(f"The expected values may be wrong, since NumPy differs too: {difference}.")
    return replace(case, input_sets=(input_set,), judge=Judge.GIVEN, notes=tuple(notes))


def _against_computed(
    case: Case,
    source: Source,
    inputs: list[Array] | None,
    shapes: Shapes | None,
    options: CaseOptions,
) -> Case:
    """Judged by NumPy, or else by a plain build, or else only compiled."""
    try:
        program = _judged(source, shapes)
        if inputs is None:
            drawn = input_sets(program, extents_of(program, shapes or []))
            found = tuple(InputSet.of(program, *pair) for pair in drawn)
        else:
            found = (InputSet.of(program, inputs),)
        return replace(case, input_sets=found, notes=(_LOWERED,) if source.lowered else ())
    except NoReference as reason:
        first = f"NumPy cannot judge this: {reason}."
    try:
        inputs = _made_up(source, shapes) if inputs is None else inputs
        expected = _plain_build(case, source, inputs, options)
    except NoReference as reason:
        notes = first, f"It is only compiled, since {reason}."
        return replace(case, judge=Judge.NONE, notes=notes)
    notes = first, "It is judged against a plain CPU build, which is weaker: both may be wrong."
    input_set = InputSet(inputs, lambda _: expected)
    return replace(case, input_sets=(input_set,), judge=Judge.PLAIN_BUILD, notes=notes)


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


def _around_given(
    source: Source, values: Sequence[Array], computed: Sequence[Expected] | None
) -> list[Expected]:
    """The user's values, which have rounding errors of their own, with a radius for each."""
    if computed is None:
        return [Expected(value, _tolerance(source, value)) for value in values]
    expected = []
    for value, ours in zip(values, computed, strict=True):
        # Theirs and IREE's may lie on opposite sides of the true result.
        radii = [] if ours.radius is None else [2 * ours.radius]
        # A framework need not use the formula that IREE lowers its op to.
        if source.lowered and (tolerance := _tolerance(source, value)) is not None:
            radii.append(tolerance)
        expected.append(Expected(value, np.max(radii, axis=0) if radii else None))
    return expected


def _wider(stored: Expected, ours: Expected) -> Expected:
    radii = [x.radius for x in (stored, ours) if x.radius is not None]
    return Expected(stored.value, np.max(radii, axis=0) if radii else None)


def _plain_build(
    case: Case, source: Source, inputs: list[Array], options: CaseOptions
) -> list[Expected]:
    """What the source returns when built for a generic CPU, with the user's input conversion."""
    # Only the Python runtime can return results whose types are not known beforehand.
    iree = options.iree if options.iree.packages else find_iree()
    setup = Setup(iree, find_target(DEFAULT_TARGET))
    flags = setup.all_flags(_PLAIN + conversion_flags(options.flags))
    binary = compile_source(iree, source.text, flags, options.timeout)
    if not isinstance(binary, bytes):
        raise NoReference("a plain CPU build does not compile")
    call = Call(case.function, tuple(case.arguments(InputSet(inputs, lambda _: ()))), None)
    runner = Runner(iree, options.timeout)
    try:
        returned = runner.call(binary, LOCAL_DEVICES[0], call)
    finally:
        runner.reset()
    if isinstance(returned, Fault):
        raise NoReference(f"a plain CPU build does not run: {returned.message.splitlines()[0]}")
    if not returned:
        raise NoReference("it returns nothing")
    return [Expected(value, _tolerance(source, value)) for value in returned]


def _tolerance(source: Source, value: Array) -> Array | None:
    """With no error bound, floats must agree in half the digits of the narrowest type in use."""
    if not DType.of(value).is_float:
        return None
    named = set(re.findall(rb"b?f16|f8E\w+|f32", source.linalg))
    in_use = [DType.of(value), *(dtype for dtype in DType if dtype.encode() in named)]
    size = np.nan_to_num(abs(value.astype(np.float64)), posinf=0)
    precision = min(dtype.precision for dtype in in_use)
    return np.asarray((size + size.sum() / max(size.size, 1)) * 2 ** (-precision / 2))
