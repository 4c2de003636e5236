"""The cases of `sweep --model`: each kernel as it is, then at nearby sizes, types and layouts."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np

from mlirfuzz.cases.case import GeneratedCase, InputSet
from mlirfuzz.cases.kernels import ModelKernel
from mlirfuzz.generate.realistic import input_sets
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Structured
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.bodies import retyping
from mlirfuzz.reduce.resize import free_sizes, resize
from mlirfuzz.reduce.subject import Subject

_FLOATS = (DType.F16, DType.BF16, DType.F32)
_TRIES = 8
# A variant may have this much work, or twice its kernel's if that is more.
_MODEST_WORK = 1 << 22


def kernel_case(
    rng: Random, kernels: Sequence[ModelKernel], dtypes: Collection[DType], index: int
) -> GeneratedCase:
    """Case number `index`. The kernels take turns."""
    with suppress(NoReference):  # Such as a gather whose indices no longer fit.
        return _case_of(nearby_kernel(rng, kernels, dtypes, index))
    return _case_of(kernels[index % len(kernels)])


def nearby_kernel(
    rng: Random, kernels: Sequence[ModelKernel], dtypes: Collection[DType], index: int
) -> ModelKernel:
    """In the first round, the kernel itself. After that, with one to three changes."""
    kernel = kernels[index % len(kernels)]
    if index < len(kernels):
        return kernel
    program, extents = kernel.program, kernel.extents
    # A subject carries inputs, of which only the shapes matter here.
    zeros = [
        np.broadcast_to(np.zeros((), x.dtype.numpy), x.sized(extents)) for x in program.input_types
    ]
    subject, most_work = Subject.of(program, zeros), max(2 * program.work(extents), _MODEST_WORK)
    changes: list[Callable[[Subject], Subject | None]] = [
        lambda current: _resized(rng, current),
        lambda current: _retyped(rng, current, dtypes),
        lambda current: _transposed(rng, current),
    ]
    wanted = rng.choice([1, 1, 2, 3])
    for change in rng.choices(changes, [4, 1, 1], k=_TRIES):
        changed = change(subject)
        if (
            changed
            and is_valid(changed.program, changed.extents)
            and changed.program.work(changed.extents) <= most_work
        ):
            subject, wanted = changed, wanted - 1
        if not wanted:
            break
    return ModelKernel(subject.program, subject.extents)


def _case_of(kernel: ModelKernel) -> GeneratedCase:
    drawn = input_sets(kernel.program, kernel.extents)
    return GeneratedCase(
        kernel.program, input_sets=tuple(InputSet.of(kernel.program, *x) for x in drawn)
    )


def _resized(rng: Random, subject: Subject) -> Subject | None:
    """Sizes just off the model's own fall on the other side of a tile's edge."""
    if not (sizes := free_sizes(subject)):
        return None
    name, size = rng.choice(list(sizes.items()))
    near = [size - 1, size + 1, size + rng.randint(2, 9), 2 * size, size // 2, rng.randint(1, size)]
    new_size = rng.choice([x for x in near if 0 < x != size])
    return resize(subject, subject, {name: new_size})


def _retyped(rng: Random, subject: Subject, allowed: Collection[DType]) -> Subject | None:
    in_use = sorted({node.type.dtype for node in subject.program.nodes}.intersection(_FLOATS))
    others = [x for x in _FLOATS if x in allowed and x not in in_use]
    if not in_use or not others:
        return None
    # With two types in use, a narrower type for both would turn an extension into a truncation.
    old, new = min(in_use, key=lambda x: x.bits), rng.choice(others)
    if len(in_use) > 1 and new.bits < old.bits:
        return None
    return retyping({old: new}, subject)


def _transposed(rng: Random, subject: Subject) -> Subject | None:
    """An input with its axes in another order, and its users' maps to match."""
    program = subject.program
    candidates = [x for x in program.inputs if _only_read_by_maps(program, x)]
    if not candidates:
        return None
    index = rng.choice(candidates)
    source = program.nodes[index]
    order = rng.sample(range(len(source.type.shape)), len(source.type.shape))
    if order == sorted(order):
        order.reverse()
    shape = tuple(source.type.shape[axis] for axis in order)
    subject = subject.with_node(index, replace(source, type=replace(source.type, shape=shape)))
    for number, user in enumerate(program.nodes):
        if isinstance(user, Structured) and index in user.operands:
            maps = tuple(
                tuple(indexing[axis] for axis in order) if operand == index else indexing
                for operand, indexing in zip(user.operands, user.maps, strict=False)
            )
            subject = subject.with_node(number, replace(user, name="generic", maps=maps))
    return subject.with_value(index, subject.values[index].transpose(order))


def _only_read_by_maps(program: Program, index: int) -> bool:
    users = [node for node in program.nodes if index in node.operands]
    return (
        len(program.nodes[index].type.shape) > 1
        and index not in program.results
        and all(
            isinstance(x, Structured) and index not in x.operands[x.input_count :] for x in users
        )
    )
