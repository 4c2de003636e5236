"""The shrink passes that make a case look as a person would write it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice, permutations, product

from mlirfuzz.program.affine import first_loop, loop_of, variables
from mlirfuzz.program.model import IndexingMap, Structured
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.scalar import Apply
from mlirfuzz.reduce.axes import is_generic, transposed, unit_axes, with_loops, without_axes
from mlirfuzz.reduce.subject import Edit, Subject

# The named ops of fewer loops that are tried in place of one named op.
_SMALLER_OPS = 3
# Some releases lack the ops that differ from another only in a transposed operand.
_PLAIN_OPS = [
    row
    for row in NAMED_OPS.values()
    if not row.quantized and "transpose" not in row.name and row.name != "contract"
]


def drop_unit_dims(subject: Subject) -> Iterator[Edit]:
    """Drop the dims and loops of size 1 from generic ops, all at once and then one by one."""

    def edit(chosen: slice, current: Subject) -> Subject:
        return without_axes(current, frozenset().union(*unit_axes(current)[chosen]))

    if count := len(unit_axes(subject)):
        yield partial(edit, slice(None))
    for number in reversed(range(count)):
        yield partial(edit, slice(number, number + 1))


def straighten_maps(subject: Subject) -> Iterator[Edit]:
    """Number a generic op's loops as its result has them, and put each input's axes in order."""

    def edit(index: int, inputs: Sequence[int], current: Subject) -> Subject | None:
        op = _op(current, index)
        output = [number for expr in op.maps[-1] if (number := loop_of(expr)) is not None]
        current = current.with_node(index, with_loops(op, [*dict.fromkeys([*output, *_loops(op)])]))
        for number in inputs:
            indexing = _op(current, index).maps[number]
            order = sorted(range(len(indexing)), key=lambda axis: first_loop(indexing[axis]))
            current = transposed(current, op.operands[number], order) or current
        return current

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Structured) and is_generic(node):
            every = range(node.input_count)
            yield from (partial(edit, index, x) for x in (every, (), *([n] for n in every)))


def prefer_named_ops(subject: Subject) -> Iterator[Edit]:
    """Name a generic op that has a name, and give a named op with unit dims a lower rank."""
    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Structured) and len(node.operands) == len(node.maps) == 3:
            if is_generic(node):
                yield partial(_named, index)
            elif node.name in NAMED_OPS and not node.attributes:
                yield from islice(_lower_ranks(subject, index), _SMALLER_OPS)


def _lower_ranks(subject: Subject, index: int) -> Iterator[Edit]:
    """An edit for each named op that is this op less some of its unit dims, the smallest first."""
    generic = subject.with_node(index, replace(_op(subject, index), name="generic"))
    operands = {index, *_op(subject, index).operands}
    units = [axes for axes in unit_axes(generic) if any(x.node in operands for x in axes)]
    names = set()
    for dropped in chain(*(combinations(units, n) for n in range(len(units), 0, -1))):
        smaller = _named(index, without_axes(generic, frozenset().union(*dropped)))
        if smaller and (name := _op(smaller, index).name) not in names:
            names.add(name)
            yield partial(_if_unchanged, subject, smaller)


def _if_unchanged(before: Subject, after: Subject, current: Subject) -> Subject | None:
    return after if current is before else None


def _named(index: int, subject: Subject) -> Subject | None:
    """The generic op as a named op, with the axes of its operands in that op's order."""
    op = _op(subject, index)
    dtypes = [subject.program.nodes[operand].type.dtype for operand in op.operands]
    ranks = [len(indexing) for indexing in op.maps]
    rows = [x for x in _PLAIN_OPS if [len(term) for term in x.terms] == ranks and is_generic(op)]
    found = [
        (row, renumbered, maps)
        for row in rows
        if _is_body(op, row.body(dtypes))
        for renumbered, maps in _as_row(op, row)
    ]
    # The op that takes the operands as they are comes first.
    for row, renumbered, maps in sorted(found, key=lambda x: x[1].maps != x[2]):
        edited: Subject | None = subject.with_node(index, renumbered)
        for operand, ours, theirs in zip(op.operands, renumbered.maps, maps, strict=True):
            edited = edited and transposed(edited, operand, [ours.index(x) for x in theirs])
        if edited and _op(edited, index).maps == maps:
            named = replace(_op(edited, index), name=row.name, yields=(row.body(dtypes),))
            return edited.with_node(index, named)
    return None


def _is_body(op: Structured, body: object) -> bool:
    """Whether the op yields `body`, with the accumulator on either side."""
    [step] = op.yields
    return step == body or (isinstance(step, Apply) and replace(step, args=step.args[::-1]) == body)


def _as_row(op: Structured, row: NamedOp) -> Iterator[tuple[Structured, tuple[IndexingMap, ...]]]:
    """The op under each numbering of its loops with which it has the row's maps, but for the order
    of axes, and those maps."""
    ours, theirs = _loops_by_role(op.maps), _loops_by_role(row.maps())
    if {x: len(y) for x, y in ours.items()} != {x: len(y) for x, y in theirs.items()}:
        return
    for choice in product(*(permutations(ours[role]) for role in theirs)):
        old = dict(zip(chain(*theirs.values()), chain(*choice), strict=True))
        renumbered = with_loops(op, [old[number] for number in range(len(old))])
        maps = row.maps(*_steps(row, renumbered.maps[0])) if row.strided else row.maps()
        same = all(set(x) == set(y) for x, y in zip(renumbered.maps, maps, strict=True))
        if same and renumbered.reductions == row.reductions:
            yield renumbered, maps


def _steps(row: NamedOp, image: IndexingMap) -> tuple[list[int], list[int]]:
    """The strides and dilations of an image whose axes may be in any order."""
    windows = sum((expr for expr in image if len(variables(expr)) > 1), 0)
    return row.steps([(windows,) * len(row.terms[0])])


def _loops_by_role(maps: Sequence[IndexingMap]) -> dict[tuple[int, ...], list[int]]:
    """Loops have one role if the same operands use them, each alone or in a window."""
    roles = defaultdict(list)
    for name in sorted(set[str]().union(*map(variables, chain(*maps)))):
        uses = ([len(variables(x)) for x in indexing if name in variables(x)] for indexing in maps)
        roles[tuple(map(sum, uses))].append(int(name[1:]))
    return roles


def _loops(op: Structured) -> list[int]:
    """The parallel loops, and then the reductions."""
    return sorted(range(len(op.reductions)), key=op.reductions.__getitem__)


def _op(subject: Subject, index: int) -> Structured:
    op = subject.program.nodes[index]
    assert isinstance(op, Structured)
    return op
