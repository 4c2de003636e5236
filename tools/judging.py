"""How often the judge raises a false alarm, and how often it catches a result that is garbage.

    python tools/judging.py DIR [--seed S] [--only GLOB] [--target T[:DEVICE]]...

It checks the models that `judging_models.py` exported to DIR, and the layers of `narrow_layers.py`
at sizes drawn from the seed. Each is compiled once for a target and run once on each input set.
The faults are then made in the arrays that came back.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import typer
from narrow_layers import narrow_layer

from mlirfuzz.cases.arrays import save_array
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.batch import BuiltModule
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.execute import make_call
from mlirfuzz.check.judge import call_failure, clean_outcome
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.render import render
from mlirfuzz.targets.device import Fault
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree

TARGETS = ("llvm-cpu", "gfx1100", "gfx1100:inexact-emulator")
TIMEOUT = 900
TOO_LARGE_TO_EMULATE = "resnet18-224"

FAULTS: dict[str, Callable[[Array], Array]] = {
    "zeroed": np.zeros_like,
    "halved": lambda x: (x / 2).astype(x.dtype),
    "transposed": lambda x: x.T.reshape(x.shape),
}


def add_narrow_layers(models: Path, seed: int) -> None:
    rng = Random(seed)
    for dtype in DType.F32, DType.F16, DType.BF16:
        for name in "softmax", "layer-norm", "mlp", "attention", "block":
            width = rng.choice(
                [256, 400, 640] if name in ("softmax", "layer-norm") else [48, 64, 96]
            )
            program, inputs = narrow_layer(name, dtype, rng.choice([8, 16, 24]), width, seed)
            (folder := models / f"narrow-{name}-{dtype}").mkdir(parents=True, exist_ok=True)
            (folder / "model.mlir").write_text(render(program))
            for number, array in enumerate(inputs):
                with (folder / f"input_{number}.npy").open("wb") as file:
                    save_array(file, array)


def cases_of(folder: Path) -> Iterator[tuple[str, Case]]:
    """The model as a user may check it."""

    def opened(inputs: list[str], expected: list[str]) -> Case:
        options = CaseOptions(inputs=inputs, expected=expected, timeout=TIMEOUT)
        return open_case(folder / "model.mlir", options).case

    count = len(list(folder.glob("input_*.npy")))
    inputs = [f"@{folder}/input_{number}.npy" for number in range(count)]
    yield "real inputs", opened(inputs, [])
    yield "made-up inputs", opened([], [])
    if (expected := folder / "expected_0.npy").exists():
        yield "PyTorch's result", opened(inputs, [f"@{expected}"])


def verdicts(checker: Checker, module: BuiltModule, case: Case) -> dict[str, Verdict]:
    """The verdict on what IREE returns, and on that with each fault that changes it."""
    devices = checker.devices(())
    assert isinstance(devices, tuple)
    device, results = devices[0], []
    for number in range(len(case.input_sets)):
        call = make_call(case.function, [case], [number])
        returned = checker.runner.call(module.binary, device, call)
        if isinstance(returned, Fault):
            failure = call_failure(case, number, device, returned)
            return {"right": failure.verdict} if failure else {}
        results.append(returned)

    def verdict(change: Callable[[Array], Array]) -> Verdict:
        for number, returned in enumerate(results):
            if failure := call_failure(case, number, device, list(map(change, returned))):
                return failure.verdict
        return clean_outcome(case, device).verdict

    found = {"right": verdict(np.asarray)}
    for name, fault in FAULTS.items():
        # A vector is its own transpose.
        if name != "transposed" or results[0][0].squeeze().ndim > 1:
            found[name] = verdict(fault)
    return found


def main(
    models: Path,
    seed: int = 1,
    only: str = "*",
    target: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    add_narrow_layers(models, seed)
    tallies: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    with ExitStack() as stack:
        checkers = {
            name: stack.enter_context(Checker(find_iree(), find_target(*name.split(":")), TIMEOUT))
            for name in target or TARGETS
        }
        for folder in sorted(x for x in models.iterdir() if fnmatch(x.name, only)):
            started, cases = time.process_time(), dict(cases_of(folder))
            print(
                f"{folder.name}: references took {time.process_time() - started:.1f} s", flush=True
            )
            built = {}
            for name, checker in checkers.items():
                if name != "llvm-cpu" and folder.name == TOO_LARGE_TO_EMULATE:
                    continue
                if (flags := checker.all_flags(())) not in built:
                    built[flags] = checker.compiler.alone(cases["real inputs"], flags)
                if not isinstance(module := built[flags], BuiltModule):
                    print(f"  {name}: does not compile: {module.failure.message}")
                    continue
                for inputs, case in cases.items():
                    for fault, verdict in verdicts(checker, module, case).items():
                        is_right = fault == "right"
                        tallies[name, inputs, "right" if is_right else "faulty"][verdict] += 1
                        if verdict is not (Verdict.PASS if is_right else Verdict.MISMATCH):
                            print(f"  {name}, {inputs}, {fault}: {verdict}", flush=True)
    for key, tally in tallies.items():
        print(f"{', '.join(key)}: {', '.join(f'{n} {verdict}' for verdict, n in tally.items())}")


if __name__ == "__main__":
    typer.run(main)
