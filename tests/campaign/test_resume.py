import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from random import Random

import pytest

from mlirfuzz.campaign.open_run import open_run
from mlirfuzz.campaign.settings import BLOCK, Shard
from mlirfuzz.campaign.store import Store
from mlirfuzz.errors import UserError
from tests.campaign.sweeps import (
    CRASH_AT_5,
    ERROR_AT_3,
    SMALL,
    essence,
    saved_checks,
    tiny_sweep,
    wait_until,
)

COMMAND = [sys.executable, "-m", "mlirfuzz"]


def test_a_sweep_killed_at_random_moments_resumes_to_the_same_findings(planted, mlirfuzz, tmp_path):
    calls = tmp_path / "calls"
    calls.touch()
    build = planted(f"open({str(calls)!r}, 'a').write('.')\n{ERROR_AT_3}\n{CRASH_AT_5}")
    words = [*tiny_sweep(tmp_path), "--cases", "6", "--iree", str(build), "--save-all", "--json"]
    whole = mlirfuzz(*words, "--jobs", 1, "--out", "whole").json
    assert [x["shrunk"] for x in whole["findings"]] == [True, True]

    rng, stride, kills = Random(0), calls.stat().st_size // 3, 0
    for _ in range(4):
        moment = calls.stat().st_size + rng.randint(1, stride)
        command = [*COMMAND, *words, "--jobs", "2", "--out", "broken", "--resume"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as sweep:
            wait_until(lambda at=moment: calls.stat().st_size >= at or sweep.poll() is not None)
            time.sleep(rng.random() / 10)
            sweep.kill()
        kills += sweep.returncode < 0
        for folder in tmp_path.glob("broken/findings/*"):
            assert {"case.json", "case.mlir", "repro.sh"} <= {x.name for x in folder.iterdir()}
    resumed = mlirfuzz("sweep", "--resume", "--out", "broken", "--jobs", 1, "--json").json
    assert kills and essence(resumed, tmp_path) == essence(whole, tmp_path)
    assert saved_checks(tmp_path / "broken") == saved_checks(tmp_path / "whole")

    before = calls.stat().st_size
    again = mlirfuzz("sweep", "--resume", "--out", "broken", "--json")
    assert (again.status, essence(again.json, tmp_path)) == (1, essence(whole, tmp_path))
    # Nothing is compiled but the empty function with which flags are tried.
    assert calls.stat().st_size - before <= 3


def test_a_store_that_cannot_grow_ends_the_sweep_in_one_line_and_resumes(mlirfuzz, tmp_path):
    words = [*SMALL, "--cases", "2", "--jobs", "1", "--out", "run", "--resume", "--json"]

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    assert mlirfuzz(*words, "--cases", 1).json["cases"] == 1
    full = subprocess.run(
        [*COMMAND, *words], cwd=tmp_path, preexec_fn=no_room, capture_output=True, text=True
    )
    assert full.returncode == 2 and "run.sqlite" in full.stderr.splitlines()[-1]
    assert mlirfuzz(*words).json["verdicts"] == {"pass": 2}
    assert [(x.start, x.stop) for x in Store(tmp_path / "run").blocks()] == [(0, 1), (1, 2)]


@pytest.fixture
def run(tmp_path):
    with open_run({"seed": 1, "flag_sets": ("default",)}, tmp_path / "run", resume=False):
        return tmp_path / "run"


def resume(folder, **given):
    with open_run(given, folder, resume=True) as run:
        return run.campaign.settings


def test_resuming_may_change_the_limits_and_not_the_cases(run):
    assert (resume(run, seed=1).seconds, resume(run, cases=5).seconds) == (120, None)
    with pytest.raises(UserError, match="cannot change the seed of a run, which has 1"):
        resume(run, seed=2)


def test_a_run_takes_one_sweep_at_a_time(run):
    with open_run({}, run, resume=True), pytest.raises(UserError, match="another sweep"):
        resume(run)


def test_a_run_is_not_resumed_with_a_rebuilt_compiler_or_edited_templates(planted, tmp_path):
    tiny_sweep(tmp_path)
    build, template = planted(), tmp_path / "rows/7.mlir"
    resume(tmp_path / "run", iree=str(build), templates=str(template), flag_sets=("default",))
    template.write_text(template.read_text().replace("7", "8"))
    with pytest.raises(UserError, match="have changed since the run began"):
        resume(tmp_path / "run")
    (build / "iree-compile").touch()
    with pytest.raises(UserError, match="IREE is no longer"):
        resume(tmp_path / "run")


def test_a_store_of_another_format_or_of_none_is_refused(run):
    with closing(sqlite3.connect(run / "run.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="has format 99"):
        resume(run)
    (run / "run.sqlite").write_text("my notes\n" * 100)
    with pytest.raises(UserError, match="not a database"):
        resume(run)


@pytest.mark.parametrize("cases", [3, 100, 1000, None])
def test_shards_split_the_cases_with_no_gap_and_no_overlap(cases):
    shards = [zip(range(30), Shard(x, 3).blocks(cases), strict=False) for x in (1, 2, 3)]
    indices = sorted(index for blocks in shards for _, block in blocks for index in block)
    assert indices == list(range(cases or 90 * BLOCK))
