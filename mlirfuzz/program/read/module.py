"""Parsing a module, and finding the functions in it."""

import re
from contextlib import suppress

from iree.compiler import ir

from mlirfuzz.errors import UserError
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.retired import respell

BYTECODE_MAGIC = b"ML\xefR"
CALLS = ("func.call", "util.call")
_FUNCTIONS = ("func.func", "util.func")


def parse(source: bytes | str) -> ir.Module:
    """A verified module, in a context of its own."""
    data = source.encode() if isinstance(source, str) else source
    context = ir.Context()
    context.enable_multithreading(False)  # A thread pool would not survive a fork.
    try:
        # Looking for older releases' syntax in a model's weights takes longer than parsing them.
        with suppress(ir.MLIRError):
            return ir.Module.parse(data, context)
        return ir.Module.parse(data if data.startswith(BYTECODE_MAGIC) else respell(data), context)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0]
        raise Unreadable(_where(first.location) + first.message.partition("\n")[0]) from None


def _where(location: ir.Location) -> str:
    """The line of an error. An op that was given a `loc` is known by that instead."""
    found = re.search(r'"([^"]*)":([1-9]\d*):', str(location))
    if not found:
        return ""
    return f"line {found[2]}: " if found[1] == "-" else f"at {found[1]}:{found[2]}: "


def children(op: ir.Operation) -> list[ir.Operation]:
    """The ops directly inside `op`."""
    return [child.operation for region in op.regions for block in region for child in block]


def element_types(module: ir.Module) -> frozenset[DType]:
    """Those of the results of all its ops, in any dialect's tensors or as scalars."""
    types: set[ir.Type] = set()

    def collect(op: ir.Operation) -> ir.WalkResult:
        types.update(op.results.types)
        return ir.WalkResult.ADVANCE

    module.operation.walk(collect)
    words = {word for type_ in types for word in re.split(r"\W|(?<=[\d?*\]])x", str(type_))}
    return frozenset(dtype for dtype in DType if dtype in words)


def symbol_name(op: ir.Operation) -> str:
    return str(op.attributes["sym_name"].value)


def has_body(function: ir.Operation) -> bool:
    return len(function.regions[0].blocks) > 0


class Symbols:
    """The functions and globals of the module that holds `function`."""

    def __init__(self, function: ir.Operation) -> None:
        self._table = ir.SymbolTable(function.parent)

    def named_by(self, op: ir.Operation, attribute: str) -> ir.Operation:
        """The function or global that one of the op's attributes names."""
        return self._table[op.attributes[attribute].value].operation


def public_functions(module: ir.Module) -> dict[str, ir.Operation]:
    """The functions that can be called from outside, by name."""
    found = {
        symbol_name(op): op
        for op in children(module.operation)
        if op.name in _FUNCTIONS and has_body(op) and _is_public(op)
    }
    # The torch importer exports each function twice, once with fences.
    return {
        name: op
        for name, op in found.items()
        if not (name.endswith("$async") and name.removesuffix("$async") in found)
    }


def entry_point(module: ir.Module, name: str | None) -> ir.Operation:
    functions = public_functions(module)
    if not functions:
        raise Unreadable("it has no public function")
    choices = ", ".join(functions)
    if name is None:
        if len(functions) > 1:
            raise UserError(f"there are several functions; choose with --function: {choices}")
        return next(iter(functions.values()))
    if name.removeprefix("@") not in functions:
        raise UserError(f"there is no public function '{name}'; choose from {choices}")
    return functions[name.removeprefix("@")]


def set_results(function: ir.Operation, results: list[ir.Value]) -> None:
    """Make a function of one block return `results`, and its type say what it takes and returns."""
    *_, old = children(function)
    ir.Operation.create(old.name, operands=results, loc=old.location, ip=ir.InsertionPoint(old))
    old.erase()
    inputs = [argument.type for argument in function.regions[0].blocks[0].arguments]
    signature = ir.FunctionType.get(inputs, [value.type for value in results])
    if signature != function.attributes["function_type"].value:
        function.attributes["function_type"] = ir.TypeAttr.get(signature)
        for positional in "arg_attrs", "res_attrs", "tied_operands":
            if positional in function.attributes:
                del function.attributes[positional]


def _is_public(op: ir.Operation) -> bool:
    attributes = op.attributes
    return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"
