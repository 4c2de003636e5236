"""How each target would run on this machine, and whether a tiny check passes on it."""

from dataclasses import dataclass
from enum import StrEnum
from random import Random

from mlirfuzz.cases.case import Case, draw_case
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.targets.target import CannotRun, Target
from mlirfuzz.toolchain.releases import Iree


class Mode(StrEnum):
    HARDWARE = "hardware"
    EMULATED = "emulated"
    COMPILE_ONLY = "compile only"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Health:
    """`install` is the command that would let the target run, if there is one."""

    target: str
    mode: Mode
    outcome: Outcome
    device: str = ""
    install: str | None = None


def examine(iree: Iree, target: Target, timeout: float) -> Health:
    try:
        with Checker(iree, target, timeout) as checker:
            checker.require(())
            devices = checker.devices(())
            outcome = checker.confirm(_tiny_matmul(), ())
    except UserError as error:
        return Health(target.name, Mode.UNAVAILABLE, Outcome(Verdict.UNSUPPORTED, str(error)))
    if isinstance(devices, CannotRun):
        return Health(target.name, Mode.COMPILE_ONLY, outcome, install=devices.install)
    device = devices[0]
    mode = Mode.EMULATED if device.emulated or device.software else Mode.HARDWARE
    name = device.name or ("mlirfuzz's emulator" if device.emulated else device.uri)
    return Health(target.name, mode, outcome, name)


def _tiny_matmul() -> Case:
    build, matmul = Builder(), NAMED_OPS["matmul"]
    operands = [build.input(shape, DType.F32) for shape in ([4, 8], [8, 4])]
    result = build.named(matmul, [*operands, build.fill([4, 4], 0, DType.F32)], matmul.maps())
    return draw_case(Random(0), build.finish(result), [{}])
