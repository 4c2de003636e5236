"""A Python child that is kept to answer many requests, since native code in it may crash."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mlirfuzz.errors import InternalError, UserError
from mlirfuzz.toolchain import process

_START_SECONDS = 120
# Most requests are answered by then, before there is a need to ask how busy the machine is.
_USUAL_SECONDS = 0.05


class Server:
    """Runs `module`, which answers `requests()`. Messages call it `name`.

    `packages` is a folder whose packages it imports in place of the installed ones.
    """

    def __init__(
        self,
        module: str,
        name: str,
        packages: Path | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self._connection, theirs = Pipe()
        paths = [packages, Path(__file__).parents[2], environment.get("PYTHONPATH")]
        with theirs:
            self.child = process.Child(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                memory=None,
                name=name,
                pass_fds=[theirs.fileno()],
                env={**environment, "PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))},
            )
        with suppress(EOFError, ConnectionError):
            if self._connection.poll(_START_SECONDS) and self._connection.recv():
                return
        self._connection.close()
        reason = self.child.finish(1).log.strip().rpartition("\n")[2]
        raise UserError(f"{name} does not start: {reason}")

    @property
    def is_open(self) -> bool:
        return not self._connection.closed

    def ask(self, request: object, timeout: float) -> Any:
        """Its answer. If it dies or runs out of time first, a `Finished`, and it is closed."""
        poll, expired = self._connection.poll, False
        try:
            with suppress(EOFError, OSError):
                self._connection.send(request)
                expired = not (poll(_USUAL_SECONDS) or self.child.in_time(poll, timeout))
                if not expired:
                    return self._connection.recv()
            finished = self.child.finish(0 if expired else timeout)
        except BaseException:  # Such as Ctrl-C. The answer must not reach the next request.
            self.close()
            raise
        self.close()
        if finished.status == 1 and "Traceback (most recent" in finished.log:
            raise InternalError(finished.log)
        return finished

    def close(self) -> None:
        self.child.kill()
        self._connection.close()


def requests() -> Iterator[tuple[Any, Connection]]:
    """In the child: each request and where to send its answer, until the parent goes."""
    connection = Connection(int(sys.argv[1]))
    connection.send("ready")
    with suppress(EOFError, ConnectionError):
        while True:
            yield connection.recv(), connection
