import numpy as np
import pytest

from mlirfuzz.interpret.errors import UnknownOp, Violation
from tests.interpret.harness import counting
from tests.interpret.kernels import integers, run

SHARED = "memref<4xi32, #gpu.address_space<workgroup>>"
PRIVATE = "memref<4xi32, #gpu.address_space<private>>"


def reverse_through(memory, barrier):
    return run(
        f"""
        %t = gpu.thread_id x
        %tile = memref.alloc() : {memory}
        %own = memref.load %a[%t] : !a
        memref.store %own, %tile[%t] : {memory}
        {barrier}
        %mirror = arith.subi %c3, %t : index
        %other = memref.load %tile[%mirror] : {memory}
        memref.store %other, %out[%t] : !out
        """,
        integers(4),
        threads=4,
        a=counting(4),
    )


def test_threads_exchange_values_through_workgroup_memory_and_a_barrier():
    ran = reverse_through(SHARED, "gpu.barrier")
    assert (ran.out, ran.violations) == ([3, 2, 1, 0], set())


def test_without_the_barrier_what_they_read_is_undefined():
    ran = reverse_through(SHARED, "")
    assert (ran.out, ran.violations) == ([None] * 4, {Violation.RACE})


def test_a_thread_never_sees_the_private_memory_of_another():
    assert reverse_through(PRIVATE, "gpu.barrier").out == [None] * 4


def test_threads_that_all_add_to_one_element_race_though_they_agree():
    ran = run(
        """
        %t = gpu.thread_id x
        %old = memref.load %a[%c1] : !a
        %new = arith.addi %old, %old : i32
        memref.store %new, %a[%c1] : !a
        gpu.barrier
        memref.copy %a, %out : !a to !out
        """,
        integers(2),
        threads=2,
        a=counting(2),
    )
    assert (ran.out, ran.violations) == ([0, None], {Violation.RACE})


def test_threads_may_all_write_the_same_value():
    body = "%t = gpu.thread_id x\n memref.copy %a, %out : !a to !out"
    ran = run(body, integers(2), threads=4, a=counting(2))
    assert (ran.out, ran.violations) == ([0, 1], set())


def test_a_barrier_does_not_order_workgroups():
    ran = run(
        """
        %g = hal.interface.workgroup.id[0] : index
        %number = arith.index_cast %g : index to i32
        memref.store %number, %a[%g] : !a
        gpu.barrier
        %first = memref.load %a[%c0] : !a
        memref.store %first, %out[%g] : !out
        """,
        integers(2),
        workgroups=2,
        a=counting(2) + 7,
    )
    assert (ran.out, ran.violations) == ([0, None], {Violation.RACE})


SUM_BELOW_OWN_ID = {
    "scf.for": """
        %sum = scf.for %i = %c0 to %t step %c1 iter_args(%so_far = %c0) -> index {
          %next = arith.addi %so_far, %i : index
          scf.yield %next : index
        }""",
    "scf.while": """
        %end, %sum = scf.while (%i = %c0, %s = %c0) : (index, index) -> (index, index) {
          %more = arith.cmpi slt, %i, %t : index
          scf.condition(%more) %i, %s : index, index
        } do {
        ^bb0(%i: index, %s: index):
          %j = arith.addi %i, %c1 : index
          %next = arith.addi %s, %i : index
          scf.yield %j, %next : index, index
        }""",
    "cf": """
        cf.br ^test(%c0, %c0 : index, index)
        ^test(%i: index, %sum: index):
          %more = arith.cmpi slt, %i, %t : index
          cf.cond_br %more, ^body, ^done
        ^body:
          %j = arith.addi %i, %c1 : index
          %next = arith.addi %sum, %i : index
          cf.br ^test(%j, %next : index, index)
        ^done:""",
}


@pytest.mark.parametrize("loop", SUM_BELOW_OWN_ID)
def test_threads_leave_a_loop_at_different_times_and_meet_again(loop):
    body = f"""
        %t = gpu.thread_id x
        {SUM_BELOW_OWN_ID[loop]}
        %narrow = arith.index_cast %sum : index to i32
        %all = gpu.subgroup_reduce add %narrow : (i32) -> i32
        %both = vector.from_elements %narrow, %all : vector<2xi32>
        vector.store %both, %out[%t, %c0] : !out, vector<2xi32>
    """
    assert run(body, integers(4, 2), threads=4).out == [[0, 4], [0, 4], [1, 4], [3, 4]]


def test_threads_may_hold_views_of_different_sizes():
    part = "memref<?xi32, strided<[1], offset: ?>>"
    body = f"""
        %t = gpu.thread_id x
        %number = arith.index_cast %t : index to i32
        %row = memref.subview %out[%t, 0] [1, %t] [1, 1] : !out to {part}
        linalg.fill ins(%number : i32) outs(%row : {part})
    """
    assert run(body, integers(3, 2), threads=3).out == [[None, None], [1, None], [2, 2]]


@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        ("%r = gpu.subgroup_reduce add %v : (i32) -> i32", [6] * 4 + [22] * 4),
        (
            "%r = gpu.subgroup_reduce maxsi %v cluster(size = 2) : (i32) -> i32",
            [1, 1, 3, 3, 5, 5, 7, 7],
        ),
        (
            "%r = gpu.subgroup_reduce add %v cluster(size = 2, stride = 2) : (i32) -> i32",
            [2, 4, 2, 4, 10, 12, 10, 12],
        ),
        ("%r, %valid = gpu.shuffle xor %v, %one, %width : i32", [1, 0, 3, 2, 5, 4, 7, 6]),
        ("%r, %valid = gpu.shuffle idx %v, %one, %width : i32", [1] * 4 + [5] * 4),
    ],
)
def test_lanes_exchange_values_within_their_subgroup(op, wanted):
    body = f"""
        %t = gpu.thread_id x
        %one = arith.constant 1 : i32
        %width = arith.constant 4 : i32
        %v = memref.load %a[%t] : !a
        {op}
        memref.store %r, %out[%t] : !out
    """
    assert run(body, integers(8), threads=8, a=counting(8)).out == wanted


def parallel_inserts(position):
    return run(
        f"""
        %empty = tensor.empty() : tensor<2xi32>
        %source = iree_codegen.load_from_buffer %a : !a -> tensor<2xi32>
        %r = scf.forall (%i) in (2) shared_outs(%o = %empty) -> tensor<2xi32> {{
          %part = tensor.extract_slice %source[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %part into %o[{position}] [1] [1]
                : tensor<1xi32> into tensor<2xi32>
          }}
        }}
        iree_codegen.store_to_buffer %r, %out : tensor<2xi32> into !out
        """,
        integers(2),
        a=counting(2),
    )


def test_iterations_of_a_parallel_loop_must_not_write_the_same_element():
    assert parallel_inserts("%i").out == [0, 1]
    clashing = parallel_inserts("0")
    assert (clashing.out, clashing.violations) == ([None, None], {Violation.OVERLAPPING_WRITES})


def test_each_workgroup_of_a_loop_has_its_own_copy_of_a_hoisted_allocation():
    body = """
        %scratch = memref.alloca() : memref<i32>
        scf.forall (%i) in (3) {
          %v = memref.load %a[%i] : !a
          memref.store %v, %scratch[] : memref<i32>
          %w = memref.load %scratch[] : memref<i32>
          memref.store %w, %out[%i] : !out
        } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    """
    ran = run(body, integers(3), a=counting(3))
    assert (ran.out, ran.violations) == ([0, 1, 2], set())


def test_more_workgroups_than_one_batch_holds_all_run():
    body = """
        %g = hal.interface.workgroup.id[0] : index
        %number = arith.index_cast %g : index to i32
        memref.store %number, %out[%g] : !out
    """
    assert run(body, integers(5000), workgroups=5000).out == list(range(5000))


def test_a_matrix_instruction_multiplies_the_fragments_of_a_subgroup():
    """On RDNA3 a lane has a row of A and a column of B, and gets every other row of a column."""
    a, b = (np.random.default_rng(n).integers(-9, 9, (16, 16)).astype(np.int8) for n in (1, 2))
    body = """
        %t = gpu.thread_id x
        %half, %lane = affine.delinearize_index %t into (2, 16) : index, index
        %row = vector.load %a[%lane, %c0] : !a, vector<16xi8>
        %column = vector.load %b[%lane, %c0] : !b, vector<16xi8>
        %zeros = arith.constant dense<0> : vector<8xi32>
        %d = amdgpu.wmma 16x16x16 %row * %column + %zeros
            : vector<16xi8>, vector<16xi8>, vector<8xi32>
        vector.transfer_write %d, %out[%c0, %half, %lane]
            {permutation_map = affine_map<(i, j, k) -> (i)>} : vector<8xi32>, !out
    """
    ran = run(body, integers(8, 2, 16), threads=32, subgroup=32, chip="gfx1100", a=a, b=b)
    assert np.array_equal(np.reshape(ran.out, (16, 16)), a.astype(int) @ b.T)


def test_an_unknown_op_is_named():
    with pytest.raises(UnknownOp) as raised:
        run('gpu.printf "hello"', integers(1))
    assert raised.value.op == "gpu.printf"
