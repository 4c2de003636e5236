"""The child process in which MLIR's Python bindings read users' IR.

The parser is native code, which a file can crash or keep busy without end.
"""

import atexit
import sys
import threading
import traceback
from collections.abc import Callable
from typing import TypeVar

from mlirfuzz.errors import InternalError, UserError
from mlirfuzz.toolchain import process
from mlirfuzz.toolchain.diagnostics import crash_title
from mlirfuzz.toolchain.server import Server, requests

T = TypeVar("T")

# Pickling a program takes a few frames for each scalar op in a chain.
_PICKLING_DEPTH = 50_000

_lock = threading.Lock()
_server: Server | None = None


class ParserCrashed(UserError):
    """MLIR's parser or verifier died on the IR, as `iree-compile` most likely will."""


def in_parser(job: Callable[[], T], timeout: float) -> T:
    """What `job` returns or raises in the child, which is started once and then kept.

    `job` is a `functools.partial` of a module's function. Only it may import `iree.compiler`.
    """
    with _lock:
        answer = process.retried(lambda: _running_server().ask(job, timeout))
    if isinstance(answer, process.Finished):
        if answer.status is None:
            raise UserError(f"reading the IR takes longer than --timeout, {timeout:g} seconds")
        raise ParserCrashed(f"MLIR's parser crashes on it: {crash_title(answer)}")
    if isinstance(answer, Exception):
        raise answer
    result: T = answer
    return result


def _running_server() -> Server:
    global _server
    if _server is None or not _server.is_open:
        _server = Server("mlirfuzz.toolchain.parser", "MLIR's parser")
        atexit.register(_server.close)
    return _server


def _serve() -> None:
    usual_depth = sys.getrecursionlimit()
    for job, connection in requests():
        sys.setrecursionlimit(usual_depth)
        try:
            answer = job()
        except UserError as error:
            answer = error
        except MemoryError:
            answer = UserError("there is not enough memory to read the IR")
        except Exception:
            answer = InternalError(traceback.format_exc())
        sys.setrecursionlimit(_PICKLING_DEPTH)
        connection.send(answer)


if __name__ == "__main__":
    _serve()
