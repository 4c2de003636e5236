"""The entry point, which turns every way of failing into exit status 2."""

import errno
import io
import os
import signal
import sys
import traceback
from concurrent.futures import BrokenExecutor
from typing import Any, NoReturn, TextIO

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.flags import join_values

_ADVICE = {
    errno.EFBIG: "there is a limit on the size of files; see `ulimit -f`",
    errno.EMFILE: "see `ulimit -n`",
}


class _Output(io.FileIO):
    """A standard stream that drops what it cannot write, as when `head` has closed the pipe.

    The command then goes on to save its findings and reports, and fails only at its end.
    """

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.error = error
            return len(data)


def main() -> None:
    # Workers have a core each, and idle BLAS threads spin. This must precede importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout, output = _reopened(sys.stdout)
    sys.stderr, _ = _reopened(sys.stderr)
    try:
        _run(sys.argv[1:])
    except SystemExit:
        sys.stdout.flush()
        if output.error:
            _fail(f"cannot write to standard output: {output.error.strerror}")
        raise


def _run(words: list[str]) -> None:
    split = words.index("--") if "--" in words else len(words)
    try:
        from mlirfuzz.cli.app import app

        app(words[:split], "mlirfuzz", obj=join_values(words[split + 1 :]))
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        parts = error.filename, error.strerror or error, _ADVICE.get(error.errno or 0)
        _fail(": ".join(str(part) for part in parts if part))
    except MemoryError:
        _fail("this machine does not have the memory for it")
    except BrokenExecutor:
        _fail("a worker was killed, perhaps for lack of memory; go on with --resume")
    except KeyboardInterrupt:
        _fail("interrupted")
    except Exception:
        traceback.print_exc()
        _fail("internal error: this is a fault of mlirfuzz, not of IREE")


def _reopened(stream: TextIO | None) -> tuple[TextIO, _Output]:
    """The stream on top of an `_Output`. It is `None` if it was closed before we started."""
    output = _Output(stream.fileno(), "w", closefd=False) if stream else _Output(os.devnull, "w")
    encoding = stream.encoding if stream else None
    buffered = io.BufferedWriter(output)
    return io.TextIOWrapper(buffered, encoding, "backslashreplace", line_buffering=True), output


def _fail(message: str) -> NoReturn:
    print(f"mlirfuzz: {message}", file=sys.stderr)
    sys.exit(2)
