"""Small programs, and faults to plant in the compiler, that several tests share."""

from contextlib import suppress
from random import Random

from mlirfuzz.cases.case import draw_case
from mlirfuzz.generate.options import select
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.passes import PASSES

CONVS_AND_MATMULS = select([*NAMED_OPS, "generic", "backward_*", "int8_pipeline"])
"""What a sweep draws from, less the composite ops."""


def matmul(m, n, k, dtype=DType.F32, accumulator=None):
    build, op = Builder(), NAMED_OPS["matmul"]
    operands = [build.input([m, k], dtype), build.input([k, n], dtype)]
    operands.append(build.fill([m, n], 0, accumulator or dtype))
    return build.finish(build.named(op, operands, op.maps()))


def conv(size, stride, pad=0, channels=8):
    build, op = Builder(), NAMED_OPS["conv_2d_nhwc_hwcf"]
    source = build.input([2, size, size, channels], DType.F32)
    if pad:
        edges = [0, pad, pad, 0]
        source = build.pad(source, edges, edges, build.scalar(0, DType.F32))
    out = (size + 2 * pad - 3) // stride + 1
    weights = build.input([3, 3, channels, channels], DType.F32)
    operands = [source, weights, build.fill([2, out, out, channels], 0, DType.F32)]
    return build.finish(build.named(op, operands, op.maps([stride, stride])))


def case(program):
    return draw_case(Random(0), program, [{}] * 3)


def shrink_while(subject, holds):
    """What the shrink passes make of a subject, with `holds` in place of a compiler."""
    best, before = subject.normalized(), None
    while best is not before:
        before = best
        for shrink_pass in PASSES:
            while better := next(filter(holds, _smaller(best, shrink_pass)), None):
                best = better
    return best


def _smaller(subject, shrink_pass):
    for edit in shrink_pass(subject):
        with suppress(NoReference):
            new = (edit(subject) or subject).normalized()
            if new.size < subject.size and is_valid(new.program, new.extents):
                evaluate(new.program, new.inputs)
                yield new


def doubles(condition="True", op="matmul"):
    """A fault that doubles each float result of `op` for which `condition` holds.

    The condition may use `dims`, those of the result, and `text`, that of the op.
    """
    return rf"""
def double(found):
    name, text, type_ = found.groups()
    dims = [int(x) for x in re.findall(r"(\d+)x", type_)]
    if "f" not in type_ or not ({condition}):
        return found[0]
    return f"%was{{name}} = {{text}} -> {{type_}} %{{name}} = arith.addf %was{{name}}, %was{{name}} : {{type_}}"
source = re.sub(r"%(\w+) = (linalg\.{op}\b.*\n.*) -> (tensor<.*>)", double, source)
"""


def when(pattern, action):
    """A fault that does `action` when a source to be compiled in earnest matches `pattern`."""
    return f"if re.search({pattern!r}, source) and '--compile-to=input' not in arguments: {action}"


CRASH = "os.kill(os.getpid(), signal.SIGSEGV)"
