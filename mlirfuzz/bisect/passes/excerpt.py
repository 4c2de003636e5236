"""The IR on both sides of a step, as a maintainer reads it, and a command that repeats the step."""

import difflib
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlirfuzz.bisect.passes.stages import Stage, Stages
from mlirfuzz.bisect.passes.units import EXECUTABLE, MODULE, Unit, find_path
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.reprint import run_opt

BEFORE, AFTER = "before.mlir", "after.mlir"

_CONTEXT_LINES = 2
_SSA_NAME = re.compile(r"%[\w#]+|\^bb\d+")
# Options that the compiler prints but cannot parse back.
_UNPARSABLE_OPTION = re.compile(r"[\w-]+=(opaque|unknown|)(?=[ }])")


@dataclass(frozen=True)
class Excerpt:
    """`after` is empty if the pass crashed. `command` was seen to turn `before` into `after`."""

    before: str
    after: str = ""
    diff: str = ""
    command: str | None = None

    @property
    def files(self) -> dict[str, str]:
        named = {BEFORE: self.before, AFTER: self.after, "changes.diff": self.diff}
        return {name: text for name, text in named.items() if text}


@dataclass(frozen=True)
class Optimizer:
    """Runs `iree-opt`. Without that `tool`, IR stays in the generic form and has no command."""

    tool: Path | None
    timeout: float

    def run(self, module: Unit, *flags: str) -> process.Finished:
        """If it succeeds, the log is the IR that it prints."""
        if self.tool is None or not self.tool.exists():
            return process.Finished(1, "")
        finished, printed = run_opt(
            self.tool, module.text.encode(), self.timeout, "--mlir-print-local-scope", *flags
        )
        return finished if printed is None else process.Finished(0, printed.decode())

    def pretty(self, module: Unit) -> str | None:
        finished = self.run(module)
        return finished.log if finished.status == 0 else None


def step_excerpt(optimizer: Optimizer, stages: Stages, good: Stage | None, bad: Stage) -> Excerpt:
    """From the last good stage, or from the first stage of all, to the first bad stage."""
    start = good or stages.program[0]
    first = start.executable or start.module.named(EXECUTABLE).get(bad.executable_name or "")
    if first is None or bad.executable is None:
        before, after = start.module, bad.module
    else:
        steps = [(first, bad.executable)]
        if first.has_encoded_bindings and not bad.executable.has_encoded_bindings:
            steps = list(stages.materializations.values()) or steps
        before, after = (_module_of(side) for side in zip(*steps, strict=True))
    repeats = _fails_in_pass if bad is stages.failed else _gives_result
    command = _command(optimizer, before, bad, repeats)
    return replace(_sides(optimizer, before, after), command=command)


def lowering_excerpt(optimizer: Optimizer, steps: Sequence[tuple[Stage, Stage]]) -> Excerpt:
    """Each executable at its last good stage, and once it has left what can be interpreted."""
    sides = ([x.executable for x in side if x.executable] for side in zip(*steps, strict=True))
    return _sides(optimizer, *map(_module_of, sides))


def crash_excerpt(optimizer: Optimizer, unfinished: Stage, *, hangs: bool) -> Excerpt:
    """What a pass was given before it crashed. A pass that hangs is not run again."""
    module = _module_of([unfinished.executable]) if unfinished.executable else unfinished.module
    command = None if hangs else _command(optimizer, module, unfinished, _crashes)
    return Excerpt(optimizer.pretty(module) or module.text, command=command)


def _module_of(executables: Sequence[Unit]) -> Unit:
    return Unit(MODULE, f'"{MODULE}"() ({{\n', tuple(executables), "}) : () -> ()\n")


def _sides(optimizer: Optimizer, before: Unit, after: Unit) -> Excerpt:
    """IR that does not verify can only be printed in the generic form, and is compared in it."""
    old, new = optimizer.pretty(before), optimizer.pretty(after)
    if old is None or new is None:
        return Excerpt(old or before.text, after.text, diff(before.text, after.text))
    return Excerpt(old, new, diff(old, new))


def diff(before: str, after: str) -> str:
    """A unified diff in which a line is unchanged if only the numbers of its values differ."""
    old, new = before.splitlines(), after.splitlines()
    keys = [[_SSA_NAME.sub("%", line.strip()) for line in side] for side in (old, new)]
    matcher = difflib.SequenceMatcher(None, *(keys if keys[0] != keys[1] else (old, new)))
    lines = []
    for group in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        counts = old_end - old_start, new_end - new_start
        lines.append(f"@@ -{old_start + 1},{counts[0]} +{new_start + 1},{counts[1]} @@")
        for tag, old_from, old_to, new_from, new_to in group:
            if tag == "equal":
                lines += [f" {line}" for line in new[new_from:new_to]]
            else:
                lines += [f"-{line}" for line in old[old_from:old_to]]
                lines += [f"+{line}" for line in new[new_from:new_to]]
    return "\n".join([f"--- {BEFORE}", f"+++ {AFTER}", *lines, ""]) if lines else ""


def _command(
    optimizer: Optimizer,
    before: Unit,
    bad: Stage,
    repeats: Callable[[process.Finished, Stage], bool],
) -> str | None:
    printing = "--mlir-print-op-generic", "--mlir-print-ir-after-failure"
    for pipeline in _pipelines(bad):
        if repeats(optimizer.run(before, f"--pass-pipeline={pipeline}", *printing), bad):
            return f"iree-opt {BEFORE} --pass-pipeline={shlex.quote(pipeline)}"
    return None


def _pipelines(stage: Stage) -> Iterator[str]:
    """The pass inside the ops that it ran in, with its options and then without."""
    with_options = re.sub(" +", " ", _UNPARSABLE_OPTION.sub("", stage.argument))
    for argument in dict.fromkeys(filter(None, [with_options, stage.argument.partition("{")[0]])):
        yield "".join(f"{unit.op}(" for unit in stage.path) + argument + ")" * len(stage.path)


def _gives_result(finished: process.Finished, stage: Stage) -> bool:
    found = find_path(Unit.parse(finished.log), stage.unit) if finished.status == 0 else ()
    return bool(found) and found[-1].same_as(stage.unit)


def _fails_in_pass(finished: process.Finished, stage: Stage) -> bool:
    return bool(re.search(rf"IR Dump After .*{stage.name}.* Failed", finished.log))


def _crashes(finished: process.Finished, stage: Stage) -> bool:
    return finished.signal is not None
