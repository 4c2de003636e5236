"""Lists of `iree-compile` flags."""

from collections.abc import Iterable
from typing import NewType, TypeAlias

Flags: TypeAlias = tuple[str, ...]
"""Any flags, such as a user's or a flag set's, which go on top of a target's own."""

CompleteFlags = NewType("CompleteFlags", tuple[str, ...])
"""All that `iree-compile` is given, with the flags that select the target."""

# Names that one flag has had, newest first.
RENAMES = [
    ("--iree-rocm-target", "--iree-hip-target", "--iree-rocm-target-chip"),
    *(
        (f"--iree-rocm-{name}", f"--iree-hip-{name}")
        for name in (
            "enable-ukernels",
            "enable-tensor-ukernels",
            "llvm-global-isel",
            "llvm-slp-vec",
            "target-features",
            "waves-per-eu",
        )
    ),
    ("--iree-llvmcpu-enable-ukernels", "--iree-llvmcpu-enable-microkernels"),
    (
        "--iree-dispatch-creation-enable-aggressive-fusion",
        "--iree-flow-enable-aggressive-fusion",
    ),
    (
        "--iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops",
        "--iree-flow-enable-fuse-padding-into-linalg-consumer-ops",
    ),
    ("--iree-dispatch-creation-split-matmul-reduction", "--iree-flow-split-matmul-reduction"),
]

# Either way of naming the back end replaces the other.
_BACK_END = ("--iree-hal-target-backends", "--iree-hal-target-device")
# IREE reads these only as it hands the code to LLVM.
_PASSED_TO_LLVM = ("--iree-rocm-llvm-global-isel", "--iree-rocm-llvm-slp-vec")


def flag_name(flag: str) -> str:
    return "--" + flag.partition("=")[0].lstrip("-")


def names_of(flag: str) -> tuple[str, ...]:
    """Every name that a flag has had."""
    name = flag_name(flag)
    return next((names for names in RENAMES if name in names), (name,))


def flag_value(flags: Flags, name: str) -> str | None:
    """The value of the last flag that has `name`, under any of its names."""
    return next((x.partition("=")[2] for x in reversed(flags) if name in names_of(x)), None)


def override(base: Flags, *others: Flags) -> Flags:
    """Join lists of flags. A list's flags replace those of the same name in the lists before it."""

    def setting(flag: str) -> tuple[str, ...]:
        return _BACK_END if flag_name(flag) in _BACK_END else names_of(flag)

    for flags in others:
        replaced = set(map(setting, flags))
        base = tuple(flag for flag in base if setting(flag) not in replaced) + flags
    return base


def without_llvm_options(flags: Flags) -> Flags:
    """The flags that act before LLVM. IREE's and MLIR's all have a prefix, and LLVM's have none."""
    prefixes = ("--iree-", "--mlir-", "--compile-", "--verify")
    ours = (flag for flag in flags if flag_name(flag).startswith(prefixes))
    return tuple(flag for flag in ours if names_of(flag)[0] not in _PASSED_TO_LLVM)


def join_values(words: Iterable[str]) -> Flags:
    """Turn command-line words into flags, so that `--name value` becomes `--name=value`."""
    flags: list[str] = []
    for word in words:
        if flags and not word.startswith(("-", "@")) and "=" not in flags[-1]:
            flags[-1] += f"={word}"
        else:
            flags.append(word)
    return tuple(flags)
