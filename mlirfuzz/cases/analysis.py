"""`analysis.json`: what bisecting a finding's passes showed, on one IREE."""

from pathlib import Path

import msgspec

from mlirfuzz.errors import UserError

ANALYSIS_FILE = "analysis.json"


class Analysis(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`version` is what the compiler says of itself. `command` repeats the guilty pass alone."""

    version: str = ""
    conclusion: str = ""
    details: tuple[str, ...] = ()
    llvm_pass: str = ""
    config: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    command: str | None = None


def read_analysis(folder: Path) -> Analysis:
    """It is empty for a case that was never examined."""
    if not (path := folder / ANALYSIS_FILE).exists():
        return Analysis()
    try:
        return msgspec.json.decode(path.read_bytes(), type=Analysis)
    except msgspec.DecodeError as error:
        raise UserError(f"{path}: {error}") from error
