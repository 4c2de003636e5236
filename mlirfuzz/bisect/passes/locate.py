"""Naming the MLIR pass at fault, by interpreting the IR after each pass."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlirfuzz.bisect.llvm import blame_llvm_pass
from mlirfuzz.bisect.passes import excerpt
from mlirfuzz.bisect.passes.judge import StageGoal, StageJudge, Status, wrong_mask
from mlirfuzz.bisect.passes.result import PassBisection, Suspect
from mlirfuzz.bisect.passes.search import Boundary, find_boundary, last_judged
from mlirfuzz.bisect.passes.stages import (
    ALL_PASSES_FLAGS,
    DUMP_FLAGS,
    INPUT,
    Stage,
    Stages,
    read_stages,
    unfinished_pass,
)
from mlirfuzz.bisect.search import Answer
from mlirfuzz.bisect.trial import Trials
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.cases.parameters import open_parameters
from mlirfuzz.check.checker import Checker
from mlirfuzz.interpret.parse import parse
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.aarch64 import Aarch64
from mlirfuzz.targets.guard import ARGUMENT_CHANGED
from mlirfuzz.toolchain.compile import BEFORE_LLVM, compile_log
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.probe import lacking_spellings

DEFAULT_SECONDS = 120.0
# About sixty dumps hold the whole module, with every constant in it.
_LARGEST_SOURCE = 4 << 20
_SECONDS_TO_REACH_A_HANG = 15.0
_COPY_MISSING = (
    "from this pass on, a result that is tied to an operand overwrites it, so the fault is a copy"
    " that the pass does not make"
)
_CALLS_UKERNEL = re.compile(r"iree_uk_|\"vmvx\.(?!get_)")
_SERIAL_HOST: Flags = (
    "--iree-stream-partitioning-favor=debug",
    "--iree-hal-indirect-command-buffers=false",
    "--iree-hal-memoization=false",
)


def bisect_passes(
    checker: Checker,
    case: Case,
    flags: Flags,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], object] = lambda _: None,
) -> PassBisection:
    """Check a case and `locate` its failure. If every stage is right, try LLVM and the host."""
    outcome = checker.confirm(case, flags)
    failing = Failing(case, flags, outcome)
    progress("Interpreting the IR after each pass")
    found = locate(checker, failing, seconds)
    if not found.suspects:
        return found
    progress("Bisecting LLVM's passes")
    trials = Trials(checker, failing)
    if llvm_pass := blame_llvm_pass(trials, flags):
        suspects = [x for x in found.suspects if x in (Suspect.UKERNEL, Suspect.BACK_END)]
        return replace(found, llvm_pass=llvm_pass, suspects=tuple(suspects))
    progress("Running the host's work in order")
    match trials.answer(override(flags, _SERIAL_HOST)):
        case Answer.PASS:
            note = f"it passes with {' '.join(_SERIAL_HOST)}"
            return replace(found, suspects=(Suspect.HOST,), note=note)
        case Answer.SAME:
            return replace(found, suspects=tuple(x for x in found.suspects if x != Suspect.HOST))
    return found


def locate(
    checker: Checker, failing: Failing, seconds: float = DEFAULT_SECONDS, *, pretty: bool = True
) -> PassBisection:
    """The pass that brings in a failure, from one compile and `seconds` of interpreting at most.

    Without `pretty`, the excerpt is in the generic form, which saves a few runs of `iree-opt`. If
    the case does not fail, every stage is interpreted and no pass is named.
    """
    outcome = failing.outcome
    if not (outcome.verdict.is_bug or outcome.verdict.ran_cleanly):
        return PassBisection(outcome, note="there is no result to explain")
    if len(failing.case.text()) > _LARGEST_SOURCE:
        note = f"the IR has more than {_LARGEST_SOURCE >> 20} MB; shrink the case first"
        return PassBisection(outcome, note=note)
    stages = dump_stages(checker, failing)
    if not stages.program:
        return PassBisection(outcome, note="the compiler stopped before its first pass")
    judge = StageJudge(stages, question_of(checker, failing), seconds)
    tool = checker.iree.compiler.with_name("iree-opt") if pretty else None
    optimizer = excerpt.Optimizer(tool, checker.timeout)
    if not outcome.verdict.is_bug:
        found = _survey(judge, outcome)
    elif (boundary := _boundary(judge, outcome)) and boundary.bad.name != INPUT:
        found = _at_boundary(judge, outcome, boundary, optimizer)
    elif outcome.failed_to_compile:
        found = _at_failure(checker, failing, stages, optimizer)
    elif boundary:
        note = f"the input itself does not give the expected values: {judge(boundary.bad).detail}"
        found = PassBisection(outcome, note=note)
    elif not stages.is_complete:
        note = "with its IR printed, the compile fails or takes too long; try a longer --timeout"
        found = PassBisection(outcome, note=note)
    else:
        found = _after_last_stage(judge, outcome, optimizer)
    reasons = [x.detail for x in judge.judgements.values() if x.status is Status.UNJUDGED]
    return replace(
        found,
        warnings=tuple(stages.warnings),
        stages=len(stages.interpretable),
        interpreted=len(judge.judgements) - len(reasons),
        unjudged=dict(Counter(reasons).most_common()),
    )


def dump_stages(checker: Checker, failing: Failing) -> Stages:
    return read_stages(_log(checker, failing, DUMP_FLAGS))


def _log(checker: Checker, failing: Failing, printing: Flags) -> str:
    source = failing.case.text(lacking_spellings(checker.iree))
    # The host's last passes come after the executables', and are needed only if one of them fails.
    stop = () if _stops_in_mlir(failing.outcome) else (BEFORE_LLVM,)
    flags = override(checker.all_flags(failing.flags), printing, stop)
    # A compile that is known to hang need only get as far as the pass that does.
    hangs = failing.outcome.verdict is Verdict.TIMEOUT and failing.outcome.failed_to_compile
    timeout = min(checker.timeout, _SECONDS_TO_REACH_A_HANG) if hangs else checker.timeout
    return compile_log(checker.iree, source, flags, timeout)


def _stops_in_mlir(outcome: Outcome) -> bool:
    """The pass that serializes an executable is the one that runs LLVM."""
    return bool(outcome.failing_pass) and "Serialize" not in outcome.failing_pass


def question_of(checker: Checker, failing: Failing) -> StageGoal | None:
    """A case with no inputs has no question to ask of its stages."""
    case, outcome = failing.case.only(failing.outcome.input_set), failing.outcome
    if not case.input_sets:
        return None
    (input_set,) = case.input_sets
    return StageGoal(
        case.function,
        input_set.inputs,
        input_set.expected(),
        _vscale(checker, failing.flags),
        strict_bounds=outcome.verdict.is_bug and not outcome.verdict.is_wrong_result,
        keeps_arguments=ARGUMENT_CHANGED in outcome.message,
        parameters=open_parameters(case.parameters, {}, checker.timeout),
    )


def _vscale(checker: Checker, flags: Flags) -> int | None:
    target = checker.target
    return target.vscale(checker.all_flags(flags)) if isinstance(target, Aarch64) else None


def _boundary(judge: StageJudge, outcome: Outcome) -> Boundary | None:
    if judge.question is None:
        return None
    expected = judge.question.expected
    wrong = wrong_mask(expected, outcome.got) if outcome.got else None
    if wrong is None and outcome.verdict.is_wrong_result:
        wrong = np.ones(sum(result.value.size for result in expected), bool)
    return find_boundary(judge, wrong)


def _survey(judge: StageJudge, outcome: Outcome) -> PassBisection:
    notes = []
    for track in judge.stages.tracks:
        judged = [x for x in map(judge, track) if x.status is not Status.UNJUDGED]
        if judged and judged[-1].status is not Status.RIGHT:
            notes.append("; ".join([judged[-1].detail, *judged[-1].hazards[:1]]))
    note = f"the device is right, but in the last stage {notes[0]}" if notes else ""
    return PassBisection(outcome, note=note)


def _at_boundary(
    judge: StageJudge, outcome: Outcome, boundary: Boundary, optimizer: excerpt.Optimizer
) -> PassBisection:
    good, bad, judgement = boundary.good, boundary.bad, judge(boundary.bad)
    return PassBisection(
        outcome,
        good.name if good else None,
        bad.name,
        tuple(stage.name for stage in boundary.skipped),
        not good and not any(judge(stage).over_budget for stage in boundary.skipped),
        bad.executable_name,
        judgement.detail,
        judgement.hazards,
        same_as_device=any(_are_equal(x.results, outcome.got) for x in judge.judgements.values()),
        config=_config(judge.stages, [bad]),
        excerpt=excerpt.step_excerpt(optimizer, judge.stages, good, bad),
        note=_COPY_MISSING if bad.in_place and good and not good.in_place else "",
    )


def _are_equal(first: Sequence[Array], second: Sequence[Array]) -> bool:
    pairs = zip(first, second, strict=False)
    return bool(first and second) and all(a.tobytes() == b.tobytes() for a, b in pairs)


def _at_failure(
    checker: Checker, failing: Failing, stages: Stages, optimizer: excerpt.Optimizer
) -> PassBisection:
    """No earlier stage is known to be wrong, so the pass that failed is the first that is bad."""
    assert stages.last is not None
    outcome, last, failed = failing.outcome, stages.last, stages.failed
    if failed is None and stages.is_complete and not _stops_in_mlir(outcome):
        return PassBisection(outcome, last.name, suspects=(Suspect.BACK_END,))
    stopped = failed or unfinished_pass(_log(checker, failing, ALL_PASSES_FLAGS), last)
    if stopped is None:
        return PassBisection(outcome, last.name, outcome.failing_pass or None)
    earlier = stages.executables.get(stopped.executable.symbol) if stopped.executable else [last]
    good = (earlier or stages.program)[-1]
    if failed:
        shown = excerpt.step_excerpt(optimizer, stages, good, failed)
    else:
        shown = excerpt.crash_excerpt(optimizer, stopped, hangs=outcome.verdict is Verdict.TIMEOUT)
    return PassBisection(
        outcome,
        good.name,
        stopped.name,
        executable=stopped.executable_name,
        config=_config(stages, [stopped]),
        excerpt=shown,
    )


def _after_last_stage(
    judge: StageJudge, outcome: Outcome, optimizer: excerpt.Optimizer
) -> PassBisection:
    """Every track ends right, as far as it can be interpreted."""
    program, *tracks = judge.stages.tracks
    ends, skipped = [], list[Stage]()
    for track in tracks or [program]:
        # If an executable's track has no judged stage, the host program could not be run.
        track = track if last_judged(judge, track) is not None else [*program, *track[1:]]
        if (last := last_judged(judge, track)) is None:
            return PassBisection(outcome, note="no stage could be interpreted")
        ends.append(track[last])
        skipped += track[last + 1 :]
    lowered = [
        next((x for x in each if x.is_lowered), None) for each in judge.stages.executables.values()
    ]
    steps = [(end, x) for end, x in zip(ends, lowered, strict=False) if x and end.executable]
    is_suspect = {
        Suspect.SKIPPED_STAGE: bool(skipped),
        Suspect.UKERNEL: any(
            _CALLS_UKERNEL.search(x.executable.text) for x in ends if x.executable
        ),
        Suspect.BACK_END: bool(tracks),
        Suspect.HOST: True,
    }
    return PassBisection(
        outcome,
        ends[0].name,
        skipped=tuple(dict.fromkeys(stage.name for stage in skipped)),
        lowering=steps[0][1].name if steps else None,
        suspects=tuple(suspect for suspect, applies in is_suspect.items() if applies),
        config=_config(judge.stages, ends),
        excerpt=excerpt.lowering_excerpt(optimizer, steps) if steps else None,
    )


def _config(stages: Stages, chosen: Iterable[Stage]) -> tuple[str, ...]:
    """What the compiler chose for the executables of these stages, before it acted on any of it."""
    found: list[str] = []
    for name in (stage.executable.symbol for stage in chosen if stage.executable):
        texts = (x.executable.text for x in stages.executables.get(name, []) if x.executable)
        if configured := next((text for text in texts if "translation_info = " in text), None):
            for op in parse(configured).root.walk():
                keys = ("translation_info", "lowering_config")
                found += [f"{op.name}: {op.attributes[x]}" for x in keys if x in op.attributes]
    return tuple(dict.fromkeys(found))
