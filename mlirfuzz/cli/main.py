"""The entry point, which turns every way of failing into exit status 2."""

import os
import signal
import sys
import traceback
from concurrent.futures import BrokenExecutor
from typing import NoReturn

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.flags import join_values


def main() -> None:
    # Workers have a core each, and idle BLAS threads spin. This must precede importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    try:
        from mlirfuzz.cli.app import app

        app(words[:split], "mlirfuzz", obj=join_values(words[split + 1 :]))
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except BrokenExecutor:
        _fail("a worker was killed, perhaps for lack of memory; go on with --resume")
    except KeyboardInterrupt:
        _fail("interrupted")
    except Exception:
        traceback.print_exc()
        _fail("internal error: this is a fault of mlirfuzz, not of IREE")


def _fail(message: str) -> NoReturn:
    print(f"mlirfuzz: {message}", file=sys.stderr)
    sys.exit(2)
