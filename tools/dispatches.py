"""Measure `bisect-dispatches` on real models.

    python tools/dispatches.py MODEL_FOLDER... [--plant N] [--target T]

A folder holds `model.mlir`, `input_N.npy`, and perhaps parameters of the scope `model` in an
`.irpa` file. Without `--plant` it gives the verdicts, and the cost against a plain compile and run.
With it, each of N trials breaks one kernel on its way to the compiler, and says if that is named.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

from measure import measure

from mlirfuzz.bisect.dispatches import locate
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.check.checker import Checker
from mlirfuzz.dispatch.flow import FlowModel
from mlirfuzz.dispatch.tracing import with_traces
from mlirfuzz.interpret.ir import Op
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree

_TIMEOUT = 3600
_SWAPS = {"arith.addf": "arith.subf", "arith.subf": "arith.addf", "arith.mulf": "arith.addf"}


def inputs_of(folder: Path) -> list[str]:
    return [f"@{path}" for path in sorted(folder.glob("input_*.npy"))]


def parameters_of(folder: Path) -> list[str]:
    return [f"model={path}" for path in folder.glob("*.irpa")]


def report_cost(folder: Path, target: str) -> None:
    iree, model = find_iree(), folder / "model.mlir"
    values = [f"--input={x}" for x in inputs_of(folder)]
    values += [f"--parameters={x}" for x in parameters_of(folder)]
    with tempfile.TemporaryDirectory() as work:
        command = [sys.executable, "-m", "mlirfuzz", "bisect-dispatches", str(model), *values]
        command += [f"--target={target}", f"--timeout={_TIMEOUT}", "--json"]
        ours = measure(["sh", "-c", '"$@" > found.json', "sh", *command], work)
        found = json.loads(Path(work, "found.json").read_text())
        verdicts = dict(Counter(dispatch["verdict"] for dispatch in found["dispatches"]))
        line = f"{folder.name}: {found['verdict']}, {verdicts}, {ours.seconds:.1f} CPU s"
        line += f", {ours.peak_bytes >> 20} MiB"
        if target == "llvm-cpu" and found["dispatches"]:
            flags = find_target(target).flags(iree)
            built = measure([iree.compiler, model, *flags, "-o", "plain.vmfb"], work)
            ran = measure([iree.run_module, "--module=plain.vmfb", *values], work)
            ratio = ours.seconds / (built.seconds + ran.seconds)
            line += f"; {ratio:.1f} times a plain compile and run, {built.peak_bytes >> 20} MiB"
    print(line, found["message"], flush=True)


def broken(rng: Random, op: Op, line: str) -> tuple[str, str]:
    """The kind of fault, and the op's line with that fault in it."""
    if op.name in _SWAPS:
        return "another op", line.replace(op.name, _SWAPS[op.name])
    value, type_ = op.operands[0], op.operand_types[0]
    if rng.random() < 0.5:
        kind = "1% too large"
        extra = f"%by = arith.constant 1.01 : {type_} %bad = arith.mulf {value}, %by : {type_}"
    else:
        kind = "one slice is 1"
        extra = (
            "%at = linalg.index 0 : index %first = arith.constant 0 : index"
            " %hit = arith.cmpi eq, %at, %first : index"
            f" %one = arith.constant 1.0 : {type_}"
            f" %bad = arith.select %hit, %one, {value} : {type_}"
        )
    return kind, f"{extra} {line.replace(f'({value}', '(%bad', 1)}"


def can_break(op: Op) -> bool:
    yields_float = op.name == "linalg.yield" and op.operand_types[0].dtype.is_float
    in_generic = op.parent is not None and op.parent.name == "linalg.generic"
    return in_generic and (yields_float or op.name in _SWAPS)


def plant(folder: Path, target: str, seeds: range) -> int:
    """The number of trials in which the broken kernel is the one named."""
    options = CaseOptions(inputs=inputs_of(folder), parameters=parameters_of(folder), target=target)
    opened = open_case(folder / "model.mlir", replace(options, timeout=_TIMEOUT))
    rng, planted, named = Random(), list[str](), 0

    def with_fault(model: FlowModel) -> bytes:
        kernels = {x.name: [*filter(can_break, x.executable.walk())] for x in model.dispatches}
        name = rng.choice([name for name, ops in kernels.items() if ops])
        op, lines = rng.choice(kernels[name]), model.text.split(b"\n")
        kind, line = broken(rng, op, lines[op.line - 1].decode())
        lines[op.line - 1], planted[:] = line.encode(), [name, kind]
        return with_traces(replace(model, text=b"\n".join(lines)))

    with (
        Checker(options.iree, opened.target, _TIMEOUT) as checker,
        patch.object(locate, "with_traces", with_fault),
    ):
        for seed in seeds:
            rng.seed(seed)
            found = locate.bisect_dispatches(checker, opened, ())
            if not planted:
                sys.exit(f"{folder} does not compile: {found.outcome.message}")
            culprit = found.culprit
            is_named = culprit is not None and culprit.name == planted[0]
            print(folder.name, *planted, "named" if is_named else f"MISSED: {culprit}", flush=True)
            named += is_named
    return named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda name: Path(name).absolute())
    parser.add_argument("--plant", type=int, default=0)
    parser.add_argument("--target", default="llvm-cpu")
    given = parser.parse_args()
    named = 0
    for number, folder in enumerate(given.folders):
        if given.plant:
            named += plant(folder, given.target, range(number, given.plant, len(given.folders)))
        else:
            report_cost(folder, given.target)
    if given.plant:
        print(f"{named} of {given.plant} named")


if __name__ == "__main__":
    main()
