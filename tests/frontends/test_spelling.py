from random import Random

import numpy as np
import pytest

from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.dialect_mix import DialectMix
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.supply import open_generator_options, supply_case, supply_program
from mlirfuzz.frontends.dialects import FRONT_ENDS, Dialect, Unspellable
from mlirfuzz.frontends.examples import examples
from mlirfuzz.frontends.record import read_record, write_record
from mlirfuzz.frontends.restate import restate
from mlirfuzz.frontends.terms import alone
from mlirfuzz.frontends.write import write
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.composites.norms import RmsNorm
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Type
from mlirfuzz.program.registry import COMPOSITES
from mlirfuzz.program.templates import TEMPLATES
from mlirfuzz.toolchain.front_ends import lacking_ops
from mlirfuzz.toolchain.releases import find_iree

RMS_NORM = alone(RmsNorm(1, 1e-5), [Type((2, 4), DType.F32)])


@pytest.mark.parametrize("dialect", FRONT_ENDS)
def test_the_installed_compiler_lowers_every_spelling(iree, dialect):
    assert lacking_ops(iree, dialect) == set()


@pytest.mark.parametrize("dialect", FRONT_ENDS)
def test_every_composite_with_a_macro_has_an_example_to_probe_with(dialect):
    template = TEMPLATES.loader.get_source(TEMPLATES, f"{dialect}.mlir.j2")[0]
    with_macros = {name for name in COMPOSITES if f"macro {name}(" in template}
    assert with_macros <= {name.split()[1] for name in examples(dialect)}


@pytest.mark.parametrize("dialect", FRONT_ENDS)
def test_restated_matmuls_and_convolutions_keep_their_results(iree, dialect):
    """In f32 and on small whole numbers, where no front end's types change anything."""
    ops = ["*matmul", "contract", "conv_?d_n*c", "conv_2d_ngchw_gfchw", "depthwise_conv_2d_n*m"]
    options, compared = open_generator_options(iree, ops, ["f32"]), 0
    for seed in range(30):
        program, extents = draw_program(Random(seed), options)
        try:
            restated, kept = restate(program, dialect)
        except Unspellable:
            continue
        numbers = np.random.default_rng(seed)
        inputs = [
            numbers.integers(-2, 3, type_.sized(extents[0])).astype(type_.dtype.numpy)
            for type_ in program.input_types
        ]
        results = evaluate(program, inputs), evaluate(restated, [inputs[n] for n in kept])
        for before, after in zip(*results, strict=True):
            np.testing.assert_allclose(after.value, before.value, rtol=1e-4, atol=1e-4)
        compared += 1
    assert compared >= 8


@pytest.mark.parametrize("dialect", FRONT_ENDS)
def test_cases_share_a_module_and_agree_with_our_reference(checker, dialect):
    names = ["linear", "softmax", "transpose", "pad", "reduce sum", "binary max", "arg_max"]
    programs = [x for name, x in examples(dialect).items() if name.partition(" ")[2] in names]
    cases = [draw_case(Random(0), program, [{}], dialect) for program in programs]
    cases.append(draw_case(Random(0), RMS_NORM, [{}]))
    assert len(list(checker.compiler.together(cases, checker.all_flags(())))) == 2
    assert {x.verdict for x in checker.check(cases, ()).outcomes.values()} == {Verdict.PASS}


@pytest.mark.parametrize("dialect", FRONT_ENDS)
def test_a_record_gives_back_its_program(iree, dialect):
    options = open_generator_options(iree)
    for seed in range(20):
        program = supply_program(Random(seed), options, 0, iree, DialectMix((dialect,)))
        text = write(program, dialect).encode()
        assert read_record(write_record(program, dialect, text), text) == (program, dialect)


def test_the_default_mix_has_every_dialect(iree):
    options = open_generator_options(iree, ["unary", "pool"], ["f32"])
    cases = (supply_case(Random(seed), options, 0, iree, DialectMix()) for seed in range(500))
    left = set(Dialect)
    assert any(left.discard(case.dialect) or not left for case in cases)


def test_an_op_that_a_compiler_lacks_is_written_in_its_parts(planted):
    old = find_iree(str(planted('source = source.replace("aten.rms_norm", "aten.not_yet")')))
    lacking = lacking_ops(old, Dialect.TORCH)
    assert lacking == {"torch rms_norm"}
    assert "rms_norm" in write(restate(RMS_NORM, Dialect.TORCH)[0], Dialect.TORCH)
    in_parts = write(restate(RMS_NORM, Dialect.TORCH, lacking)[0], Dialect.TORCH)
    assert "rms_norm" not in in_parts and "aten.rsqrt" in in_parts
