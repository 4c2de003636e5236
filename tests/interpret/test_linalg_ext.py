import numpy as np
import pytest

from mlirfuzz.interpret.errors import Violation
from mlirfuzz.oracle.compare import wrong_elements
from tests.interpret.harness import (
    assert_close,
    counting,
    exact,
    expected,
    floats,
    function,
    generic,
    violation,
)


def region(arguments, op):
    type_ = "i1" if "cmp" in op else op.split(" : ")[-1]
    return f"{{\n^bb0({arguments}):\n%y = {op}\niree_linalg_ext.yield %y : {type_}\n}}"


def sort(stable):
    types = "tensor<4xi32>, tensor<4xf32>"
    comparator = region("%a: i32, %b: i32, %c: f32, %d: f32", "arith.cmpi slt, %a, %b : i32")
    body = f"""%r:2 = "iree_linalg_ext.sort"(%keys, %x, %keys, %x)
    <{{dimension = 0, is_stable = {stable}, operandSegmentSizes = array<i32: 2, 2>}}>
    ({comparator}) : ({types}, {types}) -> ({types})
    return %r#0, %r#1 : {types}"""
    return function("%keys: tensor<4xi32>, %x: tensor<4xf32>", body)


def test_only_a_stable_sort_settles_ties():
    inputs = [5, 1, 5, 0], np.array([10, 20, 30, 40], np.float32)
    assert exact(sort("true"), *inputs) == [[0, 1, 5, 5], [40, 20, 10, 30]]
    keys, payload = expected(sort("false"), *inputs)
    assert keys.radius is None
    assert not wrong_elements(payload, np.array([40, 20, 30, 10], np.float32)).any()
    assert wrong_elements(payload, np.array([20, 40, 30, 10], np.float32)).sum() == 2


def test_what_is_computed_from_tied_elements_stays_open():
    text = sort("false").replace(
        "return %r#0, %r#1", "%s = math.sin %r#1 : tensor<4xf32>\nreturn %r#0, %s"
    )
    x = np.array([0, np.pi / 2, np.pi, 1], np.float32)
    _, result = expected(text, [5, 5, 5, 0], x)
    assert not wrong_elements(result, np.sin(x[[3, 1, 2, 0]])).any()


def test_top_k_keeps_the_first_of_equal_values():
    body = f"""%v = arith.constant dense<0xFF800000> : tensor<3xf32>
    %i = arith.constant dense<0> : tensor<3xi32>
    %r:2 = iree_linalg_ext.topk dimension(0) ins(%x : tensor<6xf32>) outs(%v, %i : tensor<3xf32>, tensor<3xi32>)
    {region("%a: f32, %b: f32", "arith.cmpf ogt, %a, %b : f32")} -> tensor<3xf32>, tensor<3xi32>
    return %r#0, %r#1 : tensor<3xf32>, tensor<3xi32>"""
    found = exact(function("%x: tensor<6xf32>", body), np.array([1, 4, 7, 4, 4, 0], np.float32))
    assert found == [[7, 4, 4], [2, 1, 3]]


def scatter(unique, op):
    body = f"""%r = iree_linalg_ext.scatter dimension_map = [0] unique_indices({unique})
    ins(%updates, %at : tensor<3x2xi32>, tensor<3x1xi32>) outs(%x : tensor<3x2xi32>)
    {region("%new: i32, %old: i32", op)} -> tensor<3x2xi32>
    return %r : tensor<3x2xi32>"""
    return function("%updates: tensor<3x2xi32>, %at: tensor<3x1xi32>, %x: tensor<3x2xi32>", body)


def test_scatter_with_repeated_indices():
    inputs = counting(3, 2), [[2], [0], [2]], np.full((3, 2), 100)
    add, overwrite = "arith.addi %new, %old : i32", "arith.ori %new, %new : i32"
    assert exact(scatter("false", add), *inputs) == [[[102, 103], [100, 100], [104, 106]]]
    [result] = expected(scatter("false", overwrite), *inputs)
    assert not result.radius[:2].any()
    for last_row in [0, 1], [4, 5]:
        assert not wrong_elements(result, np.array([[2, 3], [100, 100], last_row])).any()
    assert np.isinf(expected(scatter("true", add), *inputs)[0].radius[2]).all()
    assert (
        violation(scatter("true", add), inputs[0], [[0], [1], [3]], inputs[2])[0]
        is Violation.OUT_OF_BOUNDS
    )


def test_gather_follows_its_dimension_map():
    body = """%e = tensor.empty() : tensor<2x4xi32>
    %r = iree_linalg_ext.gather dimension_map = [1, 0] ins(%x, %at : tensor<2x3x4xi32>, tensor<2x2xi32>) outs(%e : tensor<2x4xi32>) -> tensor<2x4xi32>
    return %r : tensor<2x4xi32>"""
    text, x = function("%x: tensor<2x3x4xi32>, %at: tensor<2x2xi32>", body), counting(2, 3, 4)
    assert exact(text, x, [[2, 0], [0, 1]]) == [[x[0, 2].tolist(), x[1, 0].tolist()]]


MAPS = ["m, k", "j, k", "j, n", "", "m, j", "m, n"]


def attention(name, modify="", carried=()):
    maps = ", ".join(f"affine_map<(m, k, j, n) -> ({x})>" for x in [*MAPS, *["m"] * len(carried)])
    types = ", ".join(["tensor<5x4xf32>"] + ["tensor<5xf32>"] * len(carried))
    return f"""iree_linalg_ext.{name} <indexing_maps = [{maps}]>
    ins(%q, %k, %v, %scale, %mask : tensor<5x4xf32>, tensor<6x4xf32>, tensor<6x4xf32>, f32, tensor<5x6xi1>)
    outs({", ".join(["%q", *carried])} : {types}) {{
    ^bb0(%score: f32):
      {modify or "iree_linalg_ext.yield %score : f32"}
    }} -> {types}"""


ARGUMENTS = "%q: tensor<5x4xf32>, %k: tensor<6x4xf32>, %v: tensor<6x4xf32>, %scale: f32, %mask: tensor<5x6xi1>"
Q, K, V = floats(5, 4), floats(6, 4), floats(6, 4, seed=1)
MASK = counting(5, 6) % 4 != 1
CAUSAL = """%row = iree_linalg_ext.index 0 : index
    %column = iree_linalg_ext.index 2 : index
    %visible = arith.cmpi ule, %column, %row : index
    %hidden = arith.constant 0xFF800000 : f32
    %modified = arith.select %visible, %score, %hidden : f32
    iree_linalg_ext.yield %modified : f32"""


def test_attention_with_a_mask_and_a_causal_region():
    text = function(
        ARGUMENTS, f"%r = {attention('attention', CAUSAL)}\nreturn %r : tensor<5x4xf32>"
    )
    weights = np.exp(Q @ K.T / 2) * MASK * np.tri(5, 6)
    wanted = weights @ V / weights.sum(1, keepdims=True)
    assert_close(expected(text, Q, K, V, np.float32(0.5), MASK), wanted)


def test_a_wholly_masked_row_may_be_anything():
    text = function(ARGUMENTS, f"%r = {attention('attention')}\nreturn %r : tensor<5x4xf32>")
    [result] = expected(text, Q, K, V, np.float32(0.5), MASK & (np.arange(5) != 2)[:, None])
    assert np.isinf(result.radius).all(1).tolist() == [False, False, True, False, False]


def assert_same_after(pipeline, made, text, *inputs):
    """IREE's passes bring in the op `made`, or take it out, and the results stay the same."""
    pipeline = f"func.func({pipeline})"
    assert (made in generic(text)) != (made in generic(text, pipeline))
    after = expected(text, *inputs, pipeline=pipeline)
    assert_close(after, *(result.value for result in expected(text, *inputs)))


def test_online_attention_agrees_with_its_decomposition():
    body = f"""%r:3 = {attention("online_attention", carried=["%peak", "%total"])}
    return %r#0, %r#1, %r#2 : tensor<5x4xf32>, tensor<5xf32>, tensor<5xf32>"""
    text = function(f"{ARGUMENTS}, %peak: tensor<5xf32>, %total: tensor<5xf32>", body)
    inputs = Q, K, V, np.float32(0.5), MASK, floats(5) + 2, abs(floats(5, seed=1))
    assert_same_after("iree-linalg-ext-decompose-attention", "online_attention", text, *inputs)


def conv(layout, shapes, stride):
    image, filter_, result = (f"tensor<{'x'.join(map(str, shape))}xf32>" for shape in shapes)
    body = f"""%zero = arith.constant dense<0.0> : {result}
    %r = linalg.conv_2d_{layout} {{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}}
    ins(%x, %w : {image}, {filter_}) outs(%zero : {result}) -> {result}
    return %r : {result}"""
    return function(f"%x: {image}, %w: {filter_}", body), floats(*shapes[0]), floats(*shapes[1])


@pytest.mark.parametrize(
    ("layout", "shapes"),
    [
        ("nhwc_hwcf", [(2, 6, 7, 4), (3, 2, 4, 5), (2, 4, 3, 5)]),
        ("nchw_fchw", [(2, 4, 6, 7), (5, 4, 3, 2), (2, 5, 4, 3)]),
    ],
)
def test_im2col_keeps_the_result_of_a_conv(layout, shapes):
    pipeline = "iree-linalg-ext-convert-conv-to-im2col-op"
    assert_same_after(pipeline, "im2col", *conv(layout, shapes, [1, 2]))


@pytest.mark.parametrize(
    ("layout", "shapes"),
    [
        ("nhwc_hwcf", [(2, 10, 9, 4), (3, 3, 4, 5), (2, 8, 7, 5)]),
        ("nchw_fchw", [(2, 4, 10, 9), (5, 4, 3, 3), (2, 5, 8, 7)]),
    ],
)
def test_the_winograd_transforms_keep_the_result_of_a_conv(layout, shapes):
    pipeline = "iree-linalg-ext-convert-conv2d-to-winograd{replace-all-convs}"
    assert_same_after(pipeline, "winograd.output_transform", *conv(layout, shapes, 1))


def test_the_stages_of_an_fft():
    types = "tensor<8xf32>, tensor<8xf32>"
    body = "\n".join(
        f"""%c{n} = arith.constant {n} : index
        %re{n}, %im{n} = iree_linalg_ext.fft ins(%c{n} : index) outs(%re{n - 1}, %im{n - 1} : {types}) : {types}"""
        for n in (1, 2, 3)
    )
    text = function(
        "%re0: tensor<8xf32>, %im0: tensor<8xf32>", f"{body}\nreturn %re3, %im3 : {types}"
    )
    x = floats(8) + 1j * floats(8, seed=1)
    reversed_bits, wanted = x[[0, 4, 2, 6, 1, 5, 3, 7]], np.fft.fft(x.astype(np.complex128))
    assert_close(expected(text, reversed_bits.real, reversed_bits.imag), wanted.real, wanted.imag)


def test_quantizing_rounds_ties_to_even_and_clamps():
    maps = "indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>]"
    body = f"""%e = tensor.empty() : tensor<4xi8>
    %q = iree_linalg_ext.quantize_affine <{maps}, quant_min = 0, quant_max = 255, storage_unsigned>
    ins(%x, %scale, %zero : tensor<4xf32>, tensor<f32>, tensor<i8>) outs(%e : tensor<4xi8>) -> tensor<4xi8>
    %r = iree_linalg_ext.dequantize_affine <{maps}, input_unsigned>
    ins(%q, %scale, %zero : tensor<4xi8>, tensor<f32>, tensor<i8>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
    return %r : tensor<4xf32>"""
    text = function("%x: tensor<4xf32>, %scale: tensor<f32>, %zero: tensor<i8>", body)
    assert exact(text, [-99.0, 1.25, 1.75, 999.0], 0.5, 10) == [[-5, 1, 2, 122.5]]
