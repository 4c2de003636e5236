"""`repro.sh`, which repeats a failure with IREE's own tools on real hardware."""

import re
from collections.abc import Sequence

from mlirfuzz.cases.case import Case
from mlirfuzz.cases.flag_files import gather_flag_files
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.cases.parameters import gather_parameters
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.exactness import EXACT
from mlirfuzz.oracle.expected import Expected, covering
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.targets import buffers
from mlirfuzz.targets.device import Device
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.flags import Flags

HARDWARE_RADIUS = "hardware_radius"

# How often the script runs a flaky case, and an emulated one, whose race may be rare on hardware.
_FLAKY_RUNS, _EMULATED_RUNS = 200, 20


def hardware_bounds(setup: Setup, case: Case, flags: Flags) -> Sequence[Expected] | None:
    """The first input set's results on hardware, if it is less exact than what ran the case."""
    exactness = setup.target.hardware_exactness(setup.iree, setup.all_flags(flags))
    devices = setup.devices(flags)
    if not case.input_sets or (isinstance(devices, tuple) and devices[0].exactness == exactness):
        return None
    input_set = case.input_sets[0]
    # The script has the values of the device that ran the case, which may lie off the middle.
    saved = input_set.expected(devices[0].exactness if isinstance(devices, tuple) else EXACT)
    expected = list(map(covering, saved, input_set.expected(exactness)))
    return expected if any(result.radius is not None for result in expected) else None


def repro_script(setup: Setup, case: Case, flags: Flags, outcome: Outcome) -> str:
    """The script for the first input set of `case`."""
    devices = setup.devices(flags)
    device = devices[0] if isinstance(devices, tuple) else None
    input_set = case.input_sets[0] if case.input_sets else None
    saved_flags, flag_files = gather_flag_files(setup.all_flags(flags))
    on_hardware = hardware_bounds(setup, case, flags)
    return TEMPLATES.get_template("repro.sh.j2").render(
        outcome=outcome,
        summary=" ".join(outcome.message.split()),
        flags=saved_flags,
        flag_files=flag_files,
        function=case.function,
        parameters=gather_parameters(case.parameters),
        family=setup.target.family,
        device=device,
        device_flags=outcome.device or (device.tool_flags if device else []),
        release=setup.iree.release,
        timeout=round(setup.timeout),
        telltale=_telltale(outcome),
        blind_spot=_blind_spot(outcome, device, on_hardware),
        radius=HARDWARE_RADIUS if on_hardware else "radius",
        runs=_FLAKY_RUNS if outcome.rate else _EMULATED_RUNS if outcome.emulated else 1,
        arguments=[
            x if isinstance(x, int | float) else buffers.shape_text(x)
            for x in (case.arguments(input_set) if input_set else [])
        ],
        results=[DType.of(x.value) for x in input_set.expected()] if input_set else None,
    )


def _telltale(outcome: Outcome) -> str:
    """The longest part of the compiler's message that has no numbers, types or names in it."""
    message = outcome.message.partition(": ")[2] or outcome.message
    parts = (x.strip() for x in re.split(r"\S*[\d<>%@']\S*|: | in | from ", message))
    return max((part for part in parts if part in outcome.log), key=len, default="")


def _blind_spot(
    outcome: Outcome, device: Device | None, on_hardware: Sequence[Expected] | None
) -> str:
    """Why the script may see nothing wrong while the bug is there, if it may."""
    if outcome.later_call:
        return "it shows only from a module's second call, which iree-run-module does not make"
    if outcome.hidden_from_tools and outcome.guarded:
        return "it shows only with guard pages, which iree-run-module does not have"
    if outcome.hidden_from_tools:
        return "iree-run-module did not show it even where mlirfuzz did"
    if outcome.emulated and device and not device.tool and outcome.verdict is Verdict.RUNTIME_CRASH:
        return "hardware need not stop at the fault that the emulator caught"
    if on_hardware and outcome.got and compare(on_hardware, outcome.got) is None:
        return "the error is within the rounding of this hardware"
    return ""
