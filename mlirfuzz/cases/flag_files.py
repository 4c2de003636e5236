"""Files that flags name, such as a tuning spec. They belong to the case, and travel with it."""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.cache import cache_folder, staged
from mlirfuzz.toolchain.flags import Flags, flag_name

# For each flag that has the compiler read files, what matches a path in its value.
_WHOLE, _AFTER_NAME = r".+", r"[^=]+$"
_PATHS = {
    "--iree-codegen-tuning-spec-path": _WHOLE,
    "--iree-codegen-transform-dialect-library": r"^[^@]+",  # PATH@ENTRY_POINT
    "--iree-codegen-debug-patched-func-ops-file-name": _WHOLE,
    "--iree-preprocessing-transform-spec-filename": _WHOLE,
    "--iree-preprocessing-pdl-spec-filename": _WHOLE,
    "--iree-link-bitcode": r"[^=,]+(?=,|$)",  # [ARCH=]PATH,...
    "--iree-opt-import-parameters": _AFTER_NAME,
    "--iree-hal-substitute-executable-source": _AFTER_NAME,
    "--iree-hal-substitute-executable-configuration": _AFTER_NAME,
    "--iree-hal-substitute-executable-object": _AFTER_NAME,
}


def with_absolute_files(flags: Flags, folder: Path) -> Flags:
    """The flags with their files found from `folder`, so that they work from any other."""
    return find_flag_files(flags, folder, {})


def find_flag_files(flags: Flags, folder: Path, inline: Mapping[str, str]) -> Flags:
    """As `with_absolute_files`. A file that is not in `folder` may be `inline` in the case."""

    def find(name: str) -> str:
        if (path := folder / Path(name).expanduser()).is_file():
            return str(path.absolute())
        if name in inline:
            return str(_cached(Path(name).name, inline[name].encode()))
        if Path(name).is_file():  # Release 0.1.0 saved the path as the user had typed it.
            return str(Path(name).absolute())
        raise UserError(f"a flag names the file {name}, which is not in {folder.absolute()}")

    return _change_paths(flags, find)


def gather_flag_files(flags: Flags) -> tuple[Flags, dict[str, bytes]]:
    """The flags as they read in a case folder, and the files that the folder then needs."""
    files: dict[str, bytes] = {}

    def gather(path: str) -> str:
        plain_name = re.sub(r"^flag_\d+_", "", re.sub(r"[^\w.-]", "_", Path(path).name))
        files[name := f"flag_{len(files)}_{plain_name}"] = Path(path).read_bytes()
        return name

    return _change_paths(flags, gather), files


def _change_paths(flags: Flags, change: Callable[[str], str]) -> Flags:
    def changed(flag: str) -> str:
        name, equals, value = flag.partition("=")
        if pattern := _PATHS.get(flag_name(flag)):
            value = re.sub(pattern, lambda path: change(path[0]), value)
        return f"{name}{equals}{value}"

    return tuple(map(changed, flags))


def _cached(name: str, data: bytes) -> Path:
    path = cache_folder("flag-files") / hashlib.sha256(data).hexdigest()[:16] / name
    path.parent.mkdir(exist_ok=True)
    with staged(path) as file:
        file.write_bytes(data)
    return path
