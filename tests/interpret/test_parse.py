import numpy as np
import pytest

from mlirfuzz.interpret.attributes import parse_attribute
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.parse import parse
from mlirfuzz.interpret.types import Kind, parse_type
from tests.interpret.harness import exact, function, generic

TEXT = """\
#map = affine_map<(d0)[s0] -> (d0 floordiv 2 + s0 mod 3, -d0 ceildiv 4)>
#loc1 = loc("a.mlir":1:2)
"func.func"() <{function_type = (i32) -> (), sym_name = "a \\22b\\22, c"}> ({
^bb0(%arg0: i32 loc("a.mlir":1:1)):
  %0:2, %x = "test.op"(%arg0)[^bb1] <{maps = [#map], note = "#map }) -> {"}> ({
  }, {
    "test.end"() : () -> ()
  }) {flag} : (i32) -> (i32, tensor<?x4xf32, #enc<a = [1, 2]>>, i1) loc(#loc1)
^bb1:  // pred: ^bb0
  "func.return"() : () -> ()
}) : () -> ()
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_part_of_an_op_is_found(newline):
    root = parse(TEXT.replace("\n", newline)).root
    op, _ = root.children()
    assert root.attr("sym_name") == 'a "b", c'
    assert (op.results, op.operands) == (("%0#0", "%0#1", "%x"), ("%arg0",))
    assert (op.successors, op.line, op.location) == (("^bb1",), 5, "loc(#loc1)")
    assert [len(region.blocks) for region in op.regions] == [0, 1]
    assert (op.attr("note"), op.attr("flag")) == ("#map }) -> {", True)
    assert op.attr("maps")[0](-7, 5) == [-2, 2]
    assert op.result_types[1].attributes == ("#enc<a = [1, 2]>",)


@pytest.mark.parametrize("text", ["", TEXT[: TEXT.index("^bb1:")], "func.func @main() {\n}"])
def test_other_text_is_refused(text):
    with pytest.raises(CannotInterpret):
        parse(text)


def test_types():
    assert parse_type("vector<2x[4]xf16>").scalable == (1,)
    memref = parse_type("memref<?x3xi8, strided<[?, 1], offset: ?>, #gpu.address_space<workgroup>>")
    assert (memref.kind, memref.shape, len(memref.attributes)) == (Kind.MEMREF, (None, 3), 2)
    assert parse_type("!flow.dispatch.tensor<readonly:tensor<5xindex>>").shape == (5,)


def test_an_affine_set_has_comparisons_that_are_not_brackets():
    [points, _] = parse_attribute("[affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>, 1]")
    assert [points.contains(x, 3) for x in (2, 4, 5)] == [False, True, False]


@pytest.mark.parametrize("count", [3, 200, 2000])
@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", "i64", "bf16", "f32", "f4E2M1FN"])
def test_constants_whether_printed_as_numbers_or_as_hex(count, dtype):
    values = np.arange(count) % 2 if dtype == "i1" else np.arange(count) % 7 - 3
    literal = values.astype(float if "f" in dtype else int).tolist()
    type_ = f"tensor<{count}x{dtype}>"
    body = f"%c = arith.constant dense<{literal}> : {type_}\nreturn %c : {type_}"
    assert exact(function("", body)) == [literal]


def test_special_floats_and_resources():
    data = np.arange(600, dtype=np.int16)
    body = """%a = arith.constant dense<[0xFF80, 1.5]> : tensor<2xbf16>
    %b = arith.constant 0x7F800000 : f32
    %c = arith.constant dense_resource<w> : tensor<600xi16>
    return %a, %b, %c : tensor<2xbf16>, f32, tensor<600xi16>"""
    blob = f'{{-# dialect_resources: {{builtin: {{w: "0x02000000{data.tobytes().hex()}"}}}} #-}}'
    text = f"{function('', body)}\n{blob}"
    assert exact(text) == [[-np.inf, 1.5], np.inf, data.tolist()]
    assert parse(generic(text)).blobs
