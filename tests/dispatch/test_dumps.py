import pytest

from mlirfuzz import api
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.compile import compile_source
from tests.models import mlp


@pytest.fixture
def dumps(iree, tmp_path):
    def dump(kind, target="llvm-cpu", rows=12):
        flags = *find_target(target).flags(iree), f"--iree-hal-dump-executable-{kind}-to={tmp_path}"
        assert isinstance(compile_source(iree, mlp(rows=rows).encode(), flags, 60), bytes)
        return sorted(tmp_path.glob("*.mlir"))

    return dump


@pytest.mark.parametrize(
    ("kind", "target", "rows"),
    [("sources", "llvm-cpu", "?"), ("benchmarks", "llvm-cpu", 12), ("benchmarks", "gfx942", 12)],
)
def test_every_dump_runs_on_its_own_target_and_is_judged(dumps, kind, target, rows):
    outcomes = [api.check(file) for file in dumps(kind, target, rows)]
    assert {(x.verdict, x.emulated) for x in outcomes} == {("pass", target == "gfx942")}


def test_a_dump_is_for_one_target(dumps):
    with pytest.raises(api.UserError, match="dumped for llvm-cpu"):
        api.check(dumps("sources")[0], target="gfx1100")


def test_a_wrong_dump_shrinks_and_stays_a_case(dumps, mlirfuzz, planted, repro):
    # The fault is in the back end, after the point at which a dump is taken.
    build = planted(
        "if 'hal.executable' in source: source = source.replace('linalg.fill ins(%cst', "
        "'linalg.fill ins(%two').replace('%cst = ', '%two = arith.constant 2.0 : f32\\n%cst = ')"
    )
    ran = mlirfuzz("shrink", dumps("sources")[0], "--iree", build, "--out=small", "--time=1s")
    assert ran.status == 1 and ran.out.startswith("mismatch")
    assert (repro("small", build).status, mlirfuzz("check", "small").status) == (1, 0)
