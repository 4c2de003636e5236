import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.campaign.sweeps import SMALL, saved_checks, wait_until
from tests.programs import CRASH, doubles, when


def test_the_cases_do_not_depend_on_the_number_of_jobs(mlirfuzz, tmp_path):
    for jobs in "12":
        ran = mlirfuzz(*SMALL, "--cases", 6, "--jobs", jobs, "--out", jobs, "--save-all", "--json")
        assert (ran.status, ran.json["cases"], ran.json["verdicts"]) == (0, 6, {"pass": 6})
    assert saved_checks(tmp_path / "1") == saved_checks(tmp_path / "2")
    assert len({text for text, _, _ in saved_checks(tmp_path / "1")}) == 6


def test_a_planted_loss_of_precision_is_one_shrunk_finding(planted, mlirfuzz, repro):
    demote = "--iree-global-opt-demote-contraction-inputs"
    build = planted(f"arguments += ['{demote}-type=bf16', '{demote}-operations=all']")
    ran = mlirfuzz(*SMALL, "--cases", 6, "--iree", build, "--json")
    [finding] = ran.json["findings"]
    assert (ran.status, finding["verdict"], finding["shrunk"]) == (1, "mismatch", True)
    assert finding["count"] == ran.json["verdicts"]["mismatch"] > 1
    assert (repro(finding["path"], build).status, repro(finding["path"]).status) == (1, 0)


def test_the_summary_says_what_is_wrong_and_what_to_run_next(planted, mlirfuzz):
    build = planted(when("linalg.matvec", CRASH))
    ran = mlirfuzz(*SMALL, "--cases", 2, "--iree", build, "--no-shrink", "--out", "my run")
    assert "compile-crash: SIGSEGV" in ran.out and "found: compile-crash, in my run/" in ran.err
    assert (
        "mlirfuzz shrink 'my run/findings/00000-compile-crash-contraction-llvm-cpu-default-unshrunk' --iree"
        in ran.out
    )


def test_a_failure_that_does_not_repeat_alone_is_counted_and_kept(planted, mlirfuzz, tmp_path):
    build = planted(doubles("'@group' in source", op="matvec"))
    ran = mlirfuzz(*SMALL, "--cases", 2, "--jobs", 1, "--iree", build, "--out", "run")
    assert ran.status == 0 and "failed in a shared module but not alone" in ran.out
    assert list(tmp_path.glob("run/unconfirmed/*/got_0.npy"))


@pytest.mark.parametrize(
    ("fault", "runtime", "verdict"),
    [
        (doubles("source.count('linalg.matvec') > 1", op="matvec"), "", "mismatch"),
        ("", 'case "$*" in *--output*--output*) kill -SEGV $$ ;; esac', "runtime-crash"),
    ],
)
def test_a_failure_that_takes_two_cases_in_one_function_is_a_finding(
    planted, mlirfuzz, repro, fault, runtime, verdict
):
    build = planted(fault, runtime)
    ran = mlirfuzz(*SMALL, "--cases", 3, "--jobs", 1, "--iree", build, "--json")
    [finding] = ran.json["findings"]
    assert (finding["verdict"], finding["shrunk"]) == (verdict, True)
    assert (repro(finding["path"], build).status, repro(finding["path"]).status) == (1, 0)


def test_a_sweep_that_executes_nothing_does_not_succeed(mlirfuzz):
    ran = mlirfuzz(*SMALL, "--cases", 1, "--json", "--", "--iree-llvmcpu-target-cpu=bdver4")
    assert (ran.status, ran.json["verdicts"]) == (2, {"compiled": 1})
    assert "nothing was executed" in ran.err


def test_a_flag_set_that_the_compiler_lacks_is_skipped_and_said_so(mlirfuzz, tmp_path):
    (tmp_path / "sets.toml").write_text('[[set]]\nname = "new"\nflags = ["--iree-not-yet"]')
    ran = mlirfuzz(*SMALL[:-1], "default,new", "--cases", 1, "--flag-set-file", "sets.toml")
    assert ran.status == 0
    assert "Skipping flag set new" in ran.err and "--iree-not-yet" in ran.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--target", "z80"], "unknown target 'z80'"),
        (["--", "--iree-no-such-flag"], "--iree-no-such-flag"),
        (["--", "--iree-llvmcpu-target-cpu=z80"], "Unknown CPU"),
        (["--iree", "no/such/build"], "no/such/build"),
        (["--flag-sets", "fast"], "unknown flag set 'fast'"),
        (["--flag-set-file", "missing.toml"], "missing.toml"),
        (["--time", "soon"], "soon"),
        (["--shard", "3/2"], "3/2"),
        (["--shard", "1/3", "--cases", "2"], "too few"),
        (["--known", "no/such/corpus", "--flag-sets", "default"], "no/such/corpus"),
        (["--resume"], "no run"),
    ],
)
def test_a_wrong_request_gets_one_line_and_status_2(mlirfuzz, tmp_path, words, cause):
    ran = mlirfuzz("sweep", *words)
    assert (ran.status, len(ran.err.splitlines()), ran.out) == (2, 1, "")
    assert cause in ran.err
    assert not list(tmp_path.iterdir())


def test_an_existing_run_is_never_overwritten(mlirfuzz, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/notes.txt").write_text("mine")
    ran = mlirfuzz(*SMALL, "--out", "run")
    assert ran.status == 2 and "already exists" in ran.err
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["notes.txt"]


def processes_in(folder):
    """The live processes that run in `folder`, as everything that a sweep starts does."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found += [process] * ((process / "cwd").readlink() == folder)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_keeps_the_findings_and_leaves_no_process(planted, tmp_path, stop):
    # The shrinker's first try hangs, so that a compiler is running when the signal comes.
    hang = (
        "(open('hanging', 'w').close(), time.sleep(999)) if '--compile-to=flow' in arguments else"
    )
    build = planted(when("linalg.matvec", f"{hang} {CRASH}"))
    command = [sys.executable, "-m", "mlirfuzz", *SMALL, "--cases", "1", "--out", "run"]
    with subprocess.Popen(
        [*command, "--iree", build], cwd=tmp_path, stdout=subprocess.PIPE
    ) as sweep:
        wait_until((tmp_path / "hanging").exists)
        sweep.send_signal(stop)
        out = sweep.communicate()[0].decode()
    wait_until(lambda: not processes_in(tmp_path))
    assert (
        tmp_path / "run/findings/00000-compile-crash-contraction-llvm-cpu-default-unshrunk/repro.sh"
    ).exists()
    if stop is signal.SIGINT:
        assert sweep.returncode == 1
        assert "Interrupted after 1 checks" in out and "1 finding in run" in out
