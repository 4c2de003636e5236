"""The stages of a compile: the IR after each pass that changed it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from mlirfuzz.bisect.passes.units import EXECUTABLE, MODULE, Unit, find_path, spliced
from mlirfuzz.toolchain.flags import Flags

INPUT = "the input"
"""Stands for the name of a pass at the stage before any pass."""

_FIRST_PASS = "iree-auto-input-conversion"
# Copy-on-write gives the stream dialect's ops their in-place meaning. It prints nothing if it adds
# no copy, which may be the bug, so the dump before the next pass on the module stands for it.
_AFTER_COPY_ON_WRITE = "iree-stream-elide-async-copies"
_COPY_ON_WRITE = "MaterializeCopyOnWritePass", "iree-stream-materialize-copy-on-write"

_GENERIC_FORM = "--mlir-print-op-generic", "--mlir-print-local-scope"
DUMP_FLAGS: Flags = (
    f"--mlir-print-ir-before={_FIRST_PASS},{_AFTER_COPY_ON_WRITE}",
    "--mlir-print-ir-after-all",
    "--mlir-print-ir-after-change",
    *_GENERIC_FORM,
)

ALL_PASSES_FLAGS: Flags = ("--mlir-print-ir-before-all", *_GENERIC_FORM)
"""These print ten times as much as `DUMP_FLAGS`, but show which pass never came to an end."""

_EXECUTABLES = (EXECUTABLE, "stream.executable")
_HEADER = re.compile(r"^// -----// IR Dump (Before|After) (.*) //----- //\n", re.M)
# Recent releases print `CSEPass: cse{options}`, and older releases `CSE (cse)`.
_TITLE = re.compile(r"(.*?)( Failed)?(?:: ([\w-]+(?:\{.*\})?)| \(([\w-]*)\))?( Failed)?")
_END_OF_OP = re.compile(r"^\}\).*\n", re.M)
_COMPOSITE = re.compile(r"#util\.composite<\w+, \[\n.*?\n\s*\]>", re.S)
_WARNING = re.compile(r"^(?:[^\s\"%].*?: )?warning: (.*)", re.M)


@dataclass(frozen=True, eq=False)
class Stage:
    """The pass `name` has turned the last op of `path` into `unit`."""

    name: str
    argument: str
    """What `iree-opt` calls the pass, with its options if the release prints them."""
    path: tuple[Unit, ...]
    """The ops from the whole module down, as they were before the pass."""
    unit: Unit
    in_place: bool = False
    """Whether ops of the stream dialect overwrite the operands that their results are tied to."""

    @cached_property
    def module(self) -> Unit:
        return spliced(self.path, self.unit)

    @cached_property
    def executable(self) -> Unit | None:
        """The executable after the pass, if the pass belongs to code generation."""
        if len(self.path) < 2 or self.path[1].op != EXECUTABLE:
            return None
        return self.module.named(EXECUTABLE)[self.path[1].symbol]

    @property
    def executable_name(self) -> str | None:
        return self.executable.symbol if self.executable else None

    @property
    def is_lowered(self) -> bool:
        return self.executable is not None and self.executable.is_lowered


@dataclass
class Stages:
    """`program` ends where code generation begins. Each executable is then lowered on its own.

    `failed` is what the pass that failed left behind, and `last` is the stage before it.
    """

    program: list[Stage] = field(default_factory=list)
    executables: dict[str, list[Stage]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failed: Stage | None = None
    last: Stage | None = None

    @property
    def tracks(self) -> list[list[Stage]]:
        """The program's stages, then each executable's up to LLVM, SPIR-V or the VM.

        An executable's track begins with the program's last stage.
        """
        return [
            self.program,
            *(
                [*self.program[-1:], *takewhile(lambda stage: not stage.is_lowered, stages)]
                for stages in self.executables.values()
            ),
        ]

    @property
    def is_complete(self) -> bool:
        """Whether the compile went on until every executable had been lowered."""
        if self.executables:
            return all(stages[-1].is_lowered for stages in self.executables.values())
        return self.program[-1].in_place and not self.program[-1].module.named(*_EXECUTABLES)

    @property
    def interpretable(self) -> list[Stage]:
        """Each stage of the tracks, once."""
        return list(dict.fromkeys(stage for track in self.tracks for stage in track))

    @cached_property
    def materializations(self) -> dict[str, tuple[Unit, Unit]]:
        """Executables just before and after they lose their encoded bindings, by name."""
        return {
            name: (stage.path[1], stage.executable)
            for name, stages in self.executables.items()
            for stage in stages
            if stage.executable
            and stage.path[1].has_encoded_bindings
            and not stage.executable.has_encoded_bindings
        }

    def add(self, stage: Stage) -> None:
        self.last = stage
        if stage.executable is not None:
            self.executables.setdefault(stage.executable.symbol, []).append(stage)
        elif not self.executables:
            self.program.append(stage)


@dataclass(frozen=True)
class _Dump:
    name: str
    argument: str
    unit: Unit
    is_before: bool
    failed: bool


def read_stages(log: str) -> Stages:
    """The stages in what the compiler prints under `DUMP_FLAGS`."""
    stages = Stages(warnings=list(dict.fromkeys(_WARNING.findall(log))))
    for dump in _each_dump(log):
        if stages.last is None:
            if dump.unit.op == MODULE:
                name = INPUT if dump.is_before else dump.name
                stages.add(Stage(name, "", (dump.unit,), dump.unit))
            continue
        if not (path := find_path(stages.last.module, dump.unit)):
            continue
        in_place = stages.last.in_place
        if dump.failed:
            stages.failed = Stage(dump.name, dump.argument, path, dump.unit, in_place)
            break
        if dump.is_before and not in_place and dump.argument.startswith(_AFTER_COPY_ON_WRITE):
            stages.add(Stage(*_COPY_ON_WRITE, path, dump.unit, in_place=True))
        # A pass that only runs other passes prints again what the last of them left.
        elif not dump.is_before and not dump.unit.same_as(path[-1]):
            stages.add(Stage(dump.name, dump.argument, path, dump.unit, in_place))
    return stages


def unfinished_pass(log: str, last: Stage) -> Stage | None:
    """The last pass that began under `ALL_PASSES_FLAGS`, with the IR that it was given."""
    for dump in _each_dump(log[log.rfind("// -----// IR Dump Before") :]):
        if path := find_path(last.module, dump.unit):
            return Stage(dump.name, dump.argument, path, dump.unit, last.in_place)
    return None


def _each_dump(log: str) -> Iterator[_Dump]:
    one_op_a_line = _COMPOSITE.sub(lambda match: " ".join(match[0].split()), log)
    _, *parts = _HEADER.split(one_op_a_line)
    for when, header, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        title, end = _TITLE.fullmatch(header), _END_OF_OP.search(body)
        if title and end:
            name, argument = title[1].rpartition("::")[2], title[3] or title[4] or ""
            unit, failed = Unit.parse(body[: end.end()]), bool(title[2] or title[5])
            yield _Dump(name, argument, unit, when == "Before", failed)
