"""Shrinking wrong results in IR that is no `Program`."""

import math
from types import SimpleNamespace

from mlirfuzz.cases.case import OpaqueCase
from mlirfuzz.cases.open import open_case
from mlirfuzz.cases.options import CaseOptions
from mlirfuzz.cases.outcome import Failing, Verdict
from mlirfuzz.cases.source import open_interpreted
from mlirfuzz.check.checker import Checker
from mlirfuzz.oracle.expected import is_conclusive
from mlirfuzz.reduce.draft import IrSubject
from mlirfuzz.reduce.ir_search import IrSearch
from mlirfuzz.reduce.shrink import shrink
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree

T = "tensor<12xi32>"
SOURCE = f"""
util.global private mutable @seen = dense<0> : {T}
func.func private @twice(%x: {T}) -> {T} {{
  %r = arith.addi %x, %x : {T}
  return %r : {T}
}}
func.func @main(%x: {T}, %y: {T}) -> ({T}, {T}) {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %a = call @twice(%x) : ({T}) -> {T}
  util.global.store %a, @seen : {T}
  %b = scf.for %i = %zero to %three step %one iter_args(%z = %a) -> {T} {{
    %c = arith.subi %z, %y : {T}
    %d = arith.xori %c, %y : {T}
    scf.yield %d : {T}
  }}
  %e = arith.muli %b, %y : {T}
  return %b, %e : {T}, {T}
}}"""


def shrunk(iree, text, word):
    """What is left if every judged case that has `word` fails."""

    def failure(case):
        fails = word in case.text().decode() and is_conclusive(case.input_sets[0].expected())
        return SimpleNamespace(case=case) if fails else None

    found = open_interpreted(text.encode(), None, iree, (), 60)
    subject = IrSubject(found.text, "main", found.made_up(None).inputs)
    search = IrSearch(iree, OpaqueCase(text.encode()), found, failure, math.inf)
    return search.run(subject).case.text().decode()


def test_all_goes_but_the_op_that_matters(iree):
    text = shrunk(iree, SOURCE, "arith.xori")
    assert text.count(" = ") == 1 and "tensor<1xi32>" in text
    assert "global" not in text and "twice" not in text


def test_a_lowered_torch_function_loses_its_buffer_views(iree):
    type_ = "!torch.vtensor<[?,3],f32>"
    source = f"""func.func @main(%x: {type_}) -> {type_} {{
      %one = torch.constant.int 1
      %none = torch.constant.none
      %y = torch.aten.tanh %x : {type_} -> {type_}
      %r = torch.aten.cumsum %y, %one, %none : {type_}, !torch.int, !torch.none -> {type_}
      return %r : {type_}
    }}"""
    text = shrunk(iree, source, "iree_linalg_ext.scan")
    assert "hal." not in text and "tanh" not in text


def test_a_wrong_result_shrinks_to_a_smaller_mismatch(planted, tmp_path):
    (tmp_path / "blocks.mlir").write_text("""
    func.func @main(%x: tensor<i32>) -> tensor<i32> {
      cf.br ^end(%x : tensor<i32>)
    ^end(%y: tensor<i32>):
      %a = arith.muli %y, %y : tensor<i32>
      %b = arith.xori %a, %x : tensor<i32>
      return %b : tensor<i32>
    }""")
    iree = find_iree(str(planted("source = source.replace('arith.xori', 'arith.andi')")))
    case = open_case(tmp_path / "blocks.mlir", CaseOptions(iree=iree)).case
    with Checker(iree, find_target("llvm-cpu")) as checker:
        small = shrink(checker, Failing(case, (), checker.confirm(case, ())))
    assert (small.outcome.verdict, small.minimal) == (Verdict.MISMATCH, True)
    assert b"arith.muli" not in small.case.text() and b"cf.br" not in small.case.text()
