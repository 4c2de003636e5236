"""What the user or the machine did is never blamed on IREE: it is one line and exit status 2."""

import base64
import hashlib
import os
import re
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from mlirfuzz.toolchain.releases import find_iree

ADD = """func.func @add(%a: tensor<2xi8>) -> tensor<2xi8> {
  %0 = arith.addi %a, %a : tensor<2xi8>
  return %0 : tensor<2xi8>
}
"""
SQUARE = ADD.replace("@add", "@square").replace("addi", "muli")
VALUES = "--input=2xi8=3 4", "--expected=2xi8=6 8"
KILL = "os.kill(os.getpid(), signal.{})"


@pytest.fixture(autouse=True)
def add(tmp_path):
    (tmp_path / "add.mlir").write_text(ADD)


def refused(ran, cause):
    assert ran.status == 2 and cause in ran.err and ran.err.count("\n") == 1, ran
    return True


def once(folder, condition, fault):
    """A planted fault that strikes only the first time that its condition holds."""
    mark = repr(str(folder / "struck"))
    return f"if {condition} and not os.path.exists({mark}): open({mark}, 'w').close(); {fault}"


def run_with(folder, *words, **options):
    command = [sys.executable, "-m", "mlirfuzz", *words]
    return subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check", "add.mlir", "--target=gfx110"], "'gfx110'"),
        (["sweep", "--target=gfx110"], "'gfx110'"),
        (["check", "add.mlir", "--target=sm_80", "--", "--iree-cuda-target=sm_9"], "'sm_9'"),
        (["check", "add.mlir", "--target=vulkan", "--", "--iree-vulkan-target=rdna9"], "'rdna9'"),
        (["check", "add.mlir", "--target=aarch64", "--", "--iree-llvmcpu-target-cpu=v9"], "CPU"),
    ],
)
def test_an_unknown_chip_or_cpu(mlirfuzz, words, cause):
    assert refused(mlirfuzz(*words), cause)


@pytest.mark.parametrize("text", ["", "// Nothing yet.\r\n", "module {}"])
def test_a_file_with_no_ir(mlirfuzz, tmp_path, text):
    (tmp_path / "empty.mlir").write_text(text)
    assert refused(mlirfuzz("check", "empty.mlir"), "no IR")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("@cut.npy", "cut short"),
        ("@cut.npz", "archive"),
        ("2xi8=257", "-128 to 255"),
        ("2xi8=1 -129", "-128 to 255"),
    ],
)
def test_a_damaged_or_impossible_value(mlirfuzz, tmp_path, value, cause):
    for name, save in {"cut.npy": np.save, "cut.npz": np.savez}.items():
        save(tmp_path / name, np.ones(2, np.int8))
        os.truncate(tmp_path / name, (tmp_path / name).stat().st_size - 1)
    assert refused(mlirfuzz("check", "add.mlir", VALUES[0], f"--expected={value}"), cause)


@pytest.mark.parametrize("words", [["check", "add.mlir"], ["sweep", "--cases=1", "--jobs=1"]])
def test_a_limit_on_the_size_of_files(mlirfuzz, tmp_path, words):
    mlirfuzz("check", "add.mlir")  # Under the limit, Python would cache truncated bytecode.

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = run_with(tmp_path, *words, preexec_fn=limit)
    assert done.returncode == 2 and re.fullmatch(r".*(ulimit -f`|I/O error)\n", done.stderr)


def test_a_closed_pipe_loses_no_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = "--cases=1", "--jobs=1", "--flag-sets=default", "--ops=matvec", "--junit=junit.xml"
    done = run_with(tmp_path, "sweep", *words, stdout=writer)
    os.close(writer)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert done.stderr.endswith("cannot write to standard output: Broken pipe\n")
    assert "<testsuite" in (tmp_path / "junit.xml").read_text()


def test_a_tool_that_is_killed_once_is_started_again(mlirfuzz, planted, tmp_path):
    runtime = f"[ -e {tmp_path}/ran ] || {{ touch {tmp_path}/ran; kill -TERM $$; }}"
    build = planted(once(tmp_path, "'@add' in source", KILL.format("SIGKILL")), runtime)
    assert mlirfuzz("check", "add.mlir", "--iree", build).status == 0
    assert (tmp_path / "struck").exists() and (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "fault",
    [
        {"fault": f"if '@add' in source: {KILL.format('SIGKILL')}"},
        {"fault": "if '@add' in source: sys.exit('Linking failed; escaped command line returned exit code 9:')"},
        {"runtime": "kill -KILL $$"},
    ],
    ids=["compiler", "linker", "runner"],
)  # fmt: skip
def test_a_tool_that_is_killed_every_time(mlirfuzz, planted, fault):
    assert refused(mlirfuzz("check", "add.mlir", "--iree", planted(**fault)), "from outside")


def test_a_probe_that_crashes_is_asked_again(mlirfuzz, planted, tmp_path):
    asks_about_host = "'--iree-llvmcpu-target-cpu-features=host' in arguments"
    build = planted(once(tmp_path, asks_about_host, KILL.format("SIGSEGV")))
    assert mlirfuzz("check", "add.mlir", "--iree", build).status == 0


def test_a_probe_that_failed_is_not_remembered(mlirfuzz, planted, tmp_path):
    broken = tmp_path / "broken"
    broken.touch()
    build = planted(f"if source and os.path.exists({str(broken)!r}): {KILL.format('SIGSEGV')}")
    assert refused(mlirfuzz("check", "add.mlir", "--iree", build), "even on a trivial program")
    broken.unlink()
    assert mlirfuzz("check", "add.mlir", "--iree", build).status == 0


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("RESOURCE_EXHAUSTED; HIP driver error 'hipErrorOutOfMemory' (2): out of memory", 2),
        ("RESOURCE_EXHAUSTED; failed to allocate 18446744073709551552 bytes", 1),
        ("RESOURCE_EXHAUSTED; stack overflow", 1),
    ],
)
def test_lack_of_device_memory_is_told_from_a_bug(mlirfuzz, planted, message, status):
    build = planted(runtime=f'echo "{message}"; exit 1')
    assert mlirfuzz("check", "add.mlir", "--iree", build).status == status


def test_a_tensor_that_does_not_fit_in_memory(mlirfuzz, tmp_path):
    (tmp_path / "huge.mlir").write_text("""func.func @main(%a: f32) -> tensor<1xf32> {
      %0 = flow.tensor.splat %a : tensor<35184372088832xf32>
      %1 = util.optimization_barrier %0 : tensor<35184372088832xf32>
      %2 = tensor.extract_slice %1[5] [1] [1] : tensor<35184372088832xf32> to tensor<1xf32>
      return %2 : tensor<1xf32>
    }""")
    ran = mlirfuzz("check", "huge.mlir", "--input=1", "--expected=1xf32=1")
    assert ran.status == 2 and "does not have the memory" in ran.out


@pytest.mark.parametrize("damage", [b"", b"#!/bin/sh\nexit 1\n"], ids=["cut", "changed"])
def test_a_damaged_release_is_installed_again(mlirfuzz, tmp_path, monkeypatch, damage):
    for part in "compiler", "runtime":
        name = f"iree_base_{part}-9.9"
        files = {
            f"iree/{part}/_mlir_libs/iree-compile": "#!/bin/sh\nexit 0\n",
            f"{name}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: iree-base-{part}\nVersion: 9.9",
            f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        }  # fmt: skip
        with zipfile.ZipFile(tmp_path / f"{name}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)
            rows = (f"{path},sha256={digest(text)},{len(text)}\n" for path, text in files.items())
            wheel.writestr(f"{name}.dist-info/RECORD", "".join(rows))
    for variable in "MLIRFUZZ_CACHE", "UV_FIND_LINKS", "UV_CACHE_DIR":
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "uv.toml").write_text("no-index = true")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    find_iree("9.9").compiler.write_bytes(damage)
    ran = mlirfuzz("check", "add.mlir", "--iree=9.9")
    assert ran.status == 2 and "is damaged" in ran.err
    assert find_iree("9.9").compiler.read_text().endswith("exit 0\n")


def digest(text):
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")


def test_ir_is_found_in_markdown(mlirfuzz, tmp_path):
    report = f"It fails:\n\n```mlir\n{ADD}```\nwith\n```sh\niree-compile a.mlir\n```\n"
    (tmp_path / "issue.md").write_text(report, newline="\r\n")
    assert mlirfuzz("check", "issue.md", *VALUES).status == 0


def test_a_part_of_a_lit_file_is_chosen_by_its_function(mlirfuzz, tmp_path):
    (tmp_path / "lit.mlir").write_text("// -----\n".join([SQUARE, ADD, SQUARE, "func.func @bad("]))
    assert refused(mlirfuzz("check", "lit.mlir"), "square:1, add, square:11, bad")
    assert mlirfuzz("check", "lit.mlir", "--function=add", *VALUES).status == 0
    assert mlirfuzz("check", "lit.mlir", "--function=square:11", *VALUES).status == 1


def test_a_file_that_crashes_the_parser_is_said_to(mlirfuzz, tmp_path):
    (tmp_path / "deep.mlir").write_text("module attributes {a.b = " + "[" * 200_000)
    found = mlirfuzz("check", "deep.mlir", "--json").json
    assert found["verdict"] == "compile-crash" and "parser crashes" in found["notes"][0]


def test_reading_keeps_to_the_timeout(mlirfuzz):
    assert refused(mlirfuzz("check", "add.mlir", "--timeout=0.001"), "longer than --timeout")


@pytest.mark.parametrize(
    ("condition", "lines", "verdict"),
    [
        ("True", ["case.mlir:2:3: error: unsupported padding"], "unsupported"),
        ("late", ["case.mlir:2:3: error: unsupported SwizzleHintOp user"], "compile-error"),
        ("late", ["case.mlir:2:3: error: F8E5M2 types are not supported on gfx942"], "unsupported"),
        ("late", ["lld: error: undefined symbol: fmaxf", "case.mlir:2:3: error: failed to link",
                  "case.mlir:2:3: note: see current operation"], "compile-error"),
    ],
)  # fmt: skip
def test_only_an_error_about_the_source_is_a_refusal(mlirfuzz, planted, condition, lines, verdict):
    fault = "late = not any(x.startswith('--compile-to') for x in arguments)\n"
    fault += f"if '@add' in source and {condition}: sys.exit({os.linesep.join(lines)!r})"
    assert (
        mlirfuzz("check", "add.mlir", "--json", "--iree", planted(fault)).json["verdict"] == verdict
    )
