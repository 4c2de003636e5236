"""What every account of a sweep says in the same words."""

import shlex
from collections.abc import Iterator

from mlirfuzz.campaign.tally import Tally
from mlirfuzz.triage.findings import Finding


def times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def command(name: str, tally: Tally, finding: Finding) -> str:
    """The command of that name for a finding, with the IREE and the device of the sweep."""
    options = {"--iree": tally.info.settings.iree, "--device": tally.info.settings.device}
    tools = [word for option, value in options.items() if value for word in (option, value)]
    return shlex.join(["mlirfuzz", name, str(tally.path(finding)), *tools])


def caveats(tally: Tally) -> Iterator[str]:
    if tally.emulated:
        targets = ", ".join(sorted(tally.emulated))
        yield f"Emulated: {targets}. No such hardware ran this code."
    if tally.unconfirmed:
        yield (
            f"A check failed in a shared module but not alone {times(tally.unconfirmed)}, and is"
            f" no finding. See {tally.folder / 'unconfirmed'}."
        )
