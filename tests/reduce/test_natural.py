"""The passes that make a case look natural keep what it computes."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
from iree.compiler import ir

from mlirfuzz import api
from mlirfuzz.cases.case import draw_case
from mlirfuzz.cases.open import open_case
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.read import read
from mlirfuzz.program.render import render
from mlirfuzz.program.shapes import is_valid
from mlirfuzz.reduce.natural import drop_unit_dims, prefer_named_ops, straighten_maps
from mlirfuzz.reduce.subject import Subject
from mlirfuzz.toolchain.probe import lacking_spellings

PASSES = prefer_named_ops, drop_unit_dims, straighten_maps
SCRAMBLED = """\
func.func @main(%a: tensor<{a}xf32>, %b: tensor<{b}xf32>, %c: tensor<{c}xf32>) -> tensor<{c}xf32> {{
  %0 = linalg.generic {{indexing_maps = [affine_map<(k, u, n, m) -> ({x})>, affine_map<(k, u, n, m) -> ({y})>, affine_map<(k, u, n, m) -> ({z})>],
      iterator_types = ["reduction", "parallel", "parallel", "parallel"]}} ins(%a, %b : tensor<{a}xf32>, tensor<{b}xf32>) outs(%c : tensor<{c}xf32>) {{
  ^bb0(%x: f32, %y: f32, %s: f32):
    %p = arith.mulf %x, %y : f32
    %t = arith.{op} %p, %s : f32
    linalg.yield %t : f32
  }} -> tensor<{c}xf32>
  return %0 : tensor<{c}xf32>
}}
"""
MATMUL = {"a": "4x1x2", "b": "3x4", "c": "2x1x3", "x": "k, u, m", "y": "n, k", "z": "m, u, n"}
GATHER = """\
func.func @main(%table: tensor<8xi32>) -> tensor<8xi32> {
  %e = tensor.empty() : tensor<8xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<8xi32>) {
  ^bb0(%x: i32):
    %i = linalg.index 0 : index
    %v = tensor.extract %table[%i] : tensor<8xi32>
    linalg.yield %v : i32
  } -> tensor<8xi32>
  return %0 : tensor<8xi32>
}
"""


def subject_of(program, extents=None):
    return Subject.of(program, draw_case(Random(0), program, [extents or {}]).input_sets[0].inputs)


def candidates(subject):
    edited = (edit(subject) for each in PASSES for edit in each(subject))
    return [x.normalized() for x in edited if x and is_valid(x.program, x.extents)]


def settled(subject):
    while smaller := [x for x in candidates(subject) if x.sort_key < subject.sort_key]:
        subject = min(smaller, key=lambda x: x.sort_key)
    return subject


def values(subject):
    results = evaluate(subject.program, subject.inputs)
    return [np.sort(x.value.astype(np.float64), axis=None) for x in results if x.radius is None]


def test_a_scrambled_matmul_with_a_unit_loop_becomes_a_matmul():
    program = settled(subject_of(read(SCRAMBLED.format(op="addf", **MATMUL)))).program
    assert program.op_names == ["matmul"]
    assert [x.shape for x in program.input_types] == [(2, 4), (4, 3), (2, 3)]


def test_an_op_that_has_no_name_gets_straight_maps():
    text = render(settled(subject_of(read(SCRAMBLED.format(op="maximumf", **MATMUL)))).program)
    assert all(f"(d0, d1, d2) -> ({x})" in text for x in ("d0, d2", "d1, d2", "d0, d1"))


def test_a_named_op_with_unit_dims_gets_a_lower_rank():
    case = open_case(Path(__file__).parents[2] / "corpus/bugs/pooling-computed-accumulator").case
    found = candidates(Subject.of(case.program, case.input_sets[0].inputs))
    assert any(name.startswith("pooling_nwc") for x in found for name in x.program.op_names)


@pytest.mark.parametrize("seed", range(3))
def test_every_candidate_verifies_and_has_the_same_values(iree, seed):
    lacking, tried = lacking_spellings(iree), 0
    for number in range(20):
        program, extents = draw_program(Random(f"{seed} {number}"), select([], [], lacking))
        subject = subject_of(program, extents[0])
        before = values(subject)
        for candidate in candidates(subject)[:4]:
            tried += 1
            np.testing.assert_equal(values(candidate), before)
            with ir.Context():
                assert ir.Module.parse(render(candidate.program, lacking)).operation.verify()
    assert tried > 5


def test_a_case_that_does_not_compile_never_comes_to_read_out_of_bounds(planted, tmp_path):
    (tmp_path / "gather.mlir").write_text(GATHER)
    fails = "if 'tensor.extract' in source and '-> tensor<8x' in source: sys.exit('error: no')"
    shrunk = api.shrink(tmp_path / "gather.mlir", iree=planted(fails))
    assert shrunk.case.program.input_types[0].shape == (8,)
