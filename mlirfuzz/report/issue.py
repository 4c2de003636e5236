"""A failing case as the text of an IREE issue, which needs no other file and no mlirfuzz."""

import re
import shlex
from collections.abc import Sequence

from mlirfuzz.cases.arrays import format_array
from mlirfuzz.cases.case import Case, ProgramCase
from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.report.exhibit import Exhibit
from mlirfuzz.targets.buffers import shape_text
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import release_order

# GitHub takes 65,536 characters in an issue, and these keep the parts within that.
_IR_CHARACTERS, _DIFF_CHARACTERS, _FILE_CHARACTERS = 24_000, 12_000, 8_000
_INPUT_ELEMENTS, _RESULT_ELEMENTS = 1_000, 128
_TITLE_CHARACTERS = 140
_OPS_IN_TITLE = 3


def title(outcome: Outcome, case: Case | None, guilty_pass: str) -> str:
    text = outcome.message
    if outcome.verdict.is_wrong_result:
        ops = [*dict.fromkeys(case.program.op_names)] if isinstance(case, ProgramCase) else []
        listed = f" from {', '.join(ops)}" if 0 < len(ops) <= _OPS_IN_TITLE else ""
        text = f"{'Varying' if outcome.verdict is Verdict.FLAKY else 'Wrong'} result{listed}"
    if guilty_pass and not text.startswith(guilty_pass):
        text = f"{guilty_pass}: {text}"
    return f"{text[:_TITLE_CHARACTERS]}…" if len(text) > _TITLE_CHARACTERS else text


def issue_text(
    exhibit: Exhibit, outcome: Outcome, flags: Flags, *, fewest_flags: bool, release: str | None
) -> str:
    """`flags` are those beyond the target's own, and `fewest_flags` says that it needs them all."""
    record, diff = exhibit.record, exhibit.diff
    expected = [x.value for each in exhibit.case.input_sets[:1] for x in each.expected()]
    by_release = sorted(record.verdicts.items(), key=lambda x: release_order(x[0]))
    return TEMPLATES.get_template("issue.md.j2").render(
        exhibit=exhibit,
        outcome=outcome,
        title=title(outcome, exhibit.case, record.guilty_pass),
        flags=flags,
        fewest_flags=fewest_flags,
        release=release,
        ir=exhibit.ir if len(exhibit.ir) <= _IR_CHARACTERS else None,
        flag_files={
            x: y if len(y) <= _FILE_CHARACTERS else None for x, y in exhibit.flag_files.items()
        },
        compile_command=shlex.join(["iree-compile", "case.mlir", *record.flags, "-o", "case.vmfb"]),
        run_command=None if outcome.failed_to_compile else _run_command(exhibit, outcome),
        expected=_listed(expected) if outcome.verdict.is_wrong_result else None,
        got=_listed(exhibit.got),
        diff=diff if len(diff) <= _DIFF_CHARACTERS else diff[:_DIFF_CHARACTERS].rpartition("\n")[0],
        diff_is_cut=len(diff) > _DIFF_CHARACTERS,
        by_release=by_release if len(by_release) > 1 else [],
        block=_block,
        code=_code,
    )


def _run_command(exhibit: Exhibit, outcome: Outcome) -> str | None:
    """With the inputs in it, unless they are large or of a type that the tool cannot parse."""
    case = exhibit.case
    if not case.input_sets:
        return None
    arguments = case.arguments(case.input_sets[0])
    arrays = [x for x in arguments if not isinstance(x, int | float)]
    inline = sum(array.size for array in arrays) <= _INPUT_ELEMENTS

    def written(number: int, argument: Array | int | float) -> str:
        if isinstance(argument, int | float):
            return str(argument)
        dtype = DType.of(argument)
        if inline and (dtype.bits >= 8 or dtype is DType.I1):
            return format_array(argument)
        if dtype.numpy.isbuiltin == 1:
            return f"@input_{number}.npy"
        return f"{shape_text(argument)}=@input_{number}.bin"

    start = [
        "iree-run-module",
        "--module=case.vmfb",
        *outcome.device,
        f"--function={case.function}",
    ]
    parameters = [f"--parameters={x}" for x in exhibit.parameters]
    inputs = [f"--input={shlex.quote(written(*each))}" for each in enumerate(arguments)]
    return " \\\n  ".join([shlex.join(start + parameters), *inputs])


def _listed(arrays: Sequence[Array]) -> str | None:
    small = arrays and sum(array.size for array in arrays) <= _RESULT_ELEMENTS
    return "\n".join(map(format_array, arrays)) if small else None


def _ticks(text: str, least: int) -> str:
    """More backticks than `text` has in a row, so that nothing in it is read as Markdown."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _block(text: str, language: str = "") -> str:
    return f"{_ticks(text, 3)}{language}\n{text.rstrip()}\n{_ticks(text, 3)}"


def _code(text: str) -> str:
    space = " " if "`" in text else ""
    return f"{_ticks(text, 1)}{space}{' '.join(text.split())}{space}{_ticks(text, 1)}"
