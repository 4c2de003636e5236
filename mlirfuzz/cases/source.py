"""What can be made of a user's IR: the function to call, its signature, and its program."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mlirfuzz.cases.excerpts import choose, excerpts
from mlirfuzz.cases.interpreted import Interpreted, entry_point, returning_checked
from mlirfuzz.cases.parameters import ParameterValues
from mlirfuzz.dispatch.dumps import Dump, is_dump, open_dump
from mlirfuzz.errors import UserError
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.record import StaleRecord, read_record
from mlirfuzz.interpret.errors import Stopped
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import element_types
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.edit import substitute_extents
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.read import Unreadable, read
from mlirfuzz.program.shapes import extents_of
from mlirfuzz.targets.target import KEEP_F64
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.flags import Flags, flag_name, override
from mlirfuzz.toolchain.parser import ParserCrashed, in_parser
from mlirfuzz.toolchain.releases import Iree, find_iree
from mlirfuzz.toolchain.reprint import GENERIC, reprint

_SEQUENCE = "call_sequence"
_INPUT_DIALECTS = re.compile(r"(torch|torch_c|tm_tensor|tosa|stablehlo|vhlo|chlo|ml_program)\.")
_FOREIGN_OP = re.compile(rb'"%s[\w.]+"\(' % _INPUT_DIALECTS.pattern.encode())
# These change the types of a function, and with them what it ought to return.
_RETYPING = re.compile(r"--iree-(input|opt)-(de|pro)mote-[\w-]+(=true|=1)?")


@dataclass(frozen=True)
class Source:
    """`text` is what to compile and `linalg` is what to read, which differs if it was `lowered`.

    Without `input_types` nothing is known of the function, and `problem` says why. `timeout` is
    the time allowed for reading it again. `dtypes` are the element types of all its values.
    A function that has no `program` is `interpreted`, if the interpreter can call it.
    With a front end's `dialect`, the program is the one that mlirfuzz wrote the text from.
    """

    text: bytes
    linalg: bytes
    function: str
    timeout: float
    input_types: Sequence[Type] | None = None
    program: Program | None = None
    problem: Unreadable | None = None
    lowered: bool = False
    parses: bool = False
    dtypes: frozenset[DType] = frozenset()
    parameters: ParameterValues | None = None
    interpreted: Interpreted | None = None
    dialect: Dialect = Dialect.LINALG

    @property
    def result_types(self) -> Sequence[Type] | None:
        known = self.program or self.interpreted
        return known.result_types if known else None

    def at_shapes(self, shapes: Sequence[tuple[int, ...]]) -> Program:
        if self.program is None or self.dialect is Dialect.LINALG:
            return in_parser(partial(read, self.linalg, self.function, shapes), self.timeout)
        static = substitute_extents(self.program, {**extents_of(self.program, shapes)})
        if [type_.shape for type_ in static.input_types] != list(shapes):
            raise UserError("the shapes of the inputs do not fit one another")
        return static


def recorded_source(
    text: bytes, record: str, function: str, flags: Flags, timeout: float
) -> Source:
    """A front end's text that mlirfuzz wrote, with the program that its header records.

    Raises `StaleRecord` if the text no longer means that program.
    """
    if any(map(_RETYPING.fullmatch, flags)):
        raise StaleRecord("a flag changes its types")
    program, dialect = read_record(record, text)
    dtypes = frozenset(node.type.dtype for node in program.all_nodes())
    source = Source(text, text, function, timeout, program.input_types, program)
    return replace(source, parses=True, dtypes=dtypes, dialect=dialect)


def open_source(
    text: bytes, function: str | None, iree: Iree | None, flags: Flags, timeout: float
) -> Source:
    """Read the text as a program if possible, and else parse it for the interpreter."""
    source = _read_source(text, function, iree, flags, timeout)
    if source.program:
        return source
    name = source.function if source.parses or source.function != "main" or function else None
    try:
        found = open_interpreted(source.linalg, name, iree, flags, timeout, lowered=source.lowered)
        # The installed parser has already done this for any test that it can parse.
        if test := returning_checked(found):
            text = reprint(iree or find_iree(), test, timeout, "--symbol-dce") or test
            opened = open_source(text, found.function.attr("sym_name"), iree, flags, timeout)
            return replace(opened, lowered=opened.lowered or found.lowered)
        types, _ = found.input_types, found.result_types
    except NoReference:
        return source
    return replace(
        source,
        function=found.function.attr("sym_name"),
        input_types=types,
        lowered=found.lowered,
        dtypes=frozenset(element_types(found.module)),
        interpreted=found,
    )


def open_interpreted(
    text: bytes,
    function: str | None,
    iree: Iree | None,
    flags: Flags,
    timeout: float,
    *,
    lowered: bool = False,
) -> Interpreted:
    """The IR as it is written, in the syntax of `iree`, or else after IREE's input conversion."""

    def opened(generic: bytes, is_lowered: bool) -> Interpreted:
        try:
            module = parse(generic)
        except Stopped as error:
            raise NoReference(str(error)) from None
        return Interpreted(generic, module, entry_point(module, function), timeout, is_lowered)

    needs_lowering = not lowered and any(map(_RETYPING.fullmatch, flags))
    for each in () if needs_lowering else dict.fromkeys([iree or find_iree(), find_iree()]):
        if generic := reprint(each, text, timeout, GENERIC):
            if _FOREIGN_OP.search(generic):
                break
            return opened(generic, lowered)
    for generic in _lowerings(text, iree, flags, timeout, GENERIC):
        return opened(generic, True)
    raise NoReference("IREE cannot parse or lower it")


def _read_source(
    text: bytes, function: str | None, iree: Iree | None, flags: Flags, timeout: float
) -> Source:
    """Read the text or, failing that, what IREE's input conversion makes of it."""
    if is_dump(text):
        return _open_dump(text, function, timeout)
    if function and "," in function:
        text, function = _with_sequence(text, function.split(","), iree, flags, timeout), _SEQUENCE
    direct, function = _find_ir(text, function, timeout)
    problem = direct.problem
    # Older syntax does not parse, but its own release may print it in a form that does.
    foreign = problem and (direct.input_types is None or _INPUT_DIALECTS.match(problem.op))
    if not foreign and not any(map(_RETYPING.fullmatch, flags)):
        return direct
    found = []
    for linalg in _lowerings(direct.text, iree, flags, timeout):
        lowered = _inspect(linalg, function, timeout)
        found.append(replace(lowered, text=direct.text, lowered=True))
        if lowered.program:
            return found[-1]
    unread = replace(direct, program=None, problem=problem or Unreadable("IREE fails to lower it"))
    return next((x for x in found if x.input_types is not None), unread)


def conversion_flags(flags: Flags) -> Flags:
    """Those that decide what the source means."""
    return tuple(
        x for x in flags if flag_name(x).startswith("--iree-input-") or _RETYPING.fullmatch(x)
    )


def _open_dump(text: bytes, kernel: str | None, timeout: float) -> Source:
    """A dumped executable with a function that runs it. Failing that, it can still be compiled."""
    text = max(excerpts(text), key=lambda excerpt: is_dump(excerpt.body)).text
    try:
        dump = in_parser(partial(_open_dump_in_parser, text, kernel), timeout)
    except (Unreadable, ParserCrashed) as problem:
        parses = isinstance(problem, Unreadable) and bool(problem.op)
        reason = problem if isinstance(problem, Unreadable) else Unreadable(str(problem))
        return Source(text, text, "main", timeout, problem=reason, parses=parses)
    return replace(_inspect(dump.lifted, None, timeout), text=dump.runnable)


def _open_dump_in_parser(text: bytes, kernel: str | None) -> Dump:
    from mlirfuzz.program.read import module

    generic = module.parse(text).operation.get_asm(print_generic_op_form=True)
    try:
        dump = open_dump(parse(generic), kernel)
        return Dump(*(str(module.parse(x)).encode() for x in (dump.runnable, dump.lifted)))
    except (Stopped, Unreadable) as error:
        raise Unreadable(error.reason, "hal.executable") from None


def _with_sequence(
    text: bytes, names: list[str], iree: Iree | None, flags: Flags, timeout: float
) -> bytes:
    """The module with a function that calls each of `names`. Front ends cannot lower such calls."""
    names = [name.strip() for name in names]
    first, _ = _find_ir(text, names[0], timeout)
    if first.parses and first.input_types is not None:
        return in_parser(partial(_sequence_in_parser, first.text, names), timeout)
    for linalg in _lowerings(first.text, iree, flags, timeout):
        return in_parser(partial(_sequence_in_parser, linalg, names), timeout)
    raise UserError("IREE cannot lower this module; check one function at a time to see why")


def _sequence_in_parser(text: bytes, names: list[str]) -> bytes:
    from mlirfuzz.program.read.sequence import with_sequence

    return with_sequence(text, names, _SEQUENCE)


def _find_ir(text: bytes, function: str | None, timeout: float) -> tuple[Source, str | None]:
    """The piece of the file that has the function, and the function's name if that is given."""
    found = excerpts(text)
    if len(found) == 1:
        return _inspect(found[0].text, function, timeout), function
    # Separators may also be mere comments in one module, whose functions call each other.
    try:
        excerpt, name = choose(found, function)
    except UserError:
        if (whole := _inspect(text, function, timeout)).parses:
            return whole, function
        raise
    part = _inspect(excerpt.text, name, timeout)
    if not part.parses and (whole := _inspect(text, name, timeout)).parses:
        return whole, name
    return part, name


def _inspect(text: bytes, function: str | None, timeout: float) -> Source:
    unread = Source(text, text, function or "main", timeout)
    try:
        return in_parser(partial(_inspect_in_parser, unread, function), timeout)
    except ParserCrashed as crash:
        return replace(unread, problem=Unreadable(str(crash)))


def _inspect_in_parser(source: Source, function: str | None) -> Source:
    from mlirfuzz.program.read import checks, functions, module

    try:
        parsed = module.parse(source.text)
        if not module.children(parsed.operation):
            raise UserError("the file holds no IR")
        source = replace(source, parses=True, dtypes=module.element_types(parsed))
        entry = module.entry_point(parsed, function)
        source = replace(source, function=module.symbol_name(entry))
        if checks.expectations(entry):
            checks.return_checked(parsed, entry)
            source = replace(source, text=str(parsed).encode(), linalg=str(parsed).encode())
        with parsed.context:
            with suppress(Unreadable):  # Reading the function says so too, and names the op.
                source = replace(source, input_types=functions.argument_types(entry))
            return replace(source, program=functions.read_function(entry, None))
    except Unreadable as problem:
        return replace(source, problem=problem)


def _lowerings(
    text: bytes, iree: Iree | None, flags: Flags, timeout: float, *printing: str
) -> Iterator[bytes]:
    """By the IREE under test, whose signature is the one that counts, then by the installed one."""
    for each in dict.fromkeys([iree or find_iree(), find_iree()]):
        stop = override((KEEP_F64,), conversion_flags(flags), ("--compile-to=input", *printing))
        if isinstance(linalg := compile_source(each, text, stop, timeout, stack=False), bytes):
            yield linalg
