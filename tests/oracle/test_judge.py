"""The judge where worst-case bounds are blind, and on devices that are not exact."""

import numpy as np
import pytest

from mlirfuzz.oracle import judge
from mlirfuzz.oracle.compare import compare
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.oracle.exactness import Exactness
from mlirfuzz.oracle.expected import Expected, is_conclusive, judged_share
from mlirfuzz.oracle.given import around_given, loosely, with_tolerance
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from tools.narrow_layers import Network, narrow_layer

F16, BF16, F32 = DType.F16, DType.BF16, DType.F32
RDNA3 = Exactness(frozenset({F16, BF16}))
VULKAN = Exactness(open_rounding=True)


def add_up(terms, lanes):
    """Along the last axis, in the terms' own type. No lanes means in f64, rounded once."""
    if not lanes:
        return terms.astype(np.float64).sum(-1).astype(terms.dtype)
    partial_sums = np.add.accumulate(terms.reshape(*terms.shape[:-1], -1, lanes), axis=-2)
    return np.add.accumulate(partial_sums[..., -1, :], axis=-1)[..., -1]


def softmax(x, lanes):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / add_up(powers, lanes)[:, None]


def mlp(x, *weights, lanes):
    for number, matrix in enumerate(weights):
        x = add_up((np.maximum(x, x.dtype.type(0)) if number else x)[:, None] * matrix.T, lanes)
    return x


BY_HAND = {
    "softmax": (1024, softmax),
    "mlp": (64, mlp),
    "signs": (64, lambda *inputs, lanes: (mlp(*inputs, lanes=lanes) > 0).astype(np.int32)),
    "argmax": (16, lambda *inputs, lanes: mlp(*inputs, lanes=lanes).argmax(1).astype(np.int32)),
}


@pytest.mark.parametrize("dtype", [F16, BF16, F32])
@pytest.mark.parametrize("name", BY_HAND)
def test_any_order_of_summing_passes_and_garbage_does_not(name, dtype):
    width, by_hand = BY_HAND[name]
    program, inputs = narrow_layer(name, dtype, 256 if name == "argmax" else 32, width)
    expected = evaluate(program, inputs)
    assert is_conclusive(expected)
    for lanes in 0, 1, 2, 8, 16:
        got = by_hand(*inputs, lanes=lanes)
        assert compare(expected, [got]) is None
        assert compare(expected, [np.zeros_like(got)])
        assert compare(expected, [(got / 2).astype(got.dtype)])
        assert compare(expected, [got[::-1]])


def test_an_error_of_a_thousandth_shows_after_six_layers_of_f32():
    program, inputs = narrow_layer("mlp", F32, 8, 64)
    got = mlp(*inputs, lanes=1)
    got[3, 5] += abs(got).mean() / 1000
    assert compare(evaluate(program, inputs), [got]).wrong == 1


def test_a_sum_may_stagnate_while_the_sum_that_it_is_divided_by_does_not():
    net = Network(F16, seed=0)
    x = net.normal(8, 4096)
    program = net.finish(net.op("arith.divf", *(net.rows("arith.addf", 0, x) for _ in range(2))))
    expected = evaluate(program, [np.ones((8, 4096), np.float16)])
    for ratio in 0.5, 1, 2:
        assert compare(expected, [np.full(8, ratio, np.float16)]) is None


def test_a_result_that_legal_implementations_disagree_on_is_inconclusive():
    program, [x] = narrow_layer("layer-norm", BF16, 8, 1024)
    expected = evaluate(program, [(x + 100).astype(x.dtype)])
    assert judged_share(expected) < 0.1 and not is_conclusive(expected)


def test_what_the_program_leaves_undefined_stays_so():
    net = Network(F16, seed=0)
    program = net.finish(net.matmul(net.normal(4, 64), net.empty((64, 4), F16)))
    assert judged_share(evaluate(program, net.inputs)) == 0


def test_exact_results_take_one_pass(monkeypatch):
    monkeypatch.setattr(judge, "Spread", None)
    program, inputs = narrow_layer("mlp", F32, 4, 8)
    [expected] = evaluate(program, [np.sign(x) for x in inputs])
    assert expected.radius is None


def test_one_blind_result_among_several_is_inconclusive():
    blind = Expected(np.ones(1), np.full(1, np.inf))
    assert judged_share([Expected(np.ones(99)), blind]) == 0.99
    assert not is_conclusive([Expected(np.ones(99)), blind])


@pytest.mark.parametrize(("step", "conclusive"), [(0.001, True), (0.1, False), (0.3, True)])
def test_elements_that_could_change_places_unseen_are_inconclusive(step, conclusive):
    expected = Expected(1 + step * np.array([-1.0, 0, 1]), np.full(3, 0.2))
    assert is_conclusive([expected]) == conclusive


def test_certain_zeros_do_not_make_up_for_blind_values():
    assert not is_conclusive([Expected(np.array([0.0, 0, 0, 5]), np.array([0, 0, 0, np.inf]))])


@pytest.mark.parametrize(("dtype", "is_exact"), [(F16, False), (BF16, False), (F32, True)])
def test_inexact_matrix_instructions_concern_only_their_own_types(dtype, is_exact):
    net = Network(dtype, seed=0)
    operands = net.normal(4, 16), net.normal(16, 4)
    program = net.finish(
        net.matmul(*(net.each(lambda x: scalar.cast(x, F32), x) for x in operands))
    )
    inputs = [np.sign(x) for x in net.inputs]
    assert evaluate(program, inputs)[0].radius is None
    assert (evaluate(program, inputs, RDNA3)[0].radius is None) == is_exact


def test_a_bias_may_be_added_before_the_products():
    net = Network(F32, seed=0)
    product = net.matmul(net.normal(1, 4), net.normal(4, 1))
    program = net.finish(net.op("arith.addf", product, net.normal(1, 1)))
    inputs = [
        np.full(x.shape, value, np.float32)
        for x, value in zip(net.inputs, [1, 0.4375, 2**23], strict=True)
    ]
    for result in 2**23, 2**23 + 2:
        assert compare(evaluate(program, inputs), [np.full((1, 1), result, np.float32)]) is None


def test_open_rounding_allows_either_neighbour_and_no_more():
    net = Network(F32, seed=0)
    program = net.finish(net.each(lambda x: scalar.cast(x, F16), net.normal(1, 3)))
    inputs = [np.array([[2051.5, -2051.5, 2050]], np.float32)]
    truncated = np.array([[2050, -2050, 2050]], np.float16)
    assert compare(evaluate(program, inputs), [truncated]).wrong == 2
    assert compare(evaluate(program, inputs, VULKAN), [truncated]) is None
    assert compare(evaluate(program, inputs, VULKAN), [truncated * 0.999]).wrong == 3


@pytest.mark.parametrize("radius", [np.inf, 5.0])
@pytest.mark.parametrize("got", [np.nan, 0.0, 0.5, 1000.0])
def test_given_values_judge_where_our_own_bounds_are_blind(radius, got):
    given, ours = np.ones(4, np.float16), Expected(np.zeros(4, np.float16), np.full(4, radius))
    expected = around_given(loosely(given, []), ours, same_formula=True)
    assert is_conclusive([expected]) and compare([expected], [given]) is None
    assert compare([expected], [np.full(4, got, np.float16)])


def test_given_values_allow_a_legal_result_far_from_them():
    program, [x] = narrow_layer("softmax", BF16, 8, 1024)
    given, [ours] = softmax(x, lanes=0), evaluate(program, [x])
    expected = [around_given(loosely(given, []), ours, same_formula=True)]
    assert compare(expected, [softmax(x, lanes=1)]) is None
    assert compare(expected, [given / 2])


def test_a_requested_tolerance_replaces_the_radius_and_is_conclusive():
    expected = [with_tolerance(Expected(np.array([0.0, 10]), np.array([9.0, 0])), atol=1, rtol=0.5)]
    assert expected[0].radius.tolist() == [1, 6] and is_conclusive(expected)


@pytest.mark.parametrize("seed", range(6))
def test_equal_terms_may_all_round_the_same_way(seed):
    numbers = np.random.default_rng(seed)
    program, drawn = narrow_layer("mlp", F16, 2, 160)
    inputs = [
        np.full_like(x, numbers.uniform(0.7, 1.4) / (160 if n else 1)) for n, x in enumerate(drawn)
    ]
    expected = evaluate(program, inputs)
    assert is_conclusive(expected)
    for lanes_by_layer in numbers.choice([1, 1, 2, 8], (20, 6)):
        x = inputs[0][:1, :1]
        for weights, lanes in zip(inputs[1:], lanes_by_layer, strict=True):
            x = add_up(x * weights[:1], lanes)[None]
        assert compare(expected, [np.broadcast_to(x, drawn[0].shape)]) is None
