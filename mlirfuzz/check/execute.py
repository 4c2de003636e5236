"""Executing many cases in shared modules, with each input set run once on each device."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from mlirfuzz.cases.case import Case, OpaqueCase, ProgramCase, ReadableCase
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.check.batch import BuiltModule, CompileCache, Compiler, Rejected, RejectedModule
from mlirfuzz.check.judge import call_failure, clean_outcome, compile_outcome, not_run, unsupported
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.program.roles import read_only_inputs
from mlirfuzz.targets.device import Call, Device, Fault
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.flags import Flags

# The ways in which IR may give a function an argument to write into, and the ops whose
# destinations a program does not record when it is read. Bytecode hides them all.
_IN_PLACE = re.compile(
    rb"iree\.abi\.|\bhal\.|\bstream\.|torch|hlo\.|tosa\.|->\s*\(?%|\AML\xefR"
    rb"|tensor\.insert|softmax|pack|iree_linalg_ext"
)


@dataclass(frozen=True)
class SharedFailure:
    """A function or a module of several cases that failed, perhaps through no one of them.

    `suspects` are the cases whose results were wrong, or all of them if that is not known.
    `module` is the whole text, if that is what did not compile.
    """

    batch_mates: tuple[Case, ...]
    suspects: tuple[Case, ...]
    module: Rejected | None = None


@dataclass(frozen=True)
class BatchResult:
    """`outcomes` has every case, in the order given."""

    outcomes: dict[Case, Outcome]
    shared_failures: list[SharedFailure] = field(default_factory=list)


def execute(
    setup: Setup,
    compiler: Compiler,
    runner: Runner,
    cases: Sequence[Case],
    flags: Flags,
    per_function: int,
    cache: CompileCache | None,
) -> BatchResult:
    outcomes = {case: x for case in cases if (x := unsupported(setup, case, flags))}
    shared_failures: list[SharedFailure] = []
    devices = setup.devices(flags)
    # One case may have overrun into another, which guard pages show once they are apart.
    has_guards = isinstance(devices, tuple) and any(device.guard for device in devices)

    def run_module(module: BuiltModule) -> None:
        for function, group in module.functions.items():
            started = time.monotonic()
            found = _run_function(runner, module.binary, function, group, devices)
            seconds = module.seconds + (time.monotonic() - started) / len(group)
            suspects = tuple(x for x in group if x not in found or found[x].verdict.is_bug)
            if suspects and len(group) > 1:
                shared_failures.append(SharedFailure(group, suspects))
                if has_guards:
                    continue
            outcomes.update({case: replace(x, seconds=seconds) for case, x in found.items()})

    # The second round takes apart the functions that left their cases without an outcome.
    for size in per_function, 1:
        if not (left := [case for case in cases if case not in outcomes]):
            break
        for built in compiler.together(left, setup.all_flags(flags), size, cache):
            match built:
                case BuiltModule():
                    run_module(built)
                case Rejected():
                    outcomes[built.case] = compile_outcome(built.case, built.failure)
                case RejectedModule():
                    shared_failures.append(SharedFailure(built.cases, built.cases, built.whole))
    return BatchResult({case: outcomes[case] for case in cases}, shared_failures)


def make_call(function: str, group: Sequence[Case], numbers: Sequence[int]) -> Call:
    """A call of the function that `group` shares, on one input set of each case."""
    pairs = [(case, case.input_sets[number]) for case, number in zip(group, numbers, strict=True)]
    return Call(
        function,
        tuple(argument for case, input_set in pairs for argument in case.arguments(input_set)),
        tuple(type_ for case, input_set in pairs for type_ in case.result_types(input_set)),
        sum(case.work(input_set) for case, input_set in pairs),
        fresh=any(isinstance(case, OpaqueCase) for case in group),
        shared=len(group) > 1,
        parameters=group[0].parameters,
        constant=tuple(flag for case in group for flag in _constant_arguments(case)),
    )


def _constant_arguments(case: Case) -> list[bool]:
    """For each argument, whether the function has no reason to write into it."""
    is_plain = not isinstance(case, ReadableCase) or not _IN_PLACE.search(case.source)
    if isinstance(case, ProgramCase) and case.dialect is Dialect.LINALG and is_plain:
        return read_only_inputs(case.program)
    return [False] * len(case.input_sets[0].inputs)


def _run_function(
    runner: Runner,
    binary: bytes,
    function: str,
    group: Sequence[Case],
    devices: Sequence[Device] | CannotRun,
) -> dict[Case, Outcome]:
    """The outcomes of a function's cases. There are none if one of several caused a fault."""
    if isinstance(devices, CannotRun) or not group[0].input_sets:
        return dict.fromkeys(group, not_run(devices))
    failures: dict[Case, Outcome] = {}
    most_sets = max(len(case.input_sets) for case in group)
    # Real runs cost next to nothing, and each is another chance for a race to show.
    turns = max(most_sets, len(devices)) if devices[0].emulated else most_sets * len(devices)
    for turn in range(turns):
        device = devices[turn % len(devices)]
        numbers = [turn % len(case.input_sets) for case in group]
        returned = runner.call(binary, device, make_call(function, group, numbers))
        if isinstance(returned, Fault) and len(group) > 1:
            return {}
        results = iter(() if isinstance(returned, Fault) else returned)
        for case, number in zip(group, numbers, strict=True):
            own = list(islice(results, len(case.input_sets[number].expected())))
            got = returned if isinstance(returned, Fault) else own
            if case not in failures and (failure := call_failure(case, number, device, got)):
                failures[case] = failure
        if isinstance(returned, Fault):
            break
    return {case: failures.get(case) or clean_outcome(case, devices[0]) for case in group}
