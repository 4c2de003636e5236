"""From MLIR text or bytecode to a `Program`, by way of MLIR's own parser."""

from collections.abc import Sequence

from mlirfuzz.program.model import Program
from mlirfuzz.program.read.errors import Unreadable

__all__ = ["Unreadable", "read"]


def read(
    source: bytes | str,
    function: str | None = None,
    shapes: Sequence[tuple[int, ...]] | None = None,
) -> Program:
    """The program of the one public function, or of `function`, with all of its arguments.

    Given the `shapes` of the arguments it has no dynamic dims, and so can be read even if it
    works out its sizes in ways that are not affine.
    """
    # Loading MLIR takes longer than all our other imports together, and a sweep never needs it.
    from mlirfuzz.program.read.functions import read_function
    from mlirfuzz.program.read.module import entry_point, parse

    module = parse(source)
    with module.context:
        return read_function(entry_point(module, function), shapes)
