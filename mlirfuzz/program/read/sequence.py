"""A function that makes several calls in turn, for a module that keeps state between them."""

from collections.abc import Sequence

from iree.compiler import ir

from mlirfuzz.program.read.module import children, entry_point, parse, symbol_name
from mlirfuzz.program.templates import TEMPLATES


def with_sequence(source: bytes, names: Sequence[str], sequence_name: str) -> bytes:
    """The module with a function that takes the arguments of every call and returns its results.

    The functions are never inlined, so that state goes through the globals as it does for a caller.
    """
    module = parse(source)
    with module.context:
        calls = []
        for function in (entry_point(module, name) for name in names):
            function.attributes["inlining_policy"] = ir.Attribute.parse("#util.inline.never")
            signature = function.attributes["function_type"].value
            calls.append(
                {
                    "name": symbol_name(function),
                    "dialect": function.name.partition(".")[0],
                    "inputs": list(map(str, signature.inputs)),
                    "results": list(map(str, signature.results)),
                }
            )
        text = TEMPLATES.get_template("sequence.mlir.j2").render(name=sequence_name, calls=calls)
        addition = ir.Module.parse(text)
        module.body.append(children(addition.operation)[-1])
        return str(module).encode()
