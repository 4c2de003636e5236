"""The options of every command that takes a `CASE`, declared once."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from mlirfuzz.cases.case import Case
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.check.checker import Checker
from mlirfuzz.cli import options
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import find_iree

CaseArgument = Annotated[
    Path, typer.Argument(metavar="CASE", help="A .mlir or .onnx file, or a case folder.")
]


def _case_options(
    context: typer.Context,
    input: Annotated[
        list[str] | None,
        typer.Option(help="An argument: @x.npy, 4x4xf32=@x.bin or 4x4xf32=1. Repeatable."),
    ] = None,
    expected: Annotated[
        list[str] | None, typer.Option(help="A result, written as for --input.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option(metavar="[SCOPE=]FILE", help="Weights: .irpa, .safetensors or .gguf."),
    ] = None,
    atol: Annotated[
        float | None, typer.Option(help="The absolute error that a float result may have.")
    ] = None,
    rtol: Annotated[
        float | None, typer.Option(help="The further error, as a share of the expected value.")
    ] = None,
    function: Annotated[
        str | None, typer.Option(help="The function to call, or several to call in turn: a,b,b.")
    ] = None,
    flagfile: Annotated[
        list[Path] | None, typer.Option(help="A file of flags for iree-compile.")
    ] = None,
    target: options.TargetOption = None,
    iree: options.IreeOption = None,
    device: options.DeviceOption = None,
    timeout: options.TimeoutOption = DEFAULT_TIMEOUT,
) -> CaseOptions:
    return CaseOptions(
        function=function,
        inputs=input or (),
        expected=expected or (),
        parameters=parameters or (),
        atol=atol,
        rtol=rtol,
        target=target,
        device=device,
        flags=options.case_flags(context, flagfile),
        iree=find_iree(iree),
        timeout=timeout,
    )


def case_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, which it receives as its parameter `given`.

    An option that the command declares itself, such as `target`, is left to the command.
    """
    own = dict(inspect.signature(command).parameters)
    del own["given"]
    shared = {x: y for x, y in inspect.signature(_case_options).parameters.items() if x not in own}

    @wraps(command)
    def with_options(**values: Any) -> None:
        given = _case_options(**{name: values.pop(name) for name in shared})
        command(given=given, **values)

    parameters = [x.replace(kind=x.KEYWORD_ONLY) for x in (*own.values(), *shared.values())]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {x.name: x.annotation for x in parameters}
    return with_options


@contextmanager
def checking(path: Path, given: CaseOptions) -> Iterator[tuple[Checker, Case, Flags]]:
    """A checker for a user's case, the case, and its flags beyond the target's own."""
    opened = open_case(path, given)
    with Checker(given.iree, opened.target, given.timeout) as checker:
        yield checker, opened.case, checker.adopt(opened.flags)
