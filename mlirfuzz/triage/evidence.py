"""What is known of a failure, and when two failures are taken for one bug.

A `Sighting` is a failure as the sweep met it. Shrinking one gives a `Diagnosis`: the flags and
the traits that it needs. A stack or a verifier's message tells its bug by itself. A wrong result,
or a message that many bugs end in, is told only by what it needs.
"""

from dataclasses import dataclass
from typing import NamedTuple

from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.toolchain.diagnostics import is_vague
from mlirfuzz.toolchain.flags import Flags, flag_name
from mlirfuzz.triage.traits import ARITHMETIC, DTYPES, KINDS, NARROW_FLOATS, SIZES, Traits

# The share of their cures that two wrong results must have in common to be one bug.
_LIKE_CURES = 0.5
# The shrinker is often left with these although the bug does not need them.
_DETAILS = DTYPES | SIZES | {"strided", "dilated", "several reductions"}
_COMMON = KINDS | {"dynamic", "broadcast", "transpose"}


class Place(NamedTuple):
    """Which check of a sweep. Grouping goes by this order, and never by that of arrival."""

    case: int
    target: str
    flag_set: str


class Symptom(NamedTuple):
    verdict: Verdict
    signature: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Symptom":
        if outcome.verdict.is_wrong_result:
            return cls(Verdict.MISMATCH, "")
        return cls(outcome.verdict, outcome.signature)

    @property
    def tells_its_bug(self) -> bool:
        in_compiler = self.verdict in (Verdict.COMPILE_ERROR, Verdict.COMPILE_CRASH)
        return in_compiler and not is_vague(self.signature)


@dataclass(frozen=True)
class Sighting:
    """`flags` are those beyond the target's own, and without `suspects` it did not fail so.

    `repeats` are the other checks in which the same case failed in the same way. If it fails only
    in one function with others, `company` numbers all of them.
    """

    place: Place
    flags: Flags
    outcome: Outcome
    traits: Traits
    suspects: Flags = ()
    repeats: tuple[Place, ...] = ()
    company: tuple[int, ...] = ()

    @property
    def cases(self) -> tuple[int, ...]:
        return self.company or (self.place.case,)

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.outcome)


@dataclass(frozen=True)
class Diagnosis:
    """A shrunk failure. `form` describes its program, whose traits are `needs`.

    `cures` names the flag sets under which a wrong result is right, if those were tried.
    It is not `minimal` if the shrinker ran out of time.
    """

    target: str
    flags: Flags
    outcome: Outcome
    needs: Traits
    form: str = ""
    cures: frozenset[str] | None = None
    minimal: bool = True

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.outcome)


def explains(diagnosis: Diagnosis, sighting: Sighting, needs: Traits) -> bool:
    """Whether a sighting with the same symptom has the flags, and the `needs`, of the diagnosis."""
    if sighting.symptom.tells_its_bug:
        # A sighting under the defaults is worth shrinking for the better report that it makes.
        return bool(sighting.suspects) or set(diagnosis.flags) <= set(sighting.flags)
    return (
        diagnosis.target == sighting.place.target
        and set(diagnosis.flags) <= set(sighting.flags)
        and not (sighting.suspects and set(sighting.suspects).isdisjoint(diagnosis.flags))
        and needs <= sighting.traits
    )


def same_bug(one: Diagnosis, other: Diagnosis) -> bool:
    if one.symptom == other.symptom and one.symptom.tells_its_bug:
        return True
    if not _same_setting(one, other):
        return False
    if one.symptom == other.symptom and not one.outcome.failed_to_compile:
        return _same_at_run_time(one, other)
    if not (one.outcome.failed_to_compile and other.outcome.failed_to_compile):
        return False
    # The types and sizes of a case decide which check is the first to notice broken IR.
    ours, theirs = (x.needs - DTYPES - SIZES for x in (one, other))
    same_core = _core(one) == _core(other)
    if one.symptom == other.symptom:
        return same_core or _nested(ours, theirs) or bool(one.needs & other.needs & NARROW_FLOATS)
    if one.outcome.failing_pass and one.outcome.failing_pass == other.outcome.failing_pass:
        # A pass that only a flag brings in is a small one, which is less likely to have two bugs.
        return same_core or (bool(one.flags) and _nested(ours, theirs))
    return ours == theirs and _message(one.outcome) == _message(other.outcome)


def recognizes(known: Diagnosis, found: Diagnosis) -> bool:
    """As `same_bug`, but stricter: to take a new bug for a known one would hide it."""
    if found.outcome.failed_to_compile and found.symptom.tells_its_bug:
        return same_bug(known, found)
    if known.symptom != found.symptom or not _same_setting(known, found):
        return False
    smaller = found.needs <= known.needs and found.needs & NARROW_FLOATS
    return known.needs - SIZES <= found.needs or bool(smaller)


def _same_at_run_time(one: Diagnosis, other: Diagnosis) -> bool:
    ours, theirs = one.cures or frozenset(), other.cures or frozenset()
    if len(ours & theirs) < _LIKE_CURES * len(ours | theirs):
        return False
    if one.needs & other.needs & NARROW_FLOATS:
        return True  # A faulty conversion shows in whichever op has the type.
    if _core(one) == _core(other):
        return True
    # What the shrinker could not remove is needed, and so points to another bug.
    fewer, more = sorted((one, other), key=lambda x: len(x.needs - _DETAILS))
    same_arithmetic = one.needs & ARITHMETIC == other.needs & ARITHMETIC
    alike = not more.minimal or bool(ours and ours == theirs and same_arithmetic)
    return alike and fewer.needs - _DETAILS <= more.needs


def _core(diagnosis: Diagnosis) -> Traits:
    """Its rare traits, whichever op they come with. If it has none, the common ones must do."""
    needs = diagnosis.needs - _DETAILS
    return needs - _COMMON or needs


def _same_setting(one: Diagnosis, other: Diagnosis) -> bool:
    """Whether both need the same flags. Which CPU it takes to show a bug varies with the case."""
    ours, theirs = (
        {flag for flag in x.flags if "-target-cpu" not in flag_name(flag)} for x in (one, other)
    )
    return one.target == other.target and bool(ours) == bool(theirs) and _nested(ours, theirs)


def _nested(one: set[str] | Traits, other: set[str] | Traits) -> bool:
    return one <= other or other <= one


def _message(outcome: Outcome) -> str:
    return outcome.signature.removeprefix(f"{outcome.failing_pass}: ")
