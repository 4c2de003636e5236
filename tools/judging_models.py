"""Export the layers and models on which `judging.py` measures the judge.

    python tools/judging_models.py DIR [--seed S] [--only GLOB]

It needs torch, transformers and onnx beside IREE. Each folder in DIR gets `model.mlir`, its
inputs as `input_N.npy`, and PyTorch's result as `expected_0.npy`. The seed decides the layers'
sizes, their weights, and whether the weights are constants or arguments.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
import typer
from iree.compiler.extras.fx_importer import FxImporter
from torch import Tensor, nn
from torch.nn import functional

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
SENTENCE = "A compiler that returns the wrong answer is worse than one that crashes."


class Layer(nn.Module):
    """A function of a tensor and of some modules."""

    def __init__(self, function: Callable[..., Tensor], *parts: nn.Module) -> None:
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x, *self.parts)


class WithWeightArguments(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        # Not an attribute of its own, or its weights would be exported as constants too.
        self.call = partial(torch.func.functional_call, layer)
        self.names = list(dict(layer.named_parameters()))

    def forward(self, x: Tensor, *weights: Tensor) -> Tensor:
        result: Tensor = self.call(dict(zip(self.names, weights, strict=True)), x)
        return result


def mlp(width: int, depth: int, activation: Callable[[], nn.Module]) -> nn.Module:
    layers = [nn.Linear(width, width) for _ in range(depth)]
    for layer in layers:
        nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(*[part for layer in layers for part in (layer, activation())][:-1])


def attention(width: int, *, causal: bool) -> nn.Module:
    def forward(x: Tensor, project: nn.Module, out: nn.Module) -> Tensor:
        length = x.shape[0]
        q, k, v = project(x).reshape(length, 3, -1, 16).permute(1, 2, 0, 3)
        scores = q @ k.transpose(1, 2) / 4
        if causal:
            positions = torch.arange(length)
            scores = scores.masked_fill(positions[None] > positions[:, None], -torch.inf)
        result: Tensor = out((scores.softmax(-1) @ v).transpose(0, 1).reshape(length, width))
        return result

    return Layer(forward, nn.Linear(width, 3 * width), nn.Linear(width, width))


def residual(*parts: nn.Module) -> nn.Module:
    return Layer(lambda x, inner: x + inner(x), nn.Sequential(*parts))


def transformer(width: int, depth: int) -> nn.Module:
    blocks = []
    for _ in range(depth):
        feed_forward = nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        blocks.append(residual(nn.LayerNorm(width), attention(width, causal=True)))
        blocks.append(residual(nn.LayerNorm(width), *feed_forward))
    return nn.Sequential(*blocks)


def rms_norm(x: Tensor) -> Tensor:
    return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5)


def swiglu(x: Tensor, gate: nn.Module, up: nn.Module, down: nn.Module) -> Tensor:
    result: Tensor = down(functional.silu(gate(rms_norm(x))) * up(rms_norm(x)))
    return result


def recurrence(x: Tensor, read: nn.Module, keep: nn.Module) -> Tensor:
    state = torch.tanh(read(x[0]))
    for step in x[1:]:
        state = torch.tanh(read(step) + keep(state))
    return state


def gated_unit(x: Tensor, gate: nn.Module, candidate: nn.Module) -> Tensor:
    state = x[0]
    for step in x[1:]:
        share = torch.sigmoid(gate(step + state))
        state = share * state + (1 - share) * torch.tanh(candidate(step))
    return state


def similarities(x: Tensor, embed: nn.Module) -> Tensor:
    return functional.normalize(embed(x), dim=-1) @ functional.normalize(x, dim=-1).T


def mixer(x: Tensor, norm: nn.Module, tokens: nn.Module, channels: nn.Module) -> Tensor:
    x = x + tokens(norm(x).T).T
    result: Tensor = x + channels(norm(x))
    return result


def fused_attention(x: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(x[0], x[1], x[2])


def layers(rng: Random) -> Iterator[tuple[str, nn.Module, Sequence[int]]]:
    """Each layer's name, the layer, and the shape of its input."""
    rows, width = rng.choice([8, 16, 24]), rng.choice([48, 64, 96])
    long, channels = rng.choice([384, 500, 768]), rng.choice([8, 16])

    def conv() -> nn.Module:
        return nn.Conv2d(channels, channels, 3, padding=1)

    def linears(count: int) -> list[nn.Module]:
        return [nn.Linear(width, width) for _ in range(count)]

    image = 1, channels, 12, 12
    yield "softmax", nn.Softmax(-1), (rows, long)
    yield "classifier", nn.Sequential(nn.Linear(width, 100), nn.LogSoftmax(-1)), (rows, width)
    yield "layer-norm", nn.LayerNorm(long), (rows, long)
    yield "rms-norm", Layer(rms_norm), (rows, long)
    yield "group-norm", nn.Sequential(conv(), nn.GroupNorm(4, channels), nn.SiLU()), image
    yield "attention", attention(width, causal=False), (rows, width)
    yield "causal-attention", attention(width, causal=True), (rows, width)
    yield "relu-mlp", mlp(2 * width, 8, nn.ReLU), (rows, 2 * width)
    yield "gelu-mlp", mlp(width, 5, nn.GELU), (rows, width)
    yield "swiglu", Layer(swiglu, *linears(3)), (rows, width)
    yield "rnn", Layer(recurrence, *linears(2)), (4, rows, width)
    yield "conv-block", nn.Sequential(residual(conv(), nn.ReLU(), conv()), nn.MaxPool2d(2)), image
    yield "transformer", transformer(width, 2), (rows, width)
    yield "gated-unit", Layer(gated_unit, *linears(2)), (3, rows, width)
    yield "similarities", Layer(similarities, *linears(1)), (rows, width)
    parts = nn.LayerNorm(width), mlp(rows, 2, nn.GELU), mlp(width, 2, nn.GELU)
    yield "mixer", Layer(mixer, *parts), (rows, width)
    depthwise = nn.Conv2d(channels, channels, 3, groups=channels)
    yield "separable", nn.Sequential(depthwise, nn.Hardswish(), nn.Conv2d(channels, 24, 1)), image
    yield "sdpa", Layer(fused_attention), (3, 1, 2, 32, 32)


def save(folder: Path, inputs: Sequence[Tensor], expected: Tensor) -> None:
    def array(tensor: Tensor) -> Any:
        is_bf16 = tensor.dtype is torch.bfloat16
        return tensor.view(torch.int16).numpy().view("V2") if is_bf16 else tensor.numpy()

    for number, tensor in enumerate(inputs):
        np.save(folder / f"input_{number}.npy", array(tensor.detach()))
    np.save(folder / "expected_0.npy", array(expected.detach().contiguous()))


def export_as_torch(folder: Path, model: nn.Module, inputs: Sequence[Tensor]) -> None:
    importer = FxImporter()
    importer.import_frozen_program(torch.export.export(model, tuple(inputs)).run_decompositions({}))
    (folder / "model.mlir").write_text(str(importer.module))
    save(folder, inputs, model(*inputs))


def export_as_onnx(folder: Path, model: nn.Module, inputs: Sequence[Tensor]) -> None:
    onnx = folder / "model.onnx"
    torch.onnx.export(model, tuple(inputs), onnx, opset_version=17, dynamo=False)
    importer = sys.executable, "-m", "iree.compiler.tools.import_onnx"
    subprocess.run([*importer, onnx, "-o", folder / "model.mlir"], check=True)
    save(folder, inputs, model(*inputs))


def resnet(size: int) -> tuple[nn.Module, list[Tensor]]:
    """Its input is smooth noise, which is more like a photograph than white noise is."""
    image = functional.interpolate(torch.randn(1, 3, 8, 8), size, mode="bicubic")
    model = transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-18")
    return Layer(lambda x, network: network(x).logits, model), [image]


def minilm() -> tuple[nn.Module, list[Tensor]]:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokens = transformers.AutoTokenizer.from_pretrained(name)(SENTENCE, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager")
    return Layer(lambda x, bert: bert(x).last_hidden_state, model), [tokens.input_ids]


def main(out: Path, seed: int = 1, only: str = "*") -> None:
    def wanted(name: str) -> bool:
        if fnmatch(name, only):
            (out / name).mkdir(parents=True, exist_ok=True)
        return fnmatch(name, only)

    torch.manual_seed(seed)
    torch.set_grad_enabled(False)
    rng = Random(seed)
    for type_name, dtype in DTYPES.items():
        for stem, layer, shape in layers(rng):
            model, inputs = layer.to(dtype).eval(), [torch.randn(*shape).to(dtype)]
            # IREE cannot compile bf16 weights that are constants for a CPU.
            if rng.random() < 0.5 or dtype is torch.bfloat16:
                model, inputs = WithWeightArguments(model), [*inputs, *model.parameters()]
            if wanted(name := f"{stem}-{type_name}"):
                export_as_torch(out / name, model, [x.detach() for x in inputs])
    models = {
        "resnet18-224": lambda: resnet(224),
        "resnet18-64": lambda: resnet(64),
        "minilm": minilm,
    }
    for name, load in models.items():
        if wanted(name):
            model, inputs = load()
            export_as_onnx(out / name, model.eval(), inputs)


if __name__ == "__main__":
    typer.run(main)
