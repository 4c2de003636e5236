"""The one check that sweep, shrink, bisect and replay all go through."""

from collections.abc import Sequence
from typing import Self

from mlirfuzz.cases.case import Case
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.check.batch import CASES_PER_FUNCTION, CompileCache, Compiler, Rejected
from mlirfuzz.check.confirm import confirm
from mlirfuzz.check.execute import BatchResult, execute
from mlirfuzz.check.judge import compile_outcome, unsupported
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.setup import DEFAULT_TIMEOUT, Setup
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree


class Checker(Setup):
    """A setup that compiles and runs cases. It keeps a child process, so use it in a `with`.

    Every call compiles afresh, unless it is given a `cache`.
    """

    def __init__(self, iree: Iree, target: Target, timeout: float = DEFAULT_TIMEOUT) -> None:
        super().__init__(iree, target, timeout)
        self.compiler = Compiler(iree, timeout)
        self.runner = Runner(iree, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.reset()

    def check(
        self,
        cases: Sequence[Case],
        flags: Flags,
        *,
        per_function: int = CASES_PER_FUNCTION,
        cache: CompileCache | None = None,
    ) -> BatchResult:
        """Check many cases at little cost. A failure at run time still has to be confirmed."""
        return execute(self, self.compiler, self.runner, cases, flags, per_function, cache)

    def confirm(
        self,
        case: Case,
        flags: Flags,
        *,
        seen_failing: bool = False,
        cache: CompileCache | None = None,
    ) -> Outcome:
        """The outcome to report: compiled alone, and run several times on every device.

        With `seen_failing` it tries much longer before it says `pass`.
        """
        if outcome := unsupported(self, case, flags):
            return outcome
        built = self.compiler.alone(case, self.all_flags(flags), cache)
        if isinstance(built, Rejected):
            return compile_outcome(built.case, built.failure)
        return confirm(self.runner, built.binary, case, self.devices(flags), patient=seen_failing)
