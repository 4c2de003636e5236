"""How many functions of IREE's end-to-end tests the interpreter judges, and whether it agrees.

python tools/iree_tests.py IREE_SOURCE/tests/e2e [--iree RELEASE]

A function is judged if it runs to its end, and sharply judged if the values that it checks would
be conclusive as the results of a case. It agrees if each `check` op holds for some result that
the interpreter allows. A function that takes arguments is given ones.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.dialects import RULES
from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram
from mlirfuzz.interpret.ir import Module, Op
from mlirfuzz.interpret.machine import Frame, Machine, same_rule
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.run import public_functions, run_function, signature
from mlirfuzz.interpret.values import BufferView, Value, interleaved, lift
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.expected import Expected, is_conclusive
from mlirfuzz.oracle.judge import judge
from mlirfuzz.oracle.numerics import Numerics
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.target import KEEP_F64
from mlirfuzz.toolchain.cache import remembered
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.releases import Iree, find_iree

_SECONDS = 20
_LOWER = ("--compile-to=input", "--mlir-print-op-generic", KEEP_F64)
_BUILD = ("--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic")
_CHECKS = "true false all_true eq eq_const almost_eq almost_eq_const"


def compiled(iree: Iree, path: Path, flags: tuple[str, ...]) -> str | None:
    """The compiler's output as text, or `None` if it fails. It is kept in the user's cache."""

    def run() -> list[str]:
        output = compile_source(iree, path.read_bytes(), flags, _SECONDS, stack=False)
        return [output.decode(errors="replace")] if isinstance(output, bytes) else []

    question = "iree_tests", iree.identity, path.read_text(), flags
    return next(iter(remembered(question, list[str], run)), None)


Checked = list[tuple[Op, DType, list[Bounded]]]


def record(checked: Checked, frame: Frame, op: Op, *operands: Value) -> None:
    pairs = [pair for pair in zip(operands, op.operand_types, strict=True) if pair[0] is not None]
    values = [x.contents if isinstance(x, BufferView) else lift(x) for x, _ in pairs]
    type_ = pairs[0][0].type if isinstance(pairs[0][0], BufferView) else pairs[0][1]
    if "value" in op.attributes:
        values.append(constant(frame.machine, op.attr("value"), type_))
    checked.append((op, type_.dtype, [interleaved(value) for value in values]))


def holds(op: Op, first: Expected, second: Expected | None = None) -> bool:
    value, slack = first.value, 0 if first.radius is None else first.radius
    if second is None:
        return bool((((value != 0) != op.name.endswith("false")) | (slack > 0)).all())
    if value.shape != second.value.shape:
        return False
    left, right = value.astype(np.float64), second.value.astype(np.float64)
    slack = slack + (0 if second.radius is None else second.radius)
    if "almost" in op.name:
        slack = slack + op.attr("atol", op.attr("tolerance", 1e-4))
        slack = slack + op.attr("rtol", 0) * np.nan_to_num(abs(right))
    same = (value == second.value) | (np.isnan(left) & np.isnan(right)) | np.isinf(slack)
    with np.errstate(invalid="ignore"):
        return bool((same | ((abs(left - right) <= slack) & (slack > 0))).all())


def verdict(module: Module, function: Op) -> str:
    types = signature(function)
    inputs = [np.ones([4 if dim is None else dim for dim in x.shape]) for x in types.arguments]
    checked: Checked = []
    names = [f"check.expect_{name}" for name in _CHECKS.split()]
    rules = RULES | same_rule(names, partial(record, checked))
    started = time.process_time()

    def run(numerics: Numerics) -> list[Bounded]:
        checked.clear()
        machine = Machine(module, rules, numerics, _SECONDS, started)
        results = run_function(machine, function, inputs)
        return [value for _, _, values in checked for value in values] + results

    run(Numerics())
    dtypes = [dtype for _, dtype, values in checked for _ in values]
    expected = judge(run, dtypes + [type_.dtype for type_ in types.results])
    each = iter(expected)
    for op, _, values in checked:
        if not holds(op, *(next(each) for _ in values)):
            return f"disagrees: {op.name}"
    return "sharp" if is_conclusive(expected) else "blunt"


def verdicts(iree: Iree, path: Path) -> Iterator[tuple[str, str]]:
    if (text := compiled(iree, path, _LOWER)) is None:
        return
    module = parse(text)
    for name, function in public_functions(module).items():
        try:
            yield name, verdict(module, function)
        except InvalidProgram as error:
            yield name, f"disagrees: {error}"
        except CannotInterpret as error:
            # Only these files are built whole, since one more judged function can only help.
            builds = compiled(iree, path, _BUILD) is not None
            yield name, f"{'unjudged' if builds else 'does not compile'}: {error}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--iree")
    options = parser.parse_args()
    iree, counts = find_iree(options.iree), Counter[str]()
    for path in sorted(options.folder.rglob("*.mlir")):
        for name, found in verdicts(iree, path):
            counts[found.partition(":")[0]] += 1
            if found != "sharp":
                print(f"{path.relative_to(options.folder)} @{name}: {found}", flush=True)
    total = counts.total() - counts["does not compile"]
    print(
        f"{total} functions: {total - counts['unjudged']} judged, {counts['sharp']} sharply;"
        f" {counts['disagrees']} disagree; {time.process_time():.0f} s of CPU time"
    )


if __name__ == "__main__":
    main()
