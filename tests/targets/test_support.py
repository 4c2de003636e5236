"""Types and sizes that a target does not have."""

import pytest

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.checker import Checker
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.device import Call, Device, FaultKind
from mlirfuzz.targets.registry import find_target
from mlirfuzz.targets.runners import Runner
from mlirfuzz.targets.support import Use
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import case, matmul


def test_a_lacking_type_is_unsupported_and_stays_out_of_the_batch(checker_for, monkeypatch):
    checker, batches = checker_for("vmvx"), []
    together = checker.compiler.together
    monkeypatch.setattr(
        checker.compiler, "together", lambda *x: batches.append(x[0]) or together(*x)
    )
    types = [(DType.F16, DType.F16), (DType.BF16, DType.F32), (DType.BF16, DType.BF16)]
    cases = [case(matmul(2, 3, 4, *pair)) for pair in types]
    outcomes = list(checker.check(cases, ()).outcomes.values())
    assert [x.message for x in outcomes] == ["vmvx has no f16", "", "vmvx has no bf16 arithmetic"]
    assert outcomes[1].verdict is Verdict.PASS
    assert batches == [[cases[1]]]


def test_a_flag_can_add_a_type(checker_for):
    checker, uses = checker_for("vmvx"), [Use(DType.F16)]
    promoting = checker.all_flags(("--iree-input-promote-f16-to-f32",))
    assert checker.support.lacking(uses, checker.target_flags) == uses[0]
    assert checker.support.lacking(uses, promoting) is None


def test_a_compiler_that_fails_on_everything_lacks_no_type(planted):
    broken = planted("if 'linalg.' in source: sys.exit('error: broken')")
    checker = Checker(find_iree(str(broken)), find_target("vmvx"))
    assert checker.support.lacking([Use(DType.I8)], checker.target_flags) is None


@pytest.mark.parametrize(("work", "kind"), [(1, FaultKind.TIMEOUT), (10**9, FaultKind.UNSUPPORTED)])
def test_a_slow_device_is_not_blamed_for_a_large_case(iree, work, kind):
    hangs = Device("local-sync", tool=("sh", "-c", "sleep 60"), speed=1e6)
    assert Runner(iree, 0.1).call(b"", hangs, Call("main", (), (), work)).kind is kind
