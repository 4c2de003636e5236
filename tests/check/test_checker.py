from dataclasses import replace
from itertools import count
from random import Random

import pytest

from mlirfuzz.cases.case import OpaqueCase, draw_case
from mlirfuzz.cases.folder import write_folder
from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.check.batch import CompileCache
from mlirfuzz.check.checker import Checker
from mlirfuzz.check.unchanged import Dispatches
from mlirfuzz.generate.options import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.program.affine import variable
from mlirfuzz.program.dtypes import DType
from mlirfuzz.targets.registry import find_target
from mlirfuzz.toolchain.releases import find_iree
from tests.programs import CRASH, case, conv, doubles, matmul, when

SEVEN_ROWS = "<7x3xf32>"


def cases():
    """Only the one at index 5 has seven rows."""
    return [case(matmul(rows, 2, 3)) for rows in (1, 2, 3, 4, 5, 7, 8, 9, 10)]


def open_checker(folder, timeout=60):
    return Checker(find_iree(str(folder)), find_target("llvm-cpu"), timeout)


def assert_only_seven_rows(outcomes, verdict):
    assert [x.verdict for x in outcomes] == [Verdict.PASS] * 5 + [verdict] + [Verdict.PASS] * 3


@pytest.mark.parametrize(
    ("fault", "verdict", "message"),
    [
        (doubles("dims[0] == 7"), Verdict.MISMATCH, "result 0[0, 0]: expected"),
        (when(SEVEN_ROWS, CRASH), Verdict.COMPILE_CRASH, "SIGSEGV"),
        (when(SEVEN_ROWS, "sys.exit('error: no 7')"), Verdict.COMPILE_ERROR, "no 7"),
        (when(SEVEN_ROWS, "bytearray(1 << 32)"), Verdict.COMPILE_CRASH, "out of memory"),
    ],
    ids=["wrong result", "crash", "error", "memory hog"],
)
def test_one_bad_case_does_not_take_its_batch_with_it(planted, fault, verdict, message):
    with open_checker(planted(fault)) as checker:
        outcomes = list(checker.check(cases(), ()).outcomes.values())
    assert_only_seven_rows(outcomes, verdict)
    assert message in outcomes[5].message


def test_a_runtime_crash_is_pinned_on_its_case(planted):
    build = planted(runtime='case "$*" in *=7x3xf32*) kill -SEGV $$;; esac')
    with open_checker(build) as checker:
        assert_only_seven_rows(
            list(checker.check(cases(), ()).outcomes.values()), Verdict.RUNTIME_CRASH
        )


@pytest.mark.parametrize(
    "fault", [{"fault": when(SEVEN_ROWS, "time.sleep(999)")}, {"runtime": "sleep 999"}]
)
def test_a_hang_is_a_timeout(planted, fault):
    with open_checker(planted(**fault), timeout=4) as checker:
        assert checker.confirm(cases()[5], ()).verdict is Verdict.TIMEOUT


def test_an_unwritten_output_shows_even_where_zero_is_right(planted):
    no_fill = r"""source = re.sub(r"linalg.fill .* outs\((%\w+) : (.*?)\) ->", r"tensor.cast \1 : \2 to", source)"""
    drawn = case(matmul(4, 4, 4, DType.I32))
    with open_checker(planted(no_fill)) as checker:
        assert checker.confirm(drawn, ()).verdict is Verdict.MISMATCH


def test_a_result_that_varies_is_flaky_and_has_a_rate(planted, tmp_path):
    # Every fourth run gets ones for its first input.
    every_fourth = f"""echo >> '{tmp_path}/runs'
    if [ $(($(wc -l < '{tmp_path}/runs') % 4)) = 0 ]; then
      for word; do shift; case $word in --input=*input_0.bin) word=${{word%%=@*}}=1;; esac; set -- "$@" "$word"; done
    fi"""
    with open_checker(planted(runtime=every_fourth)) as checker:
        outcome = checker.confirm(case(matmul(4, 4, 4)), ())
    assert outcome.verdict is Verdict.FLAKY
    assert outcome.rate == pytest.approx(0.25, abs=0.02)


def test_demoting_f32_inputs_to_bf16_is_caught(checker):
    demote = (
        "--iree-global-opt-demote-contraction-inputs-type=bf16",
        "--iree-global-opt-demote-contraction-inputs-operations=all",
    )
    outcomes = list(
        checker.check(
            [case(matmul(m, 8, k)) for m, k in [(2, 3), (16, 16), (9, 600)]], demote
        ).outcomes.values()
    )
    assert [x.verdict for x in outcomes] == [Verdict.MISMATCH] * 3


def test_one_binary_runs_at_several_sizes(checker):
    drawn = draw_case(Random(0), matmul(variable("s0"), 4, 5), [{"s0": 1}, {"s0": 9}, {"s0": 33}])
    assert checker.confirm(drawn, ()).verdict is Verdict.PASS
    last = drawn.input_sets[2]
    spoiled = replace(last, inputs=[-last.inputs[0], last.inputs[1]])
    [outcome] = list(
        checker.check(
            [replace(drawn, input_sets=(*drawn.input_sets[:2], spoiled))], ()
        ).outcomes.values()
    )
    assert (outcome.verdict, outcome.input_set) == (Verdict.MISMATCH, 2)


def test_code_for_another_cpu_is_compiled_and_not_run(checker):
    outcome = checker.confirm(case(matmul(4, 4, 4)), ("--iree-llvmcpu-target-cpu=bdver4",))
    assert outcome.verdict is Verdict.COMPILED
    assert "this CPU lacks" in outcome.message


def test_ir_that_does_not_parse_is_unsupported(checker):
    source = b"func.func @main() {\n  linalg.no_such_op\n  return\n}"
    outcome = checker.confirm(OpaqueCase(source), ())
    assert outcome.verdict is Verdict.UNSUPPORTED and outcome.message.startswith("line 2: ")


def test_sharing_modules_and_phases_changes_no_verdict(iree):
    generator_options = select(["conv_2d_nhwc_fhwc*", "quantized_matmul"], ["i8", "f16"])
    drawn = [draw_case(Random(n), *draw_program(Random(n), generator_options)) for n in range(12)]
    with Checker(iree, find_target("llvm-cpu")) as checker:
        alone = [checker.confirm(x, ()).verdict for x in drawn]
        cache = CompileCache([checker.all_flags(()), checker.all_flags(("--disable-lsr",))])
        for flags in [(), ("--disable-lsr",)]:
            assert [
                x.verdict for x in list(checker.check(drawn, flags, cache=cache).outcomes.values())
            ] == alone
    assert Verdict.PASS in alone


def test_only_the_cases_that_an_early_flag_changes_need_building_again(checker):
    padded, plain, other = case(conv(8, 1, pad=1)), case(conv(8, 1)), case(matmul(4, 4, 4))
    fusing = ("--iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops",)
    usual, flags = Dispatches(checker.compiler, checker.all_flags(())), checker.all_flags(fusing)
    assert usual.unchanged([plain], flags) == {plain}
    assert usual.unchanged([padded, plain, other], flags) == {plain, other}


def test_llvm_options_reuse_the_lowered_code_of_the_cases_that_are_left(planted, tmp_path):
    log = tmp_path / "lowered"
    note = f"if '@group' in source and 'linalg.' in source and 'hal.' not in source: print(source.count('linalg.matmul'), file=open({str(log)!r}, 'a'))"
    drawn = cases()
    with open_checker(planted(note)) as checker:
        cache = CompileCache([checker.all_flags(()), checker.all_flags(("--disable-lsr",))])
        checker.check(drawn, (), cache=cache)
        outcomes = list(checker.check(drawn[1:], ("--disable-lsr",), cache=cache).outcomes.values())
    assert {x.verdict for x in outcomes} == {Verdict.PASS}
    # Only the three that shared a function with the first are lowered again.
    assert log.read_text().split() == ["9", "3"]


def test_cases_still_share_a_module_on_a_release_that_cannot_resume_a_compile():
    checker = Checker(find_iree("20241104.1068"), find_target("gfx1100"))
    drawn = [case(matmul(rows, 2, 2)) for rows in (2, 3)]
    flag_lists = [checker.all_flags(()), checker.all_flags(("--disable-lsr",))]
    cache = CompileCache(flag_lists)
    for flags in flag_lists:
        [module] = checker.compiler.together(drawn, flags, cache=cache)
        assert list(module.functions.values()) == [tuple(drawn)]


def test_a_result_that_is_wrong_only_in_later_calls_says_so(iree, monkeypatch, repro, tmp_path):
    with Checker(iree, find_target("llvm-cpu")) as checker:
        real, drawn, calls = checker.runner.call, case(matmul(4, 4, 4)), count()

        def stale(module, device, call):
            returned = real(module, device, call)
            return returned if call.fresh or not next(calls) else [x + 1 for x in returned]

        monkeypatch.setattr(checker.runner, "call", stale)
        outcome = checker.confirm(drawn, ())
        write_folder(tmp_path / "finding", checker, drawn, (), outcome)
    assert outcome.verdict is Verdict.MISMATCH and "never in the first call" in outcome.message
    ran = repro("finding")
    assert ran.status == 125 and "mlirfuzz check" in ran.err
