"""Why a file has no `Program`."""

from mlirfuzz.errors import UserError


class Unreadable(UserError):
    """The IR has something that a `Program` cannot express. `op` is where, if it parsed at all."""

    def __init__(self, reason: str = "", op: str = "") -> None:
        super().__init__(reason, op)
        self.reason = reason
        self.op = op

    def __str__(self) -> str:
        return ": ".join(filter(None, [f"cannot read {self.op or 'the IR'}", self.reason]))

    def at(self, op: str) -> "Unreadable":
        """The same complaint about `op`, unless it already names an op nearer its cause."""
        return self if self.op else Unreadable(self.reason, op)


class BrokenAssumption(UserError):
    """A size is not as the IR has `assumed`, whereas `fitting` would be."""

    def __init__(self, size: int, fitting: int, assumed: str) -> None:
        super().__init__(size, fitting, assumed)
        self.size = size
        self.fitting = fitting
        self.assumed = assumed

    def __str__(self) -> str:
        return f"a size of {self.size} breaks its util.assume.int{self.assumed}"
