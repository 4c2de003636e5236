"""A sweep's settings, made ready for work: a plan for each target, and the IREE to compare with."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import msgspec

from mlirfuzz.campaign.plan import Plan, choose_flag_sets
from mlirfuzz.campaign.settings import Settings, Shard
from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.configs import require_configs
from mlirfuzz.cases.dialect_mix import LINALG_ONLY, DialectMix, dialect_mix
from mlirfuzz.cases.flag_files import gather_flag_files
from mlirfuzz.cases.kernels import ModelKernel, model_files, read_kernels
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.supply import open_generator_options, usual_count
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.kept import kept_checker
from mlirfuzz.errors import UserError
from mlirfuzz.generate.descriptors import read_shapes
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Element
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.setup import Setup
from mlirfuzz.targets.support import elementwise_probe
from mlirfuzz.targets.target import CannotRun
from mlirfuzz.toolchain.catalog import DEFAULT, flag_sets
from mlirfuzz.toolchain.flags import Flags
from mlirfuzz.toolchain.releases import Iree, find_iree
from mlirfuzz.triage.known import Known

_USUAL_SECONDS = 120.0
_CASES_PER_KERNEL = 6
# Enough cases that a change to the generator shows in them.
_FINGERPRINTED = 16


@dataclass(frozen=True)
class Campaign:
    """The plans have the same cases. `skipped` says why each flag set that is left out is.

    `unused_inputs` says the same of the lines of `--shapes` and the kernels of `--model`.
    """

    settings: Settings
    plans: tuple[Plan, ...]
    baseline: Iree | None
    skipped: dict[str, str]
    unused_inputs: tuple[str, ...] = ()
    known: Known = field(default_factory=dict)

    @property
    def iree(self) -> Iree:
        return self.plans[0].iree

    @property
    def most_workers(self) -> int | None:
        """How many workers may share this machine's devices, if any device sets a limit."""
        found = (Setup(x.iree, x.target, x.timeout).devices(x.flags) for x in self.plans)
        devices = (device for each in found if isinstance(each, tuple) for device in each)
        return min((x.most_workers for x in devices if x.most_workers), default=None)

    def plan(self, target: str) -> Plan:
        return next(plan for plan in self.plans if plan.target.name == target)

    def baseline_checker(self, plan: Plan) -> Checker | None:
        return kept_checker(self.baseline, plan.target, plan.timeout) if self.baseline else None

    def offered(self) -> Iterator[tuple[str, str, str]]:
        """Each target with every op, dtype and flag set that it may meet."""
        for plan in self.plans:
            target, generator_options = plan.target.name, plan.generator_options
            yield from ((target, "flag set", x.name) for x in plan.flag_sets)
            if not (generator_options.problems or generator_options.templates or plan.kernels):
                yield from ((target, "op", op.name) for op in generator_options.ops)
                yield from ((target, "dtype", dtype.value) for dtype in generator_options.dtypes)

    def fingerprint(self) -> str:
        """Equal wherever and whenever the same cases are drawn."""
        plan = self.plans[0]
        programs = map(
            plan.program, range(0 if plan.generator_options.templates else _FINGERPRINTED)
        )
        return hashlib.sha256(repr([plan.generator_options, *programs]).encode()).hexdigest()

    def sources(self) -> str:
        """A digest of the user's files: shapes, templates, the model and those that flags name."""
        generator_options, shapes = self.plans[0].generator_options, self.settings.shapes
        _, flag_files = gather_flag_files(self.settings.flags)
        contents = [
            Path(shapes).read_bytes() if shapes else b"",
            generator_options.templates,
            flag_files,
        ]
        if model := self.settings.model:
            contents += (hashlib.sha256(x.read_bytes()).digest() for x in model_files(Path(model)))
        return hashlib.sha256(msgspec.msgpack.encode(contents)).hexdigest()

    def on_this_machine(self) -> "Campaign":
        """The same campaign, with the tools that its settings name here."""
        iree, baseline = _tools(self.settings)
        plans = tuple(replace(plan, iree=iree) for plan in self.plans)
        return replace(self, plans=plans, baseline=baseline)


def prepare(settings: Settings) -> Campaign:
    shard = Shard.parse(settings.shard)
    targets = [find_target(name, settings.device) for name in dict.fromkeys(settings.targets)]
    iree, baseline = _tools(settings)
    shapes, templates = (Path(x) if x else None for x in (settings.shapes, settings.templates))
    generator_options = open_generator_options(
        iree, settings.ops, settings.dtypes, shapes, templates
    )
    kernels: tuple[ModelKernel, ...] = ()
    unused = read_shapes(shapes).skipped if shapes else ()
    if settings.model:
        if shapes or templates or settings.configs or settings.ops:
            raise UserError("--model cannot be used with --shapes, --templates, --configs or --ops")
        setup = Setup(iree, targets[0], settings.timeout)
        kernels, unused = read_kernels(Path(settings.model), setup, setup.adopt(settings.flags))
    if not settings.cases and not settings.seconds:
        cases = _CASES_PER_KERNEL * len(kernels) or usual_count(generator_options)
        seconds = None if cases else _USUAL_SECONDS
        settings = msgspec.structs.replace(settings, cases=cases, seconds=seconds)
    if settings.cases and not shard.share(settings.cases):
        raise UserError(f"{settings.cases} cases are too few for {shard.count} shards")
    files, wanted = list(map(Path, settings.flag_set_files)), settings.flag_sets
    if settings.configs:
        if len(targets) > 1:
            raise UserError("--configs takes one target, since a config is drawn for a chip")
        require_configs(Setup(iree, targets[0], settings.timeout), generator_options)
        # Most flag sets choose among pipelines, which a config has done already.
        wanted = wanted or (DEFAULT,)
    catalogs = [{*flag_sets(target.family, files), "all"} for target in targets]
    plans = []
    skipped: dict[str, str] = {}
    for target, catalog in zip(targets, catalogs, strict=True):
        # A set that only another of the targets has is left to that one.
        names = [x for x in wanted if x in catalog or not any(x in other for other in catalogs)]
        if wanted and not names:
            raise UserError(f"{target.name} has none of the flag sets {', '.join(wanted)}")
        setup = Setup(iree, target, settings.timeout)
        sets, left_out = choose_flag_sets(setup, names, files, settings.flags)
        where = f" on {target.name}" if len(targets) > 1 else ""
        skipped |= {name + where: reason for name, reason in left_out.items()}
        draw = (
            settings.seed,
            generator_options,
            sets,
            bool(names),
            settings.flags,
            settings.configs,
            kernels,
        )
        plans.append(Plan(iree, target, settings.timeout, *draw, _dialects(settings)))
        if baseline:
            _require_baseline(baseline, setup, settings.flags)
    return Campaign(settings, tuple(plans), baseline, skipped, unused)


def _dialects(settings: Settings) -> DialectMix:
    mix = dialect_mix(settings.dialects, keeps_core_ops=bool(settings.ops or settings.shapes))
    others = {
        "--templates": settings.templates,
        "--configs": settings.configs,
        "--model": settings.model,
    }
    option = next((name for name, given in others.items() if given), None)
    if option and mix.named not in ((), LINALG_ONLY.named):
        raise UserError(f"{option} cannot be used with a front end in --dialects")
    return LINALG_ONLY if option else mix


def _require_baseline(baseline: Iree, tested: Setup, flags: Flags) -> None:
    """A baseline that fails on everything would excuse every failure."""
    with Checker(baseline, tested.target, tested.timeout) as checker:
        checker.require(flags)
        if isinstance(tested.devices(flags), CannotRun):
            return
        copy = elementwise_probe(DType.I32, Element(0, DType.I32))
        outcome = checker.confirm(draw_case(Random(0), copy, [{}]), flags)
    if outcome.verdict is not Verdict.PASS:
        where = f"the baseline cannot copy a tensor on {tested.target.name}"
        raise UserError(f"{where}: {outcome.verdict}: {outcome.message}")


def _tools(settings: Settings) -> tuple[Iree, Iree | None]:
    baseline = settings.baseline_iree
    return find_iree(settings.iree), find_iree(baseline) if baseline else None
