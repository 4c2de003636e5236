"""The shrink passes over composite ops. An op that the failure needs stays whole."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.edit import inline
from mlirfuzz.program.model import Composite
from mlirfuzz.reduce import graph
from mlirfuzz.reduce.resize import refit
from mlirfuzz.reduce.subject import Edit, Subject


def decompose(subject: Subject) -> Iterator[Edit]:
    """Replace a composite by its decomposition, or by a part of that."""

    def instead(opened: Subject, edit: Edit, _: Subject) -> Subject | None:
        return edit(opened)

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Composite):
            opened = Subject.of(inline(subject.program, {index}), subject.inputs)
            yield partial(instead, opened, lambda whole: whole)
            for cut in graph.return_earlier, graph.pass_in_values, graph.bypass_ops:
                yield from (partial(instead, opened, edit) for edit in cut(opened))


def simplify_composites(subject: Subject) -> Iterator[Edit]:
    """Try each op's own simpler forms, such as attention without its mask."""

    def edit(
        index: int, op: CompositeOp, operands: Sequence[int], current: Subject
    ) -> Subject | None:
        node = current.program.nodes[index]
        assert isinstance(node, Composite)
        return refit(
            current, current.with_node(index, replace(node, op=op, operands=tuple(operands)))
        )

    for index, node in enumerate(subject.program.nodes):
        if isinstance(node, Composite):
            for op, operands in node.op.simpler(node.operands):
                yield partial(edit, index, op, operands)
