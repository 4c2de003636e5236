"""How much IR is read into a program. Up to these limits, reading takes linear time."""

from iree.compiler import ir

from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.module import CALLS, Symbols, symbol_name

MOST_OPS = 200_000
"""The ops of a function, with those of a callee counted once for each call."""
MOST_UNROLLED = 2_000
"""The nodes of a loop, counted once for each trip."""
MOST_NESTING = 50
"""The depth of regions within regions. Calls do not count."""


def require_few_ops(function: ir.Operation, symbols: Symbols) -> None:
    """Refuse a function of more than `MOST_OPS` ops, visiting each callee only once."""
    totals: dict[str, int] = {}
    contents: dict[str, tuple[int, list[ir.Operation]]] = {}
    stack = [(function, False)]
    while stack:
        current, callees_done = stack.pop()
        name = symbol_name(current)
        if callees_done:
            count, callees = contents[name]
            totals[name] = count + sum(totals.get(symbol_name(x), 0) for x in callees)
            if totals[name] > MOST_OPS:
                raise Unreadable(f"with its calls inlined it has more than {MOST_OPS:,} ops")
        elif name not in contents:
            contents[name] = _contents(current, symbols)
            stack += [(current, True), *((callee, False) for callee in contents[name][1])]


def _contents(function: ir.Operation, symbols: Symbols) -> tuple[int, list[ir.Operation]]:
    """The number of a function's ops, and the callee of each of its calls."""
    count, callees = 0, []

    def visit(op: ir.Operation) -> ir.WalkResult:
        nonlocal count
        count += 1
        if op.name in CALLS:
            callees.append(symbols.named_by(op, "callee"))
        return ir.WalkResult.ADVANCE if count <= MOST_OPS else ir.WalkResult.INTERRUPT

    function.walk(visit)
    return count, callees
