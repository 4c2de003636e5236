"""A private copy of lavapipe that runs long loops to their end.

Mesa's CPU driver leaves every loop, silently, once a thread has made 65,535 trips in all. A sound
kernel then gives a wrong result. Nothing configures that number, so it is changed in the copy.
"""

import hashlib
import json
import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from mlirfuzz.toolchain.cache import cache_folder, staged

# Without the copy, the most work that stays under the limit even in one thread's deep, short loops.
TRUSTED_WORK = 8192

_MANIFESTS = Path("/usr/share/vulkan/icd.d")
# Mesa names the counter, then starts it at the limit: `lea NAME(%rip), %rdx ... mov $65535, %esi`.
_COUNTER_NAME = b"looplimiter\0"
_SETS_COUNTER = re.compile(
    rb"\x48\x8d\x15(?=(?P<name>....).{0,40}?\xbe(?P<limit>\xff\xff\0\0))", re.S
)
_NEW_LIMIT = (2**31 - 1).to_bytes(4, "little")


@cache
def unlimited_manifest() -> Path | None:
    """What `VK_ICD_FILENAMES` should name, or `None` if this lavapipe is not one that we know."""
    for path in _MANIFESTS.glob(f"lvp_icd.{platform.machine()}.json"):
        with suppress(OSError, ValueError, KeyError):
            manifest = json.loads(path.read_text())
            library = Path(manifest["ICD"]["library_path"]).read_bytes()
            copy = cache_folder("lavapipe") / f"{hashlib.sha256(library).hexdigest()[:16]}.so"
            if not copy.with_suffix(".json").exists():
                manifest["ICD"]["library_path"] = f"./{copy.name}"
                with staged(copy) as partial:
                    partial.write_bytes(_raise_limit(library))
                with staged(copy.with_suffix(".json")) as partial:
                    partial.write_text(json.dumps(manifest))
            return copy.with_suffix(".json")
    return None


def _raise_limit(library: bytes) -> bytes:
    def names_counter(found: re.Match[bytes]) -> bool:
        name = found.end("name") + int.from_bytes(found["name"], "little", signed=True)
        return library.startswith(_COUNTER_NAME, name)

    places = [x.start("limit") for x in _SETS_COUNTER.finditer(library) if names_counter(x)]
    if not places:
        raise ValueError("there is no loop limit where it is expected")
    patched = bytearray(library)
    for place in places:
        patched[place : place + len(_NEW_LIMIT)] = _NEW_LIMIT
    return bytes(patched)
