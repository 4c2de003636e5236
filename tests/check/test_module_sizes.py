from mlirfuzz.cases.case import GeneratedCase
from mlirfuzz.check.module_sizes import CASES_PER_MODULE, ModuleSizes
from mlirfuzz.program.affine import variable
from mlirfuzz.toolchain.diagnostics import Cause, Failure
from tests.programs import matmul

LATE = Failure(Cause.ERROR, "no", "Pipeline failed while executing on 'hal.executable' operation")
EARLY = Failure(Cause.ERROR, "no", "Pipeline failed while executing on 'util.func' operation")
FLAGS = ("--iree-opt-data-tiling",)


def static(count):
    return [GeneratedCase(matmul(2, 2, 2)) for _ in range(count)]


def settled_size(sizes, flags, failure=None):
    """Of the largest module once it has seen ten blocks, in which every fifth case fails."""
    for _ in range(10):
        cases = static(CASES_PER_MODULE)
        batches = list(sizes.batches(cases, flags))
        assert [case for batch in batches for case in batch] == cases
        for case in cases[::5] if failure else ():
            sizes.note_failure(case, flags, failure)
    return max(map(len, batches))


def test_modules_fill_up_where_nothing_fails_late():
    assert settled_size(ModuleSizes(), ()) == CASES_PER_MODULE
    assert settled_size(ModuleSizes(), (), EARLY) == CASES_PER_MODULE


def test_modules_shrink_under_the_flags_that_bring_late_failures():
    sizes = ModuleSizes()
    assert settled_size(sizes, FLAGS, LATE) <= 6
    assert settled_size(sizes, ()) >= 16


def test_dynamic_shapes_get_modules_of_their_own():
    dynamic, others = GeneratedCase(matmul(variable("s0"), 2, 2)), static(4)
    batches = ModuleSizes().batches([dynamic, *others], ())
    assert list(map(list, batches)) == [others, [dynamic]]
