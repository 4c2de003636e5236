import sys

from mlirfuzz.toolchain import process


def test_a_long_log_keeps_the_diagnostics_in_its_middle():
    script = "dump = 'op\\n' * 10**6; print(dump + 'a.mlir:1:1: note: Pipeline failed\\n' + dump)"
    log = process.run([sys.executable, "-c", script], 60).log
    assert "\na.mlir:1:1: note: Pipeline failed\n" in log and len(log) < 2 * 10**6


def test_a_child_that_no_signal_ends_is_left_behind(monkeypatch):
    monkeypatch.setattr(process, "_SECONDS_TO_DIE", 0.01)
    child = process.Child(["sleep", "600"], memory=None)
    monkeypatch.setattr(child, "signal", lambda: None)
    try:
        assert child.finish(0.01).status is None
    finally:
        child.process.kill()
