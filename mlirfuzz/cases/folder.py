"""Case folders, which findings and corpus entries both are."""

import re
from pathlib import Path

import msgspec
import numpy as np

from mlirfuzz.cases.arrays import save_array
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.header import without_header, write_header
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.targets import buffers
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import lacking_spellings

FORMAT = 1


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`case.json`. `verdicts` has what each release is known to do with the case."""

    format: int
    target: str
    flags: Flags
    verdict: Verdict
    summary: str
    signature: str = ""
    emulated: bool = False
    source: str = ""
    verdicts: dict[str, Verdict] = {}


class _Versioned(msgspec.Struct):
    format: int


def read_record(folder: Path) -> Record:
    path = folder / "case.json"
    text = path.read_text("utf-8-sig", errors="replace")
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise UserError(f"{path} has format {version}, which needs a newer mlirfuzz")
        return msgspec.json.decode(text, type=Record)
    except msgspec.DecodeError as error:
        raise UserError(f"{path}: {error}") from error


def write_record(folder: Path, record: Record) -> None:
    with staged(folder / "case.json") as path:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def write_folder(
    folder: Path, checker: Checker, case: Case, flags: Flags, outcome: Outcome
) -> None:
    """Write the run of `case` that `outcome` is about. The folder appears whole or not at all."""
    text, case = case_text(checker, case, flags, outcome), case.only(outcome.run)
    record = Record(
        format=FORMAT,
        target=checker.target.name,
        flags=checker.all_flags(flags),
        verdict=outcome.verdict,
        summary=outcome.message,
        signature=outcome.signature,
        emulated=outcome.emulated,
        verdicts={checker.iree.release: outcome.verdict} if checker.iree.release else {},
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with staged(folder) as partial:
        partial.mkdir()
        write_record(partial, record)
        (partial / "case.mlir").write_bytes(text)
        for run in case.runs:
            for number, array in enumerate(run.inputs):
                save_array(partial / f"input_{number}.npy", array)
            for number, expected in enumerate(run.expected):
                save_array(partial / f"expected_{number}.npy", expected.value)
                if expected.radius is not None:
                    np.save(partial / f"radius_{number}.npy", expected.radius)
        for number, array in enumerate(outcome.got):
            save_array(partial / f"got_{number}.npy", array)
        if outcome.log:
            (partial / "log.txt").write_text(outcome.log, "utf-8")
        (partial / "repro.sh").write_text(_script(checker, case, flags, outcome), "utf-8")
        (partial / "repro.sh").chmod(0o755)


def case_text(checker: Checker, case: Case, flags: Flags, outcome: Outcome) -> bytes:
    """`case.mlir`: the IR under a header with the inputs of the run that `outcome` is about."""
    text = case.text(lacking_spellings(checker.iree))
    if text.startswith(b"ML\xefR"):  # Bytecode has no comments.
        return text
    summary = f"{outcome.verdict}{' (emulated)' * outcome.emulated}"
    summary += f" on IREE {checker.iree.release}" if checker.iree.release else ""
    summary += f": {outcome.message}" if outcome.message else ""
    inputs = [array for run in case.only(outcome.run).runs for array in run.inputs]
    all_flags = checker.all_flags(flags)
    header = write_header(summary, checker.target.name, all_flags, case.function, inputs)
    return header + without_header(text)


def _script(checker: Checker, case: Case, flags: Flags, outcome: Outcome) -> str:
    devices = checker.devices(flags)
    device = devices[0] if isinstance(devices, tuple) else None
    run = case.runs[0] if case.runs else None
    # The longest part of the compiler's message that has no numbers, types or names in it.
    words = re.split(
        r"\S*[\d<>%@']\S*|: | in | from ", outcome.message.partition(": ")[2] or outcome.message
    )
    return TEMPLATES.get_template("repro.sh.j2").render(
        outcome=outcome,
        summary=" ".join(outcome.message.split()),
        flags=checker.all_flags(flags),
        function=case.function,
        family=checker.target.family,
        device=device,
        device_flags=outcome.device or (device.tool_flags if device else []),
        release=checker.iree.release,
        timeout=round(checker.compiler.timeout),
        telltale=max((x.strip() for x in words if x.strip() in outcome.log), key=len, default=""),
        # A race that an emulator shows every time may be rare on hardware.
        runs=200 if outcome.rate else 20 if outcome.emulated else 1,
        arguments=[
            x if isinstance(x, int | float) else buffers.shape_text(x)
            for x in (case.arguments(run) if run else [])
        ],
        results=[DType.of(x.value) for x in run.expected] if run else None,
    )
