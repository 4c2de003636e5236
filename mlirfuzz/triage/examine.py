"""The evidence by which a bug is told from others: its cures, its pass and its front end."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import msgspec

from mlirfuzz.bisect.flags import relevant_sets
from mlirfuzz.bisect.passes.locate import locate
from mlirfuzz.bisect.passes.result import PassBisection
from mlirfuzz.cases.analysis import ANALYSIS_FILE, Analysis
from mlirfuzz.cases.folder import CaseFiles, case_files, case_record, case_text
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cases.record import RECORD_FILE, Record, record_text
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.catalog import FlagSet
from mlirfuzz.toolchain.flags import override
from mlirfuzz.toolchain.probe import version_line
from mlirfuzz.triage.front_ends import dialect_of, needs_front_end, through_front_end

# Only the flag sets that a sweep tries this often are tried as cures.
_LEAST_CURE_WEIGHT = 1
# The time for interpreting a shrunk case, of which most take under a second.
_LOCATE_SECONDS = 20.0


@dataclass(frozen=True)
class Examination:
    """`cures` is as from `find_cures`. `in_front_end` is the failure as a model can meet it."""

    failing: Failing
    cures: frozenset[str] | None
    located: PassBisection
    in_front_end: Failing | None
    needs_front_end: bool

    @classmethod
    def of(cls, checker: Checker, failing: Failing, located: PassBisection) -> Self:
        in_front_end = through_front_end(checker, failing)
        cures = find_cures(checker, failing)
        return cls(failing, cures, located, in_front_end, needs_front_end(checker, failing))

    @property
    def guilty_pass(self) -> str:
        return guilty_pass(self.located)

    @property
    def front_end(self) -> str:
        return dialect_of(self.in_front_end.case).value if self.in_front_end else ""

    def recorded_in(self, record: Record) -> Record:
        return msgspec.structs.replace(
            record,
            cures=None if self.cures is None else tuple(sorted(self.cures)),
            guilty_pass=self.guilty_pass,
            front_end=self.front_end,
            needs_front_end=self.needs_front_end,
        )

    def front_end_files(self, checker: Checker) -> CaseFiles:
        """The case restated in a front end, if it is not written in one."""
        other = self.in_front_end
        if other is None or other is self.failing:
            return {}
        text = case_text(checker, other.case, other.flags, other.outcome)
        return {f"in-{self.front_end}.mlir": text}

    def files(self, checker: Checker) -> CaseFiles:
        """The case folder, with what was found and the IR on both sides of the pass."""
        failing, located = self.failing, self.located
        analysis = Analysis(
            version=version_line(checker.iree),
            conclusion=located.conclusion if located.last_good or located.first_bad else "",
            details=tuple(filter(None, [located.symptom, *located.hazards, located.note])),
            llvm_pass=str(located.llvm_pass or ""),
            config=located.config,
            warnings=located.warnings,
            command=located.excerpt.command if located.excerpt else None,
        )
        record = self.recorded_in(case_record(checker, failing.flags, failing.outcome))
        return {
            **case_files(checker, failing.case, failing.flags, failing.outcome),
            **self.front_end_files(checker),
            RECORD_FILE: record_text(record),
            **{name: text.encode(errors="replace") for name, text in located.files.items()},
            ANALYSIS_FILE: msgspec.json.format(msgspec.json.encode(analysis)) + b"\n",
        }


def examine(checker: Checker, failing: Failing, *, pretty: bool = True) -> Examination:
    located = find_pass(checker, failing, _LOCATE_SECONDS, pretty=pretty)
    return Examination.of(checker, failing, located)


def find_pass(
    checker: Checker, failing: Failing, seconds: float, *, pretty: bool = False
) -> PassBisection:
    """As `locate`, for a failure that must be reported whether or not its pass is found."""
    # A compile that hangs is not waited for a second time.
    if failing.outcome.verdict is Verdict.TIMEOUT and failing.outcome.failed_to_compile:
        return PassBisection(failing.outcome)
    try:
        return locate(checker, failing, seconds, pretty=pretty)
    except (UserError, OSError):
        raise
    except Exception as error:  # A broken compiler prints IR that nothing has met before.
        note = f"mlirfuzz failed to bisect the passes; `bisect-passes` shows how: {error!r}"
        return PassBisection(failing.outcome, note=note)


def guilty_pass(located: PassBisection) -> str:
    """The pass after which the IR was seen to be wrong. One that merely fails may be innocent."""
    if located.wrong_from_the_start:
        return f"{located.first_bad} or earlier"
    return located.culprit if located.culprit and located.symptom else ""


def find_cures(
    checker: Checker, failing: Failing, among: Container[str] | None = None
) -> frozenset[str] | None:
    """The flag sets under which a steady failure at run time is gone. `None` for other failures.

    A compiler's diagnostic says more than its cures would, and a flaky result may pass by luck.
    """
    outcome, case = failing.outcome, failing.case.only(failing.outcome.input_set)
    if outcome.failed_to_compile or outcome.rate or outcome.verdict is Verdict.TIMEOUT:
        return None

    def cures(flag_set: FlagSet) -> bool:
        flags = override(failing.flags, flag_set.flags)
        usable = not checker.refusal(flags)
        return usable and checker.check([case], flags).outcomes[case].verdict.ran_cleanly

    sets = relevant_sets(checker, case)
    if among is None:
        sets = [x for x in sets if x.weight >= _LEAST_CURE_WEIGHT]
    return frozenset(x.name for x in sets if (among is None or x.name in among) and cures(x))
