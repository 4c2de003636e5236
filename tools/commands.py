"""How long each command takes on a small input and a large one, and how a sweep scales.

    python tools/commands.py [--long-run DIR]

Use an idle machine with two cores or more. `DIR` is a run of some 2,000 cases, for `report`.
"""

import shutil
import tempfile
from pathlib import Path

import typer
from measure import Usage, mlirfuzz

from mlirfuzz.generate.sizes import MAX_ELEMENTS
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.render import render

# The large matrices have ten times the most elements that the generator gives a tensor.
_SIZES = 8, round((10 * MAX_ELEMENTS) ** 0.5)
# These make any f32 matmul wrong, so that there is something to shrink and to bisect.
_FAULT = (
    "--iree-global-opt-demote-contraction-inputs-type=bf16",
    "--iree-global-opt-demote-contraction-inputs-operations=all",
)
_ENTRIES = Path(__file__).parents[1] / "corpus/families"
_CASES = 192


def _matmul(size: int) -> str:
    build, op, shape = Builder(), NAMED_OPS["matmul"], [size, size]
    operands = [build.input(shape, DType.F32), build.input(shape, DType.F32)]
    operands.append(build.fill(shape, 0, DType.F32))
    return render(build.finish(build.named(op, operands, op.maps())), (), "main")


def main(long_run: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def timed(title: str, *words: object) -> Usage:
            usage = mlirfuzz(*words, cwd=folder)
            row = f"{usage.wall:7.1f} s {usage.seconds:7.1f} CPU s {usage.peak_bytes >> 20:5} MiB"
            print(f"{title:32}{row}", flush=True)
            return usage

        mlirfuzz("doctor", "--target", "llvm-cpu", cwd=folder)  # Fills the caches.
        timed("--help", "--help")
        timed("sweep, one check", "sweep", "--cases=1", "--seed=1", "--flag-sets=default")
        for size in _SIZES:
            Path(folder, "case.mlir").write_text(_matmul(size))
            timed(f"check, {size} square", "check", "case.mlir")
            for command in "shrink", "bisect-flags":
                timed(f"{command}, {size} square", command, "case.mlir", "--", *_FAULT)
        for copies in 1, 10:
            corpus = Path(folder, f"corpus-{copies}")
            for copy in range(copies):
                shutil.copytree(_ENTRIES, corpus / str(copy))
            timed(f"replay, {len(list(corpus.glob('*/*')))} entries", "replay", corpus)
        sweep = "sweep", f"--cases={_CASES}", "--seed=1", "--no-shrink"
        one, two = (timed(f"sweep, {n} jobs", *sweep, f"--jobs={n}", f"--out={n}") for n in (1, 2))
        print(f"two workers are {one.wall / two.wall:.2f} times as fast as one")
        timed(f"report, {_CASES} cases", "report", "2")
        if long_run:
            timed("report, long run", "report", long_run.absolute(), "--out=long.html")


if __name__ == "__main__":
    typer.run(main)
