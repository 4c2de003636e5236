import pytest

from mlirfuzz.cases.outcome import Outcome, Verdict
from mlirfuzz.check.same_failure import same_failure
from mlirfuzz.toolchain.diagnostics import generalize, is_vague

ISEL = "LLVM ERROR: unable to legalize instruction: {} (in function: main_dispatch_{})"
LEGALIZE = "failed to legalize operation '{0}' that was explicitly marked illegal: %{1} = \"{0}\"(%1) <{{{2}}}>"


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        (
            ISEL.format("%40:_(<4 x i64>) = G_STEP_VECTOR i64 1", "3_elementwise_16x19_i32"),
            ISEL.format("%514:_(<7 x i64>) = G_STEP_VECTOR i64 1", "0_matmul_like_5x7x128_i32"),
            ISEL.format("%283:_(<4 x bf16>) = G_INSERT_SUBVECTOR %282:_, 2", "0_matmul_2xD_bf16"),
        ),
        (
            LEGALIZE.format("linalg.matmul", 16, "indexing_maps = []"),
            LEGALIZE.format("linalg.batch_matvec", 7, "operandSegmentSizes = array<i32: 2, 1>"),
            LEGALIZE.format("arith.truncf", 16, ""),
        ),
        (
            LEGALIZE.format("arith.constant", 0, "value = dense<false> : vector<2x[2]x1xi1>"),
            LEGALIZE.format("arith.constant", 4, "value = dense<0> : vector<[4]x[4]xi32>"),
            LEGALIZE.format("arith.constant", 4, "value = dense<0> : vector<2x[4]xi32>"),
        ),
    ],
    ids=["machine instruction", "op", "type"],
)
def test_what_could_not_be_lowered_tells_the_bug(one, same, other):
    assert generalize(one) == generalize(same) != generalize(other)
    assert generalize(generalize(one)) == generalize(one)
    assert not is_vague(generalize(one))


def test_heap_corruption_is_one_failure_whichever_check_notices_it():
    messages = "double free or corruption (!prev)", "free(): invalid next size (fast)"
    [signature] = set(map(generalize, messages))
    assert is_vague(signature) and generalize(signature) == signature


def test_a_stored_signature_with_more_detail_still_matches():
    stored = "SomePass: failed to legalize operation 'arith.truncf' that was explicitly marked illegal: % = \"arith.truncf\"(%) : (vector<>"
    fresh = "SomePass: " + generalize(LEGALIZE.format("arith.truncf", 3, ""))
    one, other = (Outcome(Verdict.COMPILE_ERROR, signature=x) for x in (stored, fresh))
    assert same_failure(one, other)
