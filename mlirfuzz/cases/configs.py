"""Programs whose main op carries a lowering config from the search space of IREE's tuner."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from random import Random

from mlirfuzz.cases.case import ProgramCase, draw_case
from mlirfuzz.errors import UserError
from mlirfuzz.generate.options import GeneratorOptions
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program.composites.attention import Attention
from mlirfuzz.program.edit import extent_names
from mlirfuzz.program.model import Attributes, Composite, Extents, Program, Structured
from mlirfuzz.program.render import render
from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain import constraints
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.constraints import CONFIG_ATTRIBUTES, Config
from mlirfuzz.toolchain.flags import Flags, override
from mlirfuzz.toolchain.parser import in_parser
from mlirfuzz.toolchain.probe import lacking_spellings

KNOBS = "tuner_knobs"
"""The attribute that marks a drawn config, and holds the values that it was drawn with."""

_EMIT_CONSTRAINTS = (
    "--iree-codegen-emit-pipeline-constraints",
    "--compile-to=executable-configurations",
)
_TO_DISPATCHES = ("--compile-to=flow",)
_ALL_ATTRIBUTES = (*CONFIG_ATTRIBUTES, KNOBS)
# Consecutive cases share a program, since its constraints cost as much as checking a case does.
_CASES_PER_PROGRAM = 4
_MOST_DRAWS, _MOST_COMPILES = 2000, 60
# A matrix instruction is of no use to an op whose M, N or K is smaller than this.
_LEAST_TILE = 16
# Most programs are sought among whole tiles first. Configs for partial tiles are often refused, and
# some take the compiler a hundred times as long.
_ALIGNED_SHARE, _ALIGNED_DRAWS = 0.75, 200

# The last request for programs and its answer. `lru_cache` would need the options to be hashable.
_latest: list[tuple[object, tuple[list[Program], list[Extents]]]] = []


def require_configs(setup: Setup, options: GeneratorOptions) -> None:
    """Raise unless configs can be drawn for this target."""
    if find_spec("z3") is None:
        raise UserError("--configs needs Z3: pip install 'mlirfuzz[configs]'")
    if setup.target.family != "rocm":
        raise UserError(f"--configs is for AMD GPUs, such as gfx1100, and not {setup.target.name}")
    if options.templates:
        raise UserError("--configs and --templates cannot be used together")
    if setup.refusal(_EMIT_CONSTRAINTS[:1]):
        raise UserError(f"--configs needs {_EMIT_CONSTRAINTS[0]}, which this IREE does not have")


def configured_case(
    setup: Setup, flags: Flags, options: GeneratorOptions, seed: int, index: int
) -> ProgramCase:
    """Case number `index` of a sweep of configs."""
    number, turn = divmod(index, _CASES_PER_PROGRAM)
    request = setup, flags, options, seed, number
    if not _latest or _latest[0][0] != request:
        _latest[:] = [(request, _draw_programs(*request))]
    programs, extents = _latest[0][1]
    rng = Random(f"{seed} case {index}")
    return draw_case(rng, programs[turn % len(programs)], extents)


def has_drawn_config(program: Program) -> bool:
    return _drawn_knobs(program) is not None


def config_guard(setup: Setup, flags: Flags, original: Program) -> Callable[[Program], bool]:
    """Says whether a smaller program's config, if it has kept it, still satisfies the constraints.

    Without this a shrinker would drift to an op that the config does not fit, which is no bug.
    """
    knobs = _drawn_knobs(original)

    def fits(program: Program) -> bool:
        holders = [x for x in program.nodes if CONFIG_ATTRIBUTES[0] in dict(x.attributes)]
        if knobs is None or not holders:
            return True
        attributes = tuple(x for x in holders[0].attributes if x[0] in CONFIG_ATTRIBUTES)
        text = _compile(setup, flags, _without_config(program), _EMIT_CONSTRAINTS)
        job = partial(constraints.configs_with, text or "", knobs)
        is_solution = any(x.attributes == attributes for x in in_parser(job, setup.timeout))
        return is_solution and _reaches_the_same_dispatch(setup, flags, program)

    return fits if find_spec("z3") else lambda program: True


def _draw_programs(
    setup: Setup, flags: Flags, options: GeneratorOptions, seed: int, number: int
) -> tuple[list[Program], list[Extents]]:
    """One program under several configs. The generator draws until the tuner can take one."""
    rng, compiles = Random(f"{seed} configs {number}"), 0
    aligned_draws = _ALIGNED_DRAWS if rng.random() < _ALIGNED_SHARE else 0
    for draw in range(_MOST_DRAWS):
        # A user's shapes take turns.
        program, extents = draw_program(rng, options, number + draw)
        if (index := _tunable_node(program, aligned=draw < aligned_draws)) is None:
            continue
        if (compiles := compiles + 1) > _MOST_COMPILES:
            break
        text = _compile(setup, flags, program, _EMIT_CONSTRAINTS) or ""
        job = partial(constraints.draw_configs, text, f"{seed} {number}", _CASES_PER_PROGRAM)
        programs = [_with_config(program, index, x) for x in in_parser(job, setup.timeout)]
        if programs and _reaches_the_same_dispatch(setup, flags, programs[0]):
            return programs, extents
    raise UserError(
        f"the compiler has no configs on {setup.target.name} for these ops and types: --configs"
        " needs static matmuls, convolutions or attention that suit a matrix instruction"
    )


def _tunable_node(program: Program, *, aligned: bool) -> int | None:
    """The program's one matmul, convolution or attention, unless a compile would be wasted."""
    found = [
        (index, node)
        for index, node in enumerate(program.nodes)
        if (isinstance(node, Structured) and _is_product(node))
        or (isinstance(node, Composite) and isinstance(node.op, Attention))
    ]
    if len(found) != 1 or extent_names(program):
        return None
    index, node = found[0]
    types = [program.nodes[operand].type for operand in node.operands[:2]]
    sizes = [x for type_ in (*types, node.type) for x in sorted([1, 1, *type_.sized({})])[-2:]]
    if aligned and any(size % _LEAST_TILE for size in sizes):
        return None
    is_large = min(sizes) >= _LEAST_TILE
    dtype = types[0].dtype
    has_instruction = dtype is types[1].dtype and (dtype.is_float or dtype.bits == 8)
    return index if is_large and has_instruction else None


def _is_product(op: Structured) -> bool:
    return any(op.reductions) and op.input_count == 2 and not op.name.startswith("pooling")


def _with_config(program: Program, index: int, config: Config) -> Program:
    knobs = ", ".join(f"{name} = {value}" for name, value in config.knobs.items())
    node = replace(program.nodes[index], attributes=(*config.attributes, (KNOBS, f"{{{knobs}}}")))
    return replace(program, nodes=(*program.nodes[:index], node, *program.nodes[index + 1 :]))


def _without_config(program: Program) -> Program:
    def others(attributes: Attributes) -> Attributes:
        return tuple(x for x in attributes if x[0] not in _ALL_ATTRIBUTES)

    nodes = tuple(replace(node, attributes=others(node.attributes)) for node in program.nodes)
    return replace(program, nodes=nodes)


def _drawn_knobs(program: Program) -> dict[str, int] | None:
    for node in program.nodes:
        if text := dict(node.attributes).get(KNOBS):
            return {name: int(value) for name, value in re.findall(r"(\w+) = (-?\d+)", text)}
    return None


def _reaches_the_same_dispatch(setup: Setup, flags: Flags, configured: Program) -> bool:
    """Constraints are for an op as its dispatch has it, which a config may change."""
    with_config = _compile(setup, flags, configured, _TO_DISPATCHES)
    plain = _compile(setup, flags, _without_config(configured), _TO_DISPATCHES)
    if with_config is None or plain is None:
        return False
    job = partial(constraints.differ_only_by_config, plain, with_config, _ALL_ATTRIBUTES)
    return in_parser(job, setup.timeout)


def _compile(setup: Setup, flags: Flags, program: Program, stop: Flags) -> str | None:
    source = render(program, lacking_spellings(setup.iree)).encode()
    output = compile_source(
        setup.iree, source, override(setup.all_flags(flags), stop), setup.timeout
    )
    return output.decode() if isinstance(output, bytes) else None
