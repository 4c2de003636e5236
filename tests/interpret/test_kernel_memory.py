import numpy as np
import pytest

from mlirfuzz.interpret.errors import Violation
from tests.interpret.harness import counting
from tests.interpret.kernels import integers, run

PADDING = "%pad = arith.constant -1 : i32"
TRANSPOSED = "permutation_map = affine_map<(i, j) -> (j, i)>"


def written(lines, shape, **options):
    """What `lines` leave in `%r`, a vector of i32."""
    vector = f"vector<{'x'.join(map(str, shape))}xi32>"
    starts = ", ".join(["%c0"] * len(shape))
    store = f"vector.transfer_write %r, %out[{starts}] : {vector}, !out"
    return run(f"{PADDING}\n{lines}\n{store}", integers(*shape), **options)


def test_a_transfer_pads_past_the_end_unless_it_claims_to_be_in_bounds():
    read = "%r = vector.transfer_read %a[%c2], %pad {{in_bounds = [{}]}} : !a, vector<3xi32>"
    padded = written(read.format("false"), [3], a=counting(4))
    assert (padded.out, padded.violations) == ([2, 3, -1], set())
    outside = written(read.format("true"), [3], a=counting(4))
    assert (outside.out, outside.violations) == ([2, 3, None], {Violation.OUT_OF_BOUNDS})


def test_the_mask_of_a_transposing_transfer_follows_the_source():
    lines = f"""
        %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
        %r = vector.transfer_read %a[%c0, %c0], %pad, %mask {{{TRANSPOSED}}} : !a, vector<3x2xi32>
    """
    assert written(lines, [3, 2], a=counting(2, 3)).out == [[0, -1], [1, -1], [-1, -1]]


def test_a_masked_contraction_leaves_out_undefined_terms():
    lines = """
        %poison = ub.poison : i32
        %v = vector.transfer_read %a[%c0, %c0], %poison : !a, vector<2x4xi32>
        %zeros = arith.constant dense<0> : vector<2xi32>
        %mask = vector.create_mask %c2, %c3 : vector<2x4xi1>
        %r = vector.mask %mask {
          vector.contract {
            indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>,
                             affine_map<(i, k) -> (i)>],
            iterator_types = ["parallel", "reduction"]
          } %v, %v, %zeros : vector<2x4xi32>, vector<2x4xi32> into vector<2xi32>
        } : vector<2x4xi1> -> vector<2xi32>
    """
    assert written(lines, [2], a=counting(2, 3)).out == [5, 50]


@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        ("vector.shuffle %v, %v [3, 4, -1, 1] : vector<4xi32>, vector<4xi32>", [3, 0, None, 1]),
        (
            "vector.gather %a[%c1] [%v], %first_two, %v : !a, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>",
            [1, 2, 2, 3],
        ),
        (
            "vector.maskedload %a[%c2], %first_two, %v : !a, vector<4xi1>, vector<4xi32> into vector<4xi32>",
            [2, 3, 2, 3],
        ),
        ("vector.insert %pad, %v[%c2] : i32 into vector<4xi32>", [0, 1, -1, 3]),
        (
            "vector.outerproduct %v, %pad, %v {kind = #vector.kind<maxui>} : vector<4xi32>, i32",
            [0, -1, -2, -3],
        ),
    ],
)
def test_vector_ops_move_and_combine_elements(op, wanted):
    lines = f"""
        %v = vector.load %a[%c0] : !a, vector<4xi32>
        %first_two = vector.constant_mask [2] : vector<4xi1>
        %r = {op}
    """
    ran = written(lines, [4], a=counting(4))
    assert (ran.out, ran.violations) == (wanted, set())


def test_a_bitcast_splits_bytes_from_the_low_bits_up():
    lines = """
        %bytes = vector.load %a[%c0] : !a, vector<2xi8>
        %nibbles = vector.bitcast %bytes : vector<2xi8> to vector<4xi4>
        %r = arith.extsi %nibbles : vector<4xi4> to vector<4xi32>
    """
    assert written(lines, [4], a=np.array([0x21, 0x7F], np.int8)).out == [1, 2, -1, 7]


def test_a_scalable_vector_has_the_length_of_the_target():
    body = """
        %v = vector.load %a[%c0] : !a, vector<[2]xi32>
        vector.store %v, %out[%c0] : !out, vector<[2]xi32>
    """
    assert run(body, integers(5), vscale=2, a=counting(5)).out == [0, 1, 2, 3, None]


def test_a_buffer_descriptor_reads_zero_and_drops_writes_past_its_end():
    fat = "memref<2xi32, #amdgpu.address_space<fat_raw_buffer>>"
    lines = f"""
        %fat = amdgpu.fat_raw_buffer_cast %a resetOffset : !a to {fat}
        memref.store %pad, %fat[%c2] : {fat}
        %r = vector.load %fat[%c1] : {fat}, vector<2xi32>
    """
    ran = written(lines, [2], a=counting(2) + 5)
    assert (ran.out, ran.violations) == ([6, 0], set())


def test_views_share_the_memory_of_their_source():
    column = "memref<2xi32, strided<[3], offset: 1>>"
    lines = f"""
        %matrix = memref.expand_shape %a [[0, 1]] output_shape [2, 3] : !a into memref<2x3xi32>
        %column = memref.subview %matrix[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to {column}
        linalg.fill ins(%pad : i32) outs(%column : {column})
        %r = vector.load %a[%c0] : !a, vector<6xi32>
    """
    assert written(lines, [6], a=counting(6)).out == [0, -1, 2, 3, -1, 5]


@pytest.mark.parametrize("depth", [3, 40], ids=["stepped", "by the oracle"])
def test_a_matmul_on_memrefs_accumulates(depth):
    a, b = counting(2, depth), counting(depth, 3)
    body = f"""
        {PADDING}
        linalg.fill ins(%pad : i32) outs(%out : !out)
        linalg.matmul ins(%a, %b : !a, !b) outs(%out : !out)
    """
    assert run(body, integers(2, 3), a=a, b=b).out == (a @ b - 1).tolist()


def test_a_pack_pads_its_last_tile():
    body = f"""
        {PADDING}
        %source = iree_codegen.load_from_buffer %a : !a -> tensor<3x2xi32>
        %empty = tensor.empty() : tensor<2x2x2xi32>
        %r = linalg.pack %source padding_value(%pad : i32) outer_dims_perm = [1, 0]
            inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<3x2xi32> -> tensor<2x2x2xi32>
        iree_codegen.store_to_buffer %r, %out : tensor<2x2x2xi32> into !out
    """
    assert run(body, integers(2, 2, 2), a=counting(3, 2)).out == [
        [[0, 2], [4, -1]],
        [[1, 3], [5, -1]],
    ]


def test_a_ukernel_takes_its_tiles_to_be_contiguous_whatever_the_memref_says():
    view = "memref<1x1x2x1xf32, strided<[4, 4, 2, 1]>>"
    body = f"""
        %one = arith.constant 1 : i32
        %two = arith.constant 2 : i32
        %tile = memref.subview %out[0, 0, 0, 0] [1, 1, 2, 1] [1, 1, 1, 1] : !out to {view}
        iree_codegen.ukernel.generic "iree_uk_mmt4d" ins(%a, %b : !a, !b) outs(%tile : {view})
            (%c1, %c1, %c1, %two, %one, %one, %one : index, index, index, i32, i32, i32, i32)
            strided_dims([[0], [0], [0]])
    """
    a, b = np.float32([[[[2], [3]]]]), np.float32([[[[5]]]])
    assert run(body, np.zeros((1, 1, 2, 2), np.float32), a=a, b=b).out == [
        [[[10, 15], [None, None]]]
    ]
