"""Deleting ops from IR of any dialect, so that what is left still verifies."""

from collections.abc import Collection, Iterator

from iree.compiler import ir

from mlirfuzz.program.read.module import children, parse, public_functions, set_results


def count_ops(source: bytes) -> int:
    return sum(1 for _ in _ops(parse(source).operation))


def keep_ops(source: bytes, kept: Collection[int]) -> bytes | None:
    """The text with only those ops, by number in order of appearance, and any that cannot go.

    A public function takes as arguments what it no longer computes, and returns what nothing
    else uses, since the compiler would otherwise drop that unseen.
    """
    module = parse(source)
    with module.context, ir.Location.unknown():
        functions = [x for x in public_functions(module).values() if len(x.regions[0].blocks) == 1]
        for number, op in reversed(list(enumerate(_ops(module.operation)))):
            if number not in kept and _release(op, functions):
                functions = [function for function in functions if function != op]
                op.erase()
        for function in functions:
            _close(function)
        try:
            module.operation.verify()
        except ir.MLIRError:
            return None
        return str(module).encode()


def _ops(parent: ir.Operation) -> Iterator[ir.Operation]:
    stack = children(parent)[::-1]
    while stack:
        op = stack.pop()
        if not op.has_trait(ir.IsTerminatorTrait):
            yield op
            stack += children(op)[::-1]


def _release(op: ir.Operation, functions: list[ir.Operation]) -> bool:
    """Give the users of its results something else. Says whether that could be done."""
    in_function = any(op.parent == function for function in functions)
    for result in op.results:
        if not list(result.uses):
            continue
        stand_in = next((x for x in op.operands if x.type == result.type), None)
        if in_function:
            stand_in = op.parent.regions[0].blocks[0].add_argument(result.type, op.location)
        if stand_in is None:
            return False
        result.replace_all_uses_with(stand_in)
    return True


def _close(function: ir.Operation) -> None:
    """Make its signature and its return agree with what is left of its body."""
    *ops, terminator = children(function)
    results = [value for value in terminator.operands if not isinstance(value, ir.BlockArgument)]
    results += [x for op in ops for x in op.results if not list(x.uses) and _is_tensor(x)]
    set_results(function, results)
    block = function.regions[0].blocks[0]
    for argument in reversed(list(block.arguments)):
        if not list(argument.uses):
            block.erase_argument(argument.arg_number)
    set_results(function, results)


def _is_tensor(value: ir.Value) -> bool:
    return "tensor<" in str(value.type)
