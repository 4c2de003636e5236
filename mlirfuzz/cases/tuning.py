"""Telling whether a tuning spec does anything to a case. IREE is silent if it matches no op."""

import re

from mlirfuzz.targets.setup import Setup
from mlirfuzz.toolchain.compile import compile_source
from mlirfuzz.toolchain.flags import Flags, flag_name, flag_value, override

SPEC_FLAG = "--iree-codegen-tuning-spec-path"

_CONFIGURED = ("--compile-to=executable-configurations", "--mlir-print-local-scope")
_CONFIG = re.compile(rb"\b(?:lowering_config|translation_info|decomposition_config) = .*")


def tuning_notes(setup: Setup, text: bytes, flags: Flags) -> tuple[str, ...]:
    """A note if the ops are configured the same with the spec that the flags name as without it."""
    configs = []
    for each in flags, tuple(flag for flag in flags if flag_name(flag) != SPEC_FLAG):
        stopped = override(setup.all_flags(each), _CONFIGURED)
        output = compile_source(setup.iree, text, stopped, setup.timeout, stack=False)
        if not isinstance(output, bytes):
            return ()
        configs.append(_CONFIG.findall(output))
    if configs[0] != configs[1]:
        return ()
    spec = flag_value(flags, SPEC_FLAG)
    return (f"The tuning spec {spec} matches no op, or only repeats IREE's own configuration.",)
