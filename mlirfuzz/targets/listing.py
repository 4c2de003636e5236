"""The devices that one of IREE's drivers finds on this machine."""

import re
from collections.abc import Sequence
from functools import cache

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.diagnostics import crash_title
from mlirfuzz.toolchain.probe import probe_tool
from mlirfuzz.toolchain.process import Finished
from mlirfuzz.toolchain.releases import Iree


@cache
def _dump(iree: Iree, driver: str) -> Finished:
    return probe_tool([iree.run_module, f"--dump_devices={driver}"])


def describe_devices(iree: Iree, driver: str) -> dict[str, str]:
    """What the driver says of each device, by URI. Without the vendor's library there are none."""
    return {entry.split()[0]: entry for entry in _dump(iree, driver).log.split("# --device=")[1:]}


def driver_failure(iree: Iree, driver: str) -> str | None:
    """Why the driver could not list its devices, if it could not."""
    dump = _dump(iree, driver)
    if dump.status == 0 or describe_devices(iree, driver):
        return None
    # The innermost status has the cause, such as what `dlopen` said.
    statuses: list[str] = re.findall(r"\b[A-Z_]{5,}; (.*)", dump.log)
    return statuses[-1].strip() if statuses else crash_title(dump)


def choose(uris: Sequence[str], wanted: str | None) -> Sequence[str]:
    """The device that `--device` names by its number or its URI, or else all of them."""
    if wanted is None:
        return uris
    for number, uri in enumerate(uris):
        if wanted in (str(number), f"{uri.partition('://')[0]}://{number}", uri):
            return [uri]
    choices = ", ".join(f"{number} ({uri})" for number, uri in enumerate(uris))
    raise UserError(f"there is no --device {wanted}; this machine has {choices or 'none'}")
