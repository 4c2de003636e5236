"""How many cases to put in a module.

A larger module spreads a compile's fixed cost further, but a failure in code generation wastes all
of it. The sum of the two is least at a size that goes with the inverse square root of the failure
rate. That rate runs from none to half, with the target, the release and the flags, so it is learnt.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from mlirfuzz.cases.case import GeneratedCase
from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.generate.options import STORAGE_TYPES
from mlirfuzz.program.edit import extent_names
from mlirfuzz.toolchain.diagnostics import Failure
from mlirfuzz.toolchain.flags import Flags, flag_value, without_llvm_options

CASES_PER_MODULE = 48
# What a compile costs before its first case, counted in cases.
_FIXED_COST = 4
# A rate starts from a broader one, which counts for as much as this many cases.
_PRIOR_CASES = 64
_FIRST_RATE = 0.01


class _Kind(NamedTuple):
    """Cases that are taken to fail at one rate. `flags` is `None` for all flags together."""

    risky: bool
    flags: Flags | None = None


class ModuleSizes:
    def __init__(self) -> None:
        self._cases: Counter[_Kind] = Counter()
        self._failures: Counter[_Kind] = Counter()

    def batches(
        self, cases: Sequence[GeneratedCase], flags: Flags
    ) -> Iterator[Sequence[GeneratedCase]]:
        """A batch has one dialect, since IREE converts a whole module from one front end."""
        for dialect in Dialect:
            if alike := [case for case in cases if case.dialect is dialect]:
                yield from self._batches(alike, flags)

    def _batches(
        self, cases: Sequence[GeneratedCase], flags: Flags
    ) -> Iterator[Sequence[GeneratedCase]]:
        """Each batch is sized by the failures noted so far, and the riskier cases are apart."""
        if flag_value(flags, "--compile-to"):
            yield from split(cases, CASES_PER_MODULE)
            return
        for risky in False, True:
            left = [case for case in cases if _is_risky(case) == risky]
            while left:
                batch = split(left, self._best_size(_kinds(risky, flags)))[0]
                del left[: len(batch)]
                self._cases.update(dict.fromkeys(_kinds(risky, flags), len(batch)))
                yield batch

    def note_failure(self, case: GeneratedCase, flags: Flags, failure: Failure) -> None:
        if not failure.is_early and not flag_value(flags, "--compile-to"):
            self._failures.update(_kinds(_is_risky(case), flags))

    def _best_size(self, kinds: Sequence[_Kind]) -> int:
        rate = _FIRST_RATE
        for kind in kinds:
            rate = (self._failures[kind] + rate * _PRIOR_CASES) / (self._cases[kind] + _PRIOR_CASES)
        return min(round(sqrt(_FIXED_COST / rate)), CASES_PER_MODULE)


def split(cases: Sequence[GeneratedCase], most: int) -> tuple[tuple[GeneratedCase, ...], ...]:
    """The fewest runs of at most `most` cases, as nearly equal as can be."""
    parts = -(-len(cases) // most)
    edges = [len(cases) * part // parts for part in range(parts)] + [len(cases)]
    return tuple(tuple(cases[start:stop]) for start, stop in pairwise(edges))


def _kinds(risky: bool, flags: Flags) -> tuple[_Kind, _Kind]:
    """The broader one first."""
    return _Kind(risky), _Kind(risky, without_llvm_options(flags))


def _is_risky(case: GeneratedCase) -> bool:
    """Dynamic shapes and emulated types fail late far more often than the rest."""
    emulated_types = any(node.type.dtype in STORAGE_TYPES for node in case.program.all_nodes())
    return emulated_types or bool(extent_names(case.program))
