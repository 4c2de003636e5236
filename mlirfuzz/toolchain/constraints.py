"""Solves the constraints that the compiler emits for its tuner, to get lowering configs.

These functions call MLIR's bindings and Z3, so they are jobs for `parser.in_parser`. Each takes
the compiler's output as text.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from mlirfuzz.errors import UserError

_CONSTRAINTS_OP = "iree_codegen.smt.constraints"
# An attention op takes the second as well.
CONFIG_ATTRIBUTES = ("compilation_info", "decomposition_config")
_KNOB = re.compile(r'_knob<"(\w+)"')
# A solver left to itself finds the same few configs, so knobs are first set to values like these.
_LIKELY_VALUES = (0, 1, 1, 2, 2, 3, 4, 4, 6, 8, 16, 32, 48, 64, 96, 128)
_TRIES_PER_KNOB = 3
# Z3's measure of work, which unlike a timeout gives the same answers on every machine.
_SOLVER_EFFORT = 300_000


@dataclass(frozen=True)
class Config:
    """A value for each knob of the tuner, and the attributes that say the same to the compiler."""

    knobs: Mapping[str, int]
    attributes: tuple[tuple[str, str], ...]


def draw_configs(text: str, seed: str, count: int) -> list[Config]:
    """Up to `count` different configs that satisfy the constraints of the one tunable op."""
    rng = Random(seed)
    module = _parse(text)
    spaces = [space for space in _spaces(module) if space.is_satisfiable()]
    drawn = (rng.choice(spaces).draw(rng) for _ in range(count if spaces else 0))
    return list({config.attributes: config for config in drawn if config}.values())


def configs_with(text: str, knobs: Mapping[str, int]) -> list[Config]:
    """What these values make of each set of constraints that they satisfy."""
    module = _parse(text)
    spaces = (space for space in _spaces(module) if space.knobs.keys() == knobs.keys())
    return [config for space in spaces if (config := space.with_values(knobs))]


def differ_only_by_config(plain: str, configured: str, names: tuple[str, ...]) -> bool:
    """Whether `configured` is `plain` but for the attributes `names`, of which a config is one."""
    modules = _parse(plain), _parse(configured)
    holders = [op for op in _walk(modules[1].operation) if CONFIG_ATTRIBUTES[0] in op.attributes]
    for op in (op for module in modules for op in _walk(module.operation)):
        for name in names:
            if name in op.attributes:
                del op.attributes[name]
    return len(holders) == 1 and str(modules[0]) == str(modules[1])


def _parse(text: str) -> Any:
    from iree.compiler import ir

    try:
        return ir.Module.parse(text, ir.Context())
    except ir.MLIRError as error:
        raise UserError("the installed IREE cannot read this compiler's constraints") from error


def _walk(op: Any) -> Iterator[Any]:
    yield op
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield from _walk(inner.operation)


def _spaces(module: Any) -> list["_SearchSpace"]:
    """One for each pipeline that could compile the op. None if several dispatches are tunable."""
    ops = [op for op in _walk(module.operation) if op.name == _CONSTRAINTS_OP]
    return list(map(_SearchSpace, ops)) if all(op.parent == ops[0].parent for op in ops) else []


class _SearchSpace:
    def __init__(self, op: Any) -> None:
        import z3
        from iree.compiler.dialects import iree_codegen

        self._op, self._codegen, self._sat = op, iree_codegen, z3.sat
        # What a context has solved before changes what it finds.
        context = z3.Context()
        self._solver = z3.Solver(ctx=context)
        self._solver.set("rlimit", _SOLVER_EFFORT)
        self._solver.from_string(iree_codegen.convert_constraints_op_to_smtlib(op))
        names = sorted(set(_KNOB.findall(str(op.attributes["knobs"]))))
        self.knobs = {name: z3.Int(name, context) for name in names}

    def is_satisfiable(self, *conditions: Any) -> bool:
        return bool(self._solver.check(*conditions) == self._sat)

    def draw(self, rng: Random) -> Config | None:
        chosen: list[Any] = []
        for knob in rng.sample(list(self.knobs.values()), len(self.knobs)):
            for value in rng.sample(_LIKELY_VALUES, _TRIES_PER_KNOB):
                if self.is_satisfiable(*chosen, knob == value):
                    chosen.append(knob == value)
                    break
        return self._solution(chosen)

    def with_values(self, values: Mapping[str, int]) -> Config | None:
        return self._solution([self.knobs[name] == value for name, value in values.items()])

    def _solution(self, conditions: list[Any]) -> Config | None:
        if not self.is_satisfiable(*conditions):
            return None
        model = self._solver.model()
        values = {name: model.eval(knob, True).as_long() for name, knob in self.knobs.items()}
        attributes = []
        for name in CONFIG_ATTRIBUTES:
            with suppress(RuntimeError):  # The op has no use for this attribute.
                attribute = self._codegen.materialize_configuration_attr(self._op, name, values)
                attributes.append((name, str(attribute)))
        return Config(values, tuple(attributes)) if attributes else None
