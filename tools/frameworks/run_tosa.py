"""TOSA in Arm's reference model, which also checks the conditions of the specification."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frameworks.text import returned
from mlirfuzz.program.dtypes import Array

TAKES_DYNAMIC_SHAPES = False


def run(text: str, inputs: Sequence[Array]) -> list[Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.mlir").write_text(text)
        _call(folder, "tosa-translate", "--serialize", "case.mlir", "-o", "case.tosa")
        sources = [f"TosaInput_{n}" for n in range(len(inputs))]
        results = [f"TosaOutput_{n}" for n in range(len(returned(text)))]
        for source, array in zip(sources, inputs, strict=True):
            np.save(folder / source, array)
        description = {
            "tosa_file": "case.tosa",
            "ifm_name": sources,
            "ifm_file": [f"{source}.npy" for source in sources],
            "ofm_name": results,
            "ofm_file": [f"{result}.npy" for result in results],
        }
        (folder / "case.json").write_text(json.dumps(description))
        _call(
            folder, "tosa_reference_model", f"--test_desc={folder}/case.json", "--tosa_level=NONE"
        )
        return [np.load(folder / f"{result}.npy") for result in results]


def _call(folder: Path, *command: str) -> None:
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise ValueError(finished.stderr or finished.stdout)
