"""`.onnx` files: imported by IREE's importer, and judged by ONNX's own reference implementation.

Both run in the parser's process.
"""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from mlirfuzz.errors import UserError
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array
from mlirfuzz.toolchain.parser import in_parser
from mlirfuzz.toolchain.process import scratch


def is_onnx(file: Path) -> bool:
    return file.suffix.lower() == ".onnx"


def import_onnx(file: Path, timeout: float) -> bytes:
    """The IR that `iree-import-onnx` makes of it."""
    if find_spec("onnx") is None:
        raise UserError(f"reading {file} needs the onnx package: pip install 'mlirfuzz[onnx]'")
    with scratch() as folder:
        in_parser(partial(_import, file.absolute(), folder / "model.mlir"), timeout)
        return (folder / "model.mlir").read_bytes()


def onnx_results(file: Path, inputs: Sequence[Array], timeout: float) -> list[Array]:
    try:
        return in_parser(partial(_evaluate, file.absolute(), inputs), timeout)
    except UserError as error:
        raise NoReference(str(error)) from error


def _import(file: Path, output: Path) -> None:
    from iree.compiler.tools.import_onnx.__main__ import main, parse_arguments

    try:
        main(parse_arguments([str(file), "-o", str(output)]))
    except Exception as error:  # Protobuf, ONNX and the importer each have their own.
        raise UserError(f"cannot import {file}: {_first_line(error)}") from None


def _evaluate(file: Path, inputs: Sequence[Array]) -> list[Array]:
    import onnx
    from onnx.reference import ReferenceEvaluator

    model = onnx.load(file)
    constants = {tensor.name for tensor in model.graph.initializer}
    declared = [value for value in model.graph.input if value.name not in constants]
    try:
        # IREE's integers have no sign, and ONNX's do.
        feeds = {
            value.name: array.view(
                onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
            )
            for value, array in zip(declared, inputs, strict=True)
        }
        with np.errstate(all="ignore"):
            return [np.asarray(result) for result in ReferenceEvaluator(model).run(None, feeds)]
    except Exception as error:  # An op that it lacks, or that rejects these inputs.
        raise UserError(_first_line(error)) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
