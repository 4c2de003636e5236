"""Writing case folders, which findings and corpus entries both are."""

import io
import itertools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from mlirfuzz.cases.arrays import save_array
from mlirfuzz.cases.case import Case, InputSet, ProgramCase
from mlirfuzz.cases.flag_files import gather_flag_files
from mlirfuzz.cases.header import without_header, write_header
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.cases.parameters import gather_parameters
from mlirfuzz.cases.record import FORMAT, RECORD_FILE, Record, record_text
from mlirfuzz.cases.script import HARDWARE_RADIUS, hardware_bounds, repro_script
from mlirfuzz.errors import UserError
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.record import write_record
from mlirfuzz.oracle.exactness import EXACT
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.probe import lacking_spellings

CaseFiles: TypeAlias = Mapping[str, bytes]
"""A case folder in memory: the contents of each file, by its name."""

SCRIPT = "repro.sh"


def new_folder(wanted: Path | None, default_name: str) -> Path:
    """An empty folder: the one wanted, or else a new one named after `default_name`."""
    if wanted is None:
        for suffix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
            with suppress(FileExistsError):
                (folder := Path(default_name + suffix)).mkdir(parents=True)
                return folder
    assert wanted is not None
    if wanted.exists() and (not wanted.is_dir() or any(wanted.iterdir())):
        raise UserError(f"{wanted} already exists and is not empty; choose another --out")
    wanted.mkdir(parents=True, exist_ok=True)
    return wanted


def write_folder(folder: Path, setup: Setup, case: Case, flags: Flags, outcome: Outcome) -> None:
    """Save the case with the input set that `outcome` is about."""
    save_folder(folder, case_files(setup, case, flags, outcome))


def save_folder(folder: Path, files: CaseFiles) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with staged(folder) as partial:
        write_files(partial, files)


def write_files(folder: Path, files: CaseFiles) -> None:
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / Path(name).name).write_bytes(data)
    if SCRIPT in files:
        (folder / SCRIPT).chmod(0o755)


def read_files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def case_files(setup: Setup, case: Case, flags: Flags, outcome: Outcome) -> CaseFiles:
    _, files = gather_flag_files(setup.all_flags(flags))
    files |= {name: x.path.read_bytes() for name, x in gather_parameters(case.parameters).items()}
    files["case.mlir"] = case_text(setup, case, flags, outcome)
    files[RECORD_FILE] = record_text(case_record(setup, flags, outcome))
    for input_set in case.only(outcome.input_set).input_sets:
        files |= _value_files(setup, input_set, flags)
    files |= _numbered("got", outcome.got)
    if outcome.log:
        files["log.txt"] = outcome.log.encode(errors="replace")
    if outcome.verdict is not Verdict.PASS:
        files |= script_files(setup, case, flags, outcome)
    return files


def case_record(setup: Setup, flags: Flags, outcome: Outcome) -> Record:
    return Record(
        format=FORMAT,
        target=setup.target.name,
        flags=gather_flag_files(setup.all_flags(flags))[0],
        verdict=outcome.verdict,
        summary=outcome.message,
        signature=outcome.signature,
        emulated=outcome.emulated,
        verdicts={setup.iree.release: outcome.verdict} if setup.iree.release else {},
    )


def script_files(setup: Setup, case: Case, flags: Flags, outcome: Outcome) -> CaseFiles:
    """`repro.sh`, and the radii that it needs beyond those of the device that judged the case."""
    case = case.only(outcome.input_set)
    bounds = hardware_bounds(setup, case, flags) or ()
    script = repro_script(setup, case, flags, outcome).encode(errors="replace")
    return {SCRIPT: script, **_numbered(HARDWARE_RADIUS, (x.radius for x in bounds))}


def case_text(setup: Setup, case: Case, flags: Flags, outcome: Outcome) -> bytes:
    """`case.mlir`: the IR, under a header with the input set that `outcome` is about."""
    text = case.text(lacking_spellings(setup.iree))
    if text.startswith(b"ML\xefR"):  # Bytecode has no comments.
        return text
    summary = f"{outcome.verdict} (emulated)" if outcome.emulated else str(outcome.verdict)
    summary += f" on IREE {setup.iree.release}" if setup.iree.release else ""
    summary += f": {outcome.message}" if outcome.message else ""
    inputs = [array for x in case.only(outcome.input_set).input_sets for array in x.inputs]
    saved_flags, files = gather_flag_files(setup.all_flags(flags))
    parameters = [f"{x.scope}={name}" for name, x in gather_parameters(case.parameters).items()]
    target = setup.target.name
    program = None
    if isinstance(case, ProgramCase) and case.dialect is not Dialect.LINALG:
        program = write_record(case.program, case.dialect, text)
    header = write_header(
        summary, target, saved_flags, case.function, inputs, files, parameters, program
    )
    return header + without_header(text)


def _value_files(setup: Setup, input_set: InputSet, flags: Flags) -> CaseFiles:
    devices = setup.devices(flags)
    expected = input_set.expected(devices[0].exactness if isinstance(devices, tuple) else EXACT)
    return {
        **_numbered("input", input_set.inputs),
        **_numbered("expected", (result.value for result in expected)),
        **_numbered("radius", (result.radius for result in expected)),
    }


def _numbered(stem: str, arrays: Iterable[Array | None]) -> CaseFiles:
    files = {}
    for number, array in enumerate(arrays):
        if array is not None:
            save_array(file := io.BytesIO(), array)
            files[f"{stem}_{number}.npy"] = file.getvalue()
    return files
