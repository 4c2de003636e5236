"""What a user may say about a case, on the command line or through the API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import Array
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree, find_iree


@dataclass(frozen=True, kw_only=True)
class CaseOptions:
    """Inputs and expected values are arrays, or text in the notation of `iree-run-module`.

    Each of `parameters` is `[SCOPE=]FILE`. With `typical_inputs`, a model that is given no inputs
    gets typical values, and not those on which the judge of its whole result is sharpest.
    """

    function: str | None = None
    inputs: Sequence[str | Array] = ()
    expected: Sequence[str | Array] = ()
    parameters: Sequence[str] = ()
    atol: float | None = None
    rtol: float | None = None
    typical_inputs: bool = False
    target: str | None = None
    device: str | None = None
    flags: Flags = ()
    iree: Iree = field(default_factory=find_iree)
    timeout: float = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        for name, value in {"atol": self.atol, "rtol": self.rtol}.items():
            if value is not None and not 0 <= value < inf:
                raise UserError(f"--{name} must be a finite number, zero or more, not {value:g}")
