"""Finding the first LLVM pass with which a case fails, by LLVM's own `--opt-bisect-limit`."""

import re
from dataclasses import dataclass

from mlirfuzz.bisect.search import Answer, narrow
from mlirfuzz.bisect.trial import Trials
from mlirfuzz.toolchain.compile import compile_log
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.probe import lacking_spellings

# Limits at which the case neither passes nor fails in the same way, before we give up.
_PATIENCE = 6
_RUNNING = re.compile(r"^BISECT: running pass \((\d+)\) (.*?) on (.*)\n", re.M)
_DUMP = re.compile(r"^(?:[;#] )?\*\*\* IR Dump (Before|After) .*\n", re.M)
_FUNCTION = re.compile(r"(?:^\(?|function \(?)([\w$.]+)\)?$")


@dataclass(frozen=True)
class LlvmPass:
    """The run of a pass that brings in a failure, with the code on both sides where LLVM shows it.

    The case passes with `last_good` passes. If that is not one fewer than `number`, the limits
    between gave no answer, and any of those passes may be at fault.
    """

    name: str
    unit: str
    number: int
    total: int
    last_good: int
    before: str = ""
    after: str = ""

    @property
    def certain(self) -> bool:
        return self.last_good == self.number - 1

    @property
    def files(self) -> dict[str, str]:
        """The code on each side, by the name of a file for it."""
        sides = {"before": self.before, "after": self.after}
        return {
            f"{x}.{'mir' if text[0] == '#' else 'll'}": text for x, text in sides.items() if text
        }

    def __str__(self) -> str:
        return f"{self.name}, number {self.number} of {self.total}, on {self.unit}"


def limited(flags: Flags, passes: int) -> Flags:
    return override(flags, (f"--opt-bisect-limit={passes}",))


def blame_llvm_pass(trials: Trials, flags: Flags) -> LlvmPass | None:
    """None unless the case passes when LLVM skips its later passes."""

    def ask(passes: int) -> Answer:
        return trials.answer(limited(flags, passes))

    if ask(0) in (Answer.SAME, Answer.UNKNOWN):
        return None
    runs = _RUNNING.findall(_log(trials, limited(flags, -1)))
    # Some code, such as a ukernel's, does not compile at all until the early passes have run.
    limits = (int(len(runs) * share) for share in (0, 0.5, 0.75))
    least = next((x for x in limits if ask(x) is not Answer.OTHER), 0)
    if not runs or ask(least) is not Answer.PASS or ask(len(runs)) is not Answer.SAME:
        return None
    good, bad = narrow(least, len(runs), ask, _PATIENCE)
    _, name, unit = runs[bad - 1]
    printing = ["--print-before-all", "--print-after-all"]
    if function := _FUNCTION.search(unit):
        printing.append(f"--filter-print-funcs={function[1]}")
    sides = _around(_log(trials, override(limited(flags, bad), tuple(printing))), bad, name)
    return LlvmPass(name, unit, bad, len(runs), good, *sides)


def _log(trials: Trials, flags: Flags) -> str:
    checker = trials.checker
    source = trials.case.text(lacking_spellings(checker.iree))
    return compile_log(checker.iree, source, checker.all_flags(flags), checker.timeout)


def _around(log: str, number: int, name: str) -> tuple[str, str]:
    """The dumps around a pass, which LLVM's two pass managers announce at different points."""
    run = next((x for x in _RUNNING.finditer(log) if (x[1], x[2]) == (str(number), name)), None)
    if run is None:
        return "", ""
    dumps = list(_DUMP.finditer(log))

    def text(index: int) -> str:
        stop = dumps[index + 1].start() if index + 1 < len(dumps) else len(log)
        return re.sub(r"(?m)^BISECT: .*\n", "", log[dumps[index].start() : stop])

    after = next(
        (n for n, x in enumerate(dumps) if x.start() > run.start() and x[1] == "After"), None
    )
    if after is None:  # The pass crashed.
        return text(len(dumps) - 1) if dumps else "", ""
    # Instruction selection starts from an empty machine function, and the IR that came before.
    selects = after > 1 and dumps[after][0][0] == "#" and dumps[after - 2][0][0] != "#"
    return text(after - 1 - selects), text(after)
