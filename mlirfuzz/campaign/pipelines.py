"""Which of IREE's code generation pipelines a run reached.

A binary does not say, and asking the compiler would add to every check. So a sample of the run's
checks is compiled again afterwards, as far as the choice of pipeline.
"""

import re
from collections import Counter
from collections.abc import Sequence

from mlirfuzz.campaign.plan import Plan
from mlirfuzz.campaign.settings import BLOCK
from mlirfuzz.check.batch import BuiltModule
from mlirfuzz.toolchain.compile import compile_log
from mlirfuzz.toolchain.flags import override, without_llvm_options

_STOP = "--compile-to=executable-configurations"
# Older releases name a pipeline with a bare word, and newer ones with an attribute.
_PIPELINE = re.compile(rb"translation_info<(?:pipeline = )?(?:#([\w.]+)<)?#?([\w.]+)")
# The same text may be defined once as an alias, and then used by name.
_ALIAS = re.compile(rb"^(#translation\d*) = (.*)$", re.M)


def pipelines(plan: Plan, blocks: Sequence[range]) -> Counter[str]:
    """The dispatches of each pipeline. Those that the compiler has and did not use count zero."""
    found: list[tuple[bytes, bytes]] = []
    with plan.checker() as checker:
        for block in blocks:
            cases = list(map(plan.case, block))
            for flag_set in plan.sets_for(block.start // BLOCK):
                if flag_set.flags and not without_llvm_options(flag_set.flags):
                    continue
                flags = checker.all_flags(override(plan.flags_of(flag_set), (_STOP,)))
                chosen = [x for x in cases if flag_set.affects(x.program)]
                for built in checker.compiler.together(chosen, flags) if chosen else ():
                    found += _in_text(built.binary) if isinstance(built, BuiltModule) else []
    counts = Counter(name.decode() for _, name in found)
    for attribute in {attribute for attribute, _ in found if attribute}:
        counts.update(dict.fromkeys(_choices(plan, attribute), 0))
    return counts


def _in_text(text: bytes) -> list[tuple[bytes, bytes]]:
    aliases = dict(_ALIAS.findall(text))
    inline = re.sub(rb"#translation\d*", lambda x: aliases.get(x[0], b""), _ALIAS.sub(b"", text))
    return _PIPELINE.findall(inline)


def _choices(plan: Plan, attribute: bytes) -> list[str]:
    """The parser lists an attribute's values when it is given one that is none of them."""
    source = b"module attributes {a = #%b<Which>} {}" % attribute
    log = compile_log(plan.iree, source, ("--compile-to=input",), plan.timeout)
    listed = re.search(r"to be one of: (.*)", log)
    return listed[1].split(", ") if listed else []
