"""When two failures are the same: one type for what is known of each, and one table of rules.

A stack or a verifier's message identifies its bug by itself. A wrong result, or a message that many
bugs end in, is identified only by further evidence: what it needs, what cures it, and its pass.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple, Self

from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.program.traits import COMMON, DETAILS, DTYPES, SIZES, Traits
from mlirfuzz.toolchain.diagnostics import is_vague
from mlirfuzz.toolchain.flags import Flags, flag_name

# The share of their cures that two failures must have in common.
_SHARED_CURES = 0.5


class Question(Flag):
    """What is asked about two failures. The more that hangs on a yes, the more it takes."""

    VARIANT = auto()
    """Does an edited case, or the case under other flags, still fail in the same way?"""
    RELEASE = auto()
    """Does the case fail in the same way on another IREE, whose messages may differ?"""
    COUNT = auto()
    """May a failure be counted under one that was shrunk, without being shrunk itself?"""
    GROUP = auto()
    """Are two shrunk failures one finding?"""
    KNOWN = auto()
    """Is a failure a bug that is on record, so that it does not fail the run?"""


class Symptom(NamedTuple):
    """How a failure looks. All wrong results look alike."""

    verdict: Verdict
    signature: str

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        if outcome.verdict.is_wrong_result:
            return cls(Verdict.MISMATCH, "")
        return cls(outcome.as_regression().verdict, outcome.signature)

    @property
    def identifies_bug(self) -> bool:
        in_compiler = self.verdict in (Verdict.COMPILE_ERROR, Verdict.COMPILE_CRASH)
        return in_compiler and not is_vague(self.signature)


@dataclass(frozen=True)
class Evidence:
    """What is known of a failure. All but its outcome may be missing."""

    outcome: Outcome
    target: str = ""
    flags: Flags = ()
    """Those beyond the target's own."""
    suspects: Flags = ()
    """The flags without which it did not fail."""
    traits: Traits = frozenset()
    minimal: bool = False
    """The shrinker could remove nothing more, so the failure needs all of its traits."""
    cures: frozenset[str] | None = None
    """The flag sets under which it passes, if any were tried."""
    guilty_pass: str = ""
    """The pass after which its IR is first wrong, if that was found."""
    digest: str = ""
    """Of its IR and inputs."""
    predates_evidence: bool = False
    """It is from a run store of format 1, which kept nothing to test a known bug against."""

    @property
    def symptom(self) -> Symptom:
        return Symptom.of(self.outcome)


@dataclass(frozen=True)
class Rule:
    """`holds` is given the failure to compare with, and then the failure in question."""

    name: str
    answers: Question
    holds: Callable[[Evidence, Evidence], bool]


def matching_rule(question: Question, first: Evidence, other: Evidence) -> Rule | None:
    """The first rule by which `other` is the same failure as `first`."""
    if first.guilty_pass and other.guilty_pass and first.guilty_pass != other.guilty_pass:
        return None
    return next((x for x in RULES if question in x.answers and x.holds(first, other)), None)


def same_failure(first: Outcome, other: Outcome, question: Question = Question.VARIANT) -> bool:
    """For failures of which only the outcomes are known."""
    return matching_rule(question, Evidence(first), Evidence(other)) is not None


# The same case, or an edit of it


def _same_symptom(first: Evidence, other: Evidence) -> bool:
    return first.symptom == other.symptom


def _same_verdict(first: Evidence, other: Evidence) -> bool:
    return first.symptom.verdict is other.symptom.verdict


def _overrun(first: Evidence, other: Evidence) -> bool:
    """An access outside a buffer gives a wrong result or a crash, as the heap happens to lie."""
    outcomes = first.outcome, other.outcome
    return any(x.guarded for x in outcomes) and all(x.verdict.may_be_overrun for x in outcomes)


# A failure that has not been shrunk


def _counts_by_diagnostic(first: Evidence, other: Evidence) -> bool:
    """A case that fails under fewer flags is worth shrinking, for the better report."""
    no_plainer = bool(other.suspects) or set(first.flags) <= set(other.flags)
    return _identifying_diagnostic(first, other) and no_plainer


def _counts_by_needs(first: Evidence, other: Evidence) -> bool:
    has_all = set(first.flags) <= set(other.flags) and first.traits <= other.traits
    blames_others = other.suspects and set(other.suspects).isdisjoint(first.flags)
    alike = first.target == other.target and _same_symptom(first, other)
    return alike and has_all and not blames_others and not first.symptom.identifies_bug


# Two shrunk failures


def _identifying_diagnostic(first: Evidence, other: Evidence) -> bool:
    return _same_symptom(first, other) and first.symptom.identifies_bug


def _same_pass(first: Evidence, other: Evidence) -> bool:
    """One pass can have several bugs, so the programs must need the same traits too.

    Common traits say so little that the target and the flags must then agree as well.
    """
    if not (first.guilty_pass or other.guilty_pass) or _blamed_pass(first) != _blamed_pass(other):
        return False
    return _core(first) == _core(other) and (bool(_rare(first)) or _same_setting(first, other))


def _same_message_and_needs(first: Evidence, other: Evidence) -> bool:
    """The types and sizes of a case decide which pass is the first to notice broken IR."""
    if not _compile_failures(first, other) or _message(first) != _message(other):
        return False
    if not _same_symptom(first, other):
        return _features(first) == _features(other)
    return _core(first) == _core(other) or _nested(_features(first), _features(other))


def _same_failing_pass_and_needs(first: Evidence, other: Evidence) -> bool:
    same_pass = "" != first.outcome.failing_pass == other.outcome.failing_pass
    # A pass that only a flag brings in is a small one, which is less likely to have two bugs.
    nested = bool(first.flags) and _nested(_features(first), _features(other))
    return (
        _compile_failures(first, other) and same_pass and (_core(first) == _core(other) or nested)
    )


def _same_needs_and_cures(first: Evidence, other: Evidence) -> bool:
    if first.outcome.failed_to_compile or not _same_symptom(first, other):
        return False
    if not _same_setting(first, other) or not _similar_cures(first, other):
        return False
    # What the shrinker could not remove is needed, and so points to another bug.
    fewer, more = sorted((first, other), key=lambda x: len(x.traits - DETAILS))
    if not more.minimal and fewer.traits - DETAILS <= more.traits:
        return True
    return _core(first) == _core(other) and _nested(first.traits & DTYPES, other.traits & DTYPES)


# A bug on record


def may_share_pass(known: Evidence, found: Evidence) -> bool:
    """Whether a failure is the known bug, should their guilty passes agree."""
    # That a pass once failed to compile something says nothing of the results that it gives.
    blamed = _blamed_pass(known) if found.outcome.failed_to_compile else known.guilty_pass
    has_flags = _behaviour_flags(known.flags) <= _behaviour_flags(found.flags)
    on_target = bool(_rare(known)) or known.target == found.target
    return (
        bool(blamed and _core(known)) and has_flags and on_target and _core(known) <= found.traits
    )


def _could_be(known: Evidence, found: Evidence) -> bool:
    """Whether a failure looks like the known bug, and has all that the bug needs."""
    needed, suspects = _behaviour_flags(known.flags), _behaviour_flags(found.suspects)
    return (
        known.target == found.target
        and _same_symptom(known, found)
        and needed <= _behaviour_flags(found.flags)
        and not (suspects and suspects.isdisjoint(needed))
        and known.traits - SIZES <= found.traits
    )


def cures_to_try(known: Evidence, found: Evidence) -> frozenset[str]:
    """The flag sets that would show a failure at run time to be the known bug."""
    worth_trying = not found.outcome.failed_to_compile and _could_be(known, found)
    return known.cures if known.cures and worth_trying else frozenset()


def _same_pass_as_known(known: Evidence, found: Evidence) -> bool:
    same = _same_pass(known, found) if found.minimal else found.guilty_pass == _blamed_pass(known)
    return same and may_share_pass(known, found)


def _same_case(known: Evidence, found: Evidence) -> bool:
    same = "" != known.digest == found.digest
    both_examined = found.minimal and known.cures is not None and found.cures is not None
    return (
        same and _could_be(known, found) and (not both_examined or _evidence_agrees(known, found))
    )


def _same_smallest_case(known: Evidence, found: Evidence) -> bool:
    same = found.minimal and known.traits == found.traits
    return same and _could_be(known, found) and _evidence_agrees(known, found)


def _cured_alike(known: Evidence, found: Evidence) -> bool:
    cures = cures_to_try(known, found)
    needs_more = found.minimal and not _rare(found) <= _rare(known)
    return (
        bool(cures)
        and not needs_more
        and len(cures & (found.cures or set())) >= _SHARED_CURES * len(cures)
    )


def _same_message_as_known(known: Evidence, found: Evidence) -> bool:
    in_compiler = found.outcome.failed_to_compile and bool(known.traits)
    return in_compiler and _could_be(known, found)


def _known_when_stored(known: Evidence, found: Evidence) -> bool:
    return found.predates_evidence and _could_be(known, found)


RULES = (
    Rule("same symptom", Question.VARIANT, _same_symptom),
    Rule("same verdict", Question.RELEASE, _same_verdict),
    Rule("overrun", Question.RELEASE, _overrun),
    Rule("same diagnostic", Question.COUNT, _counts_by_diagnostic),
    Rule("has what it needs", Question.COUNT, _counts_by_needs),
    Rule("same diagnostic", Question.GROUP | Question.KNOWN, _identifying_diagnostic),
    Rule("same pass", Question.GROUP, _same_pass),
    Rule("same message and needs", Question.GROUP, _same_message_and_needs),
    Rule("same failing pass and needs", Question.GROUP, _same_failing_pass_and_needs),
    Rule("same needs and cures", Question.GROUP, _same_needs_and_cures),
    Rule("same pass", Question.KNOWN, _same_pass_as_known),
    Rule("same case", Question.KNOWN, _same_case),
    Rule("same smallest case", Question.KNOWN, _same_smallest_case),
    Rule("same cures", Question.KNOWN, _cured_alike),
    Rule("same message and needs", Question.KNOWN, _same_message_as_known),
    Rule("known when it was stored", Question.KNOWN, _known_when_stored),
)


def _compile_failures(first: Evidence, other: Evidence) -> bool:
    both = first.outcome.failed_to_compile and other.outcome.failed_to_compile
    return both and _same_setting(first, other)


def _same_setting(first: Evidence, other: Evidence) -> bool:
    """Whether both need the same flags, on one target."""
    ours, theirs = _behaviour_flags(first.flags), _behaviour_flags(other.flags)
    return first.target == other.target and bool(ours) == bool(theirs) and _nested(ours, theirs)


def _behaviour_flags(flags: Flags) -> frozenset[str]:
    """The flags less those that name a machine: which machine shows a bug varies with the case."""
    return frozenset(flag for flag in flags if "-target-cpu" not in flag_name(flag))


def _similar_cures(first: Evidence, other: Evidence) -> bool:
    ours, theirs = first.cures or frozenset(), other.cures or frozenset()
    return len(ours & theirs) >= _SHARED_CURES * len(ours | theirs)


def _evidence_agrees(known: Evidence, found: Evidence) -> bool:
    """Whether they have the same pass, and either like cures or no cures that could be tried."""
    tried_alike = (known.cures is None) == (found.cures is None)
    return tried_alike and _similar_cures(known, found) and known.guilty_pass == found.guilty_pass


def _blamed_pass(evidence: Evidence) -> str:
    """Passes fail for many reasons, so a failing pass is blamed only if it takes a rare trait."""
    telling = evidence.symptom.identifies_bug and _rare(evidence)
    return evidence.guilty_pass or (evidence.outcome.failing_pass if telling else "")


def _features(evidence: Evidence) -> Traits:
    return evidence.traits - DTYPES - SIZES


def _rare(evidence: Evidence) -> Traits:
    return evidence.traits - DETAILS - COMMON


def _core(evidence: Evidence) -> Traits:
    """Its rare traits, whichever op they come with. If it has none, the common traits must do."""
    return _rare(evidence) or evidence.traits - DETAILS


def _nested(one: frozenset[str], other: frozenset[str]) -> bool:
    return one <= other or other <= one


def _message(evidence: Evidence) -> str:
    return evidence.outcome.signature.removeprefix(f"{evidence.outcome.failing_pass}: ")
