"""`util.assume.int`, which a compiler may rely on, so that sizes which break it prove nothing."""

import re
from dataclasses import dataclass
from math import inf

from iree.compiler import ir

from mlirfuzz.program.read.errors import BrokenAssumption, Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule


@dataclass(frozen=True)
class _Assumption:
    umin: int = 0
    umax: float = inf
    udiv: int = 1

    def nearest(self, size: int) -> int:
        """The least size from `size` up that fits, or else the greatest size that fits."""
        step = self.udiv or 1
        above = -(-max(size, self.umin) // step) * step
        return above if above <= self.umax else int(self.umax) // step * step


def _assume(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    """Each operand has a list of assumptions, of which one at least must hold."""
    for value, options in zip(op.operands, op.attributes["assumptions"], strict=True):
        size = frame.graph.size(frame.scalar(value))
        if size is None:
            raise Unreadable("an assumption about a value that is not a size")
        if isinstance(size, int) and len(options):
            fitting = [_parse(option).nearest(size) for option in options]
            if size not in fitting:
                assumed = " or ".join(str(option).partition("assumption")[2] for option in options)
                raise BrokenAssumption(size, min(fitting), assumed)
    return [frame.meanings[value] for value in op.operands]


def _parse(option: ir.Attribute) -> _Assumption:
    fields = re.findall(r"(\w+) = (\d+)", str(option))
    return _Assumption(**{name: int(number) for name, number in fields})


RULES: dict[str, Rule] = {"util.assume.int": _assume}
