"""The devices that one of IREE's drivers finds on this machine."""

from collections.abc import Sequence
from functools import cache

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.probe import probe_tool
from mlirfuzz.toolchain.releases import Iree


@cache
def describe_devices(iree: Iree, driver: str) -> dict[str, str]:
    """What the driver says of each device, by URI. Without the vendor's library there are none."""
    log = probe_tool([iree.run_module, f"--dump_devices={driver}"]).log
    return {entry.split()[0]: entry for entry in log.split("# --device=")[1:]}


def choose(uris: Sequence[str], wanted: str | None) -> Sequence[str]:
    """The device that `--device` names by its number or its URI, or else all of them."""
    if wanted is None:
        return uris
    for number, uri in enumerate(uris):
        if wanted in (str(number), f"{uri.partition('://')[0]}://{number}", uri):
            return [uri]
    choices = ", ".join(f"{number} ({uri})" for number, uri in enumerate(uris))
    raise UserError(f"there is no --device {wanted}; this machine has {choices or 'none'}")
