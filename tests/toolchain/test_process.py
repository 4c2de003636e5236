import sys

from mlirfuzz.toolchain import process


def test_a_long_log_keeps_the_diagnostics_in_its_middle():
    script = "dump = 'op\\n' * 10**6; print(dump + 'a.mlir:1:1: note: Pipeline failed\\n' + dump)"
    log = process.run([sys.executable, "-c", script], 60).log
    assert "\na.mlir:1:1: note: Pipeline failed\n" in log and len(log) < 2 * 10**6
