"""What a sweep checks. It follows from the settings alone, whoever works on which part."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from random import Random

from mlirfuzz.campaign.idle_sets import restates_defaults
from mlirfuzz.campaign.nearby import kernel_case, nearby_kernel
from mlirfuzz.campaign.settings import BLOCK
from mlirfuzz.cases.case import ProgramCase
from mlirfuzz.cases.configs import configured_case
from mlirfuzz.cases.dialect_mix import LINALG_ONLY, DialectMix
from mlirfuzz.cases.kernels import ModelKernel
from mlirfuzz.cases.supply import cases_at_once, supply_case, supply_program
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.kept import kept_checker
from mlirfuzz.errors import UserError
from mlirfuzz.generate.options import GeneratorOptions
from mlirfuzz.program.model import Program
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.target import CannotRun, Target
from mlirfuzz.toolchain.catalog import DEFAULT, FlagSet, flag_sets
from mlirfuzz.toolchain.flags import Flags, override, without_llvm_options
from mlirfuzz.toolchain.releases import Iree

# When the user names none, a block is checked under the default and this many sets of each kind:
# LLVM's options alone, which share most of the default's work; IREE's flags, which cost a whole
# compile; and those that act early, which cost that only for the cases that they change.
_SETS_PER_BLOCK = 2, 1, 2
# How many turns a set has in a round.
_TURNS_PER_WEIGHT, _MOST_TURNS = 2, 200


@dataclass(frozen=True)
class Plan:
    """`flags` go into every check. With `exhaustive`, every case meets every flag set.

    With `configs`, each case carries a lowering config that was drawn for the target. With
    `kernels`, the cases are those and their neighbours.
    """

    iree: Iree
    target: Target
    timeout: float
    seed: int
    generator_options: GeneratorOptions
    flag_sets: tuple[FlagSet, ...]
    exhaustive: bool
    flags: Flags = ()
    configs: bool = False
    kernels: tuple[ModelKernel, ...] = ()
    dialects: DialectMix = LINALG_ONLY

    def checker(self) -> Checker:
        return kept_checker(self.iree, self.target, self.timeout)

    def case(self, index: int) -> ProgramCase:
        if self.kernels:
            return kernel_case(self._rng(index), self.kernels, self.generator_options.dtypes, index)
        if self.configs:
            return configured_case(
                self.checker(), self.flags, self.generator_options, self.seed, index
            )
        return supply_case(
            self._rng(index), self.generator_options, index, self.iree, self.dialects
        )

    @property
    def cases_at_once(self) -> int:
        """How many cases one worker may hold in memory together."""
        return cases_at_once(self.generator_options, [kernel.elements for kernel in self.kernels])

    def flags_of(self, flag_set: FlagSet) -> Flags:
        return override(flag_set.flags, self.flags)

    def sets_for(self, block: int) -> list[FlagSet]:
        if self.exhaustive:
            return list(self.flag_sets)
        programs = [self.program(index) for index in range(block * BLOCK, (block + 1) * BLOCK)]
        others = [x for x in self.flag_sets if x.name != DEFAULT and any(map(x.affects, programs))]
        kinds = (
            [x for x in others if not without_llvm_options(x.flags)],
            [x for x in others if without_llvm_options(x.flags) and not x.early],
            [x for x in others if x.early],
        )
        drawn = (
            flag_set
            for kind, count in zip(kinds, _SETS_PER_BLOCK, strict=True)
            for turn in range(block * count, (block + 1) * count)
            if (flag_set := self._taker(kind, turn))
        )
        return [*(x for x in self.flag_sets if x.name == DEFAULT), *dict.fromkeys(drawn)]

    def _taker(self, sets: Sequence[FlagSet], turn: int) -> FlagSet | None:
        """The set that has a turn. A set that changes nothing on this compiler passes it on."""
        while sets:
            dealt = self._dealt(sets, turn)
            if not restates_defaults(self.checker(), dealt.flags, self.flags):
                return dealt
            sets = [flag_set for flag_set in sets if flag_set != dealt]
        return None

    def _dealt(self, sets: Sequence[FlagSet], turn: int) -> FlagSet:
        """Sets take turns in rounds, the heavier ones sooner and more often.

        A round gives every set one turn before it gives any a second, since the first turn of a
        set finds the bugs that it brings most often.
        """
        per_weight = min(_TURNS_PER_WEIGHT, _MOST_TURNS / max(x.weight for x in sets))
        turns = [(x, nth) for x in sets for nth in range(ceil(per_weight * x.weight))]
        number, position = divmod(turn, len(turns))

        def order(pair: tuple[FlagSet, int]) -> tuple[bool, float]:
            flag_set, nth = pair
            rng = Random(f"{self.seed} round {number} {flag_set.name} {nth}")
            return (True, rng.random()) if nth else (False, rng.expovariate(flag_set.weight))

        return sorted(turns, key=order)[position][0]

    def program(self, index: int) -> Program:
        if self.kernels:
            return nearby_kernel(
                self._rng(index), self.kernels, self.generator_options.dtypes, index
            ).program
        return supply_program(
            self._rng(index), self.generator_options, index, self.iree, self.dialects
        )

    def _rng(self, index: int) -> Random:
        return Random(f"{self.seed} case {index}")


def choose_flag_sets(
    setup: Setup, names: Sequence[str], files: Sequence[Path], flags: Flags
) -> tuple[tuple[FlagSet, ...], dict[str, str]]:
    """The flag sets to use, and why each of the others is skipped. No `names` means any."""
    setup.require(flags)
    catalog = flag_sets(setup.target.family, files)
    for name in set(names) - {*catalog, "all"}:
        raise UserError(f"unknown flag set '{name}'; `mlirfuzz list flag-sets` shows them")
    if not names:
        wanted = [x for x in catalog.values() if x.weight > 0]
    else:
        wanted = [catalog[name] for name in (catalog if "all" in names else dict.fromkeys(names))]
    reasons = {x.name: obstacle(setup, x, flags, must_run=not names) for x in wanted}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    if len(skipped) == len(wanted):
        raise UserError("; ".join(f"flag set {name}: {why}" for name, why in skipped.items()))
    return tuple(x for x in wanted if x.name not in skipped), skipped


def obstacle(setup: Setup, flag_set: FlagSet, flags: Flags, *, must_run: bool) -> str | None:
    """Why a flag set cannot be used here, if it cannot."""
    together = override(flag_set.flags, flags)
    if reason := setup.refusal(together):
        return f"this IREE rejects it: {reason}"
    devices = setup.devices(together)
    if must_run and isinstance(devices, CannotRun):
        # Where nothing can run, compiling is all that there is to test.
        return None if isinstance(setup.devices(flags), CannotRun) else devices.reason
    return None
