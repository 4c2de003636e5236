"""Files of a model's external parameters, in the formats that IREE's runtime reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias


@dataclass(frozen=True)
class ParameterFile:
    path: Path
    scope: str = ""

    @classmethod
    def parse(cls, text: str, folder: Path) -> Self:
        """From `[SCOPE=]FILE`, as `iree-run-module` takes it. `FILE` is found from `folder`."""
        scope, equals, name = text.partition("=")
        if not equals or (folder / text).is_file():
            scope, name = "", text
        return cls((folder / Path(name).expanduser()).absolute(), scope)

    def __str__(self) -> str:
        # The tool splits at the first `=`, so a path that has one needs an empty scope before it.
        needs_scope = self.scope or "=" in str(self.path)
        return f"{self.scope}={self.path}" if needs_scope else str(self.path)


Parameters: TypeAlias = tuple[ParameterFile, ...]


def parameters_module(runtime: Any, instance: Any, files: Parameters) -> Any:
    """The `VmModule` through which a compiled module loads them, given `iree.runtime`."""
    indices: dict[str, Any] = {}
    for file in files:
        indices.setdefault(file.scope, runtime.ParameterIndex()).load(str(file.path))
    providers = [index.create_provider(scope=scope) for scope, index in indices.items()]
    return runtime.create_io_parameters_module(instance, *providers)
