"""The names of the files in a run folder."""

import re

from mlirfuzz.triage.sighting import CheckId


def unconfirmed_path(check: CheckId) -> str:
    return f"unconfirmed/{_file_name(check)}"


def saved_path(check: CheckId) -> str:
    """Where `--save-all` keeps the case of a check."""
    return f"cases/{_file_name(check)}.mlir"


def _file_name(check: CheckId) -> str:
    return re.sub(r"[^\w.-]", "_", f"{check.case:06}-{check.target}-{check.flag_set}")
