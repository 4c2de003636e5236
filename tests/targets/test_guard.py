"""Guard pages, against modules that really go out of bounds."""

import re

import numpy as np
import pytest

from mlirfuzz.cases.case import InputSet, OpaqueCase, ReadableCase
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check import batch
from mlirfuzz.check.checker import Checker
from mlirfuzz.errors import InternalError
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composites.elementwise import Unary
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.read import read
from mlirfuzz.targets.device import Guard
from mlirfuzz.targets.guard import ARGUMENT_CHANGED, redirect
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.compile import compile_source
from tests.programs import case, matmul

# Loads the element at an index, and returns a zero that the compiler cannot know to be one.
READS = b"""
func.func @main(%x: tensor<16xi32>, %at: tensor<2xi32>) -> tensor<1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty() : tensor<1xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<1xi32>) {
  ^bb0(%_: i32):
    %place = tensor.extract %at[%c0] : tensor<2xi32>
    %zero = tensor.extract %at[%c1] : tensor<2xi32>
    %index = arith.index_cast %place : i32 to index
    %element = tensor.extract %x[%index] : tensor<16xi32>
    %product = arith.muli %element, %zero : i32
    linalg.yield %product : i32
  } -> tensor<1xi32>
  return %r : tensor<1xi32>
}"""
FILLS_AND_COPIES = """
func.func @main(%a: tensor<3x5xf32>, %b: tensor<2x9xf32>) -> (tensor<7x9xf32>, tensor<2x9xf32>) {
  %one = arith.constant 1.0 : f32
  %padded = tensor.pad %a low[1, 2] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<3x5xf32> to tensor<5x9xf32>
  %both = tensor.concat dim(0) %padded, %b : (tensor<5x9xf32>, tensor<2x9xf32>) -> tensor<7x9xf32>
  return %both, %b : tensor<7x9xf32>, tensor<2x9xf32>
}"""
WRITES_A_ROW_TOO_MANY = r"""%was\1 = \2 -> tensor<7x2xf32>
  %row\1 = arith.constant dense<3.0> : tensor<1x2xf32>
  %at\1 = util.unfoldable_constant dense<7> : tensor<1x1xi32>
  %\1 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
      ins(%row\1, %at\1 : tensor<1x2xf32>, tensor<1x1xi32>) outs(%was\1 : tensor<7x2xf32>) {
  ^bb0(%new\1: f32, %old\1: f32):
    iree_linalg_ext.yield %new\1 : f32
  } -> tensor<7x2xf32>"""


def reading(index):
    inputs = [np.arange(16, dtype=np.int32), np.array([index, 0], np.int32)]
    run = InputSet(inputs, lambda _: [Expected(np.zeros(1, np.int32))])
    return OpaqueCase(READS, input_sets=(run,))


def test_the_last_element_may_be_read(checker):
    assert checker.confirm(reading(15), ()).verdict is Verdict.PASS


@pytest.mark.parametrize(("index", "side"), [(16, Guard.AFTER), (-1, Guard.BEFORE)])
def test_a_read_one_element_outside_an_input_is_a_crash(checker, index, side):
    [outcome] = list(checker.check([reading(index)], ()).outcomes.values())
    assert (outcome.verdict, outcome.message) == (Verdict.RUNTIME_CRASH, side.trespass)
    assert outcome.guarded


def test_the_script_does_not_call_an_overrun_fixed(checker, repro, tmp_path):
    [outcome] = list(checker.check([reading(16)], ()).outcomes.values())
    write_folder(tmp_path / "overrun", checker, reading(16), (), outcome)
    ran = repro("overrun")
    assert ran.status == 125 and "only with guard pages" in ran.err


def test_a_write_past_a_result_is_pinned_on_its_own_case(iree, monkeypatch):
    def plant(iree, source, *arguments, **named):
        matmul_7x2 = r"%(\w+) = (linalg\.matmul\b.*\n.*) -> tensor<7x2xf32>"
        source = re.sub(matmul_7x2, WRITES_A_ROW_TOO_MANY, source.decode()).encode()
        return compile_source(iree, source, *arguments, **named)

    compile_source = batch.compile_source
    monkeypatch.setattr(batch, "compile_source", plant)
    with Checker(iree, find_target("llvm-cpu")) as checker:
        outcomes = list(
            checker.check([case(matmul(rows, 2, 3)) for rows in (5, 7, 9)], ()).outcomes.values()
        )
    assert [x.verdict for x in outcomes] == [Verdict.PASS, Verdict.RUNTIME_CRASH, Verdict.PASS]
    assert outcomes[1].message == Guard.AFTER.trespass


def test_the_runtime_may_fill_and_copy_guarded_buffers(checker):
    drawn = case(read(FILLS_AND_COPIES))
    written = ReadableCase(drawn.program, FILLS_AND_COPIES.encode(), input_sets=drawn.input_sets)
    assert {device.guard for device in checker.devices(())} >= set(Guard)
    assert checker.confirm(written, ()).verdict is Verdict.PASS


def test_a_module_that_allocates_by_another_import_is_not_taken_for_guarded(iree, checker):
    binary = compile_source(iree, READS, checker.all_flags(()), 60)
    assert b"hal.device.queue.alloca" not in redirect(binary)
    with pytest.raises(InternalError, match=r"hal\.stream\.queue\.alloca"):
        redirect(binary.replace(b"hal.device.queue.alloca", b"hal.stream.queue.alloca"))


def test_a_write_into_an_argument_is_caught_although_the_result_is_right(iree, monkeypatch):
    def plant(iree, source, *arguments, **named):
        """The function keeps its first result in its first argument too."""
        alias = rb"""%view = hal.tensor.export %arg0 : tensor<4x4xf32> -> !hal.buffer_view
          %kept = hal.tensor.alias \1 : tensor<4x4xf32> to %view : !hal.buffer_view
          return %kept"""
        return compile_source(iree, re.sub(rb"return (%\w+)", alias, source), *arguments, **named)

    build = Builder()
    source = build.input([4, 4], DType.F32)
    squares = build.finish(*build.composite(Unary("square"), source))
    monkeypatch.setattr(batch, "compile_source", plant)
    with Checker(iree, find_target("llvm-cpu")) as checker:
        outcome = checker.confirm(case(squares), ())
    assert (outcome.verdict, outcome.message) == (Verdict.RUNTIME_CRASH, ARGUMENT_CHANGED)


def test_an_argument_that_is_an_accumulator_may_be_updated_in_place(checker):
    build, op = Builder(), NAMED_OPS["matmul"]
    operands = [build.input([9, 9], DType.F32) for _ in range(3)]
    program = build.finish(build.named(op, operands, op.maps()))
    assert checker.confirm(case(program), ()).verdict is Verdict.PASS
