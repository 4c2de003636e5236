import numpy as np
import pytest

from mlirfuzz.interpret.errors import CannotInterpret, OverBudget, UnknownOp, Violation
from tests.interpret.harness import exact, expected, function, violation

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(4))


def test_a_loop_of_blocks_runs_without_recursion():
    body = f"""{CONSTANTS}
      cf.br ^loop(%n, %c0 : index, index)
    ^done(%result: index):
      return %result : index
    ^loop(%left: index, %sum: index):
      %more = arith.cmpi sgt, %left, %c0 : index
      %next = arith.subi %left, %c1 : index
      %total = arith.addi %sum, %left : index
      cf.cond_br %more, ^loop(%next, %total : index, index), ^done(%sum : index)"""
    assert exact(function("%n: index", body), 3000) == [3000 * 3001 // 2]


def test_while_if_and_switch():
    body = f"""{CONSTANTS}
    %r:2 = scf.while (%x = %n, %steps = %c0) : (index, index) -> (index, index) {{
      %more = arith.cmpi ne, %x, %c1 : index
      scf.condition(%more) %x, %steps : index, index
    }} do {{
    ^bb0(%x: index, %steps: index):
      %parity = arith.remui %x, %c2 : index
      %next = scf.index_switch %parity -> index
      case 0 {{
        %half = arith.divui %x, %c2 : index
        scf.yield %half : index
      }}
      default {{
        %up = affine.apply affine_map<(d0) -> (3 * d0 + 1)>(%x)
        scf.yield %up : index
      }}
      %count = arith.addi %steps, %c1 : index
      scf.yield %next, %count : index, index
    }}
    return %r#1 : index"""
    assert exact(function("%n: index", body), 27) == [111]


FORALL = function(
    "%x: tensor<6xi32>, %stride: index",
    """%r = scf.forall (%i) in (3) shared_outs(%out = %x) -> tensor<6xi32> {
      %at = arith.muli %i, %stride : index
      %value = arith.index_cast %i : index to i32
      %part = tensor.splat %value : tensor<2xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %part into %out[%at] [2] [1] : tensor<2xi32> into tensor<6xi32>
      }
    }
    return %r, %x : tensor<6xi32>, tensor<6xi32>""",
)


def test_forall_leaves_its_operand_alone():
    assert exact(FORALL, [9] * 6, 2) == [[0, 0, 1, 1, 2, 2], [9] * 6]


def test_forall_reports_overlapping_writes():
    assert violation(FORALL, [9] * 6, 1) == (Violation.OVERLAPPING_WRITES, "scf.forall")


def test_calls_globals_and_initializers():
    text = """util.global private mutable @count = 5 : i32
    util.global private @table : tensor<2xi32>
    util.initializer {
      %c = util.call @next() : () -> i32
      %t = tensor.splat %c : tensor<2xi32>
      util.global.store %t, @table : tensor<2xi32>
      util.return
    }
    util.func private @next() -> i32 {
      %old = util.global.load @count : i32
      %new = arith.addi %old, %old : i32
      util.global.store %new, @count : i32
      util.return %new : i32
    }
    util.func public @main() -> (i32, tensor<2xi32>) {
      %c = util.call @next() : () -> i32
      %t = util.global.load @table : tensor<2xi32>
      util.return %c, %t : i32, tensor<2xi32>
    }"""
    assert exact(text) == [20, [10, 10]]


def test_a_named_parameter():
    text = 'util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2xf32>\n'
    text += function("", "%w = util.global.load @w : tensor<2xf32>\nreturn %w : tensor<2xf32>")
    files = {("model", "w"): np.array([1.5, 2], np.float32).view(np.uint8)}
    assert exact(text, parameters=lambda *name: files[name]) == [[1.5, 2]]
    with pytest.raises(CannotInterpret, match="parameter w"):
        expected(text)


def test_assumptions_and_assertions_are_checked():
    body = """%y = util.assume.int %x<umin = 4, udiv = 4> : index
    cf.assert %fine, "it is not fine"
    return %y : index"""
    text = function("%x: index, %fine: i1", body)
    assert exact(text, 8, True) == [8]
    assert violation(text, 6, True) == (Violation.BROKEN_ASSUMPTION, "util.assume.int")
    assert violation(text, 8, False) == (Violation.FAILED_ASSERTION, "cf.assert")


def test_an_unknown_op_is_named():
    body = "%c = flow.channel.default : !flow.channel\n%r = flow.channel.rank %c : index\nreturn %r : index"
    with pytest.raises(UnknownOp, match=r"flow\.channel\.default"):
        expected(function("", body))


def test_it_does_not_guess_at_a_branch_that_rounding_decides():
    body = """%y = math.exp %x : f32
    %above = arith.cmpf ogt, %y, %limit : f32
    cf.cond_br %above, ^end(%x : f32), ^end(%y : f32)
    ^end(%r: f32):
    return %r : f32"""
    with pytest.raises(CannotInterpret, match="rounding"):
        expected(function("%x: f32, %limit: f32", body), np.float32(1), np.float32(np.e))


@pytest.mark.parametrize(
    "body",
    [
        "cf.cond_br %x, ^loop, ^end\n^loop:\ncf.br ^loop\n^end:\nreturn %x : i1",
        "%y = func.call @main(%x) : (i1) -> i1\nreturn %y : i1",
    ],
)
def test_a_program_that_never_ends_is_stopped(body):
    with pytest.raises(OverBudget):
        expected(function("%x: i1", body), True, seconds=0.05)
