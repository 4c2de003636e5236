"""Judging one stage: the whole program is interpreted, and its results are compared as a device's.

During code generation the host program stays as it was when that began, and dispatches the stage
of one executable. The other executables stay at their first stage, which is cheap to run.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from mlirfuzz.bisect.passes.stages import Stage, Stages
from mlirfuzz.bisect.passes.units import EXECUTABLE, MODULE, VARIANT, Unit
from mlirfuzz.interpret import stream
from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram, OverBudget, Violation
from mlirfuzz.interpret.ir import Module
from mlirfuzz.interpret.kernel.buffers import FILLER
from mlirfuzz.interpret.kernel.dialects.gpu import THREAD_OPS
from mlirfuzz.interpret.machine import Machine
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import public_functions, run_function
from mlirfuzz.interpret.stream.executables import DISPATCH_CONFIG, StreamDevice
from mlirfuzz.oracle.bounded import Bounded, is_undefined
from mlirfuzz.oracle.compare import compare, wrong_elements
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.guard import ARGUMENT_CHANGED

_GLOBAL = "memref.global"
# An op of another release may have other operands or attributes than its rule expects.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, StopIteration, MemoryError)


class Status(Enum):
    RIGHT = auto()
    UNDEFINED = auto()
    """The values are right in the order that we ran things, but depend on a race or the like."""
    WRONG = auto()
    UNJUDGED = auto()


@dataclass(frozen=True)
class Judgement:
    """`elements` marks the wrong (or else the undefined) elements of all the results, flat.

    `hazards` are the things with no defined result that the stage does, harmless or not.
    """

    status: Status
    detail: str = ""
    hazards: tuple[str, ...] = ()
    elements: Array | None = field(default=None, compare=False)
    results: tuple[Array, ...] = field(default=(), compare=False)
    over_budget: bool = False


@dataclass(frozen=True)
class StageGoal:
    """What a stage must compute."""

    function: str
    inputs: Sequence[Array]
    expected: Sequence[Expected]
    vscale: int | None = None
    strict_bounds: bool = False
    """Whether any access out of bounds is wrong, even if the results are right."""
    keeps_arguments: bool = False
    """Whether it is wrong to write into the caller's tensors."""
    parameters: Callable[[str, str], Array] | None = None


class StageJudge:
    """Remembers each judgement. `seconds` of CPU time are for all stages together."""

    def __init__(self, stages: Stages, question: StageGoal | None, seconds: float) -> None:
        self.stages, self.question = stages, question
        self.judgements: dict[Stage, Judgement] = {}
        self._deadline = time.process_time() + seconds
        # A search takes about a dozen stages, and a single slow stage must not use up their time.
        self._seconds_a_stage = seconds / 6
        self._modules: dict[Unit, Module] = {}

    def __call__(self, stage: Stage) -> Judgement:
        if stage not in self.judgements:
            try:
                self.judgements[stage] = self._judge(stage)
            except InvalidProgram as error:
                self.judgements[stage] = Judgement(Status.WRONG, str(error))
            except OverBudget:
                reason = "it takes too much time or memory"
                self.judgements[stage] = Judgement(Status.UNJUDGED, reason, over_budget=True)
            except CannotInterpret as error:
                self.judgements[stage] = Judgement(Status.UNJUDGED, str(error))
            except _MALFORMED as error:
                reason = f"the interpreter fails with {type(error).__name__}: {error}"
                self.judgements[stage] = Judgement(Status.UNJUDGED, reason)
        return self.judgements[stage]

    def _judge(self, stage: Stage) -> Judgement:
        question = self.question
        if question is None:
            raise CannotInterpret("the case has no inputs")
        seconds = min(self._seconds_a_stage, self._deadline - time.process_time())
        if seconds <= 0:
            raise OverBudget("the time ran out")
        device = StreamDevice(vscale=question.vscale, in_place=stage.in_place)
        if stage.executable is None:
            module = parse(stage.module.text)
        else:
            module = self._parsed(self.stages.program[-1].module)
            device.executables = self._executables(stage.executable)
            device.translated = self._exports
            device.threaded = [stage.executable.symbol] if self._has_threads(stage) else []
        function = public_functions(module).get(question.function)
        if function is None:
            raise CannotInterpret(f"it has no function @{question.function}")
        machine = Machine(
            module, stream.RULES, seconds=seconds, filler=FILLER, parameters=question.parameters
        )
        machine.state[StreamDevice] = device
        return _compare(question, run_function(machine, function, question.inputs), device)

    def _has_threads(self, stage: Stage) -> bool:
        """A later pass may fold away every thread id, and all the threads will still run."""
        track = self.stages.executables.get(stage.executable_name or "", [])
        return any(
            earlier.name.startswith("ReconcileTranslationInfo")
            or any(f'"{op}"' in unit.head for unit in earlier.unit.walk() for op in THREAD_OPS)
            for earlier in reversed(track[: track.index(stage)])
        )

    def _parsed(self, unit: Unit) -> Module:
        if unit not in self._modules:
            self._modules[unit] = parse(unit.text)
        return self._modules[unit]

    def _executables(self, executable: Unit) -> dict[str, Module]:
        """Materializing encodings changes the bindings, so all executables do it at once."""
        modules = {}
        for name, first in self.stages.program[-1].module.named(EXECUTABLE).items():
            if first.has_encoded_bindings and not executable.has_encoded_bindings:
                if name not in self.stages.materializations:
                    raise CannotInterpret(f"the encodings of @{name} were never materialized")
                modules[name] = self._parsed(self.stages.materializations[name][1])
        return {**modules, executable.symbol: parse(self._with_globals(executable).text)}

    @cached_property
    def _exports(self) -> dict[str, Module]:
        """Each executable as code generation left it, without its code."""
        found = {}
        for name, stages in self.stages.executables.items():
            final = stages[-1].executable
            assert final is not None
            for variant in final.named(VARIANT).values():
                configs = (unit for unit in variant.walk() if unit.op == DISPATCH_CONFIG)
                exports = (*(child for child in variant.children if child.op != MODULE), *configs)
                final = final.with_child(variant, replace(variant, children=exports))
            found[name] = parse(final.text)
        return found

    def _with_globals(self, executable: Unit) -> Unit:
        """A pass on a function may add a global beside it, which shows only in a later dump."""
        later = (stage.executable for stage in self.stages.executables[executable.symbol])
        known = {x.symbol: x for unit in later if unit for x in unit.walk() if x.op == _GLOBAL}
        missing = known.keys() - {x.symbol for x in executable.walk()}
        return replace(
            executable, children=(*executable.children, *map(known.__getitem__, missing))
        )


def _compare(question: StageGoal, results: Sequence[Bounded], device: StreamDevice) -> Judgement:
    expected, hazards = question.expected, tuple(dict.fromkeys(map(str, device.hazards)))
    if len(results) != len(expected):
        raise CannotInterpret(f"it has {len(results)} results, where {len(expected)} are expected")
    pairs = list(zip(results, expected, strict=True))
    with np.errstate(all="ignore"):
        got = tuple(x.value.astype(reference.value.dtype) for x, reference in pairs)
    if difference := compare(expected, got):
        return Judgement(Status.WRONG, str(difference), hazards, wrong_mask(expected, got), got)
    if question.keeps_arguments and device.has_changed_argument():
        return Judgement(Status.WRONG, ARGUMENT_CHANGED, hazards)
    for hazard in device.hazards:
        is_outside = hazard.violation is Violation.OUT_OF_BOUNDS
        if hazard.corrupts_memory or (is_outside and question.strict_bounds):
            return Judgement(Status.WRONG, str(hazard), hazards)
    # Outside kernels, open bounds may come from rounding alone. Unwritten elements are wrong.
    undefined = _flat([is_undefined(x) & ~_is_open(reference) for x, reference in pairs])
    if device.has_run and undefined.any():
        detail = f"{undefined.sum()} of {undefined.size} elements are undefined"
        return Judgement(Status.UNDEFINED, detail, hazards, undefined)
    return Judgement(Status.RIGHT, hazards=hazards)


def _is_open(expected: Expected) -> Array:
    return np.zeros((), bool) if expected.radius is None else np.isinf(expected.radius)


def _flat(masks: Sequence[Array]) -> Array:
    return np.concatenate([np.zeros(0, bool), *map(np.ravel, masks)])


def wrong_mask(expected: Sequence[Expected], got: Sequence[Array]) -> Array | None:
    """The wrong elements of all the results, flat, if the results have the right shapes."""
    if [x.value.shape for x in expected] != [x.shape for x in got]:
        return None
    return _flat(list(map(wrong_elements, expected, got)))
