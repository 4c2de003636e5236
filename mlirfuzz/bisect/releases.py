"""Finding the release of IREE that broke a case, and the one that fixed it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mlirfuzz.bisect.search import Answer, answer, outward
from mlirfuzz.bisect.trial import Trials, try_case
from mlirfuzz.cases.case import Case, ReadableCase
from mlirfuzz.cases.outcome import Failing, Outcome, Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.same_failure import Question, same_failure
from mlirfuzz.errors import UserError
from mlirfuzz.targets.target import Target
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import find_iree, release_order

_RELEASES = ("20240724.964", "20240828.999", "20241104.1068", "2.9.0")
_NEWEST_MINOR = 14


@dataclass(frozen=True)
class ReleaseBisection:
    """`outcomes` has the releases tried, oldest first, and the search set out from `start`.

    The case fails from `oldest_bad` to `newest_bad`, and passes on `last_good` and `next_good`.
    `first_bad` and `fixed_in` are known only if no release between those could not be judged.
    """

    outcomes: dict[str, Outcome]
    answers: dict[str, Answer] = field(default_factory=dict)
    start: str | None = None
    last_good: str | None = None
    oldest_bad: str | None = None
    newest_bad: str | None = None
    next_good: str | None = None
    first_bad: str | None = None
    fixed_in: str | None = None


def known_releases(installed: str) -> list[str]:
    """The stable releases, oldest first, up to the installed one if that is newer than we know."""
    major, minor, *_ = release_order(installed)
    newest = max(_NEWEST_MINOR, minor - 1 if major == 3 else 0)
    return [*_RELEASES, *(f"3.{number}.0" for number in range(newest + 1))]


def bisect_releases(
    releases: Sequence[str], starts: Sequence[str], check: Callable[[str, str | None], Outcome]
) -> ReleaseBisection:
    """Set out from the first of `starts` that fails. `check` is told which, once it is known."""
    outcomes: dict[str, Outcome] = {}

    def outcome(release: str, start: str | None) -> Outcome:
        if release not in outcomes:
            outcomes[release] = check(release, start)
        return outcomes[release]

    start = next((x for x in starts if outcome(x, None).verdict.is_bug), None)
    if start is None:
        return ReleaseBisection({x: outcomes[x] for x in releases if x in outcomes})
    original = outcomes[start]
    # Now that there is a failure to keep to, flags and spellings may be adapted for these.
    outcomes = {x: y for x, y in outcomes.items() if y.verdict is not Verdict.UNSUPPORTED}

    def ask(position: int) -> Answer:
        return answer(original, outcome(releases[position], start), Question.RELEASE)

    def edge(stop: int) -> tuple[str | None, str, bool]:
        good, bad = outward(releases.index(start), stop, ask)
        if good is None:
            return None, releases[bad], False
        between = range(min(good, bad) + 1, max(good, bad))
        return releases[good], releases[bad], Answer.UNKNOWN not in map(ask, between)

    last_good, oldest_bad, broke = edge(0)
    next_good, newest_bad, fixed = edge(len(releases) - 1)
    tried = {x: outcomes[x] for x in releases if x in outcomes}
    answers = {release: answer(original, found) for release, found in tried.items()}
    edges = last_good, oldest_bad, newest_bad, next_good
    return ReleaseBisection(
        tried, answers, start, *edges, oldest_bad if broke else None, next_good if fixed else None
    )


def newest_first(releases: Sequence[str]) -> list[str]:
    """Every other release and then the rest, since most bugs outlast one and installs are slow."""
    return [*releases[::-2], *releases[-2::-2]]


class Releases:
    """Checks one case on any release, which is installed when it is first asked about."""

    def __init__(self, case: Case, flags: Flags, target: Target, timeout: float) -> None:
        self.case = case
        self.flags = flags
        self.target = target
        self.timeout = timeout
        self.outcomes: dict[str, Outcome] = {}
        self.start = ""

    def check(self, release: str, start: str | None) -> Outcome:
        try:
            with Checker(find_iree(release), self.target, self.timeout) as checker:
                self.start = start or ""
                self.outcomes[release] = self._check(checker)
        except UserError as error:  # It has no wheel for this Python, say, or lacks the target.
            return Outcome(Verdict.UNSUPPORTED, str(error))
        return self.outcomes[release]

    def _check(self, checker: Checker) -> Outcome:
        if not self.start:
            return try_case(checker, self.case, self.flags)
        outcome, devices = self._adapted(checker), checker.devices(())
        unguarded = isinstance(devices, tuple) and not devices[-1].guard
        if outcome.verdict.ran_cleanly and self.outcomes[self.start].guarded and unguarded:
            return Outcome(Verdict.UNSUPPORTED, "its runtime cannot be given guard pages")
        return outcome

    def _adapted(self, checker: Checker) -> Outcome:
        """With the flags and in the spelling that this release takes."""
        flags, patient = self.flags, self.outcomes[self.start].rate is not None
        if checker.refusal(flags):
            flags = tuple(
                flag
                for flag in flags
                if not checker.refusal((flag,)) or flag in self._essentials.flags
            )
        outcome = try_case(checker, self.case, flags, patient=patient)
        if outcome.verdict is Verdict.UNSUPPORTED and self._essentials.case is not self.case:
            return try_case(checker, self._essentials.case, flags, patient=patient)
        return outcome

    @cached_property
    def _essentials(self) -> Failing:
        """The flags that the failure needs, and our own rendering if that fails too.

        A release that lacks one of the other flags, or the file's syntax, can still be judged.
        """
        original, case = self.outcomes[self.start], self.case
        with Checker(find_iree(self.start), self.target, self.timeout) as checker:
            flags = Trials(checker, Failing(case, self.flags, original)).fewest(self.flags)
            rendered = case.rendered() if isinstance(case, ReadableCase) else None
            if rendered and same_failure(original, checker.confirm(rendered, self.flags)):
                case = rendered
        return Failing(case, flags, original)
