"""Shrinking a failure at run time in IR that is no `Program`, while the interpreter judges."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from mlirfuzz.cases.case import Case, Judge, OpaqueCase
from mlirfuzz.cases.interpreted import Interpreted, entry_point
from mlirfuzz.cases.outcome import Failing
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.parse import parse
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array
from mlirfuzz.reduce.draft import Draft, IrSubject
from mlirfuzz.reduce.ir_passes import IR_PASSES, Edit, is_supplier, plain_values
from mlirfuzz.toolchain.releases import Iree
from mlirfuzz.toolchain.reprint import GENERIC, reprint


def sort_key(subject: IrSubject) -> tuple[int, ...]:
    """Smaller is simpler."""
    draft = Draft(subject)
    ops = list(draft.module.root.walk())
    dims = [dim or 0 for op in ops for type_ in op.result_types for dim in type_.shape]
    return (
        sum(not is_supplier(op) for op in ops),
        len(draft.returns()[0].operands),
        len(subject.inputs),
        len(ops),
        sum(array.size for array in subject.inputs),
        sum(dims),
        sum(map(_oddness, subject.inputs)),
    )


def _oddness(array: Array) -> int:
    plain = plain_values(array)
    return next((n for n, x in enumerate(plain) if np.array_equal(x, array)), len(plain))


class IrSearch:
    """`failure` checks a case, and gives it back if it fails as the `original` does."""

    def __init__(
        self,
        iree: Iree,
        original: Case,
        interpreted: Interpreted,
        failure: Callable[[Case], Failing | None],
        deadline: float,
    ) -> None:
        self.iree = iree
        self.original = original
        self.interpreted = interpreted
        self.failure = failure
        self.deadline = deadline
        self.tried: set[int] = set()

    def run(self, subject: IrSubject) -> Failing | None:
        """The smallest failing case that the passes reach, if any is smaller than `subject`."""
        failing, before = None, None
        while subject is not before:
            before = subject
            for shrink_pass in IR_PASSES:
                # After a success the pass carries on from about where it was.
                position = 0
                while time.monotonic() < self.deadline:
                    key = sort_key(subject)
                    for edit in islice(shrink_pass(subject), position, None):
                        if better := self._improved(edit, key):
                            subject, failing = better
                            break
                        position += 1
                    else:
                        break
        return failing

    def failure_of(self, subject: IrSubject) -> Failing | None:
        try:
            judged = self._interpreted(subject)
            input_set = judged.on(subject.inputs)
        except NoReference:
            return None
        if (text := reprint(self.iree, subject.text, self.interpreted.seconds)) is None:
            return None
        case = OpaqueCase(
            text,
            tuple(type_.scalar for type_ in judged.input_types),
            scalar_results=tuple(type_.scalar for type_ in judged.result_types),
            input_sets=(input_set,),
            function=subject.function,
            judge=Judge.INTERPRETER,
            parameters=self.original.parameters,
        )
        return self.failure(case)

    def _improved(self, edit: Edit, key: tuple[int, ...]) -> tuple[IrSubject, Failing] | None:
        if time.monotonic() > self.deadline:
            return None
        try:
            subject = self._verified(edit(self._results))
        except (NoReference, CannotInterpret):
            return None
        if subject is None or sort_key(subject) >= key:
            return None
        failing = self.failure_of(subject)
        return (subject, failing) if failing else None

    def _verified(self, draft: Draft) -> IrSubject | None:
        """The draft as a subject, unless it is invalid or has been tried before."""
        text = draft.text()
        identity = text, *map(str.encode, draft.passes), *(x.tobytes() for x in draft.inputs)
        if hash(identity) in self.tried:
            return None
        self.tried.add(hash(identity))
        return self._subject(draft, text)

    def _subject(self, draft: Draft, text: bytes) -> IrSubject | None:
        checked = reprint(self.iree, text, self.interpreted.seconds, GENERIC, *draft.passes)
        return IrSubject(checked, self.original.function, draft.inputs) if checked else None

    def _results(self, draft: Draft) -> list[Array]:
        if (subject := self._subject(draft, draft.text())) is None:
            raise NoReference("the draft is not valid")
        return [result.value for result in self._interpreted(subject).on(subject.inputs).expected()]

    def _interpreted(self, subject: IrSubject) -> Interpreted:
        module = parse(subject.text)
        function = entry_point(module, subject.function)
        return replace(self.interpreted, text=subject.text, module=module, function=function)
