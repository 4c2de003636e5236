"""Every composite op, by name."""

import importlib
import inspect
import pkgutil

from mlirfuzz.program import composites
from mlirfuzz.program.composite import CompositeOp, NativeOp, SpelledOp


def _find_composites() -> dict[str, type[CompositeOp]]:
    found = {}
    for entry in pkgutil.iter_modules(composites.__path__, f"{composites.__name__}."):
        for _, kind in inspect.getmembers(importlib.import_module(entry.name), inspect.isclass):
            if issubclass(kind, CompositeOp) and "name" in vars(kind):
                found[kind.name] = kind
    return dict(sorted(found.items()))


COMPOSITES = _find_composites()
SPELLED_OPS = [kind for kind in COMPOSITES.values() if issubclass(kind, SpelledOp)]
NATIVE_OPS = [kind for kind in COMPOSITES.values() if issubclass(kind, NativeOp)]
