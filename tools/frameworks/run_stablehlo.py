"""StableHLO in XLA, as JAX runs it on the CPU."""

from collections.abc import Sequence

import jax
import numpy as np
from jax.extend.backend import get_backend

from mlirfuzz.program.dtypes import Array

TAKES_DYNAMIC_SHAPES = False

jax.config.update("jax_enable_x64", True)


def run(text: str, inputs: Sequence[Array]) -> list[Array]:
    backend = get_backend("cpu")
    executable = backend.compile_and_load(text, backend.devices()[:1])
    return [np.asarray(x) for x in executable.execute([jax.device_put(x) for x in inputs])]
