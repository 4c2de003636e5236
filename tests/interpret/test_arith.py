import itertools

import numpy as np
import pytest

from tests.interpret.harness import assert_close, exact, expected, floats, function

OPS = "addi subi muli andi ori xori maxsi maxui minsi minui divsi divui floordivsi ceildivsi"
OPS += " ceildivui remsi remui"


def test_the_shortcut_for_scalars_agrees_with_the_oracle_on_tensors():
    names = [f"arith.{op}" for op in OPS.split()]
    lines = "\n".join(f"%{n} = {name} %a, %b : T" for n, name in enumerate(names))
    results = ", ".join(f"%{n}" for n in range(len(names)))
    text = function("%a: T, %b: T", f"{lines}\nreturn {results} : {', '.join('T' * len(names))}")
    pairs = np.array(list(itertools.product([-7, 0, 5, 127], [-3, 1, 100])), np.int8)
    together = exact(text.replace("T", "tensor<12xi8>"), *pairs.T)
    apart = [exact(text.replace("T", "i8"), *pair) for pair in pairs]
    assert np.transpose(apart).tolist() == together


@pytest.mark.parametrize("bits", [32, 64])
def test_extended_products(bits):
    body = """%low, %signed = arith.mulsi_extended %a, %b : T
    %same, %unsigned = arith.mului_extended %a, %b : T
    return %low, %signed, %unsigned : T, T, T"""
    a, b = np.random.default_rng(0).integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (2, 50))
    text = function("%a: T, %b: T", body).replace("T", f"tensor<50xi{bits}>")
    size = 2**bits
    for x, y, *found in zip(a.tolist(), b.tolist(), *exact(text, a, b), strict=True):
        wanted = x * y, x * y // size, (x % size) * (y % size) // size
        assert [value % size for value in found] == [value % size for value in wanted]


def test_functions_that_are_formulas():
    body = """%a = math.asinh %x : tensor<9xf32>
    %b = math.atanh %x : tensor<9xf32>
    return %a, %b : tensor<9xf32>, tensor<9xf32>"""
    x = np.linspace(-0.9, 0.9, 9, dtype=np.float32)
    assert_close(expected(function("%x: tensor<9xf32>", body), x), np.arcsinh(x), np.arctanh(x))


def test_scaling_casts():
    body = """%x = arith.constant dense<[1.5, -6.0]> : tensor<2xf4E2M1FN>
    %scale = arith.constant dense<[4.0, 0.25]> : tensor<2xf8E8M0FNU>
    %wide = arith.scaling_extf %x, %scale : tensor<2xf4E2M1FN>, tensor<2xf8E8M0FNU> to tensor<2xf32>
    %back = arith.scaling_truncf %wide, %scale : tensor<2xf32>, tensor<2xf8E8M0FNU> to tensor<2xf4E2M1FN>
    return %wide, %back : tensor<2xf32>, tensor<2xf4E2M1FN>"""
    assert exact(function("", body)) == [[6, -1.5], [1.5, -6]]


def test_affine_ops_round_down():
    body = """%a = affine.apply affine_map<(d0) -> (d0 floordiv 4 * 100 + d0 mod 4)>(%x)
    %b = affine.min affine_map<(d0) -> (d0 ceildiv 4, 3)>(%x)
    %c:2 = affine.delinearize_index %x into (5) : index, index
    %d = affine.linearize_index [%c#0, %c#1] by (5) : index
    return %a, %b, %c#0, %c#1, %d : index, index, index, index, index"""
    assert exact(function("%x: index", body), -7) == [-199, -1, -2, 3, -7]


@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "sin", "cos", "tanh", "conj", "mul", "div"])
def test_complex(name):
    operands = "%z, %w" if name in ("mul", "div") else "%z"
    body = f"""%z = complex.create %a, %b : complex<f32>
    %w = complex.constant [2.0 : f32, -0.5 : f32] : complex<f32>
    %r = complex.{name} {operands} : complex<f32>
    return %r : complex<f32>"""
    a, b = floats(2)
    z, w = complex(a, b), 2 - 0.5j
    wanted = {"mul": z * w, "div": z / w}.get(name) or getattr(np, name)(z)
    assert_close(expected(function("%a: f32, %b: f32", body), a, b), [wanted.real, wanted.imag])
