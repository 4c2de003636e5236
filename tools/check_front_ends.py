"""Checks our meaning of each front-end op against the framework that defines it.

It takes an example of each op and a sweep's cases, runs their text in PyTorch, ONNX Runtime, XLA
and TOSA's reference model, and compares the results with our reference. It needs
`pip install torch onnx onnxruntime jax tosa-tools`.

    python tools/check_front_ends.py [--dialects torch,onnx] [--cases 300] [--ops GLOB,...]
    python tools/check_front_ends.py CASE...    # What does the framework make of a finding?
"""

import argparse
import importlib
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from mlirfuzz.campaign.settings import words
from mlirfuzz.cases.case import ProgramCase, draw_case
from mlirfuzz.cases.dialect_mix import DialectMix
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.supply import open_generator_options, supply_case
from mlirfuzz.frontends.dialects import FRONT_ENDS, Dialect, parse_dialects
from mlirfuzz.frontends.examples import examples
from mlirfuzz.frontends.write import spelling, write
from mlirfuzz.oracle.compare import compare
from mlirfuzz.program.edit import substitute_extents
from mlirfuzz.program.shapes import extents_of
from mlirfuzz.toolchain.releases import find_iree

AGREES, DIFFERS, REJECTED, NO_KERNEL = "agrees", "differs", "rejected", "has no kernel"


def check(case: ProgramCase) -> tuple[str, str]:
    """How the framework's results compare with ours, and the details."""
    framework = importlib.import_module(f"frameworks.run_{case.dialect}")
    for input_set in case.input_sets:
        program = case.program
        if not framework.TAKES_DYNAMIC_SHAPES:
            sizes = extents_of(program, [array.shape for array in input_set.inputs])
            program = substitute_extents(program, {**sizes})
        try:
            results = framework.run(write(program, case.dialect), input_set.inputs)
        except NotImplementedError as error:
            return NO_KERNEL, str(error)
        except Exception as error:  # Each framework has its own.
            return REJECTED, str(error)[:400]
        if difference := compare(input_set.expected(), results):
            return DIFFERS, str(difference)
    return AGREES, ""


def drawn(dialect: Dialect, options: argparse.Namespace) -> Iterator[tuple[str, ProgramCase]]:
    iree, mix = find_iree(), DialectMix((dialect,))
    generator_options = open_generator_options(iree, words(options.ops))
    for name, program in () if options.ops else examples(dialect).items():
        yield name, draw_case(Random(options.seed), program, [{}] * 2, dialect)
    for index in range(options.cases):
        rng = Random(f"{options.seed} case {index}")
        yield f"{dialect} case {index}", supply_case(rng, generator_options, index, iree, mix)


def opened(paths: list[Path]) -> Iterator[tuple[str, ProgramCase]]:
    for path in paths:
        case = open_case(path).case
        if not isinstance(case, ProgramCase) or case.dialect is Dialect.LINALG:
            sys.exit(f"{path} is no front-end case that mlirfuzz wrote")
        yield str(path), case


def report(cases: Iterator[tuple[str, ProgramCase]]) -> tuple[Counter[str], set[str]]:
    """The count of each outcome, and the spellings in the cases that agree."""
    counts, confirmed = Counter[str](), set[str]()
    for name, case in cases:
        outcome, details = check(case)
        counts[outcome] += 1
        if outcome == AGREES:
            confirmed |= {spelling(node, case.dialect) for node in case.program.nodes}
        elif outcome != NO_KERNEL:
            ops = [spelling(node, case.dialect) for node in case.program.nodes if node.operands]
            types = ", ".join(map(str, case.program.input_types))
            print(f"{name} {outcome}: {details}\n  {', '.join(ops)} on {types}", flush=True)
    return counts, confirmed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="CASE")
    parser.add_argument("--dialects", default=",".join(FRONT_ENDS))
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--ops")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    total = Counter[str]()
    if options.paths:
        total = report(opened(options.paths))[0]
        print(dict(total))
    for dialect in () if options.paths else parse_dialects(words(options.dialects)):
        counts, confirmed = report(drawn(dialect, options))
        missed = ", ".join(sorted(examples(dialect).keys() - confirmed)) or "none"
        print(f"{dialect}: {dict(counts)}. Ops in no case that agrees: {missed}", flush=True)
        total += counts
    sys.exit(bool(total[DIFFERS] or total[REJECTED]))


if __name__ == "__main__":
    main()
