"""Long, deep and much-shared IR is read without recursion, and IR past the limits is refused."""

import pickle

import numpy as np
import pytest

from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.read import Unreadable, read
from mlirfuzz.program.render import render
from mlirfuzz.reduce.subject import Subject
from tests.programs import shrink_while

T = "tensor<4xi32>"
X = np.array([-3, 0, 1, 7], np.int32)
DEPTH = 2000


def long_body(depth):
    """Each step uses the step before it twice, so as a tree it has 2**depth leaves."""
    steps = "".join(
        f"%t{n} = arith.addi %v{n}, %one : i32\n%v{n + 1} = arith.maxsi %v{n}, %t{n} : i32\n"
        for n in range(depth)
    )
    return f"""func.func @main(%x: {T}) -> {T} {{
      %one = arith.constant 1 : i32
      %r = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
          outs(%x : {T}) {{
      ^bb0(%v0: i32):
        {steps} linalg.yield %v{depth} : i32
      }} -> {T}
      return %r : {T} }}"""


def nested_calls(depth, calls_each=1):
    text = f"func.func private @f0(%v0: {T}) -> {T} {{ return %v0 : {T} }}\n"
    for n in range(1, depth + 1):
        calls = "".join(
            f"%v{k + 1} = func.call @f{n - 1}(%v{k}) : ({T}) -> {T}\n" for k in range(calls_each)
        )
        text += f"""func.func {"@main" if n == depth else f"private @f{n}"}(%v0: {T}) -> {T} {{
          {calls} %one = arith.constant dense<1> : {T}
          %r = arith.addi %v{calls_each}, %one : {T}
          return %r : {T} }}\n"""
    return text


@pytest.mark.parametrize("source", [long_body, nested_calls])
def test_a_deep_program_is_read_pickled_rendered_and_evaluated(source):
    program = read(source(DEPTH))
    assert pickle.loads(pickle.dumps(program)) == program
    [expected] = evaluate(read(render(program)), [X])
    assert np.array_equal(expected.value, X + DEPTH)


@pytest.mark.parametrize("source", [long_body, nested_calls])
def test_a_deep_program_shrinks(source):
    def adds(subject):
        return "arith.addi" in render(subject.program)

    small = shrink_while(Subject.of(read(source(600)), [X]), adds)
    assert len(render(small.program).splitlines()) < 20


def test_calls_that_multiply_past_the_limit_are_refused():
    with pytest.raises(Unreadable, match="more than 200,000 ops"):
        read(nested_calls(60, calls_each=2))


def test_a_size_that_is_squared_again_and_again_is_not_written_out():
    squares = "".join(f"%n{n + 1} = arith.muli %n{n}, %n{n} : index\n" for n in range(60))
    text = f"""func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {{
      %zero = arith.constant 0 : index
      %n0 = tensor.dim %x, %zero : tensor<?xi32>
      {squares} %r = tensor.empty(%n60) : tensor<?xi32>
      return %r : tensor<?xi32> }}"""
    with pytest.raises(Unreadable, match="no affine function"):
        read(text)


@pytest.mark.parametrize(
    ("body", "where"),
    [
        ("\n%r = arith.addf %x, %x : tensor<4xi32>", "line 3: 'arith.addf'"),
        (
            f"%r = linalg.elemwise_unary {{\nfun = #linalg.unary_fn<abs>\n}} ins(%x : {T}) outs(%x : {T}) -> {T}\noops",
            "line 5: ",
        ),
        (f'%r = arith.addf %x, %x : {T} loc("model.py":12:4)', "at model.py:12: "),
    ],
)
def test_a_parse_error_says_where_it_is(body, where):
    with pytest.raises(Unreadable, match=where):
        read(f"func.func @main(%x: {T}) -> {T} {{\n{body}\nreturn %r : {T} }}")
