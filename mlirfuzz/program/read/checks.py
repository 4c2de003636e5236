"""IREE's own end-to-end tests, which end in `check.expect_*` ops and return nothing."""

from iree.compiler import ir
from iree.compiler.passmanager import PassManager

from mlirfuzz.program.read.module import children, public_functions, set_results


def expectations(function: ir.Operation) -> list[ir.Operation]:
    return [op for op in children(function) if op.name.startswith("check.expect_")]


def return_checked(module: ir.Module, function: ir.Operation) -> None:
    """Make the function return the values that it checks, and drop the module's other tests.

    Only `iree-check-module` can run such ops, and it would not say what the values were.
    """
    *_, terminator = children(function)
    results = list(terminator.operands)
    with module.context:
        for op in expectations(function):
            results += op.operands
            op.erase()
        set_results(function, results)
        for other in public_functions(module).values():
            if other != function:
                other.attributes["sym_visibility"] = ir.StringAttr.get("private")
        PassManager.parse("builtin.module(symbol-dce)").run(module.operation)
