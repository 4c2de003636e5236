"""ONNX's ops in ONNX Runtime or, where that has no kernel, in ONNX's own reference."""

import ast
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

from frameworks.text import VALUE, dense, operations, returned
from mlirfuzz.program.dtypes import Array, DType

TAKES_DYNAMIC_SHAPES = True


def run(text: str, inputs: Sequence[Array]) -> list[Array]:
    model = _model(text)
    onnx.checker.check_model(model, full_check=True)
    feeds = {f"%arg{number}": array for number, array in enumerate(inputs)}
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    if "bf16" in text:
        raise NotImplementedError("neither runtime computes in bf16")
    try:
        results = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
        results = ReferenceEvaluator(model).run(None, feeds)
    return [np.asarray(result) for result in results]


def _model(text: str) -> Any:
    nodes = []
    for names, line in operations(text):
        found = re.match(r'torch.operator "onnx\.(\w+)"\((.*?)\)( \{.*\})? :', line)
        assert found
        entries = re.findall(r"torch\.onnx\.(\w+) = (.*?)(?=, torch\.onnx|\}$)", found[3] or "")
        attributes = {key: _attribute(value) for key, value in entries}
        operands = re.findall(VALUE, found[2])
        nodes.append(onnx.helper.make_node(found[1], operands, names, **attributes))
    outputs = [f"result{n}" for n in range(len(returned(text)))]
    for name, output in zip(returned(text), outputs, strict=True):
        nodes.append(onnx.helper.make_node("Identity", [name], [output]))
    arguments, _, results = text.partition("\n")[0].partition(" -> ")
    names = re.findall(VALUE, arguments)
    graph = onnx.helper.make_graph(
        nodes, "main", _declared(names, arguments), _declared(outputs, results)
    )
    ir_version, opset = map(int, re.findall(r"_version = (\d+)", results))
    opsets = [onnx.helper.make_opsetid("", opset)]
    return onnx.helper.make_model(graph, ir_version=ir_version, opset_imports=opsets)


def _declared(names: Sequence[str], types: str) -> list[Any]:
    found = re.findall(r"vtensor<\[(.*?)\],s?(\w+)>", types)
    return [
        onnx.helper.make_tensor_value_info(
            name,
            onnx.helper.np_dtype_to_tensor_dtype(DType(dtype).numpy),
            [None if dim == "?" else int(dim) for dim in dims.split(",") if dim],
        )
        for name, (dims, dtype) in zip(names, found, strict=True)
    ]


def _attribute(text: str) -> Any:
    if text.startswith("dense"):
        return onnx.numpy_helper.from_array(dense(text))
    return ast.literal_eval(re.sub(r" : (si64|f32)", "", text))
