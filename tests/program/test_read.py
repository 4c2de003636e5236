"""IR as people and importers write it, judged by what the oracle then computes."""

import io

import numpy as np
import pytest

from mlirfuzz.errors import UserError
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.affine import variable
from mlirfuzz.program.read import Unreadable, read
from mlirfuzz.program.read.checks import return_checked
from mlirfuzz.program.read.module import entry_point, parse
from mlirfuzz.program.render import render

X = np.arange(12, dtype=np.float32).reshape(3, 4) - 5
T = "tensor<3x4xf32>"
D = "tensor<?x?xf32>"
COMPLEX = "tensor<2xcomplex<f32>>"


def function(body, result=T, arguments=f"%x: {T}"):
    return f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def assert_computes(text, inputs, *results, **options):
    """Also as rendered again, which is what the shrinker starts from."""
    program = read(text, **options)
    for each in program, read(render(program)):
        expected = evaluate(each, inputs)
        assert compare(expected, [np.asarray(x) for x in results]) is None
        assert all(x.radius is None or x.radius.max() < 0.01 for x in expected)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def changed(array, where, value):
    array = array.copy()
    array[where] = value
    return array


ON_X = {
    "arith on tensors": (f"%r = arith.mulf %x, %x : {T}", T, X * X),
    "select by a scalar": (
        f"""%no = arith.constant false
        %n = arith.negf %x : {T}
        %r = arith.select %no, %x, %n : {T}""",
        T,
        -X,
    ),
    "isinf": (f"%r = math.isinf %x : {T}", "tensor<3x4xi1>", np.isinf(X)),
    "map": (f"%r = linalg.map {{ arith.subf }} ins(%x, %x : {T}, {T}) outs(%x : {T})", T, 0 * X),
    "reduce": (
        f"""%z = arith.constant dense<1.0> : tensor<4xf32>
        %r = linalg.reduce {{ arith.addf }} ins(%x : {T}) outs(%z : tensor<4xf32>)
            dimensions = [0]""",
        "tensor<4xf32>",
        X.sum(0) + 1,
    ),
    "softmax": (
        f"%r = linalg.softmax dimension(0) ins(%x : {T}) outs(%x : {T}) -> {T}",
        T,
        softmax(X.T).T,
    ),
    "scalar arithmetic": (
        f"""%i = arith.constant 2 : index
        %a = tensor.extract %x[%i, %i] : {T}
        %b = arith.mulf %a, %a : f32
        %r = tensor.splat %b : {T}""",
        T,
        np.full_like(X, 25),
    ),
    "insert": (
        f"""%i = arith.constant 1 : index
        %v = arith.constant 9.0 : f32
        %r = tensor.insert %v into %x[%i, %i] : {T}""",
        T,
        changed(X, (1, 1), 9),
    ),
    "generate with an affine index": (
        f"""%r = tensor.generate {{
        ^bb0(%i: index, %j: index):
          %k = affine.apply affine_map<(i, j) -> ((j - i) mod 4)>(%i, %j)
          %v = tensor.extract %x[%i, %k] : {T}
          tensor.yield %v : f32
        }} : {T}""",
        T,
        np.stack([np.roll(row, n) for n, row in enumerate(X)]),
    ),
    "pad by position": (
        f"""%r = tensor.pad %x low[0, 1] high[0, 0] {{
        ^bb0(%i: index, %j: index):
          %n = arith.index_cast %i : index to i32
          %v = arith.sitofp %n : i32 to f32
          tensor.yield %v : f32
        }} : {T} to tensor<3x5xf32>""",
        "tensor<3x5xf32>",
        np.column_stack([np.arange(3), X]),
    ),
    "reshape by a shape tensor": (
        f"""%a = arith.constant 2 : index
        %b = arith.constant 6 : index
        %s = tensor.from_elements %a, %b : tensor<2xindex>
        %r = tensor.reshape %x(%s) : ({T}, tensor<2xindex>) -> {D}""",
        D,
        X.reshape(2, 6),
    ),
    "flow": (
        f"""%c = flow.tensor.reshape %x : {T} -> tensor<4x3xf32>
        %r = flow.tensor.bitcast %c : tensor<4x3xf32> -> tensor<12xi32>""",
        "tensor<12xi32>",
        X.view(np.int32).ravel(),
    ),
    "an unreadable op that nothing needs": (
        f"""%dead = arith.constant dense<1> : tensor<4xi2>
        %r = util.optimization_barrier %x : {T}""",
        T,
        X,
    ),
    "retired add": (f"%r = linalg.add ins(%x, %x : {T}, {T}) outs(%x : {T}) -> {T}", T, X + X),
    "retired elemwise": (
        f"""%r = linalg.elemwise_unary {{fun = #linalg.unary_fn<abs>}}
            ins(%x : {T}) outs(%x : {T}) -> {T}""",
        T,
        abs(X),
    ),
    "retired kind": (
        f"""%r = linalg.elementwise kind=#linalg.elementwise_kind<mul>
            ins(%x, %x : {T}, {T}) outs(%x : {T}) -> {T}""",
        T,
        X * X,
    ),
}


@pytest.mark.parametrize("name", ON_X)
def test_op(name):
    body, result, expected = ON_X[name]
    assert_computes(function(body, result), [X], expected)


def test_slices_at_offsets_that_come_from_data():
    text = function(
        f"""%part = tensor.extract_slice %x[%at, 0] [1, 2] [1, 2] : {T} to tensor<2xf32>
        %r = tensor.insert_slice %part into %x[0, %at] [2, 1] [2, 1] : tensor<2xf32> into {T}""",
        arguments=f"%x: {T}, %at: index",
    )
    assert_computes(text, [X, np.array(1)], changed(X, np.s_[::2, 1], X[1, ::2]))


def test_arg_compare_takes_the_first_of_equals():
    text = function(
        f"""%low = arith.constant dense<0xFF800000> : tensor<3xf32>
        %zero = arith.constant dense<0> : tensor<3xi32>
        %best, %r = iree_linalg_ext.arg_compare dimension(1) ins(%x : {T})
            outs(%low, %zero : tensor<3xf32>, tensor<3xi32>) {{
        ^bb0(%a: f32, %b: f32):
          %wins = arith.cmpf ogt, %a, %b : f32
          iree_linalg_ext.yield %wins : i1
        }} -> tensor<3xf32>, tensor<3xi32>""",
        "tensor<3xi32>",
    )
    assert_computes(text, [X % 3], (X % 3).argmax(1))


def test_attention_with_a_mask():
    maps = ", ".join(
        f"affine_map<(m, k, l, n) -> ({x})>" for x in ["m,k", "l,k", "l,n", "", "m,l", "m,n"]
    )
    text = function(
        f"""%scale = arith.constant 0.125 : f32
        %r = iree_linalg_ext.attention <indexing_maps = [{maps}]>
            ins(%x, %x, %x, %scale, %mask : {T}, {T}, {T}, f32, tensor<3x3xi1>) outs(%x : {T}) {{
        ^bb0(%score: f32):
          iree_linalg_ext.yield %score : f32
        }} -> {T}""",
        arguments=f"%x: {T}, %mask: tensor<3x3xi1>",
    )
    mask = np.tri(3, dtype=bool)
    assert_computes(text, [X, mask], softmax(np.where(mask, X @ X.T / 8, -np.inf)) @ X)


def test_dims_that_an_op_makes_equal_are_one_extent_and_unused_arguments_stay():
    body = f"%r = linalg.matmul ins(%a, %b : {D}, {D}) outs(%c : {D}) -> {D}"
    program = read(function(body, D, f"%a: {D}, %unused: i32, %b: {D}, %c: {D}"))
    m, k, n = map(variable, ["s0", "s1", "s3"])
    assert [type_.shape for type_ in program.input_types] == [(m, k), (), (k, n), (m, n)]


def test_a_dynamic_dim_as_a_value():
    text = function(
        f"""%one = arith.constant 1 : index
        %n = tensor.dim %x, %one : {D}
        %r = tensor.splat %n[%n] : tensor<?xindex>""",
        "tensor<?xindex>",
        f"%x: {D}",
    )
    assert_computes(text, [X], [4, 4, 4, 4])


def test_sizes_that_are_not_affine_need_the_shapes():
    text = function(
        f"""%zero = arith.constant 0 : index
        %rows = tensor.dim %x, %zero : {D}
        %n = affine.min affine_map<(n) -> (n, 2)>(%rows)
        %r = tensor.extract_slice %x[0, 0] [%n, %n] [1, 1] : {D} to {D}""",
        D,
        f"%x: {D}",
    )
    with pytest.raises(Unreadable, match=r"tensor\.extract_slice: a size"):
        read(text)
    assert_computes(text, [X], X[:2, :2], shapes=[X.shape])


IMPORTED = """
util.global private @weights = dense_resource<w> : tensor<2xf32>
util.func public @main$async(%view: !hal.buffer_view, %wait: !hal.fence, %signal: !hal.fence)
    -> !hal.buffer_view {
  %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
  %x = hal.tensor.import wait(%wait) => %view : !hal.buffer_view -> tensor<?xf32>{%n}
  %w = util.global.load @weights : tensor<2xf32>
  %y = tensor.concat dim(0) %x, %w : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  %m = affine.apply affine_map<(n) -> (n + 2)>(%n)
  %done = hal.tensor.barrier join(%y : tensor<?xf32>) => %signal : !hal.fence
  %out = hal.tensor.export %done : tensor<?xf32>{%m} -> !hal.buffer_view
  util.return %out : !hal.buffer_view
}
util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view {
  %none = util.null : !hal.fence
  %out = util.call @main$async(%view, %none, %none)
      : (!hal.buffer_view, !hal.fence, !hal.fence) -> !hal.buffer_view
  util.return %out : !hal.buffer_view
}
{-# dialect_resources: { builtin: { w: "0x040000000000803F00000040" } } #-}
"""


def bytecode(text):
    buffer = io.BytesIO()
    parse(text).operation.write_bytecode(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("save", [str, bytecode, lambda text: text.replace("\n", "\r\n").encode()])
def test_an_imported_model_with_fences_and_weights(save):
    assert_computes(save(IMPORTED), [X[0]], [*X[0], 1, 2])


TWO = function(f"%r = arith.negf %x : {T}").replace("@main", "@negate") + function(
    f"%r = call @negate(%x) : ({T}) -> {T}"
)


def test_choosing_among_functions():
    assert_computes(TWO, [X], -X, function="main")
    for name, message in [(None, "--function: negate, main"), ("other", "no public function")]:
        with pytest.raises(UserError, match=message) as caught:
            read(TWO, name)
        assert not isinstance(caught.value, Unreadable)


def test_a_test_returns_what_it_checks():
    module = parse("""
    func.func @other() { return }
    func.func @test() {
      %x = util.unfoldable_constant dense<[1, 2]> : tensor<2xi32>
      %y = arith.addi %x, %x : tensor<2xi32>
      check.expect_eq_const(%y, dense<[2, 4]> : tensor<2xi32>) : tensor<2xi32>
      return
    }""")
    return_checked(module, entry_point(module, "test"))
    assert_computes(str(module), [], [2, 4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (function(f"%r = stablehlo.abs %x : {T}"), "cannot read stablehlo.abs$"),
        (function(f"%a = stablehlo.abs %x : {T}\n%r = math.exp %a : {T}"), "stablehlo.abs"),
        (function(f"%r = call @main(%x) : ({T}) -> {T}"), "func.call: @main is recursive"),
        (function(f"%r = arith.constant dense_resource<gone> : {T}"), "not in the file"),
        (function("", "tensor<2xi3>", "%r: tensor<2xi3>"), "the type i3"),
        (function(f"%r = arith.constant dense<(1.0, 2.0)> : {COMPLEX}", COMPLEX), "type complex"),
        (function(f"%r = arith.addf %x : {T}"), "line 2: expected ','"),
        (b"\xff\xfe\x00", "cannot read the IR"),
        ("", "no public function"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(Unreadable, match=message):
        read(text)
