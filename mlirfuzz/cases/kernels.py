"""The programs of a model's dispatches, of dumped executables, or of a corpus: `sweep --model`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path

from mlirfuzz.cases.header import read_header
from mlirfuzz.cases.open import read_ir
from mlirfuzz.cases.source import Source, open_source
from mlirfuzz.dispatch.alone import as_function
from mlirfuzz.dispatch.dumps import is_dump
from mlirfuzz.dispatch.flow import to_flow
from mlirfuzz.dispatch.reference import DispatchJudge
from mlirfuzz.errors import UserError
from mlirfuzz.generate.extents import choose_extents
from mlirfuzz.generate.realistic import input_sets
from mlirfuzz.interpret.errors import Stopped
from mlirfuzz.oracle.evaluate import require_affordable
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.model import Program
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.diagnostics import Failure
from mlirfuzz.toolchain.flags import Flags

_SUFFIXES = (".mlir", ".mlirbc", ".onnx")
# No tile divides it.
_DYNAMIC_SIZE = 13


@dataclass(frozen=True)
class ModelKernel:
    """A program, with sizes for its dynamic dims."""

    program: Program
    extents: dict[str, int]

    @property
    def elements(self) -> int:
        """Of its largest tensor."""
        return max(prod(node.type.sized(self.extents)) for node in self.program.nodes)


def read_kernels(
    path: Path, setup: Setup, flags: Flags
) -> tuple[tuple[ModelKernel, ...], tuple[str, ...]]:
    """Each distinct kernel in a file or a folder, and the reason for each that is left out."""
    files = model_files(path)
    kernels: dict[Program, ModelKernel] = {}
    skipped = []
    for file in files:
        try:
            sources = list(_sources(file, setup, flags))
        except UserError as error:
            sources = [(file.name, str(error))]
        for name, source in sources:
            try:
                if isinstance(source, str) or source.program is None:
                    raise NoReference(source if isinstance(source, str) else source.problem)
                if (program := _without_configs(source.program)) not in kernels:
                    kernels[program] = _judgeable(program)
            except NoReference as reason:
                skipped.append(f"{name}: {reason}")
    if not kernels:
        raise UserError(f"{path} has no kernel to sweep" + (f": {skipped[0]}" if skipped else ""))
    return tuple(kernels.values()), tuple(skipped)


def model_files(path: Path) -> list[Path]:
    """Of a case folder, only its case counts."""
    if not path.is_dir():
        return [path]
    found = sorted(x for x in path.rglob("*") if x.suffix.lower() in _SUFFIXES)
    return [x for x in found if x.name == "case.mlir" or not x.with_name("case.mlir").exists()]


def _sources(file: Path, setup: Setup, flags: Flags) -> Iterator[tuple[str, Source | str]]:
    """The name and the IR of each kernel, or why there is no IR. A saved case stays whole."""
    iree, timeout, text = setup.iree, setup.timeout, read_ir(file, setup.timeout)
    header = read_header(text)
    if header.target or is_dump(text):
        yield str(file), open_source(text, header.function, iree, (), timeout)
        return
    model = to_flow(iree, text, setup.all_flags(flags), timeout)
    if isinstance(model, Failure):
        raise UserError(f"IREE forms no dispatches of it: {model.message}")
    judge = DispatchJudge(model.module, None, timeout)
    for name, dispatch in {x.name: x for x in model.dispatches}.items():
        try:
            alone = as_function(model.module, dispatch, judge.likely_scalars(dispatch))
        except Stopped as reason:
            yield name, str(reason)
        else:
            yield name, open_source(alone, None, iree, (), timeout)


def _without_configs(program: Program) -> Program:
    """A lowering config suits one size on one target, and would override the flag sets."""
    return replace(program, nodes=tuple(replace(node, attributes=()) for node in program.nodes))


def _judgeable(program: Program) -> ModelKernel:
    extents = choose_extents(program, _DYNAMIC_SIZE)
    if extents is None or not is_valid(program, extents):
        raise NoReference("no sizes were found that suit its dynamic dims")
    require_affordable(program, extents)
    input_sets(program, extents)
    return ModelKernel(program, extents)
