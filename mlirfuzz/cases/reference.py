"""What a user's function ought to return, from the best judge that there is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from math import prod

from mlirfuzz.cases.arrays import MOST_INPUT_ELEMENTS
from mlirfuzz.cases.case import Case, InputSet, Judge, Reference
from mlirfuzz.cases.interpreted import NoDefinedResult
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.sizes import Shapes
from mlirfuzz.cases.source import Source, conversion_flags, open_interpreted
from mlirfuzz.errors import UserError
from mlirfuzz.generate.realistic import Integers, Recipe, input_sets, typical_inputs
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import require_affordable
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected, covering, is_conclusive, judged_share
from mlirfuzz.oracle.given import around_given, loosely, with_tolerance
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Type
from mlirfuzz.program.shapes import extents_of, is_valid
from mlirfuzz.targets.cpu import LOCAL_DEVICES
from mlirfuzz.targets.device import Call, Fault
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.releases import find_iree

_PLAIN = ("--iree-llvmcpu-target-cpu=generic", "--iree-opt-data-tiling=false")
_JUDGED_WITHOUT_A_NOTE = 0.9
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
    if options.atol is not None or options.rtol is not None:
        tolerate = partial(with_tolerance, atol=options.atol or 0, rtol=options.rtol or 0)
        case = replace(case, input_sets=tuple(_adjusted(x, tolerate) for x in case.input_sets))
    share = max((judged_share(input_set.expected()) for input_set in case.input_sets), default=1)
    if share < _JUDGED_WITHOUT_A_NOTE:
        note = f"{1 - share:.0%} of the elements are undefined, or vary too much with rounding."
        case = replace(case, notes=(*case.notes, note))
    return case


def typical_model_inputs(source: Source, shapes: Shapes | None) -> list[Array] | None:
    """Inputs that are chosen without evaluating the model, if their shapes are known."""
    try:
        return typical_inputs(_input_types(source, shapes), Recipe())
    except NoReference:
        return None


def _computed(
    source: Source, shapes: Shapes | None, inputs: list[Array] | None, options: CaseOptions
) -> tuple[list[InputSet], Judge]:
    """Input sets with a reference of our own: for `inputs`, or else for inputs that are made up."""
    if source.program is None:
        return [_interpreted(source, shapes, inputs, options)], Judge.INTERPRETER
    if shapes is None:
        raise NoReference("no sizes were found that suit its dynamic dims")
    extents = extents_of(source.program, shapes)
    if not is_valid(source.program, extents):  # It has an empty tensor, or reads out of bounds.
        return [_interpreted(source, shapes, inputs, options)], Judge.INTERPRETER
    require_affordable(source.program, extents)
    try:
        if inputs is not None:
            return [InputSet.of(source.program, inputs)], Judge.NUMPY
        made_up = input_sets(source.program, extents)
    except NoReference:  # The interpreter knows more, or else can say what is wrong.
        return [_interpreted(source, shapes, inputs, options)], Judge.INTERPRETER
    return [InputSet.of(source.program, *pair) for pair in made_up], Judge.NUMPY


def _interpreted(
    source: Source, shapes: Shapes | None, inputs: list[Array] | None, options: CaseOptions
) -> InputSet:
    if source.problem and not source.problem.op and not source.interpreted:
        raise NoReference(source.problem)
    function = source.interpreted or open_interpreted(
        source.linalg,
        source.function,
        options.iree,
        options.flags,
        options.timeout,
        lowered=source.lowered,
    )
    function = replace(function, parameters=source.parameters)
    return function.made_up(shapes) if inputs is None else function.on(inputs)


def _against_computed(
    case: Case,
    source: Source,
    inputs: list[Array] | None,
    shapes: Shapes | None,
    options: CaseOptions,
) -> Case:
    """Judged by NumPy, or else by a plain build, or else only compiled."""
    notes: tuple[str, ...]
    try:
        found, judge = _computed(source, shapes, inputs, options)
        notes = (_LOWERED,) if source.lowered else ()
        return replace(case, input_sets=tuple(found), judge=judge, notes=notes)
    except NoDefinedResult as reason:
        return replace(case, judge=Judge.NONE, notes=(f"It is only compiled, since {reason}.",))
    except NoReference as reason:
        first = f"NumPy cannot judge this: {reason}."
    try:
        if inputs is None:
            inputs = typical_inputs(_input_types(source, shapes), Recipe(integers=Integers.BITS))
        returned = _plain_build(case, source, inputs, options)
    except NoReference as reason:
        notes = first, f"It is only compiled, since {reason}."
        return replace(case, judge=Judge.NONE, notes=notes)
    notes = first, "It is judged against a plain CPU build, which is weaker: both may be wrong."
    input_set = InputSet(inputs, lambda _: [loosely(x, source.dtypes) for x in returned])
    return replace(case, input_sets=(input_set,), judge=Judge.PLAIN_BUILD, notes=notes)


def _against_given(
    case: Case, source: Source, inputs: list[Array], given: list[Expected], options: CaseOptions
) -> Case:
    """Judged by the user's values, or by those of a case folder, which may come with radii."""
    ours = cache(
        lambda: _computed(source, [array.shape for array in inputs], inputs, options)[0][0]
    )
    reference: Reference
    notes: list[str]
    if any(result.radius is not None for result in given):
        reference, notes = partial(_with_stored_radii, given, ours), []
    else:
        reference, notes = _with_our_radii(source, [result.value for result in given], ours)
    input_set = InputSet(inputs, reference)
    return replace(case, input_sets=(input_set,), judge=Judge.GIVEN, notes=tuple(notes))


def _with_stored_radii(
    stored: list[Expected], ours: Callable[[], InputSet], exactness: Exactness
) -> Sequence[Expected]:
    """A folder's radii hold for an exact device. Another device may need wider radii."""
    if exactness == EXACT:
        return stored
    try:
        return list(map(covering, stored, ours().expected(exactness)))
    except NoReference:
        return stored


def _with_our_radii(
    source: Source, values: list[Array], ours: Callable[[], InputSet]
) -> tuple[Reference, list[str]]:
    """The reference that allows rounding errors around the user's values, and notes on it."""
    loose = [loosely(value, source.dtypes) for value in values]
    try:
        computed = ours().expected()
    except NoReference as reason:
        weaker = "The expected values judge it, with no error bound, which is weaker."
        return lambda _: loose, [f"NumPy cannot judge this: {reason}.", weaker]
    if len(values) != len(computed):
        raise UserError(f"the function needs {len(computed)} expected values, not {len(values)}")
    for number, (value, result) in enumerate(zip(values, computed, strict=True)):
        if value.shape != result.value.shape:
            shapes = f"{list(value.shape)}, but these inputs give {list(result.value.shape)}"
            raise UserError(f"expected value {number} has shape {shapes}")

    def reference(exactness: Exactness) -> list[Expected]:
        # A framework need not use the formula that IREE lowers its op to.
        pairs = zip(loose, ours().expected(exactness), strict=True)
        return [around_given(*pair, same_formula=not source.lowered) for pair in pairs]

    if difference := compare(reference(EXACT), [result.value for result in computed]):
        suspects = (
            "The expected values or IREE's lowering" if source.lowered else "The expected values"
        )
        return reference, [f"{suspects} may be wrong, since NumPy differs too: {difference}."]
    if not is_conclusive(computed):
        return reference, ["Legal results may differ by more than the expected values allow."]
    return reference, []


def _adjusted(input_set: InputSet, change: Callable[[Expected], Expected]) -> InputSet:
    return InputSet(input_set.inputs, lambda device: list(map(change, input_set.expected(device))))


def _input_types(source: Source, shapes: Shapes | None) -> list[Type]:
    """The static types of the inputs to make up."""
    if source.parses and source.problem and not source.problem.op:
        raise NoReference("there is nothing to call")
    if source.input_types is None or shapes is None:
        raise NoReference("suitable inputs are not known; give them with --input")
    if sum(map(prod, shapes)) > MOST_INPUT_ELEMENTS:
        raise NoReference(f"its inputs have more than {MOST_INPUT_ELEMENTS} elements")
    return [replace(type_, shape=x) for type_, x in zip(source.input_types, shapes, strict=True)]


def _plain_build(
    case: Case, source: Source, inputs: list[Array], options: CaseOptions
) -> list[Array]:
    """What the source returns when built for a generic CPU, with the user's input conversion."""
    # Only the Python runtime can return results whose types are not known beforehand.
    iree = options.iree if options.iree.packages else find_iree()
    setup = Setup(iree, find_target(DEFAULT_TARGET))
    flags = setup.all_flags(_PLAIN + conversion_flags(options.flags))
    binary = compile_source(iree, source.text, flags, options.timeout)
    if not isinstance(binary, bytes):
        raise NoReference("a plain CPU build does not compile")
    arguments = tuple(case.arguments(InputSet(inputs, lambda _: ())))
    call = Call(case.function, arguments, None, parameters=case.parameters)
    runner = Runner(iree, options.timeout)
    try:
        returned = runner.call(binary, LOCAL_DEVICES[0], call)
    finally:
        runner.reset()
    if isinstance(returned, Fault):
        raise NoReference(f"a plain CPU build does not run: {returned.message.splitlines()[0]}")
    if not returned:
        raise NoReference("it returns nothing")
    return returned
