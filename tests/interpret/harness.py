"""Running IR as it is written in a test."""

import re

import numpy as np
import pytest
from iree.compiler import ir
from iree.compiler.passmanager import PassManager

from mlirfuzz.interpret.errors import InvalidProgram
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import expected_results, public_functions
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.expected import judged_share


def generic(text, pipeline=""):
    """The text in the generic form, after the passes of `pipeline`."""
    with ir.Context() as context:
        context.enable_multithreading(False)
        module = ir.Module.parse(text)
        if pipeline:
            PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        return module.operation.get_asm(print_generic_op_form=True)


def function(arguments, body):
    """`@main`, whose results are those of the `return` that ends the body."""
    types = re.findall(r"\breturn [^:]*: (.*)", body)[-1]
    return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}"


def expected(text, *inputs, pipeline="", **options):
    module = parse(generic(text, pipeline))
    arrays = [np.asarray(x) for x in inputs]
    return expected_results(module, public_functions(module)["main"], arrays, **options)


def exact(text, *inputs, **options):
    """The results as lists. They must have no radius."""
    results = expected(text, *inputs, **options)
    assert all(result.radius is None for result in results)
    return [result.value.tolist() for result in results]


def assert_close(results, *wanted):
    """The results allow the wanted values, and would show a fault in any element."""
    arrays = [np.asarray(x).astype(y.value.dtype) for x, y in zip(wanted, results, strict=True)]
    assert compare(results, arrays) is None
    assert judged_share(results) == 1


def violation(text, *inputs):
    """What the program does wrong, and the op that does it."""
    with pytest.raises(InvalidProgram) as raised:
        expected(text, *inputs)
    return raised.value.violation, raised.value.op


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32)


def counting(*shape, dtype=np.int32):
    return np.arange(np.prod(shape), dtype=dtype).reshape(shape)
