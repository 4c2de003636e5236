"""One way of running a module, and what comes of a call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from pathlib import Path
from typing import Any, TypeAlias

from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.model import Type
from mlirfuzz.targets.parameters import Parameters


class FaultKind(Enum):
    ERROR = auto()
    CRASH = auto()
    TIMEOUT = auto()
    UNSUPPORTED = auto()
    """The runner or the device cannot do this, and IREE is not to blame."""


@dataclass(frozen=True)
class Fault:
    """A call that returned no results."""

    kind: FaultKind
    message: str
    log: str = ""


@dataclass(frozen=True)
class Call:
    """A function with its arguments: arrays for tensors, and Python numbers for scalars.

    `results` has the type that each result should have. It is `None` if that is not known.
    `work` is about how many scalar operations the function stands for. With `fresh` the module is
    loaded anew, as one that may keep state from one call to the next must be. `shared` says that
    the function holds several cases, each of which a fault sends to be checked alone.
    `trace` is an empty folder for the tensors that the module traces. `constant` says for each
    argument, where that is known, whether the function must leave it unchanged.
    """

    function: str
    arguments: tuple[Array | int | float, ...]
    results: tuple[Type, ...] | None
    work: int = 0
    fresh: bool = False
    shared: bool = False
    parameters: Parameters = ()
    trace: Path | None = None
    constant: tuple[bool, ...] = ()


class ExplainedResults(list[Array]):
    """Results of which the device knows why they may be wrong, such as by a race that it saw."""

    explanation = ""


Returned: TypeAlias = list[Array] | Fault
Loaded: TypeAlias = tuple[Any, Any]
"""A `VmModule`, and the `VmContext` in which it has been initialized."""
Environment: TypeAlias = tuple[tuple[str, str], ...]


class Guard(Enum):
    """The side of each buffer on which it touches a guard page."""

    AFTER = "past the end"
    BEFORE = "before the start"

    @property
    def trespass(self) -> str:
        """The same whether a page or the poison caught it, which depends on the buffer's size."""
        return f"guard pages caught an access {self.value} of a buffer"


@dataclass(frozen=True)
class Device:
    """A HAL device. With `poison`, new buffers hold a pattern that shows up unwritten elements.

    `chip` names an AMD GPU, for which no other can stand in. `remark` goes with a wrong result.
    `software` marks a driver that stands in for a GPU but, unlike an emulator, has real threads.
    `tool` is a command to use in place of `iree-run-module`, where no other runner will do. `speed`
    is the fewest loop iterations a second to expect, where a sound module may well time out.
    With `finite_only` it promises nothing about infinities and NaNs. Past `trusted_work`, a wrong
    result may be its own fault. `environment` is for the process that opens it. `exactness` says
    which rounding errors its results may have. `packages` holds the Python runtime that opens it,
    where a build folder's tools cannot. No more than `most_workers` should share it.

    The methods run in the runner's child process, where a subclass may hook into them.
    """

    uri: str
    poison: bool = False
    emulated: bool = False
    chip: str = ""
    remark: str = field(default="", compare=False)
    name: str = ""
    software: bool = False
    guard: Guard | None = None
    tool: tuple[str, ...] = ()
    speed: float | None = None
    finite_only: bool = False
    trusted_work: float = inf
    environment: Environment = ()
    exactness: Exactness = EXACT
    packages: Path | None = None
    most_workers: int | None = None

    @property
    def tool_flags(self) -> list[str]:
        """How `iree-run-module` selects it."""
        return [f"--device={self.uri}", *["--device_allocator=debug"] * self.poison]

    def explain(self, wrong: str, results: list[Array]) -> str:
        """The message for a wrong result, with whatever this device can say about it."""
        remark = results.explanation if isinstance(results, ExplainedResults) else self.remark
        return f"{wrong} ({remark})" if remark else wrong

    def open(self, runtime: Any) -> Any:
        """Its `HalDevice`, given the `iree.runtime` module."""
        driver = runtime.get_driver(self.uri.partition("://")[0])
        allocators = ["debug"] * self.poison
        if "://" in self.uri:
            return driver.create_device_by_uri(self.uri, allocators=allocators)
        return driver.create_default_device(allocators=allocators)

    def load(self, runtime: Any, instance: Any, imports: list[Any], binary: bytes) -> Loaded:
        module = runtime.VmModule.copy_buffer(instance, binary)
        return module, runtime.VmContext(instance, [*imports, module])

    def invoke(self, run: Callable[[], Returned], call: Call, seconds: float) -> Returned:
        """Make `call` by means of `run`. After `seconds` the child is killed."""
        return run()
